// Rules out most consolidations without their trial, by what the pods would ask of a new node at the least.
import type { Amounts } from "../amounts.js";
import type { ExistingNode, ExistingNodes } from "./existing-nodes.js";
import { addAmounts, type NodeClaimTemplate } from "./node-template.js";
import type { WaitingPod } from "./scheduling.js";

/** No placement of these pods, which come largest first, leaves less than this for a new node. */
function leastLeftOver(pods: readonly WaitingPod[], existing: ExistingNodes, from: ExistingNode): number[] {
  const leftOver: number[] = [];
  let amountsKey: string | undefined;
  let places = 0;
  for (const { shape } of pods) {
    if (shape.amountsKey !== amountsKey) places = existing.placesFor(shape, from);
    amountsKey = shape.amountsKey;
    if (places-- <= 0) addAmounts(leftOver, shape.amounts, 1);
  }
  return leftOver;
}

function holds(allocatable: Amounts, daemons: Amounts, pods: Amounts): boolean {
  return pods.every((amount, row) => amount + (daemons[row] ?? 0) <= (allocatable[row] ?? 0));
}

/** False only if the node's pods fit neither on the others alone, nor with one new node at less than its price. */
export function couldSave(
  pods: readonly WaitingPod[],
  from: ExistingNode,
  price: number,
  existing: ExistingNodes,
  templates: readonly NodeClaimTemplate[],
): boolean {
  const leftOver = leastLeftOver(pods, existing, from);
  if (leftOver.length === 0) return true;
  for (const { bestBuys, daemonAmounts } of templates) {
    const cheapest = bestBuys.find(({ allocatable }) => holds(allocatable, daemonAmounts, leftOver));
    if (cheapest && cheapest.price < price) return true;
  }
  return false;
}
