import type { Cluster } from "./cluster.js";
import { type Node, open, type Pod } from "./objects.js";
import { bindPod, setMessage, stopPod } from "./pod-changes.js";

/** The scheduler decides placement. */
export class SchedulerTransitions {
  constructor(private readonly cluster: Cluster) {}

  bind(pod: Pod, node: Node): void {
    const message = `Successfully assigned ${pod.namespace}/${pod.name} to ${node.name}`;
    this.cluster.record("Scheduled", { pod, node, message });
    bindPod(this.cluster, pod, node);
  }

  /** For a pod whose `nodeName` names a node that has only now appeared. The scheduler has no say, so there is no event. */
  handToNamedNode(pod: Pod, node: Node): void {
    bindPod(this.cluster, pod, node);
  }

  markGated(pod: Pod): void {
    open(pod).reason = "SchedulingGated";
    setMessage(pod, "Scheduling is blocked due to non-empty scheduling gates");
    this.cluster.signals.podStatusChanged.emit(pod);
  }

  /** Like Kubernetes' own events, a failure that only repeats the last one adds no row. */
  markUnschedulable(pod: Pod, message: string): void {
    if (pod.message === message) return;
    open(pod).reason = "Unschedulable";
    setMessage(pod, message);
    this.cluster.record("FailedScheduling", { pod, message });
    this.cluster.signals.podStatusChanged.emit(pod);
  }

  nominate(pod: Pod, node: Node | undefined): void {
    open(pod).nominatedNode = node;
  }

  preempt(victim: Pod, preemptor: Pod): void {
    if (victim.stop !== undefined) return;
    setMessage(victim, `Preempted by pod ${preemptor.name} on node ${victim.node?.name}`);
    this.cluster.record("Preempted", { pod: victim, reason: "Scheduler", message: victim.message });
    stopPod(this.cluster, victim, "Preempted", victim.admitted.spec.terminationGraceMs);
  }
}
