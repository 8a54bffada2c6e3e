// Reads the workload properties that have several keys: `strategy`, `autoscale` and `disruptionBudget`.
import { fail } from "../../diagnostics/diagnostic.js";
import type { AutoscalerMetric, AutoscalerSpec } from "../objects/autoscaler.js";
import type { BudgetSpec } from "../objects/policy.js";
import type { Strategy, WorkloadSpec } from "../objects/workload.js";
import type { Entries } from "./entries.js";
import type { PropertyValue } from "./property-value.js";

export type BudgetBounds = Pick<BudgetSpec, "minAvailable" | "maxUnavailable">;

export function replicaCount(value: PropertyValue, least: number = 0): number {
  return value.count("containers", least);
}

export function strategyOf(entries: Entries, { kind, strategy }: WorkloadSpec): Strategy {
  if (!entries.hasKeys)
    return {
      ...strategy,
      type: entries.one().choice(["RollingUpdate", kind === "Deployment" ? "Recreate" : "OnDelete"]),
    };
  const fields = entries.fields(kind === "StatefulSet" ? ["partition"] : ["maxSurge", "maxUnavailable"]);
  const maxSurge = fields.get("maxSurge")?.portion() ?? strategy.maxSurge;
  const maxUnavailable = fields.get("maxUnavailable")?.portion() ?? strategy.maxUnavailable;
  if (maxSurge.value === 0 && maxUnavailable.value === 0) {
    fail("bad-value", "maxSurge and maxUnavailable cannot both be 0.", entries.word.span, "Raise one of them to 1.");
  }
  return {
    ...strategy,
    type: "RollingUpdate",
    maxSurge,
    maxUnavailable,
    partition: fields.get("partition")?.whole() ?? strategy.partition,
  };
}

function targetOf(value: PropertyValue): AutoscalerMetric["target"] {
  const percent = value.percent();
  if (percent !== undefined)
    return { type: "Utilization", percent: percent > 0 ? value.portion().value : value.refuse("must be above 0%") };
  const { expression } = value;
  if (expression.type === "number" && /^[\d.]+$/.test(expression.text)) {
    value.refuse("needs a unit", `Write ${expression.text}% of the request, or an average such as 500m or 1Gi.`);
  }
  return value.number() > 0 ? { type: "AverageValue", value: value.quantity() } : value.refuse("must be above 0");
}

export function autoscalerOf(entries: Entries, base: AutoscalerSpec | undefined): AutoscalerSpec | undefined {
  if (entries.isNone) return undefined;
  const fields = entries.fields(["min", "max", "cpu", "memory"]);
  const min = fields.get("min");
  const max = fields.get("max");
  const minReplicas = min ? replicaCount(min, base?.keda ? 0 : 1) : (base?.minReplicas ?? 1);
  const maxReplicas = max ? replicaCount(max, 1) : base?.maxReplicas;
  const { span } = entries.word;
  if (maxReplicas === undefined)
    fail("missing", "autoscale needs a max.", span, "Write it like this: autoscale min=2, max=10, cpu=70%");
  if (minReplicas > maxReplicas)
    fail("bad-value", `autoscale has min ${minReplicas} above max ${maxReplicas}.`, span, "Raise max, or lower min.");
  const kept = base?.metrics.filter(({ resource }) => !fields.has(resource)) ?? [];
  const added = (["cpu", "memory"] as const).flatMap((resource) => {
    const value = fields.get(resource);
    return value ? [{ resource, target: targetOf(value) }] : [];
  });
  return { customMetrics: [], ...base, minReplicas, maxReplicas, metrics: [...kept, ...added] };
}

export function budgetOf(entries: Entries): BudgetBounds | "none" {
  if (entries.isNone) return "none";
  const fields = entries.fields(["minAvailable", "maxUnavailable"]);
  const minAvailable = fields.get("minAvailable")?.portion();
  const maxUnavailable = fields.get("maxUnavailable")?.portion();
  if (minAvailable && maxUnavailable)
    fail("bad-value", "A budget takes minAvailable or maxUnavailable, not both.", entries.word.span);
  return minAvailable || maxUnavailable ? { minAvailable, maxUnavailable } : "none";
}
