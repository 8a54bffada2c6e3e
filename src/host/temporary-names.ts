// A temporary file or folder is named after its process, so that a later one can tell that it was abandoned.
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
