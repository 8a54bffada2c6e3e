import type { HostPort, Labels } from "../../../scenario/objects/pod.js";
import type { AdmittedPod } from "../../admitted-pod.js";
import { hostPortsOf } from "../plugins/node-ports.js";
import { type ScoredRequests, scoredRequests } from "../plugins/scored-requests.js";
import type { SchedulablePod } from "../subjects.js";
import type { Group } from "./group.js";

/** Not a legal label key, so that no selector of a user's can name it. */
const OWNER_LABEL = "(owner)";

/** The labels by which a pod's ReplicaSet or StatefulSet tells its own pods from others. */
function ownerLabelsOf({ workload, revision }: SchedulablePod): Labels {
  if (workload.spec.kind === "Deployment") return new Map([["pod-template-hash", `${workload.key}/${revision}`]]);
  return new Map(workload.spec.kind === "StatefulSet" ? [[OWNER_LABEL, workload.key]] : []);
}

/** Only these controllers stamp their pods with the revision. */
export function stampedRevision({ workload, revision }: SchedulablePod): number {
  const { kind } = workload.spec;
  return kind === "Deployment" || kind === "StatefulSet" || kind === "DaemonSet" ? revision : 0;
}

/** Pods that no plugin can tell apart: the replicas of one revision of one workload. */
export class Cohort {
  readonly namespace: string;
  readonly admitted: AdmittedPod;
  readonly revision: number;
  readonly ownerLabels: Labels;
  readonly labels: Labels;
  readonly hostPorts: readonly HostPort[];
  /** What each adds to its node's load in the eyes of NodeResourcesFit's score. */
  readonly scored: ScoredRequests;
  /** Every group that it belongs to. */
  readonly groups: Group[] = [];
  /** How many of its pods each slot holds. */
  readonly staying = new Map<number, number>();
  readonly terminating = new Map<number, number>();

  constructor(pod: SchedulablePod) {
    const { kind } = pod.workload.spec;
    this.namespace = pod.namespace;
    this.admitted = pod.admitted;
    this.revision = stampedRevision(pod);
    this.ownerLabels = ownerLabelsOf(pod);
    const labels = new Map([...pod.admitted.spec.labels, ...this.ownerLabels]);
    if (kind === "StatefulSet" || kind === "DaemonSet") {
      labels.set("controller-revision-hash", `${pod.workload.key}/${pod.revision}`);
    }
    this.labels = labels;
    this.hostPorts = hostPortsOf(pod.admitted.spec);
    this.scored = scoredRequests(pod.admitted, "resident");
  }
}
