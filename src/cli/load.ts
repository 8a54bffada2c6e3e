import { Report } from "../diagnostics/report.js";
import { hostFiles } from "../host/files.js";
import { parseSettings } from "../input/language/parse.js";
import { link } from "../input/link.js";
import { bind, caseNames } from "../scenario/bind/bind.js";
import type { Bindings, Plan } from "../scenario/plan.js";
import type { Scenario } from "../scenario/scenario.js";
import { checkRunnable } from "../simulation/run.js";
import { printDiagnostics } from "./console.js";
import type { SimulationOptions } from "./options.js";

export function bindingsOf(options: SimulationOptions): Bindings {
  return { case: options.case, seed: options.seed, params: parseSettings(options.set), durationMs: options.duration };
}

/** Binds every case that will run before any does, so that a mistake in the last one costs no time and no results. */
export function plansOf(scenario: Scenario, bindings: Bindings): Plan[] {
  const report = new Report();
  const plans = caseNames(scenario, bindings.case).flatMap((name) => {
    const plan = report.attempt(() => bind(scenario, { ...bindings, case: name }));
    if (plan !== undefined) report.attempt(() => checkRunnable(plan));
    return plan ?? [];
  });
  report.throwIfErrors();
  printDiagnostics(plans.flatMap(({ warnings }) => warnings));
  return plans;
}

export async function loadPlans(
  files: readonly string[],
  options: SimulationOptions,
): Promise<{ scenario: Scenario; plans: Plan[] }> {
  const scenario = await link(files, hostFiles);
  return { scenario, plans: plansOf(scenario, bindingsOf(options)) };
}
