import { Phase, type Queue } from "../../engine/queue.js";
import { Signal } from "../../engine/signal.js";
import { Timer } from "../../engine/timer.js";
import { CPU } from "../../rules/amounts.js";
import { BLOCK_TICKS } from "../../scenario/formulas/formula.js";
import type { Series } from "../../scenario/formulas/series.js";
import type { Cluster } from "../store/cluster.js";
import { TrafficStep } from "../store/views.js";
import type { Books } from "./books.js";
import type { Forecast } from "./forecast.js";
import type { NodeLedger, PodLedger } from "./ledgers.js";

/** No demand in this window of whole ticks is above the result. */
export function mostMillis(forecast: Forecast, cpu: Series, fromMs: number, lengthMs: number): number {
  return Math.floor(forecast.ceiling(cpu, fromMs, lengthMs) * 1000 + 0.01);
}

/** Finds the nodes whose containers may hold one another back. Elsewhere each gets what it wants, up to its own cap. */
export class Contention {
  /** Its node is contended, or was until now. */
  readonly reviewed = new Signal<PodLedger>();
  private readonly changed = new Set<NodeLedger>();
  /** Those that the bounds cannot clear for the whole run, and that are looked at a block at a time. */
  private readonly doubtful = new Set<NodeLedger>();
  private blockEndMs = -Infinity;
  private readonly queue: Queue;
  private readonly startMs: number;
  private readonly timer: Timer | undefined;

  /** Only traffic must be told at once, so without any no node is reviewed until somebody asks. */
  constructor(
    cluster: Cluster,
    books: Books,
    private readonly forecast: Forecast,
    hasTraffic: boolean,
  ) {
    this.queue = cluster.queue;
    this.startMs = 0 - this.queue.tickFrom(cluster.plan.warmupMs);
    this.timer = hasTraffic
      ? new Timer(this.queue, Phase.traffic, () => this.refreshAndWait(), TrafficStep.review)
      : undefined;
    books.changed.on((node) => {
      this.changed.add(node);
      this.timer?.soon();
    });
    books.closed.on((node) => {
      this.changed.delete(node);
      this.doubtful.delete(node);
    });
    books.podClosed.on(({ pod }) => {
      const ledger = books.pods.get(pod);
      if (ledger?.isContended) this.mark(ledger, false);
    });
  }

  /** Brings every ledger's `isContended` up to date. */
  refresh(): void {
    const { nowMs, tickMs, endMs } = this.queue;
    if (this.changed.size === 0 && nowMs < this.blockEndMs) return;
    const blockMs = tickMs * BLOCK_TICKS;
    const due = nowMs < this.blockEndMs ? this.changed : new Set([...this.changed, ...this.doubtful]);
    this.blockEndMs = (Math.floor(nowMs / blockMs) + 1) * blockMs;
    for (const node of this.changed) {
      if (this.mayContend(node, this.startMs, this.queue.tickFrom(endMs + 1) - this.startMs)) this.doubtful.add(node);
      else this.doubtful.delete(node);
    }
    for (const node of due) {
      const isContended = this.doubtful.has(node) && this.mayContend(node, this.blockEndMs - blockMs, blockMs);
      if (isContended || node.isContended) for (const pod of node.pods) this.mark(pod, isContended);
      node.isContended = isContended;
    }
    this.changed.clear();
  }

  private refreshAndWait(): void {
    this.refresh();
    if (this.doubtful.size > 0) this.timer?.by(this.blockEndMs);
  }

  private mayContend(node: NodeLedger, fromMs: number, lengthMs: number): boolean {
    const { forecast } = this;
    let nodeMillis = node.system.cpu ? mostMillis(forecast, node.system.cpu, fromMs, lengthMs) : 0;
    for (const pod of node.pods) {
      let podMillis = 0;
      for (const { series, program } of pod.containers) {
        if (series === undefined) continue;
        podMillis +=
          program.exclusiveMillis || Math.min(mostMillis(forecast, series.cpu, fromMs, lengthMs), program.cpuCapMillis);
      }
      if (podMillis > pod.cgroup.cpuQuotaMillis) return true;
      nodeMillis += podMillis;
    }
    return nodeMillis > node.node.capacity[CPU];
  }

  private mark(pod: PodLedger, isContended: boolean): void {
    pod.workload.contendedPods += Number(isContended) - Number(pod.isContended);
    pod.isContended = isContended;
    this.reviewed.emit(pod);
  }
}
