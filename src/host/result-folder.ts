import { lstatSync, readFileSync } from "node:fs";
import { basename, dirname, join, posix, sep } from "node:path";
import { Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { fail } from "../diagnostics/diagnostic.js";
import { someOf } from "../diagnostics/phrases.js";
import { PAGE_FILE } from "../output/pages/page-file.js";
import { CsvWriter } from "../output/tables/csv.js";
import { type CsvDialect, PLAIN_CSV } from "../output/tables/dialect.js";
import type { Table } from "../output/tables/table.js";
import { harmless } from "../output/terminal/text.js";
import { MARKER_FILE, type Marker, markerText, readMarker, sha256OfFile } from "./marker.js";
import { looksLikeResult } from "./result-signatures.js";
import { type Staging, withStaging } from "./staging.js";

const MOST_NAMED = 12;

function streamTo(append: (bytes: Uint8Array) => void): Writable {
  const write = (bytes: Buffer, _: string, done: (error?: Error) => void): void => {
    try {
      append(bytes);
    } catch (error) {
      done(error as Error);
      return;
    }
    done();
  };
  return new Writable({ write });
}

function refuseInTheWay(path: string): never {
  const message = `${path} is in the way, and is not as podfall wrote it, so it was kept where it is.`;
  return fail("cannot-write", message, undefined, "Move it, or choose another folder with --out.");
}

/** An empty file holds nothing to lose, so it counts as absent. A link or a folder is never podfall's. */
function entryAt(path: string): "absent" | "file" | "other" {
  const found = lstatSync(path, { throwIfNoEntry: false });
  if (found === undefined || (found.isFile() && found.size === 0)) return "absent";
  return found.isFile() ? "file" : "other";
}

/** The results of one command, on their way to its folder. Names are relative to the folder, with `/` in them. */
export class ResultFolder {
  /** The open tables, each with its subfolder. */
  private readonly writers = new Map<Pick<CsvWriter<never>, "drained" | "close">, string>();
  private readonly written = new Set<string>();
  private readonly retired = new Set<string>();
  private readonly earlier: Marker;

  constructor(
    readonly path: string,
    private readonly staging: Staging,
  ) {
    this.earlier = readMarker(path);
  }

  /** The subfolders in which the marker lists earlier results. */
  get earlierSubfolders(): string[] {
    const subfolders = [...this.earlier.keys()].map((name) => posix.dirname(name));
    return subfolders.filter((name) => /^[\p{L}\p{M}\p{N}-]+$/u.test(name));
  }

  /** The text of an earlier result, if it is still as podfall wrote it. */
  readEarlier(name: string): string | undefined {
    const path = join(this.path, name);
    const isIntact = entryAt(path) === "file" && sha256OfFile(path) === this.earlier.get(name);
    return isIntact ? readFileSync(path, "utf8") : undefined;
  }

  write(name: string, content: string | Uint8Array): void {
    this.claim(name);
    this.staging.spool.write(name, content);
  }

  /** What has been written to one subfolder so far that a page may link to. */
  dataFilesIn(subfolder: string = ""): string[] {
    const here = [...this.written].filter((name) => posix.dirname(name) === (subfolder || "."));
    return here
      .map((name) => posix.basename(name))
      .filter((name) => /^[^.].*\.(csv|xlsx|json|pf|yaml)$/.test(name))
      .sort();
  }

  /** Without a page, retires the one that an earlier command left. */
  writePage(html: string | undefined, subfolder: string = ""): void {
    if (html === undefined) this.retire(posix.join(subfolder, PAGE_FILE));
    else this.write(posix.join(subfolder, PAGE_FILE), html);
  }

  /** The writer is closed with the folder, if not before. */
  openTable<Row>(table: Table<Row>, dialect: CsvDialect = PLAIN_CSV, subfolder: string = ""): CsvWriter<Row> {
    const name = posix.join(subfolder, `${table.name}.csv`);
    this.claim(name);
    const writer = new CsvWriter(table, dialect, streamTo(this.staging.spool.open(name)));
    this.writers.set(writer, subfolder);
    return writer;
  }

  /** Takes an earlier result of this name away when the new ones move in, so that it cannot pass for new. */
  retire(name: string): void {
    this.retired.add(name);
  }

  /** Fails if a user's own file has this name. Call it early, so that the failure costs no simulation. */
  checkWritable(name: string): void {
    const path = join(this.path, name);
    const entry = entryAt(path);
    if (entry === "absent") return;
    if (entry === "other" || !(looksLikeResult(path) || sha256OfFile(path) === this.earlier.get(name)))
      refuseInTheWay(path);
  }

  /** Throws if a table could not be written, and lets timers run. */
  async drained(): Promise<void> {
    await Promise.all(Array.from(this.writers.keys(), (writer) => writer.drained()));
    await setImmediate();
  }

  /** Those of one subfolder, or else all. */
  async closeTables(subfolder?: string): Promise<void> {
    const closing = [...this.writers].filter(([, place]) => subfolder === undefined || place === subfolder);
    for (const [writer] of closing) this.writers.delete(writer);
    await Promise.all(closing.map(([writer]) => writer.close()));
  }

  /** Moves the results and their marker in. Returns sentences on the files that were kept. */
  async commit(): Promise<string[]> {
    await this.closeTables();
    const hashes = new Map([...this.written].map((name) => [name, this.staging.spool.sha256Of(name)]));
    // Files are judged only now, because a user may edit one while a long run goes on.
    const marker = readMarker(this.path);
    const { removed, movedAside, leftInPlace } = this.sortEarlierFiles(marker, hashes);
    const notices = this.noticesOn(marker, movedAside, leftInPlace);
    const keptFolder = this.freeKeptFolder();
    for (const name of this.retired) marker.delete(name);
    for (const [name, hash] of hashes) marker.set(name, hash);
    if (marker.size > 0) this.staging.spool.write(MARKER_FILE, markerText(marker));
    const renames = new Map(movedAside.map((name) => [name, join(keptFolder, name)]));
    await this.staging.commit([...removed, MARKER_FILE], renames);
    return notices;
  }

  private claim(name: string): void {
    this.checkWritable(name);
    this.written.add(name);
  }

  /** A file may be lost only if its bytes are those that podfall wrote earlier, or is writing now. */
  private sortEarlierFiles(
    marker: Marker,
    newHashes: Marker,
  ): Record<"removed" | "movedAside" | "leftInPlace", string[]> {
    const removed: string[] = [];
    const movedAside: string[] = [];
    const leftInPlace: string[] = [];
    for (const name of [...new Set([...this.written, ...this.retired])].sort()) {
      const path = join(this.path, name);
      const entry = entryAt(path);
      if (entry === "absent") continue;
      const isFile = entry === "file";
      if (isFile && [marker.get(name), newHashes.get(name)].includes(sha256OfFile(path))) removed.push(name);
      else if (this.written.has(name) || (isFile && looksLikeResult(path))) movedAside.push(name);
      else if (marker.has(name)) leftInPlace.push(name);
    }
    return { removed, movedAside, leftInPlace };
  }

  /** No case's folder has a dot in its name, so this one cannot be taken by a later run. */
  private freeKeptFolder(): string {
    let number = 1;
    while (lstatSync(join(this.path, `kept.${number}`), { throwIfNoEntry: false })) number++;
    return `kept.${number}`;
  }

  private noticesOn(marker: Marker, movedAside: readonly string[], leftInPlace: readonly string[]): string[] {
    const kept = join(this.path, this.freeKeptFolder(), sep);
    const edited = movedAside.filter((name) => marker.has(name));
    const unlisted = movedAside.filter((name) => !marker.has(name));
    const notice = (names: readonly string[], where: string, why: string): string[] =>
      names.length === 0 ? [] : [`Kept ${someOf(names, MOST_NAMED)} in ${where}: ${why}.`];
    return [
      ...notice(edited, kept, "edited since podfall wrote there"),
      ...notice(unlisted, kept, "the folder had no record that could rule out an edit"),
      ...notice(leftInPlace, join(this.path, sep), "edited since podfall wrote there, and no part of the new results"),
    ];
  }
}

/**
 * Runs `fill`, then moves all that it wrote into the folder at once. If it throws, or the process is ended, the folder
 * stays as it was.
 */
export function writeResults<T>(path: string, fill: (folder: ResultFolder) => T | Promise<T>): Promise<T> {
  return withStaging(path, async (staging) => {
    const folder = new ResultFolder(path, staging);
    const result = await fill(folder);
    for (const notice of await folder.commit()) process.stderr.write(`${harmless(notice)}\n`);
    return result;
  });
}

/** Replaces a file that the user asked to have replaced, whole or not at all. Its folder gets no marker. */
export function writeWhole(path: string, text: string): Promise<void> {
  return withStaging(dirname(path), async (staging) => {
    if (entryAt(path) === "other") refuseInTheWay(path);
    staging.spool.write(basename(path), text);
    await staging.commit();
  });
}
