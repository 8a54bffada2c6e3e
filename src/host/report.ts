// What `podfall run` does, for a host that keeps the pages in memory.
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { checkLimit } from "../diagnostics/limits.js";
import { Report } from "../diagnostics/report.js";
import { parseSettings } from "../input/language/parse.js";
import { link } from "../input/link.js";
import { accountedRun } from "../output/account/accounted-run.js";
import { type Origin, settingsOf } from "../output/account/provenance.js";
import { casesPage, type IndexedCase } from "../output/pages/cases-page.js";
import { PAGE_FILE } from "../output/pages/page-file.js";
import { RunPage } from "../output/pages/run-page.js";
import { chooseSampling } from "../output/tables/sampling.js";
import { flag, invocationWords, shellLine } from "../output/terminal/shell.js";
import { casePlans, withEachAsCase } from "../simulation/case-plans.js";
import type { GivenFiles } from "./given-files.js";
import type { ReportOptions, ReportResult } from "./library.js";

function originOf(paths: readonly string[], files: GivenFiles, options: ReportOptions): Origin {
  const { seed, params: set = {} } = options;
  const words = [...invocationWords({ files: paths, set }), ...flag("--case", options.case), ...flag("--seed", seed)];
  return {
    command: shellLine(["podfall", "run", ...words]),
    files: [...files.readAt.keys()].sort(),
    // The hash only tells apart the runs of several commands in one folder.
    inputs: "",
    settings: settingsOf({ set }),
    overrides: { seed },
  };
}

export async function reportOf(
  paths: readonly string[],
  files: GivenFiles,
  options: ReportOptions,
): Promise<ReportResult> {
  const { seed, params = {}, onProgress } = options;
  const bound = casePlans(await link(paths, files), { seed, case: options.case, params: parseSettings(params) });
  const plans = withEachAsCase(bound);
  checkLimit("pagesInMemory", plans.length, undefined, "Choose one case, or use podfall run.");
  const origin = originOf(paths, files, options);
  const warnings: Diagnostic[] = bound.flatMap((plan) => plan.warnings);
  const pages: Record<string, string> = {};
  const cases: IndexedCase[] = [];
  for (const [index, plan] of plans.entries()) {
    const folder = plans.length > 1 ? `case-${index + 1}` : "";
    const page = new RunPage(plan);
    const pause = (share: number): void => onProgress?.((index + share) / plans.length);
    const run = await accountedRun(plan, { origin, folder, sampling: chooseSampling(plan), page, pause });
    pages[folder === "" ? PAGE_FILE : `${folder}/${PAGE_FILE}`] = page.html(run.outcome);
    cases.push({ ...run.outcome, curves: page.curves(run.outcome.summary.sampleSeconds) });
    warnings.push(...run.warnings);
    pause(1);
  }
  if (cases.length > 1) pages[PAGE_FILE] = casesPage(cases, cases[0]);
  return { pages, summaries: cases.map(({ summary }) => summary), warnings: new Report(warnings).diagnostics };
}
