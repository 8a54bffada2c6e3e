import type { NodeSample } from "../../../simulation/rows.js";
import { sumOf } from "../../../units/lists.js";
import { packed } from "../packing.js";
import { type ChartSeries, type ChartSpec, PALETTE_SIZE } from "../page-data.js";
import { Timeline } from "./timeline.js";

const KEY = "cluster";
const MOST_CELLS = 4000;

type Counts = Map<string, number>;

/** Keeps one whole sample, so that the kinds add up to a size that the cluster had. */
function larger(a: Counts, b: Counts): Counts {
  return sumOf([...b.values()]) >= sumOf([...a.values()]) ? b : a;
}

/** How many nodes there are of each machine, spot apart from on-demand. A node without a machine counts by its pool. */
export class MachineRecorder {
  private readonly timeline = new Timeline<Counts>(MOST_CELLS, larger);
  private readonly totals: Counts = new Map();
  private open?: { readonly timeMs: number; readonly counts: Counts };
  private hasMachine = false;

  add({ timeMs, machine, pool, capacityType }: NodeSample): void {
    if (this.open?.timeMs !== timeMs) this.close();
    this.open ??= { timeMs, counts: new Map() };
    this.hasMachine ||= Boolean(machine);
    const kind = `${machine || `pool ${pool}`}${capacityType === "spot" ? ", spot" : ""}`;
    this.open.counts.set(kind, (this.open.counts.get(kind) ?? 0) + 1);
  }

  /** None unless there is a machine and more than one kind. Call it only after the run has ended. */
  charts(): ChartSpec[] {
    this.close();
    if (!this.hasMachine || this.totals.size < 2) return [];
    const { timeline } = this;
    const kinds = [...this.totals].sort(([, a], [, b]) => b - a).map(([kind]) => kind);
    const area = (label: string, colour: ChartSeries["colour"], some: readonly string[]): ChartSeries => {
      const countOf = (counts: Counts): number => sumOf(some.map((kind) => counts.get(kind) ?? 0));
      const y = packed(timeline.valuesOf(timeline.tracks.get(KEY) ?? [], countOf));
      return { label, shape: "area", colour, x: timeline.seconds, y };
    };
    const others = kinds.slice(PALETTE_SIZE);
    const series = [
      ...kinds.slice(0, PALETTE_SIZE).map((kind, index) => area(kind, index, [kind])),
      ...(others.length > 0 ? [area("Other machines", "muted", others)] : []),
    ];
    const note = timeline.stride > 1 ? `a point is the largest of ${timeline.stride} samples` : undefined;
    return [{ title: "Nodes by machine", note, unit: "count", series }];
  }

  private close(): void {
    const { open } = this;
    if (open === undefined) return;
    this.timeline.add(KEY, open.timeMs, () => open.counts);
    for (const [kind, count] of open.counts) this.totals.set(kind, (this.totals.get(kind) ?? 0) + count);
    this.open = undefined;
  }
}
