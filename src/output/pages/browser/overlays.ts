// What is drawn over a chart's series: deaths, intervals, the answer, and a comparison's lanes.
import type uPlot from "uplot";
import { DISRUPTION_KINDS } from "../../account/disruption-kinds.js";
import type { ChartSeries, ChartSpec, Lane, Mark } from "../page-data.js";
import { Pen } from "./pen.js";
import { drawBars, drawGrid } from "./rows.js";
import { paintOf } from "./scales.js";

const MOST_RULED_MARKS = 20;
/** Closer marks of one kind are drawn as one, until the reader zooms in. */
const MARK_WIDTH_PX = 9;

/** A name goes on whichever side of its mark has room, and is dropped if neither has. */
function drawMarks(pen: Pen, marks: readonly Mark[]): void {
  const lastX = new Map<string, number>();
  const seen = marks
    .map(([seconds, kind, label]) => ({ x: pen.x(seconds), kind, label }))
    .filter(({ x, kind }) => {
      const isClear = pen.sees(x) && x - (lastX.get(kind) ?? -Infinity) >= MARK_WIDTH_PX;
      if (isClear) lastX.set(kind, x);
      return isClear;
    });
  const bad = paintOf("bad");
  const ink = paintOf("ink");
  let takenTo = -30;
  for (const [index, { x, kind, label }] of seen.entries()) {
    if (seen.length <= MOST_RULED_MARKS) pen.line([x, -4], [x, pen.height], bad, 0.75, [3, 3]);
    pen.write(DISRUPTION_KINDS[kind].symbol, x, -11, bad);
    const room = pen.widthOf(label ?? "") + 18;
    const fitsLeft = x - room > takenTo;
    const fitsRight = x + room < (seen[index + 1]?.x ?? pen.width + 20);
    if (label && fitsLeft) pen.write(label, x - 9, -11, ink, "right");
    else if (label && fitsRight) pen.write(label, x + 9, -11, ink, "left");
    takenTo = label && !fitsLeft && fitsRight ? x + room : x;
  }
}

function drawIntervals(pen: Pen, { x, low, high, colour }: ChartSeries): void {
  const paint = paintOf(colour);
  for (const [index, value] of x.entries()) {
    const bottom = low?.[index];
    const top = high?.[index];
    const at = pen.x(value);
    if (typeof bottom !== "number" || typeof top !== "number" || bottom === top) continue;
    pen.line([at, pen.y(bottom)], [at, pen.y(top)], paint, 1.5);
    for (const end of [bottom, top]) pen.line([at - 4, pen.y(end)], [at + 4, pen.y(end)], paint, 1.5);
  }
}

function drawAnswer(pen: Pen, { x, label }: NonNullable<ChartSpec["answer"]>, bottom: number): void {
  const at = pen.x(x);
  const half = pen.widthOf(label) / 2;
  pen.line([at, -3], [at, bottom], paintOf("good"), 2);
  pen.context.font = `bold ${pen.context.font}`;
  pen.write(label, Math.min(at, pen.width - half), -12, paintOf("good"));
}

/** The real event sits just above the simulated one, joined to it by a line that slants with the error. */
function drawLanes(pen: Pen, lanes: readonly Lane[]): void {
  const pitch = pen.height / lanes.length;
  const [realPaint, simulatedPaint, ink, bad] = ([0, 1, "ink", "bad"] as const).map(paintOf);
  for (const [index, { label, pairs }] of lanes.entries()) {
    const top = index * pitch;
    const upper = (index + 1) * pitch - 25;
    const lower = (index + 1) * pitch - 10;
    pen.line([0, top], [pen.width, top], paintOf("line"));
    pen.write(pen.fitted(label, pen.width), 4, top + 11, ink, "left");
    for (const { real, simulated, isDifference } of pairs) {
      const [realX, simulatedX] = [real, simulated].map((seconds) =>
        seconds === undefined ? Number.NaN : pen.x(seconds),
      );
      const within = (x: number): number => Math.max(0, Math.min(pen.width, x));
      if (pen.sees(realX) || pen.sees(simulatedX))
        pen.line([within(realX), upper], [within(simulatedX), lower], isDifference ? bad : ink);
      if (pen.sees(realX)) pen.dot(realX, upper, realPaint);
      if (pen.sees(simulatedX)) pen.write("◆", simulatedX, lower, simulatedPaint);
      const flagged = pen.sees(realX) ? [realX, upper] : [simulatedX, lower];
      if (isDifference && pen.sees(flagged[0])) pen.write("✕", flagged[0] + 12, flagged[1], bad);
    }
  }
}

export function drawOverlays(plot: uPlot, spec: ChartSpec): void {
  const { series, marks, answer, lanes, bars, isGrid } = spec;
  plot.ctx.save();
  const pen = new Pen(plot);
  if (bars) drawBars(pen, spec);
  else if (isGrid) drawGrid(pen, spec, plot.data[0] as number[]);
  else for (const each of series) if (each.low) drawIntervals(pen, each);
  if (marks) drawMarks(pen, marks);
  if (answer) drawAnswer(pen, answer, isGrid ? 3 : pen.height);
  if (lanes) drawLanes(pen, lanes);
  plot.ctx.restore();
}
