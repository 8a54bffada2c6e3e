import type { Timer } from "../../../engine/timer.js";
import { refusalDelayMs } from "../../../rules/workloads/back-off.js";
import type { Workload } from "../../store/objects.js";
import { type Context, syncTimer } from "./controller.js";

/** Backs off from creations that admission refuses. Freed quota wakes nobody: only this timer or a change does. */
export class CreationRetry {
  private readonly timer: Timer;
  private refusals = 0;

  constructor(
    private readonly context: Context,
    workload: Workload,
    wake: () => void,
  ) {
    this.timer = syncTimer(context, workload, wake);
  }

  /** Called once after each sync that could have created pods. A retry that is already due sooner stands. */
  settle(wasRefused: boolean): void {
    this.refusals = wasRefused ? this.refusals + 1 : 0;
    if (wasRefused) this.timer.by(this.context.cluster.queue.nowMs + refusalDelayMs(this.refusals));
    else this.timer.cancel();
  }
}
