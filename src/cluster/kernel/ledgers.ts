// The kernel's books: for each node, pod and container, the series of what it uses.
import type { StarvedResource } from "../../rules/eviction/signals.js";
import type { Cgroup } from "../../rules/kernel/cgroups.js";
import type { UsageKey } from "../../scenario/behaviour.js";
import type { Formula } from "../../scenario/formulas/formula.js";
import type { Series } from "../../scenario/formulas/series.js";
import type { NodeSpec } from "../../scenario/objects/node.js";
import type { EmptyDir, PodSpec } from "../../scenario/objects/pod.js";
import type { Container, Node, Pod } from "../store/objects.js";
import type { Program } from "./programs.js";

/** The highest value of a sum of series, brought up to date just before anything in it changes. */
export interface Peak {
  untilMs: number;
  bytes: number;
}

/** `shield` is the page cache that `memory.min` keeps from being reclaimed for others. */
export type SeriesKey = UsageKey | "shield";
export type SeriesSet = Partial<Record<SeriesKey, Series>>;

export interface ContainerLedger {
  readonly container: Container;
  readonly pod: PodLedger;
  program: Program;
  /** Present while it runs. */
  series: (SeriesSet & Record<"memory" | "cpu", Series>) | undefined;
  /** While `memory.high` holds it back: what it would use otherwise. */
  unthrottled: Series | undefined;
  processes: number;
  readonly peak: Peak | undefined;
}

export interface VolumeLedger {
  readonly spec: EmptyDir;
  readonly series: Series;
}

export interface PodLedger {
  readonly pod: Pod;
  readonly node: NodeLedger;
  readonly workload: WorkloadLedger;
  readonly cgroup: Cgroup;
  containers: readonly ContainerLedger[];
  volumes: readonly VolumeLedger[];
  readonly peak: Peak | undefined;
  /** How many share the traffic with it; Infinity while it gets none. */
  sharers: number;
  /** Its own limits need no look before this. */
  safeUntilMs: number;
  /** As its node was at the last review. */
  isContended: boolean;
}

type Sums = Partial<Record<StarvedResource | "resident", readonly Series[]>>;

export class NodeLedger {
  readonly pods = new Set<PodLedger>();
  /** What `system` was made from. */
  spec: NodeSpec | undefined;
  system: SeriesSet = {};
  /** Counts changes, so that what was worked out for an earlier state is not used. */
  version = 0;
  safeUntilMs = -Infinity;
  /** Its containers may hold one another back, so only the whole cgroup tree can say what CPU each gets. */
  isContended = false;
  /** For each series changed since the node was last settled, what it was until then. */
  private readonly before = new Map<Series, Series>();
  private podSums: Sums | undefined;
  private nodeSums: Sums | undefined;

  constructor(
    readonly node: Node,
    readonly peak: Peak | undefined,
  ) {}

  markChanged(): void {
    this.version++;
    this.safeUntilMs = -Infinity;
    this.podSums = this.nodeSums = undefined;
  }

  /** A series that takes over from another, or from itself before a change, climbs from where that one stood. */
  succeed(series: Series, earlier: Series | undefined): void {
    if (earlier === undefined) return;
    const first = this.before.get(earlier) ?? (earlier === series ? series.withFormula(series.formula) : earlier);
    this.before.set(series, first);
  }

  /** The instant's climbs are over. */
  markSettled(): void {
    if (this.before.size > 0) this.before.clear();
  }

  valueBefore(series: Series, nowMs: number): number {
    const earlier = this.before.get(series) ?? series;
    return earlier.originMs >= nowMs ? 0 : earlier.valueAt(nowMs - 1);
  }

  /** The series that add up to the node's use of a resource. `resident` is the memory that cannot be reclaimed. */
  sum(resource: StarvedResource | "resident", isPodsOnly: boolean): readonly Series[] {
    this.podSums ??= {};
    this.nodeSums ??= {};
    const known = isPodsOnly ? this.podSums : this.nodeSums;
    let sum = known[resource];
    if (sum === undefined) {
      const all: Series[] = [];
      for (const pod of this.pods) collect(pod, resource, all);
      const system = isPodsOnly ? undefined : this.system[resource === "resident" ? "memory" : resource];
      if (system !== undefined) all.push(system);
      // The same array lets the kernel and the kubelet share one forecast.
      const same = resource === "resident" ? this.sum("memory", isPodsOnly) : undefined;
      sum = same?.length === all.length ? same : all;
      known[resource] = sum;
    }
    return sum;
  }
}

export function collect(pod: PodLedger, resource: StarvedResource | "resident", into: Series[] = []): Series[] {
  const key = resource === "resident" ? "memory" : resource;
  for (const { series } of pod.containers) {
    const own = series?.[key];
    if (own !== undefined) into.push(own);
    if (resource === "resident" && series?.shield !== undefined) into.push(series.shield);
  }
  for (const { spec, series } of pod.volumes)
    if (key === (spec.inMemory ? "memory" : "ephemeral-storage")) into.push(series);
  return into;
}

/** Files in memory are charged to the container that writes them, taken to be the first regular one. */
export function chargedTo(ledger: ContainerLedger): Series[] {
  const { pod, series } = ledger;
  if (series === undefined) return [];
  if (pod.volumes.length === 0 || pod.containers.find(({ container }) => container.spec.role === "app") !== ledger)
    return [series.memory];
  return [series.memory, ...pod.volumes.flatMap((volume) => (volume.spec.inMemory ? [volume.series] : []))];
}

/** The running pods of one workload, and what their series were made from. */
export interface WorkloadLedger {
  readonly pods: Set<PodLedger>;
  template: PodSpec;
  offered: Formula;
  followsLoad: boolean;
  /** Counts the changes to its pods' series. */
  version: number;
  contendedPods: number;
}
