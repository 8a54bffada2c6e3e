import { invariant } from "../../engine/invariant.js";
import type { Run } from "../../simulation/run.js";
import type { Summary } from "../../simulation/summary.js";

import type { LossSpan } from "../../simulation/verdict/loss-history.js";

/** How one workload fared in a run, and what a failure did that cost it the most. */
export interface ServiceResult {
  readonly availability: number;
  readonly cost: number;
  readonly cause: string;
  readonly constraint: string;
  /** The index in the plan of the workload that itself fell short. */
  readonly culprit?: number;
}

interface ServiceQuestion {
  readonly workload: string;
  /** When the failure begins, and when it should be over. */
  readonly fromMs: number;
  readonly toMs: number;
  /** What the workload loses meanwhile even without the failure. */
  readonly usualLosses: readonly LossSpan[];
}

export function measureService(run: Run, of: ServiceQuestion): (summary: Summary) => ServiceResult {
  const workload = run.cluster.workloads.get(of.workload);
  invariant(workload, "the search found the workload in this case's plan");
  const { losses } = run.verdicts.causes;
  if (of.fromMs > run.nowMs) {
    run.advance(of.fromMs - 1);
    losses.discountPresentLosses();
  }
  losses.watch(workload);
  return ({ workloads, totals }) => {
    // A failure that only deepens a usual loss has no time of its own.
    const cause =
      losses.mainCause(workload, of.fromMs, of.toMs, of.usualLosses) ?? losses.mainCause(workload, of.fromMs, of.toMs);
    return {
      availability: workloads[workload.id].availability,
      cost: totals.cost,
      cause: cause?.text() ?? "",
      constraint: cause?.constraint ?? "",
      culprit: cause?.culprit?.id,
    };
  };
}
