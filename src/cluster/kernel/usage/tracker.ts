import { invariant } from "../../../engine/invariant.js";
import { Phase } from "../../../engine/queue.js";
import { Signal } from "../../../engine/signal.js";
import { DependsOn, type Formula } from "../../../scenario/formulas/formula.js";
import type { Series } from "../../../scenario/formulas/series.js";
import type { Cluster } from "../../store/cluster.js";
import { type Container, type Node, open, type Pod, type Workload } from "../../store/objects.js";
import type { LoadView } from "../../store/views.js";
import { type ContainerSeries, type SeriesKey, UsageProfiles } from "./profiles.js";
import { type ContainerUsage, NodeUsage, ownCpuOf, type PodUsage, type WorkloadUsage } from "./records.js";

/** One series has taken over from another on a node. */
export interface Replacement {
  readonly node: NodeUsage;
  readonly series: Series;
  readonly earlier: Series;
}

const NO_VOLUMES: PodUsage["volumes"] = [];

/** Keeps the usage records in step with the store and the load. Every change to a series goes through here. */
export class UsageTracker {
  readonly nodeOpened = new Signal<NodeUsage>();
  readonly nodeClosed = new Signal<NodeUsage>();
  /** Fires for a change to the node's system or to any of its pods, as does `nodeChanged`. */
  readonly nodeWillChange = new Signal<NodeUsage>();
  readonly nodeChanged = new Signal<NodeUsage>();
  /** Fires after `nodeChanged`, unless only CPU has changed. */
  readonly sumsChanged = new Signal<NodeUsage>();
  readonly podWillChange = new Signal<PodUsage>();
  /** Fires before `nodeChanged`, for caches that its listeners read. */
  readonly podEdited = new Signal<PodUsage>();
  readonly podChanged = new Signal<PodUsage>();
  readonly podWillClose = new Signal<PodUsage>();
  readonly replaced = new Signal<Replacement>();
  private readonly nodes = new Map<Node, NodeUsage>();
  private readonly pods = new Map<Pod, PodUsage>();
  private readonly containers = new Map<Container, ContainerUsage>();
  /** By workload id. */
  private readonly workloads: (WorkloadUsage | undefined)[];
  private readonly profiles: UsageProfiles;
  /** By the series of the whole demand. Few containers are ever asked for theirs, so it is made on demand. */
  private readonly idleCpus = new WeakMap<Series, Series>();

  constructor(
    cluster: Cluster,
    private readonly loads: LoadView,
  ) {
    const { signals, queue, plan, compiler } = cluster;
    this.profiles = new UsageProfiles(plan, compiler, loads);
    this.workloads = Array.from(cluster.workloads, () => undefined);
    signals.nodeAdded.on((node) => this.openNode(node));
    signals.nodeRemoved.on((node) => this.closeNode(node));
    signals.nodePowerChanged.on((node) => this.restartSystem(this.ofNode(node)));
    signals.nodeChanged.on((node) => {
      if (this.ofNode(node).spec !== node.spec) this.restartSystem(this.ofNode(node));
    });
    signals.containerStarted.on((container) => this.start(container));
    signals.containerStopped.on((container) => this.stop(container));
    signals.podResized.on(({ pod }) => this.resize(pod));
    signals.podEnded.on((pod) => this.closePod(pod));
    signals.workloadChanged.on((workload) => {
      const usage = this.ofWorkload(workload);
      if (usage?.template === workload.spec.template) return;
      this.profiles.invalidate(workload);
      if (usage) queue.at(queue.nowMs, Phase.containers, () => this.recompileUsage(workload, usage));
    });
    loads.changed.on((workload) => this.followLoad(workload));
  }

  get podCount(): number {
    return this.pods.size;
  }

  ofNode(node: Node): NodeUsage {
    const usage = this.nodes.get(node);
    invariant(usage, "every node has a usage record");
    return usage;
  }

  /** Undefined before the pod's first container starts, and after the pod's end. */
  ofPod(pod: Pod): PodUsage | undefined {
    const usage = this.pods.get(pod);
    invariant(
      usage || pod.startedMs === undefined || pod.endedMs !== undefined,
      "every started pod has a usage record",
    );
    return usage;
  }

  /** Undefined while the container's pod has no record. */
  ofContainer(container: Container): ContainerUsage | undefined {
    const usage = this.containers.get(container);
    invariant(usage || container.state !== "Running", "every running container has a usage record");
    return usage;
  }

  /** For a container that is running, or has only just stopped. */
  ofStarted(container: Container): ContainerUsage {
    const usage = this.containers.get(container);
    invariant(usage, "every started container has a usage record");
    return usage;
  }

  /** Undefined until one of the workload's pods has started. */
  ofWorkload(workload: Workload): WorkloadUsage | undefined {
    return this.workloads[workload.id];
  }

  /** What a running container would want with no load. Undefined if its CPU does not follow its load. */
  idleCpuOf(usage: ContainerUsage): Series | undefined {
    const { idleCpu } = usage.profile;
    if (idleCpu === undefined) return undefined;
    const cpu = ownCpuOf(usage);
    const idle = this.idleCpus.get(cpu) ?? cpu.with({ formula: idleCpu.formulaFor(cpu.key) });
    this.idleCpus.set(cpu, idle);
    return idle;
  }

  /** Makes a running container want at least this many cores or, with 0, only its own demand again. */
  raiseCpu(usage: ContainerUsage, leastCores: number): void {
    const { series } = usage;
    invariant(series, "only a running container wants CPU");
    if (leastCores === usage.leastCores) return;
    this.changePod(usage.pod, () => {
      open(usage).leastCores = leastCores;
      this.setSeries(usage, { ...series, cpu: ownCpuOf(usage) });
    });
  }

  /** `series.cpu` is the container's own demand, and is raised here if need be. */
  private setSeries(usage: ContainerUsage, series: ContainerSeries): void {
    const { leastCores } = usage;
    open(usage).unraisedCpu = leastCores > 0 ? series.cpu : undefined;
    open(usage).series = leastCores > 0 ? { ...series, cpu: this.profiles.raised(series.cpu, leastCores) } : series;
  }

  /** The container's memory shrinks by the dead process's share. */
  killProcess(usage: ContainerUsage): void {
    const { series, unthrottledMemory, container, pod } = usage;
    invariant(series, "only a running container loses a process");
    this.changePod(pod, () => {
      const scale = --open(usage).processes / container.behaviour.processes;
      open(usage).series = { ...series, memory: this.replace(pod.node, series.memory, series.memory.with({ scale })) };
      open(usage).unthrottledMemory = unthrottledMemory?.with({ scale });
    });
  }

  /** Gives a container a slower memory formula or, without one, its own again. */
  throttleMemory(usage: ContainerUsage, slower: Formula | undefined): void {
    const { series, unthrottledMemory, pod } = usage;
    invariant(series, "only a running container is throttled");
    this.changePod(pod, () => {
      const memory = slower ? series.memory.with({ formula: slower }) : (unthrottledMemory ?? series.memory);
      open(usage).series = { ...series, memory: this.replace(pod.node, series.memory, memory) };
      open(usage).unthrottledMemory = slower && series.memory;
    });
  }

  private changeNode(node: NodeUsage, edit: () => void, isOnlyCpu: boolean = false): void {
    this.nodeWillChange.emit(node);
    edit();
    open(node).version++;
    if (!isOnlyCpu) node.forgetSums();
    this.nodeChanged.emit(node);
    if (!isOnlyCpu) this.sumsChanged.emit(node);
  }

  private changePod(pod: PodUsage, edit: () => void, isOnlyCpu: boolean = false): void {
    this.podWillChange.emit(pod);
    open(pod.workload).version++;
    const editAndTell = (): void => {
      edit();
      this.podEdited.emit(pod);
    };
    this.changeNode(pod.node, editAndTell, isOnlyCpu);
    this.podChanged.emit(pod);
  }

  private replace(node: NodeUsage, earlier: Series | undefined, series: Series): Series {
    if (earlier !== undefined) this.replaced.emit({ node, series, earlier });
    return series;
  }

  private openNode(node: Node): void {
    const usage = new NodeUsage(node);
    this.nodes.set(node, usage);
    this.nodeOpened.emit(usage);
    this.restartSystem(usage);
  }

  private closeNode(node: Node): void {
    const usage = this.ofNode(node);
    this.nodes.delete(node);
    this.nodeClosed.emit(usage);
  }

  private restartSystem(usage: NodeUsage): void {
    const { node, system: earlier } = usage;
    this.changeNode(usage, () => {
      open(usage).spec = node.spec;
      open(usage).system = node.isAlive ? this.profiles.systemSeries(node) : {};
      if (usage.system.memory) this.replace(usage, earlier.memory, usage.system.memory);
    });
  }

  private openWorkload(workload: Workload): WorkloadUsage {
    const { offered } = this.loads.loadOf(workload);
    this.workloads[workload.id] ??= {
      pods: new Set(),
      template: workload.spec.template,
      offered,
      followsLoad: false,
      hasCpuCap: false,
      version: 0,
    };
    return this.workloads[workload.id] as WorkloadUsage;
  }

  private openPod(pod: Pod): void {
    invariant(pod.node, "a container starts only on a node");
    const node = this.ofNode(pod.node);
    const usage: PodUsage = {
      pod,
      node,
      workload: this.openWorkload(pod.workload),
      cgroup: this.profiles.of(pod.containers[0], node.node).podCgroup,
      containers: [],
      volumes: NO_VOLUMES,
      readyReplicas: Infinity,
    };
    open(usage).containers = pod.containers.map((container) => ({
      container,
      pod: usage,
      profile: this.profiles.of(container, node.node),
      series: undefined,
      unthrottledMemory: undefined,
      leastCores: 0,
      unraisedCpu: undefined,
      processes: 0,
    }));
    for (const each of usage.containers) this.containers.set(each.container, each);
    this.pods.set(pod, usage);
    (usage.workload.pods as Set<PodUsage>).add(usage);
    (node.pods as Set<PodUsage>).add(usage);
    if (pod.admitted.spec.emptyDirs.length > 0) this.changePod(usage, () => this.startVolumes(usage));
  }

  private closePod(pod: Pod): void {
    const usage = this.ofPod(pod);
    if (usage === undefined) return;
    this.podWillClose.emit(usage);
    this.changePod(usage, () => (usage.node.pods as Set<PodUsage>).delete(usage));
    (usage.workload.pods as Set<PodUsage>).delete(usage);
    for (const container of pod.containers) this.containers.delete(container);
    this.pods.delete(pod);
  }

  /** The pod's cgroups get their new limits and weights, and its programs run on. */
  private resize(pod: Pod): void {
    const usage = this.ofPod(pod);
    if (usage === undefined) return;
    this.changePod(usage, () => {
      open(usage).cgroup = this.profiles.of(pod.containers[0], usage.node.node).podCgroup;
      for (const container of usage.containers) if (container.series !== undefined) this.startSeries(container);
      this.startVolumes(usage);
    });
  }

  private start(container: Container): void {
    if (!this.pods.has(container.pod)) this.openPod(container.pod);
    const usage = this.ofStarted(container);
    open(usage).processes = container.behaviour.processes;
    this.changePod(usage.pod, () => this.startSeries(usage));
  }

  private stop(container: Container): void {
    const usage = this.ofStarted(container);
    this.changePod(usage.pod, () => {
      open(usage).series = undefined;
      open(usage).leastCores = 0;
      open(usage).unraisedCpu = undefined;
      open(usage).unthrottledMemory = undefined;
    });
  }

  private startSeries(usage: ContainerUsage): void {
    const { container, pod, series: earlier, processes } = usage;
    const profile = this.profiles.of(container, pod.node.node);
    const aliveShare = processes / container.behaviour.processes;
    const series = this.profiles.containerSeries(profile, container, pod.readyReplicas, aliveShare);
    this.replace(pod.node, earlier?.memory, series.memory);
    open(usage).profile = profile;
    this.setSeries(usage, series);
    open(usage).unthrottledMemory = undefined;
    open(pod.workload).followsLoad ||= profile.followsLoad;
    open(pod.workload).hasCpuCap ||= profile.cpuCapMillis < Infinity;
    open(pod.node).hasProtectedCache ||= series.protectedCache !== undefined;
  }

  private startVolumes(usage: PodUsage): void {
    const { pod, node, volumes: earlier } = usage;
    open(usage).volumes = pod.admitted.spec.emptyDirs.flatMap((spec) => {
      const series = this.profiles.volumeSeries(pod, spec, node.node, usage.readyReplicas);
      if (series === undefined) return [];
      open(usage.workload).followsLoad ||= (series.formula.dependsOn & DependsOn.readyReplicas) !== 0;
      return [{ spec, series: this.replace(node, earlier.find((volume) => volume.spec === spec)?.series, series) }];
    });
  }

  /** Running containers take up the workload's new curves, and keep their own clocks. */
  private recompileUsage(workload: Workload, usage: WorkloadUsage): void {
    open(usage).template = workload.spec.template;
    for (const pod of usage.pods) {
      this.changePod(pod, () => {
        for (const container of pod.containers) if (container.series !== undefined) this.startSeries(container);
        this.startVolumes(pod);
      });
    }
  }

  private followLoad(workload: Workload): void {
    const usage = this.ofWorkload(workload);
    if (usage === undefined) return;
    const { offered, readyReplicas } = this.loads.loadOf(workload);
    if (usage.offered !== offered) {
      open(usage).offered = offered;
      this.profiles.invalidate(workload);
      if (usage.followsLoad) this.recompileUsage(workload, usage);
    }
    if (!usage.followsLoad) return;
    for (const pod of usage.pods) {
      const own = pod.pod.isReady ? readyReplicas : Infinity;
      if (own === pod.readyReplicas) continue;
      const isOnlyCpu = pod.volumes.length === 0 && pod.containers.every(({ profile }) => profile.hasSteadySums);
      this.changePod(pod, () => (isOnlyCpu ? this.divideCpu(pod, own) : this.divideLoad(pod, own)), isOnlyCpu);
    }
  }

  private divideCpu(pod: PodUsage, readyReplicas: number): void {
    open(pod).readyReplicas = readyReplicas;
    for (const container of pod.containers) {
      const { series, unraisedCpu } = container;
      if (series === undefined) continue;
      open(container).series = { ...series, cpu: series.cpu.with({ readyReplicas }) };
      open(container).unraisedCpu = unraisedCpu?.with({ readyReplicas });
    }
  }

  private divideLoad(pod: PodUsage, readyReplicas: number): void {
    const divided = (series: Series): Series => this.replace(pod.node, series, series.with({ readyReplicas }));
    open(pod).readyReplicas = readyReplicas;
    if (pod.volumes.length > 0)
      open(pod).volumes = pod.volumes.map(({ spec, series }) => ({ spec, series: divided(series) }));
    for (const container of pod.containers) {
      if (container.series === undefined) continue;
      const set: Partial<Record<SeriesKey, Series>> = {};
      for (const { name } of container.profile.curves) set[name] = divided(container.series[name] as Series);
      open(container).series = set as ContainerSeries;
      open(container).unraisedCpu = container.unraisedCpu?.with({ readyReplicas });
      open(container).unthrottledMemory = container.unthrottledMemory?.with({ readyReplicas });
    }
  }
}
