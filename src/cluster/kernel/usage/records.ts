// The series of what each node, pod and container uses. Only `UsageTracker` changes these records.
import { invariant } from "../../../engine/invariant.js";
import type { StarvedResource } from "../../../rules/eviction/signals.js";
import type { Cgroup } from "../../../rules/kernel/cgroups.js";
import type { Formula } from "../../../scenario/formulas/formula.js";
import type { Series } from "../../../scenario/formulas/series.js";
import type { NodeSpec } from "../../../scenario/objects/node.js";
import type { EmptyDir, PodSpec } from "../../../scenario/objects/pod.js";
import type { Container, Node, Pod } from "../../store/objects.js";
import type { ContainerSeries, SeriesSet, UsageProfile } from "./profiles.js";

/** `resident` is the memory that cannot be reclaimed: the working set, and the cache that `memory.min` protects. */
export type SummedResource = StarvedResource | "resident";

export interface ContainerUsage {
  readonly container: Container;
  readonly pod: PodUsage;
  readonly profile: UsageProfile;
  /** Present while the container runs. */
  readonly series: ContainerSeries | undefined;
  /** Present while `memory.high` slows the container: the memory that it would use otherwise. */
  readonly unthrottledMemory: Series | undefined;
  /** The CPU that the container wants at least, while it starts or works off a backlog. Otherwise it is 0. */
  readonly leastCores: number;
  /** Present while `leastCores` raises the container's demand: the demand that it would have otherwise. */
  readonly unraisedCpu: Series | undefined;
  readonly processes: number;
}

export interface VolumeUsage {
  readonly spec: EmptyDir;
  readonly series: Series;
}

/** A pod has a record from the start of its first container until its end. */
export interface PodUsage {
  readonly pod: Pod;
  readonly node: NodeUsage;
  readonly workload: WorkloadUsage;
  readonly cgroup: Cgroup;
  readonly containers: readonly ContainerUsage[];
  readonly volumes: readonly VolumeUsage[];
  /** What the pod's series divide the workload's traffic by. It is Infinity while the pod gets none. */
  readonly readyReplicas: number;
}

/** The started pods of one workload, and what their series were made from. */
export interface WorkloadUsage {
  readonly pods: ReadonlySet<PodUsage>;
  readonly template: PodSpec;
  readonly offered: Formula;
  readonly followsLoad: boolean;
  /** Whether any of its containers has ever had a cap on its CPU. */
  readonly hasCpuCap: boolean;
  /** Rises with every change to a series of its pods, so that a cache can tell that it is stale. */
  readonly version: number;
}

type Sums = Partial<Record<SummedResource, readonly Series[]>>;

export class NodeUsage {
  readonly pods: ReadonlySet<PodUsage> = new Set();
  /** The spec that `system` was made from. */
  readonly spec: NodeSpec | undefined = undefined;
  readonly system: SeriesSet = {};
  /** Rises with every change to a series on the node, so that a cache can tell that it is stale. */
  readonly version: number = 0;
  /** Whether `memory.min` has ever protected the page cache of a container here. */
  readonly hasProtectedCache: boolean = false;
  private podSums: Sums = {};
  private nodeSums: Sums = {};

  constructor(readonly node: Node) {}

  /** The series that add up to the node's use of a resource. It is the same array until one of them changes. */
  sum(resource: SummedResource, isPodsOnly: boolean): readonly Series[] {
    const sums = isPodsOnly ? this.podSums : this.nodeSums;
    sums[resource] ??= this.collect(resource, isPodsOnly);
    return sums[resource];
  }

  forgetSums(): void {
    this.podSums = {};
    this.nodeSums = {};
  }

  private collect(resource: SummedResource, isPodsOnly: boolean): readonly Series[] {
    // The forecast caches by array, so the kernel and the kubelet share its work if they are given the same one.
    if (resource === "resident" && !this.hasProtectedCache) return this.sum("memory", isPodsOnly);
    const all: Series[] = [];
    for (const pod of this.pods) podSum(pod, resource, all);
    const system = isPodsOnly ? undefined : this.system[resource === "resident" ? "memory" : resource];
    if (system !== undefined) all.push(system);
    return all;
  }
}

/** The series that add up to a pod's use of a resource. */
export function podSum(pod: PodUsage, resource: SummedResource, into: Series[] = []): Series[] {
  const key = resource === "resident" ? "memory" : resource;
  for (const { series } of pod.containers) {
    const own = series?.[key];
    if (own !== undefined) into.push(own);
    if (resource === "resident" && series?.protectedCache !== undefined) into.push(series.protectedCache);
  }
  for (const { spec, series } of pod.volumes)
    if (key === (spec.inMemory ? "memory" : "ephemeral-storage")) into.push(series);
  return into;
}

/** The memory charged to a container. Files in memory are charged to their writer, taken to be the first regular one. */
export function containerMemorySum(usage: ContainerUsage): Series[] {
  const { pod, series } = usage;
  if (series === undefined) return [];
  if (pod.volumes.length === 0 || pod.containers.find(({ container }) => container.spec.role === "app") !== usage)
    return [series.memory];
  return [series.memory, ...pod.volumes.flatMap((volume) => (volume.spec.inMemory ? [volume.series] : []))];
}

/** A running container's demand as the scenario gives it. */
export function ownCpuOf({ series, unraisedCpu }: ContainerUsage): Series {
  invariant(series, "only a running container is asked for its demand");
  return unraisedCpu ?? series.cpu;
}

export function isRunning({ series }: ContainerUsage): boolean {
  return series !== undefined;
}

export function hasRunningContainer({ pods }: NodeUsage): boolean {
  for (const { containers } of pods) if (containers.some(isRunning)) return true;
  return false;
}
