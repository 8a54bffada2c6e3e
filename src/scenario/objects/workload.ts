import type { Span } from "../../diagnostics/diagnostic.js";
import type { Curve } from "../curves/curve.js";
import type { AutoscalerSpec } from "./autoscaler.js";
import type { Selector } from "./placement.js";
import { BLANK_POD, type ContainerSpec, type PodSpec } from "./pod.js";
import type { ServingSpec } from "./serving.js";

import type { VerticalAutoscalerSpec } from "./vertical-autoscaler.js";

export const WORKLOAD_KINDS = ["Pod", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"] as const;
export type WorkloadKind = (typeof WORKLOAD_KINDS)[number];

/** Kubernetes' int-or-percent: 3, or 25 with `isPercent`. */
export interface Portion {
  readonly value: number;
  readonly isPercent: boolean;
}

/** The new ReplicaSet's size, where it does not follow the weight. */
export type CanaryScale = Portion;

/** Unlike a pause, a wait is no event. */
export type RolloutStep =
  | { readonly type: "weight"; readonly percent: number }
  | { readonly type: "scale"; readonly scale: CanaryScale | undefined }
  | {
      readonly type: "pause" | "wait";
      readonly forMs: number;
      /** The keys of the AnalysisTemplates that it waits for too, unless `forMs` already counts them. */
      readonly analyses?: readonly string[];
    };

/** An Argo Rollout's canary or blue-green strategy. */
export interface StepPlan {
  readonly steps: readonly RolloutStep[];
  /** The stable pods make way for the new ones or, behind a traffic router, all stay or follow the weight. */
  readonly stableScale: "split" | "whole" | "dynamic";
  readonly hasAnalysis: boolean;
  /** The Deployment that `workloadRef` names. */
  readonly templateSource?: { readonly name: string; readonly runsPods: boolean };
}

export interface Strategy {
  /** The steps that come before the rolling update. */
  readonly plan?: StepPlan;
  readonly type: "RollingUpdate" | "Recreate" | "OnDelete";
  readonly maxSurge: Portion;
  readonly maxUnavailable: Portion;
  /** A StatefulSet leaves lower ordinals as they are. */
  readonly partition: number;
}

export interface JobSettings {
  readonly parallelism: number;
  /** 1 if neither this nor `parallelism` was given. Absent means that the Job ends with the first success. */
  readonly completions?: number;
  readonly backoffLimit: number;
  readonly activeDeadlineMs?: number;
  readonly isSuspended: boolean;
  /** False for `podReplacementPolicy: Failed`. */
  readonly replacesTerminatingPods: boolean;
}

export interface CronSettings {
  readonly schedule: string;
  readonly timeZone?: string;
  readonly concurrencyPolicy: "Allow" | "Forbid" | "Replace";
  readonly startingDeadlineMs?: number;
}

/** How a dumped pod differs from what its controller would create now, as after a resize or a change of policy. */
export interface PodDifferences {
  /** The template as it was imported. */
  readonly template: PodSpec;
  /** The containers that have other requests or limits. */
  readonly containers: readonly ContainerSpec[];
  readonly priority?: Pick<PodSpec, "priority" | "priorityClassName" | "preemptionPolicy">;
}

/** Where one of a workload's first pods goes, without the scheduler. */
export interface FirstPlacement {
  readonly node: string;
  /** The pod's name in the dump, which measurements go by. */
  readonly podName?: string;
  /** Whether the pod was running when the dump was taken, in which case it needs no time to start. */
  readonly wasRunningInDump: boolean;
  readonly differences?: PodDifferences;
}

export interface Dependency {
  /** The callee's `workloadKey`. */
  readonly workload: string;
  readonly factor: number;
  /** `needs` rather than `calls`. */
  readonly isNeeded: boolean;
}

export interface WorkloadSpec {
  readonly kind: WorkloadKind;
  readonly namespace: string;
  readonly name: string;
  readonly span: Span;
  readonly template: PodSpec;
  readonly selector?: Selector;
  /** The kind and name of a dumped pod's controlling workload, if that was not imported. */
  readonly owner?: { readonly kind: string; readonly name: string };
  /** When the workload is created. By default that is when the warm-up begins. */
  readonly startMs?: number;
  readonly replicas: number;
  readonly firstPlacements: readonly FirstPlacement[];
  readonly strategy: Strategy;
  readonly minReadyMs: number;
  readonly progressDeadlineMs: number;
  readonly isPaused: boolean;
  /** A dump showed it with pods, so it has them even if it is paused. */
  readonly hadPodsInDump: boolean;
  /** A StatefulSet's `podManagementPolicy: Parallel`. */
  readonly isParallel: boolean;
  readonly isZonePinned: boolean;
  readonly job: JobSettings;
  readonly cron: CronSettings;
  readonly autoscaler?: AutoscalerSpec;
  readonly verticalAutoscaler?: VerticalAutoscalerSpec;
  readonly traffic?: Curve;
  /** The loads on one replica at which its usage was measured. */
  readonly fittedLoad?: { readonly min: number; readonly max: number };
  readonly serving?: ServingSpec;
  readonly dependencies: readonly Dependency[];
}

export function workloadKey({
  kind,
  namespace,
  name,
}: Readonly<Record<"kind" | "namespace" | "name", string>>): string {
  return `${kind}/${namespace}/${name}`;
}

export function isBatch(kind: string): boolean {
  return kind === "Job" || kind === "CronJob";
}

export function isScalable({ kind }: Pick<WorkloadSpec, "kind">): boolean {
  return kind === "Deployment" || kind === "StatefulSet";
}

/** The ordinal in the name of a StatefulSet's pod. */
export function ordinalOf(podName: string): number {
  return Number(podName.slice(podName.lastIndexOf("-") + 1));
}

export function podsOf({ value, isPercent }: Portion, total: number, round: (pods: number) => number): number {
  return isPercent ? round((value * total) / 100) : value;
}

const QUARTER: Portion = { value: 25, isPercent: true };
const DEPLOYMENT_STRATEGY: Strategy = {
  type: "RollingUpdate",
  maxSurge: QUARTER,
  maxUnavailable: QUARTER,
  partition: 0,
};
const ONE_BY_ONE: Strategy = {
  ...DEPLOYMENT_STRATEGY,
  maxSurge: { value: 0, isPercent: false },
  maxUnavailable: { value: 1, isPercent: false },
};
const JOB_DEFAULTS: JobSettings = {
  parallelism: 1,
  completions: 1,
  backoffLimit: 6,
  isSuspended: false,
  replacesTerminatingPods: true,
};
const CRON_DEFAULTS: CronSettings = { schedule: "", concurrencyPolicy: "Allow" };

/** A workload with Kubernetes' defaults and no containers yet. Both readers start from it. */
export function blankWorkload(kind: WorkloadKind, namespace: string, name: string, span: Span): WorkloadSpec {
  return {
    kind,
    namespace,
    name,
    span,
    template: isBatch(kind) ? { ...BLANK_POD, restartPolicy: "Never" } : BLANK_POD,
    replicas: 1,
    firstPlacements: [],
    strategy: kind === "Deployment" ? DEPLOYMENT_STRATEGY : ONE_BY_ONE,
    minReadyMs: 0,
    progressDeadlineMs: 600_000,
    isPaused: false,
    hadPodsInDump: false,
    isParallel: false,
    isZonePinned: false,
    job: JOB_DEFAULTS,
    cron: CRON_DEFAULTS,
    dependencies: [],
  };
}

export function fewestReplicas({ autoscaler, replicas }: WorkloadSpec): number {
  return autoscaler?.minReplicas ?? replicas;
}
