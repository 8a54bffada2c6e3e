import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";

export const DIST = resolve(process.env.PODFALL_DIST ?? "dist");
export const CLI = join(DIST, "cli.js");

export function podfall(args, { cwd, input, env } = {}) {
  const options = { cwd, input, env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: 2 ** 28 };
  // A test cannot time out during a synchronous call, so a command that hangs is ended here.
  const bound = { timeout: 300_000, killSignal: "SIGKILL" };
  const { status, signal, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], { ...options, ...bound });
  return { status, stdout, stderr, ...(signal && { signal }) };
}

/** A new folder with these files in it, removed when the test ends. Outside a test, when the process does. */
export function scratchFolder(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "podfall-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  try {
    onTestFinished(remove);
  } catch {
    process.setMaxListeners(0).once("exit", remove);
  }
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}
