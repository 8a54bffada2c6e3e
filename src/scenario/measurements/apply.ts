import type { Span } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import { formatDuration } from "../../units/duration.js";
import { sumOf } from "../../units/lists.js";
import { toMillis } from "../../units/quantity.js";
import { counted } from "../../units/wording.js";
import { withMeasured } from "../behaviour.js";
import { type Curve, combineCurves, constantCurve } from "../curves/curve.js";
import type { PoolSpec } from "../objects/node.js";
import type { Resources } from "../objects/pod.js";
import type { WorkloadSpec } from "../objects/workload.js";
import { containerTraces } from "./container-traces.js";
import { traceCurve } from "./curves.js";
import { joinSeries, locate, type PodTraces, reportUnmatched } from "./join.js";
import { type BareSeries, checkUnits } from "./plausibility.js";
import { PodNames, type PodOwner } from "./pod-names.js";
import { MEASURED_RESOURCES, type MeasuredResource, type Measurement, type Trace } from "./series.js";
import { holdsNode, withSystemUse } from "./system-use.js";

export interface MeasuredSettings {
  readonly scale?: Curve;
  readonly repeatMs?: number;
  readonly durationMs: number;
  readonly span: Span;
}

export interface AppliedMeasurement {
  readonly workloads: WorkloadSpec[];
  readonly pools: PoolSpec[];
  /** For the summary: what matched, what did not, and what was assumed. */
  readonly notes: string[];
}

/** The state of applying one file, which collects the names of workloads for which something had to be assumed. */
interface ApplyState extends MeasuredSettings {
  readonly file: string;
  readonly isOfOneNode: boolean;
  readonly divided: Set<string>;
  readonly extrapolated: Set<string>;
}

function checkLength(
  measurement: Measurement,
  { repeatMs, durationMs, span }: MeasuredSettings,
  report: Report,
): string[] {
  const { file, isSnapshot, lengthMs } = measurement;
  if (isSnapshot) return [`${file} is one instant: its usage is held for the whole run.`];
  if (lengthMs >= Math.min(durationMs, repeatMs ?? Infinity)) return [];
  const covers = `${file} covers ${formatDuration(lengthMs)}`;
  if (repeatMs !== undefined)
    return [`${covers}: its last values are held for the rest of each ${formatDuration(repeatMs)}.`];
  const advice =
    lengthMs > 0 ? `Add { repeat ${formatDuration(lengthMs)} }, or shorten the run.` : "Export a longer time.";
  report.error("trace-too-short", `${covers}, but the run lasts ${formatDuration(durationMs)}.`, span, advice);
  return [];
}

function curveOf(trace: Trace, factor: number, { scale, repeatMs, file }: ApplyState): Curve {
  const values = factor === 1 ? trace.values : trace.values.map((value) => value * factor);
  const points = { ...traceCurve({ timesMs: trace.timesMs, values }), file };
  const repeated: Curve = repeatMs === undefined ? points : { type: "repeat", curve: points, everyMs: repeatMs };
  const curve = values.length === 1 ? constantCurve(values[0]) : repeated;
  return scale ? combineCurves("*", curve, scale) : curve;
}

/** Each node's statistics show only some of a workload's pods, so the highest usage is kept for all replicas. */
function higherOf(earlier: Curve | undefined, later: Curve): Curve {
  if (earlier?.type === "perReplica" && later.type === "perReplica")
    return { ...later, curve: higherOf(earlier.curve, later.curve) };
  if (earlier?.type === "constant" && later.type === "constant") return earlier.value > later.value ? earlier : later;
  return later;
}

/** What the summed CPU of the measured pods is multiplied by. One node's statistics leave out the other nodes' pods. */
function cpuFactor(workload: WorkloadSpec, podCount: number, state: ApplyState): number {
  const running = workload.firstPlacements.filter(({ wasRunningInDump }) => wasRunningInDump).length;
  if (!state.isOfOneNode || running <= podCount) return 1;
  state.extrapolated.add(workload.name);
  return running / podCount;
}

function measuredCurves(
  { workloads: [workload] }: PodOwner,
  resource: MeasuredResource,
  pods: ReadonlyMap<string, PodTraces>,
  state: ApplyState,
): Map<string, Curve> {
  // A bare pod has no replicas to share with, and a DaemonSet's work grows with its nodes.
  const isShared = resource === "cpu" && workload.kind !== "Pod" && workload.kind !== "DaemonSet";
  const aggregation = resource === "memory" ? "highest" : isShared ? "sum" : "mean";
  const { byContainer, isDivided } = containerTraces(
    pods.values(),
    workload.template.containers,
    resource,
    aggregation,
  );
  if (isDivided) state.divided.add(workload.name);
  const factor = isShared && pods.size > 0 ? cpuFactor(workload, pods.size, state) : 1;
  const curves = [...byContainer].map(([name, trace]): [string, Curve] => {
    const curve = curveOf(trace, factor, state);
    return [name, isShared ? { type: "perReplica", curve } : curve];
  });
  return new Map(curves);
}

function withCurves(
  workload: WorkloadSpec,
  resource: MeasuredResource,
  curves: ReadonlyMap<string, Curve>,
  keepsHigher: boolean,
): WorkloadSpec {
  const containers = workload.template.containers.map((container) => {
    const curve = curves.get(container.name);
    const { measured } = container.behaviour;
    if (!curve) return container;
    const kept = keepsHigher ? higherOf(measured[resource], curve) : curve;
    return { ...container, behaviour: withMeasured(container.behaviour, resource, kept) };
  });
  return { ...workload, template: { ...workload.template, containers } };
}

function assumptionNotes(
  { file, system }: Measurement,
  { divided, extrapolated }: ApplyState,
  pools: readonly PoolSpec[],
): string[] {
  const notes: string[] = [];
  if (divided.size > 0)
    notes.push(`${file} has whole pods' figures, divided among the containers by their requests: ${someOf(divided)}.`);
  if (extrapolated.size > 0)
    notes.push(`${file} covers one node, and pods elsewhere are assumed to use as much CPU: ${someOf(extrapolated)}.`);
  if (!system) return notes;
  const outcome = pools.some((pool) => holdsNode(pool, system.node))
    ? "is its system usage, unless declared"
    : "is left out: no node has that name";
  return [...notes, `${file}: what ${system.node} used outside its pods ${outcome}.`];
}

function coresOf(resources: Resources | undefined): number | undefined {
  const quantity = resources?.get("cpu");
  return (quantity && toMillis(quantity) / 1000) || undefined;
}

function bareSeriesOf(
  { series }: Measurement,
  workloads: readonly WorkloadSpec[],
  pools: readonly PoolSpec[],
): BareSeries[] {
  const bare = series.filter(({ hasUnit }) => !hasUnit);
  if (bare.length === 0) return [];
  const names = new PodNames(workloads);
  const largestOf = ({ template, karpenter }: PoolSpec): number =>
    karpenter ? Infinity : (coresOf(template.capacity) ?? 0);
  const nodeCores = pools.reduce((most, pool) => Math.max(most, largestOf(pool)), 0) || Infinity;
  return bare.flatMap((each) => {
    const [target, [owner] = []] = locate(each.subjects, names) ?? [];
    if (!target || !owner) return each.resource === "memory" ? [each] : [];
    const [{ name, replicas, autoscaler, template }] = owner.workloads;
    const pods = target.pod === name ? Math.max(1, replicas, autoscaler?.maxReplicas ?? 0) : 1;
    const measured = template.containers.filter((container) => container.name === (target.container ?? container.name));
    const limitCores = pods * sumOf(measured.map(({ limits }) => coresOf(limits) ?? Infinity));
    return [{ ...each, machineCores: pods * nodeCores, limitCores }];
  });
}

function unitAdvice(example: string): string {
  const factor = example === "m" ? "0.001" : `1${example}`;
  return `If it is in another unit, give that in the header, as in api (${example}), or add { scale ${factor} }.`;
}

/** Gives workloads, and a measured node, the usage that a file recorded for them. */
export function applyMeasurement(
  measurement: Measurement,
  options: MeasuredSettings,
  workloads: readonly WorkloadSpec[],
  pools: readonly PoolSpec[],
  report: Report,
): AppliedMeasurement {
  const { file, series, system } = measurement;
  // A scale may be what gives the values their unit.
  if (!options.scale) checkUnits(bareSeriesOf(measurement, workloads, pools), file, options.span, unitAdvice);
  const join = joinSeries(series, workloads);
  const state: ApplyState = {
    ...options,
    file: measurement.file,
    isOfOneNode: system !== undefined,
    divided: new Set(),
    extrapolated: new Set(),
  };
  const changed = new Map<WorkloadSpec, WorkloadSpec>();
  // A pod's own series come last, and so win over those of its controller's other pods.
  for (const [owner, traces] of [...join.matched].sort(
    ([a], [b]) => Number(b.isMissingController) - Number(a.isMissingController),
  )) {
    for (const resource of MEASURED_RESOURCES) {
      const curves = measuredCurves(owner, resource, traces[resource], state);
      const keepsHigher = state.isOfOneNode && owner.kind !== "Pod";
      for (const it of owner.workloads)
        changed.set(it, withCurves(changed.get(it) ?? it, resource, curves, keepsHigher));
    }
  }
  const resources = MEASURED_RESOURCES.filter((resource) => series.some((it) => it.resource === resource));
  const missed = workloads.filter((workload) => !changed.has(workload)).map(({ name }) => name);
  const gave = `${file} gave the ${resources.join(" and ").replace("cpu", "CPU")} of ${changed.size} of ${counted(workloads.length, "workload")}`;
  const notes = [
    `${gave}${missed.length > 0 ? `; it has nothing on ${someOf(missed)}` : ""}.`,
    ...reportUnmatched(join, file, options.span, report),
    ...checkLength(measurement, options, report),
    ...assumptionNotes(measurement, state, pools),
  ];
  return {
    workloads: workloads.map((workload) => changed.get(workload) ?? workload),
    pools: pools.map((pool) => (system ? withSystemUse(pool, system) : pool)),
    notes,
  };
}
