/** The container that a formula is evaluated for. */
export interface Subject {
  /** Where the container's own clock starts. */
  readonly originMs: number;
  /** How many replicas share the workload's traffic; Infinity for one that is not ready. */
  readonly sharers: number;
  readonly keyHigh: number;
  readonly keyLow: number;
}

export const NOBODY: Subject = { originMs: 0, sharers: Infinity, keyHigh: 0, keyLow: 0 };

export interface Range {
  low: number;
  high: number;
}

/** How a formula moves between its corners. `ticked` must be looked at on every tick as well. */
export const Shape = { constant: 0, steps: 1, lines: 2, ticked: 3 } as const;
export type Shape = (typeof Shape)[keyof typeof Shape];

/** What, besides the scenario's clock, a formula's value depends on. */
export const Needs = { nothing: 0, age: 1, key: 2, sharers: 4, time: 8 } as const;

/** Values are computed this many ticks at a time. Blocks fall on multiples of it from time 0. */
export const BLOCK_TICKS = 64;

/**
 * A curve made ready to evaluate. Times are whole milliseconds: `timeMs` on the scenario's clock and `ageMs` on the
 * container's. `isBefore` asks for the value just before a jump.
 */
export abstract class Formula {
  constructor(
    readonly shape: Shape,
    /** A set of `Needs` bits. */
    readonly needs: number,
  ) {}

  abstract valueAt(timeMs: number, ageMs: number, subject: Subject, isBefore: boolean): number;

  /** Milliseconds until it next jumps or bends: above 0, and perhaps Infinity. */
  abstract untilCorner(timeMs: number, ageMs: number): number;

  /** Sets `range` to hold every value from these times to `lengthMs` later, both ends included. It may be wider. */
  abstract bounds(timeMs: number, ageMs: number, lengthMs: number, subject: Subject, range: Range): void;

  /** For `count` ticks within one block: the value at each or, with `isBefore`, just before the next. */
  fill(into: Float64Array, firstMs: number, tickMs: number, count: number, subject: Subject, isBefore: boolean): void {
    for (let index = 0, timeMs = isBefore ? firstMs + tickMs : firstMs; index < count; index++, timeMs += tickMs) {
      into[index] = this.valueAt(timeMs, timeMs - subject.originMs, subject, isBefore);
    }
  }
}
