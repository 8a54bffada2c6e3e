import { someOf } from "../diagnostics/phrases.js";
import type { Comparison, Doubt } from "../studies/compare/compare.js";
import {
  type ComparisonRow,
  errorMsOf,
  isDifference,
  type MatchVerdict,
  uncertaintyMsOf,
} from "../studies/compare/comparison.js";
import type { MemoryComparison } from "../studies/compare/memory.js";
import { formatDuration } from "../units/duration.js";
import { groupedBy } from "../units/lists.js";
import { counted, memory, qualified } from "../units/wording.js";
import type { Tone } from "./account/verdict.js";

const VERBS = new Map([
  ["Evicted", "evicted"],
  ["OOMKilled", "OOM-killed"],
  ["Preempted", "preempted"],
]);

/** To a tenth of a second, which is finer than any real time is known. */
export function roundedTime(timeMs: number): string {
  return formatDuration(Math.round(timeMs / 100) * 100).replace(/^(-?)(\d)00ms$/, "$10.$2s");
}

/** The real time, or its bounds to the second. */
export function realTimeText({ realMs = 0, realBetweenMs }: ComparisonRow): string {
  if (realBetweenMs === undefined) return roundedTime(realMs);
  const [earliest, latest] = realBetweenMs.map((timeMs) =>
    Number.isFinite(timeMs) ? formatDuration(Math.round(timeMs / 1000) * 1000) : undefined,
  );
  if (earliest === undefined || latest === undefined) return earliest ? `after ${earliest}` : `before ${latest}`;
  return `${earliest} to ${latest}`;
}

export function signed(value: number, text: (size: number) => string): string {
  return `${value < 0 ? "-" : "+"}${text(Math.abs(value))}`;
}

export function victimText({ namespace, workload, pod, container }: ComparisonRow): string {
  const name = pod || workload;
  if (name === "") return "a process on a node";
  return `${qualified(namespace, name)}${container === "" || container === workload ? "" : ` (${container})`}`;
}

function overtaken({ realMs = 0, simulatedMs = 0 }: ComparisonRow, rows: readonly ComparisonRow[]): string {
  const other = rows.find(
    (it) => it.isDeath && (it.realMs ?? Infinity) <= realMs && (it.simulatedMs ?? -Infinity) > simulatedMs,
  );
  return other ? victimText(other) : "another";
}

/** A sentence on one row that differs. */
export function differenceText(row: ComparisonRow, { rows, toleranceMs }: Comparison): string {
  const { simulatedMs = 0, verdict } = row;
  const when = realTimeText(row)
    .replace(/^(\S+) to /, "between $1 and ")
    .replace(/^(?=[\d-])/, "at ");
  const fell = `${victimText(row)} was ${VERBS.get(row.event)}`;
  if (verdict === "only-real") return `${fell} ${when} on the real cluster, but not in the simulation.`;
  if (verdict === "only-simulated")
    return `${fell} at ${roundedTime(simulatedMs)} in the simulation, but not on the real cluster.`;
  if (verdict === "out-of-order")
    return `${fell} after ${overtaken(row, rows)} fell on the real cluster, but before it in the simulation.`;
  const gap = `${row.realBetweenMs ? "at least " : ""}${roundedTime(Math.abs(errorMsOf(row) ?? 0))} ${verdict === "early" ? "earlier" : "later"}`;
  return `${fell} ${gap} in the simulation than on the real cluster, and the tolerance is ${formatDuration(toleranceMs)}.`;
}

/** What a match does not rest on, because the files do not show it. */
function limitsOf(matched: readonly ComparisonRow[], { rows, isOrderKnown }: Comparison): string[] {
  const widths = matched.map(uncertaintyMsOf);
  const untimed = widths.filter((widthMs) => widthMs === Infinity).length;
  const widestMs = widths.reduce((most, widthMs) => (widthMs < Infinity ? Math.max(most, widthMs) : most), 0);
  const unrecorded = rows.filter(({ verdict }) => verdict === "unrecorded").length;
  return [
    widestMs > 0 && `The real times are known only to within ${formatDuration(Math.ceil(widestMs / 1000) * 1000)}.`,
    untimed > 0 && `The files do not show the time of ${counted(untimed, "death")}.`,
    !isOrderKnown && "The files do not show the order of every death.",
    unrecorded > 0 && `${counted(unrecorded, "simulated death")} could not be checked.`,
  ].filter((sentence) => sentence !== false);
}

export function comparisonTone({ hasMatched, doubt }: Comparison): Tone {
  if (hasMatched) return "good";
  return doubt === undefined ? "bad" : "unsure";
}

function wholeSeconds(timeMs: number): string {
  return formatDuration(Math.round(timeMs / 1000) * 1000);
}

/** What part of the run was checked, and how to check more. */
export function coverageText({ plan: { durationMs }, spans, wholeSources, absent, isUnrelated }: Comparison): string[] {
  if (isUnrelated) return [];
  const run = `the run's ${formatDuration(durationMs)}`;
  const parts = groupedBy(spans, ({ fromMs, untilMs }) => {
    const range = `${wholeSeconds(Math.min(fromMs, durationMs))} to ${wholeSeconds(Math.min(untilMs, durationMs))}`;
    return untilMs === Infinity ? `${range}, if saved after that` : range;
  });
  const ranges = Array.from(parts, ([range, alike]) =>
    parts.size === 1 ? range : `${range} (${alike.map(({ source }) => source).join(", ")})`,
  );
  const isShort = spans.some(({ source, untilMs }) => untilMs < durationMs && !wholeSources.includes(source));
  const advice = [
    spans.some(({ fromMs }) => fromMs > 0) && "Events expire after an hour.",
    spans.some(({ untilMs }) => untilMs === Infinity) && "If the files end sooner, say when with --until.",
    isShort && "If a watch ran on, say how long with --until.",
    absent.length > 0 && `The files do not show ${someOf(absent)}.`,
  ].filter((sentence) => sentence !== false);
  return [[`Checked, of ${run}: ${ranges.join("; ")}.`, ...advice].join(" ")];
}

function doubtText(doubt: Doubt, { rows, spans, lacking }: Comparison): string {
  const count = (wanted: MatchVerdict): number => rows.filter((row) => row.isDeath && row.verdict === wanted).length;
  const unchecked = `${counted(count("unrecorded"), "simulated death")} could not be checked`;
  if (doubt === "no-death-shown") return `${unchecked}, and there is no other.`;
  if (doubt === "restarts") return "no pod died in the simulation, but real ones restarted. Add kubectl describe pods.";
  if (doubt === "pods-not-shown")
    return `nothing differs, but a pod of ${someOf(lacking)} never started, is missing or was replaced, perhaps after a preemption. Add kubectl get events.`;
  if (doubt === "death-not-covered") {
    const matched = count("match") > 0 ? `${counted(count("match"), "death")} matched, but ` : "";
    return `${matched}${unchecked}, since the files cover only a part of the run.`;
  }
  const untilMs = Math.max(...spans.map((span) => (span.fromMs > 0 ? 0 : span.untilMs)));
  const advice = untilMs >= 1000 ? ` --duration ${wholeSeconds(untilMs)} compares that part alone.` : "";
  return `nothing differs, but the files cover only a part of the run.${advice}`;
}

function calmText({ wholeSources }: Comparison): string {
  return wholeSources.every((source) => source === "events")
    ? "no pod was evicted or preempted on either side. OOM kills at a limit could not be checked."
    : "no pod was evicted, killed or preempted on either side.";
}

export function verdictText(comparison: Comparison): string {
  const { rows, errors, hasMatched, isUnrelated, doubt, isOrderKnown, toleranceMs } = comparison;
  const deaths = rows.filter(({ isDeath }) => isDeath);
  if (isUnrelated) return "The simulation differs: none of the real pods is in the scenario.";
  if (doubt !== undefined) return `Cannot tell: ${doubtText(doubt, comparison)}`;
  if (!hasMatched)
    return `The simulation differs from the real cluster in ${counted(rows.filter(isDifference).length, "death")}.`;
  if (deaths.length === 0) return `The simulation matches: ${calmText(comparison)}`;
  const order = isOrderKnown ? " in the same order" : "";
  const time = errors ? `, within ${formatDuration(toleranceMs)}` : "";
  const matched = deaths.filter(({ verdict }) => verdict === "match");
  if (matched.length === 0)
    return "No difference shows: the real containers restarted as often, but their statuses no longer say when or why.";
  return [`The simulation matches: the same victims${order}${time}.`, ...limitsOf(matched, comparison)].join(" ");
}

export function timeErrorText({ errors, rows }: Comparison): string[] {
  if (!errors) return [];
  const isBounded = rows.some((row) => row.realBetweenMs !== undefined && errorMsOf(row) !== undefined);
  const real = isBounded ? "the nearest possible real time" : "real";
  const figures = `median size ${roundedTime(errors.median)}, worst ${signed(errors.worst, roundedTime)}`;
  return [`Time error (simulated minus ${real}) over ${counted(errors.count, "death")}: ${figures}.`];
}

export function memoryErrorText({ errors }: MemoryComparison): string {
  if (!errors) return "it never ran on both sides at once";
  return `median size ${memory(errors.median)}, worst ${signed(errors.worst, memory)}`;
}
