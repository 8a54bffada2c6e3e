import { figure } from "../../../units/wording.js";
import type { ChartGroup, ChartSpec } from "../page-data.js";
import { Chart } from "./chart.js";
import { element, menu } from "./elements.js";
import type { View } from "./view.js";

/** A longer menu is in order of name, and has a search beside it. */
const MOST_UNSORTED = 10;
/** A phone's menu may cut a name that is longer. */
const LONGEST_IN_MENU = 30;

export interface Choice {
  /** What the address calls it. */
  readonly name: string;
  /** What the menu calls it, if that says more. */
  readonly label?: string;
  readonly spec: () => ChartSpec;
}

interface Figure {
  readonly chart: Chart;
  readonly draw: () => void;
  readonly choose?: (index: number) => void;
}

function fixedFigure(slot: HTMLElement, { name, label = name, spec }: Choice, { time }: View): Figure {
  const chart = new Chart(element("b", {}, label), time);
  slot.append(chart.root);
  const draw = (): void => chart.draw(spec());
  draw();
  return { chart, draw };
}

function finder(id: string, choices: readonly Choice[], choose: (index: number) => void): HTMLElement {
  const names = element("datalist", { id }, ...choices.map(({ name }) => element("option", { value: name })));
  const look = { type: "search", list: id, autocomplete: "off", placeholder: "Find", "aria-label": "Find a chart" };
  const search = element("input", look);
  search.addEventListener("input", () => {
    const index = choices.findIndex(({ name }) => name === search.value.trim());
    if (index >= 0) choose(index);
  });
  return element("span", {}, search, names);
}

/** The figure at `place` opens on the choice at that place. DrawnCharts with the same `key` in the address move together. */
function figureWithMenu(
  slot: HTMLElement,
  choices: readonly Choice[],
  place: number,
  key: string,
  { time, address }: View,
): Figure {
  const isLong = choices.length > MOST_UNSORTED;
  const { compare } = new Intl.Collator("en", { numeric: true });
  const listed = isLong ? choices.toSorted((a, b) => compare(a.name, b.name)) : choices;
  const picker = menu(
    "Chart to show",
    listed.map(({ name, label = name }) => label),
  );
  const choose = (index: number): void => address.set(key, index === place ? undefined : choices[index].name);
  const fullName = element("b", { class: "full-name" });
  const search = isLong && finder(`${slot.id}-${place}-names`, choices, choose);
  const chart = new Chart(element("span", { class: "picker" }, picker, search, fullName), time);
  const draw = (): void => {
    const choice = choices.find(({ name }) => name === address.get(key)) ?? choices[place];
    picker.selectedIndex = listed.indexOf(choice);
    fullName.textContent = choice.name.length > LONGEST_IN_MENU ? choice.name : "";
    chart.draw(choice.spec());
  };
  slot.append(chart.root);
  draw();
  address.watch(key, draw);
  picker.addEventListener("change", () => choose(choices.indexOf(listed[picker.selectedIndex])));
  return { chart, draw, choose };
}

export interface DrawnCharts {
  /** Brings a choice into view. */
  readonly show: (index: number) => void;
  /** Asks each choice in sight for its spec again. */
  readonly redraw: () => void;
}

/** Draws the first `shown` choices. If there are more, each has a menu. */
export function drawChoices(
  { slot: slotId, shown, menu: key = slotId }: Omit<ChartGroup, "charts">,
  choices: readonly Choice[],
  view: View,
): DrawnCharts {
  const slot = document.getElementById(slotId);
  if (slot === null) return { show: () => undefined, redraw: () => undefined };
  const hasMenus = choices.length > shown;
  const figures = choices
    .slice(0, shown)
    .map((choice, place) =>
      hasMenus
        ? figureWithMenu(slot, choices, place, place === 0 ? key : `${key}.${place + 1}`, view)
        : fixedFigure(slot, choice, view),
    );
  const cut = `Printed: ${shown} of ${figure(choices.length)} charts. On screen, a menu has the others.`;
  if (hasMenus) slot.append(element("p", { class: "hint on-paper" }, cut));
  return {
    show: (index) => {
      const { chart, choose } = figures[hasMenus ? 0 : index];
      choose?.(index);
      chart.root.scrollIntoView({ block: "center" });
      chart.root.querySelector<HTMLElement>(".plot")?.focus({ preventScroll: true });
    },
    redraw: () => {
      for (const { draw } of figures) draw();
    },
  };
}
