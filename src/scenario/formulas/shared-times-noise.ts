import { hash } from "../../engine/chance.js";
import type { CachedAcrossReplicas } from "./cached.js";
import { Combination } from "./combination.js";
import type { ContainerInputs, TickSums, Ticks, ValueRange } from "./formula.js";
import { type Noise, noiseFactor } from "./noise.js";

/**
 * A fast path for the commonest usage: a part that all replicas share, times each container's own noise. It gives the
 * values of the plain product, in one loop.
 */
export class SharedTimesNoise extends Combination {
  private readonly lowestFactor: number;
  private readonly highestFactor: number;

  constructor(
    private readonly shared: CachedAcrossReplicas,
    private readonly noise: Noise,
  ) {
    super("*", shared, noise);
    this.lowestFactor = noise.lowestFactor;
    this.highestFactor = noise.highestFactor;
  }

  override bounds(
    timeMs: number,
    ageMs: number,
    lengthMs: number,
    container: ContainerInputs,
    range: ValueRange,
  ): void {
    this.shared.bounds(timeMs, ageMs, lengthMs, container, range);
    range.low *= range.low < 0 ? this.highestFactor : this.lowestFactor;
    range.high *= range.high < 0 ? this.lowestFactor : this.highestFactor;
  }

  override addTo(sums: TickSums, ticks: Ticks, container: ContainerInputs, scale: number): void {
    const { firstMs, tickMs, count } = ticks;
    const { step, curve } = this.noise;
    const stride = (tickMs / curve.everyMs) | 0;
    const block = stride * curve.everyMs === tickMs && scale === 1 ? this.shared.blockOf(ticks, container) : undefined;
    if (!block?.isInRange) {
      super.addTo(sums, ticks, container, scale);
      return;
    }
    const { atStart, atEnd, hasEnds } = sums;
    const { atStart: sharedAtStart, atEnd: sharedAtEnd } = block;
    const offset = ((firstMs - block.firstMs) / tickMs) | 0;
    const interval = (firstMs / curve.everyMs) | 0;
    const high = container.keyHigh | 0;
    const low = container.keyLow ^ curve.salt;
    for (let index = 0; index < count; index++) {
      const factor = noiseFactor(hash(high, low, (interval + index * stride) | 0), step);
      atStart[index] += sharedAtStart[offset + index] * factor;
      if (hasEnds) atEnd[index] += sharedAtEnd[offset + index] * factor;
    }
  }
}
