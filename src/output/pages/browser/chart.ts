import uPlot from "uplot";
import type { ChartSpec } from "../page-data.js";
import { saveCsv, savePng } from "./chart-export.js";
import { button, element } from "./elements.js";
import { Legend } from "./legend.js";
import { drawOverlays } from "./overlays.js";
import { axesOf, columnsOf, layered, scalesOf, seriesOptions } from "./plot-options.js";
import { rowsHeightOf } from "./rows.js";
import { placeText } from "./scales.js";
import type { TimeAxis } from "./time-axis.js";
import { followFinger } from "./touch-zoom.js";

const KEYS_HELP = "Left and right arrows read the values; plus and minus zoom; 0 shows the whole run.";
const LANE_PX = 48;
const PRINT_WIDTH_PX = 660;

function isOverTime({ axis, bars }: ChartSpec): boolean {
  return axis === undefined && bars === undefined;
}

function heightOf(spec: ChartSpec): number {
  const { lanes, unit, axis, answer } = spec;
  const rowsPx = rowsHeightOf(spec);
  if (rowsPx !== undefined) return rowsPx + (axis ? 50 : 0) + (answer ? 22 : 8);
  if (lanes) return lanes.length * LANE_PX + 50;
  return axis ? 290 : unit === "mebibytes" ? 260 : unit === "count" ? 160 : 200;
}

/** A figure that draws one spec at a time, and follows the shared time, its own width and the theme. */
export class Chart {
  readonly root: HTMLElement;
  private readonly canvas = element("div", { class: "plot", tabindex: "0", role: "group" });
  private readonly note = element("span", { class: "why" });
  private readonly moment = element("span", { class: "moment" });
  private readonly readout = element("div");
  private plot?: uPlot;
  private spec?: ChartSpec;

  constructor(
    heading: HTMLElement,
    private readonly time: TimeAxis,
  ) {
    const exports = element(
      "span",
      { class: "exports" },
      button("PNG", () => this.spec && this.plot && savePng(this.spec, this.plot), "Save the chart as PNG"),
      button("CSV", () => this.spec && saveCsv(this.spec, time), "Save its data as CSV"),
    );
    this.root = element(
      "figure",
      {},
      element("figcaption", {}, heading, this.note, this.moment, exports),
      this.canvas,
      this.readout,
    );
    time.watch(() => this.plot?.setScale("x", { min: time.from, max: time.to }));
    new ResizeObserver(() => this.fit()).observe(this.canvas);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.fit());
    addEventListener("beforeprint", () => this.fit(PRINT_WIDTH_PX));
    addEventListener("afterprint", () => this.fit());
    this.canvas.addEventListener("keydown", (event) => this.onKey(event));
    this.canvas.addEventListener("dblclick", () => time.reset());
    // Values are spoken only for the chart that has the keyboard, not for all that follow its cursor.
    this.canvas.addEventListener("focus", () => this.readout.setAttribute("aria-live", "polite"));
    this.canvas.addEventListener("blur", () => this.readout.removeAttribute("aria-live"));
  }

  draw(spec: ChartSpec): void {
    const columns = columnsOf(spec);
    const { order, data } = layered(spec, columns);
    const legend = new Legend(spec, columns);
    const x = columns[0] as number[];
    const onCursor = ({ cursor: { idx } }: uPlot): void => {
      if (spec.bars) return;
      legend.read(idx);
      this.moment.textContent = typeof idx === "number" && idx in x ? this.placeText(x[idx]) : "";
    };
    const options: uPlot.Options = {
      width: this.canvas.clientWidth,
      height: heightOf(spec),
      padding: [spec.marks?.length || spec.answer ? 22 : 8, spec.bars ? 0 : this.time.hasCalendar ? 34 : 22, 0, 0],
      series: [{}, ...(order.length > 0 ? order.map((series) => seriesOptions(series, spec)) : [{}])],
      axes: axesOf(spec, x, this.time),
      scales: scalesOf(spec, x, this.time),
      legend: { show: false },
      pxAlign: false,
      cursor: {
        x: !spec.bars,
        y: false,
        points: { show: false },
        drag: { x: isOverTime(spec), setScale: false },
        sync: { key: isOverTime(spec) ? "time" : (spec.axis?.label ?? "bars") },
      },
      hooks: {
        draw: [(plot) => drawOverlays(plot, spec)],
        setCursor: [onCursor],
        setSelect: [(plot) => this.zoomToSelection(plot)],
      },
    };
    this.plot?.destroy();
    this.spec = spec;
    this.plot = new uPlot(options, data, this.canvas);
    if (isOverTime(spec)) followFinger(this.plot);
    this.note.textContent = spec.note ?? "";
    this.canvas.setAttribute("aria-label", `Chart: ${spec.title}. ${spec.bars ? "CSV saves its values." : KEYS_HELP}`);
    this.readout.replaceChildren(legend.root);
    // For whoever wants the drawn values, from the console or a test.
    Object.assign(this.root, { plot: this.plot });
  }

  private placeText(x: number): string {
    const axis = this.spec?.axis;
    return axis ? `${axis.label} = ${placeText(axis, x)}` : this.time.text(x);
  }

  private fit(width: number = this.canvas.clientWidth): void {
    const { plot } = this;
    if (plot && width > 0) plot.batch(() => plot.setSize({ width, height: plot.height }));
  }

  /** Every chart that follows the cursor repeats the selection, so the first to see it clears it from all. */
  private zoomToSelection(plot: uPlot): void {
    const { left, width } = plot.select;
    if (width < 4) return;
    const from = plot.posToVal(left, "x");
    const to = plot.posToVal(left + width, "x");
    for (const each of uPlot.sync("time").plots) each.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    this.time.show(from, to);
  }

  private onKey(event: KeyboardEvent): void {
    const { plot, time } = this;
    if (!plot || this.spec?.bars || event.ctrlKey || event.metaKey || event.altKey) return;
    const here = typeof plot.cursor.idx === "number" ? plot.data[0][plot.cursor.idx] : undefined;
    const stride = event.shiftKey ? 10 : 1;
    if (event.key === "ArrowLeft") this.moveCursor(plot, -stride);
    else if (event.key === "ArrowRight") this.moveCursor(plot, stride);
    else if (event.key === "+" || event.key === "=") time.scale(0.5, here);
    else if (event.key === "-") time.scale(2, here);
    else if (event.key === "0") time.reset();
    else return;
    event.preventDefault();
  }

  private moveCursor(plot: uPlot, by: number): void {
    const { time } = this;
    const [x] = plot.data;
    const point = typeof plot.cursor.idx === "number" ? plot.cursor.idx + by : plot.posToIdx(0);
    const value = x[Math.max(0, Math.min(x.length - 1, point))];
    if (!this.spec?.axis && !time.holds(value)) plot.batch(() => time.scale(1, value));
    plot.setCursor({ left: Math.max(0, plot.valToPos(value, "x")), top: 1 });
  }
}
