import type { Sizing } from "../../studies/size/size.js";
import type { Design } from "../../studies/sweep/design.js";
import type { FailureCount, PointResult } from "../../studies/sweep/point-statistics.js";
import type { SweepSummary } from "../../studies/sweep/sweep-summary.js";
import { toNumber } from "../../units/rational.js";
import {
  failingCommand,
  lowestAvailabilityWords,
  nearAvailabilityWords,
  pointWords,
  sizingAccount,
  studyProvenance,
  sweepVerdict,
} from "../study-wording.js";
import { keyOf, type StudyFailure, type StudyPageData, type StudyPoint } from "./study-data.js";

/** More would make a page that no browser opens and nobody reads. */
export const MOST_POINTS_ON_PAGE = 5000;

function pageFailure({ text, found, runs, seed, unsimulated }: FailureCount): StudyFailure {
  return { text, found, runs, seed, isUntold: unsimulated !== undefined };
}

function pagePoint({ point, figures, failures, lowestAvailability, ...counts }: PointResult): StudyPoint {
  const { runs, passes, passRate, passRateLow, passRateHigh } = counts;
  return {
    values: point.values,
    texts: point.texts,
    caseName: point.caseName,
    runs,
    passes,
    passRate,
    passRateLow,
    passRateHigh,
    cost: figures?.cost,
    evictions: figures?.evictions,
    oomKills: figures?.oomKills,
    availability: figures?.availabilityMin,
    failures: failures.map(pageFailure),
    leastAvailable: lowestAvailability && `${lowestAvailability.workload}, worst from ${lowestAvailability.worstFrom}`,
  };
}

/** The rows that the page's sentences name, each with the reason. They are in its table however much is cut. */
function namedPoints(design: Design, summary: SweepSummary, sizing?: Sizing): StudyPoint[] {
  const remarked = (results: readonly PointResult[] | undefined, remark: string, isChosen: boolean): StudyPoint[] =>
    (results ?? []).map((result) => ({ ...pagePoint(result), remark, isChosen }));
  if (sizing?.answer) return remarked(sizing.answer.cases, "the answer", true);
  if (sizing) return remarked(sizing.nearestMiss?.cases, "the closest", false);
  if (design.varied.length === 0 || design.hasExpectations === false) return [];
  const isPriced = summary.cheapest?.some(({ figures }) => figures?.cost.p50);
  return remarked(summary.cheapest, `the ${isPriced ? "cheapest" : "first"} that passed`, true);
}

/** The first rows, and the named ones among the rest, so that the charts hold the answer. */
function chartedPoints({ points }: SweepSummary, named: readonly StudyPoint[]): StudyPoint[] {
  const first = points.slice(0, MOST_POINTS_ON_PAGE).map(pagePoint);
  const keys = new Set(first.map(keyOf));
  return [...first, ...named.filter((point) => !keys.has(keyOf(point)))];
}

/** What the page of a sweep or a sizing shows. Nothing in it depends on how the runs were shared out. */
export function studyFacts(design: Design, command: string, summary: SweepSummary, sizing?: Sizing): StudyPageData {
  const miss = sizing ? sizing.nearestMiss?.weakest : summary.nearestMiss;
  const named = namedPoints(design, summary, sizing);
  return {
    title: design.title,
    account: sizing ? sizingAccount(design, sizing) : sweepVerdict(design, summary),
    provenance: studyProvenance(design, command),
    params: design.varied.map(({ name, unit }) => ({ name, unit })),
    points: chartedPoints(summary, named),
    named,
    pointCount: summary.pointCount,
    runs: summary.runs,
    seeds: design.seeds,
    hasExpectations: design.hasExpectations !== false,
    currency: design.currency,
    answer: sizing && {
      goal: sizing.question.goal,
      target: toNumber(sizing.question.pass),
      value: sizing.answer?.value,
    },
    miss: miss && {
      where: pointWords(design, miss.point),
      point: pagePoint(miss),
      command: failingCommand(design, miss),
    },
    notes: [
      ...(sizing ? nearAvailabilityWords(design, sizing) : lowestAvailabilityWords(design, summary.leastAvailable)),
      ...design.assumptions,
    ],
  };
}
