import type { SingleBar } from "cli-progress";

const QUIET_MS = 700;
const STEPS = 1000;

/** A bar on standard error, shown only on a terminal and only once the work has proved long. */
export class RunProgress {
  private readonly startedAtMs = performance.now();
  private bar?: SingleBar;

  async show(share: number): Promise<void> {
    if (!process.stderr.isTTY || performance.now() - this.startedAtMs < QUIET_MS) return;
    if (this.bar === undefined) {
      const { SingleBar } = (await import("cli-progress")).default;
      const format = "Simulating [{bar}] {percentage}%, {eta_formatted} left";
      // With line wrapping left on, the terminal has nothing to restore after Ctrl-C.
      this.bar = new SingleBar({ format, barsize: 30, clearOnComplete: true, linewrap: true, etaBuffer: 100 });
      this.bar.start(STEPS, Math.floor(share * STEPS));
    }
    this.bar.update(Math.floor(share * STEPS));
  }

  clear(): void {
    this.bar?.stop();
  }
}
