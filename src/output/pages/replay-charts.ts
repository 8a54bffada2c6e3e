// A search keeps only each run's outcome, so its page runs the one or two that matter again, to chart them over time.
import type { EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import type { Plan } from "../../scenario/plan.js";
import { plansForEachNode } from "../../simulation/each-node.js";
import type { Listener } from "../../simulation/rows.js";
import { runPlan } from "../../simulation/run.js";
import { qualified } from "../../units/wording.js";
import { chooseSampling } from "../tables/sampling.js";
import { type ChartLine, ClusterRecorder, mergingNote } from "./history/cluster-recorder.js";
import { unpacked } from "./packing.js";
import { type ChartSpec, DASHES_IN_TURN } from "./page-data.js";

export type ReplayTopic = "served" | "ready" | "nodes" | "memory";

export interface ReplayFocus {
  readonly topics: readonly ReplayTopic[];
  /** Whose traffic, and whose replicas. Without a name, they are the worst served workload's and all pods. */
  readonly served?: string;
  readonly ready?: string;
}

interface Replay {
  readonly label: string;
  readonly availability: number;
  readonly mergedSeconds: number;
  readonly curves: Readonly<Record<ReplayTopic, ChartLine>>;
}

function replay(label: string, plan: Plan, focus: ReplayFocus, evictionOrder?: EvictionOrderChoice): Replay {
  const [traffic, cluster] = [new ClusterRecorder(), new ClusterRecorder()];
  const isOf = (wanted: string | undefined, namespace: string, name: string): boolean =>
    wanted === undefined || wanted === qualified(namespace, name);
  const listener: Listener = {
    node: (sample) => cluster.addNode(sample),
    workload: (sample) => {
      if (isOf(focus.served, sample.namespace, sample.workload)) traffic.addWorkload(sample);
      if (isOf(focus.ready, sample.namespace, sample.workload)) cluster.addWorkload(sample);
    },
  };
  const { everyMs } = chooseSampling(plan);
  const { workloads } = runPlan(plan, { listener, sampleEveryMs: everyMs, evictionOrder, tracksPeaks: false });
  const watched = workloads.filter(({ namespace, name }) => isOf(focus.served, namespace, name));
  return {
    label: plan.choice === undefined ? label : `${label}, where ${plan.choice}`,
    availability: watched.reduce((least, { availability }) => Math.min(least, availability), 1),
    mergedSeconds: cluster.mergedSeconds(everyMs / 1000),
    curves: {
      served: traffic.curveOf("leastServed"),
      ready: cluster.curveOf("readyMin"),
      nodes: cluster.curveOf("readyNodes"),
      memory: cluster.curveOf("fullest"),
    },
  };
}

/** A chart for each topic in which anything moves. Of the runs of `fail each node`, the least available is drawn. */
export function replayCharts(
  runs: readonly { readonly label: string; readonly plan: Plan }[],
  focus: ReplayFocus,
  evictionOrder?: EvictionOrderChoice,
): ChartSpec[] {
  const replays = runs.map(({ label, plan }) =>
    plansForEachNode(plan, evictionOrder)
      .map((each) => replay(label, each, focus, evictionOrder))
      .reduce((worst, each) => (each.availability < worst.availability ? each : worst)),
  );
  const looks: Record<ReplayTopic, Pick<ChartSpec, "title" | "unit">> = {
    served: { title: `Share of its traffic that ${focus.served ?? "the worst served workload"} served`, unit: "share" },
    ready: { title: focus.ready ? `Ready replicas of ${focus.ready}` : "Ready pods", unit: "count" },
    nodes: { title: "Ready nodes", unit: "count" },
    memory: { title: "Memory of the fullest node, as a share of its capacity", unit: "share" },
  };
  const isTelling = (topic: ReplayTopic): boolean =>
    new Set(replays.flatMap(({ curves }) => unpacked(curves[topic].y, 1))).size > 1;
  return focus.topics.filter(isTelling).map((topic) => ({
    ...looks[topic],
    note: mergingNote(replays.map(({ mergedSeconds }) => mergedSeconds)),
    series: replays.map(({ label, curves }, at) => ({
      label,
      shape: looks[topic].unit === "count" ? "steps" : "line",
      colour: at,
      dash: DASHES_IN_TURN[at],
      ...curves[topic],
    })),
  }));
}
