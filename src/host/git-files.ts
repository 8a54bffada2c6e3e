import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { fail, InputError } from "../diagnostics/diagnostic.js";
import type { Files } from "../input/files.js";
import { hostFiles, STANDARD_INPUT } from "./files.js";
import { removeAbandoned, removeAfterExit, temporaryPrefixIn } from "./temporary-names.js";

function refuseGit(cause: string): never {
  const suggestion = "--base-ref needs git, a repository, and that ref fetched. --base takes files instead.";
  return fail("cannot-read", `git failed: ${cause.trim().split("\n")[0]}`, undefined, suggestion);
}

/** git keeps `held` open for as long as it runs. */
async function git(args: readonly string[], env: NodeJS.ProcessEnv = {}, held?: Writable | null): Promise<string> {
  const child = spawn("git", args, {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe", held ?? "ignore"],
  });
  const printed = [child.stdout, child.stderr].map((stream) => (stream ? text(stream) : ""));
  const [[status], stdout, stderr] = await Promise.all([once(child, "exit"), ...printed]).catch((error: Error) =>
    refuseGit(error.message),
  );
  return status === 0 ? stdout.trim() : refuseGit(stderr || "it was stopped");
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
  const root = realpathSync(await git(["rev-parse", "--show-toplevel"]));
  const tree = await git(["rev-parse", "--verify", "--end-of-options", `${ref}^{tree}`]);
  removeAbandoned(tmpdir());
  const folder = mkdtempSync(temporaryPrefixIn(tmpdir()));
  const remover = removeAfterExit(folder);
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
    await git(["-C", root, "read-tree", "--no-sparse-checkout", tree], index, remover.stdin);
    await git(["-C", root, "checkout-index", "--all", `--prefix=${copy}/`], index, remover.stdin);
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
    remover.kill();
  }
}
