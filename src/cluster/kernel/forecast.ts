import { BLOCK_TICKS, Shape, Strip, type Ticks } from "../../scenario/formulas/formula.js";
import { type Series, ticksFrom } from "../../scenario/formulas/series.js";
import type { Plan } from "../../scenario/plan.js";

/** A sum is over a limit only by more than this many bytes, which absorbs the rounding of doubles. */
export const ALLOWANCE = 0.01;

/** Every way in which the kernel skips time. The tests hold it against a forecast that skips nothing. */
export interface Forecast {
  /** The sum is not over the limit from `fromMs` until the time returned, at which it may be. */
  safeUntil(sum: readonly Series[], limit: number, fromMs: number): number;
  /** The sum's highest value from `fromMs` until just before `toMs`, or `floor` if that is higher. */
  highest(sum: readonly Series[], fromMs: number, toMs: number, floor: number): number;
  /** No value in this window of whole ticks is above the result. */
  ceiling(series: Series, fromMs: number, lengthMs: number): number;
}

export function sumAt(sum: readonly Series[], timeMs: number, isBefore: boolean = false): number {
  let total = 0;
  for (const series of sum) total += series.valueAt(timeMs, isBefore);
  return total;
}

/** Gets each straight stretch of a sum with its two ends, and returns true to stop. */
type Visitor = (fromMs: number, toMs: number, first: number, last: number) => boolean;

/** What has been worked out for one of a node's sums, which its kernel and its kubelet both ask about. */
interface Known {
  readonly ceilings: Map<number, number>;
  crestFromMs: number;
  crestToMs: number;
  crest: number;
}

const [FEWEST_REMEMBERED, MOST_REMEMBERED] = [4, 64];

/** Halves the run's time until the curves' bounds rule a window out, and computes only the blocks that are left. */
export class BoundedForecast implements Forecast {
  private readonly tickMs: number;
  private readonly blockMs: number;
  private readonly rootMs: number;
  private readonly rootLengthMs: number;
  private readonly strip = new Strip();
  /** A sum's array is made anew whenever a series in it changes, so what is known of it stays true. */
  private readonly known = new WeakMap<readonly Series[], Known>();

  constructor({ tickMs, warmupMs, durationMs }: Plan) {
    this.tickMs = tickMs;
    this.blockMs = tickMs * BLOCK_TICKS;
    this.rootMs = 0 - Math.ceil(warmupMs / this.blockMs) * this.blockMs;
    this.rootLengthMs = this.blockMs;
    while (this.rootMs + this.rootLengthMs <= durationMs) this.rootLengthMs *= 2;
  }

  ceiling(series: Series, fromMs: number, lengthMs: number): number {
    return series.ceiling(fromMs, lengthMs);
  }

  private sumCeiling(sum: readonly Series[], fromMs: number, lengthMs: number, known?: Known): number {
    // A window's middle tells it from every other.
    let total = known?.ceilings.get(fromMs + lengthMs / 2);
    if (total !== undefined) return total;
    total = 0;
    for (const series of sum) total += this.ceiling(series, fromMs, lengthMs);
    if (known !== undefined && known.ceilings.size < MOST_REMEMBERED) known.ceilings.set(fromMs + lengthMs / 2, total);
    return total;
  }

  private knownOf(sum: readonly Series[]): Known | undefined {
    if (sum.length < FEWEST_REMEMBERED) return undefined;
    const known = this.known.get(sum) ?? { ceilings: new Map(), crestFromMs: Infinity, crestToMs: -Infinity, crest: 0 };
    if (known.ceilings.size === MOST_REMEMBERED) known.ceilings.clear();
    this.known.set(sum, known);
    return known;
  }

  safeUntil(sum: readonly Series[], limit: number, fromMs: number): number {
    if (sum.length === 0) return limit < 0 ? fromMs : Infinity;
    const known = this.knownOf(sum);
    const search = (windowMs: number, lengthMs: number): number => {
      const endMs = windowMs + lengthMs;
      if (endMs <= fromMs || this.sumCeiling(sum, windowMs, lengthMs, known) <= limit + ALLOWANCE / 2) return Infinity;
      if (lengthMs > this.blockMs) {
        const earlierMs = search(windowMs, lengthMs / 2);
        return earlierMs < Infinity ? earlierMs : search(windowMs + lengthMs / 2, lengthMs / 2);
      }
      // A block is computed only once it has begun, since things may change before then.
      if (windowMs > fromMs) return windowMs;
      if (known !== undefined && this.crestOf(sum, fromMs, endMs, known) <= limit + ALLOWANCE) return endMs;
      return this.firstOver(sum, limit + ALLOWANCE, fromMs, endMs);
    };
    return search(this.rootMs, this.rootLengthMs);
  }

  /** The sum's highest value over these times and the rest of their first tick. */
  private crestOf(sum: readonly Series[], fromMs: number, toMs: number, known: Known): number {
    if (known.crestToMs === toMs && known.crestFromMs <= fromMs) return known.crest;
    known.crestFromMs = Math.floor(fromMs / this.tickMs) * this.tickMs;
    for (const { originMs } of sum) known.crestFromMs = Math.max(known.crestFromMs, originMs);
    known.crestToMs = toMs;
    known.crest = this.highest(sum, known.crestFromMs, toMs, 0);
    return known.crest;
  }

  /** Without a crossing, the block's end. */
  private firstOver(sum: readonly Series[], limit: number, fromMs: number, toMs: number): number {
    let foundMs = toMs;
    this.walk(sum, fromMs, toMs, limit, (startMs, endMs, first, last) => {
      if (first <= limit && last <= limit) return false;
      let [safeMs, overMs] = first > limit ? [startMs, startMs] : [startMs, endMs];
      while (overMs - safeMs > 1) {
        const middleMs = Math.floor((safeMs + overMs) / 2);
        if (sumAt(sum, middleMs) > limit) overMs = middleMs;
        else safeMs = middleMs;
      }
      foundMs = overMs;
      return true;
    });
    return foundMs;
  }

  /** The more promising half goes first, so that what it finds rules out most of the rest. */
  highest(sum: readonly Series[], fromMs: number, toMs: number, floor: number): number {
    let best = floor;
    const note: Visitor = (_fromMs, _toMs, first, last) => {
      if (first > best) best = first;
      if (last > best) best = last;
      return false;
    };
    const promise = (windowMs: number, lengthMs: number): number =>
      windowMs >= toMs || windowMs + lengthMs <= fromMs ? -Infinity : this.sumCeiling(sum, windowMs, lengthMs);
    const search = (windowMs: number, lengthMs: number): void => {
      const [startMs, endMs] = [Math.max(windowMs, fromMs), Math.min(windowMs + lengthMs, toMs)];
      const halfMs = lengthMs / 2;
      const middleMs = windowMs + halfMs;
      if (lengthMs === this.blockMs) this.walk(sum, startMs, endMs, best, note);
      else if (endMs <= middleMs || startMs >= middleMs) search(endMs <= middleMs ? windowMs : middleMs, halfMs);
      else {
        const [early, late] = [promise(windowMs, halfMs), promise(middleMs, halfMs)];
        if (Math.max(early, late) > best) search(early >= late ? windowMs : middleMs, halfMs);
        if (Math.min(early, late) > best) search(early >= late ? middleMs : windowMs, halfMs);
      }
    };
    if (fromMs < toMs && sum.length > 0) search(this.rootMs, this.rootLengthMs);
    return best;
  }

  /** Within one block. Between corners, whole ticks are computed a series at a time in tight loops. */
  private walk(sum: readonly Series[], fromMs: number, toMs: number, bar: number, visit: Visitor): void {
    const { tickMs } = this;
    const isTicked = sum.some(({ formula }) => formula.shape === Shape.ticked);
    for (let timeMs = fromMs; timeMs < toMs; ) {
      let endMs = toMs;
      for (const series of sum) endMs = Math.min(endMs, series.nextCorner(timeMs));
      const ticks = isTicked ? ticksFrom(timeMs, endMs, tickMs) : undefined;
      if (ticks !== undefined) {
        if (this.walkTicks(sum, ticks, bar, visit)) return;
        timeMs += ticks.count * tickMs;
        continue;
      }
      if (isTicked) endMs = Math.min(endMs, (Math.floor(timeMs / tickMs) + 1) * tickMs);
      if (visit(timeMs, endMs, sumAt(sum, timeMs), sumAt(sum, endMs, true))) return;
      timeMs = endMs;
    }
  }

  /** Ticks that stay at or under `bar` are of no interest to the visitor. */
  private walkTicks(sum: readonly Series[], ticks: Ticks, bar: number, visit: Visitor): boolean {
    const { firstMs, tickMs, count } = ticks;
    const { firsts, lasts } = this.strip.clear();
    for (const series of sum) series.addTo(this.strip, ticks);
    for (let index = 0; index < count; index++) {
      if (firsts[index] <= bar && lasts[index] <= bar) continue;
      const timeMs = firstMs + index * tickMs;
      if (visit(timeMs, timeMs + tickMs, firsts[index], lasts[index])) return true;
    }
    return false;
  }
}
