import { hash } from "../../engine/chance.js";
import type { NoiseCurve } from "../curves/curve.js";
import { Needs, type Range, Shape, type Subject } from "./formula.js";
import { Leaf } from "./leaves.js";

const FIELD = 1023;
const MIDDLE = 1.5 * FIELD;
/** Three ten-bit fields of the hash add up to a bell curve of this standard deviation, which ends at three of them. */
const SPREAD = 512;

function factorOf(bits: number, step: number): number {
  const factor = 1 + step * ((bits & FIELD) + ((bits >>> 10) & FIELD) + ((bits >>> 20) & FIELD) - MIDDLE);
  return Math.max(factor, 0);
}

/** A stateless hash of key and interval number, so that any stretch of time can be skipped. */
export class Noise extends Leaf {
  private readonly step: number;

  /** When it changes only on ticks it reports no corners, which lets whole blocks be computed at once. */
  constructor(
    private readonly curve: NoiseCurve,
    private readonly isOnTicks: boolean,
  ) {
    super(isOnTicks ? Shape.ticked : Shape.steps, curve.clock, curve.key ? Needs.nothing : Needs.key);
    this.step = curve.deviation / SPREAD;
  }

  protected at(clockMs: number, isBefore: boolean, subject: Subject): number {
    const { key, salt, everyMs } = this.curve;
    const interval = Math.floor((isBefore ? clockMs - 1 : clockMs) / everyMs);
    const bits = key ? hash(key.high, key.low, interval) : hash(subject.keyHigh, subject.keyLow ^ salt, interval);
    return factorOf(bits, this.step);
  }

  protected cornerAfter(clockMs: number): number {
    return this.isOnTicks ? Infinity : (Math.floor(clockMs / this.curve.everyMs) + 1) * this.curve.everyMs;
  }

  protected between(_fromMs: number, _toMs: number, range: Range): void {
    range.low = factorOf(0, this.step);
    range.high = factorOf(-1, this.step);
  }

  override fill(
    into: Float64Array,
    firstMs: number,
    tickMs: number,
    count: number,
    subject: Subject,
    isBefore: boolean,
  ): void {
    const { key, salt, everyMs } = this.curve;
    if (!this.isOnTicks || everyMs !== tickMs) {
      super.fill(into, firstMs, tickMs, count, subject, isBefore);
      return;
    }
    const [high, low] = key ? [key.high, key.low] : [subject.keyHigh, subject.keyLow ^ salt];
    const first = (firstMs / tickMs) | 0;
    const { step } = this;
    for (let index = 0; index < count; index++) into[index] = factorOf(hash(high, low, first + index), step);
  }
}
