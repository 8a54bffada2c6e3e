import { Signal } from "../../../engine/signal.js";
import { MEMORY } from "../../../rules/amounts.js";
import { badness, oomScoreAdj } from "../../../rules/kernel/oom.js";
import { amountOf } from "../../../rules/resources.js";
import { type Series, sumAt, whole } from "../../../scenario/formulas/series.js";
import { compareText } from "../../../units/order.js";
import { formatBytes } from "../../../units/quantity.js";
import type { Cluster } from "../../store/cluster.js";
import type { KernelTransitions } from "../../store/kernel-transitions.js";
import { ALLOWANCE } from "../usage/forecast.js";
import type { ContainerUsage, NodeUsage, PodUsage } from "../usage/records.js";
import type { UsageTracker } from "../usage/tracker.js";
import { limitsOfNode, limitsOfPod, type MemoryLimit } from "./limits.js";

/** The sizes on a node at the moment that one of its limits is reached, which lies between two milliseconds. */
export interface LimitReached {
  readonly node: NodeUsage;
  readonly sizeOf: (sum: readonly Series[]) => number;
}

/**
 * Treats the last millisecond's growth as a straight ramp, even if it was a step, since a real process allocates page by
 * page. That tells which limit is reached first, and how large each container is then. What shrinks has shrunk already.
 */
class LastMillisecond {
  /** How far along the ramp the node is, from 0 to 1. */
  private progress = 0;

  constructor(
    private readonly nowMs: number,
    private readonly replaced: ReadonlyMap<Series, Series>,
  ) {}

  sizeOf(sum: readonly Series[]): number {
    let total = 0;
    for (const series of sum) {
      const earlier = this.replaced.get(series) ?? series;
      const to = series.valueAt(this.nowMs);
      const from = earlier.originMs >= this.nowMs ? 0 : Math.min(to, earlier.valueAt(this.nowMs - 1));
      total += from + (to - from) * this.progress;
    }
    return total;
  }

  /** Moves along the ramp until one of the limits is reached, and returns it. A tie goes to the earlier in the list. */
  advanceToFirstReached(limits: readonly MemoryLimit[]): MemoryLimit | undefined {
    let first: MemoryLimit | undefined;
    let firstFraction = Infinity;
    for (const limit of limits) {
      const wanted = sumAt(limit.sum, this.nowMs);
      if (wanted <= limit.limitBytes + ALLOWANCE) continue;
      const size = this.sizeOf(limit.sum);
      const fraction = size >= limit.limitBytes ? 0 : (limit.limitBytes - size) / (wanted - size);
      if (fraction >= firstFraction) continue;
      first = limit;
      firstFraction = fraction;
    }
    if (first !== undefined) this.progress += (1 - this.progress) * firstFraction;
    return first;
  }
}

interface OomCandidate {
  readonly usage: ContainerUsage;
  readonly bytes: number;
  readonly score: number;
}

function higherScoreFirst(a: OomCandidate, b: OomCandidate): number {
  const podA = a.usage.pod.pod;
  const podB = b.usage.pod.pod;
  return b.score - a.score || compareText(podA.namespace, podB.namespace) || compareText(podA.name, podB.name);
}

function killMessage({ scope, limitBytes }: MemoryLimit, { container }: ContainerUsage): string {
  if (scope === "node") return `System OOM encountered, victim process: ${container.spec.name}`;
  return `Memory cgroup out of memory: Killed process ${container.spec.name}, ${scope} limit ${formatBytes(limitBytes)}`;
}

/** Chooses and kills victims as Linux does. They are scored where a limit is reached, not at the top of a step. */
export class OomKiller {
  readonly limitReached = new Signal<LimitReached>();

  constructor(
    private readonly cluster: Cluster,
    private readonly transitions: KernelTransitions,
    private readonly tracker: UsageTracker,
  ) {}

  /**
   * `pods` are those whose own limits may have been reached. `replaced` gives, for each series that is new in this
   * millisecond, the one that its ramp starts from.
   */
  killUntilWithinLimits(node: NodeUsage, pods: readonly PodUsage[], replaced: ReadonlyMap<Series, Series>): void {
    const ramp = new LastMillisecond(this.cluster.queue.nowMs, replaced);
    // The loop ends because each round kills a process, and a limit with no running container is not listed.
    for (;;) {
      const limit = ramp.advanceToFirstReached([...pods.flatMap(limitsOfPod), ...limitsOfNode(node)]);
      if (limit === undefined) return;
      this.limitReached.emit({ node, sizeOf: (sum) => ramp.sizeOf(sum) });
      const ranked = limit
        .candidates()
        .map((usage) => this.score(usage, limit, ramp))
        .sort(higherScoreFirst);
      if (limit.scope !== "container") this.publishRanking(node, limit, ranked);
      this.kill(ranked[0].usage, limit);
    }
  }

  private score(usage: ContainerUsage, limit: MemoryLimit, ramp: LastMillisecond): OomCandidate {
    const { container, series, processes, pod } = usage;
    const bytes = whole(ramp.sizeOf(series ? [series.memory] : []));
    const adj = oomScoreAdj(container.pod.admitted, container.spec, pod.node.node.capacity[MEMORY]);
    return { usage, bytes, score: badness(bytes / processes, adj, limit.totalBytes) };
  }

  private kill(victim: ContainerUsage, limit: MemoryLimit): void {
    const { container, profile, processes } = victim;
    const message = killMessage(limit, victim);
    if (profile.cgroup.killsGroup || processes === 1) this.transitions.oomKill(container, limit.scope, message);
    else {
      this.transitions.killProcess(container, limit.scope, message);
      this.tracker.killProcess(victim);
    }
  }

  private publishRanking({ node }: NodeUsage, { scope }: MemoryLimit, ranked: readonly OomCandidate[]): void {
    const { queue, signals } = this.cluster;
    const candidates = ranked.map(({ usage: { container }, bytes, score }) => {
      const request = amountOf(container.spec.requests, "memory");
      return { pod: container.pod, container, usage: bytes, request, score };
    });
    signals.ranking.emit({ timeMs: queue.nowMs, node, kind: "oom", reason: scope, unit: "bytes", candidates });
  }
}
