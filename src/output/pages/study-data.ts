import type { MedianAndWorst } from "../../studies/sweep/point-statistics.js";
import type { Provenance } from "../account/provenance.js";
import type { StudyAccount } from "../study-wording.js";

export interface StudyParam {
  readonly name: string;
  /** How to print a value, which is in base units: `1Gi`, `5m`, or a plain number. */
  readonly unit: "bytes" | "seconds" | "number";
}

/** An expectation that did not hold, or why the value is invalid. `found` and `seed` are of the first such run. */
export interface StudyFailure {
  readonly text: string;
  readonly found: string;
  readonly runs: number;
  readonly seed: number;
  readonly isUntold: boolean;
}

/** A row of sweep.csv. A figure is absent when no run gave one. */
export interface StudyPoint {
  /** One for each of `params`, in base units. */
  readonly values: readonly number[];
  /** The same, as they were written. */
  readonly texts: readonly string[];
  readonly caseName?: string;
  readonly runs: number;
  readonly passes: number;
  /** From 0 to 1, with the 95% Wilson interval. */
  readonly passRate: number;
  readonly passRateLow: number;
  readonly passRateHigh: number;
  readonly cost?: MedianAndWorst;
  readonly evictions?: MedianAndWorst;
  readonly oomKills?: MedianAndWorst;
  readonly availability?: MedianAndWorst;
  /** The commonest first. */
  readonly failures: readonly StudyFailure[];
  /** Whose the worst availability is. */
  readonly leastAvailable?: string;
  /** Why the verdict names it, and whether it recommends it. */
  readonly remark?: string;
  readonly isChosen?: boolean;
}

export function keyOf({ texts, caseName }: StudyPoint): string {
  return JSON.stringify([texts, caseName]);
}

/** What `size` looked for along the first param, and found. */
export interface StudyAnswer {
  readonly goal: "min" | "max";
  /** The pass rate asked for, from 0 to 1. */
  readonly target: number;
  /** Absent when no value was enough. */
  readonly value?: number;
}

export interface StudyPageData {
  readonly title: string;
  readonly account: StudyAccount;
  /** The varied params. The first is the charts' axis; the others and the case pick the line. */
  readonly params: readonly StudyParam[];
  /** The first of the `pointCount` rows, and then any named one. */
  readonly points: readonly StudyPoint[];
  /** The rows that the verdict names. */
  readonly named: readonly StudyPoint[];
  readonly pointCount: number;
  readonly runs: number;
  /** How many runs a row has, unless it was stopped early. */
  readonly seeds: number;
  readonly hasExpectations: boolean;
  readonly provenance: Provenance;
  readonly currency: string;
  /** Only for `size`. */
  readonly answer?: StudyAnswer;
  /** The row that failed most narrowly, and the command that repeats its commonest failure. */
  readonly miss?: { readonly where: string; readonly point: StudyPoint; readonly command: string };
  /** Sentences: the lowest availability, and what was assumed. */
  readonly notes: readonly string[];
}
