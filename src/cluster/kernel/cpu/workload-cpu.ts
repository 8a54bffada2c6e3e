import type { Queue } from "../../../engine/queue.js";
import { Signal } from "../../../engine/signal.js";
import { BLOCK_TICKS } from "../../../scenario/formulas/formula.js";
import type { Cluster } from "../../store/cluster.js";
import type { Container, Workload } from "../../store/objects.js";
import type { Starvation } from "../../store/views.js";
import type { Forecast } from "../usage/forecast.js";
import type { WorkloadUsage } from "../usage/records.js";
import type { UsageTracker } from "../usage/tracker.js";
import type { CpuAllocator } from "./allocator.js";
import type { Contention } from "./contention.js";
import { unservedFraction } from "./demand.js";
import { BatchScratch, WorkloadCpuBatch } from "./workload-batch.js";

/** The lengths of window, in blocks, for which the bounds are asked to rule starvation out. The longest is tried first. */
const LOOKAHEAD_BLOCKS = [1024, 8, 1];

const NONE: readonly Container[] = [];

/** The CPU of whole workloads: the load that goes unserved for want of it, and the total that an autoscaler reads. */
export class WorkloadCpu {
  readonly starvationChanged = new Signal<Workload>();
  /** By workload id. A batch is stale when its workload's version has risen, or a pod's readiness has changed. */
  private readonly batches: (WorkloadCpuBatch | undefined)[];
  private readonly scratch = new BatchScratch();
  private readonly queue: Queue;

  constructor(
    cluster: Cluster,
    private readonly tracker: UsageTracker,
    private readonly contention: Contention,
    private readonly cpu: CpuAllocator,
    private readonly forecast: Forecast,
  ) {
    this.queue = cluster.queue;
    this.batches = Array.from(cluster.workloads, () => undefined);
    for (const signal of [contention.podReviewed, tracker.podChanged])
      signal.on(({ pod }) => this.starvationChanged.emit(pod.workload));
    cluster.signals.podReadyChanged.on(({ workload }) => {
      const batch = this.batches[workload.id];
      if (batch) batch.version = Number.NaN;
    });
  }

  /** Undefined under contention, when the containers must be taken one by one. */
  private batchOf({ id }: Workload, usage: WorkloadUsage): WorkloadCpuBatch | undefined {
    if (this.contention.hasContendedPod(usage)) return undefined;
    const batch = this.batches[id];
    if (batch?.version !== usage.version) this.batches[id] = new WorkloadCpuBatch(usage, this.scratch, batch);
    return this.batches[id];
  }

  totalMillis(workload: Workload): number | undefined {
    const { nowMs, tickMs } = this.queue;
    const usage = this.tracker.ofWorkload(workload);
    const batch = usage && this.batchOf(workload, usage);
    const ticks = batch?.computeAt(nowMs, tickMs);
    return ticks && batch?.totalMillis[((nowMs - ticks.firstMs) / tickMs) | 0];
  }

  /** The CPU time of a recent span in which the workload's series have not changed. */
  totalTime(workload: Workload, fromMs: number, toMs: number): number | undefined {
    const usage = this.tracker.ofWorkload(workload);
    const batch = usage && this.batchOf(workload, usage);
    let sum = 0;
    for (let timeMs = fromMs; timeMs < toMs; ) {
      const millis = batch?.recentTotalMillis(timeMs, this.queue.tickMs);
      if (millis === undefined) return undefined;
      const nextMs = Math.min(toMs, this.queue.tickFrom(timeMs + 1));
      sum += millis * (nextMs - timeMs);
      timeMs = nextMs;
    }
    return sum;
  }

  /** Tries three ways that give the same answer, cheapest first: the bounds, a batch of ticks, and pod by pod. */
  starvationOf(workload: Workload): Starvation {
    const usage = this.tracker.ofWorkload(workload);
    if (usage === undefined || !(usage.hasCpuCap || this.contention.hasContendedPod(usage)))
      return { replicas: 0, probed: NONE, untilMs: Infinity };
    const batch = this.batchOf(workload, usage);
    return (batch && (this.starvationByBounds(batch) ?? this.starvationByBatch(batch))) ?? this.starvationByPod(usage);
  }

  private starvationByBounds(batch: WorkloadCpuBatch): Starvation | undefined {
    const { nowMs, tickMs } = this.queue;
    if (batch.isComputedAt(nowMs)) return undefined;
    for (const blocks of LOOKAHEAD_BLOCKS) {
      const lengthMs = blocks * BLOCK_TICKS * tickMs;
      const fromMs = Math.floor(nowMs / lengthMs) * lengthMs;
      if (!batch.mayExceedCap(this.forecast, fromMs, lengthMs))
        return { replicas: 0, probed: NONE, untilMs: fromMs + lengthMs };
    }
    return undefined;
  }

  private starvationByBatch(batch: WorkloadCpuBatch): Starvation | undefined {
    const { nowMs, tickMs } = this.queue;
    const ticks = batch.computeAt(nowMs, tickMs);
    if (ticks === undefined) return undefined;
    const { starvedReplicas, starvedProbed } = batch;
    const index = ((nowMs - ticks.firstMs) / tickMs) | 0;
    let next = index + 1;
    while (next < ticks.count && starvedReplicas[next] === starvedReplicas[index] && !starvedProbed[next]) next++;
    return {
      replicas: starvedReplicas[index],
      probed: starvedProbed[index] ?? NONE,
      untilMs: ticks.firstMs + next * tickMs,
    };
  }

  private starvationByPod({ pods }: WorkloadUsage): Starvation {
    let replicas = 0;
    let untilMs = Infinity;
    const probed: Container[] = [];
    for (const pod of pods) {
      if (!pod.pod.isReady && !pod.pod.containers.some(({ spec }) => spec.probes)) continue;
      let demanded = 0;
      let granted = 0;
      for (const usage of pod.containers) {
        const demandMillis = this.cpu.demandMillis(usage);
        const grantedMillis = this.cpu.grantedMillis(usage);
        if (grantedMillis < demandMillis && usage.container.spec.probes) probed.push(usage.container);
        demanded += demandMillis;
        granted += grantedMillis;
      }
      if (pod.pod.isReady) replicas += unservedFraction(demanded, granted);
      untilMs = Math.min(untilMs, this.cpu.constantUntil(pod));
    }
    return { replicas, probed, untilMs };
  }
}
