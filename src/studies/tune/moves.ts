// The ways from one proposal to another. None of them runs anything.

import { invariant } from "../../engine/invariant.js";
import { workloadKey } from "../../scenario/objects/workload.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { sumOf } from "../../units/lists.js";
import type { Amount, Tunables, TunedWorkload, TuningProposal } from "./settings.js";
import type { ObservedUsage, Resource, Use } from "./usage.js";

export const LEAST: Readonly<Record<Resource, number>> = { cpu: 10, memory: 16 * MEBIBYTE };
/** A limit kills or throttles at once, so it stays at least this far above the peak. */
export const LIMIT_HEADROOM = 0.15;
const LOWEST_TARGET = 30;

/** Up, to a figure that a person would write. */
function roundedUp(resource: Resource, value: number): number {
  const unit = resource === "cpu" ? 1 : MEBIBYTE;
  const units = Math.max(value, LEAST[resource]) / unit;
  const step = resource === "cpu" ? (units > 200 ? 10 : units > 50 ? 5 : 1) : units > 512 ? 8 : units > 128 ? 4 : 1;
  return Math.ceil(units / step - 1e-9) * step * unit;
}

export function withRequest(
  proposal: TuningProposal,
  { request, limit, isTied }: Amount,
  value: number,
): TuningProposal {
  const movesLimit = isTied || (proposal.get(limit) > 0 && proposal.get(limit) < value);
  return (movesLimit ? proposal.with(limit, value) : proposal).with(request, value);
}

/** The amounts that are sized by their own use. The CPU of an autoscaled workload goes with its target instead. */
export function freeAmounts({ workloads }: Tunables): Amount[] {
  return workloads.flatMap(({ amounts, target }) =>
    amounts.filter(({ keptBecause, resource }) => !keptBecause && !(target && resource === "cpu")),
  );
}

function cpuAmounts({ amounts }: TunedWorkload): Amount[] {
  return amounts.filter(({ resource }) => resource === "cpu");
}

/** The moves that follow from the usage under one proposal. */
export class Moves {
  constructor(
    private readonly tunables: Tunables,
    private readonly usage: Pick<ObservedUsage, "uses" | "mostReplicas">,
    private readonly margin: number,
  ) {}

  /** Undefined for a container that did not run under that proposal. */
  useOf({ key }: Amount): Use | undefined {
    return this.usage.uses.get(key);
  }

  /** At leanness 0, the p95 of CPU or the peak of memory, plus the margin. At 1, the mean of CPU or the p95 of memory. */
  requestFor(amount: Amount, leanness: number = 0): number | undefined {
    const { resource, isTied } = amount;
    const use = this.useOf(amount);
    if (use === undefined) return undefined;
    if (isTied) return this.limitFor(amount, use);
    const [roomy, lean] =
      resource === "cpu" ? [use.p95 * (1 + this.margin), use.mean] : [use.peak * (1 + this.margin), use.p95];
    return roundedUp(resource, roomy + leanness * (lean - roomy));
  }

  /** Lowers each request that is above that figure. A container without a request is given none. */
  lowered(proposal: TuningProposal, amounts: readonly Amount[], leanness: number = 0): TuningProposal {
    return amounts.reduce((next, amount) => {
      const value = this.requestFor(amount, leanness) ?? Infinity;
      return value < next.get(amount.request) ? withRequest(next, amount, value) : next;
    }, proposal);
  }

  /** Raises each request that is below its use. */
  raised(proposal: TuningProposal, amounts: readonly Amount[]): TuningProposal {
    return amounts.reduce((next, amount) => {
      const value = this.requestFor(amount) ?? 0;
      return value > next.get(amount.request) ? withRequest(next, amount, value) : next;
    }, proposal);
  }

  /** Raises each limit that its use comes near, and each maximum of replicas that was reached. */
  unblocked(proposal: TuningProposal): TuningProposal {
    let next = proposal;
    for (const { spec, amounts, bounds } of this.tunables.workloads) {
      for (const amount of amounts) {
        const use = this.useOf(amount);
        const limit = next.get(amount.limit);
        if (use === undefined || amount.keptBecause || limit === 0 || use.peak * (1 + this.margin) < limit * 0.99)
          continue;
        // A container that is killed at its limit never shows what it wanted.
        const value = amount.resource === "memory" && use.peak >= limit * 0.99 ? 2 * limit : this.limitFor(amount, use);
        next = amount.isTied ? withRequest(next, amount, value) : next.with(amount.limit, value);
      }
      const most = this.usage.mostReplicas.get(workloadKey(spec)) ?? 0;
      if (bounds && most >= next.get(bounds.max) && most > next.get(bounds.min)) next = next.with(bounds.max, 2 * most);
    }
    return next;
  }

  /** Brings a limit that was raised on a guess back to what its use needs. */
  withLimitSettled(proposal: TuningProposal, amount: Amount): TuningProposal {
    const use = this.useOf(amount);
    if (use === undefined || amount.isTied || !proposal.changes(amount.limit)) return proposal;
    const needed = Math.max(amount.limit.today, proposal.get(amount.request), this.limitFor(amount, use));
    return needed < proposal.get(amount.limit) ? proposal.with(amount.limit, needed) : proposal;
  }

  /** Sets the target, and the requests with it, so that the autoscaler scales at the same use of a replica. */
  retargeted(proposal: TuningProposal, workload: TunedWorkload, percent: number): TuningProposal {
    const { target } = workload;
    if (target === undefined || percent <= proposal.get(target)) return proposal;
    return this.withCpuTimes(proposal, workload, proposal.get(target) / percent).with(target, percent);
  }

  /** Makes the replicas smaller or larger at the same target. More of the smaller ones are allowed, if they are needed. */
  resized(proposal: TuningProposal, workload: TunedWorkload, factor: number): TuningProposal {
    const { spec, bounds, target } = workload;
    invariant(bounds && target, "only a workload with a target is resized");
    const next = this.withCpuTimes(proposal, workload, factor);
    const amounts = cpuAmounts(workload);
    if (amounts.some((amount) => !amount.isTied && next.get(amount.limit) !== proposal.get(amount.limit)))
      return proposal;
    const [before, after] = [proposal, next].map((each) => sumOf(amounts.map(({ request }) => each.get(request))));
    const wantedMillis =
      sumOf(amounts.map((amount) => this.useOf(amount)?.p95 ?? 0)) *
      (this.usage.mostReplicas.get(workloadKey(spec)) ?? 0);
    const needed = Math.ceil((1.5 * wantedMillis * 100) / (after * next.get(target)));
    const max = proposal.get(bounds.max);
    return after > 0
      ? next.with(bounds.max, Math.max(max, Math.min(Math.ceil((max * before) / after), needed)))
      : proposal;
  }

  private withCpuTimes(proposal: TuningProposal, workload: TunedWorkload, factor: number): TuningProposal {
    const requesting = cpuAmounts(workload).filter(({ request }) => proposal.get(request) > 0);
    return requesting.reduce(
      (next, amount) => withRequest(next, amount, roundedUp("cpu", proposal.get(amount.request) * factor)),
      proposal,
    );
  }

  private limitFor({ resource }: Amount, { peak }: Use): number {
    return roundedUp(resource, peak * (1 + Math.max(this.margin, LIMIT_HEADROOM)));
  }
}

export function withMoreNodes(proposal: TuningProposal, { pools }: Tunables): TuningProposal {
  return pools.reduce(
    (next, { size, max }) => next.with(max ?? size, Math.ceil(next.get(max ?? size) * 1.3) + 1),
    proposal,
  );
}

/** More replicas at rest and an earlier start, for load that climbs faster than an autoscaler follows. */
export function withEarlierScaling(proposal: TuningProposal, { workloads }: Tunables): TuningProposal {
  return workloads.reduce((earlier, { bounds, target }) => {
    if (bounds === undefined) return earlier;
    const min = 2 * Math.max(1, earlier.get(bounds.min));
    const next = earlier.with(bounds.min, min).with(bounds.max, Math.max(2 * min, earlier.get(bounds.max)));
    return target && next.get(target) > LOWEST_TARGET
      ? next.with(target, Math.max(LOWEST_TARGET, next.get(target) - 10))
      : next;
  }, proposal);
}
