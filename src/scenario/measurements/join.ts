import type { Span } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import { counted } from "../../units/wording.js";
import type { WorkloadSpec } from "../objects/workload.js";
import { PodNames, type PodOwner } from "./pod-names.js";
import type { MeasuredResource, MeasuredSeries, MeasuredTarget, Trace } from "./series.js";

/** One real pod's series of one resource, by container. The whole pod's are under `WHOLE_POD`. */
export type PodTraces = Map<string, Trace[]>;
export const WHOLE_POD = "";

/** An owner's series, by resource and then by the real pod's name. */
export type OwnerTraces = Record<MeasuredResource, Map<string, PodTraces>>;

export interface SeriesMatches {
  readonly matched: ReadonlyMap<PodOwner, OwnerTraces>;
  /** The labels of the series that belong to no workload. */
  readonly unmatched: ReadonlySet<string>;
  readonly ambiguous: ReadonlyMap<string, readonly PodOwner[]>;
}

function hasContainer({ workloads }: PodOwner, name: string | undefined): boolean {
  return name === undefined || workloads[0].template.containers.some((container) => container.name === name);
}

/** The first reading of a series' name that fits some workload, with all the workloads that it fits. */
export function locate(
  subjects: readonly MeasuredTarget[],
  names: PodNames,
): [MeasuredTarget, readonly PodOwner[]] | undefined {
  for (const target of subjects) {
    const owners = names.ownersOf(target.pod, target.namespace).filter((it) => hasContainer(it, target.container));
    if (owners.length > 0) return [target, owners];
  }
  return undefined;
}

function getOrInsert<K, V>(map: Map<K, V>, key: K, blank: V): V {
  if (!map.has(key)) map.set(key, blank);
  return map.get(key) ?? blank;
}

/** Sorts series by the workload, pod and container that they measure. */
export function joinSeries(series: readonly MeasuredSeries[], workloads: readonly WorkloadSpec[]): SeriesMatches {
  const names = new PodNames(workloads);
  const matched = new Map<PodOwner, OwnerTraces>();
  const unmatched = new Set<string>();
  const ambiguous = new Map<string, readonly PodOwner[]>();
  for (const { label, subjects, resource, trace } of series) {
    const [target, owners = []] = locate(subjects, names) ?? [];
    if (!target) unmatched.add(label);
    else if (owners.length > 1) ambiguous.set(label, owners);
    else {
      const pods = getOrInsert(matched, owners[0], { cpu: new Map(), memory: new Map() })[resource];
      getOrInsert<string, Trace[]>(getOrInsert(pods, target.pod, new Map()), target.container ?? WHOLE_POD, []).push(
        trace,
      );
    }
  }
  return { matched, unmatched, ambiguous };
}

const MOST_REPORTED = 5;

/** Reports the series that found no single owner, and returns the same for the summary. */
export function reportUnmatched(
  { matched, unmatched, ambiguous }: SeriesMatches,
  file: string,
  span: Span,
  report: Report,
): string[] {
  for (const [label, owners] of [...ambiguous].slice(0, MOST_REPORTED)) {
    const names = owners.map(({ kind, namespace, workloads }) => `${kind} ${namespace}/${workloads[0].name}`);
    const advice = "Measure with namespaces, as kubectl top pods -A does, or omit all but one.";
    report.error("ambiguous-name", `"${label}" in ${file} fits several workloads: ${someOf(names)}.`, span, advice);
  }
  if (unmatched.size === 0) return [];
  const note = `${file}: ${counted(unmatched.size, "series", "series")} matched no workload or container: ${someOf(unmatched)}.`;
  const advice = "Import the workloads that were measured, and check that their namespaces are the same.";
  report.warn("measured-unmatched", note, span, matched.size === 0 ? advice : undefined);
  return [note];
}
