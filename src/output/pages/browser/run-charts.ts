import { counted, percent } from "../../../units/wording.js";
import { unpacked } from "../packing.js";
import { type ChartSpec, NODES_IN_SIGHT, type RunHistory, type WorkloadHistory } from "../page-data.js";
import { type DrawnCharts, drawChoices } from "./chart-picker.js";
import { element, menu } from "./elements.js";
import { memoryChart } from "./memory-chart.js";
import type { View } from "./view.js";

const SERVICES_IN_SIGHT = 3;

function trafficChart(
  { name, traffic = 0, unserved, availability, marks }: WorkloadHistory,
  x: readonly number[],
): ChartSpec {
  const lost = unpacked(unserved, x.length);
  const served = unpacked(traffic, x.length).map(
    (offered, point) => offered && Math.round((offered - (lost[point] ?? 0)) * 1000) / 1000,
  );
  return {
    title: `Traffic of ${name}`,
    note: `${percent(availability)} served`,
    unit: "number",
    marks,
    series: [
      { label: "Served", shape: "area", colour: 4, x, y: served },
      { label: "Offered", shape: "line", colour: "ink", x, y: traffic },
      // A line, because minutes of outage in a run of days are too thin to see as an area.
      ...(lost.some(Boolean) ? [{ label: "Not served", shape: "line", colour: 5, x, y: lost } as const] : []),
    ],
  };
}

function replicaChart(
  { name, desired, ready, readyMin, pending, most, marks }: WorkloadHistory,
  x: readonly number[],
): ChartSpec {
  return {
    title: `Replicas of ${name}`,
    note: "replicas",
    unit: "count",
    marks,
    series: [
      { label: "Ready", shape: "steps", colour: 0, x, y: ready },
      { label: "Fewest ready since the last point", shape: "steps", colour: 0, dash: "dotted", x, y: readyMin },
      { label: "Wanted", shape: "steps", colour: "ink", dash: "dashed", x, y: desired },
      { label: "Pending", shape: "steps", colour: 1, x, y: pending },
      ...(most === undefined
        ? []
        : [{ label: "Autoscaler's maximum", shape: "steps", colour: "bad", dash: "dashed", x, y: most } as const]),
    ],
  };
}

function reachesMaximum({ desired, most }: WorkloadHistory, points: number): boolean {
  const maxima = most === undefined ? [] : unpacked(most, points);
  return maxima.length > 0 && unpacked(desired, points).some((wanted, at) => wanted && wanted === maxima[at]);
}

/** The workload that suffered most, beside the first whose autoscaler reached its maximum. */
function drawReplicaCharts({ workloads, workloadTimes }: RunHistory, view: View): void {
  const capped = workloads.find((workload) => reachesMaximum(workload, workloadTimes.length));
  const inSight = new Set([...workloads.slice(0, 1), ...(capped ? [capped] : [])]);
  const choices = [...new Set([...inSight, ...workloads])].map((workload) => ({
    name: workload.name,
    spec: () => replicaChart(workload, workloadTimes),
  }));
  drawChoices({ slot: "replicas", shown: inSight.size }, choices, view);
}

function drawNodeCharts(run: RunHistory, view: View): DrawnCharts {
  const { address, time } = view;
  const isByPod = (): boolean => address.get("split") === "pod";
  const isFew = run.nodes.length <= NODES_IN_SIGHT;
  const nodes = run.nodes.map((node) => ({
    name: node.name,
    label: node.disruptionCount > 0 && !isFew ? `${node.name} (${counted(node.disruptionCount, "death")})` : node.name,
    spec: () => memoryChart(node, run.nodeTimes, isByPod() ? time : undefined),
  }));
  const split = menu("Split memory", ["By workload", "By pod"]);
  split.selectedIndex = Number(isByPod());
  split.addEventListener("change", () => address.set("split", split.selectedIndex === 1 ? "pod" : undefined));
  if (nodes.length > 0) document.getElementById("node-memory")?.before(element("div", { class: "filters" }, split));
  const figures = drawChoices({ slot: "node-memory", shown: isFew ? NODES_IN_SIGHT : 2 }, nodes, view);
  address.watch("split", figures.redraw);
  // A drag zooms from inside a chart's own handler, which must end before that chart is replaced.
  time.watch(() => isByPod() && queueMicrotask(figures.redraw));
  return figures;
}

/** Returns what brings a node's chart into view, if the page has one. */
export function drawRunCharts(run: RunHistory, view: View): (node: string) => (() => void) | undefined {
  const { show: showNode } = drawNodeCharts(run, view);
  const services = run.workloads.filter(({ traffic }) => traffic !== undefined);
  const traffic = services.map((service) => ({
    name: service.name,
    spec: () => trafficChart(service, run.workloadTimes),
  }));
  drawChoices({ slot: "traffic", shown: SERVICES_IN_SIGHT }, traffic, view);
  drawReplicaCharts(run, view);
  return (node) => {
    const index = run.nodes.findIndex(({ name }) => name === node);
    return index < 0 ? undefined : () => showNode(index);
  };
}
