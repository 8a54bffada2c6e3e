/**
 * The integral of a stepwise rate over milliseconds, from time 0. It adds only when the rate changes, so that how often
 * it is set or read changes no digit.
 */
export class Integral {
  private currentRate = 0;
  private sum = 0;
  private sinceMs = 0;

  get rate(): number {
    return this.currentRate;
  }

  setRate(nowMs: number, rate: number): void {
    if (rate === this.currentRate) return;
    if (nowMs > this.sinceMs) {
      this.sum += this.currentRate * (nowMs - this.sinceMs);
      this.sinceMs = nowMs;
    }
    this.currentRate = rate;
  }

  at(nowMs: number): number {
    return this.sum + this.currentRate * Math.max(0, nowMs - this.sinceMs);
  }
}

/** Rounds a sum to 12 digits. Sums of decimals pick up binary error, which would make `cost() == 12.24` false. */
export function roundOff(value: number): number {
  return Number(value.toPrecision(12));
}
