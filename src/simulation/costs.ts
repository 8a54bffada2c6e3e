import type { Cluster } from "../cluster/store/cluster.js";
import type { Pool } from "../cluster/store/objects.js";
import { Integral, roundOff } from "../engine/integral.js";
import { invariant } from "../engine/invariant.js";
import { Phase } from "../engine/queue.js";
import { Timer } from "../engine/timer.js";
import { LocalClock } from "../units/calendar.js";
import { DAY_MS, HOUR_MS } from "../units/duration.js";
import type { CostRow } from "./rows.js";

interface PoolBill {
  /** A pool's nodes are added up once for all the changes of an instant. */
  readonly repricing: Timer;
  readonly nodeMs: Integral;
  readonly costPerHourMs: Integral;
  /** The two integrals at the end of the last day that was reported. */
  reportedNodeMs: number;
  reportedCostPerHourMs: number;
}

/** Integrates what nodes cost from time 0. A failed node is paid for until it is removed. */
export class Costs {
  private readonly bills = new Map<Pool, PoolBill>();
  private readonly clock: LocalClock | undefined;
  private day = 1;
  private dayStartMs = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly listener: ((row: CostRow) => void) | undefined,
  ) {
    const { plan, signals, pools, queue } = cluster;
    this.clock = plan.calendar && new LocalClock(plan.calendar);
    for (const pool of pools.values())
      this.bills.set(pool, {
        repricing: new Timer(queue, Phase.observation, () => this.reprice(pool)),
        nodeMs: new Integral(),
        costPerHourMs: new Integral(),
        reportedNodeMs: 0,
        reportedCostPerHourMs: 0,
      });
    for (const signal of [signals.nodeAdded, signals.nodeRemoved, signals.nodeChanged])
      signal.on(({ pool }) => this.billOf(pool).repricing.soon());
    if (listener !== undefined) this.awaitMidnight();
  }

  private billOf(pool: Pool): PoolBill {
    const bill = this.bills.get(pool);
    invariant(bill, "every pool has a bill");
    return bill;
  }

  private reprice(pool: Pool): void {
    const { nodes } = pool;
    const { nowMs } = this.cluster.queue;
    const bill = this.billOf(pool);
    bill.nodeMs.setRate(nowMs, nodes.size);
    let costPerHour = 0;
    for (const { spec } of nodes) costPerHour += spec.costPerHour;
    bill.costPerHourMs.setRate(nowMs, costPerHour);
  }

  total(): number {
    let total = 0;
    for (const { costPerHourMs } of this.bills.values()) total += costPerHourMs.at(this.cluster.queue.nowMs);
    return roundOff(total / HOUR_MS);
  }

  private awaitMidnight(): void {
    const midnightMs = this.clock?.nextMidnightMs(this.dayStartMs) ?? this.dayStartMs + DAY_MS;
    this.cluster.queue.at(midnightMs, Phase.observation, () => {
      this.finish();
      this.awaitMidnight();
    });
  }

  /** Sends the rows of the day so far, and starts the next. */
  finish(): void {
    const { queue, plan } = this.cluster;
    if (this.listener === undefined || queue.nowMs === this.dayStartMs) return;
    const date = this.clock?.text(this.dayStartMs).slice(0, 10) ?? "";
    for (const [{ name }, bill] of this.bills) {
      const nodeMs = bill.nodeMs.at(queue.nowMs);
      const costPerHourMs = bill.costPerHourMs.at(queue.nowMs);
      const nodeHours = roundOff((nodeMs - bill.reportedNodeMs) / HOUR_MS);
      const cost = roundOff((costPerHourMs - bill.reportedCostPerHourMs) / HOUR_MS);
      this.listener({ day: this.day, date, pool: name, nodeHours, cost, currency: plan.currency });
      bill.reportedNodeMs = nodeMs;
      bill.reportedCostPerHourMs = costPerHourMs;
    }
    this.day++;
    this.dayStartMs = queue.nowMs;
  }
}
