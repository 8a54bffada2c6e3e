// The kernel spares a container's first process every signal that it has no handler for, and a handler has to wait
// for a computation to end. So as that process, podfall runs the command in a child and passes the signals on.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { STOP_SIGNALS } from "../host/signals.js";

/** Returns the child's exit status, as a shell would give it. */
export async function runInChild(): Promise<number> {
  const child = spawn(process.execPath, [...process.execArgv, ...process.argv.slice(1)], { stdio: "inherit" });
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal));
  const [status, signal] = (await once(child, "exit")) as [number | null, NodeJS.Signals];
  return status ?? 128 + constants.signals[signal];
}
