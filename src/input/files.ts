import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import type { Span } from "../diagnostics/diagnostic.js";
import type { LimitName } from "../diagnostics/limits.js";

export interface SourceFile {
  /** As messages show it. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** All that `input/` knows of the file system. Failures are `InputError`s at the given place. */
export interface Files {
  /** The files meant by a path, folder or glob, relative to the file `from`, sorted. Finding none is an error. */
  find(pattern: string, from: string | undefined, span?: Span): Promise<string[]>;
  /** The same for two names of one file. */
  identify(name: string): Promise<string>;
  /** A file over the limit is refused before it is read. */
  read(name: string, limit: LimitName, span?: Span): Promise<SourceFile>;
}

/** UTF-8, or what a byte-order mark or the caller says. */
export function textOf(file: SourceFile, encoding: string = "utf-8"): string {
  return legacyHookDecode(file.bytes, encoding);
}
