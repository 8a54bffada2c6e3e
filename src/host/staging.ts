import { lstatSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join, resolve } from "node:path";

const STAGE_NAME = /^\.podfall-(.*)-(\d+)-\w{6}$/;

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** A process that was killed outright could not remove its own. */
function removeAbandonedStages(folder: string): void {
  for (const name of readdirSync(folder)) {
    const [, host, pid] = STAGE_NAME.exec(name) ?? [];
    if (host === hostname() && !isRunning(Number(pid))) rmSync(join(folder, name), { recursive: true, force: true });
  }
}

/** Returns the folders that it had to make, innermost first. */
function makeFolders(path: string): string[] {
  const missing: string[] = [];
  for (let at = resolve(path); !lstatSync(at, { throwIfNoEntry: false }); at = dirname(at)) missing.push(at);
  for (const folder of missing.toReversed()) mkdirSync(folder, { recursive: true });
  return missing;
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // It holds someone's files, and stays.
  }
}

/**
 * A hidden folder inside the destination, and so on the same disk, where files wait until all are complete.
 * Everything here is synchronous, so that no signal's handler can run between two moves.
 */
export class Staging {
  private readonly paths = new Map<string, string>();
  private readonly madeFolders: string[];
  private readonly stage: string;

  constructor(private readonly destination: string) {
    this.madeFolders = makeFolders(destination);
    removeAbandonedStages(destination);
    this.stage = mkdtempSync(join(destination, `.podfall-${hostname()}-${process.pid}-`));
  }

  /** Where to write what will become `name`. */
  pathFor(name: string): string {
    const path = this.paths.get(name) ?? join(this.stage, `new-${this.paths.size}`);
    this.paths.set(name, path);
    return path;
  }

  /** Moves the staged files in and the stale ones out: all of them, or none. */
  commit(stale: readonly string[]): void {
    const moves: [from: string, to: string][] = [];
    const move = (from: string, to: string): void => {
      renameSync(from, to);
      moves.push([from, to]);
    };
    try {
      for (const name of new Set([...stale, ...this.paths.keys()])) {
        const [target, staged] = [join(this.destination, name), this.paths.get(name)];
        if (lstatSync(target, { throwIfNoEntry: false })) move(target, join(this.stage, `old-${moves.length}`));
        if (staged === undefined) continue;
        this.madeFolders.unshift(...makeFolders(dirname(target)));
        move(staged, target);
      }
    } catch (error) {
      for (const [from, to] of moves.reverse()) renameSync(to, from);
      throw error;
    }
    for (const folder of new Set(stale.map(dirname))) if (folder !== ".") removeIfEmpty(join(this.destination, folder));
  }

  discard(): void {
    rmSync(this.stage, { recursive: true, force: true, maxRetries: 3 });
    this.madeFolders.forEach(removeIfEmpty);
  }
}
