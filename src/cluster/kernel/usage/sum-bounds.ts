import type { ValueRange } from "../../../scenario/formulas/formula.js";
import type { Series } from "../../../scenario/formulas/series.js";

const MAX_CACHED_BOUNDS = 64;
/** A bound that is carried over gains this share of itself, which is more than subtracting can round away. */
const ROUNDING = 1e-13;

export function upperBoundOf(sum: readonly Series[], fromMs: number, lengthMs: number, scratch: ValueRange): number {
  let total = 0;
  for (const series of sum) total += series.upperBound(fromMs, lengthMs, scratch);
  return total;
}

/** How a sum differs from an earlier one, and the bounds that are known of that one. */
interface Difference {
  readonly earlierBounds: ReadonlyMap<number, number>;
  readonly removed: readonly Series[];
  readonly added: readonly Series[];
}

/**
 * The upper bounds of one sum, by window. A node's sum mostly changes by one pod, so a bound is carried over from the
 * sum before it, where reading every series again would wait on memory.
 */
export class SumBounds {
  /** Windows come from repeated halving, so a window's midpoint is a unique key. */
  private readonly byMidpoint = new Map<number, number>();
  private readonly difference: Difference | undefined;

  constructor(
    private readonly sum: readonly Series[],
    earlier: SumBounds | undefined,
  ) {
    this.difference = earlier?.differenceTo(sum);
  }

  /** It makes room for the windows of a new search. */
  beginSearch(): void {
    if (this.byMidpoint.size === MAX_CACHED_BOUNDS) this.byMidpoint.clear();
  }

  upperBound(fromMs: number, lengthMs: number, scratch: ValueRange): number {
    const { byMidpoint, difference } = this;
    const midpointMs = fromMs + lengthMs / 2;
    const known = byMidpoint.get(midpointMs);
    if (known !== undefined) return known;
    const earlier = difference?.earlierBounds.get(midpointMs);
    const bound =
      difference === undefined || earlier === undefined
        ? upperBoundOf(this.sum, fromMs, lengthMs, scratch)
        : (earlier + upperBoundOf(difference.added, fromMs, lengthMs, scratch)) * (1 + ROUNDING) -
          upperBoundOf(difference.removed, fromMs, lengthMs, scratch);
    if (byMidpoint.size < MAX_CACHED_BOUNDS) byMidpoint.set(midpointMs, bound);
    return bound;
  }

  /** Undefined if so much differs that little would be saved. */
  private differenceTo(later: readonly Series[]): Difference | undefined {
    const { sum } = this;
    const shorter = Math.min(sum.length, later.length);
    let [head, tail] = [0, 0];
    while (head < shorter && sum[head] === later[head]) head++;
    while (head + tail < shorter && sum.at(-1 - tail) === later.at(-1 - tail)) tail++;
    const removed = sum.slice(head, sum.length - tail);
    const added = later.slice(head, later.length - tail);
    if (removed.length + added.length > later.length / 2) return undefined;
    return { earlierBounds: this.byMidpoint, removed, added };
  }
}
