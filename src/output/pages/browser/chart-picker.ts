import type { ChartSpec } from "../page-data.js";
import { Chart } from "./chart.js";
import { element, menu } from "./elements.js";
import type { TimeAxis } from "./time-axis.js";

export interface Choice {
  readonly label: string;
  readonly spec: () => ChartSpec;
}

/** Draws the first `shown` choices. If there are more, each has a menu. Returns what brings a choice into view. */
export function drawChoices(
  slotId: string,
  choices: readonly Choice[],
  shown: number,
  time: TimeAxis,
): (index: number) => void {
  const slot = document.getElementById(slotId);
  const hasMenus = choices.length > shown;
  const figures = choices.slice(0, slot ? shown : 0).map(({ label, spec }, index) => {
    const picker = hasMenus
      ? menu(
          "Chart to show",
          choices.map((choice) => choice.label),
        )
      : undefined;
    const chart = new Chart(picker ?? element("b", {}, label), time);
    slot?.append(chart.root);
    chart.draw(spec());
    if (picker) picker.selectedIndex = index;
    picker?.addEventListener("change", () => chart.draw(choices[picker.selectedIndex].spec()));
    return { chart, picker };
  });
  return (index) => {
    const { chart, picker } = figures[hasMenus ? 0 : index];
    if (picker) {
      picker.selectedIndex = index;
      chart.draw(choices[index].spec());
    }
    chart.root.scrollIntoView({ block: "center" });
    chart.root.querySelector<HTMLElement>(".plot")?.focus({ preventScroll: true });
  };
}
