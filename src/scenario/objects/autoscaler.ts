import type { Quantity } from "../../units/quantity.js";

export interface AutoscalerMetric {
  readonly resource: "cpu" | "memory";
  /** For a `ContainerResource` metric. */
  readonly container?: string;
  readonly target:
    | { readonly type: "Utilization"; readonly percent: number }
    | { readonly type: "AverageValue"; readonly value: Quantity };
}

export interface ScalingPolicy {
  readonly type: "Pods" | "Percent";
  readonly value: number;
  readonly periodMs: number;
}

/** As written: the rules fill in what is absent. */
export interface ScalingRules {
  readonly stabilizationMs?: number;
  readonly selectPolicy?: "Max" | "Min" | "Disabled";
  readonly policies?: readonly ScalingPolicy[];
}

/** A HorizontalPodAutoscaler. */
export interface AutoscalerSpec {
  readonly minReplicas: number;
  readonly maxReplicas: number;
  /** With none at all, CPU at 80%. */
  readonly metrics: readonly AutoscalerMetric[];
  /** It also has Pods, Object or External metrics, which a simulation cannot read. */
  readonly hasUnreadableMetrics: boolean;
  readonly behavior?: { readonly scaleUp?: ScalingRules; readonly scaleDown?: ScalingRules };
}
