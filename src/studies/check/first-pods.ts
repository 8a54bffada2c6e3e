import { nodeFromTemplate, zonesOf } from "../../rules/node-lifecycle/pool-nodes.js";
import { eligibility, withDaemonTolerations } from "../../rules/workloads/daemon-set.js";
import { jobPodsWanted } from "../../rules/workloads/job.js";
import type { NodeSpec, PoolSpec } from "../../scenario/objects/node.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import { isBatch } from "../../scenario/objects/workload.js";

const NEW_JOB = { active: 0, succeeded: 0, failed: 0, restarts: 0, activeForMs: 0 };

/** `daemonNodes` is how many nodes would run it, if it is a DaemonSet. */
export function firstPodCount({ kind, replicas, job }: WorkloadSpec, daemonNodes: () => number): number {
  if (kind === "Pod") return 1;
  if (kind === "DaemonSet") return daemonNodes();
  return isBatch(kind) ? jobPodsWanted({ ...job, isSuspended: false }, NEW_JOB) : replicas;
}

export function podName({ kind, name }: WorkloadSpec, index: number): string {
  if (kind === "Pod") return name;
  return `${name}-${kind === "StatefulSet" ? index : index + 1}`;
}

function firstNodes(pool: PoolSpec): NodeSpec[] {
  const { name, count, members, template } = pool;
  const zones = zonesOf(pool);
  if (count === undefined && members.length === 0) return [nodeFromTemplate(pool, template.name, zones[0])];
  const made = (index: number): NodeSpec => nodeFromTemplate(pool, `${name}-${index + 1}`, zones[index % zones.length]);
  return Array.from({ length: count ?? members.length }, (_, index) => members[index] ?? made(index - members.length));
}

/** With no nodes at all, a DaemonSet is checked as one pod. */
export function daemonNodeCounter(pools: readonly PoolSpec[]): (daemonSet: WorkloadSpec) => number {
  const nodes = pools.flatMap(firstNodes);
  return ({ template }) => {
    const pod = withDaemonTolerations(template);
    return nodes.length === 0 ? 1 : nodes.filter((node) => eligibility(pod, node) === "wanted").length;
  };
}
