import type { Cluster } from "../cluster/store/cluster.js";
import type { Pool } from "../cluster/store/objects.js";
import { type Account, Tally } from "../cluster/traffic/flow.js";
import { Phase } from "../engine/queue.js";
import { LocalClock } from "../units/calendar.js";
import { DAY_MS, HOUR_MS } from "../units/duration.js";
import type { CostRow } from "./rows.js";

/** Sums of decimal prices pick up binary dust, which would make `cost() == 12.24` false. */
export function tidy(value: number): number {
  return Number(value.toPrecision(12));
}

interface Bill {
  /** Its `asked` is node milliseconds, and its `lost` the money that they cost an hour. */
  readonly tally: Tally;
  reported: Account;
}

/** Integrates what nodes cost from time 0. A failed node is paid for until it is removed. */
export class Costs {
  private readonly bills = new Map<Pool, Bill>();
  private readonly clock: LocalClock | undefined;
  private day = 1;
  private dayStartMs = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly listener: ((row: CostRow) => void) | undefined,
  ) {
    const { plan, signals, pools } = cluster;
    this.clock = plan.calendar && new LocalClock(plan.calendar);
    for (const pool of pools.values()) this.bills.set(pool, { tally: new Tally(), reported: { asked: 0, lost: 0 } });
    for (const signal of [signals.nodeAdded, signals.nodeRemoved, signals.nodeChanged])
      signal.on(({ pool }) => this.reprice(pool));
    if (listener !== undefined) this.awaitMidnight();
  }

  private reprice(pool: Pool): void {
    const { nodes, spec } = pool;
    this.bills.get(pool)?.tally.set(this.cluster.queue.nowMs, nodes.size, nodes.size * spec.template.costPerHour);
  }

  total(): number {
    let total = 0;
    for (const { tally } of this.bills.values()) total += tally.at(this.cluster.queue.nowMs).lost;
    return tidy(total / HOUR_MS);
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
      const now = bill.tally.at(queue.nowMs);
      const [nodeHours, cost] = [now.asked - bill.reported.asked, now.lost - bill.reported.lost].map((amount) =>
        tidy(amount / HOUR_MS),
      );
      this.listener({ day: this.day, date, pool: name, nodeHours, cost, currency: plan.currency });
      bill.reported = now;
    }
    this.day++;
    this.dayStartMs = queue.nowMs;
  }
}
