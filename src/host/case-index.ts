// The top of a folder that holds several cases: summary.json, report.html, and the record that they are made from.
import type { IndexedCase } from "../output/pages/cases-page.js";
import { PAGE_FILE } from "../output/pages/page-file.js";
import type { Plan } from "../scenario/plan.js";
import { VERSION } from "../simulation/version.js";
import type { ResultFolder } from "./result-folder.js";
import {
  CASES_FILE,
  caseFolders,
  earlierSummaries,
  retireCases,
  retireEarlierRun,
  type StoredSummary,
  writeSummary,
} from "./run-folder.js";

/** Only the podfall that wrote a record reads it, so its form may change freely if this number does. */
const RECORD_FORMAT = `${VERSION}/1`;

interface EarlierCase {
  readonly folder: string;
  readonly summary: StoredSummary;
  /** Absent if it has no page, or if another version of podfall ran it. */
  readonly indexed?: IndexedCase;
}

function recordedCases(folder: ResultFolder): readonly IndexedCase[] {
  const record = JSON.parse(folder.readEarlier(CASES_FILE) ?? "{}") as { format?: string; cases: IndexedCase[] };
  return record.format === RECORD_FORMAT ? record.cases : [];
}

function recordOf({ plan, summary, incidents, origin, folder, curves }: IndexedCase): IndexedCase {
  const { calendar, currency, durationMs, warmupMs, seed } = plan;
  return { plan: { calendar, currency, durationMs, warmupMs, seed }, summary, incidents, origin, folder, curves };
}

/** Says where each case of a run goes, and writes what stands above them. */
export class CaseIndex {
  /** The subfolder of each plan; empty for a lone case. */
  readonly places: readonly string[];
  private readonly earlier: readonly EarlierCase[];

  /** A run of only some cases (`isPartial`) joins the folder's earlier ones, if they are of the same scenario. */
  constructor(
    private readonly folder: ResultFolder,
    plans: readonly Plan[],
    isPartial: boolean,
  ) {
    const found = isPartial ? earlierSummaries(folder.path) : [];
    const summaries = found.every(({ scenario }) => scenario === plans[0].title) ? found : [];
    const newNames = plans.map(({ caseName }) => caseName ?? "");
    const names = [...new Set([...summaries.map((summary) => String(summary.case)), ...newNames])];
    const folders = names.length === 1 ? [""] : caseFolders(names);
    const recorded = summaries.length > 0 ? recordedCases(folder) : [];
    this.places = newNames.map((name) => folders[names.indexOf(name)]);
    this.earlier = summaries.map((summary, at) => ({
      folder: folders[at],
      summary,
      indexed: recorded.find((each) => each.folder === folders[at]),
    }));
    if (summaries.length > 0) retireCases(folder, ["", ...this.places]);
    else retireEarlierRun(folder, this.places);
  }

  /** The earlier cases that this run leaves in place. */
  get keptCount(): number {
    return this.kept.length;
  }

  /** False if some case that is kept left no record to tell it from. */
  get canHavePage(): boolean {
    return this.kept.every(({ indexed }) => indexed !== undefined);
  }

  async write(results: readonly IndexedCase[], wantsPage: boolean): Promise<void> {
    if (this.places[0] === "") return;
    const cases = new Map(this.earlier.map((each) => [each.folder, each]));
    for (const result of results)
      cases.set(result.folder, { ...result, indexed: wantsPage ? recordOf(result) : undefined });
    writeSummary(this.folder, { cases: Array.from(cases.values(), ({ summary }) => summary) });
    const indexed = [...cases.values()].flatMap((each) => each.indexed ?? []);
    if (indexed.length > 0) this.folder.write(CASES_FILE, JSON.stringify({ format: RECORD_FORMAT, cases: indexed }));
    if (!wantsPage || !this.canHavePage) return;
    const { casesPage } = await import("../output/pages/cases-page.js");
    this.folder.write(PAGE_FILE, casesPage(indexed, results[0], this.folder.dataFilesIn()));
  }

  private get kept(): EarlierCase[] {
    return this.earlier.filter(({ folder }) => !this.places.includes(folder));
  }
}
