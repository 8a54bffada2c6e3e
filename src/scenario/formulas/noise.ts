import { hash } from "../../engine/chance.js";
import type { NoiseCurve } from "../curves/curve.js";
import { Needs, type Range, Shape, type Strip, type Subject, type Ticks } from "./formula.js";
import { Leaf } from "./leaves.js";

const FIELD = 1023;
const MIDDLE = 1.5 * FIELD;
/** Three ten-bit fields of the hash add up to a bell curve of this standard deviation, which ends at three of them. */
const SPREAD = 512;

export function factorOf(bits: number, step: number): number {
  const factor = 1 + step * ((bits & FIELD) + ((bits >>> 10) & FIELD) + ((bits >>> 20) & FIELD) - MIDDLE);
  if (factor > 0) return factor;
  return 0;
}

/** A stateless hash of key and interval number, so that any stretch of time can be skipped. */
export class Noise extends Leaf {
  readonly step: number;

  /** When it changes only on ticks it reports no corners, which lets whole blocks be computed at once. */
  constructor(
    readonly curve: NoiseCurve,
    readonly isOnTicks: boolean,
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

  override fill(strip: Strip, ticks: Ticks, subject: Subject): void {
    if (!this.isOnTicks) {
      super.fill(strip, ticks, subject);
      return;
    }
    for (let index = 0; index < ticks.count; index++) {
      strip.firsts[index] = strip.lasts[index] = this.at(ticks.firstMs + index * ticks.tickMs, false, subject);
    }
  }
}
