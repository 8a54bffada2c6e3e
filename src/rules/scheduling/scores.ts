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
import type { OwnScorer, Scorer, Shortlist } from "./subjects.js";

export interface Plugin<Kind> {
  readonly name: string;
  readonly weight: number;
  readonly scorer: Kind;
}

/** The default profile's score plugins, less those with nothing to say about one cohort. Good for one epoch. */
export interface Profile {
  readonly relative: readonly Plugin<Scorer>[];
  readonly own: readonly Plugin<OwnScorer>[];
  /** The same for cohorts that the plugins in `own` cannot tell apart, given equal requests. */
  readonly ownKey: string;
}

function spreadScorer(snapshot: Snapshot, cohort: Cohort): Scorer | undefined {
  const { spread } = cohort.admitted.spec;
  const isDefault = spread.length === 0;
  const constraints = isDefault ? defaultConstraints(snapshot, cohort) : spread.filter(({ isHard }) => !isHard);
  if (constraints.length === 0) return undefined;
  return new SpreadScorer(countConstraints(snapshot, cohort, constraints, !isDefault), isDefault);
}

function plugin<Kind>(name: string, weight: number, scorer: Kind | undefined): Plugin<Kind>[] {
  return scorer ? [{ name, weight, scorer }] : [];
}

export function profileFor(snapshot: Snapshot, cohort: Cohort, scoring: Scoring): Profile {
  const { table } = snapshot;
  const { spec, amounts } = cohort.admitted;
  const preferred = spec.affinity?.preferredNodes ?? [];
  const pulls = pullsOn(snapshot, cohort);
  const scored = scoredRequests(cohort.admitted, "incoming");
  const hasRequests = amounts[CPU] > 0 || amounts[MEMORY] > 0;
  return {
    relative: [
      ...plugin("TaintToleration", 3, new TaintScorer(snapshot, spec.tolerations)),
      ...plugin("NodeAffinity", 2, preferred.length > 0 ? new NodeAffinityScorer(snapshot, preferred) : undefined),
      ...plugin("PodTopologySpread", 2, spreadScorer(snapshot, cohort)),
      ...plugin("InterPodAffinity", 2, pulls.length > 0 ? new PodAffinityScorer(pulls) : undefined),
    ],
    own: [
      ...plugin("NodeResourcesFit", 1, new AllocationScorer(table, scored, scoring)),
      ...plugin("NodeResourcesBalancedAllocation", 1, hasRequests ? new BalanceScorer(table, amounts) : undefined),
    ],
    ownKey: `${scored.cpuMillis} ${scored.memoryBytes}`,
  };
}

/** Each plugin's weighted points for each node of the shortlist. */
export function pointsByPlugin(shortlist: Shortlist, { relative, own }: Profile): Map<string, Int32Array> {
  const { size, slots, totals } = shortlist;
  const points = new Map<string, Int32Array>();
  for (const { name, weight, scorer } of relative) {
    totals.fill(0);
    scorer.addTo(shortlist, weight);
    points.set(name, totals.slice(0, size));
  }
  for (const { name, weight, scorer } of own) {
    points.set(
      name,
      slots.slice(0, size).map((slot) => weight * scorer.scoreAt(slot)),
    );
  }
  return points;
}
