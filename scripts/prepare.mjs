// npm runs this after `npm ci`, before `npm pack`, and in its temporary clone when it installs from a git URL.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, readdirSync, realpathSync, renameSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * To fetch a clone's tools, npm runs a second `npm install` in it. Under `-g` that one is global too: it fetches
 * nothing, moves the half-installed package aside, and links the clone, soon to be deleted, in its place.
 */
function mistakenLink() {
  const { _PACOTE_NO_PREPARE_: isInClone, npm_config_global_prefix: prefix } = process.env;
  if (!isInClone || !prefix) return undefined;
  const path = join(prefix, process.platform === "win32" ? "" : "lib", "node_modules", "podfall");
  return existsSync(path) && lstatSync(path).isSymbolicLink() && realpathSync(path) === realpathSync(".")
    ? path
    : undefined;
}

function undoLink(path) {
  const movedAside = readdirSync(dirname(path)).find((name) => /^\.podfall-\w{8}$/.test(name));
  unlinkSync(path);
  if (movedAside) renameSync(join(dirname(path), movedAside), path);
  else mkdirSync(path);
}

const link = mistakenLink();
// npm runs this script once more, just before it packs the clone.
if (link) undoLink(link);
else {
  if (!existsSync("node_modules/esbuild")) {
    const flags = "--global=false --location=project --include=dev --ignore-scripts --no-audit --no-fund";
    execSync(`npm ci ${flags}`, { stdio: ["ignore", 2, 2] });
  }
  await import("./build.mjs");
}
