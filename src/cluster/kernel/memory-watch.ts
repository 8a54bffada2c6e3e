import { Phase } from "../../engine/queue.js";
import { Timer } from "../../engine/timer.js";
import { throttledGrowth } from "../../rules/kernel/memory-high.js";
import { combined } from "../../scenario/formulas/compile.js";
import { Points } from "../../scenario/formulas/leaves.js";
import type { Cluster } from "../store/cluster.js";
import type { KernelTransitions } from "../store/kernel-transitions.js";
import type { Books } from "./books.js";
import { ALLOWANCE, type Forecast } from "./forecast.js";
import type { ContainerLedger, NodeLedger, PodLedger } from "./ledgers.js";
import { OomKiller } from "./oom-killer.js";
import { type Scope, scopesOfNode, scopesOfPod } from "./scopes.js";

/** The kernel does not poll: each node sleeps until the first millisecond at which a limit could be crossed. */
export class MemoryWatch {
  private readonly timers = new Map<NodeLedger, Timer>();
  private readonly killer: OomKiller;

  constructor(
    private readonly cluster: Cluster,
    transitions: KernelTransitions,
    private readonly books: Books,
    private readonly forecast: Forecast,
  ) {
    this.killer = new OomKiller(cluster, transitions, books.peaks, (container) => books.killProcess(container));
    books.opened.on((node) =>
      this.timers.set(node, new Timer(cluster.queue, Phase.kernel, () => this.look(node), node.node.id)),
    );
    books.closed.on((node) => this.timers.delete(node));
    books.changed.on((node) => this.timers.get(node)?.soon());
  }

  private look(node: NodeLedger): void {
    const { nowMs } = this.cluster.queue;
    if (node.node.config.memoryThrottlingFactor !== undefined) {
      for (const pod of this.suspectsOn(node)) for (const container of pod.containers) this.throttle(container);
    }
    let nextMs = this.foresee(node, nowMs);
    if (nextMs <= nowMs) {
      this.killer.settle(node, this.suspectsOn(node));
      nextMs = this.foresee(node, nowMs + 1);
    }
    node.markSettled();
    this.timers.get(node)?.set(nextMs);
  }

  private suspectsOn(node: NodeLedger): PodLedger[] {
    return [...node.pods].filter(({ safeUntilMs }) => safeUntilMs <= this.cluster.queue.nowMs);
  }

  /** Renews the forecasts that have run out, and gives the first time at which any limit on the node may be crossed. */
  private foresee(node: NodeLedger, fromMs: number): number {
    const { nowMs } = this.cluster.queue;
    const hasMemoryQos = node.node.config.memoryThrottlingFactor !== undefined;
    if (node.safeUntilMs <= nowMs) node.safeUntilMs = this.safeUntil(scopesOfNode(node), fromMs);
    let nextMs = node.safeUntilMs;
    for (const pod of node.pods) {
      if (pod.safeUntilMs <= nowMs) {
        pod.safeUntilMs = this.safeUntil(scopesOfPod(pod), fromMs);
        if (hasMemoryQos) pod.safeUntilMs = Math.min(pod.safeUntilMs, this.unthrottledUntil(pod));
      }
      nextMs = Math.min(nextMs, pod.safeUntilMs);
    }
    return nextMs;
  }

  private safeUntil(scopes: readonly Scope[], fromMs: number): number {
    let untilMs = Infinity;
    for (const { sum, limitBytes } of scopes)
      untilMs = Math.min(untilMs, this.forecast.safeUntil(sum, limitBytes, fromMs));
    return untilMs;
  }

  /** Above `memory.high` growth is slowed, until a tick finds the demand back below it. */
  private throttle(container: ContainerLedger): void {
    const { series, unthrottled, program } = container;
    const { nowMs, endMs, tickMs } = this.cluster.queue;
    const highBytes = program.cgroup.memoryHighBytes;
    if (series === undefined || highBytes === Infinity) return;
    const isAbove = (unthrottled ?? series.memory).valueAt(nowMs) > highBytes + ALLOWANCE;
    if (unthrottled === undefined && isAbove) {
      this.books.holdBack(
        container,
        combined("min", series.memory.formula, new Points(throttledGrowth(highBytes, nowMs, endMs))),
      );
    } else if (unthrottled !== undefined && !isAbove && nowMs % tickMs === 0) this.books.holdBack(container, undefined);
  }

  private unthrottledUntil({ containers }: PodLedger): number {
    const { queue } = this.cluster;
    const times = containers.map(({ series, unthrottled, program: { cgroup } }) => {
      if (series === undefined || cgroup.memoryHighBytes === Infinity) return Infinity;
      return unthrottled
        ? queue.tickFrom(queue.nowMs + 1)
        : this.forecast.safeUntil([series.memory], cgroup.memoryHighBytes, queue.nowMs + 1);
    });
    return Math.min(...times);
  }
}
