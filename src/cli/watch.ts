// `run --watch`. Each run is a process of its own, so that it can be stopped, and loads an eviction order anew.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../diagnostics/diagnostic.js";
import { STOP_SIGNALS } from "../host/signals.js";
import { WatchedFiles } from "../host/watched-files.js";
import { link } from "../input/link.js";
import { printNote } from "./console.js";

const POLL_MS = 250;

/** The run reports mistakes in the files. Only a command line that no edit can mend ends the watch. */
async function inputsOf(files: readonly string[], out: string, evictionOrder?: string): Promise<WatchedFiles> {
  const inputs = new WatchedFiles(out);
  if (evictionOrder !== undefined) await inputs.watch(evictionOrder);
  await link(files, inputs).catch((error: unknown) => {
    if (!(error instanceof InputError) || error.diagnostics.some(({ code, span }) => code === "usage" && !span))
      throw error;
  });
  return inputs;
}

/** Runs this command line without `--watch`, and again at each change, until a signal ends it. */
export async function watch(files: readonly string[], out: string, evictionOrder?: string): Promise<void> {
  const args = [...process.execArgv, ...process.argv.slice(1).filter((arg) => arg !== "--watch")];
  let stoppedBy: NodeJS.Signals | undefined;
  const stop = (signal: NodeJS.Signals): void => {
    stoppedBy = signal;
  };
  for (;;) {
    const inputs = await inputsOf(files, out, evictionOrder);
    // Only while there is a run to end, since a handler would have to wait for large inputs to be read.
    for (const signal of STOP_SIGNALS) process.once(signal, stop);
    const run = spawn(process.execPath, args, { stdio: ["ignore", "inherit", "inherit"] });
    const ended = once(run, "exit").then(() => {
      if (!run.killed && !stoppedBy) printNote("Watching for changes. Ctrl-C stops.");
    });
    do await sleep(POLL_MS);
    while (!stoppedBy && !(await inputs.hasChanged()));
    run.kill();
    await ended;
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    if (stoppedBy) return void process.kill(process.pid, stoppedBy);
    if (process.stdout.isTTY) console.clear();
    printNote("An input has changed. Running again.");
  }
}
