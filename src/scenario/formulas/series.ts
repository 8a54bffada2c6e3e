import type { RandomKey } from "../../engine/chance.js";
import { BLOCK_TICKS, type Formula, type Range, Shape, type Subject } from "./formula.js";

/** Far beyond any machine, and small enough that sums stay finite. */
const LARGEST = 2 ** 60;
const range: Range = { low: 0, high: 0 };
const strip = new Float64Array(BLOCK_TICKS);

/** Negative usage is 0, and so is the NaN that overflowing arithmetic can give. */
function usable(value: number): number {
  return value > 0 ? Math.min(value, LARGEST) : 0;
}

/** Whole bytes or millicores. The allowance keeps 0.29 × 1000 from falling to 289. */
export function whole(amount: number): number {
  return Math.floor(amount + 1e-4);
}

/**
 * One amount of one container over time. It is exact where the formula is made of lines, and otherwise evaluated at
 * its knots, the ticks and its own corners. Any time can be asked for, in any order: nothing accumulates.
 */
export class Series implements Subject {
  sharers = Infinity;
  /** The share of its processes that is still alive. */
  scale = 1;
  readonly keyHigh: number;
  readonly keyLow: number;

  constructor(
    readonly formula: Formula,
    readonly originMs: number,
    private readonly tickMs: number,
    key?: RandomKey,
  ) {
    this.keyHigh = key?.high ?? 0;
    this.keyLow = key?.low ?? 0;
  }

  withFormula(formula: Formula): Series {
    const series = new Series(formula, this.originMs, this.tickMs, { high: this.keyHigh, low: this.keyLow });
    series.sharers = this.sharers;
    series.scale = this.scale;
    return series;
  }

  private raw(timeMs: number, isBefore: boolean): number {
    return this.formula.valueAt(timeMs, timeMs - this.originMs, this, isBefore);
  }

  /** The first corner after this time. */
  nextCorner(timeMs: number): number {
    return timeMs + this.formula.untilCorner(timeMs, timeMs - this.originMs);
  }

  private lastKnot(timeMs: number): number {
    let knotMs = Math.max(Math.floor(timeMs / this.tickMs) * this.tickMs, this.originMs);
    while (knotMs < timeMs) {
      const cornerMs = this.nextCorner(knotMs);
      if (cornerMs > timeMs) break;
      knotMs = cornerMs;
    }
    return knotMs;
  }

  /** Knots joined by lines, as memory is. */
  valueAt(timeMs: number, isBefore: boolean = false): number {
    if (this.formula.shape !== Shape.ticked || timeMs % this.tickMs === 0)
      return usable(this.raw(timeMs, isBefore)) * this.scale;
    const fromMs = this.lastKnot(isBefore ? timeMs - 1 : timeMs);
    const toMs = Math.min((Math.floor(fromMs / this.tickMs) + 1) * this.tickMs, this.nextCorner(fromMs));
    const [from, to] = [this.raw(fromMs, false), this.raw(toMs, true)];
    return usable(timeMs === toMs ? to : from + ((to - from) * (timeMs - fromMs)) / (toMs - fromMs)) * this.scale;
  }

  /** Held from the last knot, as CPU and traffic are. */
  heldAt(timeMs: number): number {
    return usable(this.raw(this.formula.shape <= Shape.steps ? timeMs : this.lastKnot(timeMs), false)) * this.scale;
  }

  /** No value in a window of whole ticks is above this. */
  ceiling(fromMs: number, lengthMs: number): number {
    this.formula.bounds(fromMs, fromMs - this.originMs, lengthMs, this, range);
    return (Number.isNaN(range.high) ? LARGEST : usable(range.high)) * this.scale;
  }

  /** Adds to `sums` what `valueAt` gives for a run of ticks within one block. */
  addTicks(sums: Float64Array, firstMs: number, count: number, isBefore: boolean): void {
    const { scale } = this;
    this.formula.fill(strip, firstMs, this.tickMs, count, this, isBefore);
    for (let index = 0; index < count; index++) sums[index] += usable(strip[index]) * scale;
  }
}
