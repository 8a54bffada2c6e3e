// Builds release 0.1.0 from the repository's history, so that it can be measured in the same run as today's code.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMIT = "1f20c35";
const root = fileURLToPath(new URL("..", import.meta.url));
const folder = join(root, "node_modules/.cache/podfall", COMMIT);

/** Gives the folder of the built release. It is kept for the next run. */
export function builtRelease() {
  if (existsSync(join(folder, "dist/types/index.d.ts"))) return folder;
  mkdirSync(folder, { recursive: true });
  const input = execFileSync("git", ["archive", COMMIT], { cwd: root, maxBuffer: Infinity });
  execFileSync("tar", ["-x"], { cwd: folder, input });
  execFileSync("npm", ["ci", "--no-audit", "--no-fund"], { cwd: folder, stdio: ["ignore", "ignore", "inherit"] });
  return folder;
}
