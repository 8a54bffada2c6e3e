import type { MemoryPeaks, MemorySample, UsageSamples } from "../cluster/kernel/kernel.js";
import type { Container, Node, Workload } from "../cluster/store/objects.js";
import type { LossTotals } from "../cluster/traffic/availability.js";
import { Phase } from "../engine/queue.js";
import type { AdmittedPod } from "../rules/admitted-pod.js";
import { CPU, MEMORY } from "../rules/amounts.js";
import { SIGNALS } from "../rules/eviction/signals.js";
import { oomScoreAdj } from "../rules/kernel/oom.js";
import { capacityTypeOf, machineNameOf } from "../scenario/objects/machine.js";
import type { ContainerSample, Listener, NodeSample, WorkloadSample } from "./rows.js";
import { Observation, type World } from "./world.js";

/** What a node's samples take from its labels and its configuration. A level without a threshold is Infinity. */
interface NodeFacts extends Pick<Node, "config" | "labels">, Pick<NodeSample, "machine" | "capacityType"> {
  readonly nodeEvictionBytes: number;
  readonly podsEvictionBytes: number;
  readonly diskEvictionBytes: number;
}

function nodeFactsOf({ config, labels }: Node): NodeFacts {
  const levelOf = (isMeant: (signal: (typeof SIGNALS)[keyof typeof SIGNALS]) => boolean): number =>
    Math.min(
      ...config.thresholds.map((each) => (isMeant(SIGNALS[each.signal]) ? each.capacity - each.amount : Infinity)),
    );
  return {
    config,
    labels,
    machine: machineNameOf(labels) ?? "",
    capacityType: capacityTypeOf(labels),
    nodeEvictionBytes: levelOf(({ resource, isPodsOnly }) => resource === "memory" && !isPodsOnly),
    podsEvictionBytes: levelOf(({ resource, isPodsOnly }) => resource === "memory" && isPodsOnly),
    diskEvictionBytes: levelOf(({ resource }) => resource === "ephemeral-storage"),
  };
}

/** Takes the samples of nodes, workloads and containers, all at the same times so that their tables join. */
export class Sampler {
  private lastMs = 0;
  /** By workload id: the fewest ready replicas since the last sample, and the traffic up to that sample. */
  private readonly fewestReady: number[] = [];
  private readonly sampledTraffic: LossTotals[] = [];
  private readonly nodeFacts = new WeakMap<Node, NodeFacts>();
  private readonly oomScoreAdjs = new WeakMap<Container, { readonly admitted: AdmittedPod; readonly adj: number }>();
  private readonly usage: UsageSamples;
  /** Each sends the rows of one table. */
  private readonly senders: (() => void)[] = [];

  constructor(
    private readonly world: World,
    { node, workload, container }: Listener,
    private readonly everyMs: number,
  ) {
    const { kernel, cluster } = world;
    const { queue, signals } = cluster;
    this.usage = kernel.trackSamples(everyMs);
    if (node) this.senders.push(this.sampleNodes.bind(this, kernel.trackNodePeaks(), node));
    if (workload) this.senders.push(this.sampleWorkloads.bind(this, workload));
    if (container) this.senders.push(this.sampleContainers.bind(this, kernel.trackContainerPeaks(), container));
    queue.at(0, Phase.observation, () => this.sample(), Observation.samples);
    signals.podReadyChanged.on(({ workload: { id, readyCount } }) => {
      if (queue.nowMs > 0) this.fewestReady[id] = Math.min(this.fewestReady[id] ?? 0, readyCount);
    });
  }

  private sample(): void {
    const { queue } = this.world.cluster;
    for (const send of this.senders) send();
    this.lastMs = queue.nowMs;
    if (queue.nowMs < queue.endMs)
      queue.at(
        Math.min(queue.nowMs + this.everyMs, queue.endMs),
        Phase.observation,
        () => this.sample(),
        Observation.samples,
      );
  }

  private sampleNodes(peaks: MemoryPeaks<Node>, send: (sample: NodeSample) => void): void {
    for (const node of this.world.cluster.nodes.values()) send(this.ofNode(node, peaks.takeSample(node)));
  }

  private sampleWorkloads(send: (sample: WorkloadSample) => void): void {
    const { cluster, serving } = this.world;
    for (const workload of cluster.workloads.values()) {
      if (!workload.exists && workload.pods.size === 0) continue;
      const traffic = serving.recordOf(workload).traffic.at(cluster.queue.nowMs);
      send(this.ofWorkload(workload, traffic));
      this.sampledTraffic[workload.id] = traffic;
      this.fewestReady[workload.id] = workload.readyCount;
    }
  }

  private sampleContainers(peaks: MemoryPeaks<Container>, send: (sample: ContainerSample) => void): void {
    for (const { pods } of this.world.cluster.workloads.values()) {
      for (const { node, containers } of pods) {
        if (node === undefined) continue;
        for (const container of containers) send(this.ofContainer(container, node, peaks.takeSample(container)));
      }
    }
  }

  private ofNode(node: Node, { usedBytes, peakBytes }: MemorySample): NodeSample {
    const { kernel, cluster } = this.world;
    const { capacity, allocatable, requested, conditions } = node;
    const systemBytes = kernel.systemMemoryBytes(node);
    const facts = this.factsOf(node);
    const evictionBytes = Math.min(facts.nodeEvictionBytes, facts.podsEvictionBytes + systemBytes);
    return {
      timeMs: cluster.queue.nowMs,
      node: node.name,
      pool: node.pool.name,
      zone: node.zone,
      machine: facts.machine,
      capacityType: facts.capacityType,
      isReady: node.isReady,
      pods: node.pods.size,
      memoryCapacityBytes: capacity[MEMORY],
      memoryAllocatableBytes: allocatable[MEMORY],
      memoryRequestedBytes: requested[MEMORY],
      memoryUsedBytes: usedBytes,
      memoryPeakBytes: peakBytes,
      memoryAvailableBytes: Math.max(0, capacity[MEMORY] - usedBytes),
      memorySystemBytes: systemBytes,
      memoryEvictionBytes: evictionBytes < Infinity ? evictionBytes : undefined,
      memoryByPod: () => this.usage.memoryByPod(node),
      cpuCapacityMillis: capacity[CPU],
      cpuAllocatableMillis: allocatable[CPU],
      cpuRequestedMillis: requested[CPU],
      cpuUsedMillis: this.usage.nodeCpuUsedMillis(node),
      diskUsedBytes: kernel.nodeUsage(node, "ephemeral-storage", false),
      diskEvictionBytes: facts.diskEvictionBytes < Infinity ? facts.diskEvictionBytes : undefined,
      hasMemoryPressure: conditions.has("MemoryPressure"),
      hasDiskPressure: conditions.has("DiskPressure"),
      hasPidPressure: conditions.has("PIDPressure"),
    };
  }

  private factsOf(node: Node): NodeFacts {
    const known = this.nodeFacts.get(node);
    if (known?.config === node.config && known.labels === node.labels) return known;
    const facts = nodeFactsOf(node);
    this.nodeFacts.set(node, facts);
    return facts;
  }

  private ofWorkload(workload: Workload, now: LossTotals): WorkloadSample {
    const { serving, cluster } = this.world;
    const { id, spec, readyCount } = workload;
    const timeMs = cluster.queue.nowMs;
    const intervalMs = timeMs - this.lastMs;
    const { traffic } = serving.recordOf(workload);
    const before = this.sampledTraffic[id] ?? { total: 0, lost: 0 };
    const offered = intervalMs > 0 ? (now.total - before.total) / intervalMs : traffic.rates.total;
    const lost = intervalMs > 0 ? (now.lost - before.lost) / intervalMs : traffic.rates.lost;
    const readyMin = intervalMs > 0 ? Math.min(this.fewestReady[id] ?? 0, readyCount) : readyCount;
    const queues = serving.sampleOf(workload);
    const { memoryBytes, cpuUsedMillis, cpuDemandMillis } = this.usage.ofWorkload(workload);
    return {
      timeMs,
      intervalMs,
      key: workload.key,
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

  private oomScoreAdjOf(container: Container, node: Node): number {
    const { admitted } = container.pod;
    const known = this.oomScoreAdjs.get(container);
    if (known?.admitted === admitted) return known.adj;
    const adj = oomScoreAdj(admitted, container.spec, node.capacity[MEMORY]);
    this.oomScoreAdjs.set(container, { admitted, adj });
    return adj;
  }

  private ofContainer(container: Container, node: Node, { usedBytes, peakBytes }: MemorySample): ContainerSample {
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
      oomScoreAdj: this.oomScoreAdjOf(container, node),
      memoryBytes: usedBytes,
      memoryPeakBytes: peakBytes,
      cpuDemandMillis: kernel.cpuDemandMillis(container),
      cpuUsedMillis: kernel.cpuUsedMillis(container),
      throttledRatio: kernel.throttledRatio(container),
      restarts: container.restarts,
    };
  }
}
