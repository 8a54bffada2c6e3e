import { closeSync, createWriteStream, lstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { basename, dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { fail } from "../diagnostics/diagnostic.js";
import { PAGE_FILE, PAGE_PATTERN } from "../output/pages/signature.js";
import { CsvWriter, headerPattern } from "../output/tables/csv.js";
import { type CsvDialect, PLAIN_CSV } from "../output/tables/dialect.js";
import type { Table } from "../output/tables/table.js";
import { Staging } from "./staging.js";
import { causeOf } from "./system-errors.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const EDGE_BYTES = 4096;
const WRITE_BUFFER_BYTES = 256 * 1024;
const ROWS_BETWEEN_DRAINS = 2000;

/** The first and last bytes of a file, which is where podfall's own can be told from anyone else's. */
function edgesOf(path: string, size: number): string {
  const file = openSync(path, "r");
  const edges = [0, Math.max(0, size - EDGE_BYTES)].map((position) => {
    const bytes = Buffer.alloc(EDGE_BYTES);
    return bytes.toString("latin1", 0, readSync(file, bytes, 0, EDGE_BYTES, position));
  });
  closeSync(file);
  return edges.join("\n");
}

/** The results of one command, on their way to its folder. Names are relative to it, and may have a folder part. */
export class ResultFolder {
  private readonly writers: Pick<CsvWriter<never>, "drained" | "close">[] = [];
  private readonly stale: string[] = [];

  constructor(
    readonly path: string,
    private readonly staging: Staging,
  ) {}

  /** With a `pattern` that podfall's own file would match, it refuses to replace one that does not. */
  write(name: string, content: string | Uint8Array, pattern?: RegExp): void {
    this.claim(name, pattern);
    writeFileSync(this.staging.pathFor(name), content);
  }

  /** Without a page, removes the one that an earlier command left. */
  writePage(html: string | undefined, folder: string = ""): void {
    if (html === undefined) this.retire(join(folder, PAGE_FILE), PAGE_PATTERN);
    else this.write(join(folder, PAGE_FILE), html, PAGE_PATTERN);
  }

  /** Closed with the folder, if not before. */
  openTable<Row>(table: Table<Row>, dialect: CsvDialect = PLAIN_CSV, folder: string = ""): CsvWriter<Row> {
    const name = join(folder, `${table.name}.csv`);
    this.claim(name, headerPattern(table));
    const fd = openSync(this.staging.pathFor(name), "w");
    const writer = new CsvWriter(table, dialect, createWriteStream("", { fd, highWaterMark: WRITE_BUFFER_BYTES }));
    this.writers.push(writer);
    return writer;
  }

  async writeTable<Row>(table: Table<Row>, rows: Iterable<Row>, dialect?: CsvDialect): Promise<void> {
    const writer = this.openTable(table, dialect);
    let count = 0;
    for (const row of rows) {
      writer.write(row);
      if (++count % ROWS_BETWEEN_DRAINS === 0) await writer.drained();
    }
    await writer.close();
  }

  /** Removes an earlier result of this name when the new ones move in, unless it does not match and so is not ours. */
  retire(name: string, pattern: RegExp): void {
    if (this.ownerOf(name, pattern) === "podfall") this.stale.push(name);
  }

  /** Fails now if `name` could not be written later. */
  claim(name: string, pattern: RegExp = /^/): void {
    if (this.ownerOf(name, pattern) !== "other") return;
    const message = `${join(this.path, name)} is in the way, and is not as podfall wrote it, so it was left alone.`;
    fail("cannot-write", message, undefined, "Move it, or choose another folder with --out.");
  }

  /** Waits for the disk to catch up, and lets Ctrl-C be heard. */
  async drained(): Promise<void> {
    await Promise.all(this.writers.map((writer) => writer.drained()));
    await setImmediate();
  }

  async closeTables(): Promise<void> {
    await Promise.all(this.writers.splice(0).map((writer) => writer.close()));
  }

  async commit(): Promise<void> {
    await this.closeTables();
    // A signal that came during synchronous work is delivered only by a whole turn of the event loop.
    await setImmediate();
    await setImmediate();
    this.staging.commit(this.stale);
  }

  private ownerOf(name: string, pattern: RegExp): "nobody" | "podfall" | "other" {
    const path = join(this.path, name);
    const found = lstatSync(path, { throwIfNoEntry: false });
    if (found === undefined || (found.isFile() && found.size === 0)) return "nobody";
    return found.isFile() && pattern.test(edgesOf(path, found.size)) ? "podfall" : "other";
  }
}

/**
 * Runs `fill`, then moves all that it wrote into the folder at once. If it throws, or the process is told to stop,
 * the folder stays as it was. A long `fill` must await something now and then, or the signal waits for it.
 */
export async function writeResults<T>(path: string, fill: (folder: ResultFolder) => T | Promise<T>): Promise<T> {
  let staging: Staging | undefined;
  const discard = (): void => staging?.discard();
  const stop = (signal: (typeof STOP_SIGNALS)[number]): void => {
    process.stderr.write(`${process.stderr.isTTY ? "\n" : ""}Stopped. Earlier results are as they were.\n`);
    process.exit(128 + constants.signals[signal]);
  };
  process.on("exit", discard);
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    staging = new Staging(path);
    const folder = new ResultFolder(path, staging);
    const result = await fill(folder);
    await folder.commit();
    return result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException | undefined)?.syscall === undefined) throw error;
    const suggestion = "Earlier results are as they were. --out chooses another folder.";
    return fail("cannot-write", `Cannot write to ${path}: ${causeOf(error)}.`, undefined, suggestion);
  } finally {
    discard();
    process.off("exit", discard);
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  }
}

/** Replaces the file whole or not at all. */
export function writeWhole(path: string, text: string): Promise<void> {
  return writeResults(dirname(path), (folder) => folder.write(basename(path), text));
}
