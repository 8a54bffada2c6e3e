import type { ClusterEvent } from "../../cluster/store/events.js";
import { type Container, isHung, type Workload } from "../../cluster/store/objects.js";
import { linkedKeys } from "../../cluster/traffic/planned-traffic.js";
import type { ServiceRecord } from "../../cluster/traffic/serving.js";
import { Phase } from "../../engine/queue.js";
import { Timer } from "../../engine/timer.js";
import { amountOf } from "../../rules/resources.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import { MINUTE_MS } from "../../units/duration.js";
import { counted, figure, qualified } from "../../units/wording.js";
import type { Cascade } from "../summary.js";
import type { World } from "../world.js";
import { Episode } from "./episode.js";
import { nameOf, type Trigger, triggerOfEvent, triggerOfTraffic } from "./triggers.js";

const MOST_CASCADES = 3;
/** Trouble that comes back within this time belongs to the same episode. */
const CALM_MS = MINUTE_MS;
/** A setback counts as what set an episode off if it came this shortly before. */
const RECENT_MS = 2 * MINUTE_MS;
/** A workload that serves less is in trouble. */
const HEALTHY_FRACTION = 0.99;
/** Fewer attempts for each request add nothing worth telling. */
const NOTABLE_ATTEMPTS = 1.05;

/** Workloads that are linked by calls, of which one has probes or a `serving` block. */
interface Linked {
  readonly workloads: readonly Workload[];
  readonly troubled: Set<Workload>;
  lastSetback?: Trigger;
  episode?: Episode;
}

function canCascade({ serving, template }: WorkloadSpec): boolean {
  return serving !== undefined || template.containers.some(({ probes }) => probes !== undefined);
}

function lostSeconds({ fromSeconds, toSeconds, availability }: Cascade, endMs: number): number {
  return ((toSeconds ?? endMs / 1000) - fromSeconds) * (1 - availability);
}

/** Follows trouble among linked workloads, and keeps the worst episodes in which it fed on itself. */
export class CascadeRecorder {
  /** By workload id. */
  private readonly linked: (Linked | undefined)[];
  private worst: Cascade[] = [];
  /** The groups whose episode has changed in this instant. */
  private readonly changed = new Set<Linked>();
  private readonly timer: Timer;
  private isWarmingUp: boolean;

  constructor(private readonly world: World) {
    const { plan, workloads, signals } = world.cluster;
    const groups = linkedKeys(plan, canCascade);
    this.timer = new Timer(world.cluster.queue, Phase.observation, () => this.review());
    this.isWarmingUp = plan.warmupMs > 0;
    this.linked = Array.from(workloads, () => undefined);
    for (const keys of groups) {
      const linked = { workloads: [...keys].flatMap((key) => workloads.get(key) ?? []), troubled: new Set<Workload>() };
      for (const { id } of linked.workloads) this.linked[id] = linked;
    }
    if (groups.length === 0) return;
    if (this.isWarmingUp) world.cluster.queue.at(0, Phase.observation, () => this.endWarmUp());
    world.serving.served.on((record) => this.onServed(record));
    signals.event.on((event) => this.onEvent(event));
    signals.podStopping.on(({ workload, namespace, name, stop, readyChangedMs }) => {
      const linked = this.linked[workload.id];
      if (linked && stop?.cause === "Deleted" && readyChangedMs === stop.sinceMs)
        linked.lastSetback = { timeMs: stop.sinceMs, text: () => `${qualified(namespace, name)} was told to stop.` };
    });
  }

  /** The worst first. Call it once, at the end of the run. */
  conclude(): Cascade[] {
    for (const linked of new Set(this.linked)) if (linked) this.close(linked);
    return this.worst;
  }

  private get nowMs(): number {
    return this.world.cluster.queue.nowMs;
  }

  private close(linked: Linked): void {
    const { episode } = linked;
    const { endMs } = this.world.cluster.queue;
    linked.episode = undefined;
    if (!episode?.isCascade) return;
    const all = [...this.worst, episode.conclude()];
    this.worst = all.sort((a, b) => lostSeconds(b, endMs) - lostSeconds(a, endMs)).slice(0, MOST_CASCADES);
  }

  private episodeFor(linked: Linked, workload: Workload): Episode {
    const { nowMs, world } = this;
    if (nowMs - (linked.episode?.calmSinceMs ?? nowMs) >= CALM_MS) this.close(linked);
    linked.troubled.add(workload);
    if (linked.episode === undefined) {
      const episode = new Episode(world, linked.workloads, nowMs);
      const { lastSetback } = linked;
      const setback = lastSetback && nowMs - lastSetback.timeMs <= RECENT_MS ? lastSetback : undefined;
      const trigger = linked.workloads.reduce((found, each) => found ?? triggerOfTraffic(world, each), setback);
      if (trigger) episode.note("trigger", 0, () => trigger);
      episode.triggerEnd = trigger?.end;
      linked.episode = episode;
    }
    linked.episode.calmSinceMs = undefined;
    return linked.episode;
  }

  private onEvent(event: ClusterEvent): void {
    const { name, workload, container, probeFailure } = event;
    const linked = workload && this.linked[workload.id];
    if (!linked) return;
    linked.lastSetback = triggerOfEvent(event) ?? linked.lastSetback;
    if (container === undefined || probeFailure === undefined || probeFailure === "hang") return;
    if (name !== "Killing" && name !== "NotReady") return;
    this.onProbeDecision(this.episodeFor(linked, workload), event, container);
    this.markChanged(linked);
  }

  /** Trouble that began in the warm-up counts from now, though nothing may change to make a record of it. */
  private endWarmUp(): void {
    const { cluster, serving } = this.world;
    this.isWarmingUp = false;
    for (const workload of cluster.workloads.values()) this.onServed(serving.recordOf(workload));
  }

  private markChanged(linked: Linked): void {
    this.changed.add(linked);
    this.timer.soon();
  }

  /**
   * What is told of a workload depends on the episode so far, so each is looked at again when that changes. Waiting for
   * its next record would make the story depend on how much of the run is skipped.
   */
  private review(): void {
    for (const linked of this.changed) {
      this.changed.delete(linked);
      for (const workload of [...linked.troubled]) this.onServed(this.world.serving.recordOf(workload));
    }
  }

  private onProbeDecision(episode: Episode, event: ClusterEvent, container: Container): void {
    const { timeMs, name, reason = "", probeFailure } = event;
    const { workload, namespace, name: podName } = container.pod;
    const who = qualified(namespace, podName);
    const probe = `${reason.toLowerCase()} probe`;
    const inAll = (count: number): string => (count > 1 ? ` That happened ${counted(count, "time")} in all.` : "");
    if (probeFailure === "starting") {
      episode.blame("slow-start", workload, container);
      episode.note(`start ${workload.key}`, 0, () => ({
        timeMs,
        text: ({ count }) => `${who} was killed by its ${probe} before it had started.${inAll(count)}`,
        effect: () =>
          `Each restart of ${nameOf(workload)} began its start again, and the ${probe} never let it finish.`,
      }));
      return;
    }
    const isKill = name === "Killing";
    if (!episode.has(`overload ${workload.key}`)) this.noteOverload(episode, workload);
    episode.blame(isKill ? "liveness-probe" : "readiness-probe", workload, container);
    episode.note(`${name} ${workload.key}`, 0, () => ({
      timeMs,
      text: ({ count }) =>
        `${who}'s ${probe} timed out behind other work, so it ${isKill ? "was killed" : "stopped being Ready"}.${inAll(count)}`,
      effect: () => `${nameOf(workload)}'s ${probe} took busy replicas out of service, when they were needed most.`,
    }));
  }

  private onServed(record: ServiceRecord): void {
    const { workload, servedFraction, starvedMs, backlog } = record;
    const linked = this.linked[workload.id];
    if (linked === undefined) return;
    const { troubled, episode } = linked;
    const isPilingUp = starvedMs.rate > 0 && backlog > 0;
    const isRestarting = troubled.has(workload) && episode?.isCascade && workload.readyCount < workload.desired;
    const isFailing = !this.isWarmingUp && workload.exists && (servedFraction < HEALTHY_FRACTION || isPilingUp);
    if (isFailing || isRestarting) {
      const current = this.episodeFor(linked, workload);
      const { size } = current;
      this.follow(current, record);
      if (current.size > size) this.markChanged(linked);
    } else if (troubled.delete(workload) && troubled.size === 0) episode?.calm();
  }

  private follow(episode: Episode, record: ServiceRecord): void {
    const { workload, servedFraction, ownFraction, attemptsPerRequest, backlog, starvedMs, hasTraffic } = record;
    const { key, desired, readyCount } = workload;
    const timeMs = this.nowMs;
    const name = nameOf(workload);
    const isStarved = starvedMs.rate > 0;
    if (isStarved && !episode.has(`overload ${key}`)) this.noteOverload(episode, workload);
    if (hasTraffic && readyCount < desired && readyCount > 0 && episode.isCascade) {
      episode.note(`survivors ${key}`, desired / readyCount, () => ({
        timeMs,
        text: ({ most }) => `${name}'s other replicas took the traffic, at worst ${figure(most, 1)} times their share.`,
      }));
    }
    if (readyCount === 0 && desired > 0 && episode.isCascade && episode.has(`overload ${key}`))
      episode.note(`none ${key}`, 0, () => ({ timeMs, text: () => `No replica of ${name} was Ready.` }));
    if (attemptsPerRequest >= NOTABLE_ATTEMPTS && (isStarved || backlog > 0 || this.hasOverloadedNeed(workload))) {
      episode.blame("retries", workload);
      episode.note(`retries ${key}`, attemptsPerRequest, () => ({
        timeMs,
        text: () => `Attempts at ${name} failed, and its callers tried again.`,
        effect: ({ most }) => `Retries multiplied ${name}'s load by up to ${figure(most, 1)}.`,
      }));
    }
    const isHanging = (): boolean => [...workload.pods].some(({ containers }) => containers.some(isHung));
    if (backlog > 0 && readyCount > 0 && !isStarved && ownFraction < HEALTHY_FRACTION && !isHanging()) {
      episode.blame("backlog", workload);
      episode.note(`backlog ${key}`, backlog, () => ({
        timeMs,
        text: ({ most }) => `${name} had CPU enough for new requests, but a backlog of ${figure(most)} older ones.`,
        effect: () => `${name} went on working off requests whose callers had given up.`,
      }));
    }
    if (servedFraction < HEALTHY_FRACTION && ownFraction >= HEALTHY_FRACTION)
      episode.note(`spread ${key}`, 0, () => ({ timeMs, text: () => `${name} began to fail with what it needs.` }));
  }

  private hasOverloadedNeed(workload: Workload): boolean {
    const { serving } = this.world;
    const isOverloaded = (callee: Workload): boolean =>
      serving.recordOf(callee).starvedMs.rate > 0 || this.hasOverloadedNeed(callee);
    return serving.needsOf(workload).some(({ callee }) => isOverloaded(callee));
  }

  private noteOverload(episode: Episode, workload: Workload): void {
    const { kernel, loads } = this.world;
    for (const { isReady, containers, node } of workload.pods) {
      const container = isReady && containers.find((each) => kernel.cpuDemandMillis(each) > kernel.cpuUsedMillis(each));
      if (!container) continue;
      const timeMs = this.nowMs;
      const wanted = kernel.cpuDemandMillis(container);
      const granted = kernel.cpuUsedMillis(container);
      const isAtLimit = granted >= (amountOf(container.spec.limits, "cpu") || Infinity);
      const load = (loads.loadOf(workload).attempts?.heldAt(timeMs) ?? 0) / workload.readyCount;
      const where = isAtLimit ? "at its limit" : `on ${node?.name}`;
      episode.blame(isAtLimit ? "cpu-limit" : "cpu", workload, container, Math.round((load * granted) / wanted));
      episode.note(`overload ${workload.key}`, 0, () => ({
        timeMs,
        text: () =>
          `${nameOf(workload)} was overloaded: a replica wanted ${figure(wanted)}m of CPU and got ${figure(granted)}m, ${where}.`,
      }));
      return;
    }
  }
}
