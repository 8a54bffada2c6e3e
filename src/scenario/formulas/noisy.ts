import { hash } from "../../engine/chance.js";
import { Combination } from "./combination.js";
import { type Range, type Strip, type Subject, type Ticks, usable } from "./formula.js";
import { factorOf, type Noise } from "./noise.js";
import type { Shared } from "./shared.js";

/** What the replicas share, times each one's own noise of every tick: the commonest usage, done in one tight loop. */
export class Noisy extends Combination {
  private readonly lowest: number;
  private readonly highest: number;

  constructor(
    private readonly base: Shared,
    private readonly noise: Noise,
  ) {
    super("*", base, noise);
    this.lowest = factorOf(0, noise.step);
    this.highest = factorOf(-1, noise.step);
  }

  override bounds(timeMs: number, ageMs: number, lengthMs: number, subject: Subject, range: Range): void {
    this.base.bounds(timeMs, ageMs, lengthMs, subject, range);
    range.low *= range.low < 0 ? this.highest : this.lowest;
    range.high *= range.high < 0 ? this.lowest : this.highest;
  }

  override addTo(strip: Strip, ticks: Ticks, subject: Subject, scale: number): void {
    const { firstMs, tickMs, count } = ticks;
    const { step, curve } = this.noise;
    if (firstMs < 0 || curve.everyMs !== tickMs) {
      super.addTo(strip, ticks, subject, scale);
      return;
    }
    const block = this.base.blockOf(ticks, subject);
    const { firsts, lasts } = strip;
    const { firsts: baseFirsts, lasts: baseLasts } = block.strip;
    const offset = ((firstMs - block.firstMs) / tickMs) | 0;
    const interval = (firstMs / tickMs) | 0;
    const high = subject.keyHigh | 0;
    const low = subject.keyLow ^ curve.salt;
    for (let index = 0; index < count; index++) {
      const factor = factorOf(hash(high, low, interval + index), step);
      firsts[index] += usable(baseFirsts[offset + index] * factor) * scale;
      lasts[index] += usable(baseLasts[offset + index] * factor) * scale;
    }
  }
}
