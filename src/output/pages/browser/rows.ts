// Charts that are a list of named rows: bars, and a grid of pass rates.
import { percent } from "../../../units/wording.js";
import { unpacked } from "../packing.js";
import type { ChartSeries, ChartSpec } from "../page-data.js";
import type { Pen } from "./pen.js";
import { inUnit, paintOf } from "./scales.js";

const LABEL_PX = 22;
const BAR_PX = 15;
const CELL_PX = 20;
const GAP_PX = 4;

/** The height of the rows, without an axis. */
export function rowsHeightOf({ bars, isGrid, series }: ChartSpec): number | undefined {
  if (isGrid) return series.length * (LABEL_PX + CELL_PX);
  return bars && bars.length * (LABEL_PX + GAP_PX) + series.reduce((sum, { x }) => sum + x.length * BAR_PX, 0);
}

/** Every bar starts at 0, and has its value at its end. */
export function drawBars(pen: Pen, { bars = [], series, unit }: ChartSpec): void {
  const all = series.flatMap(({ x, y, texts, colour }) =>
    unpacked(y, x.length).map((value, at) => {
      return { row: x[at], value: value ?? 0, text: texts?.[at] ?? inUnit(value ?? 0, unit), colour };
    }),
  );
  const room = pen.width - Math.max(...all.map(({ text }) => pen.widthOf(text))) - 2 * GAP_PX;
  const most = Math.max(...all.map(({ value }) => value)) || 1;
  let top = 0;
  for (const [row, label] of bars.entries()) {
    pen.write(pen.fitted(label, pen.width), 0, top + LABEL_PX / 2 + 1, paintOf("ink"), "left");
    top += LABEL_PX;
    for (const { value, text, colour } of all.filter((bar) => bar.row === row)) {
      const length = Math.max(1, (value / most) * room);
      pen.box(0, top, length, BAR_PX - 3, paintOf(colour));
      pen.write(text, length + GAP_PX, top + BAR_PX / 2 - 1, paintOf("soft"), "left");
      top += BAR_PX;
    }
    top += GAP_PX;
  }
}

function drawCells(pen: Pen, { x, y, early = [] }: ChartSeries, places: readonly number[], top: number): void {
  for (const [at, share] of unpacked(y, x.length).entries()) {
    if (share === null) continue;
    const place = places.indexOf(x[at]);
    const [before, here, after] = [place - 1, place, place + 1].map((each) => pen.x(places[each] ?? Number.NaN));
    const left = place === 0 ? Math.max(0, (3 * here - after) / 2 || 0) : (before + here) / 2;
    const right =
      place === places.length - 1 ? Math.min(pen.width, (3 * here - before) / 2 || pen.width) : (here + after) / 2;
    const width = right - left - (right - left > 6 ? 2 : 0);
    const paint = paintOf(share === 1 ? "good" : share === 0 ? "bad" : 1);
    const isEarly = early.includes(x[at]);
    // A failing cell is also lower, so that the grid reads without colour.
    const height = Math.max(3, share * CELL_PX);
    pen.context.globalAlpha = 0.2;
    pen.box(left, top, width, CELL_PX, paint);
    pen.context.globalAlpha = isEarly ? 0.35 : 0.55;
    pen.box(left, top + CELL_PX - height, width, height, paint);
    pen.context.globalAlpha = 1;
    const text = `${percent(share, 1)}${isEarly ? "*" : ""}`;
    const shown = pen.widthOf(text) < width - 2 ? text : isEarly ? "*" : "";
    pen.write(shown, left + width / 2, top + CELL_PX / 2, paintOf("ink"));
  }
}

/** A row for each series, since lines of pass rates lie on each other at 0% and 100%. */
export function drawGrid(pen: Pen, { series }: ChartSpec, places: readonly number[]): void {
  for (const [row, each] of series.entries()) {
    const top = row * (LABEL_PX + CELL_PX);
    pen.write(pen.fitted(each.label, pen.width), 0, top + LABEL_PX / 2 + 2, paintOf("ink"), "left");
    drawCells(pen, each, places, top + LABEL_PX);
  }
}
