import { randomBytes } from "node:crypto";
import {
  closeSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  renameSync,
  rmdirSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fail } from "../diagnostics/diagnostic.js";
import { deliverSignals, holdingSignals } from "./signals.js";
import { Spool } from "./spool.js";
import { causeOf } from "./system-errors.js";
import { removeAbandoned, temporaryPrefixIn } from "./temporary-names.js";

/** How long copying may keep a signal waiting. */
const SLICE_MS = 40;

/** The folders on the way to `path` that do not exist yet, innermost first. */
function missingFolders(path: string): string[] {
  const missing: string[] = [];
  for (let at = resolve(path); !lstatSync(at, { throwIfNoEntry: false }); at = dirname(at)) missing.push(at);
  return missing;
}

/** Returns the folders that it had to make, innermost first. */
export function makeFolders(path: string): string[] {
  const missing = missingFolders(path);
  for (const folder of missing.toReversed()) mkdirSync(folder, { recursive: true });
  return missing;
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // The folder still holds files, so it stays.
  }
}

/**
 * Files on their way to a folder. Until the commit they are in a spool on the same disk, so a process that is ended
 * leaves no trace. The commit copies them to a hidden folder, and then moves them in with no signal between two moves.
 */
export class Staging {
  readonly spool: Spool;
  private readonly madeFolders: string[] = [];

  constructor(private readonly destination: string) {
    const nearest = dirname(missingFolders(destination).at(-1) ?? join(destination, "file"));
    this.spool = new Spool(temporaryPrefixIn(nearest) + randomBytes(3).toString("hex"));
  }

  /** Renames files in the destination, deletes the stale ones and moves the staged ones in: all of that, or none. */
  commit(stale: readonly string[] = [], renames: ReadonlyMap<string, string> = new Map()): Promise<void> {
    let stage: string | undefined;
    const work = async (): Promise<void> => {
      this.madeFolders.push(...makeFolders(this.destination));
      removeAbandoned(this.destination);
      stage = mkdtempSync(temporaryPrefixIn(this.destination));
      this.moveIn(stage, await this.copyTo(stage), stale, renames);
    };
    return holdingSignals(work, () => {
      if (stage !== undefined) rmSync(stage, { recursive: true, force: true, maxRetries: 3 });
      this.madeFolders.forEach(removeIfEmpty);
    });
  }

  /** Returns the path of each file's copy. */
  private async copyTo(stage: string): Promise<Map<string, string>> {
    const paths = new Map(this.spool.names.map((name, index) => [name, join(stage, `new-${index}`)]));
    let pauseAtMs = performance.now() + SLICE_MS;
    for (const [name, path] of paths) {
      const copy = openSync(path, "w");
      try {
        for (const piece of this.spool.piecesOf(name)) {
          writeFileSync(copy, piece);
          if (performance.now() < pauseAtMs) continue;
          await deliverSignals();
          pauseAtMs = performance.now() + SLICE_MS;
        }
      } finally {
        closeSync(copy);
      }
    }
    return paths;
  }

  private moveIn(
    stage: string,
    copies: ReadonlyMap<string, string>,
    stale: readonly string[],
    renames: ReadonlyMap<string, string>,
  ): void {
    const moves: [from: string, to: string][] = [];
    const move = (from: string, to: string): void => {
      this.madeFolders.unshift(...makeFolders(dirname(to)));
      renameSync(from, to);
      moves.push([from, to]);
    };
    try {
      for (const [from, to] of renames) move(join(this.destination, from), join(this.destination, to));
      for (const name of new Set([...stale, ...copies.keys()])) {
        const target = join(this.destination, name);
        const copy = copies.get(name);
        if (lstatSync(target, { throwIfNoEntry: false })) move(target, join(stage, `old-${moves.length}`));
        if (copy !== undefined) move(copy, target);
      }
    } catch (error) {
      for (const [from, to] of moves.reverse()) renameSync(to, from);
      throw error;
    }
    const vacated = new Set([...stale, ...renames.keys()].map(dirname));
    for (const folder of vacated) if (folder !== ".") removeIfEmpty(join(this.destination, folder));
  }
}

/** A failure of the disk is bad input. */
export async function withStaging<T>(destination: string, work: (staging: Staging) => Promise<T>): Promise<T> {
  let staging: Staging | undefined;
  try {
    staging = new Staging(destination);
    return await work(staging);
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.syscall === undefined) throw error;
    const suggestion = "Earlier results are as they were. --out chooses another folder.";
    return fail("cannot-write", `Cannot write to ${destination}: ${causeOf(error)}.`, undefined, suggestion);
  } finally {
    staging?.spool.close();
  }
}
