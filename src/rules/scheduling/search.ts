import type { Filters } from "./filters.js";
import { type NodeMemo, UNKNOWN } from "./snapshot/node-memo.js";
import type { SchedulablePod, Shortlist } from "./subjects.js";

const FEWEST_TO_FIND = 100;

/** The merit of a node that fails `Filters.hasRoom`. */
export const NO_ROOM = 0;

/** In a large cluster the search stops at this many feasible nodes. */
function nodesToFind(nodeCount: number): number {
  if (nodeCount < FEWEST_TO_FIND) return nodeCount;
  const percent = Math.max(5, 50 - Math.floor(nodeCount / 125));
  return Math.max(FEWEST_TO_FIND, Math.floor((nodeCount * percent) / 100));
}

/** The slots that a search for this pod may look at, in order. */
export function searchedSlots({ snapshot, namedNodes }: Filters): Int32Array {
  const { order, slots } = snapshot.table;
  return namedNodes ? Int32Array.from(namedNodes.flatMap((name) => slots.get(name) ?? [])) : order;
}

/** Shortlists feasible nodes with their merits, beginning `start` nodes into the order. Returns how many it went through. */
export function findFeasible(
  filters: Filters,
  merits: NodeMemo,
  pod: SchedulablePod,
  start: number,
  shortlist: Shortlist,
): number {
  const order = searchedSlots(filters);
  const nodeCount = order.length;
  const wanted = nodesToFind(nodeCount) | 0;
  const known = merits.known();
  const { needsOnlyRoom } = filters;
  const { slots, totals } = shortlist;
  let position = nodeCount > 0 ? start % nodeCount : 0;
  let size = 0;
  let seen = 0;
  for (; seen < nodeCount && size < wanted; seen++) {
    const slot = order[position];
    if (++position === nodeCount) position = 0;
    let merit = known[slot];
    if (merit === UNKNOWN) merit = merits.at(slot);
    if (merit === NO_ROOM || !(needsOnlyRoom || filters.passesGivenRoom(slot, pod))) continue;
    slots[size] = slot;
    totals[size++] = merit;
  }
  shortlist.size = size;
  shortlist.feasibleCount = size;
  return seen;
}
