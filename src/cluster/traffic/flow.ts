import { Signal } from "../../engine/signal.js";
import type { Timer } from "../../engine/timer.js";
import { ZERO } from "../../scenario/formulas/compile.js";
import { Shape } from "../../scenario/formulas/formula.js";
import type { Series } from "../../scenario/formulas/series.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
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

  /** `catchUp` sets the rates that have changed up to a time, for an owner that does not set them as they do. */
  constructor(private readonly catchUp?: (untilMs: number) => void) {}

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
    this.catchUp?.(nowMs);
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
  /** The spec that its own traffic and its calls were last made from. */
  wiring: WorkloadSpec | undefined;
  /** Present if it is offered any traffic. */
  offered: Series | undefined;
  /** Those that it needs, with the share of its answers that each can spoil. */
  needs: { readonly flow: Flow; readonly weight: number }[] = [];
  neededBy: Flow[] = [];
  /** Callees are served before their callers. */
  order = 0;
  share = 0;
  isDirty = false;
  /** The series being integrated, and its next knot and corner. */
  private followed: Series | undefined;
  private knotMs = Infinity;
  private cornerMs = -Infinity;
  /** For the next change in its CPU. */
  timer: Timer | undefined;
  /** Still thought Ready, on a dead node. */
  stranded: Set<Pod> | undefined;
  /** Traffic offered and lost, times milliseconds. */
  readonly traffic = new Tally((untilMs) => this.followTraffic(untilMs));
  /** Milliseconds in all, and with no ready replica. */
  readonly time = new Tally();
  /** Its `lost` is the milliseconds in which some of its traffic went unserved for want of CPU. */
  readonly starved = new Tally();

  constructor(
    readonly workload: Workload,
    /** It has traffic at some time in the run. */
    readonly hasTraffic: boolean,
    private readonly tickMs: number,
  ) {}

  /** From now on it serves this share of what it is offered. */
  serve(nowMs: number, share: number): void {
    const offered = this.workload.exists ? this.offered : undefined;
    if (share === this.share && offered === this.followed) return;
    this.followTraffic(nowMs - 1);
    this.share = share;
    this.followed = offered;
    this.knotMs = nowMs;
    this.cornerMs = -Infinity;
    if (offered === undefined) this.traffic.set(nowMs, 0, 0);
  }

  /** While the share holds, traffic is a pure curve, so it is integrated only when somebody needs the total. */
  followTraffic(untilMs: number): void {
    const { followed, tickMs, share } = this;
    while (followed !== undefined && this.knotMs <= untilMs) {
      const { knotMs } = this;
      if (this.cornerMs <= knotMs) this.cornerMs = followed.nextCorner(knotMs);
      const nextTickMs = followed.formula.shape > Shape.steps ? (Math.floor(knotMs / tickMs) + 1) * tickMs : Infinity;
      this.knotMs = Math.min(this.cornerMs, nextTickMs);
      const rate = followed.heldAt(knotMs);
      this.traffic.set(knotMs, rate, rate * (1 - share));
    }
  }

  /** What its availability is measured by. */
  get tally(): Tally {
    return this.hasTraffic ? this.traffic : this.time;
  }
}
