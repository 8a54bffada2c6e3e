import { belongsToNode, isExpendable } from "../../../../rules/node-lifecycle/removal.js";
import type { Cluster } from "../../../store/cluster.js";
import type { Pod } from "../../../store/objects.js";

/** The pods that a new node might be added for. */
export class UnschedulablePods {
  private readonly hopeful = new Set<Pod>();
  /** No new node would take these, so scans pass them by until what is on offer changes. */
  private readonly misfits = new Set<Pod>();
  private offer: readonly unknown[] = [];

  constructor(cluster: Cluster, onNewPod: (pod: Pod) => void) {
    const { signals } = cluster;
    const note = (pod: Pod): void => {
      const counts = pod.reason === "Unschedulable" && !pod.node && !isExpendable(pod) && !belongsToNode(pod);
      if (!counts || this.hopeful.has(pod) || this.misfits.has(pod)) return;
      this.hopeful.add(pod);
      onNewPod(pod);
    };
    for (const workload of cluster.workloads.values()) workload.pods.forEach(note);
    signals.podStatusChanged.on(note);
    for (const signal of [signals.podBound, signals.podEnded]) {
      signal.on((pod) => this.hopeful.delete(pod) || this.misfits.delete(pod));
    }
  }

  get isEmpty(): boolean {
    return this.hopeful.size + this.misfits.size === 0;
  }

  /** In the scheduler's order. `offer` lists whatever decides what a new node can take. */
  worthTrying(offer: readonly unknown[]): Pod[] {
    if (offer.length !== this.offer.length || offer.some((each, index) => each !== this.offer[index])) {
      for (const pod of this.misfits) this.hopeful.add(pod);
      this.misfits.clear();
      this.offer = offer;
    }
    return [...this.hopeful].sort((a, b) => b.admitted.priority - a.admitted.priority || a.id - b.id);
  }

  /** A pod whose rules depend on other pods stays hopeful. */
  shelve(pods: readonly Pod[]): void {
    for (const pod of pods) {
      const { affinity, spread } = pod.admitted.spec;
      if (spread.length > 0 || affinity?.requiredPods.length || affinity?.forbiddenPods.length) continue;
      this.hopeful.delete(pod);
      this.misfits.add(pod);
    }
  }
}
