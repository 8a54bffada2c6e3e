import { Signal } from "../../engine/signal.js";
import type { Ticks } from "../../scenario/formulas/formula.js";

/** An amount since time 0, such as traffic or time, and the part of it that was lost. */
export interface LossTotals {
  readonly total: number;
  readonly lost: number;
}

export function availabilityOf({ total, lost }: LossTotals): number {
  return total > 0 ? 1 - lost / total : 1;
}

/**
 * Integrates a rate from time 0, and the part of that rate which is lost. Both add at the same times, and only when a
 * rate changes, so that they stay exactly equal while everything is lost, and no reader changes a digit.
 */
export class LossIntegral {
  private totalRate = 0;
  private lostRate = 0;
  /** The integrals up to `changedMs`. */
  private total = 0;
  private lost = 0;
  private changedMs = 0;
  private willChange: Signal<number> | undefined;

  get rates(): LossTotals {
    return { total: this.totalRate, lost: this.lostRate };
  }

  setRates(nowMs: number, totalRate: number, lostRate: number): void {
    if (totalRate === this.totalRate && lostRate === this.lostRate) return;
    if (nowMs > this.changedMs) {
      this.willChange?.emit(nowMs);
      this.total += this.totalRate * (nowMs - this.changedMs);
      this.lost += this.lostRate * (nowMs - this.changedMs);
      this.changedMs = nowMs;
    }
    this.totalRate = totalRate;
    this.lostRate = lostRate;
  }

  /** Does what `setRates` would at each of these ticks, and is quicker where nobody listens. */
  setRatesByTick({ firstMs, tickMs, count }: Ticks, rates: Float64Array, lostFraction: number): void {
    if (this.willChange !== undefined) {
      for (let index = 0; index < count; index++)
        this.setRates(firstMs + index * tickMs, rates[index], rates[index] * lostFraction);
      return;
    }
    let { totalRate, lostRate, total, lost, changedMs } = this;
    for (let index = 0, nowMs = firstMs; index < count; index++, nowMs += tickMs) {
      const rate = rates[index];
      if (rate === totalRate && rate * lostFraction === lostRate) continue;
      if (nowMs > changedMs) {
        total += totalRate * (nowMs - changedMs);
        lost += lostRate * (nowMs - changedMs);
        changedMs = nowMs;
      }
      totalRate = rate;
      lostRate = rate * lostFraction;
    }
    this.totalRate = totalRate;
    this.lostRate = lostRate;
    this.total = total;
    this.lost = lost;
    this.changedMs = changedMs;
  }

  at(nowMs: number): LossTotals {
    const sinceMs = Math.max(0, nowMs - this.changedMs);
    return { total: this.total + this.totalRate * sinceMs, lost: this.lost + this.lostRate * sinceMs };
  }

  /** The listener is called just before the rates change, with the time of the change. */
  onChange(listener: (timeMs: number) => void): void {
    this.willChange ??= new Signal();
    this.willChange.on(listener);
  }
}
