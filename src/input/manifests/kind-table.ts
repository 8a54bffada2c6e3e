import { isMapping } from "./field.js";
import { readAnalysisTemplate } from "./kinds/analysis-template.js";
import { readAutoscaler } from "./kinds/autoscaler.js";
import {
  readDaemonSet,
  readDeployment,
  readReplicaSet,
  readReplicationController,
  readStatefulSet,
} from "./kinds/controllers.js";
import { readCronJob, readJob } from "./kinds/jobs.js";
import { readNodeClass, readNodePool } from "./kinds/karpenter.js";
import { readScaledObject } from "./kinds/keda.js";
import { readNode } from "./kinds/node.js";
import { readPod } from "./kinds/pod.js";
import * as policies from "./kinds/policies.js";
import { readAlertmanager, readPrometheus } from "./kinds/prometheus.js";
import { readRollout } from "./kinds/rollout.js";
import { readVerticalAutoscaler } from "./kinds/vertical-autoscaler.js";
import type { KindReader } from "./objects.js";

export const KIND_READERS = new Map<string, KindReader>([
  ["Pod", readPod],
  ["Deployment", readDeployment],
  ["ReplicaSet", readReplicaSet],
  ["ReplicationController", readReplicationController],
  ["StatefulSet", readStatefulSet],
  ["DaemonSet", readDaemonSet],
  ["Job", readJob],
  ["CronJob", readCronJob],
  ["HorizontalPodAutoscaler", readAutoscaler],
  ["Node", readNode],
  ["PodDisruptionBudget", policies.readBudget],
  ["Namespace", policies.readNamespace],
  ["LimitRange", policies.readLimitRange],
  ["ResourceQuota", policies.readQuota],
  ["PriorityClass", policies.readPriorityClass],
  ["PersistentVolumeClaim", policies.readClaim],
  ["Service", policies.readService],
  ["RuntimeClass", policies.readRuntimeClass],
]);

/** The readers of other projects' kinds, by `group/kind`. */
export const CUSTOM_READERS = new Map<string, KindReader>([
  ["argoproj.io/Rollout", readRollout],
  ["argoproj.io/AnalysisTemplate", readAnalysisTemplate],
  ["argoproj.io/ClusterAnalysisTemplate", readAnalysisTemplate],
  ["monitoring.coreos.com/Prometheus", readPrometheus],
  ["monitoring.coreos.com/Alertmanager", readAlertmanager],
  ["autoscaling.k8s.io/VerticalPodAutoscaler", readVerticalAutoscaler],
  ["keda.sh/ScaledObject", readScaledObject],
  ["karpenter.sh/NodePool", readNodePool],
  ["karpenter.k8s.aws/EC2NodeClass", readNodeClass],
  ["eks.amazonaws.com/NodeClass", readNodeClass],
  ["karpenter.azure.com/AKSNodeClass", readNodeClass],
  ["karpenter.k8s.gcp/GCENodeClass", readNodeClass],
]);

/** For the kinds above: the release that stopped serving a version, and the version to use. */
export const REMOVED_VERSIONS = new Map([
  ["extensions/v1beta1", ["1.16", "apps/v1"]],
  ["apps/v1beta1", ["1.16", "apps/v1"]],
  ["apps/v1beta2", ["1.16", "apps/v1"]],
  ["scheduling.k8s.io/v1beta1", ["1.22", "scheduling.k8s.io/v1"]],
  ["batch/v1beta1", ["1.25", "batch/v1"]],
  ["policy/v1beta1", ["1.25", "policy/v1"]],
  ["node.k8s.io/v1beta1", ["1.25", "node.k8s.io/v1"]],
  ["autoscaling/v2beta1", ["1.25", "autoscaling/v2"]],
  ["autoscaling/v2beta2", ["1.26", "autoscaling/v2"]],
]);

/** What happens in place of an unknown kind that has a pod template, such as a Knative Service. */
export const UNKNOWN_CONTROLLER = "its pods exist only if a dump lists them";

/** Kinds that would change the outcome, with what happens instead. Any other kind passes quietly. */
export const UNMODELLED_KINDS = new Map([
  ["ScaledJob", UNKNOWN_CONTROLLER],
  ["HTTPScaledObject", "its target keeps its replicas"],
  ["NodePool", 'declare a pool with "autoscale" in its place'],
  ["Provisioner", "convert it to a NodePool"],
  ["NodeOverlay", "prices and sizes are the machine table's"],
  ["KubeSchedulerConfiguration", 'the default profile runs; "scheduler { scoring MostAllocated }" packs nodes'],
  ["Kustomization", 'its patches, namespace and replicas are not applied; use the output of "kubectl kustomize"'],
  ["HelmRelease", 'its chart is not rendered; use the output of "helm template"'],
]);

/** Keys of `spec` that identify a kind, in the order to try them. */
const IDENTIFYING_KEYS = [
  ["containers", "Pod"],
  ["jobTemplate", "CronJob"],
  ["strategy", "Deployment"],
  ["podManagementPolicy", "StatefulSet"],
  ["serviceName", "StatefulSet"],
  ["updateStrategy", "DaemonSet"],
  ["backoffLimit", "Job"],
  ["scaleTargetRef", "HorizontalPodAutoscaler"],
  ["hard", "ResourceQuota"],
  ["limits", "LimitRange"],
  ["clusterIP", "Service"],
];

/** Guesses a kind from an object's keys, because client libraries save items without their own kind or their list's. */
export function guessKind({ spec, status }: Readonly<Record<string, unknown>>): string | undefined {
  if (isMapping(status) && "allocatable" in status) return "Node";
  return isMapping(spec) ? IDENTIFYING_KEYS.find(([key]) => key in spec)?.[1] : undefined;
}
