import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fail, InputError } from "../diagnostics/diagnostic.js";
import type { Files } from "../input/files.js";
import { hostFiles, STANDARD_INPUT } from "./files.js";
import { removeAbandoned, temporaryPrefixIn } from "./temporary-names.js";

function git(args: readonly string[], env: NodeJS.ProcessEnv = {}): string {
  try {
    return execFileSync("git", args, { encoding: "utf8", env: { ...process.env, ...env }, stdio: "pipe" }).trim();
  } catch (error) {
    const { stderr, message } = error as { stderr?: string; message: string };
    const suggestion = "--base-ref needs git, a repository, and that ref fetched. --base takes files instead.";
    return fail("cannot-read", `git failed: ${(stderr || message).trim().split("\n")[0]}`, undefined, suggestion);
  }
}

/** An absolute path from the repository's root, if it leads there. Links are followed only on the way in. */
function pathInside(root: string, path: string): string | undefined {
  const parent = dirname(path) === path ? undefined : pathInside(root, dirname(path));
  if (parent !== undefined) return join(parent, basename(path));
  if (!existsSync(path)) return undefined;
  const inside = relative(root, realpathSync(path));
  return inside.split(sep)[0] === ".." || isAbsolute(inside) ? undefined : inside;
}

/**
 * Lends `work` the files as a commit has them, under the names that they have here. The commit is copied to a
 * temporary folder through an index of its own, so the user's checkout is not touched.
 */
export async function withFilesAt<T>(ref: string, work: (files: Files) => Promise<T>): Promise<T> {
  const root = realpathSync(git(["rev-parse", "--show-toplevel"]));
  const tree = git(["rev-parse", "--verify", "--end-of-options", `${ref}^{tree}`]);
  removeAbandoned(tmpdir());
  const folder = mkdtempSync(temporaryPrefixIn(tmpdir()));
  const copy = join(folder, "tree");
  const inCopy = (path: string): string => {
    const inside = pathInside(root, resolve(path));
    return inside === undefined ? path : join(copy, inside);
  };
  const asHere = (path: string): string =>
    path.startsWith(copy) ? relative(".", join(root, relative(copy, path))) : path;
  const files: Files = {
    async find(pattern, from, span, contents) {
      if (pattern === STANDARD_INPUT && from === undefined)
        fail(
          "usage",
          "Standard input has no earlier version in git.",
          undefined,
          "Save both versions, and use --base.",
        );
      const found = await hostFiles.find(
        isAbsolute(pattern) ? inCopy(pattern) : pattern,
        inCopy(from ?? "file"),
        span,
        contents,
      );
      return found.map(asHere);
    },
    identify: (name) => hostFiles.identify(inCopy(name)),
    read: async (name, limit, span) => ({ ...(await hostFiles.read(inCopy(name), limit, span)), name }),
  };
  try {
    const index = { GIT_INDEX_FILE: join(folder, "index") };
    git(["-C", root, "read-tree", "--no-sparse-checkout", tree], index);
    git(["-C", root, "checkout-index", "--all", `--prefix=${copy}/`], index);
    return await work(files);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(
      error.diagnostics.map((each) => ({
        ...each,
        message: `In ${ref}: ${each.message.replaceAll(`${copy}${sep}`, "")}`,
      })),
    );
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
