import { BLOCK_TICKS, Needs, Strip, type Ticks } from "../../scenario/formulas/formula.js";
import { type Series, ticksFrom, whole } from "../../scenario/formulas/series.js";
import { mostMillis } from "./contention.js";
import type { Forecast } from "./forecast.js";
import type { WorkloadLedger } from "./ledgers.js";

interface Member {
  readonly cpu: Series;
  readonly capMillis: number;
  /** Of its pod. */
  readonly isReady: boolean;
  readonly isLast: boolean;
}

/** Enough for the containers of a few pods, without comparing every replica with every other. */
const RECENT_KINDS = 8;
/** Whoever adds to it leaves it cleared. */
const demands = new Strip(true);
const demanded = new Float64Array(BLOCK_TICKS);
const granted = new Float64Array(BLOCK_TICKS);

/** One workload's running containers, laid out to work out their CPU for many ticks at once. It assumes no contention. */
export class Roster {
  readonly version: number;
  /** Replicas' worth of load that its ready pods fail to serve, and the millicores of all its pods, on each tick. */
  readonly losses = new Float64Array(BLOCK_TICKS);
  readonly totals = new Float64Array(BLOCK_TICKS);
  private ticks: Ticks | undefined;
  /** Pod after pod. */
  private readonly members: Member[] = [];
  /** One of each kind: replicas with the same formula and load have the same corners and bounds. */
  private readonly kinds: Member[] = [];
  private latestOriginMs = -Infinity;

  constructor(ledger: WorkloadLedger) {
    this.version = ledger.version;
    for (const { pod, containers } of ledger.pods) {
      const last = containers.findLast(({ series }) => series !== undefined);
      for (const each of containers) {
        const { series, program } = each;
        if (series)
          this.enrol({ cpu: series.cpu, capMillis: program.cpuCapMillis, isReady: pod.isReady, isLast: each === last });
      }
    }
  }

  private enrol(member: Member): void {
    const { cpu, capMillis } = member;
    this.members.push(member);
    const isAlike = ({ cpu: other, capMillis: otherCap }: Member): boolean =>
      other.formula === cpu.formula && other.sharers === cpu.sharers && otherCap === capMillis;
    if (cpu.formula.needs & Needs.age || !this.kinds.slice(-RECENT_KINDS).some(isAlike)) this.kinds.push(member);
    this.latestOriginMs = Math.max(this.latestOriginMs, cpu.originMs);
  }

  mayReachCap(forecast: Forecast, fromMs: number, lengthMs: number): boolean {
    return this.kinds.some(
      ({ cpu, capMillis }) => capMillis < Infinity && mostMillis(forecast, cpu, fromMs, lengthMs) > capMillis,
    );
  }

  isFilledAt(nowMs: number): boolean {
    return this.ticks !== undefined && nowMs < this.ticks.firstMs + this.ticks.count * this.ticks.tickMs;
  }

  /** Fills `losses` and `totals` for a run of ticks that holds this time, if no corner is in the way. */
  ticksAt(nowMs: number, tickMs: number): Ticks | undefined {
    if (this.isFilledAt(nowMs)) return this.ticks;
    const fromMs = Math.floor(nowMs / tickMs) * tickMs;
    let untilMs = this.latestOriginMs > fromMs ? fromMs : Infinity;
    for (const { cpu } of this.kinds) untilMs = Math.min(untilMs, cpu.nextCorner(fromMs));
    this.ticks = ticksFrom(fromMs, untilMs, tickMs);
    if (this.ticks !== undefined) this.fill(this.ticks);
    return this.ticks;
  }

  private fill(ticks: Ticks): void {
    this.losses.fill(0);
    this.totals.fill(0);
    let first = 0;
    for (let index = 0; index < this.members.length; index++) {
      const member = this.members[index];
      if (!member.isLast) continue;
      if (first === index) this.addLone(member, ticks);
      else this.addPod(this.members.slice(first, index + 1), member.isReady, ticks);
      first = index + 1;
    }
  }

  private addPod(members: readonly Member[], isReady: boolean, ticks: Ticks): void {
    demanded.fill(0);
    granted.fill(0);
    for (const { cpu, capMillis } of members) {
      cpu.addTo(demands, ticks);
      for (let index = 0; index < ticks.count; index++) {
        const demand = whole(demands.firsts[index] * 1000);
        demands.firsts[index] = 0;
        demanded[index] += demand;
        granted[index] += Math.min(demand, capMillis);
      }
    }
    for (let index = 0; index < ticks.count; index++) {
      this.totals[index] += granted[index];
      if (isReady && granted[index] < demanded[index]) this.losses[index] += 1 - granted[index] / demanded[index];
    }
  }

  /** The same for a pod of one container, in one pass. */
  private addLone({ cpu, capMillis, isReady }: Member, ticks: Ticks): void {
    const { losses, totals } = this;
    const { firsts } = demands;
    cpu.addTo(demands, ticks);
    for (let index = 0, { count } = ticks; index < count; index++) {
      const demand = whole(firsts[index] * 1000);
      firsts[index] = 0;
      if (demand <= capMillis) totals[index] += demand;
      else {
        totals[index] += capMillis;
        if (isReady) losses[index] += 1 - capMillis / demand;
      }
    }
  }
}
