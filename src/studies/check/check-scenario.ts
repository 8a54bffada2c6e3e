import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { LIMITS } from "../../diagnostics/limits.js";
import { Report } from "../../diagnostics/report.js";
import { bind, caseNames } from "../../scenario/bind/bind.js";
import { blankNode, type KubeletSettings } from "../../scenario/objects/node.js";
import { COMPUTE_RESOURCES } from "../../scenario/objects/pod.js";
import type { Bindings } from "../../scenario/plan.js";
import type { Scenario } from "../../scenario/scenario.js";
import { wholeQuantity } from "../../units/quantity.js";
import { type Checkup, checkPlan } from "./check.js";
import { lacksMemoryThreshold, noMemoryThreshold } from "./policy-advice.js";

/** Large enough for any reservation. */
const ROOMY = new Map(
  COMPUTE_RESOURCES.map((name) => [name, wholeQuantity(name === "cpu" ? LIMITS.cores.most : 2 ** 42)]),
);

/** Every imported KubeletConfiguration, merged; undefined if there is none. */
export function importedKubelet({ declarations }: Scenario): KubeletSettings | undefined {
  const objects = declarations.flatMap((each) => (each.type === "imported" ? each.objects : []));
  const layers = objects.flatMap((each) => (each.type === "kubelet" ? [each.spec] : []));
  return layers.length === 0 ? undefined : Object.assign({}, ...layers);
}

/** With no node to apply it to, a kubelet's configuration is tried on an imaginary one. */
function loneKubeletAdvice(scenario: Scenario): Diagnostic[] {
  const kubelet = importedKubelet(scenario);
  const node = blankNode("any", startOf(scenario.file));
  const isLacking = kubelet !== undefined && lacksMemoryThreshold({ ...node, capacity: ROOMY, kubelet });
  return isLacking ? [noMemoryThreshold("The KubeletConfiguration has")] : [];
}

/** One checkup for each case. Throws an `InputError` with the mistakes of them all. */
export function checkScenario(scenario: Scenario, bindings: Bindings = {}): Checkup[] {
  if (scenario.declarations.length === 0 && scenario.cases.length === 0)
    fail("empty-input", `${scenario.file} declares nothing to check.`, startOf(scenario.file));
  const report = new Report();
  const checkCase = (name: string | undefined): Checkup => {
    const plan = bind(scenario, { ...bindings, case: name });
    const checkup = checkPlan(plan);
    return plan.pools.length > 0
      ? checkup
      : { ...checkup, diagnostics: [...checkup.diagnostics, ...loneKubeletAdvice(scenario)] };
  };
  const checkups = caseNames(scenario, bindings.case).flatMap((name) => report.attempt(() => checkCase(name)) ?? []);
  report.throwIfErrors();
  return checkups;
}
