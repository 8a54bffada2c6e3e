import type { Queue } from "../../engine/queue.js";
import { Signal } from "../../engine/signal.js";
import { BLOCK_TICKS } from "../../scenario/formulas/formula.js";
import type { Cluster } from "../store/cluster.js";
import type { Workload } from "../store/objects.js";
import type { CpuView, Starvation } from "../store/views.js";
import type { Books } from "./books.js";
import type { Contention } from "./contention.js";
import type { Cpu } from "./cpu.js";
import type { Forecast } from "./forecast.js";
import type { WorkloadLedger } from "./ledgers.js";
import { Roster } from "./roster.js";

/** Starvation is ruled out for this many blocks at a time where it can be, and otherwise for one. */
const LOOKAHEAD_BLOCKS = [1024, 8, 1];

/** The CPU of whole workloads: the load that goes unserved for want of it, and the total that an autoscaler reads. */
export class WorkloadCpu implements CpuView {
  readonly starvationChanged = new Signal<Workload>();
  /** By workload id. */
  private readonly rosters: (Roster | undefined)[];
  private readonly queue: Queue;

  constructor(
    cluster: Cluster,
    private readonly books: Books,
    private readonly contention: Contention,
    private readonly cpu: Cpu,
    private readonly forecast: Forecast,
  ) {
    this.queue = cluster.queue;
    this.rosters = Array.from(cluster.workloads, () => undefined);
    for (const signal of [contention.reviewed, books.podChanged])
      signal.on(({ pod }) => this.starvationChanged.emit(pod.workload));
    cluster.signals.podReadyChanged.on(({ workload }) => {
      this.rosters[workload.id] = undefined;
    });
  }

  /** Undefined under contention, when its containers must be taken one by one. */
  private rosterOf(workload: Workload, ledger: WorkloadLedger): Roster | undefined {
    this.contention.refresh();
    if (ledger.contendedPods > 0) return undefined;
    if (this.rosters[workload.id]?.version !== ledger.version) this.rosters[workload.id] = new Roster(ledger);
    return this.rosters[workload.id];
  }

  totalMillis(workload: Workload): number | undefined {
    const { nowMs, tickMs } = this.queue;
    const ledger = this.books.workloads.get(workload);
    const roster = ledger && this.rosterOf(workload, ledger);
    const ticks = roster?.ticksAt(nowMs, tickMs);
    return ticks && roster?.totals[((nowMs - ticks.firstMs) / tickMs) | 0];
  }

  starvationOf(workload: Workload): Starvation {
    const { nowMs, tickMs } = this.queue;
    const ledger = this.books.workloads.get(workload);
    if (ledger === undefined) return { replicas: 0, untilMs: Infinity };
    const roster = this.rosterOf(workload, ledger);
    if (roster === undefined) return this.starvationNow(ledger);
    for (const blocks of roster.isFilledAt(nowMs) ? [] : LOOKAHEAD_BLOCKS) {
      const lengthMs = blocks * BLOCK_TICKS * tickMs;
      const fromMs = Math.floor(nowMs / lengthMs) * lengthMs;
      if (!roster.mayReachCap(this.forecast, fromMs, lengthMs)) return { replicas: 0, untilMs: fromMs + lengthMs };
    }
    const ticks = roster.ticksAt(nowMs, tickMs);
    if (ticks === undefined) return this.starvationNow(ledger);
    const { losses } = roster;
    const index = ((nowMs - ticks.firstMs) / tickMs) | 0;
    let next = index + 1;
    while (next < ticks.count && losses[next] === losses[index]) next++;
    return { replicas: losses[index], untilMs: ticks.firstMs + next * tickMs };
  }

  private starvationNow({ pods }: WorkloadLedger): Starvation {
    let replicas = 0;
    let untilMs = Infinity;
    for (const pod of pods) {
      if (!pod.pod.isReady) continue;
      let demanded = 0;
      let granted = 0;
      for (const container of pod.containers) {
        demanded += this.cpu.demandMillis(container);
        granted += this.cpu.grantedMillis(container);
      }
      if (granted < demanded) replicas += 1 - granted / demanded;
      untilMs = Math.min(untilMs, this.cpu.holdsUntil(pod));
    }
    return { replicas, untilMs };
  }
}
