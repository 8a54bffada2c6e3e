// Takes a chart away: as an image for a slide, or as data for a sheet.
import Papa from "papaparse";
import type uPlot from "uplot";
import type { ChartSpec, Unit } from "../page-data.js";
import { element } from "./elements.js";
import { type LegendKey, legendKeysOf } from "./legend.js";
import { columnsOf, DASHES } from "./plot-options.js";
import { paintOf } from "./scales.js";
import type { TimeAxis } from "./time-axis.js";

const MARGIN_PX = 16;
const LINE_PX = 20;
const SWATCH_PX = 24;
const UNIT_NAMES: Partial<Record<Unit, string>> = {
  mebibytes: "MiB",
  bytes: "bytes",
  seconds: "s",
  share: "0 to 1",
  millicores: "millicores",
};

type Cell = string | number | null | undefined;

function save(blob: Blob, { title }: ChartSpec, extension: string): void {
  const words = title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["chart"];
  const href = URL.createObjectURL(blob);
  element("a", { href, download: `${words.join("-").slice(0, 80)}.${extension}` }).click();
  // The download reads the blob after the click has returned.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function withUnit(label: string, unit: Unit): string {
  return UNIT_NAMES[unit] ? `${label} (${UNIT_NAMES[unit]})` : label;
}

function laneRows({ lanes = [] }: ChartSpec, time: TimeAxis): Cell[][] {
  const rows = lanes.flatMap(({ label, pairs }) =>
    pairs
      .filter(({ real, simulated }) =>
        [real, simulated].some((seconds) => seconds !== undefined && time.holds(seconds)),
      )
      .map(({ real, simulated, isDifference }) => [label, real, simulated, Number(isDifference)]),
  );
  return [["subject", "real_s", "simulated_s", "differs"], ...rows];
}

/** Each series' own values, not stacked, over the time that is shown. */
function seriesRows(spec: ChartSpec, time: TimeAxis): Cell[][] {
  const series = spec.series.flatMap((each) => {
    const { label, low, high } = each;
    if (low === undefined || high === undefined) return each;
    return [each, { ...each, label: `${label}, low`, y: low }, { ...each, label: `${label}, high`, y: high }];
  });
  const [x, ...columns] = columnsOf({ ...spec, series });
  const headings = series.map(({ label }) => withUnit(label, spec.unit));
  if (spec.bars)
    return [["row", ...headings], ...spec.bars.map((name, at) => [name, ...columns.map((column) => column[at])])];
  const hasClock = spec.axis === undefined && time.hasCalendar;
  const across = spec.axis ? withUnit(spec.axis.label, spec.axis.unit) : "time_s";
  const rows = (x as readonly number[]).flatMap((place, at) => {
    if (spec.axis === undefined && !time.holds(place)) return [];
    return [[place, ...(hasClock ? [time.text(place)] : []), ...columns.map((column) => column[at])]];
  });
  return [[across, ...(hasClock ? ["clock"] : []), ...headings], ...rows];
}

export function saveCsv(spec: ChartSpec, time: TimeAxis): void {
  const text = Papa.unparse(spec.lanes ? laneRows(spec, time) : seriesRows(spec, time), { escapeFormulae: true });
  save(new Blob([Papa.BYTE_ORDER_MARK, text, "\r\n"], { type: "text/csv" }), spec, "csv");
}

/** Puts the keys in lines no wider than `width`. */
function placeKeys(keys: readonly LegendKey[], width: number, widthOf: (text: string) => number): [number, number][] {
  let [x, line] = [0, 0];
  return keys.map(({ label }) => {
    const room = SWATCH_PX + widthOf(label) + MARGIN_PX;
    if (x > 0 && x + room > width) [x, line] = [0, line + 1];
    x += room;
    return [x - room, line];
  });
}

function drawSwatch(
  context: CanvasRenderingContext2D,
  { colour, symbol, shape, dash }: LegendKey,
  x: number,
  y: number,
): void {
  const paint = paintOf(colour);
  Object.assign(context, { fillStyle: paint, strokeStyle: paint, lineWidth: 2 });
  context.setLineDash(dash ? DASHES[dash] : []);
  context.beginPath();
  if (symbol) context.fillText(symbol, x + 4, y);
  else if (shape === "area") context.fillRect(x + 3, y - 6, 12, 12);
  else if (shape === "rings") context.arc(x + 9, y, 4, 0, 2 * Math.PI);
  else {
    context.moveTo(x, y);
    context.lineTo(x + 18, y);
  }
  context.stroke();
}

/** The chart as it is shown, under its title and over its legend. */
export function savePng(spec: ChartSpec, plot: uPlot): void {
  const canvas = element("canvas");
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const { fontFamily } = getComputedStyle(document.body);
  const subtitles = [spec.note ?? "", document.title].filter(Boolean);
  const keys = legendKeysOf(spec);
  context.font = `13px ${fontFamily}`;
  const places = placeKeys(keys, plot.width, (text) => context.measureText(text).width);
  const plotTop = MARGIN_PX + LINE_PX * (1 + subtitles.length);
  const legendTop = plotTop + plot.height + LINE_PX / 2;
  const ratio = plot.ctx.canvas.width / plot.width;
  canvas.width = (plot.width + 2 * MARGIN_PX) * ratio;
  canvas.height = (legendTop + LINE_PX * (places.at(-1)?.[1] ?? 0) + LINE_PX + MARGIN_PX / 2) * ratio;
  context.fillStyle = paintOf("card");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(ratio, ratio);
  context.translate(MARGIN_PX, 0);
  const write = (text: string, x: number, y: number, font: string, paint: string): void => {
    Object.assign(context, { font: `${font} ${fontFamily}`, fillStyle: paint, textBaseline: "middle" });
    context.fillText(text, x, y, plot.width - x);
  };
  write(spec.title, 0, MARGIN_PX + 6, "600 16px", paintOf("ink"));
  for (const [line, text] of subtitles.entries())
    write(text, 0, MARGIN_PX + 6 + LINE_PX * (line + 1), "13px", paintOf("soft"));
  context.drawImage(plot.ctx.canvas, 0, plotTop, plot.width, plot.height);
  for (const [index, key] of keys.entries()) {
    const [x, line] = places[index];
    write(key.label, x + SWATCH_PX, legendTop + LINE_PX * line, "13px", paintOf("ink"));
    drawSwatch(context, key, x, legendTop + LINE_PX * line);
  }
  canvas.toBlob((blob) => blob && save(blob, spec, "png"));
}
