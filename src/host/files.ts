import { createReadStream } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { fail, type Span, startOf } from "../diagnostics/diagnostic.js";
import { checkLimit, LIMITS, type LimitName } from "../diagnostics/limits.js";
import { type Files, type FolderContents, IN_FOLDER, NOT_DATA, type SourceFile } from "../input/files.js";
import { sumOf } from "../units/lists.js";
import { refuseUnreadable } from "./system-errors.js";

export const STANDARD_INPUT = "-";
const STANDARD_INPUT_NAME = "<stdin>";

/** Relative to `folder` and sorted. Hidden and `node_modules` folders are left out. */
export async function filesMatching(pattern: string, folder: string): Promise<string[]> {
  const { glob } = await import("tinyglobby");
  const options = {
    cwd: folder,
    absolute: isAbsolute(pattern),
    caseSensitiveMatch: false,
    ignore: ["**/node_modules"],
  };
  return (await glob(pattern, options)).sort().map((name) => (isAbsolute(name) ? name : join(folder, name)));
}

async function find(
  pattern: string,
  from: string | undefined,
  span?: Span,
  contents: FolderContents = "manifests",
): Promise<string[]> {
  if (pattern === STANDARD_INPUT && from === undefined) return [STANDARD_INPUT_NAME];
  const folder = from === undefined ? "." : dirname(from);
  const path = isAbsolute(pattern) ? pattern : join(folder, pattern);
  const found = await stat(path).catch((error: unknown) => {
    if (!/[*?[{]/.test(pattern)) refuseUnreadable(path, error, span);
  });
  if (found && !found.isDirectory()) return [path];
  const { glob, kinds } = IN_FOLDER[contents];
  const names = found
    ? (await filesMatching(glob, path)).filter((name) => !NOT_DATA.test(name))
    : await filesMatching(pattern, folder);
  if (names.length > 0) return names;
  return fail("cannot-read", found ? `The folder ${path} holds no ${kinds} file.` : `No file matches ${path}.`, span);
}

/** A pipe has no size to check beforehand, and may have no end. This stops once it has given more than `mostBytes`. */
async function readPipe(pipe: AsyncIterable<Buffer>, mostBytes: number): Promise<Buffer[]> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of pipe) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > mostBytes) break;
  }
  return chunks;
}

async function read(name: string, limit: LimitName, span?: Span): Promise<SourceFile> {
  const refuse = (error: unknown): never => refuseUnreadable(name, error, span);
  const checkSize = (bytes: number): void => checkLimit(limit, bytes, span ?? startOf(name));
  const found = name === STANDARD_INPUT_NAME ? undefined : await stat(name).catch(refuse);
  if (found?.isFile()) {
    checkSize(found.size);
    return { name, bytes: await readFile(name).catch(refuse) };
  }
  const chunks = await readPipe(found ? createReadStream(name) : process.stdin, LIMITS[limit].most).catch(refuse);
  checkSize(sumOf(chunks.map(({ length }) => length)));
  return { name, bytes: Buffer.concat(chunks), isPiped: true };
}

/** A pipe has no real path, and is its own identity. */
function identify(name: string): Promise<string> {
  return realpath(name).catch(() => name);
}

export const hostFiles: Files = { find, identify, read };
