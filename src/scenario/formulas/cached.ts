import type { BlockPool, CachedBlock } from "./block-pool.js";
import {
  addClamped,
  BLOCK_TICKS,
  type ContainerInputs,
  DependsOn,
  Formula,
  type TickSums,
  type Ticks,
  type TickValues,
  type ValueRange,
} from "./formula.js";

/** One more slot after these holds a block of samples. */
const BLOCK_SLOTS = 64;
const BOUNDS_SLOT_BITS = 6;
/** Each cached bound is five numbers: time, length, ready replicas, low and high. */
const BOUNDS_FIELDS = 5;

function isInRange({ atStart, atEnd }: TickValues): boolean {
  for (let index = 0; index < atStart.length; index++) {
    if (!(atStart[index] >= 0 && atEnd[index] >= 0 && atStart[index] + atEnd[index] < 1e15)) return false;
  }
  return true;
}

/**
 * Caches a formula that is the same for every replica, so that it is evaluated once for the workload and not once for
 * each pod. It changes no value. Each entry's key holds all of its inputs, so no entry goes stale.
 */
export class CachedAcrossReplicas extends Formula {
  private valueTimeMs = Number.NaN;
  private valueReplicas = 0;
  private valueIsBefore = false;
  private value = 0;
  private cornerFromMs = Infinity;
  private cornerMs = -Infinity;
  private cachedBounds: Float64Array | undefined;
  private blocks: (CachedBlock | undefined)[] | undefined;

  constructor(
    private readonly inner: Formula,
    private readonly pool: BlockPool,
  ) {
    super(inner.shape, inner.dependsOn);
  }

  /** The count of ready replicas is part of a key only if the value depends on it. */
  private replicasKey(container: ContainerInputs): number {
    return this.dependsOn & DependsOn.readyReplicas ? container.readyReplicas : 0;
  }

  valueAt(timeMs: number, _ageMs: number, container: ContainerInputs, isBefore: boolean): number {
    const replicas = this.replicasKey(container);
    if (timeMs !== this.valueTimeMs || replicas !== this.valueReplicas || isBefore !== this.valueIsBefore) {
      this.value = this.inner.valueAt(timeMs, 0, container, isBefore);
      this.valueTimeMs = timeMs;
      this.valueReplicas = replicas;
      this.valueIsBefore = isBefore;
    }
    return this.value;
  }

  untilCorner(timeMs: number): number {
    if (timeMs < this.cornerFromMs || timeMs >= this.cornerMs) {
      this.cornerFromMs = timeMs;
      this.cornerMs = timeMs + this.inner.untilCorner(timeMs, 0);
    }
    return this.cornerMs - timeMs;
  }

  /** The forecast's windows come from repeated halving, so all replicas ask for the same few. */
  bounds(timeMs: number, _ageMs: number, lengthMs: number, container: ContainerInputs, range: ValueRange): void {
    this.cachedBounds ??= new Float64Array(BOUNDS_FIELDS << BOUNDS_SLOT_BITS).fill(Number.NaN);
    const cached = this.cachedBounds;
    const replicas = this.replicasKey(container);
    const key = ((timeMs + lengthMs / 2) / 64) ^ replicas;
    const at = (Math.imul(key, 0x9e3779b1) >>> (32 - BOUNDS_SLOT_BITS)) * BOUNDS_FIELDS;
    if (cached[at] === timeMs && cached[at + 1] === lengthMs && cached[at + 2] === replicas) {
      range.low = cached[at + 3];
      range.high = cached[at + 4];
      return;
    }
    this.inner.bounds(timeMs, 0, lengthMs, container, range);
    cached[at] = timeMs;
    cached[at + 1] = lengthMs;
    cached[at + 2] = replicas;
    cached[at + 3] = range.low;
    cached[at + 4] = range.high;
  }

  /** The whole block that these ticks lie in. */
  blockOf({ firstMs, tickMs }: Ticks, container: ContainerInputs): CachedBlock {
    const blockNumber = Math.floor(firstMs / (tickMs * BLOCK_TICKS));
    const blockMs = blockNumber * BLOCK_TICKS * tickMs;
    const slot = tickMs === this.pool.tickMs ? blockNumber & (BLOCK_SLOTS - 1) : BLOCK_SLOTS;
    const replicas = this.replicasKey(container);
    this.blocks ??= new Array(BLOCK_SLOTS + 1);
    let block = this.blocks[slot];
    if (block?.owner !== this || block.slot !== slot) {
      block = this.pool.take(this, slot);
      this.blocks[slot] = block;
    } else if (block.firstMs === blockMs && block.tickMs === tickMs && block.readyReplicas === replicas) return block;
    this.inner.fill(block, { firstMs: blockMs, tickMs, count: BLOCK_TICKS }, container);
    block.firstMs = blockMs;
    block.tickMs = tickMs;
    block.readyReplicas = replicas;
    block.isInRange = isInRange(block);
    return block;
  }

  override fill({ atStart, atEnd }: TickValues, ticks: Ticks, container: ContainerInputs): void {
    const block = this.blockOf(ticks, container);
    const offset = ((ticks.firstMs - block.firstMs) / ticks.tickMs) | 0;
    const { atStart: blockAtStart, atEnd: blockAtEnd } = block;
    for (let index = 0, { count } = ticks; index < count; index++) {
      atStart[index] = blockAtStart[offset + index];
      atEnd[index] = blockAtEnd[offset + index];
    }
  }

  override addTo(sums: TickSums, ticks: Ticks, container: ContainerInputs, scale: number): void {
    const block = this.blockOf(ticks, container);
    const offset = ((ticks.firstMs - block.firstMs) / ticks.tickMs) | 0;
    addClamped(sums.atStart, block.atStart, offset, ticks.count, scale);
    if (sums.hasEnds) addClamped(sums.atEnd, block.atEnd, offset, ticks.count, scale);
  }
}
