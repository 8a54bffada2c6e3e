import type { Summary } from "../../simulation/summary.js";
import { momentsOf } from "../../units/moment.js";
import { runProvenance } from "../account/provenance.js";
import { disruptionsSentence, type RunAccount } from "../account/run-account.js";
import { findingOf, VERDICT_WORDS, verdictAccount } from "../account/verdict.js";
import {
  block,
  caveatRows,
  moneyCell,
  provenanceRows,
  type SheetRow,
  statementRows,
  warningRows,
} from "./sheet-blocks.js";
import type { Sheet } from "./sheet-xml.js";

const MOST_PROBLEMS = 3;

const WIDTHS = [44, 21, 12, 12, 12, 15, 16, 19];

function figuresOf({ summary, plan }: RunAccount): SheetRow[] {
  const { totals } = summary;
  return [
    ["Evictions", totals.evictions],
    ["OOM kills", totals.oomKills],
    ["Restarts", totals.restarts],
    ["Preemptions", totals.preemptions],
    ["Refusals", totals.rejections],
    [plan.currency ? `Cost (${plan.currency})` : "Cost", moneyCell(totals.cost)],
    ["Duration (s)", summary.durationSeconds],
    ["Sample interval (s)", summary.sampleSeconds],
    ["Seed", summary.seed],
    ["Pods lost with their node", totals.lostPods],
  ];
}

function workloadsOf({ workloads }: Summary): SheetRow[] {
  return workloads.map(
    ({ name, namespace, evictions, oomKills, restarts, availability, downtimeSeconds, starvedSeconds }) => [
      name,
      namespace,
      evictions,
      oomKills,
      restarts,
      { value: availability, style: "percent" },
      downtimeSeconds,
      starvedSeconds,
    ],
  );
}

function summaryRows(outcome: RunAccount, omissions: readonly string[]): SheetRow[] {
  const { summary, incidents, plan } = outcome;
  const momentOf = momentsOf(plan.calendar);
  const { problems, tally, ...caveats } = verdictAccount(summary);
  const title = summary.case === null ? summary.scenario : `${summary.scenario}: ${summary.case}`;
  return [
    [{ value: title, style: "title" }],
    ...problems.slice(0, MOST_PROBLEMS).flatMap(statementRows),
    [`${disruptionsSentence(incidents)} ${tally}`],
    ...caveatRows(caveats),
    ...warningRows(omissions),
    ...block(
      ["Expectation", "Result", "Found"],
      summary.expectations.map((result) => [
        result.text,
        result.passed ? "held" : { value: VERDICT_WORDS[result.verdict].label.toUpperCase(), style: "warning" },
        result.verdict === "cannot-tell" ? findingOf(result) : [result.found, result.cause].filter(Boolean).join(". "),
      ]),
    ),
    ...block(
      ["Who", "From", "What and why"],
      [...incidents.disruptions, ...incidents.neverRan, ...incidents.waits, ...incidents.otherProblems].map(
        ({ who, timeMs, what, why }) => [who, momentOf(timeMs), `${what}. ${why}`],
      ),
    ),
    ...block(["Figure", "Value"], figuresOf(outcome)),
    ...block(["Param", "Value (base units)"], Object.entries(summary.params)),
    ...block(
      ["Assumptions"],
      summary.assumptions.map((assumption) => [assumption]),
    ),
    ...block(
      [
        "Workload",
        "Namespace",
        "Evictions",
        "OOM kills",
        "Restarts",
        "Availability",
        "Downtime (s)",
        "Short of CPU (s)",
      ],
      workloadsOf(summary),
    ),
    ...provenanceRows(runProvenance(outcome.origin, [plan])),
  ];
}

/** `omissions` are sentences on tables that the workbook could not hold. */
export function summarySheet(outcome: RunAccount, omissions: readonly string[]): Sheet {
  return { name: "Summary", widths: WIDTHS, rows: summaryRows(outcome, omissions) };
}
