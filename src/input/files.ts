import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import type { Span } from "../diagnostics/diagnostic.js";
import type { LimitName } from "../diagnostics/limits.js";

export interface SourceFile {
  /** The file's name as messages show it. */
  readonly name: string;
  readonly bytes: Uint8Array;
  /** Whether it came from standard input or another pipe. */
  readonly isPiped?: boolean;
}

/** What is wanted of a folder, which decides the files that are taken from it. Manifests are the default. */
export type FolderContents = "manifests" | "measurements";

export const IN_FOLDER: Readonly<Record<FolderContents, { readonly glob: string; readonly kinds: string }>> = {
  manifests: { glob: "**/*.{yaml,yml,json}", kinds: "YAML or JSON" },
  measurements: { glob: "**/*.{json,csv,tsv,txt,xlsx}", kinds: "JSON, CSV, text or .xlsx" },
};
/** Notes that people keep beside their data, and the lock that Excel puts beside an open workbook. */
export const NOT_DATA = /(^|[\\/])((readme|licen[sc]es?|notes|sources)\.txt|~\$[^\\/]*)$/i;

/** All that `input/` knows of the file system. Failures are `InputError`s at the given place. */
export interface Files {
  /** The files meant by a path, folder or glob, relative to the file `from`, sorted. Finding none is an error. */
  find(pattern: string, from: string | undefined, span?: Span, contents?: FolderContents): Promise<string[]>;
  /** Gives a key that is equal for two names of one file, so that the file is imported once. */
  identify(name: string): Promise<string>;
  /** A file over the limit is refused before it is read. */
  read(name: string, limit: LimitName, span?: Span): Promise<SourceFile>;
}

/** Decodes a file by its byte-order mark, or else by `encoding`. */
export function textOf(file: SourceFile, encoding: string = "utf-8"): string {
  return legacyHookDecode(file.bytes, encoding);
}

const MANIFEST_SNIFF_LENGTH = 4096;

export function looksLikeManifest(text: string): boolean {
  return /^apiVersion:|^\s*\{\s*"/m.test(text.slice(0, MANIFEST_SNIFF_LENGTH));
}
