import type { MemoryPeaks } from "../cluster/kernel/kernel.js";
import type { Container, Node, Workload } from "../cluster/store/objects.js";
import type { LossTotals } from "../cluster/traffic/availability.js";
import { Phase } from "../engine/queue.js";
import { CPU, MEMORY } from "../rules/amounts.js";
import { SIGNALS } from "../rules/eviction/signals.js";
import { oomScoreAdj } from "../rules/kernel/oom.js";
import { capacityTypeOf, machineNameOf } from "../scenario/objects/machine.js";
import type { ContainerSample, Listener, NodeSample, PodShare, WorkloadSample } from "./rows.js";
import { Observation, type World } from "./world.js";

/** Takes the samples of nodes, workloads and containers, all at the same times so that their tables join. */
export class Sampler {
  private lastMs = 0;
  /** By workload id: the fewest ready replicas since the last sample, and the traffic up to that sample. */
  private readonly fewestReady: number[] = [];
  private readonly sampledTraffic: LossTotals[] = [];
  private readonly nodePeaks: MemoryPeaks<Node> | undefined;
  private readonly containerPeaks: MemoryPeaks<Container> | undefined;

  constructor(
    private readonly world: World,
    private readonly listener: Listener,
    private readonly everyMs: number,
  ) {
    this.nodePeaks = listener.node && world.kernel.trackNodePeaks();
    this.containerPeaks = listener.container && world.kernel.trackContainerPeaks();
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
    for (const each of node ? nodes.values() : []) {
      node?.(this.ofNode(each));
      this.nodePeaks?.reset(each);
    }
    for (const each of workloads.values()) {
      if (workload && (each.exists || each.pods.size > 0)) {
        workload(this.ofWorkload(each));
        this.sampledTraffic[each.id] = this.world.serving.recordOf(each).traffic.at(queue.nowMs);
        this.fewestReady[each.id] = each.readyCount;
      }
      if (container) this.sampleContainers(each, container);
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

  private sampleContainers({ pods }: Workload, send: (sample: ContainerSample) => void): void {
    for (const { node, containers } of pods) {
      if (node === undefined) continue;
      for (const container of containers) {
        send(this.ofContainer(container, node));
        this.containerPeaks?.reset(container);
      }
    }
  }

  private ofNode(node: Node): NodeSample {
    const { kernel, cluster } = this.world;
    const { capacity, allocatable, requested, conditions, config } = node;
    const usedBytes = kernel.nodeUsage(node, "memory", false);
    const systemBytes = node.spec.system.memory ? usedBytes - kernel.nodeUsage(node, "memory", true) : 0;
    const levels = config.thresholds.flatMap(({ signal, capacity: total, amount }) => {
      const { resource, isPodsOnly } = SIGNALS[signal];
      return resource === "memory" ? [total - amount + (isPodsOnly ? systemBytes : 0)] : [];
    });
    const diskLevels = config.thresholds.flatMap(({ signal, capacity: total, amount }) =>
      SIGNALS[signal].resource === "ephemeral-storage" ? total - amount : [],
    );
    return {
      timeMs: cluster.queue.nowMs,
      node: node.name,
      pool: node.pool.name,
      zone: node.zone,
      machine: machineNameOf(node.labels) ?? "",
      capacityType: capacityTypeOf(node.labels),
      isReady: node.isReady,
      pods: node.pods.size,
      memoryCapacityBytes: capacity[MEMORY],
      memoryAllocatableBytes: allocatable[MEMORY],
      memoryRequestedBytes: requested[MEMORY],
      memoryUsedBytes: usedBytes,
      memoryPeakBytes: this.nodePeaks?.of(node) ?? usedBytes,
      memoryAvailableBytes: Math.max(0, capacity[MEMORY] - usedBytes),
      memorySystemBytes: systemBytes,
      memoryEvictionBytes: levels.length > 0 ? Math.min(...levels) : undefined,
      memoryByPod: () => this.sharesOf(node),
      cpuCapacityMillis: capacity[CPU],
      cpuAllocatableMillis: allocatable[CPU],
      cpuRequestedMillis: requested[CPU],
      cpuUsedMillis: kernel.nodeCpuUsedMillis(node),
      diskUsedBytes: kernel.nodeUsage(node, "ephemeral-storage", false),
      diskEvictionBytes: diskLevels.length > 0 ? Math.min(...diskLevels) : undefined,
      hasMemoryPressure: conditions.has("MemoryPressure"),
      hasDiskPressure: conditions.has("DiskPressure"),
      hasPidPressure: conditions.has("PIDPressure"),
    };
  }

  private sharesOf(node: Node): PodShare[] {
    const shares: PodShare[] = [];
    for (const pod of node.pods) {
      const bytes = this.world.kernel.podUsage(pod, "memory");
      shares.push({ namespace: pod.namespace, workload: pod.workload.spec.name, pod: pod.name, bytes });
    }
    return shares;
  }

  private ofWorkload(workload: Workload): WorkloadSample {
    const { kernel, serving, cluster } = this.world;
    const { id, spec, readyCount } = workload;
    const timeMs = cluster.queue.nowMs;
    const intervalMs = timeMs - this.lastMs;
    const { traffic } = serving.recordOf(workload);
    const before = this.sampledTraffic[id] ?? { total: 0, lost: 0 };
    const now = traffic.at(timeMs);
    const offered = intervalMs > 0 ? (now.total - before.total) / intervalMs : traffic.rates.total;
    const lost = intervalMs > 0 ? (now.lost - before.lost) / intervalMs : traffic.rates.lost;
    const readyMin = intervalMs > 0 ? Math.min(this.fewestReady[id] ?? 0, readyCount) : readyCount;
    const queues = serving.sampleOf(workload);
    let memoryBytes = 0;
    let cpuUsedMillis = 0;
    let cpuDemandMillis = 0;
    for (const pod of workload.pods) {
      memoryBytes += kernel.podUsage(pod, "memory");
      for (const container of pod.containers) {
        cpuUsedMillis += kernel.cpuUsedMillis(container);
        cpuDemandMillis += kernel.cpuDemandMillis(container);
      }
    }
    return {
      timeMs,
      intervalMs,
      namespace: spec.namespace,
      workload: spec.name,
      desired: workload.desired,
      ready: readyCount,
      readyMin,
      pending: workload.pendingCount,
      maxReplicas: spec.autoscaler?.maxReplicas,
      cpuDemandMillis,
      traffic: offered,
      // The two means are rounded apart, so their difference can fall a hair under 0.
      served: Math.max(0, offered - lost),
      memoryBytes,
      cpuUsedMillis,
      medianLatencyMs: queues?.medianLatencyMs,
      p99LatencyMs: queues?.p99LatencyMs,
      backlog: queues?.backlog,
      retriesPerSecond: queues?.retriesPerSecond,
    };
  }

  private ofContainer(container: Container, node: Node): ContainerSample {
    const { kernel, cluster } = this.world;
    const { pod, spec } = container;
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
      memoryPeakBytes: this.containerPeaks?.of(container) ?? 0,
      cpuDemandMillis: kernel.cpuDemandMillis(container),
      cpuUsedMillis: kernel.cpuUsedMillis(container),
      throttledRatio: kernel.throttledRatio(container),
      restarts: container.restarts,
    };
  }
}
