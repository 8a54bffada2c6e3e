import { inReadingOrder } from "../../diagnostics/report.js";
import { button, element } from "../../output/pages/browser/elements.js";
import { figure } from "../../units/wording.js";
import type { Editor } from "../editor/editor.js";
import type { PlacedDiagnostic } from "../workspace.js";
import { part } from "./layout.js";

const MOST_LISTED = 100;
const SEVERITIES = ["error", "warning", "advice"];

function itemOf(diagnostic: PlacedDiagnostic, scenarioName: string, editor: Editor): HTMLElement {
  const { severity, span, range, message, suggestion, fixes } = diagnostic;
  const isElsewhere = span !== undefined && span.file !== scenarioName;
  const place = span && (isElsewhere ? `${span.file}:${span.line}` : `Line ${span.line}`);
  const { text } = editor;
  // The list outlives an edit by a moment, in which its ranges are wrong.
  const fix = (replacement: string): void => {
    if (range && editor.text === text) editor.replace(range, replacement);
  };
  return element(
    "li",
    { class: severity },
    place && button(place, () => range && editor.reveal(range)),
    element("span", {}, element("b", {}, severity), ` ${message} ${suggestion ?? ""}`),
    ...fixes.map((replacement) => button(`Change to ${replacement}`, () => fix(replacement))),
    isElsewhere && span.excerpt !== undefined && element("pre", {}, span.excerpt),
  );
}

/** Errors come first. Advice is folded away, so that it does not crowd the editor. */
export function showProblems(all: readonly PlacedDiagnostic[], scenarioName: string, editor: Editor): void {
  const [errors, warnings, advice] = SEVERITIES.map((severity) =>
    inReadingOrder(all.filter((each) => each.severity === severity)),
  );
  const items = (some: readonly PlacedDiagnostic[]): HTMLElement[] => [
    ...some.slice(0, MOST_LISTED).map((each) => itemOf(each, scenarioName, editor)),
    ...(some.length > MOST_LISTED ? [element("li", {}, `And ${figure(some.length - MOST_LISTED)} more.`)] : []),
  ];
  part("mistakes").replaceChildren(...items([...errors, ...warnings]));
  part("advice-list").replaceChildren(...items(advice));
  part("advice-count").textContent = `Advice (${figure(advice.length)})`;
  part("advice").hidden = advice.length === 0;
}
