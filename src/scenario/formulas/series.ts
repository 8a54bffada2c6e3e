import type { RandomKey } from "../../engine/chance.js";
import {
  BLOCK_TICKS,
  type ContainerInputs,
  clampUsage,
  type Formula,
  MAX_USAGE,
  Shape,
  TickSums,
  type Ticks,
  type ValueRange,
} from "./formula.js";

/** Rounds down to whole bytes or millicores. The allowance keeps 0.29 × 1000 from falling to 289. */
export function whole(amount: number): number {
  return Math.floor(amount + 1e-4);
}

/** The whole ticks from `firstMs` until `untilMs` or the block's end. Undefined off a tick, or for fewer than two. */
export function ticksFrom(firstMs: number, untilMs: number, tickMs: number): Ticks | undefined {
  const first = firstMs / tickMs;
  if (first !== Math.floor(first)) return undefined;
  const count = Math.min(Math.floor((untilMs - firstMs) / tickMs), BLOCK_TICKS - (first & (BLOCK_TICKS - 1))) | 0;
  return count > 1 ? { firstMs, tickMs, count } : undefined;
}

export function sumAt(sum: readonly Series[], timeMs: number, isBefore: boolean = false): number {
  let total = 0;
  for (const series of sum) total += series.valueAt(timeMs, isBefore);
  return total;
}

export function nextCornerOf(sum: readonly Series[], timeMs: number): number {
  let cornerMs = Infinity;
  for (const series of sum) cornerMs = Math.min(cornerMs, series.nextCorner(timeMs));
  return cornerMs;
}

/** The cache of `heldAt`. It is an object of its own because most series are never read that way. */
class HeldValues {
  lastMs = -Infinity;
  lastValue = 0;
  /** The values of the ticks from `fromMs` until `toMs`. */
  ticks: TickSums | undefined = undefined;
  fromMs = -Infinity;
  toMs = -Infinity;
}

export interface SeriesInputs {
  readonly formula: Formula;
  readonly originMs: number;
  readonly tickMs: number;
  readonly key?: RandomKey;
  readonly readyReplicas?: number;
  /** The share of the container's processes that is still alive. */
  readonly scale?: number;
}

/**
 * One amount of one container, as a pure function of time. A series never changes: whatever would change its values
 * makes a new one. Its knots are the ticks and its formula's corners, and it is evaluated only there, unless the
 * formula is made of straight lines.
 */
export class Series implements ContainerInputs {
  readonly formula: Formula;
  readonly originMs: number;
  readonly readyReplicas: number;
  readonly keyHigh: number;
  readonly keyLow: number;
  readonly key: RandomKey | undefined;
  private readonly scale: number;
  private readonly tickMs: number;
  private held: HeldValues | undefined = undefined;

  constructor({ formula, originMs, tickMs, key, readyReplicas = Infinity, scale = 1 }: SeriesInputs) {
    this.formula = formula;
    this.originMs = originMs;
    this.readyReplicas = readyReplicas;
    this.keyHigh = key?.high ?? 0;
    this.keyLow = key?.low ?? 0;
    this.key = key;
    this.scale = scale;
    this.tickMs = tickMs;
  }

  with(changes: Partial<Pick<SeriesInputs, "formula" | "readyReplicas" | "scale">>): Series {
    const { formula = this.formula, readyReplicas = this.readyReplicas, scale = this.scale } = changes;
    return new Series({ formula, originMs: this.originMs, tickMs: this.tickMs, key: this.key, readyReplicas, scale });
  }

  private formulaAt(timeMs: number, isBefore: boolean): number {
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

  /** The value on a straight line between the two nearest knots, which is how memory moves. */
  valueAt(timeMs: number, isBefore: boolean = false): number {
    if (this.formula.shape !== Shape.ticked || timeMs % this.tickMs === 0)
      return clampUsage(this.formulaAt(timeMs, isBefore)) * this.scale;
    const fromMs = this.lastKnot(isBefore ? timeMs - 1 : timeMs);
    const toMs = Math.min((Math.floor(fromMs / this.tickMs) + 1) * this.tickMs, this.nextCorner(fromMs));
    const from = this.formulaAt(fromMs, false);
    const to = this.formulaAt(toMs, true);
    return clampUsage(timeMs === toMs ? to : from + ((to - from) * (timeMs - fromMs)) / (toMs - fromMs)) * this.scale;
  }

  /** The value at the last knot, which is how CPU and traffic move. */
  heldAt(timeMs: number): number {
    if (this.formula.shape <= Shape.steps) return this.heldAtUncached(timeMs);
    this.held ??= new HeldValues();
    const { held, tickMs } = this;
    if (held.ticks !== undefined && timeMs >= held.fromMs && timeMs < held.toMs)
      return held.ticks.atStart[((timeMs - held.fromMs) / tickMs) | 0];
    if (timeMs === held.lastMs) return held.lastValue;
    // A block costs less than its ticks one by one, but only if most of them are read.
    const isReadOften = timeMs - Math.max(held.lastMs, held.toMs) <= 2 * tickMs;
    if (isReadOften && timeMs > held.lastMs) this.cacheTicksFrom(this.lastKnot(timeMs), held);
    held.lastMs = timeMs;
    held.lastValue = this.heldAtUncached(timeMs);
    return held.lastValue;
  }

  /** The same value, for a reader that will ask for a few ticks only, and so would waste a block. */
  heldAtUncached(timeMs: number): number {
    const knotMs = this.formula.shape <= Shape.steps ? timeMs : this.lastKnot(timeMs);
    return clampUsage(this.formulaAt(knotMs, false)) * this.scale;
  }

  private cacheTicksFrom(fromMs: number, held: HeldValues): void {
    const ticks = ticksFrom(fromMs, this.nextCorner(fromMs), this.tickMs);
    if (ticks === undefined) return;
    held.ticks ??= new TickSums(false);
    held.ticks.clear();
    this.addTo(held.ticks, ticks);
    held.fromMs = fromMs;
    held.toMs = fromMs + ticks.count * ticks.tickMs;
  }

  /** No value in a window of whole ticks is above the result. `scratch` is overwritten. */
  upperBound(fromMs: number, lengthMs: number, scratch: ValueRange): number {
    this.formula.bounds(fromMs, fromMs - this.originMs, lengthMs, this, scratch);
    return (Number.isNaN(scratch.high) ? MAX_USAGE : clampUsage(scratch.high)) * this.scale;
  }

  /** No value in a window of whole ticks is below the result. `scratch` is overwritten. */
  lowerBound(fromMs: number, lengthMs: number, scratch: ValueRange): number {
    this.formula.bounds(fromMs, fromMs - this.originMs, lengthMs, this, scratch);
    return clampUsage(scratch.low) * this.scale;
  }

  /** Adds what `valueAt` gives for these ticks to the sums. */
  addTo(sums: TickSums, ticks: Ticks): void {
    this.formula.addTo(sums, ticks, this, this.scale);
  }
}
