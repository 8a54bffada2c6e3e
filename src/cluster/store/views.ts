import type { Signal } from "../../engine/signal.js";
import type { StarvedResource } from "../../rules/eviction/signals.js";
import type { Formula } from "../../scenario/formulas/formula.js";
import type { PodSpec } from "../../scenario/objects/pod.js";
import type { Container, Node, Pod, PodRequest, Workload } from "./objects.js";

/** Admission's door, the only way to a new pod. It gives undefined for a refusal, which it has already recorded. */
export interface PodCreator {
  createPod(workload: Workload, request: PodRequest, template: PodSpec): Pod | undefined;
}

/** What metrics-server would report now. Both are 0 for a container that is not running. */
export interface MetricsView {
  workingSetBytes(container: Container): number;
  cpuUsedMillis(container: Container): number;
  /** Changes whenever one of the workload's containers starts or stops. */
  versionOf(workload: Workload): number;
  /** Over all its containers, where that is cheaper to know than each one's. */
  totalCpuMillis(workload: Workload): number | undefined;
}

/** What the kubelet can see of the kernel's books. Amounts are whole bytes, inodes or processes. */
export interface UsageView {
  nodeUsage(node: Node, resource: StarvedResource, isPodsOnly: boolean): number;
  podUsage(pod: Pod, resource: StarvedResource): number;
  containerUsage(container: Container, resource: StarvedResource): number;
  podsUsingDisk(node: Node): Pod[];
  volumeUsage(pod: Pod, name: string): number;
  /** Unless `changed` says otherwise, usage is within `most` until this time. It may well be afterwards too. */
  nodeQuietUntil(node: Node, resource: StarvedResource, isPodsOnly: boolean, most: number, fromMs: number): number;
  podDiskQuietUntil(pod: Pod, mostBytes: number, fromMs: number): number;
  readonly changed: Signal<Node>;
  /** A container has had all the CPU time of its `work`. */
  readonly workDone: Signal<Container>;
}

/** The traffic offered to a workload, and how many replicas share it. */
export interface Load {
  readonly offered: Formula;
  readonly sharers: number;
}

/** What traffic tells the kernel. */
export interface LoadView {
  loadOf(workload: Workload): Load;
  /** Its load changed, or which of its replicas are ready. */
  readonly changed: Signal<Workload>;
}

/** How many replicas' worth of load a workload's ready pods fail to serve for want of CPU, and until when. */
export interface Starvation {
  readonly replicas: number;
  readonly untilMs: number;
}

/** What the kernel tells traffic. */
export interface CpuView {
  starvationOf(workload: Workload): Starvation;
  /** That may no longer hold. */
  readonly starvationChanged: Signal<Workload>;
}

/** Within the traffic phase: loads are shared out, the kernel looks at CPU, and then traffic is served. */
export const TrafficStep = { share: 0, review: 1, serve: 2 } as const;
