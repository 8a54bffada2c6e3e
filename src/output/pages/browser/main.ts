// The script of every page. It draws what the page's JSON describes.
import { type DisruptionEntry, diskChartTitle, type PageData } from "../page-data.js";
import { drawChoices } from "./chart-picker.js";
import { addCopyButtons } from "./copy-buttons.js";
import { disruptionList } from "./disruption-list.js";
import { markIfClipped } from "./elements.js";
import { eventList } from "./event-list.js";
import { prepareForPrinting } from "./printing.js";
import { drawRunCharts } from "./run-charts.js";
import { makeTablesSortable } from "./sortable-tables.js";
import { openView } from "./view.js";
import { zoomControls } from "./zoom-controls.js";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const view = openView(data);

prepareForPrinting();
addCopyButtons();
makeTablesSortable(view.address);
for (const scroller of document.querySelectorAll<HTMLElement>(".scroller")) markIfClipped(scroller);
/** By title: what brings a chart into view. */
const reveals = new Map<string, () => void>();
for (const { charts, ...group } of data.groups) {
  const choices = charts.map((chart) => ({ name: chart.choice ?? chart.title, spec: () => chart }));
  const { show } = drawChoices(group, choices, view);
  for (const [index, { title }] of charts.entries()) reveals.set(title, () => show(index));
}
if (data.run) {
  const memoryChartOf = drawRunCharts(data.run, view);
  const chartOf = ({ node, chart }: DisruptionEntry): (() => void) | undefined => {
    if (chart === "none") return undefined;
    return chart === "disk" ? reveals.get(diskChartTitle(node)) : memoryChartOf(node);
  };
  document.getElementById("falls")?.append(...disruptionList(data.run, view, chartOf));
  document.getElementById("events")?.append(...eventList(data.run, view));
}
if (document.querySelector("figure")) document.getElementById("zoom")?.append(...zoomControls(view.time));
