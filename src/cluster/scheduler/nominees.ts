import type { Cluster } from "../store/cluster.js";
import type { Node, Pod } from "../store/objects.js";
import type { PlacementIndex } from "../store/placement-index.js";
import type { SchedulerTransitions } from "../store/scheduler-transitions.js";
import type { WakeUps } from "./wake-ups.js";

/** Retries take time, so that two preemptors cannot trade nodes for ever within one instant. */
const RETRY_MS = 1;

/** Keeps the room that preemptors have claimed, and gives it up when they no longer need it. */
export class Nominees {
  private readonly claims = new Map<Pod, Node>();
  private lost: Pod[] = [];

  constructor(
    cluster: Cluster,
    private readonly transitions: SchedulerTransitions,
    private readonly index: PlacementIndex,
    private readonly wakeUps: WakeUps,
  ) {
    const { signals } = cluster;
    for (const signal of [signals.podBound, signals.podEnded]) signal.on((pod) => this.release(pod));
    signals.nodeRemoved.on((node) => {
      for (const pod of this.on(node)) {
        this.release(pod);
        this.lost.push(pod);
      }
    });
  }

  /** Pods of lower priority lose their claim to the node, and must look again. */
  nominate(pod: Pod, node: Node): void {
    for (const other of this.on(node)) if (other.admitted.priority < pod.admitted.priority) this.withdraw(other);
    if (this.claims.get(pod) !== node) this.release(pod);
    this.claims.set(pod, node);
    this.index.snapshot.nominations.set(pod, this.index.slotOf(node));
    this.transitions.nominate(pod, node);
  }

  withdraw(pod: Pod): void {
    this.release(pod);
    this.transitions.nominate(pod, undefined);
  }

  /** Withdraws the nominations to nodes that have gone. */
  dropLost(): void {
    for (const pod of this.lost) this.withdraw(pod);
    this.lost = [];
  }

  private on(node: Node): Pod[] {
    return [...(this.index.snapshot.nominations.bySlot.get(this.index.slotOf(node)) ?? [])] as Pod[];
  }

  private release(pod: Pod): void {
    const node = this.claims.get(pod);
    if (node === undefined) return;
    this.claims.delete(pod);
    this.index.snapshot.nominations.clear(pod);
    if (pod.node !== node) this.wakeUps.ease(node, RETRY_MS);
  }
}
