import type { Filters } from "./filters.js";
import type { SchedulablePod, Shortlist } from "./subjects.js";

const FEWEST_TO_FIND = 100;

/** In a large cluster the search stops at this many feasible nodes. */
export function nodesToFind(nodeCount: number): number {
  if (nodeCount < FEWEST_TO_FIND) return nodeCount;
  const percent = Math.max(5, 50 - Math.floor(nodeCount / 125));
  return Math.max(FEWEST_TO_FIND, Math.floor((nodeCount * percent) / 100));
}

/** The slots that a search for this pod may look at, in order. */
export function searchedSlots({ snapshot, namedNodes }: Filters): Int32Array {
  const { order, slots } = snapshot.table;
  return namedNodes ? Int32Array.from(namedNodes.flatMap((name) => slots.get(name) ?? [])) : order;
}

/**
 * Fills the shortlist, beginning `start` nodes into the order, and returns how many nodes it went through.
 * A pod's nominated node is tried first, and is then the only one.
 */
export function findFeasible(filters: Filters, pod: SchedulablePod, start: number, shortlist: Shortlist): number {
  const nominated = filters.snapshot.nominations.slotOf.get(pod);
  if (nominated !== undefined && filters.passes(nominated, pod)) {
    shortlist.slots[0] = nominated;
    shortlist.size = 1;
    return 0;
  }
  const order = searchedSlots(filters);
  const wanted = nodesToFind(order.length);
  const { slots } = shortlist;
  let position = order.length > 0 ? start % order.length : 0;
  let size = 0;
  let seen = 0;
  for (; seen < order.length && size < wanted; seen++) {
    if (filters.passes(order[position], pod)) slots[size++] = order[position];
    if (++position === order.length) position = 0;
  }
  shortlist.size = size;
  return seen;
}
