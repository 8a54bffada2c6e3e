// A playground's last line holds the SHA-256 of the rest, by which any release knows one that nobody has edited.
import { lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fail, InputError } from "../diagnostics/diagnostic.js";
import { sha256 } from "./hashing-files.js";
import { replaceFiles } from "./replace-files.js";
import { causeOf } from "./system-errors.js";

/** No playground is near this size, so a larger file is not read. */
const MOST_BYTES = 100_000_000;

const lastLineOf = (page: Uint8Array): Buffer => Buffer.from(`<!-- podfall playground, SHA-256 ${sha256(page)} -->\n`);

function untouchedPlayground(path: string): Buffer | undefined {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found?.isFile() || found.size > MOST_BYTES) return undefined;
  const bytes = readFileSync(path);
  const page = bytes.subarray(0, -lastLineOf(new Uint8Array()).length);
  return bytes.subarray(page.length).equals(lastLineOf(page)) ? bytes : undefined;
}

export function writePlayground(path: string, page: Uint8Array): void {
  const after = Buffer.concat([page, lastLineOf(page)]);
  try {
    if (lstatSync(path, { throwIfNoEntry: false }) === undefined) {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, after, { flag: "wx" });
      return;
    }
    const before = untouchedPlayground(path);
    if (before === undefined) {
      const message = `Cannot write ${path}: it exists, and is not a playground as podfall wrote it.`;
      fail("cannot-write", message, undefined, "Give --out the name of a new file, such as podfall-2.html.");
    }
    replaceFiles([{ file: path, before, after }]);
  } catch (error) {
    if (error instanceof InputError) throw error;
    fail("cannot-write", `Cannot write ${path}: ${causeOf(error)}.`);
  }
}
