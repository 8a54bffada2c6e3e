import type { Queue } from "../../engine/queue.js";
import { MEMORY } from "../../rules/amounts.js";
import { type Series, whole } from "../../scenario/formulas/series.js";
import { type Forecast, sumAt } from "./forecast.js";
import { type ContainerLedger, chargedTo, collect, type NodeLedger, type Peak, type PodLedger } from "./ledgers.js";

/** Which peaks somebody will ask for. */
export interface WantedPeaks {
  readonly pods: boolean;
  readonly nodes: boolean;
  readonly containers: boolean;
}

/** Peaks are worked out afterwards, from the curves, for each stretch of time in which nothing changed. */
export class Peaks {
  constructor(
    private readonly queue: Queue,
    private readonly forecast: Forecast,
    private readonly wanted: WantedPeaks,
  ) {}

  open(kind: keyof WantedPeaks): Peak | undefined {
    return this.wanted[kind] ? { untilMs: this.queue.nowMs, bytes: 0 } : undefined;
  }

  /** The warm-up is not counted, and a climb is cut off where the kernel stopped it. */
  private catchUp(peak: Peak | undefined, sum: () => readonly Series[], mostBytes: number): void {
    const { nowMs } = this.queue;
    if (peak === undefined || peak.untilMs >= nowMs) return;
    const highest = this.forecast.highest(sum(), Math.max(peak.untilMs, 0), nowMs, peak.bytes);
    peak.bytes = Math.max(peak.bytes, Math.min(highest, mostBytes));
    peak.untilMs = nowMs;
  }

  beforeNodeChanges(node: NodeLedger): void {
    this.catchUp(
      node.peak,
      () => node.sum("memory", false),
      node.node.capacity[MEMORY] - node.node.spec.kernelReserveBytes,
    );
  }

  beforePodChanges(pod: PodLedger): void {
    this.beforeNodeChanges(pod.node);
    this.catchUpPod(pod);
    if (this.wanted.containers) for (const container of pod.containers) this.catchUpContainer(container);
  }

  private catchUpPod(pod: PodLedger): void {
    this.catchUp(pod.peak, () => collect(pod, "memory"), pod.cgroup.memoryMaxBytes);
  }

  private catchUpContainer(container: ContainerLedger): void {
    this.catchUp(container.peak, () => chargedTo(container), container.program.cgroup.memoryMaxBytes);
  }

  /** The sizes reached when memory ran out, which no curve holds. */
  noteSizes(node: NodeLedger, sizeOf: (sum: readonly Series[]) => number): void {
    if (this.queue.nowMs < 0) return;
    const note = (peak: Peak | undefined, sum: readonly Series[]): void => {
      if (peak !== undefined) peak.bytes = Math.max(peak.bytes, sizeOf(sum));
    };
    note(node.peak, node.sum("memory", false));
    for (const pod of node.pods) {
      note(pod.peak, collect(pod, "memory"));
      for (const container of pod.containers) note(container.peak, chargedTo(container));
    }
  }

  ofPod(pod: PodLedger): number {
    this.catchUpPod(pod);
    return this.read(pod.peak, collect(pod, "memory"));
  }

  /** Since the last time that it was taken. */
  takeOfNode(node: NodeLedger): number {
    this.beforeNodeChanges(node);
    return this.take(node.peak, node.sum("memory", false));
  }

  takeOfContainer(container: ContainerLedger): number {
    this.catchUpContainer(container);
    return this.take(container.peak, chargedTo(container));
  }

  private read(peak: Peak | undefined, sum: readonly Series[]): number {
    return whole(Math.max(peak?.bytes ?? 0, sumAt(sum, this.queue.nowMs)));
  }

  private take(peak: Peak | undefined, sum: readonly Series[]): number {
    const bytes = this.read(peak, sum);
    if (peak !== undefined) peak.bytes = 0;
    return bytes;
  }
}
