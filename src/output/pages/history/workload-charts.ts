// The charts that only some workloads have: CPU for those that were short of it, and queues for those that serve.
import type { Packed } from "../packing.js";
import type { ChartSpec, Mark } from "../page-data.js";

export type LoadField = "cpuWanted" | "cpuGranted" | "medianLatency" | "p99Latency" | "backlog";

export interface LoadHistory {
  readonly name: string;
  readonly x: readonly number[];
  readonly marks: readonly Mark[];
  readonly seriesOf: (field: LoadField) => Packed;
}

export function cpuChart({ name, x, marks, seriesOf }: LoadHistory): ChartSpec {
  return {
    title: `CPU of ${name}, in millicores`,
    unit: "number",
    marks,
    series: [
      { label: "Granted", shape: "area", colour: 4, x, y: seriesOf("cpuGranted") },
      { label: "Wanted", shape: "line", colour: "ink", x, y: seriesOf("cpuWanted") },
    ],
  };
}

export function latencyChart({ name, x, marks, seriesOf }: LoadHistory): ChartSpec {
  return {
    title: `Latency of ${name}, in milliseconds`,
    choice: name,
    note: "latency, in milliseconds",
    unit: "number",
    marks,
    series: [
      { label: "Median", shape: "line", colour: 0, x, y: seriesOf("medianLatency") },
      { label: "99th percentile", shape: "line", colour: 1, x, y: seriesOf("p99Latency") },
    ],
  };
}

export function backlogChart({ name, x, marks, seriesOf }: LoadHistory): ChartSpec {
  return {
    title: `Backlog of ${name}, in requests`,
    choice: name,
    note: "backlog, in requests",
    unit: "number",
    marks,
    series: [{ label: "Backlog", shape: "area", colour: 5, x, y: seriesOf("backlog") }],
  };
}
