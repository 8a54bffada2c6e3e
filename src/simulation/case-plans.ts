import { Report } from "../diagnostics/report.js";
import type { EvictionOrderChoice } from "../rules/eviction/ranking.js";
import { bind, caseNames } from "../scenario/bind/bind.js";
import type { Bindings, Plan } from "../scenario/plan.js";
import type { Scenario } from "../scenario/scenario.js";
import { plansForEachNode } from "./each-node.js";
import { checkRunnable } from "./run.js";

/** Binds every case that will run before any does, so that a mistake in the last one costs no time and no results. */
export function casePlans(scenario: Scenario, bindings: Bindings): Plan[] {
  const report = new Report();
  const plans = caseNames(scenario, bindings.case).flatMap((name) => {
    const plan = report.attempt(() => bind(scenario, { ...bindings, case: name }));
    if (plan !== undefined) report.attempt(() => checkRunnable(plan));
    return plan ?? [];
  });
  report.throwIfErrors();
  return plans;
}

function asOwnCase(plan: Plan): Plan {
  const { caseName, choice } = plan;
  return choice === undefined
    ? plan
    : { ...plan, caseName: caseName === undefined ? choice : `${caseName}, ${choice}` };
}

/** Each run of a `fail each` is reported like a case. */
export function withEachAsCase(plans: readonly Plan[], evictionOrder?: EvictionOrderChoice): Plan[] {
  return plans.flatMap((plan) => plansForEachNode(plan, evictionOrder)).map(asOwnCase);
}
