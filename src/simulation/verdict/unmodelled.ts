// The one table of what an imported field or kind that podfall leaves out can bear on. To model one, stop warning of
// it in input/manifests/ and delete its row. A feature without a row is taken to bear on everything.

import type { UnmodelledFeature } from "../../scenario/objects/unmodelled.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import type { WorkloadSummary } from "../summary.js";
import { DYNAMIC, EVERY_TOPIC, type Topic } from "./topics.js";

/** What a row's condition may look at. */
export interface Circumstances {
  readonly feature: UnmodelledFeature;
  readonly plan: Plan;
  /** The results of the workload that has the feature or, for any other object, of all workloads. */
  readonly results: readonly WorkloadSummary[];
  /** Whether one of those workloads had a pod that ended, or one that was created after its first pods. */
  readonly hadPodChurn: boolean;
  /** Whether a rollout of one of them passed its deadline. */
  readonly hadStall: boolean;
}

export interface Bearing {
  /** The topics that it can change for every workload and node. */
  readonly anywhere?: readonly Topic[];
  /** The topics that it can change for the workload that has it, and for those that need that one. */
  readonly own?: readonly Topic[];
  /** Without this, it bears on them in any run. */
  readonly when?: (circumstances: Circumstances) => boolean;
}

const NOTHING: Bearing = {};
const EVERYTHING: Bearing = { anywhere: EVERY_TOPIC };
const POD_COUNT: Bearing = { anywhere: DYNAMIC };

const AFTER_POD_CHURN: Bearing = { own: ["health"], when: ({ hadPodChurn }) => hadPodChurn };

function hadRestarts({ results }: Circumstances): boolean {
  return results.some(({ restarts }) => restarts > 0);
}

function hadKills({ results }: Circumstances): boolean {
  return results.some(({ evictions, oomKills }) => evictions + oomKills > 0);
}

function usesPids({ plan }: Circumstances): boolean {
  return plan.workloads.some(({ template }) => template.containers.some(({ behaviour }) => behaviour.usage.pids));
}

/** A dump lists a custom controller's pods, under its name or under that of a ReplicaSet that it made. */
function lacksDumpedPods({ feature: { namespace, name }, plan }: Circumstances): boolean {
  const isOwned = ({ owner }: WorkloadSpec): boolean =>
    owner?.name === name || (owner?.kind === "ReplicaSet" && owner.name.replace(/-[^-]*$/, "") === name);
  return !plan.workloads.some((spec) => spec.namespace === namespace && isOwned(spec));
}

/** A quota on controllers refuses nothing while the namespace has fewer workloads than it allows. */
function couldFillQuota({ feature: { namespace, value }, plan }: Circumstances): boolean {
  return !(plan.workloads.filter((spec) => spec.namespace === namespace).length <= Number(value));
}

const BEARINGS = new Map<string, Bearing>([
  // Kinds
  ["custom workload", { ...POD_COUNT, when: lacksDumpedPods }],
  ["HelmRelease", POD_COUNT],
  ["ScaledJob", POD_COUNT],
  ["HTTPScaledObject", POD_COUNT],
  ["NodePool", POD_COUNT],
  ["Provisioner", POD_COUNT],
  ["NodeOverlay", { anywhere: ["placement"] }],
  ["KubeSchedulerConfiguration", { anywhere: ["placement", "memory", "cpu"] }],
  ["Kustomization", { anywhere: ["spec", ...DYNAMIC] }],
  // Pods
  // A hook's time is the program's behaviour, which no manifest gives, like the time that it takes to start or stop.
  ["preStop", NOTHING],
  ["postStart", NOTHING],
  ["readinessGates", AFTER_POD_CHURN],
  ["restartPolicy", { own: ["health"], when: (it) => it.hadPodChurn || hadRestarts(it) }],
  ["restartPolicyRules", { own: ["health"], when: (it) => it.hadPodChurn || hadRestarts(it) }],
  ["schedulerName", { own: ["placement"] }],
  ["resourceClaims", { own: ["placement"] }],
  ["workloadRef", { own: ["placement"] }],
  ["runtimeClassName", { own: ["spec"], anywhere: ["admission", "placement"] }],
  // Controllers
  ["ordinals", NOTHING],
  ["podFailurePolicy", AFTER_POD_CHURN],
  ["backoffLimitPerIndex", AFTER_POD_CHURN],
  ["successPolicy", AFTER_POD_CHURN],
  ["volumeClaimTemplates", { own: ["admission", "placement"] }],
  ["antiAffinity", { ...POD_COUNT, when: ({ hadPodChurn }) => hadPodChurn }],
  ["progressDeadlineAbort", { ...POD_COUNT, when: ({ hadStall }) => hadStall }],
  ["count/", { ...POD_COUNT, when: couldFillQuota }],
  // Autoscalers. A target of another kind is itself a custom workload.
  ["tolerance", POD_COUNT],
  ["scaleTargetRef", NOTHING],
  ["targetRef", NOTHING],
  // Nodes
  ["price", { anywhere: ["price"] }],
  // The kubelet
  ["memorySwap", { anywhere: ["memory"], when: hadKills }],
  ["qosReserved", { anywhere: ["memory"] }],
  ["enforceNodeAllocatable", { anywhere: ["memory"], when: hadKills }],
  ["podPidsLimit", { anywhere: ["memory"], when: usesPids }],
  ["reservedSystemCPUs", { anywhere: ["allocatable", "placement", "cpu"] }],
  ["podsPerCore", { anywhere: ["allocatable", "placement"] }],
  ["memoryManagerPolicy", { anywhere: ["admission", "placement"] }],
  ["topologyManagerPolicy", { anywhere: ["admission", "placement"] }],
  ["cpuCFSQuotaPeriod", { anywhere: ["spec", "cpu"] }],
  ["crashLoopBackOff", { anywhere: ["health"], when: hadRestarts }],
]);

export function bearingOf({ feature }: UnmodelledFeature): Bearing {
  return BEARINGS.get(feature.replace(/^count\/.*/, "count/")) ?? EVERYTHING;
}
