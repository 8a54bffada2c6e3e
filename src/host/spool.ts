import { createHash, type Hash } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from "node:fs";
import { invariant } from "../engine/invariant.js";

const PIECE_BYTES = 1024 * 1024;

interface SpooledFile {
  /** Where its bytes are in the spool. */
  readonly ranges: { start: number; end: number }[];
  readonly hash: Hash;
}

/** Holds the bytes of many files in one that has no name, which the system frees however the process ends. */
export class Spool {
  private readonly files = new Map<string, SpooledFile>();
  private readonly descriptor: number;
  private length = 0;

  /** `path` exists only while it is being opened. */
  constructor(path: string) {
    this.descriptor = openSync(path, "wx+");
    unlinkSync(path);
  }

  get names(): string[] {
    return [...this.files.keys()];
  }

  /** Begins a file, in place of any of that name. Returns the function that appends to it. */
  open(name: string): (bytes: Uint8Array) => void {
    const file: SpooledFile = { ranges: [], hash: createHash("sha256") };
    this.files.set(name, file);
    return (bytes) => {
      writeFileSync(this.descriptor, bytes);
      file.hash.update(bytes);
      const last = file.ranges.at(-1);
      if (last?.end === this.length) last.end += bytes.length;
      else file.ranges.push({ start: this.length, end: this.length + bytes.length });
      this.length += bytes.length;
    };
  }

  write(name: string, content: string | Uint8Array): void {
    this.open(name)(typeof content === "string" ? Buffer.from(content) : content);
  }

  sha256Of(name: string): string {
    return this.fileOf(name).hash.copy().digest("hex");
  }

  /** Each piece is good only until the next is taken. */
  *piecesOf(name: string): Generator<Uint8Array> {
    const piece = Buffer.allocUnsafe(Math.min(PIECE_BYTES, this.length));
    for (const { start, end } of this.fileOf(name).ranges) {
      for (let at = start; at < end; ) {
        const length = readSync(this.descriptor, piece, 0, Math.min(piece.length, end - at), at);
        invariant(length > 0, "the spool holds all that was written to it");
        yield piece.subarray(0, length);
        at += length;
      }
    }
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private fileOf(name: string): SpooledFile {
    const file = this.files.get(name);
    invariant(file, "a file is read from the spool only after it was written");
    return file;
  }
}
