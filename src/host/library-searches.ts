// The searches as the library gives them: they write nothing, and return what `--json` prints.

import { availableParallelism } from "node:os";
import { fail, InputError } from "../diagnostics/diagnostic.js";
import { checkLimit } from "../diagnostics/limits.js";
import { suggest } from "../diagnostics/suggest.js";
import { parseSettings } from "../input/language/parse.js";
import { type DiffDocument, diffDocument } from "../output/searches/diff-account.js";
import { type MachinesDocument, machinesDocument } from "../output/searches/machines-account.js";
import { type TuneDocument, tuneDocument } from "../output/searches/tune-account.js";
import { type WeakestDocument, weakestDocument } from "../output/searches/weakest-account.js";
import type { EvictionOrderChoice } from "../rules/eviction/ranking.js";
import type { Scenario } from "../scenario/scenario.js";
import { DIFF_DEFAULTS, findDifferences } from "../studies/diff/diff.js";
import type { RunMany } from "../studies/runner/outcome.js";
import { type OnProgress, Runner, runningInline } from "../studies/runner/runner.js";
import { sizeOnMachines } from "../studies/size/machines.js";
import { parseAmount } from "../studies/sweep/axis.js";
import { checkAnswerable, describeStudy, type StudyDescription } from "../studies/sweep/describe.js";
import { findSettings, TUNE_DEFAULTS } from "../studies/tune/tune.js";
import { FAILURE_KINDS, type FailureKind } from "../studies/weakest/failures.js";
import { findWeakest, WEAKEST_DEFAULTS } from "../studies/weakest/weakest.js";
import { parseDuration } from "../units/duration.js";
import { type Rational, toNumber } from "../units/rational.js";
import { RunCrash, withWorkers } from "./worker-pool.js";

export interface SearchOptions {
  /** Without it, every case. */
  readonly case?: string;
  /** The first seed, and how many. */
  readonly seed?: number;
  readonly seeds?: number;
  readonly params?: Readonly<Record<string, number | string>>;
  /** A function cannot cross threads, so with one everything runs in this thread. */
  readonly evictionOrder?: EvictionOrderChoice;
  /** The most runs to make. */
  readonly budget?: number;
  /** Worker threads, by default one per core. With 1, everything runs in this thread. */
  readonly jobs?: number;
  readonly assumeUsage?: boolean;
  readonly onProgress?: OnProgress;
}

export interface WeakestOptions extends SearchOptions {
  readonly for?: string;
  readonly fail?: FailureKind | readonly FailureKind[];
  /** A time such as "30m", or seconds. */
  readonly lasting?: string | number;
  readonly pairs?: boolean;
}

export interface DiffOptions extends SearchOptions {
  /** The share by which cost may rise, as in 0.1. */
  readonly costRise?: number;
}

export interface TuneOptions extends SearchOptions {
  /** Shares, by default 0.05 and 0.98. */
  readonly margin?: number;
  readonly pass?: number;
  /** As after `--keep`. */
  readonly keep?: readonly string[];
}

export interface MachinesOptions extends SearchOptions {
  /** The param that is the pool's count, and its values as after `--min`. */
  readonly param: string;
  readonly values: string;
  readonly machines: string | readonly string[];
  /** The share of seeds that must pass, by default 0.99. */
  readonly pass?: number;
}

interface Subject {
  readonly scenario: Scenario;
  readonly base?: Scenario;
  readonly vary?: readonly (readonly [name: string, values: string])[];
}

function checkCounts({ seeds, budget, jobs }: SearchOptions): void {
  for (const [name, value] of Object.entries({ seeds, budget, jobs }))
    if (value !== undefined && !(Number.isSafeInteger(value) && value >= 1))
      fail("bad-value", `The option ${name} must be a whole number, 1 or more, not ${value}.`);
  checkLimit("jobs", jobs ?? 1);
}

async function search<T>(
  { scenario, base, vary = [] }: Subject,
  options: SearchOptions,
  defaults: { readonly budget: number; readonly seeds?: number },
  work: (runner: Runner, study: StudyDescription) => Promise<T>,
): Promise<T> {
  checkCounts(options);
  const { params = {}, evictionOrder, budget = defaults.budget, jobs = availableParallelism() } = options;
  const orderName = typeof evictionOrder === "string" ? evictionOrder : undefined;
  const set = Object.fromEntries(Object.entries(params).map(([name, value]) => [name, String(value)]));
  const settings = parseSettings(params);
  const study = describeStudy(scenario, {
    invocation: { files: [scenario.file], set, evictionOrder: orderName },
    settings,
    vary,
    caseName: options.case,
    firstSeed: options.seed,
    seeds: options.seeds,
    defaultSeeds: defaults.seeds,
  });
  const setup = { scenario, base, settings, drawn: [], assumesUsage: options.assumeUsage };
  const run = (runMany: RunMany): Promise<T> =>
    work(new Runner(study.design, setup, runMany, budget, options.onProgress), study);
  if (jobs === 1 || typeof evictionOrder === "function") return run(runningInline({ ...setup, evictionOrder }));
  return withWorkers({ ...setup, evictionOrder: orderName }, jobs, run).catch((error: unknown) => {
    throw error instanceof RunCrash && error.cause instanceof InputError ? error.cause : error;
  });
}

function lengthMs(lasting: string | number): number {
  const parsed = typeof lasting === "string" ? parseDuration(lasting) : undefined;
  const timeMs = parsed ? toNumber(parsed) : Math.round(Number(lasting) * 1000);
  return timeMs >= 1 && timeMs < Infinity
    ? timeMs
    : fail("bad-value", `The option lasting must be a time such as "30m", not ${lasting}.`);
}

function checkedShare(name: string, value: number | undefined): number | undefined {
  if (value === undefined || (value >= 0 && value < Infinity)) return value;
  return fail("bad-value", `The option ${name} must be a share such as 0.1, not ${value}.`);
}

function passRateOf(pass: number): Rational {
  const rate = pass > 0 && pass <= 1 ? parseAmount(`${pass}`) : undefined;
  return rate ?? fail("bad-value", `The option pass must be above 0 and up to 1, not ${pass}.`);
}

/** Finds the cheapest requests, limits, autoscaler settings and node counts that keep every expectation. */
export async function tune(scenario: Scenario, options: TuneOptions = {}): Promise<TuneDocument> {
  const margin = checkedShare("margin", options.margin) ?? TUNE_DEFAULTS.margin;
  const question = {
    margin,
    pass: passRateOf(options.pass ?? TUNE_DEFAULTS.passPercent / 100),
    keep: options.keep ?? [],
  };
  return search({ scenario }, options, TUNE_DEFAULTS, async (runner, study) => {
    checkAnswerable(study, "setting", options.assumeUsage);
    return tuneDocument(runner.design, await findSettings(runner, question));
  });
}

/** Runs a scenario and its base over the same seeds, and says what got worse. */
export async function diff(scenario: Scenario, base: Scenario, options: DiffOptions = {}): Promise<DiffDocument> {
  const question = { base, seeds: options.seeds, costRise: checkedShare("costRise", options.costRise) };
  return search({ scenario, base }, options, DIFF_DEFAULTS, async (runner) =>
    diffDocument(runner.design, await findDifferences(runner, question)),
  );
}

/** Finds the fewest nodes of each machine that keep every expectation, and ranks the machines by cost. */
export async function sizeMachines(scenario: Scenario, options: MachinesOptions): Promise<MachinesDocument> {
  const question = { goal: "min", pass: passRateOf(options.pass ?? 0.99), isExhaustive: false } as const;
  const subject = { scenario, vary: [[options.param, options.values]] } as const;
  return search(subject, options, { budget: Infinity }, async (runner, study) => {
    checkAnswerable(study, "size", options.assumeUsage);
    return machinesDocument(runner.design, await sizeOnMachines(runner, question, [options.machines].flat()));
  });
}

/** Finds what fails, and when, to hurt one workload most. */
export async function weakest(scenario: Scenario, options: WeakestOptions = {}): Promise<WeakestDocument> {
  const kinds = [options.fail ?? "node"].flat();
  for (const kind of kinds)
    if (!FAILURE_KINDS.includes(kind))
      fail("bad-value", `There is no failure "${kind}".`, undefined, suggest(kind, FAILURE_KINDS));
  const lastingMs = options.lasting === undefined ? WEAKEST_DEFAULTS.lastingMs : lengthMs(options.lasting);
  const question = { workload: options.for, kinds, lastingMs, triesPairs: options.pairs ?? false };
  return search({ scenario }, options, WEAKEST_DEFAULTS, async (runner) =>
    weakestDocument(runner.design, await findWeakest(runner, question)),
  );
}
