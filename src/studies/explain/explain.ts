import { fail } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import type { Plan } from "../../scenario/plan.js";
import { Biography } from "./biography.js";
import { type Prognosis, prognosis } from "./remedies.js";
import { findPod, rosterOf } from "./subject.js";

export interface Explanation {
  readonly plan: Plan;
  /** Absent if this case has no such pod. */
  readonly biography?: Biography;
  readonly prognosis?: Prognosis;
}

/** One pod's story in each of the plans. It is a mistake if none of them has the pod. */
export function explain(plans: readonly Plan[], wanted: string, evictionOrder?: EvictionOrderChoice): Explanation[] {
  const rosters = plans.map((plan) => rosterOf(plan, evictionOrder));
  const names = rosters.map((roster) => findPod(roster, wanted));
  if (names.every((name) => name === undefined)) {
    const prefixOf = (namespace: string): string => (wanted.includes("/") ? `${namespace}/` : "");
    const known = rosters
      .flat()
      .flatMap(({ namespace, workload, pod }) => [workload, pod].map((name) => prefixOf(namespace) + name));
    fail("unknown-name", `No pod called "${wanted}" is created in this run.`, undefined, suggest(wanted, known));
  }
  return plans.map((plan, index) => {
    const biography = names[index] && new Biography(plan, names[index], evictionOrder);
    return { plan, biography, prognosis: biography && prognosis(plan, biography, evictionOrder) };
  });
}
