// Where the pods stand over a run without the failure, from which the search estimates each failure's harm.

import type { Workload } from "../../cluster/store/objects.js";
import { invariant } from "../../engine/invariant.js";
import { CPU, MEMORY } from "../../rules/amounts.js";
import { capacityTypeOf } from "../../scenario/objects/machine.js";
import { EDITS_FILE } from "../../scenario/plan.js";
import type { Run } from "../../simulation/run.js";
import type { Notice, Summary } from "../../simulation/summary.js";
import type { LossSpan } from "../../simulation/verdict/loss-history.js";
import type { World } from "../../simulation/world.js";
import { sumOf } from "../../units/lists.js";

export interface NodeLayout {
  readonly name: string;
  readonly pool: string;
  readonly zone: string;
  readonly isSpot: boolean;
  /** The index in the plan of each pod's workload, ascending. */
  readonly workloads: readonly number[];
}

/** The workload asked about, or one that it needs. */
export interface NeededWorkload {
  readonly workload: number;
  /** The share of the asked workload's traffic that is lost without it. */
  readonly weight: number;
  readonly pods: number;
  readonly firstPod: string;
}

export interface Moment {
  readonly timeMs: number;
  readonly nodes: readonly NodeLayout[];
  readonly needed: readonly NeededWorkload[];
  /** The traffic offered to the workload since time 0 or, if it has none, the time. */
  readonly offered: number;
  /** The greater of the shares of the nodes' CPU and memory that are in use. */
  readonly utilization: number;
}

export interface Layout {
  readonly moments: readonly Moment[];
  readonly availability: number;
  readonly losses: readonly LossSpan[];
  /** What the added expectation on the workload rests on. */
  readonly unsimulated: readonly Notice[];
}

function neededBy({ serving }: World, asked: Workload): NeededWorkload[] {
  const weights = new Map([[asked, 1]]);
  for (const [caller, weight] of weights)
    for (const need of serving.needsOf(caller))
      weights.set(need.callee, Math.max(weights.get(need.callee) ?? 0, weight * need.weight));
  return Array.from(weights, ([{ id, pods }, weight]) => {
    const placed = [...pods].filter(({ node, stop }) => node?.isAlive && !stop);
    return { workload: id, weight, pods: placed.length, firstPod: placed.at(0)?.name ?? "" };
  });
}

function momentOf(world: World, asked: Workload, timeMs: number): Moment {
  const { cluster, kernel, serving } = world;
  const nodes = [...cluster.nodes.values()].filter(({ isAlive }) => isAlive);
  const share = (used: number[], index: number): number =>
    sumOf(used) / Math.max(1, sumOf(nodes.map(({ allocatable }) => allocatable[index])));
  return {
    timeMs,
    nodes: nodes.map(({ name, pool, zone, labels, pods }) => ({
      name,
      pool: pool.name,
      zone,
      isSpot: capacityTypeOf(labels) === "spot",
      workloads: [...pods].flatMap(({ workload, stop }) => (stop ? [] : workload.id)).sort((a, b) => a - b),
    })),
    needed: neededBy(world, asked),
    offered: serving.recordOf(asked).availability.at(cluster.queue.nowMs).total,
    utilization: Math.max(
      share(
        nodes.map((node) => kernel.nodeCpuUsedMillis(node)),
        CPU,
      ),
      share(
        nodes.map((node) => kernel.nodeUsage(node, "memory", false)),
        MEMORY,
      ),
    ),
  };
}

/** Each moment is read a millisecond early, which is how an action at that time finds the cluster. */
export function measureLayout(
  run: Run,
  of: { readonly workload: string; readonly timesMs: readonly number[] },
): (summary: Summary) => Layout {
  const asked = run.cluster.workloads.get(of.workload);
  invariant(asked, "the search found the workload in this case's plan");
  const { losses } = run.verdicts.causes;
  losses.watch(asked);
  const moments = of.timesMs.map((timeMs) => {
    if (timeMs > run.nowMs) run.advance(timeMs - 1);
    return momentOf(run.world, asked, timeMs);
  });
  return ({ workloads, expectations }) => ({
    moments,
    availability: workloads[asked.id].availability,
    losses: losses.spansOf(asked),
    unsimulated: expectations.find(({ file }) => file === EDITS_FILE)?.unsimulated ?? [],
  });
}
