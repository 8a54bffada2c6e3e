import { Phase } from "../../../engine/queue.js";
import { Timer } from "../../../engine/timer.js";
import type { UpgradeSettings } from "../../../scenario/actions.js";
import { podsOf } from "../../../scenario/objects/workload.js";
import { formatDuration } from "../../../units/duration.js";
import { counted } from "../../../units/wording.js";
import type { Node, Pod, Pool } from "../../store/objects.js";
import type { NodeContext } from "./context.js";

/** Replaces the nodes that a pool has at the start, oldest first, a few at a time. */
export class Upgrade {
  readonly startMs: number;
  readonly nodeCount: number;
  endMs: number | undefined;
  private readonly waiting: Node[];
  /** The old nodes being drained, each with what follows once it has gone. */
  private readonly draining = new Map<Node, () => void>();
  private readonly step: Timer;
  /** How many more nodes may be added before their old ones go, and how many more may go before their new ones come. */
  private readonly free: { surge: number; unavailable: number };
  private underWay = 0;

  constructor(
    private readonly context: NodeContext,
    readonly pool: Pool,
    private readonly settings: UpgradeSettings,
  ) {
    const { cluster, pools } = context;
    this.startMs = cluster.queue.nowMs;
    this.waiting = pools.staying(pool);
    this.nodeCount = this.waiting.length;
    const surge = podsOf(settings.maxSurge, this.nodeCount, Math.ceil);
    const unavailable = podsOf(settings.maxUnavailable, this.nodeCount, Math.floor);
    this.free = { surge, unavailable: surge === 0 ? Math.max(1, unavailable) : unavailable };
    this.step = new Timer(cluster.queue, Phase.controllers, () => this.advance());
    cluster.signals.nodeRemoved.on((node) => {
      this.draining.get(node)?.();
      this.draining.delete(node);
    });
    const message = `Upgrading pool ${pool.name}: ${counted(this.nodeCount, "node")}`;
    cluster.record("UpgradeStarted", { reason: pool.name, message });
    this.step.soon();
  }

  get replacedCount(): number {
    return this.nodeCount - this.waiting.length - this.underWay;
  }

  /** A pod whose eviction is being refused. */
  get blockingPod(): Pod | undefined {
    return [...this.draining.keys()].flatMap((node) => this.context.drains.blockedOn(node))[0];
  }

  private advance(): void {
    const { cluster, pools } = this.context;
    const { free, pool } = this;
    while (free.surge + free.unavailable > 0) {
      const node = this.waiting.shift();
      if (node === undefined) break;
      // An autoscaler or an action may have removed it meanwhile.
      if (!pool.nodes.has(node) || pools.leaving.has(node)) continue;
      const kind = free.surge > 0 ? "surge" : "unavailable";
      const done = (): void => {
        free[kind]++;
        this.underWay--;
        this.step.soon();
      };
      free[kind]--;
      this.underWay++;
      if (kind === "surge") this.boot(node.zone, () => this.drain(node, done));
      else this.drain(node, () => this.boot(node.zone, done));
    }
    if (this.underWay > 0 || this.endMs !== undefined) return;
    this.endMs = cluster.queue.nowMs;
    const message = `Upgraded pool ${pool.name} in ${formatDuration(this.endMs - this.startMs)}`;
    cluster.record("UpgradeComplete", { reason: pool.name, message });
  }

  /** A zone that is down launches nothing, so the upgrade waits for it. */
  private boot(zone: string, then: () => void): void {
    const { cluster, pools, outages } = this.context;
    const { queue } = cluster;
    queue.at(Math.max(queue.nowMs, outages.zoneDownUntilMs(zone)) + this.settings.bootMs, Phase.controllers, () => {
      if (outages.isZoneDown(zone)) return this.boot(zone, then);
      outages.announce(pools.add(this.pool, zone), "upgrade");
      then();
    });
  }

  private drain(node: Node, then: () => void): void {
    const { pools, drains } = this.context;
    if (!this.pool.nodes.has(node)) {
      then();
      return;
    }
    this.draining.set(node, then);
    if (pools.leaving.has(node)) return;
    pools.leaving.add(node);
    drains.start(node, { message: "Evicted pod: Upgrade", onDrained: () => pools.retire(node, "upgrade") });
  }
}
