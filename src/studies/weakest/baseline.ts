import { roundOff } from "../../engine/integral.js";
import { workloadKey } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../units/duration.js";
import { sumOf } from "../../units/lists.js";
import type { Runner, Trial } from "../runner/runner.js";
import { workloadCalled } from "../runner/statements.js";
import { actionsOf, type Failure, REPLACEMENT_MS } from "./failures.js";
import type { Layout } from "./layout.js";
import type { ServiceResult } from "./service.js";

/** One case and seed, in which failures are tried. */
export interface Baseline {
  readonly trial: Trial;
  readonly plan: Plan;
  /** The `workloadKey` of the workload asked about. */
  readonly workload: string;
  readonly layout: Layout;
}

export interface FailureTrial {
  readonly baseline: Baseline;
  readonly failure: Failure;
}

export interface MeasuredFailure extends FailureTrial {
  readonly actions: readonly string[];
  readonly service: ServiceResult;
  /** The availability that the failure takes away. */
  readonly harm: number;
}

const STEPS_MS = [
  ...[10, 30].map((count) => count * SECOND_MS),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE_MS),
  ...[1, 2, 6, 24].map((count) => count * HOUR_MS),
];
const MOMENTS = { most: 288, least: 12, podsInAll: 300_000 };

/** Round times from the start to the end. A large cluster gets fewer, since each moment lists its pods. */
export function timesOf({ durationMs, workloads, pools }: Plan): number[] {
  const nodes = sumOf(pools.map(({ count = 1 }) => count));
  const pods = sumOf(workloads.map(({ kind, replicas }) => (kind === "DaemonSet" ? nodes : replicas)));
  const most = Math.max(MOMENTS.least, Math.min(MOMENTS.most, MOMENTS.podsInAll / (pods + nodes)));
  const stepMs = STEPS_MS.find((each) => durationMs / each <= most) ?? Math.ceil(durationMs / most / HOUR_MS) * HOUR_MS;
  return [...Array.from({ length: Math.ceil(durationMs / stepMs) }, (_, index) => index * stepMs), durationMs];
}

export function keyIn(plan: Plan, workload: string): string {
  return workloadKey(workloadCalled(workload, plan));
}

/** Runs each failure, after the statements of its baseline. One that the language refuses gives no finding. */
export async function tryFailures(
  runner: Runner,
  attempts: readonly FailureTrial[],
  lastingMs: number,
): Promise<MeasuredFailure[]> {
  const actions = attempts.map(({ baseline, failure }) => actionsOf(failure, lastingMs, baseline.plan));
  const trials = attempts.map(({ baseline: { trial } }, index) => ({
    ...trial,
    statements: [...(trial.statements ?? []), ...actions[index]],
  }));
  const outcomes = await runner.measure<"service">(trials, (_, index) => {
    const { baseline, failure } = attempts[index];
    const fromMs = failure.moment.timeMs;
    const toMs = fromMs + lastingMs + REPLACEMENT_MS;
    const usualLosses = baseline.layout.losses.filter((loss) => loss.toMs > fromMs && loss.fromMs < toMs);
    return { name: "service", of: { workload: baseline.workload, fromMs, toMs, usualLosses } };
  });
  return outcomes.flatMap(({ measured }, index) => {
    const service = measured.toSorted((a, b) => a.availability - b.availability).at(0);
    if (service === undefined) return [];
    const harm = Math.max(0, roundOff(attempts[index].baseline.layout.availability - service.availability));
    return { ...attempts[index], actions: actions[index], service, harm };
  });
}
