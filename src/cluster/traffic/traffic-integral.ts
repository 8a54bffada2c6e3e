import { Shape, TickSums, type Ticks } from "../../scenario/formulas/formula.js";
import { type Series, ticksFrom } from "../../scenario/formulas/series.js";
import { LossIntegral, type LossTotals } from "./availability.js";

/** Fewer ticks than this are quicker one by one. */
const FEWEST_TICKS_AT_ONCE = 16;

/**
 * Integrates one workload's offered and lost traffic. While the served fraction holds, both are pure functions of time,
 * so they are integrated afterwards, when the fraction changes or somebody needs a total.
 */
export class TrafficIntegral extends LossIntegral {
  private offered: Series | undefined;
  private servedFraction = 0;
  /** The rates have been set for every knot of `offered` before this one. */
  private nextKnotMs = Infinity;
  private nextCornerMs = -Infinity;
  private offeredByTick: TickSums | undefined;

  constructor(private readonly tickMs: number) {
    super();
  }

  /** From now on, the workload serves this fraction of this traffic. */
  serve(nowMs: number, offered: Series | undefined, servedFraction: number): void {
    if (servedFraction === this.servedFraction && offered === this.offered) return;
    this.catchUp(nowMs - 1);
    this.offered = offered;
    this.servedFraction = servedFraction;
    this.nextKnotMs = nowMs;
    this.nextCornerMs = -Infinity;
    if (offered === undefined) this.setRates(nowMs, 0, 0);
  }

  catchUp(untilMs: number): void {
    const { offered, tickMs, servedFraction } = this;
    while (offered !== undefined && this.nextKnotMs <= untilMs) {
      const knotMs = this.nextKnotMs;
      if (this.nextCornerMs <= knotMs) this.nextCornerMs = offered.nextCorner(knotMs);
      const isTicked = offered.formula.shape > Shape.steps;
      const isFar = isTicked && untilMs - knotMs >= FEWEST_TICKS_AT_ONCE * tickMs;
      const ticks = isFar ? ticksFrom(knotMs, Math.min(this.nextCornerMs, untilMs + 1), tickMs) : undefined;
      if (ticks !== undefined) {
        this.catchUpTicks(offered, ticks);
        continue;
      }
      this.nextKnotMs = Math.min(this.nextCornerMs, isTicked ? (Math.floor(knotMs / tickMs) + 1) * tickMs : Infinity);
      const rate = offered.heldAt(knotMs);
      this.setRates(knotMs, rate, rate * (1 - servedFraction));
    }
  }

  private catchUpTicks(offered: Series, ticks: Ticks): void {
    const { firstMs, tickMs, count } = ticks;
    this.offeredByTick ??= new TickSums(false);
    this.offeredByTick.clear();
    offered.addTo(this.offeredByTick, ticks);
    // A listener may read the totals, and must not start another catching up.
    this.nextKnotMs = firstMs + count * tickMs;
    this.setRatesByTick(ticks, this.offeredByTick.atStart, 1 - this.servedFraction);
  }

  override at(nowMs: number): LossTotals {
    this.catchUp(nowMs);
    return super.at(nowMs);
  }
}
