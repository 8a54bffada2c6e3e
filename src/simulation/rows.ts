// What a run tells its listener, as plain data in milliseconds, bytes and millicores.
import type { MemoryByPod } from "../cluster/kernel/kernel.js";
import type { DeletionCause } from "../cluster/store/objects.js";
import type { RankingUnit } from "../rules/eviction/signals.js";
import type { QosClass } from "../rules/qos.js";
import type { EventName } from "../scenario/event-names.js";

/** A row of events.csv, as the library returns it. Text that does not apply is empty. */
export interface SimulationEvent {
  readonly timeSeconds: number;
  readonly clock: string;
  readonly event: EventName;
  readonly reason: string;
  readonly namespace: string;
  readonly workload: string;
  readonly pod: string;
  readonly container: string;
  readonly node: string;
  readonly exitCode: number | null;
  readonly message: string;
}

/** Sent when the pod ends or is refused, or else when the run ends. A refused pod's phase is `Rejected`. */
export interface PodRow {
  readonly namespace: string;
  readonly workload: string;
  readonly pod: string;
  readonly node: string;
  readonly qos?: QosClass;
  readonly priority?: number;
  readonly phase: string;
  readonly reason: string;
  readonly createdMs: number;
  readonly startedMs?: number;
  readonly endedMs?: number;
  readonly restarts: number;
  readonly oomKills: number;
  readonly cpuRequestMillis?: number;
  /** Absent unless the whole pod is limited. */
  readonly cpuLimitMillis?: number;
  readonly memoryRequestBytes?: number;
  readonly memoryLimitBytes?: number;
  readonly memoryPeakBytes?: number;
}

export interface NodeSample {
  readonly timeMs: number;
  readonly node: string;
  readonly pool: string;
  readonly zone: string;
  /** Empty for a node that names no machine. */
  readonly machine: string;
  readonly capacityType: string;
  readonly isReady: boolean;
  readonly pods: number;
  readonly memoryCapacityBytes: number;
  readonly memoryAllocatableBytes: number;
  readonly memoryRequestedBytes: number;
  /** The node's working set: pods and `system` together. */
  readonly memoryUsedBytes: number;
  /** The highest since the last sample. */
  readonly memoryPeakBytes: number;
  readonly memoryAvailableBytes: number;
  readonly memorySystemBytes: number;
  /** The working set above which the first hard or soft memory threshold is met; absent without one. */
  readonly memoryEvictionBytes?: number;
  /** A function, because only the page asks. Call it before the run goes on. */
  readonly memoryByPod: () => MemoryByPod;
  readonly cpuCapacityMillis: number;
  readonly cpuAllocatableMillis: number;
  readonly cpuRequestedMillis: number;
  readonly cpuUsedMillis: number;
  readonly diskUsedBytes: number;
  /** The use above which the first threshold of disk space is met; absent without one. */
  readonly diskEvictionBytes?: number;
  readonly hasMemoryPressure: boolean;
  readonly hasDiskPressure: boolean;
  readonly hasPidPressure: boolean;
}

export interface WorkloadSample {
  readonly timeMs: number;
  /** Since the last sample; 0 for the first. */
  readonly intervalMs: number;
  /** Its `workloadKey`. */
  readonly key: string;
  readonly namespace: string;
  readonly workload: string;
  readonly desired: number;
  readonly ready: number;
  readonly readyMin: number;
  readonly pending: number;
  /** Absent without an autoscaler. */
  readonly maxReplicas?: number;
  /** Means over the interval. */
  readonly traffic: number;
  readonly served: number;
  readonly memoryBytes: number;
  readonly cpuUsedMillis: number;
  readonly cpuDemandMillis: number;
  /** The last four need a `serving` block. The latencies also need an attempt that is answered. */
  readonly medianLatencyMs?: number;
  readonly p99LatencyMs?: number;
  readonly backlog?: number;
  readonly retriesPerSecond?: number;
}

export interface ContainerSample {
  readonly timeMs: number;
  readonly namespace: string;
  readonly workload: string;
  readonly pod: string;
  readonly container: string;
  readonly node: string;
  readonly state: string;
  readonly qos: QosClass;
  readonly oomScoreAdj: number;
  readonly memoryBytes: number;
  readonly memoryPeakBytes: number;
  readonly cpuDemandMillis: number;
  readonly cpuUsedMillis: number;
  readonly throttledRatio: number;
  readonly restarts: number;
}

export interface CandidateRow {
  readonly namespace: string;
  readonly workload: string;
  readonly pod: string;
  /** Empty for an eviction, which ranks whole pods. */
  readonly container: string;
  readonly qos: QosClass;
  readonly priority: number;
  readonly usage: number;
  readonly request: number;
  /** For an eviction, usage - request; for an OOM kill, the kernel's badness in pages. */
  readonly score: number;
  readonly isChosen: boolean;
}

/** Sent just before the event of the death that it chose. Critical pods are not candidates for eviction. */
export interface RankingRows {
  readonly timeMs: number;
  readonly node: string;
  readonly decision: "eviction" | "oom";
  /** The signal or the scope. */
  readonly reason: string;
  readonly unit: RankingUnit;
  /** First to fall comes first. */
  readonly candidates: readonly CandidateRow[];
}

export interface CostRow {
  /** From 1. Local calendar days if the scenario has a `start`, otherwise spans of 24 hours. */
  readonly day: number;
  /** `YYYY-MM-DD`, or empty. */
  readonly date: string;
  readonly pool: string;
  readonly nodeHours: number;
  readonly cost: number;
  readonly currency: string;
}

/** Sent when a pod's deletion is asked for, which is a grace period before its `Deleted` event. */
export interface DeletionRow extends SimulationEvent {
  readonly cause: DeletionCause;
}

/** One workload's requests in one hour of the local clock. */
export interface HourRow {
  readonly caseName?: string;
  /** Negative if the run began within this hour. */
  readonly startMs: number;
  readonly clock: string;
  /** How much of the hour the run covers. */
  readonly coveredMs: number;
  readonly namespace: string;
  readonly workload: string;
  readonly offered: number;
  readonly lost: number;
}

/** One workload's part of what the nodes cost, or the part that none requested. */
export interface WorkloadCostRow {
  readonly caseName?: string;
  readonly namespace: string;
  readonly workload: string;
  readonly cost: number;
  /** Not a number if the nodes cost nothing. */
  readonly share: number;
  readonly currency: string;
}

export interface CgroupRow {
  readonly node: string;
  readonly level: "kubepods" | "burstable" | "besteffort" | "pod" | "container";
  readonly namespace: string;
  readonly pod: string;
  readonly container: string;
  readonly file: string;
  readonly value: string;
}

/** Listens and never steers. What nobody listens for is not computed. Events of the warm-up have negative times. */
export interface Listener {
  readonly event?: (event: SimulationEvent) => void;
  readonly pod?: (row: PodRow) => void;
  readonly node?: (sample: NodeSample) => void;
  readonly workload?: (sample: WorkloadSample) => void;
  readonly container?: (sample: ContainerSample) => void;
  readonly ranking?: (ranking: RankingRows) => void;
  readonly cost?: (row: CostRow) => void;
  readonly cgroup?: (row: CgroupRow) => void;
  readonly deletion?: (row: DeletionRow) => void;
  readonly hour?: (row: HourRow) => void;
  readonly workloadCost?: (row: WorkloadCostRow) => void;
}
