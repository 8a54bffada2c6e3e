/** What a formula may know of the container that it is evaluated for. */
export interface ContainerInputs {
  /** When the container's own clock reads 0. */
  readonly originMs: number;
  /** How many replicas the workload's traffic is divided among. It is Infinity for a pod that gets no traffic. */
  readonly readyReplicas: number;
  /** The two halves of the container's random key. */
  readonly keyHigh: number;
  readonly keyLow: number;
}

export const NO_CONTAINER: ContainerInputs = { originMs: 0, readyReplicas: Infinity, keyHigh: 0, keyLow: 0 };

/** The result of `Formula.bounds`. The caller owns and reuses it, because bounds are asked for millions of times. */
export class ValueRange {
  low = -Infinity;
  high = Infinity;
}

/**
 * How a formula moves between its corners, the times at which it jumps or bends. A `ticked` formula is not straight
 * between them, so it is evaluated on every tick as well.
 */
export const Shape = { constant: 0, steps: 1, lines: 2, ticked: 3 } as const;
export type Shape = (typeof Shape)[keyof typeof Shape];

/** Bits for what a formula's value depends on. `time` is the scenario's clock, and `age` the container's. */
export const DependsOn = { nothing: 0, age: 1, key: 2, readyReplicas: 4, time: 8 } as const;

/** Values are computed this many ticks at a time. Blocks begin at multiples of it from time 0. */
export const BLOCK_TICKS = 64;

/** Far beyond any machine, and small enough that sums stay finite. */
export const MAX_USAGE = 2 ** 60;

/** Negative usage is 0, and so is the NaN that overflowing arithmetic can give. */
export function clampUsage(value: number): number {
  if (value > 0 && value < MAX_USAGE) return value;
  return value > 0 ? MAX_USAGE : 0;
}

/** Consecutive ticks within one block. A sampler's "ticks" are its samples, and its blocks are as many of those. */
export interface Ticks {
  readonly firstMs: number;
  readonly tickMs: number;
  readonly count: number;
}

/** For each of up to a block of ticks, the value at its start and the value just before its end. */
export class TickValues {
  static readonly BYTES = 2 * BLOCK_TICKS * Float64Array.BYTES_PER_ELEMENT;
  readonly atStart: Float64Array;
  readonly atEnd: Float64Array;

  /** A buffer costs far more to make than a view of it, so many may share one. */
  constructor(buffer: ArrayBuffer = new ArrayBuffer(TickValues.BYTES), byteOffset: number = 0) {
    this.atStart = new Float64Array(buffer, byteOffset, BLOCK_TICKS);
    this.atEnd = new Float64Array(buffer, byteOffset + TickValues.BYTES / 2, BLOCK_TICKS);
  }
}

/** Tick values that several series are added into. */
export class TickSums extends TickValues {
  private addend: TickValues | undefined;

  /** CPU and traffic hold their value through a tick, so their sums leave `atEnd` out to save time. */
  constructor(readonly hasEnds: boolean) {
    super();
  }

  /** Room for one formula's values on their way into the sums. */
  get scratch(): TickValues {
    this.addend ??= new TickValues();
    return this.addend;
  }

  clear(): void {
    this.atStart.fill(0);
    if (this.hasEnds) this.atEnd.fill(0);
  }
}

/** Adds `count` values, from `offset` on, to the first sums. */
export function addClamped(
  sums: Float64Array,
  values: Float64Array,
  offset: number,
  count: number,
  scale: number,
): void {
  for (let index = 0; index < count; index++) sums[index] += clampUsage(values[offset + index]) * scale;
}

/**
 * A compiled curve. Times are whole milliseconds: `timeMs` on the scenario's clock and `ageMs` on the container's.
 * `isBefore` asks for the value just before a jump.
 */
export abstract class Formula {
  constructor(
    readonly shape: Shape,
    /** A set of `DependsOn` bits. */
    readonly dependsOn: number,
  ) {}

  /** Whether two ready replicas of one workload can get different values at the same time. */
  get differsByContainer(): boolean {
    return (this.dependsOn & (DependsOn.age | DependsOn.key)) !== 0;
  }

  abstract valueAt(timeMs: number, ageMs: number, container: ContainerInputs, isBefore: boolean): number;

  /** Milliseconds until the next corner: above 0, and perhaps Infinity. */
  abstract untilCorner(timeMs: number, ageMs: number): number;

  /** Sets `range` to hold every value from these times to `lengthMs` later, both ends included. It may be wider. */
  abstract bounds(timeMs: number, ageMs: number, lengthMs: number, container: ContainerInputs, range: ValueRange): void;

  /** Sets the first `ticks.count` entries to what `valueAt` gives. Subclasses override it only to be faster. */
  fill({ atStart, atEnd }: TickValues, { firstMs, tickMs, count }: Ticks, container: ContainerInputs): void {
    for (let index = 0, timeMs = firstMs; index < count; index++, timeMs += tickMs) {
      atStart[index] = this.valueAt(timeMs, timeMs - container.originMs, container, false);
      atEnd[index] = this.valueAt(timeMs + tickMs, timeMs + tickMs - container.originMs, container, true);
    }
  }

  /** Adds what `fill` gives to the sums, clamped and then scaled. */
  addTo(sums: TickSums, ticks: Ticks, container: ContainerInputs, scale: number): void {
    const { scratch } = sums;
    this.fill(scratch, ticks, container);
    addClamped(sums.atStart, scratch.atStart, 0, ticks.count, scale);
    if (sums.hasEnds) addClamped(sums.atEnd, scratch.atEnd, 0, ticks.count, scale);
  }
}

export class ConstantFormula extends Formula {
  constructor(readonly value: number) {
    super(Shape.constant, DependsOn.nothing);
  }

  valueAt(): number {
    return this.value;
  }

  untilCorner(): number {
    return Infinity;
  }

  bounds(_timeMs: number, _ageMs: number, _lengthMs: number, _container: ContainerInputs, range: ValueRange): void {
    range.low = this.value;
    range.high = this.value;
  }

  override fill({ atStart, atEnd }: TickValues): void {
    atStart.fill(this.value);
    atEnd.fill(this.value);
  }

  override addTo(
    { atStart, atEnd, hasEnds }: TickSums,
    { count }: Ticks,
    _container: ContainerInputs,
    scale: number,
  ): void {
    const value = clampUsage(this.value) * scale;
    for (let index = 0; index < count; index++) atStart[index] += value;
    if (hasEnds) for (let index = 0; index < count; index++) atEnd[index] += value;
  }
}

export const ZERO: Formula = new ConstantFormula(0);
