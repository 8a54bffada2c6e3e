import { amountOf } from "../../rules/resources.js";
import type { ContainerSpec, PodSpec } from "../../scenario/objects/pod.js";
import { MEBIBYTE } from "../../units/bytes.js";
import type { Change } from "./changed-plan.js";
import type { WorkloadPeaks } from "./peaks.js";

/** What one container, or the pod as a whole, needs. */
interface Need {
  readonly container: string | null;
  readonly holder: ContainerSpec | PodSpec;
  readonly bytes: number;
}

function roundedUp(bytes: number): number {
  return Math.ceil(bytes / MEBIBYTE) * MEBIBYTE;
}

/** Amounts are only raised. A limit is raised to let a request through, but never added. */
export function raised({ container, holder, bytes }: Need, resource: string): Change[] {
  const to = roundedUp(bytes);
  return (["requests", "limits"] as const).flatMap((side) => {
    const from = holder[side].has(resource) ? amountOf(holder[side], resource) : null;
    const isWanted = from === null ? side === "requests" && container !== null && bytes > 0 : from < bytes;
    return isWanted ? { container, side, resource, from, to } : [];
  });
}

/** What it takes for every container, and the pod if it has amounts of its own, to cover `factor` times its peak. */
export function memoryChanges(spec: PodSpec, peaks: WorkloadPeaks, factor: number): Change[] {
  const needs: Need[] = spec.containers.map((holder) => ({
    container: holder.name,
    holder,
    bytes: (peaks.byContainer.get(holder.name) ?? 0) * factor,
  }));
  // The API server refuses pod-level amounts below the containers' sum.
  const summedBytes = needs.reduce((sum, { bytes }) => sum + roundedUp(bytes), 0);
  needs.push({ container: null, holder: spec, bytes: Math.max(peaks.pod * factor, summedBytes) });
  return needs.flatMap((need) => raised(need, "memory"));
}
