import type { Queue } from "../../engine/queue.js";
import { Signal } from "../../engine/signal.js";
import type { StarvedResource } from "../../rules/eviction/signals.js";
import type { UsageKey } from "../../scenario/behaviour.js";
import { ValueRange } from "../../scenario/formulas/formula.js";
import { nextCornerOf, type Series, sumAt, whole } from "../../scenario/formulas/series.js";
import type { Cluster } from "../store/cluster.js";
import type { KernelTransitions } from "../store/kernel-transitions.js";
import type { Container, Node, Pod, Workload } from "../store/objects.js";
import type { CpuShortage, CpuSupply, CpuView, LoadView, MetricsView, Starvation, UsageView } from "../store/views.js";
import { CpuAllocator } from "./cpu/allocator.js";
import { Contention } from "./cpu/contention.js";
import { demandBoundMillis } from "./cpu/demand.js";
import { CpuMeters, type CpuReading } from "./cpu/meters.js";
import { CpuSupplies, mostMillis } from "./cpu/supply.js";
import { Throttling } from "./cpu/throttling.js";
import { WorkloadCpu } from "./cpu/workload-cpu.js";
import { autoscaledWorkloads, UsageHistory } from "./history.js";
import { MemoryMonitor } from "./memory/monitor.js";
import { OomKiller } from "./memory/oom-killer.js";
import {
  containerPeaks,
  type MemoryPeaks,
  type MemorySample,
  nodePeaks,
  type PeakSources,
  podPeaks,
} from "./memory/peaks.js";
import { type MemoryByPod, UsageSamples } from "./samples.js";
import { ALLOWANCE, BoundedForecast, type Forecast } from "./usage/forecast.js";
import { containerMemorySum, podSum } from "./usage/records.js";
import { UsageTracker } from "./usage/tracker.js";

export type { CpuReading, Forecast, MemoryByPod, MemoryPeaks, MemorySample, UsageSamples };

/**
 * The Linux kernels of all nodes: what is used (`usage/`), who is killed for memory (`memory/`), and who gets CPU
 * (`cpu/`). Everything outside this folder goes through this class, and the layer check keeps it so.
 */
export class Kernel implements UsageView, MetricsView, CpuView {
  readonly changed = new Signal<Node>();
  /** One of the pod's series has been replaced. */
  readonly podChanged = new Signal<Pod>();
  readonly workDone: Signal<Container>;
  readonly startupWorkDone: Signal<Container>;
  readonly starvationChanged: Signal<Workload>;
  private readonly queue: Queue;
  private readonly forecast: Forecast;
  private readonly tracker: UsageTracker;
  private readonly contention: Contention;
  private readonly cpu: CpuAllocator;
  private readonly throttling: Throttling;
  private readonly supplies: CpuSupplies;
  private readonly meters: CpuMeters;
  private readonly workloadCpu: WorkloadCpu;
  private readonly history: UsageHistory;
  private readonly peakSources: PeakSources;

  /** Tests give a forecast that skips nothing. */
  constructor(
    cluster: Cluster,
    transitions: KernelTransitions,
    loads: LoadView,
    forecast: Forecast = new BoundedForecast(cluster.plan),
  ) {
    const { queue, plan, signals } = cluster;
    const tracker = new UsageTracker(cluster, loads);
    const autoscaled = autoscaledWorkloads(plan);
    const contention = new Contention(cluster, tracker, forecast);
    const killer = new OomKiller(cluster, transitions, tracker);
    this.queue = queue;
    this.forecast = forecast;
    this.tracker = tracker;
    this.contention = contention;
    this.cpu = new CpuAllocator(queue, contention);
    this.throttling = new Throttling(queue, tracker, loads, this.cpu);
    this.supplies = new CpuSupplies(queue, tracker, contention, this.cpu, forecast);
    this.workloadCpu = new WorkloadCpu(cluster, tracker, contention, this.cpu, forecast);
    this.meters = new CpuMeters(cluster, tracker, this.cpu, this.throttling);
    this.history = new UsageHistory(cluster, autoscaled, tracker, contention, this.cpu);
    this.peakSources = { queue, tracker, forecast, killer };
    this.workDone = this.meters.workDone;
    this.startupWorkDone = this.meters.startupWorkDone;
    this.starvationChanged = this.workloadCpu.starvationChanged;
    tracker.sumsChanged.on(({ node }) => this.changed.emit(node));
    tracker.podChanged.on(({ pod }) => this.podChanged.emit(pod));
    signals.containerBacklogChanged.on((container) => {
      const usage = tracker.ofStarted(container);
      // Only a demand above the quota counts as throttled.
      tracker.raiseCpu(usage, container.hasBacklog ? (mostMillis(usage) + 1) / 1000 : 0);
    });
    new MemoryMonitor(cluster, tracker, forecast, killer);
  }

  private total(sum: readonly Series[]): number {
    return whole(sumAt(sum, this.queue.nowMs));
  }

  /** A pod that has not started, or has ended, uses nothing. */
  private seriesOf(pod: Pod, resource: StarvedResource): Series[] {
    const usage = this.tracker.ofPod(pod);
    return usage === undefined ? [] : podSum(usage, resource);
  }

  nodeUsage(node: Node, resource: StarvedResource, isPodsOnly: boolean): number {
    return this.total(this.tracker.ofNode(node).sum(resource, isPodsOnly));
  }

  systemMemoryBytes(node: Node): number {
    return whole(this.tracker.ofNode(node).system.memory?.valueAt(this.queue.nowMs) ?? 0);
  }

  podUsage(pod: Pod, resource: StarvedResource): number {
    return this.total(this.seriesOf(pod, resource));
  }

  /** Bounds what the pod uses in a window of whole ticks, until `podChanged`. CPU is in millicores. */
  podUsageBounds(pod: Pod, resource: StarvedResource | "cpu", fromMs: number, lengthMs: number): ValueRange {
    const bounds = { low: 0, high: 0 };
    if (resource === "cpu") {
      // Its neighbours may leave a container any part of its demand.
      for (const { series, profile } of this.tracker.ofPod(pod)?.containers ?? []) {
        if (series === undefined) continue;
        bounds.high += Math.min(demandBoundMillis(this.forecast, series.cpu, fromMs, lengthMs), profile.cpuCapMillis);
      }
      return bounds;
    }
    const scratch = new ValueRange();
    for (const series of this.seriesOf(pod, resource)) {
      bounds.low += series.lowerBound(fromMs, lengthMs, scratch);
      bounds.high += series.upperBound(fromMs, lengthMs, scratch);
    }
    return { low: Math.max(0, whole(bounds.low - ALLOWANCE)), high: whole(bounds.high + ALLOWANCE) };
  }

  /** A container's page cache is cut to the room that its limit leaves. */
  containerUsage(container: Container, key: Exclude<UsageKey, "cpu">): number {
    const usage = this.tracker.ofContainer(container);
    const series = usage?.series?.[key];
    if (usage === undefined || series === undefined) return 0;
    const amount = this.total(key === "memory" ? containerMemorySum(usage) : [series]);
    if (key !== "cache") return amount;
    return Math.min(amount, usage.profile.cgroup.memoryMaxBytes - this.workingSetBytes(container));
  }

  workingSetBytes(container: Container): number {
    return this.containerUsage(container, "memory");
  }

  podsUsingDisk(node: Node): Pod[] {
    if (this.tracker.ofNode(node).sum("ephemeral-storage", true).length === 0) return [];
    return [...node.pods].filter((pod) => this.seriesOf(pod, "ephemeral-storage").length > 0);
  }

  volumeUsage(pod: Pod, name: string): number {
    const volumes = this.tracker.ofPod(pod)?.volumes ?? [];
    return this.total(volumes.flatMap(({ spec, series }) => (spec.name === name ? [series] : [])));
  }

  nodeUsageWithinUntil(
    node: Node,
    resource: StarvedResource,
    isPodsOnly: boolean,
    most: number,
    fromMs: number,
  ): number {
    return this.forecast.safeUntil(this.tracker.ofNode(node).sum(resource, isPodsOnly), most, fromMs);
  }

  podDiskWithinUntil(pod: Pod, mostBytes: number, fromMs: number): number {
    return this.forecast.safeUntil(this.seriesOf(pod, "ephemeral-storage"), mostBytes, fromMs);
  }

  /** When one of the pod's memory or CPU curves next jumps or bends. */
  nextCorner(pod: Pod): number {
    const usage = this.tracker.ofPod(pod);
    if (usage === undefined) return Infinity;
    const all = podSum(usage, "memory");
    for (const { series } of usage.containers) if (series) all.push(series.cpu);
    return nextCornerOf(all, this.queue.nowMs);
  }

  /** For a reader of every node and workload at this interval. Call it before the run. */
  trackSamples(everyMs: number): UsageSamples {
    return new UsageSamples(this.queue, this.tracker, this.contention, this.cpu, everyMs);
  }

  /** Each call gives peaks of their own, so that one reader's samples cannot affect another's. Call it before the run. */
  trackNodePeaks(): MemoryPeaks<Node> {
    return nodePeaks(this.peakSources);
  }

  trackPodPeaks(): MemoryPeaks<Pod> {
    return podPeaks(this.peakSources);
  }

  trackContainerPeaks(): MemoryPeaks<Container> {
    return containerPeaks(this.peakSources);
  }

  cpuDemandMillis(container: Container): number {
    const usage = this.tracker.ofContainer(container);
    return usage === undefined ? 0 : this.cpu.demandMillis(usage);
  }

  cpuUsedMillis(container: Container): number {
    const usage = this.tracker.ofContainer(container);
    return usage === undefined ? 0 : this.cpu.grantedMillis(usage);
  }

  reportedCpuMillis(container: Container): number {
    const usage = this.tracker.ofContainer(container);
    return usage === undefined ? 0 : this.cpu.reportedMillis(usage);
  }

  throttledRatio(container: Container): number {
    const usage = this.tracker.ofContainer(container);
    return usage === undefined ? 0 : this.throttling.throttledRatio(usage);
  }

  nodeCpuUsedMillis(node: Node): number {
    return this.cpu.nodeUsedMillis(this.tracker.ofNode(node));
  }

  totalCpuMillis(workload: Workload): number | undefined {
    return this.workloadCpu.totalMillis(workload);
  }

  runningSinceMs(container: Container, timeMs: number): number | undefined {
    return this.history.runningSinceMs(container, timeMs);
  }

  pastWorkingSetBytes(container: Container, timeMs: number): number {
    return this.history.workingSetBytes(container, timeMs);
  }

  cpuTime(container: Container, fromMs: number, toMs: number): number {
    return this.history.cpuTime(container, fromMs, toMs);
  }

  totalCpuTime(workload: Workload, fromMs: number, toMs: number): number | undefined {
    if (!this.history.isUnchangedSince(workload, fromMs)) return undefined;
    return this.workloadCpu.totalTime(workload, fromMs, toMs);
  }

  versionOf(workload: Workload): number {
    return this.tracker.ofWorkload(workload)?.version ?? 0;
  }

  starvationOf(workload: Workload): Starvation {
    return this.workloadCpu.starvationOf(workload);
  }

  shortageOf(container: Container, countsRequests: boolean): CpuShortage {
    return this.supplies.shortageOf(this.tracker.ofStarted(container), countsRequests);
  }

  supplyOf(container: Container): CpuSupply {
    return this.supplies.supplyOf(this.tracker.ofStarted(container));
  }

  worstSupplyOf(container: Container, fromMs: number, lengthMs: number): CpuSupply {
    return this.supplies.worstSupplyOf(this.tracker.ofStarted(container), fromMs, lengthMs);
  }

  /** Reports the CFS periods of a workload's containers as they pass. Call it before the run. */
  watchCpuPeriods(workload: Workload, listener: (reading: CpuReading) => void): void {
    this.meters.watch(workload, listener);
  }

  /** Reports the periods up to now that `watchCpuPeriods` has not reported yet. */
  flushCpuPeriods(workload: Workload): void {
    this.meters.flush(workload);
  }
}
