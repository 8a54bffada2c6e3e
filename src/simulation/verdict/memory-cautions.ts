import type { Node, Pod, Workload } from "../../cluster/store/objects.js";
import { Phase } from "../../engine/queue.js";
import { Timer } from "../../engine/timer.js";
import { MEMORY } from "../../rules/amounts.js";
import { SIGNALS } from "../../rules/eviction/signals.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { momentsOf } from "../../units/moment.js";
import { memory, qualified } from "../../units/wording.js";
import { Observation, type World } from "../world.js";
import type { Finding } from "./findings.js";

/** A pod is far over its request if it uses at least this many times as much, and at least this much more. */
const FAR_OVER = { ratio: 2, bytes: 128 * MEBIBYTE };
/** With less free than the kubelet's default threshold, or than this share, a kernel drops the pages of running code. */
const NEARLY_FULL = { bytes: 100 * MEBIBYTE, share: 0.02 };
/** Exact peaks would slow every run of a sweep, so memory is sampled. A larger cluster gets fewer samples. */
const SAMPLES = { most: 200, least: 10, readings: 100_000 };

interface Reading {
  readonly timeMs: number;
  readonly usedBytes: number;
  /** The pod's request, or the node's capacity. */
  readonly boundBytes: number;
}

interface FullNode extends Reading {
  readonly largest?: Workload;
}

function isFarOver(usedBytes: number, requestBytes: number): boolean {
  return usedBytes >= requestBytes * FAR_OVER.ratio && usedBytes - requestBytes >= FAR_OVER.bytes;
}

function hasMemoryUsage({ spec: { template } }: Workload): boolean {
  return (
    template.containers.some(({ behaviour }) => behaviour.usage.memory ?? behaviour.measured.memory) ||
    template.emptyDirs.some(({ inMemory, usage }) => inMemory && usage)
  );
}

function nearlyFullBytes({ capacity }: Node): number {
  return Math.max(NEARLY_FULL.bytes, capacity[MEMORY] * NEARLY_FULL.share);
}

/** Whether the kubelet evicts before the node is nearly full. */
function isGuarded(node: Node): boolean {
  return node.config.thresholds.some(({ signal, amount, graceMs }) => {
    const { resource, isPodsOnly } = SIGNALS[signal];
    return resource === "memory" && !isPodsOnly && graceMs === 0 && amount >= nearlyFullBytes(node);
  });
}

/** Finds pods that use far more memory than they request, and nodes that are left with next to none. */
export class MemoryCautions {
  private readonly overRequest = new Map<Workload, Reading>();
  private readonly fullNodes = new Map<string, FullNode>();
  private readonly evicted = new Set<Workload>();
  private readonly timers = new Map<Workload, Timer>();
  private readonly everyMs: number;

  constructor(private readonly world: World) {
    const { signals, plan, queue } = world.cluster;
    const pods = plan.workloads.reduce((sum, { replicas }) => sum + Math.max(1, replicas), 0);
    const samples = Math.max(SAMPLES.least, Math.min(SAMPLES.most, SAMPLES.readings / pods));
    this.everyMs = Math.max(plan.tickMs, Math.ceil(plan.durationMs / samples / plan.tickMs) * plan.tickMs);
    signals.podReadyChanged.on(({ workload, isReady }) => {
      if (isReady && hasMemoryUsage(workload)) this.timerOf(workload).by(Math.max(0, queue.nowMs + 1));
    });
    signals.ranking.on(({ reason, unit, kind, candidates }) => {
      if (kind === "eviction" && unit === "bytes" && /memory/i.test(reason))
        for (const { pod, usage } of candidates) this.notePod(pod, usage);
    });
    signals.event.on(({ name, reason, workload, node }) => {
      if (name === "Evicted" && reason !== "drain" && workload) this.evicted.add(workload);
      if ((name === "OOMKilled" || name === "ProcessKilled") && reason === "node" && node)
        this.noteNode(node, node.capacity[MEMORY], workload);
    });
    queue.at(0, Phase.observation, () => this.sampleNodes(), Observation.samples);
  }

  private timerOf(workload: Workload): Timer {
    const { queue } = this.world.cluster;
    const timer =
      this.timers.get(workload) ??
      new Timer(queue, Phase.observation, () => this.sampleWorkload(workload), Observation.samples);
    this.timers.set(workload, timer);
    return timer;
  }

  /** Reads the oldest pod, which a leak makes the largest, and the newest. A corner of a curve is read a little early. */
  private sampleWorkload(workload: Workload): void {
    const { kernel, cluster } = this.world;
    const { nowMs, endMs } = cluster.queue;
    let cornerMs = Infinity;
    let oldest: Pod | undefined;
    for (const pod of workload.pods) {
      oldest = pod;
      if (pod.isReady) break;
    }
    for (const pod of new Set([oldest, workload.newestPod])) {
      if (pod?.node === undefined || pod.endedMs !== undefined) continue;
      this.notePod(pod, kernel.podUsage(pod, "memory"));
      cornerMs = Math.min(cornerMs, kernel.nextCorner(pod));
    }
    if (oldest === undefined || nowMs >= endMs) return;
    const nextMs = Math.min(nowMs + this.everyMs, Math.max(cornerMs, nowMs + Math.ceil(this.everyMs / 2)));
    this.timerOf(workload).set(Math.min(nextMs, endMs));
  }

  private notePod({ workload, admitted }: Pod, usedBytes: number): void {
    const boundBytes = admitted.amounts[MEMORY];
    if (!isFarOver(usedBytes, boundBytes) || usedBytes <= (this.overRequest.get(workload)?.usedBytes ?? 0)) return;
    this.overRequest.set(workload, { timeMs: this.world.cluster.queue.nowMs, usedBytes, boundBytes });
  }

  /** Under MemoryPressure the kubelet is already making room. */
  private sampleNodes(): void {
    const { kernel, cluster } = this.world;
    const { queue } = cluster;
    for (const node of cluster.nodes.values()) {
      if (!node.isAlive || node.conditions.has("MemoryPressure") || isGuarded(node)) continue;
      const usedBytes = kernel.nodeUsage(node, "memory", false);
      if (node.capacity[MEMORY] - usedBytes >= nearlyFullBytes(node)) continue;
      const usages = Array.from(node.pods, (pod) => ({ pod, bytes: kernel.podUsage(pod, "memory") }));
      this.noteNode(node, usedBytes, usages.sort((a, b) => b.bytes - a.bytes).at(0)?.pod.workload);
    }
    if (queue.nowMs >= queue.endMs) return;
    const nextMs = Math.min(queue.nowMs + this.everyMs, queue.endMs);
    queue.at(nextMs, Phase.observation, () => this.sampleNodes(), Observation.samples);
  }

  private noteNode({ name, capacity }: Node, usedBytes: number, largest: Workload | undefined): void {
    if (usedBytes <= (this.fullNodes.get(name)?.usedBytes ?? 0)) return;
    this.fullNodes.set(name, {
      timeMs: this.world.cluster.queue.nowMs,
      usedBytes,
      boundBytes: capacity[MEMORY],
      largest,
    });
  }

  list(): Finding[] {
    const momentOf = momentsOf(this.world.cluster.plan.calendar);
    // A pod that requests nothing and is evicted has done what BestEffort pods are for.
    const over = [...this.overRequest].filter(
      ([workload, { boundBytes }]) => boundBytes > 0 || !this.evicted.has(workload),
    );
    return [
      ...over.map(
        ([{ spec }, { timeMs, usedBytes, boundBytes }]): Finding => ({
          code: "memory-over-request",
          object: spec,
          heading: "Memory is far over its request",
          detail: `a pod of ${qualified(spec.namespace, spec.name)} uses ${memory(usedBytes)} at ${momentOf(timeMs)} and requests ${boundBytes > 0 ? memory(boundBytes) : "none"}`,
          advice: "The scheduler counts only requests, so another placement may overfill a node. Raise the request.",
          weight: usedBytes - boundBytes,
        }),
      ),
      ...Array.from(this.fullNodes, ([name, { timeMs, usedBytes, boundBytes, largest }]): Finding => {
        const left = usedBytes < boundBytes ? `has ${memory(boundBytes - usedBytes)} left of` : "uses up";
        const whose = largest ? `, with ${qualified(largest.spec.namespace, largest.spec.name)} on it` : "";
        return {
          code: "node-may-hang",
          object: { name },
          heading: "A real node this full may hang for minutes before it kills",
          detail: `${name} ${left} its ${memory(boundBytes)} at ${momentOf(timeMs)}${whose}`,
          advice: "Set memory limits, or a higher evictionHard threshold for memory.available.",
          weight: usedBytes / boundBytes,
        };
      }),
    ];
  }
}
