import type { AutoscalerSpec, KedaSettings } from "../../scenario/objects/autoscaler.js";

export interface TriggerState {
  readonly isActive: boolean;
  /** A trigger could not be read. */
  readonly hasFailure: boolean;
  /** When the cool-down, or else the initial one, ends. */
  readonly cooledMs: number;
}

export interface KedaDecision {
  readonly replicas: number;
  readonly reason: "KEDAScaleTargetActivated" | "KEDAScaleTargetDeactivated" | "KEDAScaleTargetToMinimum";
}

/** KEDA itself only scales from zero and back to it. Undefined leaves the count to its HorizontalPodAutoscaler. */
export function decideActivation(
  { minReplicas }: AutoscalerSpec,
  { idleReplicas, isScaleInPaused, isScaleOutPaused }: KedaSettings,
  { isActive, hasFailure, cooledMs }: TriggerState,
  current: number,
  nowMs: number,
): KedaDecision | undefined {
  if (isActive) {
    const isIdle = current === 0 || (idleReplicas !== undefined && current < minReplicas);
    return isIdle && !isScaleOutPaused
      ? { replicas: Math.max(1, minReplicas), reason: "KEDAScaleTargetActivated" }
      : undefined;
  }
  if (hasFailure) return undefined;
  const resting = idleReplicas ?? (minReplicas === 0 ? 0 : undefined);
  if (resting === undefined)
    return current < minReplicas ? { replicas: minReplicas, reason: "KEDAScaleTargetToMinimum" } : undefined;
  return current > resting && nowMs >= cooledMs && !isScaleInPaused
    ? { replicas: resting, reason: "KEDAScaleTargetDeactivated" }
    : undefined;
}
