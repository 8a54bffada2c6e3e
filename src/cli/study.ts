// What all commands of many runs share: their flags, loading, and the workers.
import { availableParallelism } from "node:os";
import type { Command } from "commander";
import { fail, InputError } from "../diagnostics/diagnostic.js";
import { loadEvictionOrder } from "../host/eviction-order.js";
import { HashingFiles } from "../host/hashing-files.js";
import type { Journal } from "../host/journal.js";
import type { ResultFolder } from "../host/result-folder.js";
import type { StudyWorkbook } from "../host/study-workbook.js";
import { RunCrash, withWorkers } from "../host/worker-pool.js";
import { parseSettings } from "../input/language/parse.js";
import { link } from "../input/link.js";
import { runCommand } from "../output/terminal/shell.js";
import type { Scenario } from "../scenario/scenario.js";
import type { RunMany } from "../studies/runner/outcome.js";
import { describeStudy, type StudyDescription } from "../studies/sweep/describe.js";
import { type Design, RunIndex } from "../studies/sweep/design.js";
import { printDiagnostics } from "./console.js";
import { type DenyOptions, withDenyOption } from "./deny.js";
import { outOfMemory } from "./memory-watch.js";
import { countWithin, type SimulationOptions, wholeNumber, withSimulationOptions } from "./options.js";
import type { OutputOptions } from "./output-options.js";

export type Variation = [name: string, values: string];

export interface RunnerOptions extends SimulationOptions {
  readonly assumeUsage?: boolean;
  readonly seeds?: number;
  readonly defaultSeeds?: number;
  readonly jobs?: number;
}

export interface StudyOptions extends RunnerOptions, OutputOptions, DenyOptions {
  readonly xlsx?: boolean;
  readonly json?: boolean;
  readonly restart?: boolean;
}

export interface Study extends StudyDescription {
  readonly scenario: Scenario;
  /** What a diff compares it with. */
  readonly base?: Scenario;
  readonly grid: RunIndex;
}

export interface LoadedStudy extends Study {
  /** A hash of every file that was read. */
  readonly inputs: string;
  readonly fileHashes: ReadonlyMap<string, string>;
}

export function withStudyOptions(command: Command, defaultSeeds: string = "100, or 1 if nothing is random"): Command {
  return withDenyOption(withSimulationOptions(command))
    .option("--seeds <n>", `how many consecutive seeds (default: ${defaultSeeds})`, wholeNumber(1))
    .option("--jobs <n>", "worker threads; never changes a result (default: one per core)", countWithin("jobs"))
    .option("--restart", "discard the runs that a stopped command left in the folder, instead of resuming")
    .option("--json", "print the result as JSON");
}

export function withWorkbookOption(command: Command): Command {
  return command.option("--xlsx", "also write results.xlsx, which compares the options by cost and risk");
}

/** The study's workbook, if it was asked for. */
export async function openWorkbook(
  folder: ResultFolder,
  { scenario, design }: Study,
  { xlsx }: Pick<StudyOptions, "xlsx">,
): Promise<StudyWorkbook | undefined> {
  return xlsx ? new (await import("../host/study-workbook.js")).StudyWorkbook(folder, scenario, design) : undefined;
}

export function studyOf(
  scenario: Scenario,
  files: readonly string[],
  vary: readonly Variation[],
  options: RunnerOptions,
): Study {
  const { set, duration: durationMs, evictionOrder, case: caseName, seed: firstSeed, seeds, defaultSeeds } = options;
  const invocation = { files, set, durationMs, evictionOrder };
  const settings = parseSettings(set);
  const described = describeStudy(scenario, { invocation, settings, vary, caseName, firstSeed, seeds, defaultSeeds });
  return { ...described, scenario, grid: new RunIndex(described.design) };
}

export async function loadStudy(
  files: string[],
  vary: readonly Variation[],
  options: RunnerOptions,
): Promise<LoadedStudy> {
  const reader = new HashingFiles();
  const scenario = await link(files, reader);
  if (typeof (await loadEvictionOrder(options.evictionOrder)) === "function")
    await reader.read(options.evictionOrder as string, "manifestBytes");
  const study = studyOf(scenario, files, vary, options);
  printDiagnostics(study.warnings);
  return { ...study, design: { ...study.design, files: reader.names }, inputs: reader.hash, fileHashes: reader.hashes };
}

/** A thread that died in the user's own code, or for lack of memory, is bad input. Anything else is a bug. */
function reportCrash({ invocation }: Design, { bindings, cause }: RunCrash): never {
  const varied = Object.entries(bindings.params ?? {}).map(([name, value]) => [name, `${value}`]);
  const set = { ...invocation.set, ...Object.fromEntries(varied) };
  const repeat = `To repeat that run: ${runCommand({ ...invocation, set }, bindings.case, bindings.seed ?? 1, bindings.edits?.lines)}`;
  if (cause instanceof InputError)
    throw new InputError(
      cause.diagnostics.map((each) => ({ ...each, suggestion: `${each.suggestion ?? ""} ${repeat}`.trim() })),
    );
  const { message, code, stack } = cause as NodeJS.ErrnoException;
  if (code === "ERR_WORKER_OUT_OF_MEMORY") throw new InputError([outOfMemory(repeat)]);
  const account = `A worker crashed (${message}), so no results were written.`;
  const mayBeTheirs = /[./\\]/.test(invocation.evictionOrder ?? "") && message.startsWith("worker exited");
  if (mayBeTheirs) fail("worker-crashed", account, undefined, repeat);
  throw Object.assign(new Error(`${account} ${repeat}`), { stack });
}

export async function withStudyWorkers<T>(
  { scenario, base, design }: Study,
  runs: number,
  options: RunnerOptions,
  journal: Journal | undefined,
  work: (runMany: RunMany) => Promise<T>,
): Promise<T> {
  const setup = {
    scenario,
    base,
    settings: parseSettings(options.set),
    drawn: design.drawn,
    assumesUsage: options.assumeUsage,
    evictionOrder: options.evictionOrder,
  };
  const jobs = Math.max(1, Math.min(options.jobs ?? availableParallelism(), runs));
  try {
    return await withWorkers(setup, jobs, (runMany) => work(journal?.resuming(runMany) ?? runMany));
  } catch (error) {
    if (error instanceof RunCrash) reportCrash(design, error);
    throw error;
  }
}
