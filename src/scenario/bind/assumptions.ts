import { counted, someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import { type Curve, someCurve } from "../curves/curve.js";
import type { ContainerSpec } from "../objects/pod.js";
import { isBatch, type WorkloadSpec, workloadKey } from "../objects/workload.js";
import type { Plan } from "../plan.js";
import { keysWithTraffic } from "./call-graph.js";

type Test = (container: ContainerSpec, workload: WorkloadSpec) => boolean;

const MOST_NAMED = 3;

const lacksMemory: Test = ({ behaviour }) => !behaviour.usage.memory && !behaviour.measured.memory;
const lacksCpu: Test = ({ behaviour }) =>
  !behaviour.usage.cpu && !behaviour.measured.cpu && !behaviour.burst && behaviour.workMs === undefined;
const lacksEnd: Test = ({ behaviour }) => behaviour.runsMs === undefined && behaviour.workMs === undefined;
const isInitWithoutEnd: Test = (container, workload) => container.role === "init" && lacksEnd(container, workload);
const isJobWithoutEnd: Test = (container, workload) =>
  container.role === "app" && isBatch(workload.kind) && lacksEnd(container, workload);

function followsLoad({ template }: WorkloadSpec): boolean {
  const curves: (Curve | undefined)[] = template.containers.flatMap(({ behaviour }) => Object.values(behaviour.usage));
  return curves.some((curve) => curve !== undefined && someCurve(curve, ({ type }) => type === "traffic"));
}

function countOf(workloads: readonly WorkloadSpec[], test: Test): { count: number; names: string[] } {
  const found = { count: 0, names: [] as string[] };
  for (const workload of workloads) {
    const count = workload.template.containers.filter((container) => test(container, workload)).length;
    if (count > 0) found.names.push(workload.name);
    found.count += count * Math.max(1, workload.replicas);
  }
  return found;
}

/** Says what nothing in the input said, and for how many containers. */
export function assumptionsOf(
  workloads: readonly WorkloadSpec[],
  report: Report,
): Pick<Plan, "assumptions" | "assumedContainers"> {
  const withTraffic = keysWithTraffic(workloads);
  const unmoved = new Set(
    workloads.filter((workload) => withTraffic.has(workloadKey(workload)) && !followsLoad(workload)),
  );
  for (const { name, span } of unmoved) {
    const message = `"${name}" gets traffic, but its usage does not depend on it.`;
    report.warn("traffic-ignored", message, span, "Use load, its share of the traffic: usage cpu=40m + 2m * load");
  }
  const ignoresTraffic: Test = (container, workload) => container.role === "app" && unmoved.has(workload);
  const claims: [Test, string][] = [
    [lacksMemory, "Memory use is taken to be the request"],
    [lacksCpu, "CPU use is taken to be half the request"],
    [ignoresTraffic, "Traffic is taken to cost nothing"],
    [isInitWithoutEnd, "Initialisation is taken to last 1s"],
    [isJobWithoutEnd, "A Job's work is taken to last 1m"],
  ];
  const assumptions = claims.flatMap(([test, claim]) => {
    const { count, names } = countOf(workloads, test);
    return count === 0 ? [] : `${claim} for ${counted(count, "container")} (${someOf(names, MOST_NAMED)}).`;
  });
  const isAssumed: Test = (container, workload) =>
    container.role !== "init" &&
    (lacksMemory(container, workload) ||
      (lacksCpu(container, workload) && asksForCpu(container)) ||
      ignoresTraffic(container, workload));
  return { assumptions, assumedContainers: countOf(workloads, isAssumed).count };
}

/** Half of no request is no guess at all. */
function asksForCpu({ requests, limits }: ContainerSpec): boolean {
  return requests.has("cpu") || limits.has("cpu");
}
