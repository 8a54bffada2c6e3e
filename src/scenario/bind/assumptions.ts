import { someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import { formatQuantity } from "../../units/quantity.js";
import { counted, listed } from "../../units/wording.js";
import type { Action } from "../actions.js";
import { type Curve, someCurve } from "../curves/curve.js";
import type { KedaSettings } from "../objects/autoscaler.js";
import type { ContainerSpec } from "../objects/pod.js";
import { isBatch, type WorkloadSpec, workloadKey } from "../objects/workload.js";
import type { AssumedUsage, Plan } from "../plan.js";
import { keysWithTraffic } from "./call-graph.js";

type ContainerPredicate = (container: ContainerSpec, workload: WorkloadSpec) => boolean;

/** A way in which usage is assumed, and the words for it that follow a workload's name. */
type UsageRule = readonly [test: ContainerPredicate, clauseFor: (containers: readonly ContainerSpec[]) => string];

const MOST_NAMED = 3;

const lacksMemory: ContainerPredicate = ({ behaviour }) => !behaviour.usage.memory && !behaviour.measured.memory;
const lacksCpu: ContainerPredicate = ({ behaviour }) =>
  !behaviour.usage.cpu && !behaviour.measured.cpu && !behaviour.burst && behaviour.workMs === undefined;
const isGuessed: ContainerPredicate = ({ behaviour }) => (behaviour.guessed?.length ?? 0) > 0;
const isLeftAsWritten: ContainerPredicate = (container, workload) =>
  (workload.verticalAutoscaler?.mode ?? "Off") !== "Off" &&
  container.role === "app" &&
  (lacksMemory(container, workload) || lacksCpu(container, workload));
const lacksEnd: ContainerPredicate = ({ behaviour }) =>
  behaviour.runsMs === undefined && behaviour.workMs === undefined;
const isInitWithoutEnd: ContainerPredicate = (container, workload) =>
  container.role === "init" && lacksEnd(container, workload);
const isJobWithoutEnd: ContainerPredicate = (container, workload) =>
  container.role === "app" && isBatch(workload.kind) && lacksEnd(container, workload);

function followsLoad({ template }: WorkloadSpec): boolean {
  const curves: (Curve | undefined)[] = template.containers.flatMap(({ behaviour }) => Object.values(behaviour.usage));
  return curves.some((curve) => curve !== undefined && someCurve(curve, ({ type }) => type === "traffic"));
}

function countOf(workloads: readonly WorkloadSpec[], test: ContainerPredicate): { count: number; names: string[] } {
  const found = { count: 0, names: [] as string[] };
  for (const workload of workloads) {
    const count = workload.template.containers.filter((container) => test(container, workload)).length;
    if (count > 0) found.names.push(workload.name);
    found.count += count * Math.max(1, workload.replicas);
  }
  return found;
}

/** Lists what podfall assumes where the input is silent, and for how many containers. */
export function assumptionsOf(
  workloads: readonly WorkloadSpec[],
  report: Report,
): Pick<Plan, "assumptions" | "assumedUsage"> {
  const withTraffic = keysWithTraffic(workloads);
  const ignoringTraffic = new Set(
    // Usage that was fitted without `load` was measured under traffic, and is right within that range.
    workloads.filter((each) => withTraffic.has(workloadKey(each)) && !followsLoad(each) && !each.fittedLoad),
  );
  for (const { name, span } of ignoringTraffic) {
    const message = `"${name}" gets traffic, but its usage does not depend on it.`;
    report.warn("traffic-ignored", message, span, "Use load, its share of the traffic: usage cpu=40m + 2m * load");
  }
  const ignoresTraffic: ContainerPredicate = (container, workload) =>
    container.role === "app" && ignoringTraffic.has(workload);
  const rules: [ContainerPredicate, string][] = [
    [isGuessed, "Usage is a guess"],
    [lacksMemory, "Memory use is taken to be the request"],
    [lacksCpu, "CPU use is taken to be half the request"],
    [isLeftAsWritten, "A VerticalPodAutoscaler is taken to leave alone the requests that have no usage,"],
    [ignoresTraffic, "Traffic is taken to cost nothing"],
    [isInitWithoutEnd, "Initialisation is taken to last 1s"],
    [isJobWithoutEnd, "A Job's work is taken to last 1m"],
  ];
  const assumptions = rules.flatMap(([test, sentence]) => {
    const { count, names } = countOf(workloads, test);
    return count === 0 ? [] : `${sentence} for ${counted(count, "container")} (${someOf(names, MOST_NAMED)}).`;
  });
  const usageRules: UsageRule[] = [
    [isGuessed, () => "uses what its guess says"],
    [lacksMemory, (containers) => `uses just its memory request (${requested(containers, "memory")})`],
    [
      (container, workload) => lacksCpu(container, workload) && asksForCpu(container),
      (containers) => `uses half its CPU request (${requested(containers, "cpu")})`,
    ],
    [ignoresTraffic, () => "serves its traffic for nothing"],
  ];
  return { assumptions, assumedUsage: workloads.flatMap((workload) => assumedUsageOf(workload, usageRules)) };
}

/** A request that is not written is the limit's. */
function requested(containers: readonly ContainerSpec[], resource: "cpu" | "memory"): string {
  const quantities = containers.flatMap(({ requests, limits }) => requests.get(resource) ?? limits.get(resource) ?? []);
  return quantities.map(formatQuantity).join(" + ") || "none written";
}

function assumedUsageOf(workload: WorkloadSpec, rules: readonly UsageRule[]): AssumedUsage[] {
  const { namespace, name, replicas, template } = workload;
  const assumed = new Set<ContainerSpec>();
  const clauses = rules.flatMap(([test, clauseFor]) => {
    const containers = template.containers.filter((each) => each.role !== "init" && test(each, workload));
    for (const container of containers) assumed.add(container);
    return containers.length > 0 ? clauseFor(containers) : [];
  });
  const containers = assumed.size * Math.max(1, replicas);
  return containers === 0 ? [] : [{ namespace, name, containers, assumptions: listed(clauses) }];
}

/** Without a CPU request or limit, the default usage is 0, which does not count as an assumption. */
function asksForCpu({ requests, limits }: ContainerSpec): boolean {
  return requests.has("cpu") || limits.has("cpu");
}

/** What is taken for granted of KEDA's scalers. */
export function kedaAssumptions(workloads: readonly WorkloadSpec[], actions: readonly Action[]): string[] {
  const specs = [...workloads, ...actions.flatMap((action) => (action.type === "patch" ? action.spec : []))];
  const rules: [keyof KedaSettings, (names: string) => string][] = [
    ["hasFallback", (names) => `KEDA's scalers are taken never to fail, so the fallback of ${names} is not used.`],
    ["isCappedByPartitions", (names) => `Kafka is taken to have a partition for each replica of ${names}.`],
  ];
  return rules.flatMap(([key, sentenceFor]) => {
    const names = new Set(specs.filter(({ autoscaler }) => autoscaler?.keda?.[key]).map(({ name }) => name));
    return names.size > 0 ? sentenceFor(someOf(names, MOST_NAMED)) : [];
  });
}

/** What is taken for granted of each Argo Rollout that an action changes. */
export function rolloutAssumptions(actions: readonly Action[]): string[] {
  const sentences = actions.flatMap((action) => {
    const plan = action.type === "patch" ? action.spec.strategy.plan : undefined;
    if (action.type !== "patch" || plan === undefined) return [];
    const { name } = action.spec;
    const isPromoted = actions.some((each) => each.type === "promote" && each.workload === action.workload);
    const waitsForEver = !isPromoted && plan.steps.some((step) => step.type === "pause" && step.forMs === Infinity);
    const untimed = plan.steps.flatMap((step) => (step.type === "wait" ? (step.analyses ?? []) : []));
    return [
      ...untimed.map((key) => {
        const template = `AnalysisTemplate ${key.split("/")[1]}`;
        return `An analysis of ${name} is taken to last no time, since no imported ${template} gives its length.`;
      }),
      ...(waitsForEver
        ? [`Nobody promotes ${name}, so a rollout stays at its pause. Add: at TIME promote ${name}`]
        : []),
      ...(plan.hasAnalysis ? [`The analyses and experiments of ${name} are taken to pass, and run no pods.`] : []),
      ...(plan.stableScale === "split"
        ? []
        : [`All ready pods of ${name} share its traffic evenly, whatever its router says.`]),
    ];
  });
  return [...new Set(sentences)];
}
