import type { Shortlist } from "./subjects.js";

export const LOT_BITS = 22;

/** What a node draws in one pod's lottery. `lots` is 32 random bits. Of equal nodes the highest draw wins. */
export function lotOf(slot: number, lots: number): number {
  const bits = Math.imul(slot + lots, 0x9e3779b1);
  const mixed = Math.imul(bits ^ (bits >>> 15) ^ lots, 0x85ebca6b);
  return Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> (32 - LOT_BITS);
}

export function bestSlot({ size, slots, totals }: Shortlist, lots: number): number {
  let best = 0;
  for (let index = 1; index < size; index++) {
    if (totals[index] < totals[best]) continue;
    if (totals[index] > totals[best] || lotOf(slots[index], lots) > lotOf(slots[best], lots)) best = index;
  }
  return slots[best];
}
