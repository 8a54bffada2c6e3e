import { Phase, type Queue } from "../../engine/queue.js";
import { Timer } from "../../engine/timer.js";
import { type Series, sumAt, whole } from "../../scenario/formulas/series.js";
import { workloadKey } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import type { Cluster } from "../store/cluster.js";
import type { Container, Workload } from "../store/objects.js";
import type { CpuAllocator } from "./cpu/allocator.js";
import type { Contention } from "./cpu/contention.js";
import { reportedMillis } from "./cpu/demand.js";
import { containerMemorySum, type PodUsage } from "./usage/records.js";
import type { UsageTracker } from "./usage/tracker.js";

/** What a container used from `fromMs` until its next period. */
interface Period {
  readonly fromMs: number;
  /** Undefined while the container does not run. */
  readonly startedMs: number | undefined;
  readonly memory: readonly Series[];
  /** The container's demand or, on a contended node, the millicores that it was granted. */
  readonly cpu: Series | number;
  readonly capMillis: number;
}

/** The keys of the workloads whose past usage an autoscaler will read at some time. */
export function autoscaledWorkloads({ workloads, actions, metricsResolutionMs }: Plan): Set<string> {
  const patched = actions.flatMap((action) => (action.type === "patch" ? [action.spec] : []));
  const specs = metricsResolutionMs === 0 ? [] : [...workloads, ...patched];
  return new Set(specs.filter(({ autoscaler }) => autoscaler !== undefined).map(workloadKey));
}

/**
 * Remembers the last two scrape intervals of the autoscaled workloads' usage. A series is a pure function of time, so
 * only changes are stored, and values are worked out when they are asked for.
 */
export class UsageHistory {
  private readonly periods = new WeakMap<Container, Period[]>();
  /** By workload id: when one of its pods last began a period. It is undefined for a workload that is not recorded. */
  private readonly changedMs: (number | undefined)[];
  private readonly changedPods = new Set<PodUsage>();
  private readonly contendedPods = new Map<PodUsage, Timer>();
  private readonly timer: Timer;
  private readonly queue: Queue;
  private readonly keepMs: number;

  constructor(
    { queue, plan, workloads }: Cluster,
    recorded: ReadonlySet<string>,
    tracker: UsageTracker,
    private readonly contention: Contention,
    private readonly cpu: CpuAllocator,
  ) {
    this.queue = queue;
    this.keepMs = 2 * plan.metricsResolutionMs;
    this.changedMs = Array.from(workloads.keys(), (key) => (recorded.has(key) ? -Infinity : undefined));
    this.timer = new Timer(queue, Phase.observation, () => this.recordChanges());
    if (recorded.size === 0) return;
    for (const signal of [tracker.podChanged, contention.podReviewed]) signal.on((pod) => this.markChanged(pod));
  }

  /** Whether the workload's present series have held, on uncontended nodes, ever since this time. */
  isUnchangedSince({ id }: Workload, timeMs: number): boolean {
    return (this.changedMs[id] ?? Infinity) <= timeMs;
  }

  runningSinceMs(container: Container, timeMs: number): number | undefined {
    return this.periodAt(container, timeMs)?.startedMs;
  }

  workingSetBytes(container: Container, timeMs: number): number {
    return whole(sumAt(this.periodAt(container, timeMs)?.memory ?? [], timeMs));
  }

  /** In millicores times milliseconds. */
  cpuTime(container: Container, fromMs: number, toMs: number): number {
    const periods = this.periods.get(container) ?? [];
    let sum = 0;
    for (let index = 0; index < periods.length; index++) {
      const { cpu, capMillis, fromMs: periodFromMs } = periods[index];
      const endMs = Math.min(toMs, periods[index + 1]?.fromMs ?? Infinity);
      for (let timeMs = Math.max(fromMs, periodFromMs); timeMs < endMs; ) {
        const isConstant = typeof cpu === "number";
        const nextMs = isConstant ? endMs : Math.min(endMs, this.queue.tickFrom(timeMs + 1), cpu.nextCorner(timeMs));
        sum += (isConstant ? cpu : reportedMillis(cpu.heldAtUncached(timeMs), capMillis)) * (nextMs - timeMs);
        timeMs = nextMs;
      }
    }
    return sum;
  }

  private periodAt(container: Container, timeMs: number): Period | undefined {
    return this.periods.get(container)?.findLast(({ fromMs }) => fromMs <= timeMs);
  }

  private markChanged(usage: PodUsage): void {
    const { id } = usage.pod.workload;
    if (this.changedMs[id] === undefined) return;
    this.changedMs[id] = this.queue.nowMs;
    this.changedPods.add(usage);
    this.timer.soon();
  }

  /** Runs last in its instant, to record usage as the instant leaves it. */
  private recordChanges(): void {
    for (const usage of this.changedPods) {
      const hasEnded = usage.pod.endedMs !== undefined;
      const isContended = !hasEnded && this.contention.isContended(usage.node);
      if (!hasEnded) this.beginPeriods(usage, isContended);
      this.followContention(usage, isContended);
    }
    this.changedPods.clear();
  }

  private beginPeriods({ containers }: PodUsage, isContended: boolean): void {
    const { nowMs } = this.queue;
    for (const usage of containers) {
      const { container, series, profile } = usage;
      const periods = this.periods.get(container) ?? [];
      while (periods.length > 1 && periods[1].fromMs <= nowMs - this.keepMs) periods.shift();
      periods.push({
        fromMs: nowMs,
        startedMs: series && container.startedMs,
        memory: containerMemorySum(usage),
        cpu: series === undefined ? 0 : isContended ? this.cpu.reportedMillis(usage) : series.cpu,
        capMillis: profile.cpuCapMillis,
      });
      this.periods.set(container, periods);
    }
  }

  /** What a contended node grants cannot be worked out afterwards, so it is recorded whenever it may have changed. */
  private followContention(usage: PodUsage, isContended: boolean): void {
    const known = this.contendedPods.get(usage);
    if (isContended) {
      const timer = known ?? new Timer(this.queue, Phase.observation, () => this.markChanged(usage));
      this.contendedPods.set(usage, timer);
      timer.set(this.cpu.constantUntil(usage));
    } else if (known !== undefined) {
      known.cancel();
      this.contendedPods.delete(usage);
    }
  }
}
