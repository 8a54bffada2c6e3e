import type { EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import type { Plan } from "../../scenario/plan.js";
import type { Trial } from "../../studies/runner/runner.js";
import { listed } from "../../units/wording.js";
import type { Provenance } from "../account/provenance.js";
import type { Tone } from "../account/verdict.js";
import { filledSections, type SearchAccount, type Section } from "../searches/search-account.js";
import type { SearchStory, StoryReplay } from "../searches/search-story.js";
import { card, command, type GridColumn, grid, hint, slot, status, timeline } from "./blocks.js";
import { framed } from "./frame.js";
import { type Content, html, type Markup } from "./markup.js";
import type { ChartSpec, PageData } from "./page-data.js";
import { replayCharts } from "./replay-charts.js";

/** A figure with its unit, or a word that stands in for one. */
const AMOUNT = /^(\d[\d.,:/ -]*[\w%.]*( [A-Z]{3})?|none|)$/;
const CHANGE_TONES = new Map<string, Tone>([
  ["WORSE", "bad"],
  ["better", "good"],
]);

export interface SearchPageData {
  readonly account: SearchAccount;
  readonly story: SearchStory;
  readonly provenance: Provenance;
  readonly dataFiles: readonly string[];
  /** Undefined for a trial whose seed draws values that make the scenario invalid. */
  readonly planOf: (trial: Trial) => Plan | undefined;
  readonly evictionOrder?: EvictionOrderChoice;
}

function sectionCard({ heading, table = [], items = [] }: Section): Markup {
  const [head = [], ...rows] = table;
  const columns = head.map(
    (text, at): GridColumn<readonly string[]> => ({
      heading: text.replace(/^[a-z](?!\d)/, (letter) => letter.toUpperCase()),
      isNumeric: rows.every((row) => AMOUNT.test(row[at])) && rows.some((row) => row[at] !== ""),
      cellOf: (row) => {
        const tone = text === "change" ? CHANGE_TONES.get(row[at]) : undefined;
        return tone ? status(tone, row[at].toLowerCase()) : row[at];
      },
    }),
  );
  const list = items.map(({ text, code = [] }) => html`<li>${text}${code.length > 0 && command(code.join("\n"))}</li>`);
  return card(heading, [
    rows.length > 0 && grid(heading, columns, rows),
    list.length > 0 && html`<ul class="sentences">${list}</ul>`,
  ]);
}

function replayCard({ heading, runs, span }: StoryReplay): Content {
  const which = runs.map(({ trial: { caseName, seed } }) => `${caseName ? `case "${caseName}", ` : ""}seed ${seed}`);
  const zoom = span && html` <a href="#from=${span.fromMs / 1000}&amp;to=${span.toMs / 1000}">${span.label}</a>`;
  return timeline(
    card(heading, [slot("replay"), hint([`Each line is one run: ${listed([...new Set(which)])}.`, zoom])]),
  );
}

function replayOf({ story, planOf, evictionOrder }: SearchPageData): { charts: ChartSpec[]; time?: PageData["time"] } {
  const runs = (story.replay?.runs ?? []).flatMap(({ label, trial }) => {
    const plan = planOf(trial);
    return plan ? { label, plan } : [];
  });
  if (story.replay === undefined || runs.length === 0) return { charts: [] };
  const toSeconds = Math.max(...runs.map(({ plan }) => plan.durationMs)) / 1000;
  return {
    charts: replayCharts(runs, story.replay, evictionOrder),
    time: { fromSeconds: 0, toSeconds, calendar: runs[0].plan.calendar },
  };
}

/** The page of `weakest`, `tune`, `diff` and `size --machines`. */
export function searchPage(data: SearchPageData): string {
  const { account, story, provenance, dataFiles } = data;
  const { title, setting, tone, headline, remarks } = account;
  const { charts, time } = replayOf(data);
  const bars = story.bars.map((each, at) => ({ ...each, id: `bars-${at + 1}` }));
  const barCards = bars.map((each) => card(each.heading, [slot(each.id), each.hint && hint(each.hint)]));
  const replay = story.replay && charts.length > 0 && replayCard(story.replay);
  const sections = [...filledSections(account), ...(story.sections ?? [])].map(sectionCard);
  return framed({
    title,
    setting: `${setting[0].toUpperCase()}${setting.slice(1)} of ${provenance.length}`,
    tone,
    verdict: headline,
    remarks,
    caveats: account,
    body: [
      html`<div class="columns pairs">${barCards}</div>`,
      story.replay?.isFirst ? [replay, sections] : [sections, replay],
    ],
    provenances: [provenance],
    dataFiles,
    data: {
      time,
      groups: [
        ...bars.map((each) => ({ slot: each.id, shown: 1, charts: each.charts })),
        { slot: "replay", shown: charts.length, charts },
      ],
    },
  });
}
