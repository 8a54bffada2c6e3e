import { DISRUPTION_KINDS } from "../../account/disruption-kinds.js";
import type { ChartSeries, ChartSpec } from "../page-data.js";
import { element } from "./elements.js";
import type { PlotValues } from "./plot-options.js";
import { inUnit, variableOf } from "./scales.js";

/** A series has a `shape`, and a mark has a `symbol`. */
export interface LegendKey extends Pick<ChartSeries, "label" | "colour" | "dash"> {
  readonly shape?: ChartSeries["shape"];
  readonly symbol?: string;
}

const LANE_KEYS: readonly LegendKey[] = [
  { symbol: "●", colour: 0, label: "Real" },
  { symbol: "◆", colour: 1, label: "Simulated" },
  { symbol: "✕", colour: "bad", label: "Differs" },
];

const GRID_KEYS: readonly LegendKey[] = [
  { shape: "area", colour: "good", label: "All passed" },
  { shape: "area", colour: 1, label: "Some" },
  { shape: "area", colour: "bad", label: "None" },
];
const EARLY_KEY: LegendKey = { symbol: "*", colour: "ink", label: "Stopped early" };

/** The series in their order, and then the marks. A grid names its series itself. */
export function legendKeysOf({ series, marks = [], lanes, isGrid }: ChartSpec): LegendKey[] {
  if (isGrid) return [...GRID_KEYS, ...(series.some(({ early }) => early?.length) ? [EARLY_KEY] : [])];
  const kinds = new Set(marks.map(([, kind]) => DISRUPTION_KINDS[kind]));
  const markKeys = [...kinds].map(
    ({ symbol, noun }): LegendKey => ({ symbol, colour: "bad", label: noun[0].toUpperCase() + noun.slice(1) }),
  );
  return [...series, ...(lanes ? LANE_KEYS : markKeys)];
}

/** Names the series, and gives their values at the cursor. */
export class Legend {
  readonly root: HTMLElement;
  private readonly values: HTMLElement[];

  constructor(
    private readonly spec: ChartSpec,
    private readonly columns: readonly PlotValues[],
  ) {
    this.values = spec.isGrid ? [] : spec.series.map(() => element("b"));
    const keys = legendKeysOf(spec).map(({ label, shape, colour, dash, symbol }, index) => {
      const look = { class: shape ? `swatch ${shape} ${dash ?? ""}` : "", style: `color:var(${variableOf(colour)})` };
      return element("li", {}, element("span", look, symbol), label, this.values[index]);
    });
    this.root = element("ul", { class: spec.bars || spec.isGrid ? "legend flush" : "legend" }, ...keys);
  }

  read(point: number | null | undefined): void {
    for (const [index, target] of this.values.entries()) {
      const value = typeof point === "number" ? this.nearest(this.columns[index + 1], point) : undefined;
      target.textContent = typeof value === "number" ? inUnit(value, this.spec.unit) : "";
    }
  }

  /** In time, a series sampled at other instants gives its last value, until it ends. */
  private nearest(column: PlotValues, point: number): number | null | undefined {
    if (point > column.findLastIndex((value) => value !== undefined)) return undefined;
    let at = point;
    while (!this.spec.axis && at > 0 && column[at] === undefined) at--;
    return column[at];
  }
}
