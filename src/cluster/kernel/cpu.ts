import type { Queue } from "../../engine/queue.js";
import type { Contention } from "./contention.js";
import { type Allocation, allocate, demandMillis } from "./cpu-allocation.js";
import type { ContainerLedger, NodeLedger, PodLedger } from "./ledgers.js";

/** Says how much CPU each container gets. It is worked out only when asked for, and in full only under contention. */
export class Cpu {
  private readonly allocations = new WeakMap<NodeLedger, Allocation & { timeMs: number; version: number }>();

  constructor(
    private readonly queue: Queue,
    private readonly contention: Contention,
  ) {}

  demandMillis({ series }: ContainerLedger): number {
    return demandMillis(series?.cpu, this.queue.nowMs);
  }

  grantedMillis(container: ContainerLedger): number {
    const allocation = this.allocationOf(container.pod.node);
    if (allocation !== undefined) return allocation.granted.get(container) ?? 0;
    return Math.min(this.demandMillis(container), container.program.cpuCapMillis);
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
    const shared = this.allocationOf(pod.node);
    let untilMs = Math.min(this.queue.tickFrom(nowMs + 1), shared?.cornerMs ?? Infinity);
    for (const { series } of pod.containers) if (series) untilMs = Math.min(untilMs, series.cpu.nextCorner(nowMs));
    return untilMs;
  }

  private allocationOf(node: NodeLedger): Allocation | undefined {
    this.contention.refresh();
    if (!node.isContended) return undefined;
    const { nowMs: timeMs } = this.queue;
    const known = this.allocations.get(node);
    if (known?.timeMs === timeMs && known.version === node.version) return known;
    const { systemMillis, granted, cornerMs } = allocate(node, timeMs, (container) => this.demandMillis(container));
    const allocation = { systemMillis, granted, cornerMs, timeMs, version: node.version };
    this.allocations.set(node, allocation);
    return allocation;
  }
}
