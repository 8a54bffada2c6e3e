// The runs that a sweep or search has finished, kept in its result folder until the results themselves are there.
import { closeSync, constants, ftruncateSync, lstatSync, openSync, readSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { fail } from "../diagnostics/diagnostic.js";
import { someOf } from "../diagnostics/phrases.js";
import type { RunMany, RunOutcome, RunRequest } from "../studies/runner/outcome.js";
import { sha256 } from "./hashing-files.js";
import { makeFolders, removeIfEmpty } from "./staging.js";

export const JOURNAL_FILE = ".podfall.resume";
const READ_BYTES = 64 * 1024;
const CHECKSUM_LENGTH = 16;
const MOST_NAMED = 3;
const NEWLINE = 10;

/** All that decides the runs of a study, and their outcomes. */
export interface StudyIdentity {
  /** As it was typed, for a message. */
  readonly command: string;
  readonly options: string;
  readonly build: string;
  /** The hash of each file that was read. */
  readonly files: ReadonlyMap<string, string>;
}

export function jsonOf(value: unknown): string {
  return JSON.stringify(value, (_, each) => (typeof each === "bigint" ? `${each}` : each));
}

function keyOf({ bindings, measure, isOfBase, usageFactor }: RunRequest): string {
  return jsonOf([{ ...bindings, edits: bindings.edits?.lines }, measure, isOfBase, usageFactor]);
}

/** The checksum covers the key too, so a line that is torn and one that answers another request both fail it. */
function lineOf(key: string, payload: string): string {
  return `${sha256(key + payload).slice(0, CHECKSUM_LENGTH)} ${payload}\n`;
}

/** Whole lines only, each with its line end. */
function* linesIn(descriptor: number): Generator<string, undefined> {
  const piece = Buffer.allocUnsafe(READ_BYTES);
  let rest = "";
  for (let length = readSync(descriptor, piece); length > 0; length = readSync(descriptor, piece)) {
    const read = piece.subarray(0, length);
    let start = 0;
    for (let end = read.indexOf(NEWLINE) + 1; end > 0; end = read.indexOf(NEWLINE, start) + 1) {
      yield rest + read.toString("latin1", start, end);
      [rest, start] = ["", end];
    }
    rest += read.toString("latin1", start);
  }
}

function changeBetween(earlier: StudyIdentity, now: StudyIdentity): string | undefined {
  if (earlier.options !== now.options) return "this command is another";
  const names = [...new Set([...earlier.files.keys(), ...now.files.keys()])];
  const changed = names.filter((name) => earlier.files.get(name) !== now.files.get(name));
  if (changed.length > 0) return `${someOf(changed, MOST_NAMED)} ${changed.length > 1 ? "have" : "has"} changed since`;
  return earlier.build === now.build ? undefined : "podfall has changed since";
}

function* startingWith<T>(first: T, rest: Iterator<T>): Generator<T> {
  yield first;
  for (let next = rest.next(); !next.done; next = rest.next()) yield next.value;
}

/**
 * A study reads its outcomes in an order that depends only on those before, so it resumes by starting again and being
 * given the recorded ones. The file's first line is the study's identity, and each further line an outcome.
 */
export class Journal {
  /** Whether the folder held finished runs of this study. */
  readonly isResumed: boolean = false;
  private readonly path: string;
  private descriptor?: number;
  /** Undefined once a line was missing or wrong. */
  private unread?: Iterator<string, undefined>;
  /** The length of the lines that were right. */
  private goodBytes = 0;
  private madeFolders: string[] = [];

  /** Refuses the journal of another study, unless it is to be discarded. */
  constructor(
    private readonly folder: string,
    private readonly identity: StudyIdentity,
    discardsEarlier: boolean,
  ) {
    this.path = join(folder, JOURNAL_FILE);
    if (!lstatSync(this.path, { throwIfNoEntry: false })) return;
    if (!discardsEarlier) {
      this.descriptor = openSync(this.path, constants.O_RDWR | constants.O_APPEND | constants.O_NOFOLLOW);
      this.unread = linesIn(this.descriptor);
    }
    const earlier = this.replay<StudyIdentity>("");
    if (earlier === undefined) this.remove();
    else this.checkSame(earlier);
    this.isResumed = earlier !== undefined;
  }

  /** Answers from the journal for as long as it can, and then from `runMany`, whose outcomes it records. */
  resuming(runMany: RunMany): RunMany {
    return (plannedRuns) => this.outcomesOf(plannedRuns[Symbol.iterator](), runMany);
  }

  remove(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
    rmSync(this.path, { force: true });
    this.madeFolders.forEach(removeIfEmpty);
  }

  private checkSame(earlier: StudyIdentity): void {
    const change = changeBetween(earlier, this.identity);
    if (change === undefined) return;
    const message = `${this.folder} holds the finished runs of a command that was stopped, and ${change}. It was: ${earlier.command}`;
    fail("cannot-resume", message, undefined, "Add --restart to discard them, or choose another folder with --out.");
  }

  private async *outcomesOf<T extends RunRequest>(
    source: Iterator<T>,
    runMany: RunMany,
  ): AsyncGenerator<{ planned: T; outcome: RunOutcome }> {
    let next = source.next();
    for (; !next.done; next = source.next()) {
      const outcome = this.replay<RunOutcome>(keyOf(next.value));
      if (outcome === undefined) break;
      yield { planned: next.value, outcome };
    }
    if (next.done) return;
    for await (const result of runMany(startingWith(next.value, source))) {
      this.record(keyOf(result.planned), result.outcome);
      yield result;
    }
  }

  /** The next line's value, if it has this key. If not, the file is cut there. */
  private replay<T>(key: string): T | undefined {
    if (this.unread === undefined || this.descriptor === undefined) return undefined;
    const line = this.unread.next().value ?? "";
    const payload = line.slice(CHECKSUM_LENGTH + 1, -1);
    if (line === lineOf(key, payload)) {
      this.goodBytes += line.length;
      return deserialize(Buffer.from(payload, "base64"));
    }
    this.unread = undefined;
    ftruncateSync(this.descriptor, this.goodBytes);
    return undefined;
  }

  /** JSON would lose the maps and infinities that cross from a worker, so this uses the same form as they do. */
  private record(key: string, value: RunOutcome | StudyIdentity): void {
    if (this.descriptor === undefined) {
      this.madeFolders = makeFolders(this.folder);
      this.descriptor = openSync(this.path, "a");
      this.record("", this.identity);
    }
    writeFileSync(this.descriptor, lineOf(key, serialize(value).toString("base64")));
  }
}
