import { loadEvictionOrder } from "../host/eviction-order.js";
import { hostFiles } from "../host/files.js";
import type { Files } from "../input/files.js";
import { parseEdits, parseSettings } from "../input/language/parse.js";
import { link } from "../input/link.js";
import type { Bindings, Plan } from "../scenario/plan.js";
import type { Scenario } from "../scenario/scenario.js";
import { casePlans, withEachAsCase } from "../simulation/case-plans.js";
import { printDiagnostics } from "./console.js";
import type { SimulationOptions } from "./options.js";

export function bindingsOf({ case: name, seed, set, duration, add }: SimulationOptions): Bindings {
  return { case: name, seed, params: parseSettings(set), durationMs: duration, edits: add && parseEdits(add) };
}

export function plansOf(scenario: Scenario, bindings: Bindings): Plan[] {
  const plans = casePlans(scenario, bindings);
  printDiagnostics(plans.flatMap(({ warnings }) => warnings));
  return plans;
}

export async function plansToRun(scenario: Scenario, options: SimulationOptions): Promise<Plan[]> {
  const evictionOrder = await loadEvictionOrder(options.evictionOrder);
  return withEachAsCase(plansOf(scenario, bindingsOf(options)), evictionOrder);
}

export async function loadPlans(
  files: readonly string[],
  options: SimulationOptions,
  reader: Files = hostFiles,
): Promise<{ scenario: Scenario; plans: Plan[] }> {
  const scenario = await link(files, reader);
  return { scenario, plans: await plansToRun(scenario, options) };
}
