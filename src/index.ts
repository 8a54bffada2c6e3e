// The whole public API. Names and shapes here are promises: add, never rename or remove.

import { fail } from "./diagnostics/diagnostic.js";
import { checkLimit } from "./diagnostics/limits.js";
import { readOrderSources } from "./host/eviction-order.js";
import { hostFiles } from "./host/files.js";
import { checked, checkOrder } from "./host/library.js";
import { link } from "./input/link.js";
import type { EvictionOrderChoice } from "./rules/eviction/ranking.js";
import type { Scenario } from "./scenario/scenario.js";
import { DEFAULT_SITUATIONS, Duel, type DuelResult } from "./studies/duel/duel.js";
import { checkGivenVocabulary } from "./studies/duel/given.js";
import { type GivenVocabulary, learnVocabulary } from "./studies/duel/vocabulary.js";

export { type Diagnostic, InputError } from "./diagnostics/diagnostic.js";
export {
  parseScenario,
  rankForEviction,
  type SimulateOptions,
  type SimulationResult,
  simulate,
} from "./host/library.js";
export type {
  DiffOptions,
  MachinesOptions,
  SearchOptions,
  TuneOptions,
  WeakestOptions,
} from "./host/library-searches.js";
export { diff, sizeMachines, tune, weakest } from "./host/library-searches.js";
export type { DiffDocument } from "./output/searches/diff-account.js";
export type { MachinesDocument } from "./output/searches/machines-account.js";
export type { TuneDocument } from "./output/searches/tune-account.js";
export type { WeakestDocument } from "./output/searches/weakest-account.js";
export type { EvictionCandidate, EvictionOrder } from "./rules/eviction/ranking.js";
export type { EvictionSignal } from "./rules/eviction/signals.js";
export type { Scenario } from "./scenario/scenario.js";
export type { CandidateRow as RankedCandidate, RankingRows as Ranking, SimulationEvent } from "./simulation/rows.js";
export type {
  Accepted,
  ExpectationResult,
  Notice,
  Summary,
  Totals,
  Verdict,
  WorkloadSummary,
} from "./simulation/summary.js";
export type { DuelExample, DuelResult } from "./studies/duel/duel.js";

export interface DuelOptions extends GivenVocabulary {
  /** The other order, which is Kubernetes' by default. */
  readonly against?: EvictionOrderChoice;
  readonly situations?: number;
  readonly seed?: number;
}

/** Reads a `.pf` file, manifests, or both, with all that they import. It throws an `InputError` for bad input. */
export async function loadScenario(path: string | readonly string[]): Promise<Scenario> {
  return checked(await link([path].flat(), hostFiles));
}

/** Looks for situations in which two orders evict different pods, as `podfall duel` does. It writes nothing. */
export function duel(evictionOrder: EvictionOrderChoice, options: DuelOptions = {}): DuelResult {
  const { against = "kubernetes", situations = DEFAULT_SITUATIONS, seed = 1 } = options;
  const orders = [evictionOrder, against] as const;
  orders.forEach(checkOrder);
  checkGivenVocabulary(options);
  if (!Number.isInteger(situations) || situations < 1) fail("usage", "situations must be a whole number, at least 1.");
  checkLimit("situations", situations);
  const held = new Duel(orders, seed, learnVocabulary(orders, options, readOrderSources));
  while (held.situations < situations) held.playNext();
  return held.result();
}
