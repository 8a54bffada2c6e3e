import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { type WorkloadSpec, workloadKey } from "../objects/workload.js";

/** The workloads that have traffic or take part in a call, each before those that it calls. A cycle is an error. */
export function callersFirst(workloads: Iterable<WorkloadSpec>): WorkloadSpec[] {
  const byKey = new Map(Array.from(workloads, (spec) => [workloadKey(spec), spec]));
  const depths = new Map<WorkloadSpec, number>();
  const visit = (spec: WorkloadSpec, path: readonly WorkloadSpec[]): number => {
    if (path.includes(spec)) {
      const names = [...path.slice(path.indexOf(spec)), spec].map(({ name }) => name);
      fail(
        "cycle",
        `These workloads call one another in a circle: ${names.join(" → ")}.`,
        spec.span,
        "Remove one needs or calls.",
      );
    }
    checkLimit("callDepth", path.length, spec.span);
    let depth = depths.get(spec);
    if (depth !== undefined) return depth;
    depth = 0;
    for (const callee of spec.dependencies.flatMap(({ workload }) => byKey.get(workload) ?? [])) {
      depth = Math.max(depth, 1 + visit(callee, [...path, spec]));
    }
    checkLimit("callDepth", depth, spec.span);
    depths.set(spec, depth);
    return depth;
  };
  for (const spec of byKey.values()) if (spec.traffic !== undefined || spec.dependencies.length > 0) visit(spec, []);
  return [...depths.keys()].reverse();
}

/** The keys of the workloads that are offered traffic, their own or a caller's. */
export function keysWithTraffic(workloads: Iterable<WorkloadSpec>): Set<string> {
  const keys = new Set<string>();
  for (const spec of callersFirst(workloads)) {
    if (spec.traffic !== undefined) keys.add(workloadKey(spec));
    if (keys.has(workloadKey(spec))) for (const { workload } of spec.dependencies) keys.add(workload);
  }
  return keys;
}
