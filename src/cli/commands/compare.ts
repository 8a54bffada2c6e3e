import { join, sep } from "node:path";
import type { Command } from "commander";
import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import { loadEvictionOrder } from "../../host/eviction-order.js";
import { HashingFiles } from "../../host/hashing-files.js";
import { type ResultFolder, writeResults } from "../../host/result-folder.js";
import { caseFolders } from "../../host/run-folder.js";
import type { Files, SourceFile } from "../../input/files.js";
import { link } from "../../input/link.js";
import type { Observations } from "../../input/observations/observations.js";
import type { Origin } from "../../output/account/provenance.js";
import { comparisonJson, comparisonPageData } from "../../output/comparison-documents.js";
import { PAGE_FILE } from "../../output/pages/page-file.js";
import { COMPARISON_TABLE } from "../../output/tables/comparison-table.js";
import { paragraph } from "../../output/terminal/account-lines.js";
import { comparisonAccount } from "../../output/terminal/comparison-account.js";
import { coloursFor } from "../../output/terminal/text.js";
import type { Measurement } from "../../scenario/measurements/series.js";
import type { Plan } from "../../scenario/plan.js";
import type { Declaration, Scenario } from "../../scenario/scenario.js";
import type { AlignmentOptions } from "../../studies/compare/alignment.js";
import { type Comparison, compare } from "../../studies/compare/compare.js";
import { parseDateTime } from "../../units/calendar.js";
import { print, printDiagnostics, printJson, setVerdict } from "../console.js";
import { plansToRun } from "../load.js";
import {
  defaultOutFolder,
  duration,
  positiveDuration,
  type SimulationOptions,
  wholeNumber,
  withSimulationOptions,
} from "../options.js";
import { originOf } from "../origin.js";
import { type OutputOptions, withOutputOptions } from "../output-options.js";

interface Options extends SimulationOptions, OutputOptions {
  readonly with: readonly string[];
  readonly usage?: string;
  readonly tolerance: number;
  readonly align?: string;
  readonly attempt?: number;
  readonly until?: number;
  readonly interval?: number;
  readonly locale?: string;
  readonly encoding?: string;
  readonly json?: boolean;
}

const DEFAULT_TOLERANCE_MS = 30_000;
const EXAMPLE = `
Example:
  kubectl get events -o json > events.json
  kubectl get pods -o json > pods.json
  podfall compare lab.pf --with events.json pods.json --tolerance 1m
  podfall compare lab.pf --with watch.txt --usage top.txt

The exit status is 1 if the two differ, or if the files show too little of the run to tell.`;

async function readFiles(patterns: readonly string[], reader: Files): Promise<SourceFile[]> {
  const names = await Promise.all(patterns.map((pattern) => reader.find(pattern, undefined)));
  return Promise.all([...new Set(names.flat())].map((name) => reader.read(name, "manifestBytes")));
}

async function readUsage(
  path: string,
  { locale, encoding, interval }: Options,
  { timeZone }: Plan,
  reader: Files,
): Promise<Measurement> {
  const [file, another] = await readFiles([path], reader);
  if (another) fail("usage", `--usage takes one file, and ${path} is several.`);
  const { readMeasurement } = await import("../../input/measurements/measured.js");
  const context = { span: startOf(file.name), timeZone, report: new Report() };
  const usage = await readMeasurement(file, { resource: "memory", locale, encoding, intervalMs: interval }, context);
  printDiagnostics(context.report.diagnostics);
  return usage;
}

async function readReal(
  options: Options,
  plan: Plan,
  reader: Files,
): Promise<{ observations: Observations; usage?: Measurement }> {
  const { readObservations } = await import("../../input/observations/read.js");
  const observations = await readObservations(await readFiles(options.with, reader), options, plan.timeZone);
  return {
    observations,
    usage: options.usage === undefined ? undefined : await readUsage(options.usage, options, plan, reader),
  };
}

function parseAlign(text: string | undefined, { timeZone }: Plan): AlignmentOptions {
  if (text === undefined) return {};
  const [, hours, minutes, seconds = 0] = /^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/.exec(text) ?? [];
  if (hours !== undefined) return { alignTimeOfDayMs: ((+hours * 60 + +minutes) * 60 + +seconds) * 1000 };
  const epochMs = parseDateTime(text, timeZone);
  if (typeof epochMs !== "string") return { alignEpochMs: epochMs };
  const cause =
    epochMs === "malformed" ? "is not a date and time" : `is skipped or repeated by the clocks of ${timeZone}`;
  return fail("usage", `--align "${text}" ${cause}.`, undefined, "Write it as 2025-08-14T13:00:00Z, or as 13:00:00.");
}

async function writeComparison(
  comparison: Comparison,
  origin: Origin,
  folder: ResultFolder,
  place: string,
  options: Options,
): Promise<void> {
  const writer = folder.openTable(COMPARISON_TABLE, options.csvLocale, place);
  for (const row of comparison.rows) writer.write(row);
  const pages = options.report ? await import("../../output/pages/comparison-page.js") : undefined;
  folder.writePage(pages?.comparisonPage(comparisonPageData(comparison, origin), folder.dataFilesIn(place)), place);
  await folder.drained();
}

function printAccount(comparisons: readonly Comparison[], out: string, options: Options): void {
  const screen = { colours: coloursFor(process.stdout), columns: process.stdout.columns || undefined };
  const files = [`${COMPARISON_TABLE.name}.csv`, ...(options.report ? [PAGE_FILE] : [])].join(", ");
  const isSeveral = comparisons.length > 1;
  const matching = comparisons.filter(({ hasMatched }) => hasMatched).length;
  const closing = [
    ...(isSeveral
      ? [`Cases that match: ${matching} of ${comparisons.length}. --case names the one that was really run.`]
      : []),
    `Results in ${join(out, sep)}${isSeveral ? ", in a folder for each case" : ""}: ${files}`,
  ];
  const accounts = comparisons.flatMap((it) => [...comparisonAccount(it, screen), ...(isSeveral ? [""] : [])]);
  print([...accounts, ...closing.flatMap((text) => paragraph(text, 0, screen))].join("\n"));
}

/** They play no part in a comparison, so one about a time after `--duration` must not stop it. */
function withoutExpectations(scenario: Scenario): Scenario {
  const kept = (all: readonly Declaration[]): Declaration[] => all.filter(({ type }) => type !== "expect");
  const cases = scenario.cases.map((each) => ({ ...each, declarations: kept(each.declarations) }));
  return { ...scenario, declarations: kept(scenario.declarations), cases };
}

async function run(files: readonly string[], options: Options): Promise<void> {
  const reader = new HashingFiles();
  const plans = await plansToRun(withoutExpectations(await link(files, reader)), options);
  const aligned = parseAlign(options.align, plans[0]);
  const { observations, usage } = await readReal(options, plans[0], reader);
  const origin = originOf(reader, options);
  const settings = {
    toleranceMs: options.tolerance,
    ...aligned,
    attempt: options.attempt,
    untilMs: options.until,
    usage,
    evictionOrder: await loadEvictionOrder(options.evictionOrder),
  };
  const out = options.out ?? `${defaultOutFolder(files)}-compare`;
  const places = plans.length === 1 ? [""] : caseFolders(plans.map(({ caseName }) => caseName ?? ""));
  const comparisons = await writeResults(out, async (folder) => {
    const all = plans.map((plan) => compare(plan, observations, settings));
    for (const [index, comparison] of all.entries())
      await writeComparison(comparison, origin, folder, places[index], options);
    return all;
  });
  printDiagnostics(comparisons.flatMap(({ warnings }) => warnings));
  setVerdict(comparisons.every(({ hasMatched }) => hasMatched));
  if (!options.json) printAccount(comparisons, out, options);
  else
    printJson(comparisons.length === 1 ? comparisonJson(comparisons[0]) : { cases: comparisons.map(comparisonJson) });
}

export function register(program: Command): void {
  const command = program
    .command("compare")
    .description("Hold the simulation against a real cluster: victims, order and time error.")
    .argument("<files...>", "a .pf scenario, Kubernetes YAML or JSON, or both")
    .requiredOption(
      "--with <file...>",
      "what kubectl get pods, get events or describe pod printed, or a CSV of time_s, event, workload",
    )
    .option("--usage <file>", "measured memory, in any form that `measured` reads")
    .option("--interval <time>", "of a loop of kubectl top that printed no times", positiveDuration);
  const tolerance = command.createOption("--tolerance <time>", "how far apart two times may be and still match");
  command
    .addOption(tolerance.argParser(duration).default(DEFAULT_TOLERANCE_MS, "30s"))
    .option("--align <time>", "the real time 0, as a date or a clock time (default: the first pod's creation)")
    .option("--until <time>", "how long after time 0 the files were saved, or the watch was stopped", positiveDuration)
    .option("--attempt <n>", "which one, where a file holds several (default: the last)", wholeNumber(1))
    .option("--locale <locale>", "how to read doubtful numbers and dates in a CSV, as in es")
    .option("--encoding <name>", "of a CSV that is not UTF-8, as in windows-1252");
  withOutputOptions(withSimulationOptions(command), "out/<file's stem>-compare")
    .option("--json", "print the comparison as JSON instead of the account")
    .addHelpText("after", EXAMPLE)
    .action(run);
}
