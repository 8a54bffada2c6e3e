import { TickValues } from "./formula.js";

/** One block of a formula's values, and what they were computed for. */
export class CachedBlock extends TickValues {
  /** The cache and the slot in it that last took this block. Any other cache that points to it must recompute. */
  owner: unknown;
  slot = 0;
  firstMs = Number.NaN;
  tickMs = 0;
  readyReplicas = Number.NaN;
  /** Whether no value is negative or huge, so that a multiple of one needs no clamping. */
  isInRange = false;
}

/** A block is 1 KiB of values, so the pool stays near 20 MB however many workloads there are. */
const MAX_BLOCKS = 16_384;
const BLOCKS_A_BUFFER = 64;

/** Lends blocks to one simulation's caches. When all are lent, it takes back the one that was lent longest ago. */
export class BlockPool {
  private readonly blocks: CachedBlock[] = [];
  private buffer = new ArrayBuffer(0);
  private lentCount = 0;

  constructor(readonly tickMs: number) {}

  take(owner: unknown, slot: number): CachedBlock {
    const index = this.lentCount++ % MAX_BLOCKS;
    this.blocks[index] ??= this.newBlock(index % BLOCKS_A_BUFFER);
    const block = this.blocks[index];
    block.owner = owner;
    block.slot = slot;
    return block;
  }

  private newBlock(place: number): CachedBlock {
    if (place === 0) this.buffer = new ArrayBuffer(BLOCKS_A_BUFFER * TickValues.BYTES);
    return new CachedBlock(this.buffer, place * TickValues.BYTES);
  }
}
