import { BLOCK_TICKS, Shape, TickSums } from "../../../scenario/formulas/formula.js";
import { nextCornerOf, type Series, sumAt, ticksFrom } from "../../../scenario/formulas/series.js";

/** Reads one sum again and again as time goes on, as a sampler does. It gives what the forecast and `sumAt` would. */
export interface SumCursor {
  /** Moves to another sum. */
  follow(sum: readonly Series[]): void;
  at(timeMs: number): number;
  highest(fromMs: number, toMs: number, floor: number): number;
}

type Search = (sum: readonly Series[], fromMs: number, toMs: number, floor: number) => number;

/** Computes the rest of a block of ticks once, and answers from it until the block ends. */
export class BlockCursor implements SumCursor {
  private sum: readonly Series[] = [];
  private isTicked = false;
  private latestOriginMs = -Infinity;
  private values: TickSums | undefined;
  /** `values` holds the ticks from `firstMs` until `endMs`. */
  private firstMs = -Infinity;
  private endMs = -Infinity;

  constructor(
    private readonly tickMs: number,
    private readonly search: Search,
  ) {}

  follow(sum: readonly Series[]): void {
    this.sum = sum;
    this.isTicked = sum.some(({ formula }) => formula.shape === Shape.ticked);
    this.latestOriginMs = sum.reduce((latestMs, { originMs }) => Math.max(latestMs, originMs), -Infinity);
    this.endMs = -Infinity;
  }

  at(timeMs: number): number {
    const index = (timeMs - this.firstMs) / this.tickMs;
    const isComputed = index >= 0 && timeMs < this.endMs && Number.isInteger(index);
    return isComputed && this.values ? this.values.atStart[index] : sumAt(this.sum, timeMs);
  }

  highest(fromMs: number, toMs: number, floor: number): number {
    const { sum, tickMs } = this;
    // Over a longer time the bounds rule most blocks out.
    if (!this.isTicked || toMs - fromMs > tickMs * BLOCK_TICKS) return this.search(sum, fromMs, toMs, floor);
    let best = floor;
    for (let startMs = Math.floor(fromMs / tickMs) * tickMs; startMs < toMs; startMs += tickMs) {
      const values = this.valuesFrom(startMs);
      const index = ((startMs - this.firstMs) / tickMs) | 0;
      const atEdge = values ? Math.max(values.atStart[index], values.atEnd[index]) : Infinity;
      if (atEdge <= best) continue;
      const isWhole = values !== undefined && startMs >= fromMs && startMs + tickMs <= toMs;
      best = isWhole ? atEdge : this.search(sum, Math.max(startMs, fromMs), Math.min(startMs + tickMs, toMs), best);
    }
    return best;
  }

  /** Values that include this tick. Undefined if a series begins within it, or a corner is too near. */
  private valuesFrom(startMs: number): TickSums | undefined {
    if (startMs >= this.firstMs && startMs < this.endMs) return this.values;
    if (this.latestOriginMs > startMs) return undefined;
    const ticks = ticksFrom(startMs, nextCornerOf(this.sum, startMs), this.tickMs);
    if (ticks === undefined) return undefined;
    this.values ??= new TickSums(true);
    this.values.clear();
    for (const series of this.sum) series.addTo(this.values, ticks);
    this.firstMs = startMs;
    this.endMs = startMs + ticks.count * ticks.tickMs;
    return this.values;
  }
}
