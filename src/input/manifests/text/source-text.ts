import type { Span } from "../../../diagnostics/diagnostic.js";
import { isShowable, isSuspect } from "./secrecy.js";

/** Longer lines, such as a whole dump on one line, are not worth quoting. */
const LONGEST_EXCERPT = 2000;

/** A stretch of a file, in characters. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

function lineStartsOf(text: string): number[] {
  const starts = [0];
  const breaks = /\r\n?|\n/g;
  while (breaks.test(text)) starts.push(breaks.lastIndex);
  return starts;
}

/** A manifest file's text. It turns offsets into places, and quotes only what cannot be a secret. */
export class SourceText {
  private readonly lineStarts: Uint32Array;

  constructor(
    readonly name: string,
    readonly text: string,
  ) {
    this.lineStarts = Uint32Array.from(lineStartsOf(text));
  }

  /** For a key or value that is known to be harmless, on a line that may hold others. */
  spanOf({ start, end }: Range): Span {
    const place = this.placeAt(start);
    const line = this.lineAt(place.line);
    if (line === undefined) return place;
    const marked = line.slice(place.column - 1, place.column - 1 + end - start);
    const masked = `${place.column > 2 ? "… " : ""}`.padStart(place.column - 1) + marked;
    const excerpt = isShowable(line, marked) ? line : `${masked}${masked.length < line.length ? " …" : ""}`;
    return { ...place, length: Math.max(1, marked.length), excerpt };
  }

  /** For a place in a document that could not be parsed, where anything might be a secret. */
  spanInBroken(offset: number, document: Range): Span {
    const place = this.placeAt(offset);
    const line = this.lineAt(place.line);
    const isSafe = line !== undefined && isShowable(line) && !this.isInSecret(offset, document);
    return isSafe ? { ...place, excerpt: line } : place;
  }

  isInSecret(offset: number, document: Range): boolean {
    return isSuspect(this.text.slice(document.start, document.end), offset - document.start);
  }

  placeAt(offset: number): Span {
    let [low, high] = [0, this.lineStarts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >>> 1;
      if (this.lineStarts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return { file: this.name, line: low + 1, column: offset - this.lineStarts[low] + 1 };
  }

  private lineAt(line: number): string | undefined {
    const [start, end] = [this.lineStarts[line - 1], this.lineStarts[line] ?? this.text.length];
    return end - start > LONGEST_EXCERPT ? undefined : this.text.slice(start, end).trimEnd();
  }
}
