import { Phase } from "../../../../engine/queue.js";
import { belongsToNode, isExpendable } from "../../../../rules/node-lifecycle/removal.js";
import { Trial } from "../../../../rules/scheduling/trial.js";
import { MINUTE_MS, SECOND_MS } from "../../../../units/duration.js";
import type { Pod, Pool } from "../../../store/objects.js";
import { placementIndex } from "../../../store/placement-index.js";
import { type Estimate, Estimator, isAlike } from "./estimate.js";
import type { Fleet } from "./fleet.js";

const NEW_POD_DELAY_MS = 2 * SECOND_MS;
const MAX_PROVISION_MS = 15 * MINUTE_MS;
const FIRST_BACK_OFF_MS = 5 * MINUTE_MS;
const MAX_BACK_OFF_MS = 30 * MINUTE_MS;
const MOST_NODES_AT_ONCE = 1000;

/** Adds nodes for pods that fit nowhere. Only requests count: usage and pressure never add one. */
export class ScaleUp {
  private readonly unschedulable = new Set<Pod>();
  private readonly booting = new Set<Estimate>();
  private readonly backOffs = new Map<Pool, { readonly forMs: number; readonly untilMs: number }>();

  constructor(
    private readonly fleet: Fleet,
    private readonly scanBy: (timeMs: number) => void,
  ) {
    const { signals, workloads } = fleet.cluster;
    for (const workload of workloads.values()) for (const pod of workload.pods) this.note(pod);
    signals.podStatusChanged.on((pod) => this.note(pod));
    for (const signal of [signals.podBound, signals.podEnded]) signal.on((pod) => this.unschedulable.delete(pod));
  }

  /** Grows at most one pool, the one that would waste least. True if it did. */
  scan(): boolean {
    if (this.unschedulable.size === 0) return false;
    const { cluster } = this.fleet;
    const growable = [...cluster.pools.values()].filter((pool) => this.roomIn(pool) > 0);
    if (growable.length === 0) return false;
    const trial = new Trial(placementIndex(cluster).snapshot);
    const estimator = new Estimator(this.fleet, trial);
    for (const { pool, zones } of this.booting) for (const zone of zones) estimator.imagine(pool, zone);
    const pods = this.podsWithoutRoom(trial);
    const estimates = growable.map((pool) => estimator.estimate(pool, pods, this.roomIn(pool), this.openZones(pool)));
    trial.rollBack();
    const [best] = estimates.filter(({ zones }) => zones.length > 0).sort((a, b) => a.waste - b.waste);
    if (best) this.order(best);
    return best !== undefined;
  }

  private note(pod: Pod): void {
    const isUnschedulable = pod.reason === "Unschedulable" && pod.node === undefined;
    if (!isUnschedulable || isExpendable(pod) || belongsToNode(pod) || this.unschedulable.has(pod)) return;
    this.unschedulable.add(pod);
    this.scanBy(pod.createdMs + NEW_POD_DELAY_MS);
  }

  private bootingZones(pool: Pool): string[] {
    return [...this.booting].flatMap((order) => (order.pool === pool ? order.zones : []));
  }

  private targetSize(pool: Pool): number {
    return this.fleet.pools.staying(pool).length + this.bootingZones(pool).length;
  }

  private roomIn(pool: Pool): number {
    const { autoscaling } = pool.spec;
    const backOff = this.backOffs.get(pool);
    if (autoscaling === undefined) return 0;
    if (backOff && backOff.untilMs > this.fleet.cluster.queue.nowMs) {
      this.scanBy(backOff.untilMs);
      return 0;
    }
    return Math.min(MOST_NODES_AT_ONCE, autoscaling.max - this.targetSize(pool));
  }

  private openZones(pool: Pool): Map<string, number> {
    const counts = this.fleet.pools.countByZone(pool);
    for (const zone of this.bootingZones(pool)) counts.set(zone, (counts.get(zone) ?? 0) + 1);
    for (const zone of counts.keys()) {
      if (!this.fleet.outages.isZoneDown(zone)) continue;
      counts.delete(zone);
      this.scanBy(this.fleet.outages.zoneDownUntilMs(zone));
    }
    return counts;
  }

  /** Less those that are too new, are waiting for their victims, or will fit on nodes already on their way. */
  private podsWithoutRoom(trial: Trial): Pod[] {
    const { cluster } = this.fleet;
    const { order } = placementIndex(cluster).snapshot.table;
    const pods: Pod[] = [];
    for (const pod of [...this.unschedulable].sort(
      (a, b) => b.admitted.priority - a.admitted.priority || a.id - b.id,
    )) {
      if (pod.nominatedNode) continue;
      if (pod.createdMs + NEW_POD_DELAY_MS > cluster.queue.nowMs) this.scanBy(pod.createdMs + NEW_POD_DELAY_MS);
      else if (isAlike(pod, pods.at(-1)) || trial.placeOnAny(pod, order) === undefined) pods.push(pod);
    }
    return pods;
  }

  private order(estimate: Estimate): void {
    const { cluster } = this.fleet;
    const { pool, zones } = estimate;
    const { max = 0, bootMs = 0 } = pool.spec.autoscaling ?? {};
    const size = this.targetSize(pool);
    const message = `Scale-up: setting group ${pool.name} size to ${size + zones.length} instead of ${size} (max: ${max})`;
    cluster.record("Scaled", { reason: "autoscaler", message });
    this.booting.add(estimate);
    cluster.queue.after(Math.min(bootMs, MAX_PROVISION_MS), Phase.controllers, () => {
      this.booting.delete(estimate);
      if (bootMs > MAX_PROVISION_MS) this.giveUp(estimate);
      else for (const zone of zones) this.fleet.outages.welcome(this.fleet.pools.add(pool, zone), "autoscaler");
    });
  }

  private giveUp({ pool, zones }: Estimate): void {
    const { cluster } = this.fleet;
    const earlier = this.backOffs.get(pool);
    const forMs = earlier ? Math.min(2 * earlier.forMs, MAX_BACK_OFF_MS) : FIRST_BACK_OFF_MS;
    const message = `Nodes added to group ${pool.name} failed to register within 15m0s: ${zones.length} given up`;
    cluster.record("Scaled", { reason: "autoscaler", message });
    this.backOffs.set(pool, { forMs, untilMs: cluster.queue.nowMs + forMs });
    this.scanBy(cluster.queue.nowMs);
  }
}
