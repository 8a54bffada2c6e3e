import { someOf } from "../../diagnostics/phrases.js";
import { combineTraces } from "../../scenario/measurements/combine.js";
import { containerTraces } from "../../scenario/measurements/container-traces.js";
import { traceReader } from "../../scenario/measurements/curves.js";
import { joinSeries } from "../../scenario/measurements/join.js";
import type { Measurement, Trace } from "../../scenario/measurements/series.js";
import type { Plan } from "../../scenario/plan.js";
import type { WorkloadSample } from "../../simulation/rows.js";
import { counted } from "../../units/wording.js";
import type { Alignment } from "./alignment.js";
import { type ErrorSummary, summariseErrors } from "./comparison.js";

/** A workload's memory, summed over its pods, on both sides. */
export interface MemoryComparison {
  readonly namespace: string;
  readonly workload: string;
  readonly real: Trace;
  readonly simulated: Trace;
  /** In bytes, while it ran on both sides. */
  readonly errors?: ErrorSummary;
}

interface Watched extends Omit<MemoryComparison, "errors"> {
  readonly simulated: { readonly timesMs: number[]; readonly values: number[] };
}

function errorsOf({ real, simulated }: Watched): ErrorSummary | undefined {
  const simulatedAt = traceReader(simulated);
  const alive = simulated.timesMs.filter((_, index) => simulated.values[index] > 0);
  const errors = real.timesMs.flatMap((timeMs, index) =>
    timeMs >= alive[0] && timeMs <= alive[alive.length - 1] && real.values[index] > 0
      ? simulatedAt(timeMs) - real.values[index]
      : [],
  );
  return summariseErrors(errors);
}

/** When the measurement began, in the scenario's time. A clock time that falls outside the run is in some other zone. */
function firstSampleMs(usage: Measurement, alignment: Alignment, { durationMs }: Plan): number | undefined {
  const [ownMs, zeroMs] =
    usage.zeroTimeOfDayMs === undefined
      ? [usage.zeroEpochMs, alignment.zeroEpochMs]
      : [usage.zeroTimeOfDayMs, alignment.zeroTimeOfDayMs];
  if (ownMs === undefined || zeroMs === undefined) return undefined;
  const overlaps = ownMs - zeroMs < durationMs && ownMs - zeroMs + usage.lengthMs > 0;
  return overlaps || usage.zeroTimeOfDayMs === undefined ? ownMs - zeroMs : undefined;
}

/** Keeps the simulated memory of the workloads that were measured. A measurement of one instant is taken for the end of the run. */
export class SimulatedMemory {
  readonly notes: string[] = [];
  private readonly watched = new Map<string, Watched>();

  constructor(plan: Plan, usage: Measurement, alignment: Alignment, ignoresNamespaces: boolean) {
    const sinceZeroMs = firstSampleMs(usage, alignment, plan);
    const shiftMs = usage.isSnapshot ? plan.durationMs : (sinceZeroMs ?? 0);
    const series = usage.series.map((it) => ({
      ...it,
      subjects: it.subjects.map((subject) => (ignoresNamespaces ? { ...subject, namespace: undefined } : subject)),
    }));
    const { matched, unmatched, ambiguous } = joinSeries(series, plan.workloads);
    for (const [{ workloads, isMissingController }, { memory }] of matched) {
      const [spec] = workloads;
      const parts = containerTraces(
        memory.values(),
        spec.template.containers,
        "memory",
        isMissingController ? "mean" : "sum",
      );
      const { timesMs, values } = combineTraces([...parts.byContainer.values()], "sum");
      const real = { timesMs: timesMs.map((timeMs) => timeMs + shiftMs), values };
      const names = { namespace: spec.namespace, workload: spec.name };
      this.watched.set(`${spec.namespace}/${spec.name}`, { ...names, real, simulated: { timesMs: [], values: [] } });
    }
    const unassigned = [...unmatched, ...ambiguous.keys()];
    if (unassigned.length > 0)
      this.notes.push(
        `${usage.file}: ${counted(unassigned.length, "series", "series")} matched no single workload: ${someOf(unassigned)}.`,
      );
    if (usage.isSnapshot) this.notes.push(`${usage.file} is one instant, which is taken for the end of the run.`);
    else if (sinceZeroMs === undefined)
      this.notes.push(`Nothing lines ${usage.file} up with the run, so its first sample is taken for time 0.`);
  }

  record({ namespace, workload, timeMs, memoryBytes }: WorkloadSample): void {
    const simulated = this.watched.get(`${namespace}/${workload}`)?.simulated;
    simulated?.timesMs.push(timeMs);
    simulated?.values.push(memoryBytes);
  }

  results(): MemoryComparison[] {
    return [...this.watched.values()].map((it) => ({ ...it, errors: errorsOf(it) }));
  }
}
