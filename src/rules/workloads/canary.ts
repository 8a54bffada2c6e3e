// How Argo Rollouts sizes the stable and the new ReplicaSet at one step.

import type { CanaryScale } from "../../scenario/objects/workload.js";
import { sumOf } from "../../units/lists.js";
import type { ReplicaSetCounts, RolloutLimits } from "./rollout.js";

export interface CanaryCounts {
  readonly canary: number;
  readonly stable: number;
}

/**
 * Without a traffic router, the pods' counts are the weights. It takes the split that comes closest, with one pod more
 * than the replicas if it may surge, and leaves neither side empty unless the weight says so.
 */
function closestSplit(replicas: number, weight: number, maySurge: boolean): CanaryCounts {
  const totals = maySurge ? [replicas, replicas + 1] : [replicas];
  const mustShare = weight > 0 && weight < 100;
  const splits = totals.flatMap((total) =>
    [Math.ceil, Math.floor]
      .map((round) => round((weight * total) / 100))
      .map((canary) => ({ canary, stable: total - canary })),
  );
  const shared = splits.filter(({ canary, stable }) => !mustShare || (canary > 0 && stable > 0));
  const errorOf = ({ canary, stable }: CanaryCounts): number => Math.abs((100 * canary) / (canary + stable) - weight);
  return (shared.length > 0 ? shared : splits).reduce((best, each) => (errorOf(each) < errorOf(best) ? each : best));
}

export function canaryCounts(
  replicas: number,
  { weight, scale }: { readonly weight: number; readonly scale?: CanaryScale },
  stableScale: "split" | "whole" | "dynamic",
  { surge }: RolloutLimits,
): CanaryCounts {
  if (replicas === 0) return { canary: 0, stable: 0 };
  if (stableScale === "split") return closestSplit(replicas, weight, surge > 0);
  const share = (percent: number): number => Math.ceil((percent * replicas) / 100);
  const canary = scale === undefined ? share(weight) : scale.isPercent ? share(scale.value) : scale.value;
  return { canary, stable: stableScale === "whole" ? replicas : share(100 - weight) };
}

/** The sizes after one sync, for sets that should reach these targets. */
export function steppedSizes(
  sets: readonly ReplicaSetCounts[],
  targets: readonly number[],
  replicas: number,
  limits: RolloutLimits,
): number[] {
  const sizes = sets.map(({ size }) => size);
  const most = Math.max(replicas + limits.surge, sumOf(targets));
  let room = most - sumOf(sizes);
  let spare =
    sets.reduce((sum, { available, size }) => sum + Math.min(size, available), 0) - (replicas - limits.unavailable);
  for (const [index, { size, available }] of sets.entries()) {
    const growth = Math.max(0, Math.min(room, targets[index] - size));
    // Pods that are not available can go without costing any availability.
    const free = Math.max(0, size - Math.max(available, targets[index]));
    const paid = Math.max(0, Math.min(spare, size - free - targets[index]));
    room -= growth;
    spare -= paid;
    sizes[index] += growth - free - paid;
  }
  return sizes;
}
