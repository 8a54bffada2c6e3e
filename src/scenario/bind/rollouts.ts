// What an Argo Rollout takes from other objects: the length of its analyses, and its template.
import type { RolloutStep, WorkloadSpec } from "../objects/workload.js";

/** Makes each analysis last as long as its longest template. It keeps the keys of those whose length is not known. */
export function withAnalysisLengths(spec: WorkloadSpec, lengthsMs: ReadonlyMap<string, number>): WorkloadSpec {
  const { plan } = spec.strategy;
  if (plan === undefined || !plan.hasAnalysis) return spec;
  const timed = (step: RolloutStep): RolloutStep => {
    if (step.type !== "wait" || step.analyses === undefined) return step;
    const forMs = step.analyses.reduce((longest, key) => Math.max(longest, lengthsMs.get(key) ?? 0), step.forMs);
    return { ...step, forMs, analyses: step.analyses.filter((key) => !lengthsMs.has(key)) };
  };
  const steps = plan.steps.map(timed).filter((step) => step.type !== "wait" || step.forMs > 0 || step.analyses?.length);
  return { ...spec, strategy: { ...spec.strategy, plan: { ...plan, steps } } };
}

/** Whether the first workload is a Rollout whose `workloadRef` names the second. */
export function takesTemplateOf(rollout: WorkloadSpec, { kind, namespace, name, strategy }: WorkloadSpec): boolean {
  const isDeployment = kind === "Deployment" && strategy.plan === undefined;
  return isDeployment && rollout.namespace === namespace && rollout.strategy.plan?.templateSource?.name === name;
}
