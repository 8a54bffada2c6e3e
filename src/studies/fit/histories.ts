// Sorts measured series by the workload that they belong to.
import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import type { MetricSeries } from "../../input/measurements/metric-series.js";
import { ownersOfLabels } from "../../input/measurements/series-names.js";
import { combineTraces, peakOf } from "../../scenario/measurements/combine.js";
import { locate, WHOLE_POD } from "../../scenario/measurements/join.js";
import { PodNames, type PodOwner } from "../../scenario/measurements/pod-names.js";
import type { MeasuredMetric, MeasuredTarget, Trace } from "../../scenario/measurements/series.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import { appendTo, groupedBy } from "../../units/lists.js";
import { counted } from "../../units/wording.js";

export interface OwnedSeries extends MetricSeries {
  /** Absent for a series of the whole workload. */
  readonly pod?: string;
  /** `WHOLE_POD` for a series of the whole pod. */
  readonly container: string;
}

/** All that was measured of one workload. */
export interface MeasuredHistory {
  readonly owner: PodOwner;
  readonly series: readonly OwnedSeries[];
  readonly traffic?: Trace;
  /** Whether the traffic is the one series that names no workload, and so stands for the load on all of them. */
  readonly isTrafficShared: boolean;
  readonly replicas?: Trace;
}

const MOST_REPORTED = 5;

/** On a series of traffic or replicas, `pod` may name the exporter or the proxy, so the other labels go first. */
function subjectsOf({ metric, labels, subjects }: MetricSeries): readonly MeasuredTarget[] {
  if (metric !== "traffic" && metric !== "replicas") return subjects;
  return labels ? ownersOfLabels(labels) : subjects;
}

/** A workload's own series is preferred to its pods'. Each container of a pod repeats the pod's traffic. */
function trafficOf(series: readonly OwnedSeries[]): Trace | undefined {
  const all = series.filter(({ metric }) => metric === "traffic");
  const whole = all.filter(({ pod }) => pod === undefined);
  const chosen = whole.length > 0 ? whole : all;
  const own = chosen.filter(({ container, file }) => container === chosen[0].container && file === chosen[0].file);
  return own.some((trace) => peakOf(trace) > 0) ? combineTraces(own, "sum") : undefined;
}

function replicasOf(series: readonly OwnedSeries[]): Trace | undefined {
  const all = series.filter(({ metric }) => metric === "replicas");
  const rank = all.reduce((best, { meaning }) => Math.max(best, meaning.rank), -Infinity);
  const best = all.filter(({ meaning }) => meaning.rank === rank);
  return best.length === 0 ? undefined : combineTraces(best, "highest");
}

function warnOfUnmatched(unmatched: readonly MetricSeries[], report: Report): void {
  const told: readonly MeasuredMetric[] = ["cpu", "memory", "traffic"];
  const series = unmatched.filter(({ metric }) => told.includes(metric));
  for (const [file, own] of groupedBy(series, ({ file }) => file)) {
    const labels = new Set(own.map(({ label }) => label));
    const message = `${counted(labels.size, "series", "series")} matched no workload or container: ${someOf(labels)}.`;
    const advice = own.some(({ metric }) => metric === "traffic")
      ? "Traffic needs a label such as workload, app or service, whose value is the workload's name."
      : undefined;
    report.warn("measured-unmatched", message, startOf(file), advice);
  }
}

/** The histories of the workloads whose CPU or memory was measured. */
export function historiesOf(
  all: readonly MetricSeries[],
  workloads: readonly WorkloadSpec[],
  report: Report,
): MeasuredHistory[] {
  const names = new PodNames(workloads);
  const byOwner = new Map<PodOwner, OwnedSeries[]>();
  const unmatched: MetricSeries[] = [];
  for (const series of all) {
    const [target, owners = []] = locate(subjectsOf(series), names) ?? [];
    if (target === undefined) unmatched.push(series);
    else if (owners.length > 1) {
      const fitting = someOf(
        owners.map((each) => `${each.kind} ${each.namespace}/${each.workloads[0].name}`),
        MOST_REPORTED,
      );
      const message = `"${series.label}" fits several workloads: ${fitting}.`;
      fail("ambiguous-name", message, startOf(series.file), "Keep the namespace in the data, or omit all but one.");
    } else {
      const [{ kind, name }] = owners[0].workloads;
      const pod = target.pod === name && kind !== "Pod" ? undefined : target.pod;
      appendTo(byOwner, owners[0], { ...series, pod, container: target.container ?? WHOLE_POD });
    }
  }
  const traffics = all.filter(({ metric }) => metric === "traffic");
  const shared = traffics.length === 1 && unmatched.includes(traffics[0]) ? traffics[0] : undefined;
  warnOfUnmatched(
    unmatched.filter((series) => series !== shared),
    report,
  );
  return [...byOwner]
    .filter(([, series]) => series.some(({ metric }) => metric === "cpu" || metric === "memory"))
    .map(([owner, series]) => ({
      owner,
      series,
      traffic: shared ?? trafficOf(series),
      isTrafficShared: shared !== undefined,
      replicas: replicasOf(series),
    }));
}
