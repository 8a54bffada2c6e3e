// The options that a command compared, as the first sheet of its workbook sets them side by side.
import type { Sizing } from "../../studies/size/size.js";
import type { Design } from "../../studies/sweep/design.js";
import type { PointResult } from "../../studies/sweep/point-statistics.js";
import { medianCostOf, type SweepSummary } from "../../studies/sweep/sweep-summary.js";
import { counted, figure, percent } from "../../units/wording.js";
import { type StudyAccount, sizingAccount, sweepVerdict } from "../study-wording.js";
import { type CaseAccount, disruptionsSentence, serviceVerdict } from "./run-account.js";
import { casesAccount, verdictAccount } from "./verdict.js";

/** One run that stands for an option. */
export interface OptionRun {
  readonly caseName?: string;
  readonly seed: number;
  readonly params?: Readonly<Record<string, string>>;
  readonly statements?: readonly string[];
}

export interface CostOption {
  readonly name: string;
  /** Of a run. Absent if it could not be run, or was not enough. */
  readonly cost?: number;
  readonly risk: string;
  readonly isRecommended?: boolean;
  readonly run: OptionRun;
}

export interface OptionsAccount extends StudyAccount {
  readonly title: string;
  readonly currency: string;
  readonly options: readonly CostOption[];
  /** The option that savings are counted from, and why that one. */
  readonly baseline?: { readonly option: CostOption; readonly why: string };
  /** Sentences on what a cost is, and on what is left out. */
  readonly notes: readonly string[];
}

function caseRisk(each: CaseAccount): string {
  const { problems, tally, cautions } = verdictAccount(each.summary);
  const caution = cautions.length > 0 ? `It has ${counted(cautions.length, "caution")}.` : "";
  const sentences = [tally, problems[0]?.headline, disruptionsSentence(each.incidents), serviceVerdict(each), caution];
  return sentences.filter(Boolean).join(" ");
}

export function caseOptions(cases: readonly CaseAccount[]): OptionsAccount {
  const [{ summary }] = cases;
  const { tally, problems, ...verdict } = casesAccount(cases.map((each) => each.summary));
  const options = cases.map((each) => ({
    name: each.summary.case ?? "",
    cost: each.summary.totals.cost,
    risk: caseRisk(each),
    run: { caseName: each.summary.case ?? undefined, seed: each.summary.seed },
  }));
  return {
    ...verdict,
    title: summary.scenario,
    headline: tally,
    remarks: problems.flatMap(({ headline, details }) => [headline, ...details]),
    currency: [...new Set(cases.map(({ plan }) => plan.currency))].join(" or "),
    options,
    baseline: { option: options[0], why: "the first case" },
    notes: ["Each case was run once.", ...new Set(cases.flatMap((each) => each.summary.assumptions))],
  };
}

/** What went wrong in the runs of one combination, told from its weakest case. */
export function combinationRisk({ hasExpectations, seeds }: Design, cases: readonly PointResult[]): string {
  const weakest = cases.reduce((worst, each) => (each.passRate < worst.passRate ? each : worst));
  const { runs, passes, untold, failures, point } = weakest;
  const [lowest] = cases.flatMap((each) => each.lowestAvailability ?? []).sort((a, b) => a.value - b.value);
  const where = cases.length > 1 ? ` of "${point.caseName}"` : "";
  const failure = failures.find(({ unsimulated }) => !unsimulated);
  const verdict = (): string => {
    if (failure)
      return `Failed in ${figure(runs - passes - untold)} of ${counted(runs, "run")}${where}: ${failure.text}.`;
    if (untold > 0) return `Cannot tell in ${figure(untold)} of ${counted(runs, "run")}${where}: ${failures[0].text}.`;
    if (hasExpectations === false) return "Not checked: the scenario has no expectations.";
    return `Every expectation held in ${counted(runs, "run")}${cases.length > 1 ? " of each case" : ""}.`;
  };
  return [
    verdict(),
    runs < seeds && `It was stopped before the ${figure(seeds)} that the others had.`,
    lowest && `At worst, ${lowest.workload}'s availability was ${percent(lowest.value)}.`,
    cases.some(({ cautions }) => cautions.length > 0) && "It has cautions.",
  ]
    .filter(Boolean)
    .join(" ");
}

export function combinationOption(design: Design, cases: readonly PointResult[], isRecommended: boolean): CostOption {
  const cost = medianCostOf(cases);
  const { point } = cases.find(({ figures }) => figures?.cost.p50 === cost) ?? cases[0];
  return {
    name: design.varied.map(({ name }, axis) => `${name} = ${point.texts[axis]}`).join(", ") || "As written",
    cost: cases.every(({ figures }) => figures) ? cost : undefined,
    risk: combinationRisk(design, cases),
    isRecommended,
    run: { caseName: point.caseName, seed: design.firstSeed, params: point.params },
  };
}

export function dearestOf(options: readonly CostOption[]): OptionsAccount["baseline"] {
  const [option] = options.filter(({ cost }) => cost !== undefined).sort((a, b) => (b.cost ?? 0) - (a.cost ?? 0));
  return option && { option, why: "the dearest listed" };
}

export function costNote({ cases }: Design, statistic: "median" | "mean"): string {
  return `A cost is the ${statistic} over seeds${cases.length > 1 ? ", in the dearest case" : ""}.`;
}

/** `ownValues` are those that the scenario itself gives the varied params. */
export function sweepOptions(
  design: Design,
  summary: SweepSummary,
  ownValues: readonly (number | undefined)[],
  sizing?: Sizing,
): OptionsAccount {
  const size = design.cases.length;
  const chosen = sizing ? sizing.answer?.cases : design.hasExpectations === false ? undefined : summary.cheapest;
  const isChosen = ([{ point }]: readonly PointResult[]): boolean => point === chosen?.[0].point;
  const first = Array.from({ length: Math.floor(summary.points.length / size) }, (_, at) =>
    summary.points.slice(at * size, (at + 1) * size),
  );
  const listed = chosen && !first.some(isChosen) ? [chosen, ...first] : first;
  const options = listed.map((cases) => combinationOption(design, cases, isChosen(cases)));
  const own = options[listed.findIndex(([{ point }]) => point.values.every((value, at) => value === ownValues[at]))];
  const cut = `${figure(listed.length)} of ${counted(summary.combinations, "option")} are listed. The sheet "sweep" has them all.`;
  return {
    ...(sizing ? sizingAccount(design, sizing) : sweepVerdict(design, summary)),
    title: design.title,
    currency: design.currency,
    options,
    baseline: own?.cost === undefined ? dearestOf(options) : { option: own, why: "the scenario as it is written" },
    notes: [costNote(design, "median"), ...(listed.length < summary.combinations ? [cut] : []), ...design.assumptions],
  };
}
