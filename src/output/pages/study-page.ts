import type { MedianAndWorst } from "../../studies/sweep/point-statistics.js";
import { counted, figure, money, percent } from "../../units/wording.js";
import { intervalWords } from "../study-wording.js";
import { card, command, type GridColumn, grid, hint, sentences, shortfall, slot, status } from "./blocks.js";
import { framed } from "./frame.js";
import { type Content, html } from "./markup.js";
import type { ChartGroup } from "./page-data.js";
import { studyCharts } from "./study-charts.js";
import { keyOf, type StudyFailure, type StudyPageData, type StudyPoint } from "./study-data.js";

const MOST_ROWS = 500;
const MOST_FAILURES = 2;

function failureLine({ text, found, runs, seed, isUntold }: StudyFailure, point: StudyPoint): Content {
  const often = point.runs > 1 ? `in ${figure(runs)} of ${counted(point.runs, "run")}` : "";
  const example = found && !isUntold ? `${point.runs > 1 ? `seed ${seed} ` : ""}found ${found}` : "";
  const details = [often, example].filter(Boolean).join("; ");
  return html`<p>${isUntold && "cannot tell: "}<code>${text}</code> <span class="why">${details}</span></p>`;
}

function failureLines(point: StudyPoint, most: number): Content {
  const { failures } = point;
  return [
    failures.slice(0, most).map((failure) => failureLine(failure, point)),
    failures.length > most && html`<p class="why">and ${failures.length - most} more in runs.csv</p>`,
  ];
}

function passesOf({ runs, passes, failures }: StudyPoint, seeds: number): Content {
  const text = `${figure(passes)} of ${figure(runs)}`;
  const early = runs < seeds && html`<p class="why">stopped early</p>`;
  if (passes === runs) return [runs < seeds ? text : status("good", text), early];
  return [status(failures.every(({ isUntold }) => isUntold) ? "unsure" : "bad", text), early];
}

function numeric(heading: string, cellOf: (point: StudyPoint) => Content): GridColumn<StudyPoint> {
  return { heading, isNumeric: true, cellOf };
}

function columnsOf(data: StudyPageData, rows: readonly StudyPoint[]): GridColumn<StudyPoint>[] {
  const { params, currency, seeds, hasExpectations } = data;
  const spread = (
    heading: string,
    key: "cost" | "evictions" | "oomKills" | "availability",
    text: (spread: MedianAndWorst) => string,
  ): GridColumn<StudyPoint> | false =>
    rows.some((point) => point[key]?.p50 || point[key]?.worst) &&
    numeric(heading, ({ [key]: found }) => (found ? text(found) : "–"));
  const texts = (heading: string, key: "caseName" | "remark" | "leastAvailable"): GridColumn<StudyPoint> | false =>
    rows.some((point) => point[key] !== undefined) && { heading, cellOf: (point) => point[key] };
  const columns: (GridColumn<StudyPoint> | false)[] = [
    ...params.map(({ name }, index) => ({
      ...numeric(name, (point) => point.texts[index]),
      sortKeyOf: ({ values }: StudyPoint) => values[index],
    })),
    texts("Case", "caseName"),
    hasExpectations
      ? { ...numeric("Runs that passed", (point) => passesOf(point, seeds)), sortKeyOf: ({ passRate }) => passRate }
      : numeric("Runs", ({ runs }) => figure(runs)),
    hasExpectations && seeds > 1 && numeric("95% interval", intervalWords),
    texts("Remark", "remark"),
    spread("Median cost", "cost", ({ p50 }) => money(p50, currency)),
    spread("Most evictions", "evictions", ({ worst }) => figure(worst)),
    spread("Most OOM kills", "oomKills", ({ worst }) => figure(worst)),
    spread("Worst availability", "availability", ({ worst }) => percent(worst)),
    texts("Least available", "leastAvailable"),
    rows.some(({ failures }) => failures.length > 0) && {
      heading: "What failed",
      cellOf: (point) => failureLines(point, MOST_FAILURES),
    },
  ];
  return columns.filter((column) => column !== false);
}

/** The first rows in their order, under any named row that is not among them. */
function rowsOf({ points, named }: StudyPageData): StudyPoint[] {
  const byKey = new Map(named.map((point) => [keyOf(point), point]));
  const first = points.slice(0, MOST_ROWS).map((point) => byKey.get(keyOf(point)) ?? point);
  return [...named.filter((point) => !first.includes(point)), ...first];
}

function chartCard({ slot: id, charts }: ChartGroup, { points, pointCount, seeds }: StudyPageData): Content {
  const isRate = id === "pass-rate";
  const [{ isGrid }] = charts;
  const intervals = isGrid ? "The table has each rate's 95% interval" : "Bars are 95% intervals";
  return card(isRate ? "Pass rate" : "Cost", [
    slot(id),
    isRate && seeds > 1 && hint(`${intervals}: where the rate could lie with more seeds.`),
    isRate &&
      points.some(({ runs }) => runs < seeds) &&
      hint(
        `A ${isGrid ? "cell with a *" : "ring"} had fewer than the ${seeds} seeds, because more could not change the answer or it was a spot check.`,
      ),
    shortfall(points.length, pointCount, "rows in its charts", "sweep.csv"),
  ]);
}

function missCard({ miss, answer }: StudyPageData): Content {
  if (miss === undefined) return false;
  const isClosest = answer !== undefined && answer.value === undefined;
  const heading = `${isClosest ? "The closest" : "What failed"}${miss.where && `${isClosest ? ":" : " at"} ${miss.where}`}`;
  return card(
    heading,
    [failureLines(miss.point, Infinity), hint("To see one such run:"), command(miss.command)],
    "miss",
  );
}

/** The page of `sweep` and of `size`. */
export function studyPage(data: StudyPageData, dataFiles: readonly string[] = []): string {
  const { title, params, answer, notes, account, provenance } = data;
  const groups = studyCharts(data).filter(({ charts }) => charts.length > 0);
  const rows = rowsOf(data);
  const varied = params.length > 0 ? ` over ${params.map(({ name }) => name).join(", ")}` : "";
  return framed({
    title,
    setting: `${answer ? "Sizing" : "Sweep"}${varied}, ${counted(data.runs, "run")} of ${provenance.length}`,
    tone: account.tone,
    verdict: account.headline,
    remarks: account.remarks,
    caveats: account,
    body: [
      html`<div class="columns even">${groups.map((group) => chartCard(group, data))}</div>`,
      missCard(data),
      notes.length > 0 && card("Notes and assumptions", sentences(notes)),
      card(
        "What was tried",
        [
          shortfall(rows.length, data.pointCount, "rows", "sweep.csv"),
          grid("Combinations", columnsOf(data, rows), rows, ({ isChosen }) => isChosen === true),
        ],
        "tried",
      ),
    ],
    dataFiles,
    provenances: [provenance],
    data: { groups },
  });
}
