import { Signal } from "../../engine/signal.js";
import type { Timer } from "../../engine/timer.js";
import { ZERO } from "../../scenario/formulas/compile.js";
import type { Series } from "../../scenario/formulas/series.js";
import type { Pod, Workload } from "../store/objects.js";
import type { Load } from "../store/views.js";

/** An integral of what was asked and of the part that was lost, from time 0. */
export interface Account {
  readonly asked: number;
  readonly lost: number;
}

export function availabilityOf({ asked, lost }: Account): number {
  return asked > 0 ? 1 - lost / asked : 1;
}

/** Integrates two rates. It adds only when they change, so that how often it is set or read changes no digit. */
export class Tally {
  askedRate = 0;
  lostRate = 0;
  /** Just before the rates change. */
  changing: Signal<number> | undefined;
  private asked = 0;
  private lost = 0;
  private sinceMs = 0;

  set(nowMs: number, askedRate: number, lostRate: number): void {
    if (askedRate === this.askedRate && lostRate === this.lostRate) return;
    if (nowMs > this.sinceMs) {
      this.changing?.emit(nowMs);
      this.asked += this.askedRate * (nowMs - this.sinceMs);
      this.lost += this.lostRate * (nowMs - this.sinceMs);
      this.sinceMs = nowMs;
    }
    this.askedRate = askedRate;
    this.lostRate = lostRate;
  }

  at(nowMs: number): Account {
    const lengthMs = Math.max(0, nowMs - this.sinceMs);
    return { asked: this.asked + this.askedRate * lengthMs, lost: this.lost + this.lostRate * lengthMs };
  }

  onChange(listener: (nowMs: number) => void): void {
    this.changing ??= new Signal();
    this.changing.on(listener);
  }
}

/** One workload's traffic: what it is offered, and what share of that it serves. */
export class Flow {
  load: Load = { offered: ZERO, sharers: Infinity };
  /** Present if it is offered any traffic. */
  offered: Series | undefined;
  /** Those that it needs, with the share of its answers that each can spoil. */
  needs: { readonly flow: Flow; readonly weight: number }[] = [];
  neededBy: Flow[] = [];
  /** Callees are served before their callers. */
  order = 0;
  share = 0;
  isDirty = false;
  /** For a change between ticks. */
  timer: Timer | undefined;
  /** Still thought Ready, on a dead node. */
  stranded: Set<Pod> | undefined;
  /** Traffic offered and lost, times milliseconds. */
  readonly traffic = new Tally();
  /** Milliseconds in all, and with no ready replica. */
  readonly time = new Tally();

  constructor(
    readonly workload: Workload,
    /** It has traffic at some time in the run. */
    readonly hasTraffic: boolean,
  ) {}

  /** What its availability is measured by. */
  get tally(): Tally {
    return this.hasTraffic ? this.traffic : this.time;
  }
}
