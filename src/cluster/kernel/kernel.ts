import type { Queue } from "../../engine/queue.js";
import { Signal } from "../../engine/signal.js";
import type { StarvedResource } from "../../rules/eviction/signals.js";
import type { UsageKey } from "../../scenario/behaviour.js";
import { type Series, whole } from "../../scenario/formulas/series.js";
import type { Cluster } from "../store/cluster.js";
import type { KernelTransitions } from "../store/kernel-transitions.js";
import type { Container, Node, Pod, Workload } from "../store/objects.js";
import type { LoadView, MetricsView, UsageView } from "../store/views.js";
import { Books } from "./books.js";
import { Contention } from "./contention.js";
import { Cpu } from "./cpu.js";
import { type Forecast, sumAt } from "./forecast.js";
import { chargedTo, collect } from "./ledgers.js";
import { MemoryWatch } from "./memory-watch.js";
import { Meters } from "./meters.js";
import { Peaks, type WantedPeaks } from "./peaks.js";
import { WorkloadCpu } from "./workload-cpu.js";

export interface KernelOptions {
  readonly forecast: Forecast;
  readonly peaks: WantedPeaks;
  readonly hasTraffic: boolean;
}

/** The kernel owns usage. This is its front: it puts the parts together, and answers in the store's own objects. */
export class Kernel implements UsageView, MetricsView {
  readonly changed = new Signal<Node>();
  readonly workDone: Signal<Container>;
  readonly books: Books;
  readonly cpu: Cpu;
  readonly meters: Meters;
  readonly workloadCpu: WorkloadCpu;
  private readonly forecast: Forecast;
  private readonly queue: Queue;

  constructor(
    cluster: Cluster,
    transitions: KernelTransitions,
    loads: LoadView,
    { forecast, peaks, hasTraffic }: KernelOptions,
  ) {
    this.forecast = forecast;
    this.queue = cluster.queue;
    this.books = new Books(cluster, loads, new Peaks(cluster.queue, forecast, peaks));
    const contention = new Contention(cluster, this.books, forecast, hasTraffic);
    this.cpu = new Cpu(cluster.queue, contention);
    this.workloadCpu = new WorkloadCpu(cluster, this.books, contention, this.cpu, forecast);
    this.meters = new Meters(cluster, this.books, this.cpu);
    this.workDone = this.meters.workDone;
    this.books.changed.on(({ node }) => this.changed.emit(node));
    new MemoryWatch(cluster, transitions, this.books, forecast);
  }

  private total(sum: readonly Series[] | undefined): number {
    return sum === undefined ? 0 : whole(sumAt(sum, this.queue.nowMs));
  }

  private seriesOf(pod: Pod, resource: StarvedResource): Series[] {
    const ledger = this.books.pods.get(pod);
    return ledger === undefined ? [] : collect(ledger, resource);
  }

  nodeUsage(node: Node, resource: StarvedResource, isPodsOnly: boolean): number {
    return this.total(this.books.nodes.get(node)?.sum(resource, isPodsOnly));
  }

  podUsage(pod: Pod, resource: StarvedResource): number {
    return this.total(this.seriesOf(pod, resource));
  }

  /** Its page cache is what its limit leaves room for. */
  containerUsage(container: Container, key: Exclude<UsageKey, "cpu">): number {
    const ledger = this.books.containers.get(container);
    const series = ledger?.series?.[key];
    if (ledger === undefined || series === undefined) return 0;
    const amount = this.total(key === "memory" ? chargedTo(ledger) : [series]);
    return key === "cache"
      ? Math.min(amount, ledger.program.cgroup.memoryMaxBytes - this.workingSetBytes(container))
      : amount;
  }

  podsUsingDisk(node: Node): Pod[] {
    if (!this.books.nodes.get(node)?.sum("ephemeral-storage", true).length) return [];
    return [...node.pods].filter((pod) => this.seriesOf(pod, "ephemeral-storage").length > 0);
  }

  volumeUsage(pod: Pod, name: string): number {
    return this.total(
      this.books.pods.get(pod)?.volumes.flatMap(({ spec, series }) => (spec.name === name ? [series] : [])),
    );
  }

  nodeQuietUntil(node: Node, resource: StarvedResource, isPodsOnly: boolean, most: number, fromMs: number): number {
    return this.forecast.safeUntil(this.books.nodes.get(node)?.sum(resource, isPodsOnly) ?? [], most, fromMs);
  }

  podDiskQuietUntil(pod: Pod, mostBytes: number, fromMs: number): number {
    return this.forecast.safeUntil(this.seriesOf(pod, "ephemeral-storage"), mostBytes, fromMs);
  }

  workingSetBytes(container: Container): number {
    return this.containerUsage(container, "memory");
  }

  cpuUsedMillis(container: Container): number {
    const ledger = this.books.containers.get(container);
    return ledger === undefined ? 0 : this.cpu.grantedMillis(ledger);
  }

  versionOf(workload: Workload): number {
    return this.books.workloads.get(workload)?.version ?? 0;
  }

  totalCpuMillis(workload: Workload): number | undefined {
    return this.workloadCpu.totalMillis(workload);
  }

  nodeCpuUsedMillis(node: Node): number {
    const ledger = this.books.nodes.get(node);
    return ledger === undefined ? 0 : this.cpu.usedMillis(ledger);
  }

  /** When one of the pod's memory or CPU curves next jumps or bends. */
  nextCorner(pod: Pod): number {
    const cpus = this.books.pods.get(pod)?.containers.flatMap(({ series }) => series?.cpu ?? []) ?? [];
    return Math.min(...[...this.seriesOf(pod, "memory"), ...cpus].map((series) => series.nextCorner(this.queue.nowMs)));
  }
}
