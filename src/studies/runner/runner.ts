import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { parseEdits } from "../../input/language/parse.js";
import { bind } from "../../scenario/bind/bind.js";
import type { Bindings, Edits, Plan } from "../../scenario/plan.js";
import type { Scenario } from "../../scenario/scenario.js";
import { counted } from "../../units/wording.js";
import type { Design } from "../sweep/design.js";
import type { Measure, Measured, MeasureName } from "./measures.js";
import type { RunMany, RunOutcome, RunRequest } from "./outcome.js";
import { type RunSetup, runOnce } from "./run-once.js";

export type OnProgress = (runs: number, runsExpected: number) => void;

/** One run of a search: a case and a seed, with statements appended to the scenario. */
export interface Trial extends Pick<RunRequest, "isOfBase" | "usageFactor"> {
  readonly caseName: string | null;
  readonly seed: number;
  readonly statements?: readonly string[];
}

export interface MeasuredOutcome<Name extends MeasureName> extends Omit<RunOutcome, "measured"> {
  readonly measured: readonly Measured<Name>[];
}

export function checkBudget(runs: number, budget: number = Infinity): void {
  if (runs <= budget) return;
  const message = `A budget of ${counted(budget, "run")} is too small: this takes at least ${counted(runs, "run")}.`;
  fail("usage", message, undefined, "Raise --budget, or give fewer --seeds or one --case.");
}

type TrialSetup = Pick<RunSetup, "scenario" | "base" | "settings">;

function bindingsOf({ invocation }: Design, { caseName, seed, statements = [] }: Trial): Bindings {
  const edits = statements.length > 0 ? parseEdits(statements) : undefined;
  return { case: caseName ?? undefined, seed, durationMs: invocation.durationMs, edits };
}

export function planOfTrial(design: Design, { scenario, base = scenario, settings }: TrialSetup, trial: Trial): Plan {
  return bind(trial.isOfBase ? base : scenario, { ...bindingsOf(design, trial), params: settings });
}

function* withEdits<Request extends RunRequest>(requests: Iterable<Request>, edits: Edits): Generator<Request> {
  for (const request of requests) yield { ...request, bindings: { ...request.bindings, edits } };
}

/** Runs one at a time, in this thread. */
export function runningInline(setup: RunSetup): RunMany {
  return async function* (requests) {
    for (const planned of requests) yield { planned, outcome: runOnce(setup, planned) };
  };
}

/**
 * What every search runs on. It counts only the outcomes that the search has read, in their order, so neither the
 * count nor anything decided by it depends on how many threads there are.
 */
export class Runner {
  runs = 0;
  private runsExpected = 0;

  constructor(
    readonly design: Design,
    private readonly setup: TrialSetup,
    private readonly runMany: RunMany,
    readonly budget: number,
    private readonly onProgress: OnProgress = () => undefined,
  ) {}

  get scenario(): Scenario {
    return this.setup.scenario;
  }

  get runsLeft(): number {
    return this.budget - this.runs;
  }

  /** Every case with each of these seeds, which by default are the design's. */
  trials(seeds: number = this.design.seeds, firstSeed: number = this.design.firstSeed): Trial[] {
    const { cases } = this.design;
    checkLimit("searchSeeds", seeds * cases.length, undefined, "Use fewer --seeds.");
    return Array.from({ length: seeds }, (_, index) =>
      cases.map((caseName) => ({ caseName, seed: firstSeed + index })),
    ).flat();
  }

  /** Refuses a budget that cannot pay for what the search must do to say anything. */
  require(runs: number): void {
    checkBudget(this.runs + runs, this.budget);
  }

  /** Tells the progress bar about how many more runs there will be. */
  expect(runs: number): void {
    this.runsExpected = Math.min(this.budget, this.runs + runs);
  }

  planOf(trial: Trial, params: Bindings["params"] = {}): Plan {
    return planOfTrial(this.design, { ...this.setup, settings: { ...this.setup.settings, ...params } }, trial);
  }

  /**
   * Lends the workers to a search that plans its own runs, with `statements` appended to each. It must call `onRun`
   * for each outcome that it uses. Gives undefined if the budget runs out first.
   */
  async lend<T>(
    statements: readonly string[],
    search: (runMany: RunMany, onRun: () => void) => Promise<T>,
  ): Promise<T | undefined> {
    const edits = parseEdits(statements);
    const edited: RunMany = (requests) => this.runMany(withEdits(requests, edits));
    const spent = new Error("The budget is spent.");
    const onRun = (): void => {
      if (this.runsLeft === 0) throw spent;
      this.onProgress(++this.runs, Math.max(this.runsExpected, this.runs));
    };
    return search(edited, onRun).catch((error: unknown) => {
      if (error === spent) return undefined;
      throw error;
    });
  }

  /** The outcomes in order. They are fewer than the trials if the budget runs out, or after one that `isLast` picks. */
  async measure<Name extends MeasureName>(
    trials: readonly Trial[],
    measureOf: (trial: Trial, index: number) => Measure<Name>,
    isLast?: (outcome: MeasuredOutcome<Name>, index: number) => boolean,
  ): Promise<MeasuredOutcome<Name>[]> {
    const requests = trials.slice(0, this.runsLeft).map((trial, index): RunRequest => {
      const { isOfBase, usageFactor } = trial;
      return {
        bindings: bindingsOf(this.design, trial),
        measure: measureOf(trial, index) as Measure,
        isOfBase,
        usageFactor,
      };
    });
    const outcomes: MeasuredOutcome<Name>[] = [];
    for await (const { outcome } of this.runMany(requests)) {
      const own = { ...outcome, measured: (outcome.measured ?? []) as Measured<Name>[] };
      outcomes.push(own);
      this.onProgress(++this.runs, Math.max(this.runsExpected, this.runs + requests.length - outcomes.length));
      if (isLast?.(own, outcomes.length - 1)) break;
    }
    return outcomes;
  }
}
