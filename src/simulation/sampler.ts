import type { Container, Node, Workload } from "../cluster/store/objects.js";
import type { Account } from "../cluster/traffic/flow.js";
import { Phase } from "../engine/queue.js";
import { CPU, MEMORY } from "../rules/amounts.js";
import { SIGNALS } from "../rules/eviction/signals.js";
import { oomScoreAdj } from "../rules/kernel/oom.js";
import type { ContainerSample, Listener, NodeSample, WorkloadSample, WorkloadShare } from "./rows.js";
import { Observation, type World } from "./world.js";

/** Takes the samples of nodes, workloads and containers, all at the same times so that their tables join. */
export class Sampler {
  private lastMs = 0;
  /** By workload id, since the last sample. */
  private readonly fewestReady: number[] = [];
  private readonly accounts: Account[] = [];

  constructor(
    private readonly world: World,
    private readonly listener: Listener,
    private readonly everyMs: number,
  ) {
    if (!listener.node && !listener.workload && !listener.container) return;
    const { queue, signals } = world.cluster;
    queue.at(0, Phase.observation, () => this.sample(), Observation.samples);
    signals.podReadyChanged.on(({ workload: { id, readyCount } }) => {
      if (queue.nowMs > 0) this.fewestReady[id] = Math.min(this.fewestReady[id] ?? 0, readyCount);
    });
  }

  private sample(): void {
    const { queue, nodes, workloads } = this.world.cluster;
    const { node, workload, container } = this.listener;
    if (node) for (const each of nodes.values()) node(this.ofNode(each));
    for (const each of workloads.values()) {
      if (workload && (each.exists || each.pods.size > 0)) workload(this.ofWorkload(each));
      if (!container) continue;
      for (const pod of each.pods)
        if (pod.node) for (const one of pod.containers) container(this.ofContainer(one, pod.node));
    }
    this.lastMs = queue.nowMs;
    if (queue.nowMs < queue.endMs)
      queue.at(
        Math.min(queue.nowMs + this.everyMs, queue.endMs),
        Phase.observation,
        () => this.sample(),
        Observation.samples,
      );
  }

  private ofNode(node: Node): NodeSample {
    const { kernel, cluster } = this.world;
    const { capacity, allocatable, requested, conditions, config } = node;
    const ledger = kernel.books.nodes.get(node);
    const usedBytes = kernel.nodeUsage(node, "memory", false);
    const systemBytes = ledger?.system.memory ? usedBytes - kernel.nodeUsage(node, "memory", true) : 0;
    const levels = config.thresholds.flatMap(({ signal, capacity: total, amount }) => {
      const { resource, isPodsOnly } = SIGNALS[signal];
      return resource === "memory" ? [total - amount + (isPodsOnly ? systemBytes : 0)] : [];
    });
    return {
      timeMs: cluster.queue.nowMs,
      node: node.name,
      pool: node.pool.name,
      zone: node.zone,
      isReady: node.isReady,
      pods: node.pods.size,
      memoryCapacityBytes: capacity[MEMORY],
      memoryAllocatableBytes: allocatable[MEMORY],
      memoryRequestedBytes: requested[MEMORY],
      memoryUsedBytes: usedBytes,
      memoryPeakBytes: ledger ? kernel.books.peaks.takeOfNode(ledger) : usedBytes,
      memoryAvailableBytes: Math.max(0, capacity[MEMORY] - usedBytes),
      memorySystemBytes: systemBytes,
      memoryEvictionBytes: levels.length > 0 ? Math.min(...levels) : undefined,
      memoryByWorkload: () => this.sharesOf(node),
      cpuCapacityMillis: capacity[CPU],
      cpuAllocatableMillis: allocatable[CPU],
      cpuRequestedMillis: requested[CPU],
      cpuUsedMillis: kernel.nodeCpuUsedMillis(node),
      hasMemoryPressure: conditions.has("MemoryPressure"),
      hasDiskPressure: conditions.has("DiskPressure"),
      hasPidPressure: conditions.has("PIDPressure"),
    };
  }

  private sharesOf(node: Node): WorkloadShare[] {
    const shares = new Map<Workload, number>();
    for (const pod of node.pods)
      shares.set(pod.workload, (shares.get(pod.workload) ?? 0) + this.world.kernel.podUsage(pod, "memory"));
    return Array.from(shares, ([{ spec }, bytes]) => ({ namespace: spec.namespace, workload: spec.name, bytes }));
  }

  private ofWorkload(workload: Workload): WorkloadSample {
    const { kernel, traffic, cluster } = this.world;
    const { id, spec, readyCount } = workload;
    const timeMs = cluster.queue.nowMs;
    const intervalMs = timeMs - this.lastMs;
    const tally = traffic.flows[id].traffic;
    const [before, now] = [this.accounts[id] ?? { asked: 0, lost: 0 }, tally.at(timeMs)];
    const asked = intervalMs > 0 ? (now.asked - before.asked) / intervalMs : tally.askedRate;
    const lost = intervalMs > 0 ? (now.lost - before.lost) / intervalMs : tally.lostRate;
    const readyMin = intervalMs > 0 ? Math.min(this.fewestReady[id] ?? 0, readyCount) : readyCount;
    [this.accounts[id], this.fewestReady[id]] = [now, readyCount];
    let [memoryBytes, cpuUsedMillis] = [0, 0];
    for (const pod of workload.pods) {
      memoryBytes += kernel.podUsage(pod, "memory");
      for (const container of pod.containers) cpuUsedMillis += kernel.cpuUsedMillis(container);
    }
    const counts = { desired: workload.desired, ready: readyCount, readyMin, pending: workload.pendingCount };
    return {
      timeMs,
      intervalMs,
      namespace: spec.namespace,
      workload: spec.name,
      ...counts,
      traffic: asked,
      served: Math.max(0, asked - lost),
      memoryBytes,
      cpuUsedMillis,
    };
  }

  private ofContainer(container: Container, node: Node): ContainerSample {
    const { kernel, cluster } = this.world;
    const { pod, spec } = container;
    const ledger = kernel.books.containers.get(container);
    return {
      timeMs: cluster.queue.nowMs,
      namespace: pod.namespace,
      workload: pod.workload.spec.name,
      pod: pod.name,
      container: spec.name,
      node: node.name,
      state: container.reason || container.state,
      qos: pod.admitted.qos,
      oomScoreAdj: oomScoreAdj(pod.admitted, spec, node.capacity[MEMORY]),
      memoryBytes: kernel.workingSetBytes(container),
      memoryPeakBytes: ledger ? kernel.books.peaks.takeOfContainer(ledger) : 0,
      cpuDemandMillis: ledger ? kernel.cpu.demandMillis(ledger) : 0,
      cpuUsedMillis: kernel.cpuUsedMillis(container),
      throttledRatio: ledger ? kernel.meters.throttledRatio(ledger) : 0,
      restarts: container.restarts,
    };
  }
}
