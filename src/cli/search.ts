// What `weakest`, `tune` and `diff` share: a budget, the runner, and one way to report.

import { join } from "node:path";
import type { Command } from "commander";
import { Report } from "../diagnostics/report.js";
import { loadEvictionOrder } from "../host/eviction-order.js";
import type { Journal } from "../host/journal.js";
import { withProgress } from "../host/progress.js";
import type { ResultFolder } from "../host/result-folder.js";
import { WORKBOOK_FILE } from "../host/run-folder.js";
import { parseSettings } from "../input/language/parse.js";
import type { OptionsAccount } from "../output/account/options.js";
import { PAGE_FILE } from "../output/pages/page-file.js";
import type { SearchAccount } from "../output/searches/search-account.js";
import type { SearchStory } from "../output/searches/search-story.js";
import { studyProvenance } from "../output/study-wording.js";
import { searchLines } from "../output/terminal/search-lines.js";
import { coloursFor, harmless } from "../output/terminal/text.js";
import { planOfTrial, Runner } from "../studies/runner/runner.js";
import { print, printJson } from "./console.js";
import { wholeNumber } from "./options.js";
import { typedCommand } from "./origin.js";
import { withPageOptions } from "./output-options.js";
import { writeStudy } from "./resume.js";
import {
  type LoadedStudy,
  openWorkbook,
  type Study,
  type StudyOptions,
  withStudyOptions,
  withStudyWorkers,
} from "./study.js";

export interface SearchFlags extends StudyOptions {
  readonly budget: number;
}

export function withSearchOptions(
  command: Command,
  defaults: { readonly budget: number; readonly seeds: number },
): Command {
  const seeds = defaults.seeds > 1 ? `${defaults.seeds}, or 1 if nothing is random` : "1";
  return withPageOptions(withStudyOptions(command, seeds), `out/<file's stem>-${command.name()}`).option(
    "--budget <runs>",
    "the most runs to make",
    wholeNumber(1),
    defaults.budget,
  );
}

export function withRunner<T>(
  study: Study,
  options: SearchFlags,
  journal: Journal,
  search: (runner: Runner) => Promise<T>,
): Promise<T> {
  const setup = { ...study, settings: parseSettings(options.set) };
  return withStudyWorkers(study, options.budget, options, journal, (runMany) =>
    withProgress((onProgress) => search(new Runner(study.design, setup, runMany, options.budget, onProgress))),
  );
}

interface SearchResult {
  readonly account: SearchAccount;
  readonly story: SearchStory;
  readonly options?: OptionsAccount;
}

async function pageOf(study: Study, { account, story }: SearchResult, folder: ResultFolder): Promise<string> {
  const { design } = study;
  const { searchPage } = await import("../output/pages/search-page.js");
  const setup = { ...study, settings: parseSettings(design.invocation.set) };
  return searchPage({
    account,
    story,
    provenance: studyProvenance(design, typedCommand(), account.seeds),
    dataFiles: folder.dataFilesIn(),
    planOf: (trial) => new Report().attempt(() => planOfTrial(design, setup, trial)),
    evictionOrder: await loadEvictionOrder(design.invocation.evictionOrder),
  });
}

/** The search runs inside, so that a file in the way costs no run. */
export function writeSearch<T extends SearchResult>(
  study: LoadedStudy,
  out: string,
  options: StudyOptions,
  search: (folder: ResultFolder, journal: Journal) => Promise<T>,
): Promise<T> {
  const { report, xlsx } = options;
  return writeStudy(study, out, options, async (folder, journal) => {
    if (report) folder.checkWritable(PAGE_FILE);
    const workbook = await openWorkbook(folder, study, { xlsx });
    const found = await search(folder, journal);
    if (workbook && found.options) await workbook.write(found.options, typedCommand());
    else folder.retire(WORKBOOK_FILE);
    folder.writePage(report ? await pageOf(study, found, folder) : undefined);
    return found;
  });
}

export function printSearch(
  { account, document }: { readonly account: SearchAccount; readonly document: object },
  out: string,
  { json, report, xlsx }: Pick<SearchFlags, "json" | "report" | "xlsx">,
): void {
  const files = [
    ...(xlsx ? [`Workbook: ${harmless(join(out, WORKBOOK_FILE))}`] : []),
    ...(report ? [`Report: ${harmless(join(out, PAGE_FILE))}`] : []),
  ];
  if (json) printJson(document);
  else
    print(
      [...searchLines(account, coloursFor(process.stdout)), ...(files.length > 0 ? ["", ...files] : [])].join("\n"),
    );
}
