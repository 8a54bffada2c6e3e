import type { Queue } from "../../engine/queue.js";
import type { Contention } from "./contention.js";
import { CpuTree, demandMillis } from "./cpu-tree.js";
import type { ContainerLedger, NodeLedger, PodLedger } from "./ledgers.js";

/** Says how much CPU each container gets. It is worked out only when asked for, and in full only under contention. */
export class Cpu {
  private readonly trees = new WeakMap<NodeLedger, CpuTree>();

  constructor(
    private readonly queue: Queue,
    private readonly contention: Contention,
  ) {}

  demandMillis({ series }: ContainerLedger): number {
    return demandMillis(series?.cpu, this.queue.nowMs);
  }

  grantedMillis(container: ContainerLedger): number {
    const tree = this.treeOf(container.pod.node);
    if (tree !== undefined) return tree.grantedMillis(container);
    return Math.min(this.demandMillis(container), container.program.cpuCapMillis);
  }

  /** How fast it can run between throttlings, if everybody else wants what they want now. */
  speedMillis(container: ContainerLedger, wantedMillis: number): number {
    return new CpuTree(container.pod.node, container)
      .share(this.queue.nowMs, Infinity, wantedMillis)
      .grantedMillis(container);
  }

  usedMillis(node: NodeLedger): number {
    let used = this.treeOf(node)?.systemMillis ?? demandMillis(node.system.cpu, this.queue.nowMs);
    for (const pod of node.pods) for (const container of pod.containers) used += this.grantedMillis(container);
    return used;
  }

  /** CPU holds constant until the next tick, or the next corner of a curve that has a say in it. */
  holdsUntil(pod: PodLedger): number {
    const { nowMs } = this.queue;
    const tree = this.treeOf(pod.node);
    if (tree !== undefined) return tree.untilMs;
    let untilMs = this.queue.tickFrom(nowMs + 1);
    for (const { series } of pod.containers) if (series) untilMs = Math.min(untilMs, series.cpu.nextCorner(nowMs));
    return untilMs;
  }

  private treeOf(node: NodeLedger): CpuTree | undefined {
    this.contention.refresh();
    if (!node.isContended) return undefined;
    const { nowMs } = this.queue;
    let tree = this.trees.get(node);
    if (tree?.version !== node.version) {
      tree = new CpuTree(node);
      this.trees.set(node, tree);
    }
    return nowMs < tree.untilMs ? tree : tree.share(nowMs, this.queue.tickFrom(nowMs + 1));
  }
}
