import type { WaveCurve } from "../curves/curve.js";
import { type Range, Shape } from "./formula.js";
import { Leaf } from "./leaves.js";

/** Taylor's series for the sine, highest power first. Unlike Math.sin it gives the same bits in every engine. */
const SINE_TERMS = Float64Array.from({ length: 11 }, (_, index) => {
  const order = 10 - index;
  let factorial = 1;
  for (let factor = 2; factor <= 2 * order + 1; factor++) factorial *= factor;
  return (order % 2 === 0 ? 1 : -1) / factorial;
});

/** 1 at the start and end of a period, and 0 half way. */
function heightAt(turn: number): number {
  const angle = 2 * Math.PI * (Math.abs(turn - 0.5) - 0.25);
  const square = angle * angle;
  let sum = 0;
  for (let index = 0; index < SINE_TERMS.length; index++) sum = sum * square + SINE_TERMS[index];
  return Math.min(1, Math.max(0, (1 + sum * angle) / 2));
}

export class Wave extends Leaf {
  constructor(private readonly curve: WaveCurve) {
    super(Shape.ticked, curve.clock);
  }

  /** In periods since a peak. */
  private turns(clockMs: number, shiftAtMs: number): number {
    const { shifts, peakMs, periodMs } = this.curve;
    let aheadMs = 0;
    for (let index = 0; index < shifts.length && shifts[index].atMs <= shiftAtMs; index++)
      aheadMs = shifts[index].aheadMs;
    return (clockMs + aheadMs - peakMs) / periodMs;
  }

  private scaled(height: number): number {
    return this.curve.low + (this.curve.high - this.curve.low) * height;
  }

  protected at(clockMs: number, isBefore: boolean): number {
    const turns = this.turns(clockMs, isBefore ? clockMs - 1 : clockMs);
    return this.scaled(heightAt(turns - Math.floor(turns)));
  }

  protected cornerAfter(clockMs: number): number {
    for (const { atMs } of this.curve.shifts) if (atMs > clockMs) return atMs;
    return Infinity;
  }

  protected between(fromMs: number, toMs: number, range: Range): void {
    const from = this.turns(fromMs, fromMs);
    const to = this.cornerAfter(fromMs) <= toMs ? from + 1 : this.turns(toMs, toMs);
    const [first, last] = [heightAt(from - Math.floor(from)), heightAt(to - Math.floor(to))];
    const top = this.scaled(Math.floor(to) >= Math.ceil(from) ? 1 : Math.max(first, last));
    const bottom = this.scaled(Math.floor(to - 0.5) >= Math.ceil(from - 0.5) ? 0 : Math.min(first, last));
    range.low = Math.min(top, bottom);
    range.high = Math.max(top, bottom);
  }
}
