import { Phase, type Queue } from "../../engine/queue.js";
import { Signal } from "../../engine/signal.js";
import { Timer } from "../../engine/timer.js";
import { CPU } from "../../rules/amounts.js";
import { BLOCK_TICKS } from "../../scenario/formulas/formula.js";
import type { Series } from "../../scenario/formulas/series.js";
import type { Cluster } from "../store/cluster.js";
import type { Workload } from "../store/objects.js";
import { type CpuView, TrafficStep } from "../store/views.js";
import type { Books } from "./books.js";
import { type Allocation, allocate, demandMillis } from "./cpu-allocation.js";
import type { Forecast } from "./forecast.js";
import type { ContainerLedger, NodeLedger, PodLedger } from "./ledgers.js";

/** What the bounds say of one node's CPU, until a time or the node's next change. */
interface Outlook {
  version: number;
  untilMs: number;
  /** Containers may hold one another back, so only the whole tree can say what each gets. */
  isContended: boolean;
  allocation: Allocation | undefined;
  allocatedMs: number;
  readonly timer: Timer;
}

const WELL_FED = { replicas: 0, untilMs: Infinity };

/** Says how much CPU each container gets. It is worked out only when asked for, and in full only under contention. */
export class Cpu implements CpuView {
  readonly starvationChanged = new Signal<Workload>();
  private readonly outlooks = new Map<NodeLedger, Outlook>();
  private readonly queue: Queue;

  /** Only traffic needs to be told of starvation, so without any no node is ever reviewed unasked. */
  constructor(
    private readonly cluster: Cluster,
    private readonly books: Books,
    private readonly forecast: Forecast,
    private readonly hasTraffic: boolean,
  ) {
    this.queue = cluster.queue;
    books.opened.on((node) => {
      const timer = new Timer(this.queue, Phase.traffic, () => this.outlookOf(node), TrafficStep.review);
      this.outlooks.set(node, {
        version: -1,
        untilMs: 0,
        isContended: true,
        allocation: undefined,
        allocatedMs: 0,
        timer,
      });
    });
    books.closed.on((node) => this.outlooks.delete(node));
    if (hasTraffic) books.changed.on((node) => this.outlooks.get(node)?.timer.soon());
  }

  demandMillis({ series }: ContainerLedger): number {
    return demandMillis(series?.cpu, this.queue.nowMs);
  }

  grantedMillis(container: ContainerLedger, demand: number = this.demandMillis(container)): number {
    const allocation = this.allocationOf(container.pod.node);
    return allocation ? (allocation.granted.get(container) ?? 0) : Math.min(demand, container.program.cpuCapMillis);
  }

  /** How fast it can run between throttlings, if everybody else wants what they want now. */
  speedMillis(container: ContainerLedger, wantedMillis: number): number {
    const demandOf = (each: ContainerLedger): number => (each === container ? wantedMillis : this.demandMillis(each));
    return allocate(container.pod.node, this.queue.nowMs, demandOf, container).granted.get(container) ?? 0;
  }

  usedMillis(node: NodeLedger): number {
    let used = this.allocationOf(node)?.systemMillis ?? demandMillis(node.system.cpu, this.queue.nowMs);
    for (const pod of node.pods) for (const container of pod.containers) used += this.grantedMillis(container);
    return used;
  }

  /** CPU holds constant until the next tick, or the next corner of a curve that has a say in it. */
  holdsUntil(pod: PodLedger): number {
    const { nowMs } = this.queue;
    const isShared = this.outlookOf(pod.node)?.isContended;
    let untilMs = Math.min(
      this.queue.tickFrom(nowMs + 1),
      (isShared && pod.node.system.cpu?.nextCorner(nowMs)) || Infinity,
    );
    for (const { containers } of isShared ? pod.node.pods : [pod]) {
      for (const { series } of containers)
        if (series !== undefined) untilMs = Math.min(untilMs, series.cpu.nextCorner(nowMs));
    }
    return untilMs;
  }

  starvationOf(workload: Workload): { replicas: number; untilMs: number } {
    const ledger = this.books.workloads.get(workload);
    if (ledger === undefined || ledger.mayStarve === 0) return WELL_FED;
    let [replicas, untilMs] = [0, Infinity];
    for (const pod of ledger.pods) {
      if (!pod.mayStarve || !pod.pod.isReady) continue;
      let [demanded, granted] = [0, 0];
      for (const container of pod.containers) {
        const demand = this.demandMillis(container);
        demanded += demand;
        granted += this.grantedMillis(container, demand);
      }
      if (granted < demanded) replicas += 1 - granted / demanded;
      untilMs = Math.min(untilMs, this.holdsUntil(pod));
    }
    return { replicas, untilMs };
  }

  private allocationOf(node: NodeLedger): Allocation | undefined {
    const outlook = this.outlookOf(node);
    if (!outlook?.isContended) return undefined;
    const { nowMs } = this.queue;
    if (outlook.allocation === undefined || outlook.allocatedMs !== nowMs) {
      outlook.allocation = allocate(node, nowMs, (container) => this.demandMillis(container));
      outlook.allocatedMs = nowMs;
    }
    return outlook.allocation;
  }

  private outlookOf(node: NodeLedger): Outlook | undefined {
    const outlook = this.outlooks.get(node);
    if (outlook !== undefined && (outlook.version !== node.version || outlook.untilMs <= this.queue.nowMs))
      this.review(node, outlook);
    return outlook;
  }

  /** After a change it first tries to clear the whole run; failing that, it looks a block ahead. */
  private review(node: NodeLedger, outlook: Outlook): void {
    const { nowMs, tickMs, endMs } = this.queue;
    const blockMs = tickMs * BLOCK_TICKS;
    const startMs = 0 - this.queue.tickFrom(this.cluster.plan.warmupMs);
    const whole =
      outlook.version === node.version
        ? undefined
        : this.risksOf(node, startMs, this.queue.tickFrom(endMs + 1) - startMs);
    const isClear = whole !== undefined && !whole.isContended && whole.capped.size === 0;
    const fromMs = Math.floor(nowMs / blockMs) * blockMs;
    const { isContended, capped } = isClear ? whole : this.risksOf(node, fromMs, blockMs);
    outlook.version = node.version;
    outlook.untilMs = isClear ? Infinity : fromMs + blockMs;
    outlook.isContended = isContended;
    outlook.allocation = undefined;
    if (!this.hasTraffic) return;
    outlook.timer.set(outlook.untilMs);
    for (const pod of node.pods) this.mark(pod, isContended || capped.has(pod));
  }

  private risksOf(
    node: NodeLedger,
    fromMs: number,
    lengthMs: number,
  ): { isContended: boolean; capped: Set<PodLedger> } {
    const most = (cpu: Series | undefined): number =>
      cpu ? Math.floor(this.forecast.ceiling(cpu, fromMs, lengthMs) * 1000 + 0.01) : 0;
    const capped = new Set<PodLedger>();
    let [nodeMillis, isContended] = [most(node.system.cpu), false];
    for (const pod of node.pods) {
      let podMillis = 0;
      for (const { series, program } of pod.containers) {
        if (series === undefined) continue;
        const millis = most(series.cpu);
        if (millis > program.cpuCapMillis) capped.add(pod);
        podMillis += program.exclusiveMillis || Math.min(millis, program.cpuCapMillis);
      }
      nodeMillis += podMillis;
      isContended ||= podMillis > pod.cgroup.cpuQuotaMillis;
    }
    return { isContended: isContended || nodeMillis > node.node.capacity[CPU], capped };
  }

  private mark(pod: PodLedger, mayStarve: boolean): void {
    if (!mayStarve && !pod.mayStarve) return;
    const { workload } = pod.pod;
    const ledger = this.books.workloads.get(workload);
    if (ledger !== undefined) ledger.mayStarve += Number(mayStarve) - Number(pod.mayStarve);
    pod.mayStarve = mayStarve;
    this.starvationChanged.emit(workload);
  }
}
