// What each query is about, so that something which was not simulated blocks only the expectations that it bears on.

import type { Query } from "../../scenario/expectations/expectation.js";
import type { QueryName } from "../../scenario/expectations/queries.js";

export type Topic =
  /** What admission and the kubelet derive from a pod's spec. */
  | "spec"
  | "allocatable"
  /** What a quota or LimitRange refuses and counts. */
  | "admission"
  /** How many pods and nodes there are, and which pod goes where. */
  | "placement"
  /** Memory, disk and process ids in use, and the deaths for want of them. */
  | "memory"
  | "cpu"
  /** What a node costs for an hour. */
  | "price"
  /** Whether pods run, are ready and serve. */
  | "health";

/** The topics that change as a run goes on. More or fewer pods can move any of them. */
export const DYNAMIC: readonly Topic[] = ["admission", "placement", "memory", "cpu", "health"];
export const EVERY_TOPIC: readonly Topic[] = ["spec", "allocatable", ...DYNAMIC];

const TOPICS: Readonly<Record<QueryName, readonly Topic[]>> = {
  qos: ["spec"],
  priority: ["spec"],
  requests: ["spec"],
  limits: ["spec"],
  oomScoreAdj: ["spec"],
  cgroup: ["spec"],
  allocatable: ["allocatable"],
  rejections: ["admission"],
  quotaUsed: ["admission"],
  pending: ["placement"],
  replicas: ["placement"],
  nodes: ["placement"],
  node: ["placement"],
  requested: ["placement"],
  preemptions: ["placement"],
  lostPods: ["placement"],
  cost: ["placement", "price"],
  message: ["admission", "placement", "memory"],
  evicted: ["memory"],
  oomKilled: ["memory"],
  evictions: ["memory"],
  oomKills: ["memory"],
  evictionRank: ["memory"],
  pressure: ["memory"],
  usage: ["memory"],
  utilization: ["memory"],
  throttled: ["cpu"],
  burstTime: ["cpu"],
  survives: ["memory", "placement", "health"],
  restarts: ["memory", "health"],
  exitCode: ["memory", "health"],
  ready: ["placement", "memory", "health"],
  status: ["placement", "memory", "health"],
  downtime: ["placement", "memory", "health"],
  availability: ["placement", "memory", "cpu", "health"],
  latency: ["placement", "cpu", "health"],
  events: DYNAMIC,
};

export function isAboutAny({ name, resource, file }: Query, topics: readonly Topic[]): boolean {
  if (file === "memory.current") return topics.includes("memory");
  const isCpuInUse = resource === "cpu" && (name === "usage" || name === "utilization");
  return isCpuInUse ? topics.includes("cpu") : TOPICS[name].some((topic) => topics.includes(topic));
}
