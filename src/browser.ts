// The public API of `podfall/browser`, which needs nothing of Node's. Names and shapes here are promises too.

import { GivenFiles, sourceFileOf } from "./host/given-files.js";
import { checked, type ReportOptions, type ReportResult } from "./host/library.js";
import { reportOf } from "./host/report.js";
import { link } from "./input/link.js";
import type { Scenario } from "./scenario/scenario.js";

export { type Diagnostic, InputError } from "./diagnostics/diagnostic.js";
export type { ReportOptions, ReportResult, SimulateOptions, SimulationResult } from "./host/library.js";
export { parseScenario, rankForEviction, simulate } from "./host/library.js";
export type { EvictionCandidate, EvictionOrder } from "./rules/eviction/ranking.js";
export type { EvictionSignal } from "./rules/eviction/signals.js";
export type { Scenario } from "./scenario/scenario.js";
export type { CandidateRow as RankedCandidate, RankingRows as Ranking, SimulationEvent } from "./simulation/rows.js";
export type {
  Accepted,
  ExpectationResult,
  Notice,
  Summary,
  Totals,
  Verdict,
  WorkloadSummary,
} from "./simulation/summary.js";

/** Each file's text or bytes, by its path. */
export type FileContents = Readonly<Record<string, string | Uint8Array>>;

function given(files: FileContents): GivenFiles {
  return new GivenFiles(Object.entries(files).map(([path, content]) => sourceFileOf(path, content)));
}

/** Reads a `.pf` file, manifests, or both, with all that they import, from `files`. It throws an `InputError` for bad input. */
export async function loadScenario(path: string | readonly string[], files: FileContents): Promise<Scenario> {
  return checked(await link([path].flat(), given(files)));
}

/** Runs every case, as `podfall run` does, and gives the report's pages. It throws an `InputError` for bad input. */
export function report(
  path: string | readonly string[],
  files: FileContents,
  options: ReportOptions = {},
): Promise<ReportResult> {
  return reportOf([path].flat(), given(files), options);
}
