// The parts of playground.html, and what the build put in it.
import { invariant } from "../../engine/invariant.js";
import type { EditedScenario } from "../workspace.js";

export interface ExampleScenario extends EditedScenario {
  readonly title: string;
  readonly group: string;
}

export interface PlaygroundAssets {
  readonly workerScript: string;
  readonly bridgeScript: string;
  /** The first is the one that the page opens with. */
  readonly examples: readonly ExampleScenario[];
}

export function part<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  invariant(found, `playground.html has an element "${id}"`);
  return found as Kind;
}

/** A narrow screen shows one pane at a time. */
export function showPane(pane: "scenario" | "report"): void {
  document.body.dataset.pane = pane;
  for (const each of ["scenario", "report"]) part(`show-${each}`).setAttribute("aria-pressed", String(each === pane));
}

/** A sentence about the user's last action. */
export function notify(text: string): void {
  part("notice-text").textContent = text;
  part("notice").hidden = text === "";
}
