import type { NodeSample, WorkloadSample } from "../../../simulation/rows.js";
import { formatDuration } from "../../../units/duration.js";
import { packed } from "../packing.js";
import type { ChartSeries } from "../page-data.js";
import { Timeline } from "./timeline.js";
import { worstReplicas } from "./workload-recorder.js";

const KEY = "cluster";
const MOST_CELLS = 10_000;

function blank(timeMs: number): Record<Figure | "timeMs" | "peakBytes" | "capacityBytes", number> {
  return {
    timeMs,
    desired: 0,
    ready: 0,
    readyMin: 0,
    pending: 0,
    nodes: 0,
    readyNodes: 0,
    pressedNodes: 0,
    fullest: 0,
    peakBytes: 0,
    capacityBytes: 0,
    fullness: 0,
    leastServed: 1,
  };
}

type Figure =
  | "desired"
  | "ready"
  | "readyMin"
  | "pending"
  | "nodes"
  | "readyNodes"
  | "pressedNodes"
  | "fullest"
  | "fullness"
  | "leastServed";
type Totals = ReturnType<typeof blank>;

function merged(a: Totals, b: Totals): Totals {
  return {
    ...b,
    ...worstReplicas(a, b),
    nodes: Math.max(a.nodes, b.nodes),
    readyNodes: Math.min(a.readyNodes, b.readyNodes),
    pressedNodes: Math.max(a.pressedNodes, b.pressedNodes),
    fullest: Math.max(a.fullest, b.fullest),
    fullness: Math.max(a.fullness, b.fullness),
    leastServed: Math.min(a.leastServed, b.leastServed),
  };
}

export type ChartLine = Pick<ChartSeries, "x" | "y">;

/** For a chart of curves whose points each stand for these many seconds; 0 is a curve that has every sample. */
export function mergingNote(mergedSeconds: readonly number[]): string | undefined {
  const longest = Math.max(0, ...mergedSeconds);
  if (longest === 0) return undefined;
  return `samples are merged: a point is the worst of up to ${formatDuration(longest * 1000)} before it`;
}

/** Sums and extremes over all nodes and workloads. */
export class ClusterRecorder {
  private readonly timeline = new Timeline<Totals>(MOST_CELLS, merged);
  private open?: Totals;

  addNode(sample: NodeSample): void {
    const totals = this.at(sample.timeMs);
    totals.nodes++;
    totals.readyNodes += Number(sample.isReady);
    totals.pressedNodes += Number(sample.hasMemoryPressure || sample.hasDiskPressure || sample.hasPidPressure);
    totals.fullest = Math.max(totals.fullest, sample.memoryPeakBytes / sample.memoryCapacityBytes || 0);
    totals.peakBytes += sample.memoryPeakBytes;
    totals.capacityBytes += sample.memoryCapacityBytes;
  }

  addWorkload(sample: WorkloadSample): void {
    const totals = this.at(sample.timeMs);
    totals.desired += sample.desired;
    totals.ready += sample.ready;
    totals.readyMin += sample.readyMin;
    totals.pending += sample.pending;
    // A sum over workloads would count a request at each service that it passes, and hide one that serves nothing.
    if (sample.traffic > 0) totals.leastServed = Math.min(totals.leastServed, sample.served / sample.traffic);
  }

  /** The time that a point stands for, or 0 if no samples were merged. Call it only after the run has ended. */
  mergedSeconds(sampleSeconds: number): number {
    this.close();
    return this.timeline.stride > 1 ? this.timeline.stride * sampleSeconds : 0;
  }

  /** Call it only after the run has ended. */
  curveOf(figure: Figure): ChartLine {
    this.close();
    const track = this.timeline.tracks.get(KEY) ?? [];
    const y = this.timeline.valuesOf(track, (totals) => Math.round(totals[figure] * 1e5) / 1e5);
    return { x: this.timeline.seconds, y: packed(y) };
  }

  private at(timeMs: number): Totals {
    if (this.open?.timeMs === timeMs) return this.open;
    this.close();
    this.open = blank(timeMs);
    return this.open;
  }

  private close(): void {
    const totals = this.open;
    if (totals === undefined) return;
    totals.fullness = totals.peakBytes / totals.capacityBytes || 0;
    this.timeline.add(KEY, totals.timeMs, () => totals);
    this.open = undefined;
  }
}
