// A signal with no handler ends the process at once, even inside a long computation, where a handler would have to
// wait. So podfall has handlers only for the moments in which it must not be cut short.
import { setImmediate } from "node:timers/promises";

export const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** A signal that came during synchronous work is delivered only by a whole turn of the event loop. */
export async function deliverSignals(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

/**
 * Keeps a signal from ending the process except where `work` awaits, and then calls `tidy` first. A long `work` must
 * await `deliverSignals` now and then.
 */
export async function holdingSignals(
  work: () => void | Promise<void>,
  tidy: () => void = () => undefined,
): Promise<void> {
  const release = (): void => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
  };
  const stop = (signal: NodeJS.Signals): void => {
    tidy();
    release();
    process.kill(process.pid, signal);
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  try {
    await work();
  } finally {
    tidy();
    await deliverSignals();
    release();
  }
}
