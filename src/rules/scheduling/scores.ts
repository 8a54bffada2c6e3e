import type { Scoring } from "../../scenario/plan.js";
import { CPU, MEMORY } from "../amounts.js";
import { BalanceScorer } from "./plugins/balanced-allocation.js";
import { NodeAffinityScorer } from "./plugins/node-affinity.js";
import { AllocationScorer } from "./plugins/node-resources.js";
import { PodAffinityScorer, pullsOn } from "./plugins/pod-affinity-score.js";
import { scoredRequests } from "./plugins/scored-requests.js";
import { countConstraints, defaultConstraints } from "./plugins/spread-counts.js";
import { SpreadScorer } from "./plugins/spread-score.js";
import { TaintScorer } from "./plugins/taint-toleration.js";
import type { Cohort } from "./snapshot/cohort.js";
import type { Snapshot } from "./snapshot/snapshot.js";
import type { Scorer, Shortlist } from "./subjects.js";

export interface ScorePlugin {
  readonly name: string;
  readonly weight: number;
  readonly scorer: Scorer;
}

function spreadScorer(snapshot: Snapshot, cohort: Cohort): Scorer | undefined {
  const { spread } = cohort.admitted.spec;
  const isDefault = spread.length === 0;
  const constraints = isDefault ? defaultConstraints(snapshot, cohort) : spread.filter(({ isHard }) => !isHard);
  if (constraints.length === 0) return undefined;
  return new SpreadScorer(countConstraints(snapshot, cohort, constraints, !isDefault), isDefault);
}

/** The default profile's plugins, less those with nothing to say about this cohort. Good for one epoch. */
export function scorePlugins(snapshot: Snapshot, cohort: Cohort, scoring: Scoring): ScorePlugin[] {
  const { table } = snapshot;
  const { spec, amounts } = cohort.admitted;
  const preferredNodes = spec.affinity?.preferredNodes ?? [];
  const pulls = pullsOn(snapshot, cohort);
  const hasRequests = amounts[CPU] > 0 || amounts[MEMORY] > 0;
  const plugins: [string, number, Scorer | undefined][] = [
    ["TaintToleration", 3, new TaintScorer(snapshot, spec.tolerations)],
    ["NodeAffinity", 2, preferredNodes.length > 0 ? new NodeAffinityScorer(snapshot, preferredNodes) : undefined],
    ["PodTopologySpread", 2, spreadScorer(snapshot, cohort)],
    ["InterPodAffinity", 2, pulls.length > 0 ? new PodAffinityScorer(pulls) : undefined],
    ["NodeResourcesFit", 1, new AllocationScorer(table, scoredRequests(cohort.admitted, "incoming"), scoring)],
    ["NodeResourcesBalancedAllocation", 1, hasRequests ? new BalanceScorer(table, amounts) : undefined],
  ];
  return plugins.flatMap(([name, weight, scorer]) => (scorer ? { name, weight, scorer } : []));
}

export function score(shortlist: Shortlist, plugins: readonly ScorePlugin[]): void {
  shortlist.totals.fill(0, 0, shortlist.size);
  for (const { scorer, weight } of plugins) scorer.addTo(shortlist, weight);
}

/** The slot with the highest total. `draw`, between 0 and 1, picks among equals. It reorders the shortlist. */
export function bestSlot({ size, slots, totals }: Shortlist, draw: number): number {
  let highest = -1;
  let ties = 0;
  for (let index = 0; index < size; index++) {
    if (totals[index] < highest) continue;
    if (totals[index] > highest) ties = 0;
    highest = totals[index];
    slots[ties++] = slots[index];
  }
  return slots[Math.floor(draw * ties)];
}
