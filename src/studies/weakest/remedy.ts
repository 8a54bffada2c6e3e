import { fewestReplicas, isScalable } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import type { Runner } from "../runner/runner.js";
import { nameText, patchOf } from "../runner/statements.js";
import { type Baseline, type MeasuredFailure, tryFailures } from "./baseline.js";
import { exposureOf, type Failure, keyOf, signatureOf, targetsAt } from "./failures.js";

export interface FailureRemedy {
  /** They can be appended to the scenario. */
  readonly statements: readonly string[];
  /** The workloads that they protect, by index in the plan. */
  readonly culprits: ReadonlySet<number>;
  /** The worst of the failures that were run again with them. */
  readonly worst: MeasuredFailure;
}

const MOST_STEPS = 4;
const MOST_RETRIED = 3;
/** A remedy is given if it takes away a fifth of the harm, and extended until a quarter is left. */
const HARM_LEFT = { useful: 0.8, enough: 0.25 };

function morePods({ service, failure }: MeasuredFailure, plan: Plan): string | undefined {
  const spec = plan.workloads[service.culprit ?? -1];
  if (spec === undefined || !isScalable(spec)) return undefined;
  const { autoscaler } = spec;
  if (autoscaler && service.constraint.endsWith("maxReplicas"))
    return patchOf(spec, plan, [`autoscale max=${Math.ceil(autoscaler.maxReplicas * 1.5)}`]);
  const kinds = failure.targets.map(({ kind }) => kind);
  const count = Math.max(kinds.length + 1, Math.ceil(fewestReplicas(spec) * 1.5));
  const size = autoscaler
    ? `autoscale min=${count}, max=${Math.max(count, autoscaler.maxReplicas)}`
    : `replicas ${count}`;
  const spread = kinds.includes("zone")
    ? ["spread zone"]
    : kinds.every((kind) => kind === "pod")
      ? []
      : ["spread hostname"];
  return patchOf(spec, plan, [
    size,
    ...spread,
    // The pods' first places were chosen without the spread rule.
    ...(spread.length > 0 && spec.firstPlacements.length > 0 ? ["startsOn none"] : []),
    ...(kinds.includes("drain") ? ["disruptionBudget maxUnavailable=1"] : []),
  ]);
}

function moreNodes({ failure }: MeasuredFailure, { pools }: Plan): string | undefined {
  const lost = failure.targets.flatMap(({ nodes }) => nodes);
  const pool = pools.find(({ name }) => name === lost.at(0)?.pool);
  if (pool?.count === undefined || pool.karpenter) return undefined;
  const { name, count, autoscaling } = pool;
  const size = count + lost.length;
  const bounds = autoscaling
    ? `; autoscale min=${autoscaling.min + lost.length}, max=${autoscaling.max + lost.length}`
    : "";
  return `patch node ${nameText(name)} { count ${size}${bounds} }`;
}

/**
 * A remedy moves pods, and the same node may then hold nothing that matters. So it is tried against the failure as it
 * was, and against those of its kind that now take most of the workloads that it is meant to protect.
 */
async function worstWith(
  runner: Runner,
  { baseline, failure }: MeasuredFailure,
  statements: readonly string[],
  culprits: ReadonlySet<number>,
  lastingMs: number,
): Promise<MeasuredFailure | undefined> {
  const trial = { ...baseline.trial, statements };
  const of = { workload: baseline.workload, timesMs: [failure.moment.timeMs] };
  const layout = (await runner.measure<"layout">([trial], () => ({ name: "layout", of }))).at(0)?.measured.at(0);
  if (layout === undefined) return undefined;
  // Harm is measured from the scenario as it is, so that a remedy which does harm of its own is no remedy.
  const remedied: Baseline = { ...baseline, trial, layout: { ...baseline.layout, losses: layout.losses } };
  const [moment] = layout.moments;
  const protecting = { ...moment, needed: moment.needed.filter(({ workload }) => culprits.has(workload)) };
  let failures: Failure[] = [{ targets: [], moment: protecting }];
  for (const { kind } of failure.targets) {
    const longer = failures.flatMap(({ targets }) =>
      targetsAt(moment, kind, baseline.plan)
        .filter(({ name }) => !targets.some((target) => target.name === name))
        .map((target) => ({ targets: [...targets, target], moment: protecting })),
    );
    const isSame = ({ targets }: Failure): boolean =>
      keyOf(targets) === keyOf(failure.targets.slice(0, targets.length));
    const distinct = new Map(longer.map((each) => [signatureOf(each), each]));
    const likeliest = [...distinct.values()].sort((a, b) => exposureOf(b) - exposureOf(a));
    failures = [...new Set([...longer.filter(isSame), ...likeliest])].slice(0, MOST_RETRIED);
  }
  if (runner.runsLeft < failures.length) return undefined;
  const findings = await tryFailures(
    runner,
    failures.map((each) => ({ baseline: remedied, failure: each })),
    lastingMs,
  );
  return findings.sort((a, b) => b.harm - a.harm).at(0);
}

/**
 * Mends what the failure shows, runs it again, and goes on with whatever then costs the most. An earlier remedy that
 * protects the same workload is tried first.
 */
export async function findRemedy(
  runner: Runner,
  finding: MeasuredFailure,
  lastingMs: number,
  earlier: readonly FailureRemedy[],
): Promise<FailureRemedy | undefined> {
  const known = earlier.find(
    (each) => each.worst.baseline.plan === finding.baseline.plan && each.culprits.has(finding.service.culprit ?? -1),
  );
  const again = known && (await worstWith(runner, finding, known.statements, known.culprits, lastingMs));
  if (again && again.harm < finding.harm * HARM_LEFT.useful) return { ...known, worst: again };
  let statements: string[] = [];
  let culprits = new Set<number>();
  let best: FailureRemedy | undefined;
  let latest: MeasuredFailure | undefined = finding;
  while (latest?.service.culprit !== undefined && statements.length < MOST_STEPS) {
    const plan = runner.planOf({ ...finding.baseline.trial, statements });
    const { constraint, culprit } = latest.service;
    const lacksRoom = /requests|on a node|pod count|number of nodes|spread rule/.test(constraint);
    const statement = lacksRoom ? moreNodes(latest, plan) : morePods(latest, plan);
    if (statement === undefined || statements.includes(statement)) break;
    culprits = new Set([...culprits, culprit]);
    statements = [...statements, statement];
    latest = await worstWith(runner, finding, statements, culprits, lastingMs);
    if (latest && latest.harm < (best?.worst.harm ?? finding.harm) * HARM_LEFT.useful)
      best = { statements, culprits, worst: latest };
    if (best && best.worst.harm <= finding.harm * HARM_LEFT.enough) break;
  }
  return best;
}
