import { BLOCK_TICKS, Formula, Needs, type Range, type Subject } from "./formula.js";

const BLOCK_SLOTS = 16;
const BOUND_SLOTS = 64;
/** Time, length, sharers, low, high. */
const BOUND_FIELDS = 5;

interface Block {
  firstMs: number;
  sharers: number;
  readonly values: Float64Array;
}

/**
 * A part of a curve that is the same for every replica. It remembers its last answers, so that it is evaluated once
 * per workload, and it holds its first value through the warm-up.
 */
export class Shared extends Formula {
  private valueTimeMs = Number.NaN;
  private valueSharers = 0;
  private valueIsBefore = false;
  private value = 0;
  private cornerFromMs = Infinity;
  private cornerMs = -Infinity;
  private knownBounds: Float64Array | undefined;
  private readonly blocks: (Block | undefined)[] = [];

  constructor(private readonly inner: Formula) {
    super(inner.shape, inner.needs);
  }

  private sharersOf(subject: Subject): number {
    return this.needs & Needs.sharers ? subject.sharers : 0;
  }

  valueAt(timeMs: number, _ageMs: number, subject: Subject, isBefore: boolean): number {
    const sharers = this.sharersOf(subject);
    if (timeMs !== this.valueTimeMs || sharers !== this.valueSharers || isBefore !== this.valueIsBefore) {
      this.value = this.inner.valueAt(Math.max(timeMs, 0), 0, subject, isBefore && timeMs > 0);
      this.valueTimeMs = timeMs;
      this.valueSharers = sharers;
      this.valueIsBefore = isBefore;
    }
    return this.value;
  }

  untilCorner(timeMs: number): number {
    if (timeMs < 0) return -timeMs;
    if (timeMs < this.cornerFromMs || timeMs >= this.cornerMs) {
      this.cornerFromMs = timeMs;
      this.cornerMs = timeMs + this.inner.untilCorner(timeMs, 0);
    }
    return this.cornerMs - timeMs;
  }

  /** Windows are halves of halves, so a slot for each length and side holds those that all replicas ask for. */
  bounds(timeMs: number, _ageMs: number, lengthMs: number, subject: Subject, range: Range): void {
    this.knownBounds ??= new Float64Array(BOUND_SLOTS * BOUND_FIELDS).fill(Number.NaN);
    const known = this.knownBounds;
    const sharers = this.sharersOf(subject);
    const at = ((Math.clz32(lengthMs / 1024) * 2 + ((timeMs / lengthMs) & 1)) % BOUND_SLOTS) * BOUND_FIELDS;
    if (known[at] === timeMs && known[at + 1] === lengthMs && known[at + 2] === sharers) {
      range.low = known[at + 3];
      range.high = known[at + 4];
      return;
    }
    const fromMs = Math.max(timeMs, 0);
    this.inner.bounds(fromMs, 0, Math.max(timeMs + lengthMs - fromMs, 0), subject, range);
    known[at] = timeMs;
    known[at + 1] = lengthMs;
    known[at + 2] = sharers;
    known[at + 3] = range.low;
    known[at + 4] = range.high;
  }

  override fill(
    into: Float64Array,
    firstMs: number,
    tickMs: number,
    count: number,
    subject: Subject,
    isBefore: boolean,
  ): void {
    if (firstMs < 0) {
      super.fill(into, firstMs, tickMs, count, subject, isBefore);
      return;
    }
    const number = Math.floor(firstMs / tickMs / BLOCK_TICKS);
    const blockMs = number * BLOCK_TICKS * tickMs;
    const slot = (number % BLOCK_SLOTS) * 2 + Number(isBefore);
    this.blocks[slot] ??= { firstMs: Number.NaN, sharers: 0, values: new Float64Array(BLOCK_TICKS) };
    const block = this.blocks[slot];
    if (block.firstMs !== blockMs || block.sharers !== this.sharersOf(subject)) {
      this.inner.fill(block.values, blockMs, tickMs, BLOCK_TICKS, subject, isBefore);
      block.firstMs = blockMs;
      block.sharers = this.sharersOf(subject);
    }
    const { values } = block;
    const offset = ((firstMs - blockMs) / tickMs) | 0;
    for (let index = 0; index < count; index++) into[index] = values[offset + index];
  }
}
