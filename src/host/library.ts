// The part of the library that needs nothing of Node's, and so is in `podfall/browser` too.
import { type Diagnostic, fail } from "../diagnostics/diagnostic.js";
import { Report } from "../diagnostics/report.js";
import { suggest } from "../diagnostics/suggest.js";
import { parseSettings } from "../input/language/parse.js";
import { linkText } from "../input/link.js";
import {
  type EvictionCandidate,
  type EvictionOrderChoice,
  rankForEviction as rank,
} from "../rules/eviction/ranking.js";
import type { EvictionSignal } from "../rules/eviction/signals.js";
import { bind } from "../scenario/bind/bind.js";
import { reportWordMistakes } from "../scenario/bind/word-mistakes.js";
import { EVICTION_ORDERS } from "../scenario/objects/node.js";
import type { Scenario } from "../scenario/scenario.js";
import { gravestJudgement, plansForEachNode } from "../simulation/each-node.js";
import type { RankingRows, SimulationEvent } from "../simulation/rows.js";
import { checkRunnable, Run } from "../simulation/run.js";
import { byGravity, type Summary } from "../simulation/summary.js";
import { withTieCaution } from "../simulation/ties.js";
import { withUnrunCases } from "../simulation/verdict/unrun-cases.js";
import { checkGivenVocabulary } from "../studies/duel/given.js";

export interface SimulateOptions {
  readonly seed?: number;
  /** Without it, the scenario's own statements run alone, and the expectations inside its cases cannot be told. */
  readonly case?: string;
  /** Text is read as after `--set`. A number is in base units: bytes, cores, seconds or pieces. */
  readonly params?: Readonly<Record<string, number | string>>;
  /** `"kubernetes"`, `"qos-first"` or your own function. It wins over the scenario's. */
  readonly evictionOrder?: EvictionOrderChoice;
}

export interface SimulationResult {
  readonly summary: Summary;
  /** The rows of events.csv. */
  readonly events: SimulationEvent[];
  readonly warnings: Diagnostic[];
  /** The candidates of each eviction and OOM kill, as in rankings.csv. */
  readonly rankings: RankingRows[];
}

export interface ReportOptions {
  readonly seed?: number;
  /** Without it, every case runs. */
  readonly case?: string;
  /** Each is read as after `--set`. */
  readonly params?: Readonly<Record<string, string>>;
  /** Is told the share that is done, from 0 to 1. */
  readonly onProgress?: (share: number) => void;
}

export interface ReportResult {
  /** Whole pages, by path: `report.html`, and with several cases the pages that it links to. */
  readonly pages: Record<string, string>;
  /** One for each case. */
  readonly summaries: Summary[];
  readonly warnings: Diagnostic[];
}

export function checkOrder(order: EvictionOrderChoice): void {
  if (typeof order === "function" || EVICTION_ORDERS.includes(order)) return;
  fail(
    "bad-eviction-order",
    `There is no eviction order "${order}".`,
    undefined,
    suggest(String(order), EVICTION_ORDERS),
  );
}

export function checked(scenario: Scenario): Scenario {
  const report = new Report();
  reportWordMistakes(scenario, report);
  report.throwIfErrors();
  return scenario;
}

/** For scenario text that reads no files. It throws an `InputError` for bad input. */
export function parseScenario(text: string): Scenario {
  return checked(linkText(text));
}

/** Runs one case to its end. A failed expectation is reported in the summary, not thrown. */
export function simulate(scenario: Scenario, options: SimulateOptions = {}): SimulationResult {
  const { seed, params = {}, evictionOrder } = options;
  if (evictionOrder !== undefined) checkOrder(evictionOrder);
  const plan = bind(scenario, { seed, case: options.case, params: parseSettings(params) });
  checkRunnable(plan);
  const results = plansForEachNode(plan, evictionOrder).map((each): SimulationResult => {
    const events: SimulationEvent[] = [];
    const rankings: RankingRows[] = [];
    const run = new Run(each, {
      evictionOrder,
      listener: { event: (event) => events.push(event), ranking: (ranking) => rankings.push(ranking) },
    });
    const summary = withTieCaution(each, run.finish(), evictionOrder);
    return { summary, events, warnings: [...plan.warnings, ...run.warnings], rankings };
  });
  const [gravest] = results.toSorted((a, b) => byGravity(a.summary, b.summary));
  const summary = { ...gravest.summary, ...gravestJudgement(results.map((result) => result.summary)) };
  return { ...gravest, summary: withUnrunCases(scenario, plan, summary) };
}

/** Puts candidates in the order in which a kubelet would evict them, the first to fall first. */
export function rankForEviction(
  candidates: readonly EvictionCandidate[],
  signal: EvictionSignal = "memory.available",
  order: EvictionOrderChoice = "kubernetes",
): EvictionCandidate[] {
  checkOrder(order);
  checkGivenVocabulary({ signals: [signal] });
  return rank(candidates, signal, order);
}
