import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import { isDeath, type Observations, type Source } from "../../input/observations/observations.js";
import type { EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import type { Measurement } from "../../scenario/measurements/series.js";
import { isBatch } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import type { SimulationEvent } from "../../simulation/rows.js";
import { Run } from "../../simulation/run.js";
import type { Summary } from "../../simulation/summary.js";
import { formatDuration } from "../../units/duration.js";
import { sumOf } from "../../units/lists.js";
import { counted } from "../../units/wording.js";
import { Alignment, type AlignmentOptions } from "./alignment.js";
import { type ComparisonRow, type ErrorSummary, errorMsOf, isDifference, summariseErrors } from "./comparison.js";
import { type Matches, matchEvents } from "./match-events.js";
import { type MemoryComparison, SimulatedMemory } from "./memory.js";
import { RealPodMatcher, victimKeyOf } from "./real-pod-matcher.js";
import { type RealSide, realSide } from "./real-side.js";
import { RealRecord, type RecordOptions, type RecordSpan, type SimulatedOccurrence, type Survivor } from "./record.js";

/** Why files that differ from the run in nothing do not match it either. */
export type Doubt =
  /** They show none of the simulated deaths, nor just that many restarts. */
  | "no-death-shown"
  /** A simulated death came at a time, or to a workload, that they do not cover. */
  | "death-not-covered"
  /** No death matched, and they cover only a part of the run. */
  | "run-not-covered"
  /** No death matched, and tables of pods lack some that live to the end of the simulation. */
  | "pods-not-shown"
  /** No death was simulated, and a table of pods shows restarts without their cause. */
  | "restarts";

export interface CompareOptions extends AlignmentOptions, RecordOptions {
  readonly usage?: Measurement;
  readonly evictionOrder?: EvictionOrderChoice;
}

export interface Comparison {
  readonly plan: Plan;
  readonly summary: Summary;
  readonly warnings: readonly Diagnostic[];
  readonly toleranceMs: number;
  readonly zeroEpochMs?: number;
  readonly hasMatched: boolean;
  /** The files are about pods, none of which the scenario has. */
  readonly isUnrelated: boolean;
  readonly doubt?: Doubt;
  /** What each kind of file covers. */
  readonly spans: readonly RecordSpan[];
  /** The kinds of file that cover the whole run. */
  readonly wholeSources: readonly Source[];
  /** The workloads that no file shows. */
  readonly absent: readonly string[];
  /** Those of which the files lack a pod that the simulation ends with. */
  readonly lacking: readonly string[];
  readonly isOrderKnown: boolean;
  /** In order of time. */
  readonly rows: readonly ComparisonRow[];
  /** In milliseconds, over the deaths that both sides have. */
  readonly errors?: ErrorSummary;
  readonly memory: readonly MemoryComparison[];
  /** Sentences: how time 0 was chosen, and what was left out or could not be seen. */
  readonly notes: readonly string[];
}

const MOST_MEMORY_SAMPLES = 2000;

function simulate(
  plan: Plan,
  { events }: Observations,
  options: CompareOptions,
  memory?: SimulatedMemory,
): [Run, Summary, SimulatedOccurrence[]] {
  const victims = new Map(plan.workloads.map((spec) => [`${spec.namespace}/${spec.name}`, victimKeyOf(spec)]));
  const wanted = new Set(events.map(({ event }) => event));
  const simulated: SimulatedOccurrence[] = [];
  const event = (it: SimulationEvent): void => {
    if (isDeath(it.event) ? it.reason === "drain" : !wanted.has(it.event)) return;
    const key = `${it.namespace}/${it.workload}`;
    simulated.push({ ...it, timeMs: Math.round(it.timeSeconds * 1000), victim: victims.get(key) ?? key });
  };
  const run = new Run(plan, {
    listener: { event, workload: memory && ((sample) => memory.record(sample)) },
    evictionOrder: options.evictionOrder,
    sampleEveryMs: Math.ceil(plan.durationMs / MOST_MEMORY_SAMPLES / 1000) * 1000 || undefined,
    tracksPeaks: false,
  });
  return [run, run.finish(), simulated];
}

function notesOnMissingData(
  { rows, uncovered }: Matches,
  { unrecordedEnds }: RealSide,
  { sources }: Observations,
  plan: Plan,
): string[] {
  const killsIn = (all: readonly { event: string }[]): number =>
    all.filter(({ event }) => event === "OOMKilled").length;
  const unseenKills = killsIn(rows.filter(({ verdict }) => verdict === "unrecorded")) - killsIn(uncovered);
  const unknownPods = new Set(
    rows.filter((row) => row.isDeath && row.workload === "" && row.pod !== "").map(({ pod }) => pod),
  );
  const unexplained =
    sumOf(unrecordedEnds.map(({ event, count }) => (event === "OOMKilled" ? count : 0))) - unseenKills;
  const isKubectlOnly = !sources.has("notebook");
  const notes: readonly [boolean, string][] = [
    [
      isKubectlOnly && !sources.has("pods"),
      "Events do not show a container's OOM kill, nor whom a node's kernel killed. Add kubectl get pods -o json.",
    ],
    [
      isKubectlOnly && !sources.has("events"),
      "Pods time an eviction by its end, and are gone once preempted. Add kubectl get events -o json.",
    ],
    [
      sources.has("pods") && unseenKills > 0,
      `A container's status keeps only its last ends, and the real restarts leave room for the ${counted(unseenKills, "earlier simulated OOM kill")}.`,
    ],
    [
      unrecordedEnds.some(({ isFromStatus }) => !isFromStatus) && rows.some(({ verdict }) => verdict === "unrecorded"),
      "A table of pods does not say why a container last ended. Add kubectl describe pods.",
    ],
    [
      isKubectlOnly && unexplained > 0,
      `The real pods show ${counted(unexplained, "more restart")} than simulated kills explain. Their causes are no longer recorded.`,
    ],
    [unknownPods.size > 0, `The scenario has no workload for ${someOf(unknownPods)}.`],
    [
      rows.some((row) => isDifference(row) && (row.realMs ?? 0) > plan.durationMs),
      `The run ends at ${formatDuration(plan.durationMs)}, before the last real death. --duration makes it longer.`,
    ],
  ];
  return notes.filter(([holds]) => holds).map(([, note]) => note);
}

function survivorsOf({ cluster }: Run): Survivor[] {
  return [...cluster.workloads.values()].flatMap(({ spec, pods }) =>
    [...pods]
      .filter(({ phase }) => phase !== "Pending" && !isBatch(spec.kind))
      .map(({ createdMs }) => ({ victim: victimKeyOf(spec), createdMs })),
  );
}

function doubtOf(
  { rows, uncovered }: Matches,
  { unrecordedEnds }: RealSide,
  record: RealRecord,
  lacking: readonly string[],
): Doubt | undefined {
  const deaths = rows.filter(({ isDeath }) => isDeath);
  if (deaths.some(isDifference)) return undefined;
  if (uncovered.length > 0) return "death-not-covered";
  if (deaths.some(({ verdict }) => verdict === "match")) return undefined;
  const restarts = sumOf(unrecordedEnds.map(({ count, isFromStatus }) => (isFromStatus ? count : 0)));
  if (deaths.length > 0 && deaths.length !== restarts) return "no-death-shown";
  if (record.wholeSources.length === 0) return "run-not-covered";
  if (lacking.length > 0) return "pods-not-shown";
  const isFromTables = restarts === 0 && unrecordedEnds.some(({ event }) => event === "OOMKilled");
  return isFromTables ? "restarts" : undefined;
}

/** Runs a plan, and holds its evictions, OOM kills and preemptions against those of a real cluster. */
export function compare(plan: Plan, observations: Observations, options: CompareOptions): Comparison {
  const { toleranceMs, usage } = options;
  const { sightings, events, sources } = observations;
  const matcher = new RealPodMatcher(plan.workloads, [...sightings, ...events]);
  const alignment = new Alignment(plan, observations, matcher, options);
  const { zeroEpochMs } = alignment;
  const real = realSide(plan, observations, matcher, alignment, toleranceMs);
  const memory = usage && new SimulatedMemory(plan, usage, alignment, matcher.ignoresNamespaces);
  const [run, summary, simulated] = simulate(plan, observations, options, memory);
  const containers = new Map(
    plan.workloads.map((spec) => [victimKeyOf(spec), new Set(spec.template.containers.map(({ name }) => name))]),
  );
  const record = new RealRecord(plan, observations, matcher, alignment, options);
  const matches = matchEvents(real, simulated, containers, { sources, toleranceMs, alignment, record });
  const { rows, isOrderKnown } = matches;
  const isUnrelated = !matcher.matchesAnyPod && (sightings.length + events.length > 0 || !sources.has("notebook"));
  const lacking = record.lacking(survivorsOf(run));
  const doubt = isUnrelated ? undefined : doubtOf(matches, real, record, lacking);
  const nameOf = (victim: string): string => victim.replace(/^default\//, "");
  return {
    plan,
    summary,
    warnings: run.warnings,
    toleranceMs,
    zeroEpochMs,
    hasMatched: !isUnrelated && doubt === undefined && !rows.some(isDifference),
    isUnrelated,
    doubt,
    spans: record.spans,
    wholeSources: record.wholeSources,
    absent: Array.from(record.absent, nameOf),
    lacking: lacking.map(nameOf),
    isOrderKnown,
    rows,
    errors: summariseErrors(rows.flatMap((row) => (row.isDeath ? (errorMsOf(row) ?? []) : []))),
    memory: memory?.results() ?? [],
    notes: [
      ...alignment.notes,
      ...(matcher.ignoresNamespaces
        ? ["The real pods are in other namespaces than the scenario's, and were matched by name alone."]
        : []),
      ...real.notes,
      ...notesOnMissingData(matches, real, observations, plan),
      ...(memory?.notes ?? []),
    ],
  };
}
