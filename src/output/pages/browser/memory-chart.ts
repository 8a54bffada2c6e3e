import { unpacked } from "../packing.js";
import {
  type ChartSeries,
  type ChartSpec,
  distinctColours,
  type Layer,
  type NodeHistory,
  PALETTE_SIZE,
} from "../page-data.js";
import { inUnit } from "./scales.js";
import type { TimeAxis } from "./time-axis.js";

/** Less than this can be the rounding of the named pods' use. */
const LEAST_REST_MIB = 0.5;

/** Names the pods that matter in the time that is shown: those that died on the node, and then the largest. */
function podLayers({ layers = [], pods = [] }: NodeHistory, x: readonly number[], time: TimeAxis): Layer[] {
  const named = pods
    .map(({ name, isVictim, y }, number) => {
      const values = unpacked(y, x.length);
      const peak = values.reduce(
        (most: number, value, at) => (time.holds(x[at]) ? Math.max(most, value ?? 0) : most),
        0,
      );
      return { name, number, values, peak, isVictim };
    })
    .filter(({ peak }) => peak > 0)
    .sort((a, b) => Number(b.isVictim ?? false) - Number(a.isVictim ?? false) || b.peak - a.peak)
    .slice(0, PALETTE_SIZE)
    .sort((a, b) => a.number - b.number);
  const outside = layers.filter(({ colour }) => colour === "faint");
  const inside = layers.filter((layer) => !outside.includes(layer)).map(({ y }) => unpacked(y, x.length));
  const rest = x.map((_, at) => {
    if (inside[0]?.[at] === null) return null;
    const all = inside.reduce((sum, values) => sum + (values[at] ?? 0), 0);
    const left = named.reduce((sum, { values }) => sum - (values[at] ?? 0), all);
    return left < LEAST_REST_MIB ? 0 : Math.round(left * 10) / 10;
  });
  const colours = distinctColours(named.map(({ number }) => number));
  return [
    ...outside,
    ...(rest.some((value, at) => value && time.holds(x[at]))
      ? [{ label: "Other pods", colour: "muted", y: rest } as const]
      : []),
    ...named.map(({ name, values }, at) => ({ label: name, colour: colours[at], y: values })),
  ];
}

/** A node's memory, by pod if the page holds that and is given the time that is shown, and otherwise by workload. */
export function memoryChart(node: NodeHistory, x: readonly number[], byPodIn?: TimeAxis): ChartSpec {
  const { name, capacity, allocatable, threshold, peak, marks, layers, pods } = node;
  const time = layers && pods && byPodIn;
  const highest = unpacked(peak, 1).reduce((most: number, value) => Math.max(most, value ?? 0), 0);
  const remarks = [
    `peak ${inUnit(highest, "mebibytes")} of ${inUnit(capacity, "mebibytes")}`,
    threshold === undefined && "no eviction threshold",
    !layers && "split only for busier nodes",
    layers && !pods && byPodIn && "by workload: the page holds the pods of busier nodes only",
  ];
  const ceiling: ChartSeries =
    threshold === undefined
      ? { label: "Capacity", shape: "line", colour: "bad", dash: "dashed", x, y: capacity }
      : { label: "Eviction threshold", shape: "line", colour: "bad", dash: "dashed", x, y: threshold };
  return {
    title: `Memory of ${name}${time ? ", by pod" : ""}`,
    note: remarks.filter(Boolean).join(", "),
    unit: "mebibytes",
    marks,
    series: [
      ...(time ? podLayers(node, x, time) : (layers ?? [])).map(
        (layer): ChartSeries => ({ ...layer, shape: "area", x }),
      ),
      { label: "Peak", shape: "line", colour: "ink", x, y: peak },
      { label: "Allocatable", shape: "line", colour: "ink", dash: "dotted", x, y: allocatable },
      ceiling,
    ],
  };
}
