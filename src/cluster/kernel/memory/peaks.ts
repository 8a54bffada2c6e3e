import { invariant } from "../../../engine/invariant.js";
import type { Queue } from "../../../engine/queue.js";
import { type Series, sumAt, whole } from "../../../scenario/formulas/series.js";
import type { Container, Node, Pod } from "../../store/objects.js";
import type { Forecast } from "../usage/forecast.js";
import {
  type ContainerUsage,
  containerMemorySum,
  hasRunningContainer,
  isRunning,
  type NodeUsage,
  type PodUsage,
  podSum,
} from "../usage/records.js";
import type { SumCursor } from "../usage/sum-cursor.js";
import type { UsageTracker } from "../usage/tracker.js";
import { machineLimitBytes } from "./limits.js";
import type { LimitReached, OomKiller } from "./oom-killer.js";

/** The memory peaks of nodes, of pods or of containers, for one reader. The warm-up is not counted. */
export interface MemoryPeaks<Subject> {
  /** The highest working set since the last sample. Undefined for a pod or container that has never had a cgroup. */
  of(subject: Subject): number | undefined;
  /** Gives the working set and its peak, and begins the next peak. */
  takeSample(subject: Subject): MemorySample;
}

export interface MemorySample {
  readonly usedBytes: number;
  readonly peakBytes: number;
}

export interface PeakSources {
  readonly queue: Queue;
  readonly tracker: UsageTracker;
  readonly forecast: Forecast;
  readonly killer: OomKiller;
}

/** What differs between nodes, pods and containers. */
interface Level<Subject, Usage> {
  subjectOf(usage: Usage): Subject;
  usageOf(subject: Subject): Usage | undefined;
  allOn(node: NodeUsage): Iterable<Usage>;
  sum(usage: Usage): readonly Series[];
  limitBytes(usage: Usage): number;
  /** The kernel can enforce a limit only while there is a container to kill. */
  isEnforced(usage: Usage): boolean;
}

interface Peak {
  bytes: number;
  /** `bytes` covers the time before this. */
  untilMs: number;
  /** Present once the subject has been sampled. */
  cursor: SumCursor | undefined;
  /** Whether `cursor` is on the subject's present sum. */
  isFollowed: boolean;
}

/** Works each peak out afterwards from the series, once for each stretch of time in which they did not change. */
class PeakTracker<Subject extends object, Usage> implements MemoryPeaks<Subject> {
  private readonly peaks = new WeakMap<Subject, Peak>();

  constructor(
    private readonly sources: PeakSources,
    private readonly level: Level<Subject, Usage>,
  ) {
    sources.killer.limitReached.on((reached) => this.includeSizesAtLimit(reached));
  }

  of(subject: Subject): number | undefined {
    const usage = this.level.usageOf(subject);
    const bytes = usage === undefined ? this.peaks.get(subject)?.bytes : this.highestSoFar(usage);
    return bytes === undefined ? undefined : whole(bytes);
  }

  takeSample(subject: Subject): MemorySample {
    const { queue, forecast } = this.sources;
    const usage = this.level.usageOf(subject);
    const peak = this.peakOf(subject);
    let usedBytes = 0;
    if (usage !== undefined) {
      peak.cursor ??= forecast.newCursor();
      if (!peak.isFollowed) peak.cursor.follow(this.level.sum(usage));
      peak.isFollowed = true;
      this.catchUp(usage, peak);
      usedBytes = peak.cursor.at(queue.nowMs);
    }
    const peakBytes = Math.max(peak.bytes, usedBytes);
    peak.bytes = 0;
    peak.untilMs = queue.nowMs;
    return { usedBytes: whole(usedBytes), peakBytes: whole(peakBytes) };
  }

  /** It must be called before any series of the sum is replaced. */
  willChange(usage: Usage): void {
    const peak = this.peakOf(this.level.subjectOf(usage));
    this.catchUp(usage, peak);
    peak.isFollowed = false;
  }

  private peakOf(subject: Subject): Peak {
    let peak = this.peaks.get(subject);
    if (peak === undefined) {
      peak = { bytes: 0, untilMs: this.sources.queue.nowMs, cursor: undefined, isFollowed: false };
      this.peaks.set(subject, peak);
    }
    return peak;
  }

  private catchUp(usage: Usage, peak: Peak): void {
    const { queue, forecast } = this.sources;
    if (peak.untilMs >= queue.nowMs) return;
    const fromMs = Math.max(peak.untilMs, 0);
    const limitBytes = this.level.limitBytes(usage);
    const highest =
      peak.cursor && peak.isFollowed
        ? peak.cursor.highest(fromMs, queue.nowMs, peak.bytes)
        : forecast.highest(this.level.sum(usage), fromMs, queue.nowMs, peak.bytes);
    if (highest > limitBytes && this.level.isEnforced(usage))
      this.checkNoKillMissed(this.level.sum(usage), fromMs, limitBytes + 1);
    peak.bytes = Math.max(peak.bytes, Math.min(highest, limitBytes));
    peak.untilMs = queue.nowMs;
  }

  /**
   * A sum passes its limit in the millisecond of the kill, or in the one before a drop, which no whole millisecond
   * shows. Anywhere else, the forecast has missed a crossing.
   */
  private checkNoKillMissed(sum: readonly Series[], fromMs: number, toleratedBytes: number): void {
    const { queue, forecast } = this.sources;
    const isOverBy = (toMs: number): boolean => forecast.highest(sum, fromMs, toMs, toleratedBytes) > toleratedBytes;
    let [safeMs, overMs] = [fromMs, queue.nowMs - 1];
    if (!isOverBy(overMs)) return;
    while (overMs - safeMs > 1) {
      const middleMs = Math.floor((safeMs + overMs) / 2);
      if (isOverBy(middleMs)) overMs = middleMs;
      else safeMs = middleMs;
    }
    const bytes = Math.max(sumAt(sum, safeMs), sumAt(sum, overMs));
    invariant(bytes <= toleratedBytes, "no memory outgrows its limit without an OOM kill");
  }

  /** Fixes the last peak of a subject whose usage record is about to go. */
  close(usage: Usage): void {
    this.peakOf(this.level.subjectOf(usage)).bytes = this.highestSoFar(usage);
  }

  private highestSoFar(usage: Usage): number {
    const peak = this.peakOf(this.level.subjectOf(usage));
    this.catchUp(usage, peak);
    return Math.max(peak.bytes, sumAt(this.level.sum(usage), this.sources.queue.nowMs));
  }

  /** The sizes at which memory ran out lie between two milliseconds, so no series holds them. */
  private includeSizesAtLimit({ node, sizeOf }: LimitReached): void {
    if (this.sources.queue.nowMs < 0) return;
    for (const usage of this.level.allOn(node)) {
      const peak = this.peaks.get(this.level.subjectOf(usage));
      invariant(peak, "peaks are tracked from the start of the run");
      peak.bytes = Math.max(peak.bytes, sizeOf(this.level.sum(usage)));
    }
  }
}

export function nodePeaks(sources: PeakSources): MemoryPeaks<Node> {
  const peaks = new PeakTracker<Node, NodeUsage>(sources, {
    subjectOf: ({ node }) => node,
    usageOf: (node) => sources.tracker.ofNode(node),
    allOn: (usage) => [usage],
    sum: (usage) => usage.sum("memory", false),
    limitBytes: ({ node }) => machineLimitBytes(node),
    isEnforced: hasRunningContainer,
  });
  sources.tracker.nodeWillChange.on((usage) => peaks.willChange(usage));
  return peaks;
}

/** A pod's peak can still be asked for after its end. */
export function podPeaks(sources: PeakSources): MemoryPeaks<Pod> {
  const peaks = new PeakTracker<Pod, PodUsage>(sources, {
    subjectOf: ({ pod }) => pod,
    usageOf: (pod) => sources.tracker.ofPod(pod),
    allOn: ({ pods }) => pods,
    sum: (usage) => podSum(usage, "memory"),
    limitBytes: ({ cgroup }) => cgroup.memoryMaxBytes,
    isEnforced: ({ containers }) => containers.some(isRunning),
  });
  sources.tracker.podWillChange.on((usage) => peaks.willChange(usage));
  sources.tracker.podWillClose.on((usage) => peaks.close(usage));
  return peaks;
}

export function containerPeaks(sources: PeakSources): MemoryPeaks<Container> {
  const peaks = new PeakTracker<Container, ContainerUsage>(sources, {
    subjectOf: ({ container }) => container,
    usageOf: (container) => sources.tracker.ofContainer(container),
    allOn: ({ pods }) => [...pods].flatMap(({ containers }) => containers),
    sum: containerMemorySum,
    limitBytes: ({ profile }) => profile.cgroup.memoryMaxBytes,
    isEnforced: isRunning,
  });
  sources.tracker.podWillChange.on(({ containers }) => {
    for (const usage of containers) peaks.willChange(usage);
  });
  return peaks;
}
