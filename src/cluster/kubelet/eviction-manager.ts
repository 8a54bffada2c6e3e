import { Phase } from "../../engine/queue.js";
import { Timer } from "../../engine/timer.js";
import { isCritical } from "../../rules/admitted-pod.js";
import { MEMORY } from "../../rules/amounts.js";
import {
  type PodResourceUsage,
  pressureMessage,
  smallestStorageLimit,
  storageLimitMessage,
} from "../../rules/eviction/messages.js";
import { SIGNALS, type StarvedResource, type Threshold, UNITS } from "../../rules/eviction/signals.js";
import type { Condition } from "../../scenario/objects/node.js";
import { SECOND_MS } from "../../units/duration.js";
import type { Node, Pod } from "../store/objects.js";
import { KubeletRank } from "../store/ranks.js";
import type { KubeletContext } from "./context.js";
import { type RankedPod, rankPods } from "./rank-pods.js";
import { VolumeStats } from "./volume-stats.js";

const HARD_GRACE_MS = SECOND_MS;

/** One node's eviction manager. It makes a pass on each tick, and again as soon as a pod that it evicted is gone. */
export class EvictionManager {
  private readonly timer: Timer;
  private readonly volumes: VolumeStats;
  /** Since when each threshold has been met without a break. */
  private firstObservedMs = new Map<Threshold, number>();
  /** The thresholds that were past their grace period at the last pass, and so must also meet their minimum reclaim. */
  private pastGrace: readonly Threshold[] = [];
  private readonly lastMetMs = new Map<Condition, number>();
  /** The evicted pods that have not ended yet. No pass is made until they have. */
  private readonly evicting = new Set<Pod>();

  constructor(
    private readonly node: Node,
    private readonly context: KubeletContext,
  ) {
    this.timer = new Timer(context.cluster.queue, Phase.kubelet, () => this.synchronize(), KubeletRank.evictions(node));
    // A dump shows a condition but not when its threshold was last met, so the whole transition period is left.
    for (const condition of node.conditions) this.lastMetMs.set(condition, context.cluster.queue.nowMs);
    this.volumes = new VolumeStats(context, () => this.wake());
  }

  /** Asks for a pass on the next tick, since a change of usage makes the forecast that skipped it stale. */
  wake(): void {
    const { queue } = this.context.cluster;
    if (this.evicting.size === 0) this.timer.by(queue.tickFrom(queue.soonest(Phase.kubelet)));
  }

  onPodStarted(pod: Pod): void {
    this.volumes.onPodStarted(pod);
  }

  onPodEnded(pod: Pod): void {
    if (this.evicting.delete(pod) && this.evicting.size === 0) this.timer.soon();
  }

  private synchronize(): void {
    if (!this.node.isAlive || this.evicting.size > 0 || this.context.cluster.nodes.get(this.node.name) !== this.node)
      return;
    const { nowMs } = this.context.cluster.queue;
    const met = this.node.config.thresholds.filter((threshold) => {
      const reclaim = this.pastGrace.includes(threshold) ? threshold.minimumReclaim : 0;
      const isRuledOut =
        reclaim === 0 && !this.firstObservedMs.has(threshold) && this.unmetUntil(threshold, nowMs) > nowMs;
      return !isRuledOut && this.available(threshold) < threshold.amount + reclaim;
    });
    if (met.length + this.firstObservedMs.size > 0)
      this.firstObservedMs = new Map(met.map((threshold) => [threshold, this.firstObservedMs.get(threshold) ?? nowMs]));
    this.pastGrace = met.filter(
      (threshold) => nowMs - (this.firstObservedMs.get(threshold) ?? nowMs) >= threshold.graceMs,
    );
    this.setConditions(met);
    this.enforceStorageLimits();
    if (this.evicting.size === 0 && this.pastGrace.length > 0) this.reclaim(this.pastGrace[0]);
    this.timer.set(this.evicting.size > 0 ? Infinity : this.nextPassMs(met.length > 0));
  }

  private available({ signal, capacity }: Threshold): number {
    const { resource, isPodsOnly } = SIGNALS[signal];
    return Math.max(0, capacity - this.context.usage.nodeUsage(this.node, resource, isPodsOnly));
  }

  /**
   * The threshold cannot be met from `fromMs` until the time returned. With nothing reserved the node's sum bounds the
   * pods' too, and is used for both because its forecast is already cached.
   */
  private unmetUntil({ signal, capacity, amount }: Threshold, fromMs: number): number {
    const { resource, isPodsOnly } = SIGNALS[signal];
    const isOwnSum = isPodsOnly && capacity < this.node.capacity[MEMORY];
    return this.context.usage.nodeUsageWithinUntil(this.node, resource, isOwnSum, capacity - amount, fromMs);
  }

  /** A soft threshold sets its condition at once, grace period or not. */
  private setConditions(met: readonly Threshold[]): void {
    const { nowMs } = this.context.cluster.queue;
    for (const { signal } of met) this.lastMetMs.set(SIGNALS[signal].condition, nowMs);
    for (const [condition, metMs] of this.lastMetMs) {
      const isOn = metMs === nowMs || nowMs - metMs < this.node.config.pressureTransitionMs;
      this.context.transitions.setCondition(this.node, condition, isOn);
      if (!isOn) this.lastMetMs.delete(condition);
    }
  }

  private podsWithStorageLimits(): Iterable<Pod> {
    return this.node.config.isolatesStorage ? this.context.usage.podsUsingDisk(this.node) : [];
  }

  private enforceStorageLimits(): void {
    for (const pod of this.podsWithStorageLimits()) {
      if (isCritical(pod.admitted)) continue;
      const { containers } = this.usageOf(pod, "ephemeral-storage");
      const total = containers.reduce((sum, { amount }) => sum + amount, this.volumes.totalBytes(pod));
      const podUsage = { total, containers };
      const message = storageLimitMessage(pod.admitted, podUsage, ({ name }) => this.volumes.volumeUsage(pod, name));
      if (message !== undefined) this.evict(pod, "ephemeral-storage", message, HARD_GRACE_MS);
    }
  }

  /** Evicts the first pod of the ranking. The kubelet evicts only one in a pass, and then measures again. */
  private reclaim(threshold: Threshold): void {
    const { signal, graceMs } = threshold;
    const ranked = rankPods(this.node, signal, this.context.usage, this.context.evictionOrder);
    if (ranked.length === 0) return;
    this.publishRanking(ranked, threshold);
    const [{ pod }] = ranked;
    const message = pressureMessage(
      threshold,
      this.available(threshold),
      pod.name,
      pod.admitted,
      this.usageOf(pod, SIGNALS[signal].resource),
    );
    const softGraceMs = Math.min(this.node.config.maxPodGraceMs, pod.admitted.spec.terminationGraceMs);
    this.evict(pod, signal, message, graceMs === 0 ? HARD_GRACE_MS : softGraceMs);
  }

  private evict(pod: Pod, reason: string, message: string, graceMs: number): void {
    this.evicting.add(pod);
    this.context.transitions.evict(pod, reason, message, graceMs);
  }

  private usageOf(pod: Pod, resource: StarvedResource): PodResourceUsage {
    const { usage } = this.context;
    const containers = pod.containers.map((container) => ({
      spec: container.spec,
      amount: usage.containerUsage(container, resource),
    }));
    return { total: usage.podUsage(pod, resource), containers };
  }

  private publishRanking(ranked: readonly RankedPod[], { signal }: Threshold): void {
    const { resource } = SIGNALS[signal];
    const { queue, signals } = this.context.cluster;
    const candidates = ranked.map(({ pod, candidate: { usage, request } }) => ({
      pod,
      usage,
      request,
      score: usage - request,
    }));
    const unit = UNITS[resource];
    signals.ranking.emit({ timeMs: queue.nowMs, node: this.node, kind: "eviction", reason: signal, unit, candidates });
  }

  /** The next tick on which a pass could find anything: a threshold met, a limit passed or a condition to lift. */
  private nextPassMs(isMet: boolean): number {
    const { cluster, usage } = this.context;
    const { node } = this;
    const nextTickMs = cluster.queue.tickFrom(cluster.queue.nowMs + 1);
    if (isMet) return nextTickMs;
    let dueMs = Infinity;
    for (const metMs of this.lastMetMs.values()) dueMs = Math.min(dueMs, metMs + node.config.pressureTransitionMs);
    for (const threshold of node.config.thresholds) dueMs = Math.min(dueMs, this.unmetUntil(threshold, nextTickMs));
    for (const pod of this.podsWithStorageLimits()) {
      // A volume may have shrunk since it was measured, so what was measured is set aside too.
      const roomBytes = smallestStorageLimit(pod.admitted) - this.volumes.totalBytes(pod);
      dueMs = Math.min(dueMs, roomBytes < 0 ? nextTickMs : usage.podDiskWithinUntil(pod, roomBytes, nextTickMs));
    }
    return Math.max(nextTickMs, cluster.queue.tickFrom(dueMs));
  }
}
