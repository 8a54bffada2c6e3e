import type { Queue } from "../../engine/queue.js";
import { BLOCK_TICKS, TickSums, type Ticks } from "../../scenario/formulas/formula.js";
import { sumAt, ticksFrom, whole } from "../../scenario/formulas/series.js";
import type { Node, Pod, Workload } from "../store/objects.js";
import type { CpuAllocator } from "./cpu/allocator.js";
import type { Contention } from "./cpu/contention.js";
import { demandMillis } from "./cpu/demand.js";
import { type NodeUsage, type PodUsage, podSum, type WorkloadUsage } from "./usage/records.js";
import type { UsageTracker } from "./usage/tracker.js";

export interface WorkloadTotals {
  readonly memoryBytes: number;
  readonly cpuDemandMillis: number;
  readonly cpuUsedMillis: number;
}

/** The started pods of a node, in the same array for as long as they stay, and the working set of each. */
export interface MemoryByPod {
  readonly pods: readonly Pod[];
  readonly bytes: readonly number[];
}

/** For each sample of a window, a pod's three figures side by side. The CPU used is that on an uncontended node. */
type Figures = number[];
const Field = { memory: 0, demand: 1, used: 2 } as const;
const FIELDS = 3;

/** The figures of a node's or a workload's pods, for one window and one version. */
interface Group {
  readonly window: Ticks;
  readonly version: number;
  readonly pods: readonly Pod[];
  readonly figures: readonly Figures[];
}

/** Windows are shortened so that all pods together hold about this many samples. */
const MOST_POD_SAMPLES = 1_000_000;

function totalOf({ figures }: Group, at: number): number {
  let total = 0;
  for (let index = 0; index < figures.length; index++) total += figures[index][at];
  return total;
}

/**
 * Gives a sampler the totals of nodes and workloads. Reaching a pod's series costs far more than evaluating them, so each
 * pod is worked out for a window of samples at once, and again only if it changes. All figures are whole numbers, so
 * the order of a sum changes no digit.
 */
export class UsageSamples {
  private window: Ticks;
  private readonly byPod = new Map<PodUsage, { window: Ticks | undefined; readonly figures: Figures }>();
  private readonly groups = new WeakMap<NodeUsage | WorkloadUsage, Group>();
  private readonly sums = new TickSums(false);

  constructor(
    private readonly queue: Queue,
    private readonly tracker: UsageTracker,
    private readonly contention: Contention,
    private readonly cpu: CpuAllocator,
    private readonly everyMs: number,
  ) {
    this.window = { firstMs: -Infinity, tickMs: everyMs, count: 0 };
    tracker.podEdited.on((pod) => {
      const known = this.byPod.get(pod);
      if (!pod.node.pods.has(pod)) this.byPod.delete(pod);
      else if (known) known.window = undefined;
    });
  }

  nodeCpuUsedMillis(node: Node): number {
    const usage = this.tracker.ofNode(node);
    if (this.contention.isContended(usage)) return this.cpu.nodeUsedMillis(usage);
    const at = this.advance();
    return demandMillis(usage.system.cpu, this.queue.nowMs) + totalOf(this.groupOf(usage, at), at + Field.used);
  }

  memoryByPod(node: Node): MemoryByPod {
    const at = this.advance();
    const { pods, figures } = this.groupOf(this.tracker.ofNode(node), at);
    return { pods, bytes: figures.map((each) => each[at + Field.memory]) };
  }

  ofWorkload(workload: Workload): WorkloadTotals {
    const usage = this.tracker.ofWorkload(workload);
    if (usage === undefined) return { memoryBytes: 0, cpuDemandMillis: 0, cpuUsedMillis: 0 };
    const at = this.advance();
    const group = this.groupOf(usage, at);
    return {
      memoryBytes: totalOf(group, at + Field.memory),
      cpuDemandMillis: totalOf(group, at + Field.demand),
      cpuUsedMillis: this.contention.hasContendedPod(usage) ? this.granted(usage) : totalOf(group, at + Field.used),
    };
  }

  private granted({ pods }: WorkloadUsage): number {
    let millis = 0;
    for (const { containers } of pods) for (const container of containers) millis += this.cpu.grantedMillis(container);
    return millis;
  }

  /** Moves the window on if it does not hold this instant, and gives the instant's place in a pod's figures. */
  private advance(): number {
    const { everyMs, window } = this;
    const { nowMs, endMs, tickMs } = this.queue;
    const index = (nowMs - window.firstMs) / everyMs;
    if (index < window.count && Number.isInteger(index)) return index * FIELDS;
    // Between ticks a value is not the formula's own, so such samples are worked out one by one.
    const most = everyMs % tickMs === 0 ? Math.min(BLOCK_TICKS, MOST_POD_SAMPLES / this.tracker.podCount) : 1;
    const untilMs = Math.min(endMs + everyMs, nowMs + most * everyMs);
    this.window = ticksFrom(nowMs, untilMs, everyMs) ?? { firstMs: nowMs, tickMs: everyMs, count: 1 };
    return 0;
  }

  private groupOf(usage: NodeUsage | WorkloadUsage, at: number): Group {
    const { window } = this;
    const known = this.groups.get(usage);
    if (known?.window === window && known.version === usage.version) return known;
    const pods: Pod[] = [];
    const figures: Figures[] = [];
    let isSame = known?.pods.length === usage.pods.size;
    for (const each of usage.pods) {
      isSame &&= known?.pods[pods.length] === each.pod;
      pods.push(each.pod);
      figures.push(this.figuresOf(each, at));
    }
    const group = { window, version: usage.version, pods: known && isSame ? known.pods : pods, figures };
    this.groups.set(usage, group);
    return group;
  }

  private figuresOf(pod: PodUsage, at: number): Figures {
    const { window } = this;
    let known = this.byPod.get(pod);
    if (known === undefined) {
      known = { window: undefined, figures: [] };
      this.byPod.set(pod, known);
    }
    if (known.window === window) return known.figures;
    known.window = window;
    const { figures } = known;
    while (figures.length < window.count * FIELDS) figures.push(0);
    const count = window.count - at / FIELDS;
    if (count > 1) this.computeAhead(pod, figures, at, { firstMs: this.queue.nowMs, tickMs: this.everyMs, count });
    else this.computeNow(pod, figures, at);
    return figures;
  }

  private computeNow(pod: PodUsage, figures: Figures, at: number): void {
    const { nowMs } = this.queue;
    figures[at + Field.memory] = whole(sumAt(podSum(pod, "memory"), nowMs));
    figures[at + Field.demand] = 0;
    figures[at + Field.used] = 0;
    for (const { series, profile } of pod.containers) {
      const demand = demandMillis(series?.cpu, nowMs);
      figures[at + Field.demand] += demand;
      figures[at + Field.used] += Math.min(demand, profile.cpuCapMillis);
    }
  }

  /** Does what `computeNow` would at each of these samples. */
  private computeAhead(pod: PodUsage, figures: Figures, firstAt: number, samples: Ticks): void {
    const { sums } = this;
    const { atStart } = sums;
    const { count } = samples;
    for (const series of podSum(pod, "memory")) series.addTo(sums, samples);
    for (let index = 0, at = firstAt; index < count; index++, at += FIELDS) {
      figures[at + Field.memory] = whole(atStart[index]);
      figures[at + Field.demand] = 0;
      figures[at + Field.used] = 0;
      atStart[index] = 0;
    }
    for (const { series, profile } of pod.containers) {
      const { cpuCapMillis } = profile;
      series?.cpu.addTo(sums, samples);
      for (let index = 0, at = firstAt; index < count; index++, at += FIELDS) {
        const demand = whole(atStart[index] * 1000);
        figures[at + Field.demand] += demand;
        figures[at + Field.used] += Math.min(demand, cpuCapMillis);
        atStart[index] = 0;
      }
    }
  }
}
