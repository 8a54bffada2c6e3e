import { byGravity } from "../../simulation/summary.js";
import { counted } from "../../units/wording.js";
import { mixedRunStatements } from "../account/mixed-runs.js";
import { lengthOf, type Provenance, runProvenance } from "../account/provenance.js";
import {
  type CaseAccount,
  disruptionsSentence,
  headlinesFor,
  servicesOf,
  starvationVerdict,
} from "../account/run-account.js";
import { caseNames, casesAccount, findingOf, heldOf, toneOf } from "../account/verdict.js";
import { bannerOf, incidentBlocks, verdictBadge } from "./account-blocks.js";
import { card, type GridColumn, grid, hint, sentences, shortfall, slot, status, timeline } from "./blocks.js";
import { framed } from "./frame.js";
import { type ChartLine, mergingNote } from "./history/cluster-recorder.js";
import { type Content, html } from "./markup.js";
import { type ChartSpec, DASHES_IN_TURN, PALETTE_SIZE } from "./page-data.js";
import { PAGE_FILE } from "./page-file.js";

const MOST_INCIDENTS = 4;
const MOST_STORIES = 9;
const MOST_EXPECTATIONS = 200;
/** More would not fit on paper. */
const CASES_A_TABLE = 8;

export interface CaseCurves {
  readonly fullest: ChartLine;
  readonly ready: ChartLine;
  readonly served: ChartLine;
  /** The time that a point stands for, or 0 if no samples were merged. */
  readonly mergedSeconds: number;
}

export interface IndexedCase extends CaseAccount {
  readonly curves?: CaseCurves;
}

function linkTo({ folder, summary }: IndexedCase): Content {
  return html`<a href="${encodeURIComponent(folder)}/${PAGE_FILE}">${summary.case ?? ""}</a>`;
}

function heldIn({ summary }: IndexedCase): Content {
  return summary.expectations.length === 0 ? "none" : status(toneOf(summary.verdict), heldOf(summary));
}

function overview(cases: readonly IndexedCase[]): Content {
  const figures = headlinesFor(cases).map(
    ({ label, textOf, noteOf }): GridColumn<IndexedCase> => ({
      heading: label,
      isNumeric: true,
      cellOf: (each) => [textOf(each), noteOf?.(each) && html`<p class="why">${noteOf(each)}</p>`],
    }),
  );
  const columns: GridColumn<IndexedCase>[] = [
    { heading: "Case", cellOf: linkTo },
    { heading: "Expectations", cellOf: heldIn },
    { heading: "Who fell", cellOf: ({ incidents }) => disruptionsSentence(incidents) },
    ...figures,
  ];
  return card(
    "Side by side",
    [grid("Cases", columns, cases), hint("Each case's name opens its full report.")],
    "overview",
  );
}

function expectationGrid(cases: readonly IndexedCase[]): Content {
  const texts = [...new Set(cases.flatMap(({ summary }) => summary.expectations.map(({ text }) => text)))];
  const columns = cases.map(({ summary }): GridColumn<string> => {
    const results = new Map(summary.expectations.map((result) => [result.text, result]));
    const cellOf = (text: string): Content => {
      const result = results.get(text);
      if (result === undefined) return html`<span class="why">–</span>`;
      return html`${verdictBadge(result)} <span class="why">${result.verdict === "cannot-tell" ? findingOf(result) : result.found}</span>`;
    };
    return { heading: summary.case ?? "", cellOf };
  });
  const rows = texts.slice(0, MOST_EXPECTATIONS);
  const naming: GridColumn<string> = { heading: "Expectation", cellOf: (text) => html`<code>${text}</code>` };
  const tables = Array.from({ length: Math.ceil(columns.length / CASES_A_TABLE) }, (_, at) =>
    grid("Expectations", [naming, ...columns.slice(at * CASES_A_TABLE, (at + 1) * CASES_A_TABLE)], rows),
  );
  return (
    texts.length > 0 &&
    card("Expectations", [tables, shortfall(rows.length, texts.length, "expectations", "summary.json")])
  );
}

function chartsOf(cases: readonly IndexedCase[]): ChartSpec[] {
  const note = mergingNote(cases.map(({ curves }) => curves?.mergedSeconds ?? 0));
  const chart = (title: string, unit: ChartSpec["unit"], key: "fullest" | "ready" | "served"): ChartSpec => ({
    title,
    note,
    unit,
    series: cases.flatMap(({ summary, curves }, index) => {
      const look = {
        shape: unit === "count" ? "steps" : "line",
        colour: index,
        dash: DASHES_IN_TURN[index % DASHES_IN_TURN.length],
      } as const;
      return curves ? { label: summary.case ?? "", ...look, ...curves[key] } : [];
    }),
  });
  const hasTraffic = cases.some(({ summary }) => servicesOf(summary).length > 0);
  return [
    ...(hasTraffic ? [chart("Share of its traffic that the worst served workload served", "share", "served")] : []),
    chart("Memory of the fullest node, as a share of its capacity", "share", "fullest"),
    chart("Ready pods", "count", "ready"),
  ];
}

function hasStory({ summary, incidents }: IndexedCase): boolean {
  const hasIncident = Object.values(incidents).some((some) => some.length > 0);
  return hasIncident || summary.cascades.length > 0 || starvationVerdict(summary) !== "";
}

/** A card for each case in which something happened. */
function stories(gravestFirst: readonly IndexedCase[]): Content {
  const eventful = gravestFirst.filter(hasStory);
  const cards = eventful
    .slice(0, MOST_STORIES)
    .map(
      (each) => html`<section class="card"><h2>${linkTo(each)}</h2>${incidentBlocks(each, MOST_INCIDENTS)}</section>`,
    );
  const cut = `Something happened in ${counted(eventful.length, "case")}. The first ${cards.length} are told here, and each in its own report.`;
  return [html`<div class="columns even" id="stories">${cards}</div>`, cards.length < eventful.length && hint(cut)];
}

/** The cases that each command ran. A command that was repeated on edited files counts as another. */
function byCommand(cases: readonly IndexedCase[]): IndexedCase[][] {
  const groups = new Map<string, IndexedCase[]>();
  for (const each of cases) {
    const key = `${each.origin.inputs} ${each.origin.command}`;
    groups.set(key, [...(groups.get(key) ?? []), each]);
  }
  return [...groups.values()];
}

function provenanceOf(group: readonly IndexedCase[], all: readonly IndexedCase[]): Provenance {
  const provenance = runProvenance(
    group[0].origin,
    group.map(({ plan }) => plan),
  );
  if (group.length === all.length) return provenance;
  return { ...provenance, settings: [...provenance.settings, `for ${caseNames(group.map(({ summary }) => summary))}`] };
}

/** The report.html above several cases' folders. `latest` is a case of the command that was given last. */
export function casesPage(
  cases: readonly IndexedCase[],
  latest: CaseAccount,
  dataFiles: readonly string[] = [],
): string {
  const { summary, plan } = latest;
  const gravestFirst = cases.toSorted((a, b) => byGravity(a.summary, b.summary));
  const drawn = gravestFirst
    .filter((each) => each.plan.calendar?.startEpochMs === plan.calendar?.startEpochMs)
    .filter((each) => each.plan.calendar?.timeZone === plan.calendar?.timeZone)
    .slice(0, PALETTE_SIZE);
  const assumptions = [...new Set(cases.flatMap((each) => each.summary.assumptions))];
  const verdict = casesAccount(cases.map((each) => each.summary));
  const toSeconds = Math.max(...drawn.map((each) => each.summary.durationSeconds));
  const cut =
    drawn.length < cases.length &&
    hint(`${drawn.length} of ${counted(cases.length, "case")} are drawn, those that failed first.`);
  return framed({
    title: summary.scenario,
    setting: `${counted(cases.length, "case")} of one scenario, ${lengthOf(cases.map((each) => each.plan))}`,
    ...bannerOf({ ...verdict, cautions: [...mixedRunStatements(cases, latest), ...verdict.cautions] }),
    body: [
      overview(gravestFirst),
      stories(gravestFirst),
      expectationGrid(gravestFirst),
      assumptions.length > 0 && card("Assumptions", sentences(assumptions)),
      timeline(card("Over time", [slot("cases"), cut])),
    ],
    dataFiles,
    provenances: byCommand(cases).map((group) => provenanceOf(group, cases)),
    data: {
      time: { fromSeconds: 0, toSeconds, calendar: plan.calendar },
      groups: [{ slot: "cases", shown: 3, charts: chartsOf(drawn) }],
    },
  });
}
