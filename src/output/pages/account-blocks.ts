import type { ExpectationResult } from "../../simulation/summary.js";
import { byGravity } from "../../simulation/summary.js";
import { momentsOf } from "../../units/moment.js";
import { figure } from "../../units/wording.js";
import { cascadeAccount } from "../account/cascades.js";
import { DISRUPTION_KINDS } from "../account/disruption-kinds.js";
import { type DisruptionIncident, highlights, type Incident } from "../account/incidents.js";
import { type CaseAccount, starvationVerdict, totalOf } from "../account/run-account.js";
import { findingOf, VERDICT_WORDS, type VerdictAccount } from "../account/verdict.js";
import { command, folded, shortfall, status } from "./blocks.js";
import type { Banner } from "./frame.js";
import { type Content, html, type Markup } from "./markup.js";

const MOST_PROBLEMS = 3;
const MOST_FOLDED_INCIDENTS = 50;
const MOST_EXPECTATIONS = 300;
const EXPECTATIONS_IN_SIGHT = 7;

function episodes(incidents: readonly (Incident | DisruptionIncident)[], { plan }: CaseAccount): Markup {
  const momentOf = momentsOf(plan.calendar);
  const items = incidents.map((incident) => {
    const { timeMs, who, what, why } = incident;
    const symbol =
      "kind" in incident &&
      html`<span class="symbol" aria-hidden="true">${DISRUPTION_KINDS[incident.kind].symbol}</span>`;
    return html`<li><span class="when">${momentOf(timeMs)}</span><div><p>${symbol}<b>${who}</b> <span class="what">${what}</span></p><p class="why">${why}</p></div></li>`;
  });
  return html`<ol class="episodes">${items}</ol>`;
}

/** The gravest in sight, and the rest a click away. */
function incidentList(all: readonly Incident[], most: number, outcome: CaseAccount): Content {
  const shown = highlights(all, most);
  const rest = all.filter((incident) => !shown.includes(incident));
  const held = rest.slice(0, MOST_FOLDED_INCIDENTS);
  const cut = shortfall(totalOf(held), totalOf(rest), "of these", "events.csv");
  return [
    episodes(shown, outcome),
    rest.length > 0 &&
      html`<details class="rest"><summary>And ${figure(totalOf(rest))} more</summary>${episodes(held, outcome)}${cut}</details>`,
  ];
}

function cascadeBlocks({ summary, plan }: CaseAccount): Content {
  return summary.cascades.slice(0, 1).map((cascade) => {
    const { headline, steps, keptGoing, remediesLead, remedies } = cascadeAccount(cascade, summary, plan.calendar);
    const items = steps.map(({ when, text }) => html`<li><span class="when">${when}</span><p>${text}</p></li>`);
    const tried = remedies.map(({ text, patch }) => html`<p>${text}</p>${command(patch)}`);
    return html`<div class="cascade"><h3>A cascade</h3><p>${headline}</p><ol class="episodes">${items}</ol><p>${keptGoing}</p><p class="why">${remediesLead}</p>${tried}</div><h3>Pods</h3>`;
  });
}

/** Who fell, who never ran, and what else went wrong. */
export function incidentBlocks(outcome: CaseAccount, most: number): Content {
  const { disruptions, neverRan, waits, otherProblems } = outcome.incidents;
  const starvation = starvationVerdict(outcome.summary);
  const part = (heading: string, some: readonly Incident[]): Content =>
    some.length > 0 && html`<h3>${heading}</h3>${incidentList(some, Math.ceil(most / 2), outcome)}`;
  return [
    cascadeBlocks(outcome),
    disruptions.length > 0
      ? incidentList(disruptions, most, outcome)
      : html`<p class="why">No pod was evicted, killed or preempted.</p>`,
    part("Never ran", neverRan),
    part("Waited", waits),
    part("Setbacks", otherProblems),
    starvation !== "" && html`<h3>Short of CPU</h3><p>${starvation}</p>`,
  ];
}

export function verdictBadge({ verdict }: ExpectationResult): Markup {
  return status(VERDICT_WORDS[verdict].tone, VERDICT_WORDS[verdict].label);
}

/** Those that did not hold come first. */
export function expectationsOf(all: readonly ExpectationResult[]): Content {
  if (all.length === 0)
    return html`<p class="why">None. Add <code>expect</code> lines to the scenario to get a verdict.</p>`;
  const items = all
    .toSorted(byGravity)
    .slice(0, MOST_EXPECTATIONS)
    .map((result) => {
      const finding = [findingOf(result), result.cause].filter(Boolean).join(". ");
      return html`<li>${verdictBadge(result)}<p><code>${result.text}</code>${finding && html` <span class="why">${finding}</span>`}</p></li>`;
    });
  return [
    folded("expectations", items, EXPECTATIONS_IN_SIGHT),
    shortfall(items.length, all.length, "expectations", "summary.json"),
  ];
}

/**
 * A page's banner. Its first line is what its symbol stands for: the first problem, or the expectations that held.
 * Only where nothing was expected does it lead with what happened, which is the first of `story`.
 */
export function bannerOf(account: VerdictAccount, ...story: string[]): Banner {
  const { tone, problems, tally } = account;
  const [lead, ...rest] = tone === "plain" ? [...story.slice(0, 1), tally, ...story.slice(1)] : [tally, ...story];
  if (problems.length === 0) return { tone, verdict: lead, remarks: [rest.join(" ")], caveats: account };
  const [{ headline, details }, ...others] = problems;
  const more = others.slice(0, MOST_PROBLEMS - 1).map((each) => [each.headline, ...each.details].join(" "));
  return { tone, verdict: headline, remarks: [...details, ...more, [lead, ...rest].join(" ")], caveats: account };
}
