import type { Span } from "../../diagnostics/diagnostic.js";
import type { Quantity } from "../../units/quantity.js";

export interface AutoscalerMetric {
  readonly resource: "cpu" | "memory";
  /** Present for a `ContainerResource` metric. */
  readonly container?: string;
  readonly target:
    | { readonly type: "Utilization"; readonly percent: number }
    | { readonly type: "AverageValue"; readonly value: Quantity };
}

/** A Pods, Object or External metric, or a KEDA trigger. A `metric` statement gives its value. */
export interface CustomMetric {
  readonly source: "Pods" | "Object" | "External";
  /** Any of these ties it. Messages use the first. */
  readonly names: readonly string[];
  readonly span: Span;
  /** Whether the target is for each replica. */
  readonly isAverage: boolean;
  readonly targetMillis: number;
  /** A trigger is active above this value. */
  readonly activation?: number;
  /** A cron trigger gives its own value: `replicas` from each `start` to the next `end`. */
  readonly cron?: {
    readonly start: string;
    readonly end: string;
    readonly timeZone: string;
    readonly replicas: number;
  };
}

/** What a ScaledObject adds to the HorizontalPodAutoscaler that it makes. */
export interface KedaSettings {
  readonly pollingMs: number;
  readonly cooldownMs: number;
  readonly initialCooldownMs: number;
  readonly idleReplicas?: number;
  readonly isPaused: boolean;
  readonly pausedReplicas?: number;
  /** These two are not simulated, and a result says so. */
  readonly hasFallback: boolean;
  readonly isCappedByPartitions: boolean;
  /** An annotation forbids scaling in this direction, to or from zero too. */
  readonly isScaleInPaused: boolean;
  readonly isScaleOutPaused: boolean;
}

export interface ScalingPolicy {
  readonly type: "Pods" | "Percent";
  readonly value: number;
  readonly periodMs: number;
}

/** One direction of `behavior`, as written. `rules/autoscaling` fills in Kubernetes' defaults. */
export interface ScalingRules {
  readonly stabilizationMs?: number;
  readonly selectPolicy?: "Max" | "Min" | "Disabled";
  readonly policies?: readonly ScalingPolicy[];
}

/** A HorizontalPodAutoscaler or, with `keda`, a ScaledObject. */
export interface AutoscalerSpec {
  readonly minReplicas: number;
  readonly maxReplicas: number;
  /** An autoscaler with no metric of any kind targets 80% of the CPU request. */
  readonly metrics: readonly AutoscalerMetric[];
  readonly customMetrics: readonly CustomMetric[];
  readonly keda?: KedaSettings;
  readonly behavior?: { readonly scaleUp?: ScalingRules; readonly scaleDown?: ScalingRules };
}

/** The names by which a `metric` statement can tie this metric of this workload, the most specific first. */
export function tieNamesOf({ names }: CustomMetric, workload: { namespace: string; name: string }): string[] {
  return names.flatMap((name) => [`${workload.name}/${name}`, `${workload.namespace}/${name}`, name]);
}
