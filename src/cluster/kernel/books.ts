import { Phase } from "../../engine/queue.js";
import { Signal } from "../../engine/signal.js";
import { type Formula, Needs } from "../../scenario/formulas/formula.js";
import type { Series } from "../../scenario/formulas/series.js";
import type { Cluster } from "../store/cluster.js";
import type { Container, Node, Pod, Workload } from "../store/objects.js";
import type { LoadView } from "../store/views.js";
import { type ContainerLedger, collect, NodeLedger, type PodLedger, type WorkloadLedger } from "./ledgers.js";
import type { Peaks } from "./peaks.js";
import { Programs } from "./programs.js";

const NO_VOLUMES: PodLedger["volumes"] = [];

/** Keeps the ledgers in step with the store. Every change to a series goes through here. */
export class Books {
  readonly opened = new Signal<NodeLedger>();
  readonly changed = new Signal<NodeLedger>();
  readonly podChanged = new Signal<PodLedger>();
  readonly closed = new Signal<NodeLedger>();
  /** For every pod that ends, with its peak if it ever ran. */
  readonly podClosed = new Signal<{ readonly pod: Pod; readonly peakBytes?: number }>();
  readonly nodes = new Map<Node, NodeLedger>();
  readonly pods = new Map<Pod, PodLedger>();
  readonly containers = new Map<Container, ContainerLedger>();
  readonly workloads = new Map<Workload, WorkloadLedger>();
  private readonly programs: Programs;

  constructor(
    cluster: Cluster,
    private readonly loads: LoadView,
    readonly peaks: Peaks,
  ) {
    this.programs = new Programs(cluster.plan, loads);
    const { signals, queue } = cluster;
    signals.nodeAdded.on((node) => this.openNode(node));
    signals.nodeRemoved.on((node) => this.closeNode(node));
    signals.nodePowerChanged.on((node) => this.restartSystem(node));
    signals.nodeChanged.on((node) => this.followNodeSpec(node));
    signals.containerStarted.on((container) => this.start(container));
    signals.containerStopped.on((container) => this.stop(container));
    signals.podEnded.on((pod) => this.closePod(pod));
    signals.workloadChanged.on((workload) => {
      if (this.workloads.get(workload)?.template === workload.spec.template) return;
      this.programs.forget(workload);
      if (this.workloads.has(workload)) queue.at(queue.nowMs, Phase.containers, () => this.reprogram(workload));
    });
    loads.changed.on((workload) => this.followLoad(workload));
  }

  private openNode(node: Node): void {
    const ledger = new NodeLedger(node, this.peaks.open("nodes"));
    this.nodes.set(node, ledger);
    this.opened.emit(ledger);
    this.restartSystem(node);
  }

  private closeNode(node: Node): void {
    const ledger = this.nodes.get(node);
    this.nodes.delete(node);
    if (ledger !== undefined) this.closed.emit(ledger);
  }

  private followNodeSpec(node: Node): void {
    if (this.nodes.get(node)?.spec !== node.spec) this.restartSystem(node);
  }

  private restartSystem(node: Node): void {
    const ledger = this.nodes.get(node);
    if (ledger === undefined) return;
    this.peaks.beforeNodeChanges(ledger);
    const earlier = ledger.system.memory;
    ledger.spec = node.spec;
    ledger.system = node.isAlive ? this.programs.startSystem(node) : {};
    if (ledger.system.memory) ledger.succeed(ledger.system.memory, earlier);
    ledger.markChanged();
    this.changed.emit(ledger);
  }

  private change(pod: PodLedger, edit: () => void): void {
    this.peaks.beforePodChanges(pod);
    edit();
    pod.safeUntilMs = -Infinity;
    pod.workload.version++;
    pod.node.markChanged();
    this.changed.emit(pod.node);
    this.podChanged.emit(pod);
  }

  private openPod(pod: Pod, node: NodeLedger): void {
    const { peaks, programs } = this;
    const { admitted, workload } = pod;
    const cgroup = programs.of(pod.containers[0], node.node).podCgroup;
    const { template } = workload.spec;
    const ofWorkload = this.workloads.get(workload) ?? {
      pods: new Set(),
      template,
      offered: this.loads.loadOf(workload).offered,
      followsLoad: false,
      version: 0,
      contendedPods: 0,
    };
    this.workloads.set(workload, ofWorkload);
    const ledger: PodLedger = {
      workload: ofWorkload,
      pod,
      node,
      cgroup,
      containers: [],
      volumes: NO_VOLUMES,
      peak: peaks.open("pods"),
      sharers: Infinity,
      safeUntilMs: -Infinity,
      isContended: false,
    };
    ledger.containers = pod.containers.map((container): ContainerLedger => {
      const [program, peak] = [programs.of(container, node.node), peaks.open("containers")];
      return { container, pod: ledger, program, series: undefined, unthrottled: undefined, processes: 0, peak };
    });
    for (const each of ledger.containers) this.containers.set(each.container, each);
    this.pods.set(pod, ledger);
    ofWorkload.pods.add(ledger);
    node.pods.add(ledger);
    if (admitted.spec.emptyDirs.length > 0) this.change(ledger, () => this.startVolumes(ledger));
  }

  private closePod(pod: Pod): void {
    const ledger = this.pods.get(pod);
    this.podClosed.emit({ pod, peakBytes: ledger?.peak && this.peaks.ofPod(ledger) });
    if (ledger === undefined) return;
    this.change(ledger, () => ledger.node.pods.delete(ledger));
    ledger.workload.pods.delete(ledger);
    for (const container of pod.containers) this.containers.delete(container);
    this.pods.delete(pod);
  }

  private start(container: Container): void {
    const node = container.pod.node && this.nodes.get(container.pod.node);
    if (node !== undefined && !this.pods.has(container.pod)) this.openPod(container.pod, node);
    const ledger = this.containers.get(container);
    if (ledger === undefined) return;
    ledger.processes = container.spec.behaviour.processes;
    this.change(ledger.pod, () => this.startSeries(ledger));
  }

  private stop(container: Container): void {
    const ledger = this.containers.get(container);
    if (ledger === undefined) return;
    this.change(ledger.pod, () => {
      ledger.series = ledger.unthrottled = undefined;
    });
  }

  private startSeries(ledger: ContainerLedger): void {
    const { container, pod, series: earlier } = ledger;
    ledger.program = this.programs.of(container, pod.node.node);
    ledger.series = this.programs.start(ledger.program, container, container.startedMs ?? 0);
    ledger.series.memory.scale = ledger.processes / container.spec.behaviour.processes;
    ledger.unthrottled = undefined;
    pod.node.succeed(ledger.series.memory, earlier?.memory);
    pod.workload.followsLoad ||= ledger.program.followsLoad;
    if (pod.sharers < Infinity) for (const series of seriesOf(pod)) series.sharers = pod.sharers;
  }

  private startVolumes(ledger: PodLedger): void {
    const { pod, node, volumes: earlier } = ledger;
    ledger.volumes = pod.admitted.spec.emptyDirs.flatMap((spec) => {
      const series = this.programs.startVolume(pod, spec, node.node, pod.startedMs ?? 0);
      if (series === undefined) return [];
      series.sharers = ledger.sharers;
      node.succeed(series, earlier.find((volume) => volume.spec === spec)?.series);
      ledger.workload.followsLoad ||= (series.formula.needs & Needs.sharers) !== 0;
      return [{ spec, series }];
    });
  }

  /** Running containers take up new curves, and keep their own clocks. */
  private reprogram(workload: Workload): void {
    const ledger = this.workloads.get(workload);
    if (ledger === undefined) return;
    ledger.template = workload.spec.template;
    for (const pod of ledger.pods) {
      this.change(pod, () => {
        for (const container of pod.containers) if (container.series !== undefined) this.startSeries(container);
        this.startVolumes(pod);
      });
    }
  }

  private followLoad(workload: Workload): void {
    const ledger = this.workloads.get(workload);
    const { offered, sharers } = this.loads.loadOf(workload);
    if (ledger !== undefined && ledger.offered !== offered) {
      ledger.offered = offered;
      this.programs.forget(workload);
      if (ledger.followsLoad) this.reprogram(workload);
    }
    if (!ledger?.followsLoad) return;
    for (const pod of ledger.pods) {
      const own = pod.pod.isReady ? sharers : Infinity;
      if (own === pod.sharers) continue;
      this.change(pod, () => {
        pod.sharers = own;
        for (const series of collect(pod, "resident")) pod.node.succeed(series, series);
        for (const series of seriesOf(pod)) series.sharers = own;
      });
    }
  }

  killProcess(ledger: ContainerLedger): void {
    this.change(ledger.pod, () => {
      const scale = --ledger.processes / ledger.container.spec.behaviour.processes;
      for (const series of [ledger.series?.memory, ledger.unthrottled]) if (series) series.scale = scale;
    });
  }

  /** Gives a container a slower memory curve or, without one, its own back. */
  holdBack(ledger: ContainerLedger, slower: Formula | undefined): void {
    const { series, unthrottled, pod } = ledger;
    if (series === undefined) return;
    this.change(pod, () => {
      const memory = slower ? series.memory.withFormula(slower) : (unthrottled ?? series.memory);
      pod.node.succeed(memory, series.memory);
      ledger.unthrottled = slower && series.memory;
      series.memory = memory;
    });
  }
}

function seriesOf({ containers, volumes }: PodLedger): Series[] {
  const all = volumes.map(({ series }) => series);
  for (const { series, unthrottled } of containers) {
    if (series !== undefined) all.push(...Object.values(series));
    if (unthrottled !== undefined) all.push(unthrottled);
  }
  return all;
}
