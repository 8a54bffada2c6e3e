import { BLOCK_TICKS, Shape, TickSums, type Ticks, ValueRange } from "../../../scenario/formulas/formula.js";
import { nextCornerOf, type Series, sumAt, ticksFrom } from "../../../scenario/formulas/series.js";
import type { Plan } from "../../../scenario/plan.js";
import { SumBounds, upperBoundOf } from "./sum-bounds.js";
import { BlockCursor, type SumCursor } from "./sum-cursor.js";

/** A sum is over a limit only by more than this many bytes, which absorbs the rounding of doubles. */
export const ALLOWANCE = 0.01;

/** Every way in which the kernel skips time. The tests hold it against a forecast that skips nothing. */
export interface Forecast {
  /** The sum is not over the limit from `fromMs` until the time returned. At that time it may be, or may not. */
  safeUntil(sum: readonly Series[], limit: number, fromMs: number): number;
  /** The sum's highest value from `fromMs` until just before `toMs`, or `floor` if that is higher. */
  highest(sum: readonly Series[], fromMs: number, toMs: number, floor: number): number;
  /** No value in this window of whole ticks is above the result. */
  upperBound(series: Series, fromMs: number, lengthMs: number): number;
  newCursor(): SumCursor;
}

function isConstant(sum: readonly Series[]): boolean {
  for (const { formula } of sum) if (formula.shape !== Shape.constant) return false;
  return true;
}

/** Is given each straight stretch of a sum, with the values at its two ends, and returns true to stop. */
type StretchVisitor = (fromMs: number, toMs: number, first: number, last: number) => boolean;

/** What has been worked out for one of a node's sums, because its kernel and its kubelet both ask about it. */
interface SumCache {
  readonly bounds: SumBounds;
  /** The sum's highest value in the latest block that was computed, from `peakFromMs` until `peakToMs`. */
  blockPeak: number;
  peakFromMs: number;
  peakToMs: number;
}

/** A sum of fewer series is quicker to work out again than to look up. */
const MIN_CACHED_SERIES = 4;

/**
 * Searches a binary tree of windows. The root covers the whole run, and each leaf is one block of ticks. A window
 * whose upper bound is too low is ruled out whole, so that only a few blocks are ever computed tick by tick.
 */
export class BoundedForecast implements Forecast {
  private readonly tickMs: number;
  private readonly blockMs: number;
  private readonly rootMs: number;
  private readonly rootLengthMs: number;
  private readonly sums = new TickSums(true);
  private readonly range = new ValueRange();
  private readonly boundHighest = this.highest.bind(this);
  /** A series never changes, and a node makes a new array when one is replaced, so no entry goes stale. */
  private readonly caches = new WeakMap<readonly Series[], SumCache>();
  /** The bounds of the last sum that began with a series. It is most likely what the same node's sum was before. */
  private readonly latestBounds = new WeakMap<Series, SumBounds>();

  constructor({ tickMs, warmupMs, durationMs }: Plan) {
    this.tickMs = tickMs;
    this.blockMs = tickMs * BLOCK_TICKS;
    this.rootMs = 0 - Math.ceil(warmupMs / this.blockMs) * this.blockMs;
    this.rootLengthMs = this.blockMs;
    while (this.rootMs + this.rootLengthMs <= durationMs) this.rootLengthMs *= 2;
  }

  upperBound(series: Series, fromMs: number, lengthMs: number): number {
    return series.upperBound(fromMs, lengthMs, this.range);
  }

  newCursor(): SumCursor {
    return new BlockCursor(this.tickMs, this.boundHighest);
  }

  private sumUpperBound(sum: readonly Series[], fromMs: number, lengthMs: number, cache?: SumCache): number {
    return cache?.bounds.upperBound(fromMs, lengthMs, this.range) ?? upperBoundOf(sum, fromMs, lengthMs, this.range);
  }

  private cacheOf(sum: readonly Series[]): SumCache | undefined {
    if (sum.length < MIN_CACHED_SERIES) return undefined;
    let cache = this.caches.get(sum);
    if (cache === undefined) {
      const bounds = new SumBounds(sum, this.latestBounds.get(sum[0]));
      cache = { bounds, blockPeak: 0, peakFromMs: Infinity, peakToMs: -Infinity };
      this.caches.set(sum, cache);
      this.latestBounds.set(sum[0], bounds);
    }
    cache.bounds.beginSearch();
    return cache;
  }

  safeUntil(sum: readonly Series[], limit: number, fromMs: number): number {
    if (sum.length === 0) return limit < 0 ? fromMs : Infinity;
    const cache = this.cacheOf(sum);
    const search = (windowMs: number, lengthMs: number): number => {
      const endMs = windowMs + lengthMs;
      // Half the allowance is kept back, since a bound and a value may be rounded differently.
      if (endMs <= fromMs || this.sumUpperBound(sum, windowMs, lengthMs, cache) <= limit + ALLOWANCE / 2)
        return Infinity;
      if (lengthMs > this.blockMs) {
        const earlierMs = search(windowMs, lengthMs / 2);
        return earlierMs < Infinity ? earlierMs : search(windowMs + lengthMs / 2, lengthMs / 2);
      }
      // A block is computed only once it has begun, since the sum may be replaced before then.
      if (windowMs > fromMs) return windowMs;
      if (cache !== undefined && this.blockPeak(sum, fromMs, endMs, cache) <= limit + ALLOWANCE) return endMs;
      return this.firstOver(sum, limit + ALLOWANCE, fromMs, endMs);
    };
    return search(this.rootMs, this.rootLengthMs);
  }

  /** The sum's highest value until the block's end. It starts at the tick before `fromMs`, so that more askers share it. */
  private blockPeak(sum: readonly Series[], fromMs: number, toMs: number, cache: SumCache): number {
    if (cache.peakToMs === toMs && cache.peakFromMs <= fromMs) return cache.blockPeak;
    cache.peakFromMs = Math.floor(fromMs / this.tickMs) * this.tickMs;
    for (const { originMs } of sum) cache.peakFromMs = Math.max(cache.peakFromMs, originMs);
    cache.peakToMs = toMs;
    cache.blockPeak = this.highest(sum, cache.peakFromMs, toMs, 0);
    return cache.blockPeak;
  }

  /** The first millisecond at which the sum is over the limit, or else `toMs`. Both times lie within one block. */
  private firstOver(sum: readonly Series[], limit: number, fromMs: number, toMs: number): number {
    let foundMs = toMs;
    this.visitStretches(sum, fromMs, toMs, limit, (startMs, endMs, first, last) => {
      if (first <= limit && last <= limit) return false;
      let safeMs = startMs;
      foundMs = first > limit ? startMs : endMs;
      while (foundMs - safeMs > 1) {
        const middleMs = Math.floor((safeMs + foundMs) / 2);
        if (sumAt(sum, middleMs) > limit) foundMs = middleMs;
        else safeMs = middleMs;
      }
      return true;
    });
    return foundMs;
  }

  highest(sum: readonly Series[], fromMs: number, toMs: number, floor: number): number {
    if (fromMs >= toMs || sum.length === 0) return floor;
    if (isConstant(sum)) return Math.max(floor, sumAt(sum, fromMs));
    const blockMs = Math.floor(fromMs / this.blockMs) * this.blockMs;
    if (toMs <= blockMs + this.blockMs) return this.highestInBlock(sum, fromMs, toMs, floor);
    return this.highestIn(this.rootMs, this.rootLengthMs, sum, fromMs, toMs, floor);
  }

  /** The half with the higher bound is searched first, so that the value found there rules out most of the rest. */
  private highestIn(
    windowMs: number,
    lengthMs: number,
    sum: readonly Series[],
    fromMs: number,
    toMs: number,
    floor: number,
  ): number {
    const startMs = Math.max(windowMs, fromMs);
    const endMs = Math.min(windowMs + lengthMs, toMs);
    if (lengthMs === this.blockMs) return this.highestInBlock(sum, startMs, endMs, floor);
    const halfMs = lengthMs / 2;
    const middleMs = windowMs + halfMs;
    if (endMs <= middleMs || startMs >= middleMs)
      return this.highestIn(endMs <= middleMs ? windowMs : middleMs, halfMs, sum, fromMs, toMs, floor);
    const early = this.sumUpperBound(sum, windowMs, halfMs);
    const late = this.sumUpperBound(sum, middleMs, halfMs);
    if (Math.max(early, late) <= floor) return floor;
    const best = this.highestIn(early >= late ? windowMs : middleMs, halfMs, sum, fromMs, toMs, floor);
    if (Math.min(early, late) <= best) return best;
    return this.highestIn(early >= late ? middleMs : windowMs, halfMs, sum, fromMs, toMs, best);
  }

  private highestInBlock(sum: readonly Series[], fromMs: number, toMs: number, floor: number): number {
    let best = floor;
    this.visitStretches(sum, fromMs, toMs, floor, (_fromMs, _toMs, first, last) => {
      if (first > best) best = first;
      if (last > best) best = last;
      return false;
    });
    return best;
  }

  /** Visits the stretches of part of one block in order. Those that stay at or under `threshold` may be left out. */
  private visitStretches(
    sum: readonly Series[],
    fromMs: number,
    toMs: number,
    threshold: number,
    visit: StretchVisitor,
  ): void {
    const { tickMs } = this;
    const isTicked = sum.some(({ formula }) => formula.shape === Shape.ticked);
    for (let timeMs = fromMs; timeMs < toMs; ) {
      let endMs = Math.min(toMs, nextCornerOf(sum, timeMs));
      const ticks = isTicked ? ticksFrom(timeMs, endMs, tickMs) : undefined;
      if (ticks !== undefined) {
        if (this.visitTicks(sum, ticks, threshold, visit)) return;
        timeMs += ticks.count * tickMs;
        continue;
      }
      if (isTicked) endMs = Math.min(endMs, (Math.floor(timeMs / tickMs) + 1) * tickMs);
      if (visit(timeMs, endMs, sumAt(sum, timeMs), sumAt(sum, endMs, true))) return;
      timeMs = endMs;
    }
  }

  /** Whole ticks between two corners are computed a series at a time, which is far quicker than a tick at a time. */
  private visitTicks(sum: readonly Series[], ticks: Ticks, threshold: number, visit: StretchVisitor): boolean {
    const { firstMs, tickMs, count } = ticks;
    const { atStart, atEnd } = this.sums;
    this.sums.clear();
    for (const series of sum) series.addTo(this.sums, ticks);
    for (let index = 0; index < count; index++) {
      if (atStart[index] <= threshold && atEnd[index] <= threshold) continue;
      const timeMs = firstMs + index * tickMs;
      if (visit(timeMs, timeMs + tickMs, atStart[index], atEnd[index])) return true;
    }
    return false;
  }
}
