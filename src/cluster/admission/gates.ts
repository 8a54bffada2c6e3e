import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { priorityClassesOf } from "../../rules/admission/priority.js";
import type { ResourceIndex } from "../../rules/amounts.js";
import type { Plan } from "../../scenario/plan.js";
import { NamespaceGate } from "./namespace-gate.js";

/** Gives each namespace's gate, setting it up when it is first asked for. */
export function gatesOf(
  plan: Pick<Plan, "namespaces" | "priorityClasses">,
  index: ResourceIndex,
  warn: (warning: Diagnostic) => void,
): (namespace: string) => NamespaceGate {
  const classes = priorityClassesOf(plan.priorityClasses);
  const gates = new Map<string, NamespaceGate>();
  return (namespace) => {
    const known = gates.get(namespace);
    if (known !== undefined) return known;
    const gate = new NamespaceGate(classes, index);
    const spec = plan.namespaces.get(namespace);
    if (spec !== undefined) gate.setPolicy(spec).forEach(warn);
    gates.set(namespace, gate);
    return gate;
  };
}
