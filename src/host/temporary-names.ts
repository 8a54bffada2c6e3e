// A temporary file or folder is named after its process, so that a later one can tell that it was abandoned.
import { type ChildProcess, spawn } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";

const TEMPORARY_NAME = /^\.podfall-(.*)-(\d+)-\w{6}$/;

/** A path in the folder that lacks only its last six letters, as `mkdtemp` takes it. */
export function temporaryPrefixIn(folder: string): string {
  return join(folder, `.podfall-${hostname()}-${process.pid}-`);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

const REMOVER = `process.stdin.resume().on("close", () =>
  require("node:fs").rmSync(process.argv[1], { recursive: true, force: true }))`;

/**
 * Starts a process that removes the folder once all who hold its standard input have ended. That tidies up after a
 * signal without a handler, which would have to wait for a computation to end.
 */
export function removeAfterExit(folder: string): ChildProcess {
  return spawn(process.execPath, ["-e", REMOVER, folder], {
    detached: true,
    windowsHide: true,
    env: { ...process.env, NODE_OPTIONS: "" },
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => undefined);
}

/** Removes what a process that was killed could not. */
export function removeAbandoned(folder: string): void {
  for (const name of readdirSync(folder)) {
    const [, host, pid] = TEMPORARY_NAME.exec(name) ?? [];
    if (host !== hostname() || isRunning(Number(pid))) continue;
    try {
      rmSync(join(folder, name), { recursive: true, force: true });
    } catch {
      // It is another user's.
    }
  }
}
