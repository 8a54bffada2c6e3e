import { join, posix, sep } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { suggest } from "../../diagnostics/suggest.js";
import { CaseIndex } from "../../host/case-index.js";
import { CaseTables, JOINED_TABLES } from "../../host/case-tables.js";
import { loadEvictionOrder } from "../../host/eviction-order.js";
import { hostFiles } from "../../host/files.js";
import { HashingFiles } from "../../host/hashing-files.js";
import { RunProgress } from "../../host/progress.js";
import { type ResultFolder, writeResults } from "../../host/result-folder.js";
import { type CaseResult, runCase } from "../../host/run-case.js";
import { SUMMARY_FILE, WORKBOOK_FILE } from "../../host/run-folder.js";
import type { Origin } from "../../output/account/provenance.js";
import { PAGE_FILE } from "../../output/pages/page-file.js";
import { TABLE_NAMES, type TableName } from "../../output/tables/run-tables.js";
import { account } from "../../output/terminal/account.js";
import { coloursFor } from "../../output/terminal/text.js";
import type { Plan } from "../../scenario/plan.js";
import { hasPassed } from "../../simulation/summary.js";
import { counted, listed } from "../../units/wording.js";
import { print, printDiagnostics, printJson, setVerdict } from "../console.js";
import { type DenyOptions, failOnDenied, withDenyOption } from "../deny.js";
import { loadPlans } from "../load.js";
import { MemoryWatch } from "../memory-watch.js";
import {
  defaultOutFolder,
  positiveDuration,
  type SimulationOptions,
  withAddOption,
  withSimulationOptions,
} from "../options.js";
import { originOf } from "../origin.js";
import { type OutputOptions, withOutputOptions } from "../output-options.js";

interface RunOptions extends SimulationOptions, OutputOptions, DenyOptions {
  readonly tables?: readonly TableName[];
  readonly every?: number;
  readonly xlsx?: boolean;
  readonly json?: boolean;
  readonly watch?: boolean;
}

const EXAMPLES = `
The exit status is 1 if an expectation fails, or cannot be told because it rests on something that was not simulated.

Examples:
  podfall run shop.pf
  podfall run shop.pf --set workers=4 --case "a node is lost" --seed 17
  podfall run shop.pf --xlsx --csv-locale es --every 1m`;

function tableNames(text: string, earlier: readonly TableName[] = []): TableName[] {
  const words = text.split(",").map((word) => word.trim().replace(/\.csv$/, ""));
  if (words.length === 1 && words[0] === "none") return [];
  const unknown = words.find((word) => word !== "all" && !TABLE_NAMES.some((name) => name === word));
  if (unknown === "none") throw new InvalidArgumentError('"none" must stand alone.');
  if (unknown !== undefined) {
    throw new InvalidArgumentError(`There is no table "${unknown}". ${suggest(unknown, TABLE_NAMES)}`);
  }
  return TABLE_NAMES.filter((name) => words.includes("all") || words.includes(name) || earlier.includes(name));
}

function documentOf(results: readonly CaseResult[]): object {
  return results.length === 1 ? results[0].summary : { cases: results.map(({ summary }) => summary) };
}

async function openCaseTables(folder: ResultFolder, { xlsx, tables, csvLocale }: RunOptions): Promise<CaseTables> {
  const workbook = xlsx ? new (await import("../../output/workbook/workbook.js")).Workbook() : undefined;
  return new CaseTables(folder, tables, csvLocale, workbook);
}

async function runCases(
  plans: readonly Plan[],
  origin: Origin,
  folder: ResultFolder,
  options: RunOptions,
): Promise<{ results: CaseResult[]; index: CaseIndex }> {
  const index = new CaseIndex(folder, plans, options.case !== undefined);
  for (const place of new Set(["", ...index.places])) folder.checkWritable(posix.join(place, SUMMARY_FILE));
  const joined = plans.length > 1 && index.keptCount === 0 ? await openCaseTables(folder, options) : undefined;
  const settings = {
    origin,
    joinedSinkFor: joined?.sinkFor,
    tables: options.tables,
    everyMs: options.every,
    dialect: options.csvLocale,
    wantsPage: options.report,
    wantsWorkbook: options.xlsx === true,
    evictionOrder: await loadEvictionOrder(options.evictionOrder),
  };
  const progress = new RunProgress();
  const results: CaseResult[] = [];
  try {
    for (const [at, plan] of plans.entries()) {
      const onProgress = (share: number): Promise<void> => progress.show((at + share) / plans.length);
      results.push(await runCase(plan, folder, index.places[at], { ...settings, onProgress }));
    }
  } finally {
    progress.clear();
  }
  printDiagnostics((await joined?.finish(results)) ?? []);
  await index.write(results, options.report);
  return { results, index };
}

function keptCaseLines(out: string, { keptCount, canHavePage }: CaseIndex, options: RunOptions): string[] {
  if (keptCount === 0) return [];
  const kept = `The results of ${counted(keptCount, "other case")} were left in place`;
  const hasPage = options.report && canHavePage;
  return [
    `${kept}, and ${join(out, hasPage ? PAGE_FILE : SUMMARY_FILE)} has them all.`,
    `Only a run of every case leaves their common ${hasPage ? "" : "report, "}tables and workbook there.`,
  ];
}

function whereabouts(out: string, results: readonly CaseResult[], index: CaseIndex, options: RunOptions): string[] {
  const tables = TABLE_NAMES.filter((name) => results.some((result) => result.tables.includes(name)));
  const skipped = TABLE_NAMES.filter((name) => results.some((result) => result.skippedTables.includes(name)));
  const files = [...tables.map((name) => `${name}.csv`), SUMMARY_FILE, ...(options.xlsx ? [WORKBOOK_FILE] : [])];
  const home = results.length === 1 ? join(out, results[0].folder) : out;
  const place = `${join(home, sep)}${results.length > 1 ? ", in a folder for each case" : ""}`;
  const skipping = `${listed(skipped.map((name) => `${name}.csv`))} would be very large: --tables ${skipped} asks for it.`;
  const joined = [
    ...JOINED_TABLES.filter((name) => tables.includes(name)).map((name) => `${name}.csv`),
    ...(options.xlsx ? [WORKBOOK_FILE] : []),
  ];
  const isJoined = results.length > 1 && index.keptCount === 0 && joined.length > 0;
  const hasPage = options.report && (results.length === 1 || index.canHavePage);
  return [
    `Results in ${place}: ${files.join(", ")}`,
    ...(isJoined ? [`All cases together, in ${join(out, sep)}: ${joined.join(", ")}`] : []),
    ...(skipped.length > 0 ? [`Not written, because ${skipping}`] : []),
    ...(hasPage ? [`Report: ${join(home, PAGE_FILE)}`] : []),
    ...keptCaseLines(out, index, options),
  ];
}

async function run(files: readonly string[], options: RunOptions): Promise<void> {
  const out = options.out ?? defaultOutFolder(files);
  if (options.watch) return (await import("../watch.js")).watch(files, out, options.evictionOrder);
  const memory = new MemoryWatch();
  if (options.evictionOrder !== undefined) await memory.start();
  const reader = new HashingFiles(memory.watching(hostFiles));
  const { plans } = await loadPlans(files, options, reader);
  await memory.expectRuns(plans);
  const origin = originOf(reader, options);
  const { results, index } = await writeResults(out, (folder) => runCases(plans, origin, folder, options));
  printDiagnostics(results.flatMap(({ warnings }) => warnings));
  setVerdict(results.every(({ summary }) => hasPassed(summary)));
  const screen = { colours: coloursFor(process.stdout), columns: process.stdout.columns || undefined };
  if (options.json) printJson(documentOf(results));
  else print(account(results, whereabouts(out, results, index, options), screen));
  failOnDenied(
    results.flatMap(({ summary }) => summary.cautions),
    options,
  );
}

export function register(program: Command): void {
  const command = program
    .command("run")
    .description("Simulate, tell who fell, when and why, and write the tables and a report.")
    .argument("<files...>", "a .pf scenario, manifests, or both; - reads standard input");
  withDenyOption(withOutputOptions(withAddOption(withSimulationOptions(command))))
    .option("--tables <names>", `only these tables, or all, or none: ${TABLE_NAMES.join(",")}`, tableNames)
    .option(
      "--every <time>",
      "the interval between samples (default: the tick, widened for a large run)",
      positiveDuration,
    )
    .option("--xlsx", "also write results.xlsx, one workbook with typed cells")
    .option("--json", "print the summary as JSON instead of the account")
    .option("--watch", "run again whenever the scenario, or anything that it reads, changes")
    .addHelpText("after", EXAMPLES)
    .action(run);
}
