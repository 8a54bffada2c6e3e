import { accessSync, chmodSync, constants, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fail } from "../diagnostics/diagnostic.js";
import { holdingSignals } from "./signals.js";
import { causeOf } from "./system-errors.js";

export interface FileReplacement {
  readonly file: string;
  readonly before: Uint8Array;
  readonly after: Uint8Array;
}

/** Replaces the user's own files: all of them, or none, with no signal between two. */
export function replaceFiles(replacements: readonly FileReplacement[]): Promise<void> {
  return holdingSignals(() => replaceAll(replacements));
}

function replaceAll(replacements: readonly FileReplacement[]): void {
  const staged: { readonly path: string; readonly temporary: string; readonly before: Uint8Array }[] = [];
  let current = "";
  let replaced = 0;
  try {
    for (const { file, before, after } of replacements) {
      current = file;
      const path = realpathSync(file);
      const { mode } = statSync(path);
      // A rename would replace a read-only file, and access() lets root write to one.
      if ((mode & 0o222) === 0) throw new Error("it is read-only");
      accessSync(path, constants.W_OK);
      const temporary = join(dirname(path), `.${basename(path)}.podfall-${process.pid}`);
      staged.push({ path, temporary, before });
      writeFileSync(temporary, after, { mode });
      chmodSync(temporary, mode);
    }
    for (const { path, temporary } of staged) {
      current = path;
      renameSync(temporary, path);
      replaced++;
    }
  } catch (error) {
    for (const { path, before } of staged.slice(0, replaced)) writeFileSync(path, before);
    fail("cannot-write", `Cannot write ${current}: ${causeOf(error)}.`, undefined, "No file was changed.");
  } finally {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
  }
}
