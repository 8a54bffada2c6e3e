import { posix } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { accountedRun } from "../output/account/accounted-run.js";
import type { Origin } from "../output/account/provenance.js";
import type { RunAccount } from "../output/account/run-account.js";
import type { CaseCurves } from "../output/pages/cases-page.js";
import { PAGE_FILE } from "../output/pages/page-file.js";
import type { CsvDialect } from "../output/tables/dialect.js";
import { runTables, type TableName } from "../output/tables/run-tables.js";
import { chooseSampling } from "../output/tables/sampling.js";
import type { SinkFor } from "../output/tables/table-listener.js";
import type { EvictionOrderChoice } from "../rules/eviction/ranking.js";
import type { Plan } from "../scenario/plan.js";
import { clockOf } from "../units/moment.js";
import type { ResultFolder } from "./result-folder.js";
import { WORKBOOK_FILE, writeSummary } from "./run-folder.js";

export interface CaseSettings {
  readonly origin: Origin;
  /** Without it, the usual ones. */
  readonly tables?: readonly TableName[];
  readonly everyMs?: number;
  readonly dialect?: CsvDialect;
  readonly wantsPage: boolean;
  readonly wantsWorkbook: boolean;
  /** Takes the rows of the tables that put several cases together. */
  readonly joinedSinkFor?: SinkFor;
  readonly evictionOrder?: EvictionOrderChoice;
  readonly onProgress: (share: number) => Promise<void>;
}

export interface CaseResult extends RunAccount {
  readonly tables: readonly TableName[];
  /** Too large to write unasked. */
  readonly skippedTables: readonly TableName[];
  readonly warnings: readonly Diagnostic[];
  readonly curves?: CaseCurves;
}

/** Simulates one case, and writes its results to `place` in the folder. */
export async function runCase(
  plan: Plan,
  folder: ResultFolder,
  place: string,
  settings: CaseSettings,
): Promise<CaseResult> {
  const sampling = chooseSampling(plan, settings.tables, settings.everyMs);
  const names = settings.tables ?? sampling.usualTables;
  const sheetNames = !settings.wantsWorkbook ? [] : names.length > 0 ? names : sampling.usualTables;
  const tables = runTables(clockOf(plan.calendar));
  const pages = settings.wantsPage ? await import("../output/pages/run-page.js") : undefined;
  const workbook = settings.wantsWorkbook ? new (await import("../output/workbook/workbook.js")).Workbook() : undefined;
  if (workbook) folder.checkWritable(posix.join(place, WORKBOOK_FILE));
  if (pages) folder.checkWritable(posix.join(place, PAGE_FILE));
  const page = pages && new pages.RunPage(plan);

  const csvSinkFor: SinkFor = (name) => {
    const writer = names.includes(name) ? folder.openTable(tables[name], settings.dialect, place) : undefined;
    return writer?.write.bind(writer);
  };
  const sheetSinkFor: SinkFor = (name) => (sheetNames.includes(name) ? workbook?.addSheet(tables[name]) : undefined);
  const { outcome, warnings } = await accountedRun(plan, {
    origin: settings.origin,
    folder: place,
    sampling,
    evictionOrder: settings.evictionOrder,
    page,
    tableSinks: [csvSinkFor, sheetSinkFor, settings.joinedSinkFor ?? (() => undefined)],
    tracksPeaks: [...names, ...sheetNames].includes("pods"),
    pause: async (share) => {
      await folder.drained();
      await settings.onProgress(share);
    },
  });
  await folder.closeTables(place);

  const { summary } = outcome;
  writeSummary(folder, summary, place);
  if (workbook) {
    const { summarySheet } = await import("../output/workbook/summary-sheet.js");
    const bytes = workbook.bytes((omissions) => summarySheet(outcome, omissions));
    folder.write(posix.join(place, WORKBOOK_FILE), bytes);
  }
  folder.writePage(page?.html(outcome, folder.dataFilesIn(place)), place);
  return {
    ...outcome,
    tables: names,
    skippedTables: settings.tables ? [] : sampling.oversized,
    warnings: [...warnings, ...(workbook?.warnings ?? [])],
    curves: place === "" ? undefined : page?.curves(summary.sampleSeconds),
  };
}
