import type { Plan } from "../../scenario/plan.js";
import type { Listener } from "../../simulation/rows.js";
import { qualified } from "../../units/wording.js";
import type { Disruption } from "../account/disruptions.js";
import type { RunAccount } from "../account/run-account.js";
import type { CaseCurves } from "./cases-page.js";
import { asManyAsFit, bytesOf } from "./history/byte-budget.js";
import { ClusterRecorder, mergingNote } from "./history/cluster-recorder.js";
import { DiskRecorder } from "./history/disk-recorder.js";
import { EventRecorder } from "./history/event-recorder.js";
import { MachineRecorder } from "./history/machine-recorder.js";
import { Marks } from "./history/marks.js";
import { NodeRecorder } from "./history/node-recorder.js";
import { backlogChart, cpuChart, latencyChart } from "./history/workload-charts.js";
import { WorkloadRecorder } from "./history/workload-recorder.js";
import { type ChartGroup, type ChartSpec, NODES_IN_SIGHT, type RunHistory } from "./page-data.js";
import { runLayout } from "./run-layout.js";

/** With the script, the styles and the text, a page stays under 5 MB. What the others leave goes to the nodes. */
const BUDGET_BYTES = { all: 4_500_000, workloads: 1_250_000, disruptions: 700_000, events: 400_000, extra: 150_000 };

function clusterCharts(
  cluster: ClusterRecorder,
  machines: MachineRecorder,
  nodeCount: number,
  sampleSeconds: number,
): ChartGroup[] {
  const note = mergingNote([cluster.mergedSeconds(sampleSeconds)]);
  const memory: ChartSpec = {
    note,
    title: "All nodes: memory used, as a share of capacity",
    unit: "share",
    series: [
      { label: "Whole cluster", shape: "area", colour: 0, ...cluster.curveOf("fullness") },
      { label: "Fullest node", shape: "line", colour: "ink", ...cluster.curveOf("fullest") },
    ],
  };
  const pods: ChartSpec = {
    title: "Pods of all workloads",
    note,
    unit: "count",
    series: [
      { label: "Ready", shape: "steps", colour: 0, ...cluster.curveOf("ready") },
      { label: "Wanted", shape: "steps", colour: "ink", dash: "dashed", ...cluster.curveOf("desired") },
      { label: "Pending", shape: "steps", colour: 1, ...cluster.curveOf("pending") },
    ],
  };
  const nodes: ChartSpec = {
    title: "Nodes",
    note,
    unit: "count",
    series: [
      { label: "Ready", shape: "steps", colour: 0, ...cluster.curveOf("readyNodes") },
      { label: "In the cluster", shape: "steps", colour: "ink", dash: "dashed", ...cluster.curveOf("nodes") },
      { label: "Under pressure", shape: "steps", colour: "bad", dash: "dotted", ...cluster.curveOf("pressedNodes") },
    ],
  };
  return [
    { slot: "cluster-memory", shown: 1, charts: nodeCount > NODES_IN_SIGHT ? [memory] : [] },
    { slot: "cluster-size", shown: 3, charts: [pods, nodes, ...machines.charts()] },
  ];
}

/** Listens to a run, in memory that does not grow with its length, and makes its report.html. */
export class RunPage {
  private readonly nodes = new NodeRecorder();
  private readonly workloads = new WorkloadRecorder();
  private readonly cluster = new ClusterRecorder();
  private readonly machines = new MachineRecorder();
  private readonly disks = new DiskRecorder();
  private readonly events = new EventRecorder();
  private readonly nodeMarks: Marks;
  private readonly workloadMarks: Marks;

  readonly listener: Listener = {
    event: (event) => this.events.addEvent(event),
    node: (sample) => {
      this.nodes.add(sample);
      this.cluster.addNode(sample);
      this.machines.add(sample);
      this.disks.add(sample);
    },
    workload: (sample) => {
      this.workloads.add(sample);
      this.cluster.addWorkload(sample);
    },
  };

  constructor(private readonly plan: Plan) {
    this.nodeMarks = new Marks(plan.durationMs / 1000);
    this.workloadMarks = new Marks(plan.durationMs / 1000);
  }

  addDisruption(disruption: Disruption): void {
    const { timeSeconds, node, namespace, workload, pod } = disruption.event;
    const name = qualified(namespace, workload);
    this.events.addDisruption(disruption);
    this.nodeMarks.add(node, timeSeconds, disruption.kind, disruption.kind === "lost" ? "node down" : pod);
    this.workloadMarks.add(name, timeSeconds, disruption.kind, "");
    this.nodes.addVictim(node, { workload: name, pod: qualified(namespace, pod) });
  }

  curves(sampleSeconds: number): CaseCurves {
    const { cluster } = this;
    return {
      fullest: cluster.curveOf("fullest"),
      ready: cluster.curveOf("ready"),
      served: cluster.curveOf("leastServed"),
      mergedSeconds: cluster.mergedSeconds(sampleSeconds),
    };
  }

  html(outcome: RunAccount, dataFiles: readonly string[] = []): string {
    const nodeCount = this.nodes.timeline.tracks.size;
    const starved = this.workloads.starved(outcome.summary.workloads, this.workloadMarks);
    const queueing = this.workloads.queueing(outcome.summary.workloads, this.workloadMarks);
    const groups: ChartGroup[] = [
      ...clusterCharts(this.cluster, this.machines, nodeCount, outcome.summary.sampleSeconds),
      { slot: "cpu", shown: 2, charts: asManyAsFit(starved, BUDGET_BYTES.extra, cpuChart) },
      { slot: "latency", shown: 1, menu: "queue", charts: asManyAsFit(queueing, BUDGET_BYTES.extra, latencyChart) },
      { slot: "backlog", shown: 1, menu: "queue", charts: asManyAsFit(queueing, BUDGET_BYTES.extra, backlogChart) },
      { slot: "disk", shown: 2, charts: this.disks.charts(this.nodeMarks, BUDGET_BYTES.extra) },
    ];
    const rest = {
      nodeTimes: this.nodes.timeline.seconds,
      workloadTimes: this.workloads.timeline.seconds,
      workloads: this.workloads.histories(outcome.summary.workloads, this.workloadMarks, BUDGET_BYTES.workloads),
      events: this.events.events(BUDGET_BYTES.events),
      disruptions: this.events.disruptions(BUDGET_BYTES.disruptions),
      eventCount: this.events.eventCount,
      disruptionCount: this.events.disruptionCount,
    };
    const nodeBytes = BUDGET_BYTES.all - bytesOf([groups, rest]);
    const run: RunHistory = { ...rest, nodes: this.nodes.histories(this.nodeMarks, nodeBytes) };
    const time = { fromSeconds: 0, toSeconds: this.plan.durationMs / 1000, calendar: this.plan.calendar };
    return runLayout(
      outcome,
      { time, groups, run },
      {
        nodes: nodeCount,
        nodeStride: this.nodes.timeline.stride,
        workloadStride: this.workloads.timeline.stride,
        diskStride: this.disks.timeline.stride,
        charts: {
          cpu: starved.length,
          latency: queueing.length,
          backlog: queueing.length,
          disk: this.disks.pressedCount,
        },
      },
      dataFiles,
    );
  }
}
