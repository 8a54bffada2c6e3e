import uPlot from "uplot";
import { unpacked } from "../packing.js";
import type { ChartSeries, ChartSpec } from "../page-data.js";
import { inUnit, paintOf, placeText, stepsFor } from "./scales.js";
import type { TimeAxis } from "./time-axis.js";

export const DASHES = { dashed: [7, 5], dotted: [2, 3] };
const TICK_SPACING_PX = 85;
const TICK_STRIDES = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
const LETTER_PX = 7;
/** uPlot's `JoinNullMode.Expand`, a const enum: a gap also covers the places beside it where only others have a point. */
const EXPAND_GAPS = 2;

export type PlotValues = readonly (number | null | undefined)[];

/** The shared horizontal values, then each series' own. A series has undefined where only others have a point. */
export function columnsOf({ series }: ChartSpec): PlotValues[] {
  const tables = series.map(({ x, y }) => [[...x], unpacked(y, x.length)] as uPlot.AlignedData);
  const nullModes = tables.map((table) => table.map(() => EXPAND_GAPS));
  return tables.length === 0 ? [[], []] : (uPlot.join(tables, nullModes) as PlotValues[]);
}

/** Areas are drawn as running totals, tallest first, so that each covers the foot of the last. Lines go on top. */
export function layered(
  spec: ChartSpec,
  [x, ...columns]: readonly PlotValues[],
): { order: ChartSeries[]; data: uPlot.AlignedData } {
  let floor: PlotValues = [];
  const drawn = spec.series.map((series, index) => {
    if (series.shape !== "area") return { series, values: columns[index] };
    floor = columns[index].map((value, at) => (typeof value === "number" ? value + (floor[at] ?? 0) : value));
    return { series, values: floor };
  });
  const isArea = ({ series }: { series: ChartSeries }): boolean => series.shape === "area";
  const all = [...drawn.filter(isArea).reverse(), ...drawn.filter((each) => !isArea(each))];
  const data = [x, ...(all.length > 0 ? all.map(({ values }) => values) : columns)] as uPlot.AlignedData;
  return { order: all.map(({ series }) => series), data };
}

/** The points with a gap on both sides, which no line would show. */
function lonePoints({ data }: uPlot, series: number): number[] | null {
  const values: PlotValues = data[series] as PlotValues;
  const own = [...values.keys()].filter((at) => values[at] !== undefined);
  const isGap = (at: number): boolean => typeof values[own[at]] !== "number";
  const lone = own.filter((_, at) => !isGap(at) && isGap(at - 1) && isGap(at + 1));
  return lone.length > 0 ? lone : null;
}

export function seriesOptions(
  { label, shape, colour, dash, x }: ChartSeries,
  { unit, bars, isGrid }: ChartSpec,
): uPlot.Series {
  const paint = (): string => paintOf(colour);
  if (bars || isGrid) return { label, paths: () => null, points: { show: false } };
  if (shape === "area")
    return {
      label,
      fill: paint,
      stroke: () => paintOf("card"),
      width: unit === "mebibytes" ? 0.75 : 0,
      points: { show: false },
    };
  if (shape === "rings")
    return {
      label,
      stroke: paint,
      paths: () => null,
      points: { show: true, size: 9, width: 1.5, fill: () => paintOf("card") },
    };
  const isDotted = (shape === "dots" && x.length <= 100) || x.length === 1;
  return {
    label,
    stroke: paint,
    width: typeof colour === "number" ? 2 : 1.25,
    dash: dash && DASHES[dash].map((length) => length * devicePixelRatio),
    paths: shape === "steps" ? uPlot.paths.stepped?.({ align: 1 }) : undefined,
    points: {
      ...(isDotted ? { show: true, size: 7 } : { show: false, filter: lonePoints, size: 4 }),
      fill: paint,
      dash: [],
    },
  };
}

function axisLook(): uPlot.Axis {
  const line = { stroke: () => paintOf("line"), width: 1 };
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return { stroke: () => paintOf("soft"), font, labelFont: font, grid: line, ticks: { ...line, size: 4 } };
}

/** A param's ticks are values that were tried, so that each reads as it was written. */
function paramAxis(axis: NonNullable<ChartSpec["axis"]>, tried: readonly number[]): uPlot.Axis {
  const { label, unit, texts } = axis;
  const tickPx = 16 + LETTER_PX * Math.max(...tried.map((value) => placeText(axis, value).length));
  const apart = (plot: uPlot): number[] => {
    const width = plot.bbox.width / uPlot.pxRatio;
    const gap = (tickPx * ((plot.scales.x.max ?? 0) - (plot.scales.x.min ?? 0))) / width;
    const stride = TICK_STRIDES.find((each) => (tried.length / each) * tickPx <= width) ?? tried.length;
    let last = -Infinity;
    return tried.filter((value, at) => {
      const isClear = at % stride === 0 && value - last >= gap;
      if (isClear) last = value;
      return isClear;
    });
  };
  return {
    ...axisLook(),
    label,
    labelSize: 18,
    size: 28,
    space: 60,
    ...(texts ? { splits: apart } : { incrs: stepsFor(unit) }),
    values: (_, ticks) => ticks.map((tick) => placeText(axis, tick)),
  };
}

export function axesOf(spec: ChartSpec, x: readonly number[], time: TimeAxis): uPlot.Axis[] {
  if (spec.bars) return [{ show: false }, { show: false }];
  if (spec.isGrid && spec.axis) return [{ ...paramAxis(spec.axis, x), grid: { show: false } }, { show: false }];
  const across: uPlot.Axis = spec.axis
    ? paramAxis(spec.axis, x)
    : {
        ...axisLook(),
        size: time.hasCalendar ? 44 : 28,
        splits: (plot) => time.ticks(Math.max(2, (plot.width - 80) / TICK_SPACING_PX)),
        values: (_, ticks) => time.labels(ticks),
      };
  const up: uPlot.Axis = {
    ...axisLook(),
    size: 60,
    space: 32,
    incrs: stepsFor(spec.unit),
    ...(spec.lanes && { splits: () => [] }),
    values: (_, ticks) => ticks.map((tick) => inUnit(tick, spec.unit).replace(/\.00$/, "")),
  };
  return [across, up];
}

export function scalesOf(
  { axis, unit, isGrid, series }: ChartSpec,
  x: readonly number[],
  time: TimeAxis,
): uPlot.Scales {
  // A grid's outer cells reach half a step beyond their values.
  const share = isGrid ? Math.max(0.02, 0.5 / (x.length - 1)) : 0.05;
  const margin = (x[x.length - 1] - x[0]) * share || Math.abs(x[0]) * 0.1 || 1;
  const intervalTop = Math.max(0, ...series.flatMap(({ high = [] }) => high.map((value) => value ?? 0)));
  return {
    x: { time: false, range: () => (axis ? [x[0] - margin, x[x.length - 1] + margin] : [time.from, time.to]) },
    y: { range: (_, __, most) => [0, Math.max(most || 1, intervalTop, unit === "share" ? 1 : 0) * 1.04] },
  };
}
