import { isDeath, type Source } from "../../input/observations/observations.js";
import { groupedBy } from "../../units/lists.js";
import type { Alignment } from "./alignment.js";
import { type ComparisonRow, errorMsOf, type MatchVerdict, type Occurrence } from "./comparison.js";
import { pairByTime } from "./pairing.js";
import type { RealSide, UnrecordedEnds } from "./real-side.js";
import type { RealRecord, SimulatedOccurrence } from "./record.js";

export interface MatchOptions {
  readonly sources: ReadonlySet<Source>;
  readonly toleranceMs: number;
  readonly alignment: Alignment;
  readonly record: RealRecord;
}

export interface Matches {
  /** In order of time. */
  readonly rows: readonly ComparisonRow[];
  /** False if the bounds of two real deaths overlap, and nothing else shows which came first. */
  readonly isOrderKnown: boolean;
  /** The simulated deaths that such files would show, had they covered that time and that workload. */
  readonly uncovered: readonly SimulatedOccurrence[];
}

/** A row, and the real event that it was made from. */
interface Match {
  row: ComparisonRow;
  readonly real?: Occurrence;
}

/** Returns a function that uses up one real end of unknown cause for a simulated death, or says that none is left. */
function unrecordedEndTaker(
  unrecorded: readonly UnrecordedEnds[],
  toleranceMs: number,
): (death: SimulatedOccurrence) => boolean {
  const open = unrecorded.map((it) => ({ ...it })).sort((a, b) => a.beforeMs - b.beforeMs || 0);
  const byVictim = groupedBy(open, ({ event, victim }) => `${event} ${victim}`);
  return ({ event, victim, timeMs }) => {
    const ends = byVictim.get(`${event} ${victim}`)?.find((it) => it.count > 0 && timeMs <= it.beforeMs + toleranceMs);
    if (ends !== undefined) ends.count--;
    return ends !== undefined;
  };
}

function rowOf(
  named: Occurrence,
  real: Occurrence | undefined,
  simulated: Occurrence | undefined,
  verdict: MatchVerdict,
): Match {
  const { event, namespace, workload, pod, container } = named;
  const names = { namespace, workload, pod: real?.pod || pod, container: real?.container || container };
  const times = { realMs: real?.timeMs, realBetweenMs: real?.betweenMs, simulatedMs: simulated?.timeMs };
  return { real, row: { event, ...names, ...times, verdict, isDeath: isDeath(event) } };
}

/** Deaths that are stamped with the same second have no order. */
function precedes({ real: first }: Match, { real: second }: Match, alignment: Alignment): boolean {
  if (first === undefined || second === undefined) return false;
  if ((first.betweenMs?.[1] ?? first.timeMs) < (second.betweenMs?.[0] ?? second.timeMs)) return true;
  return (
    first.instant !== undefined && second.instant !== undefined && alignment.precedes(first.instant, second.instant)
  );
}

/** Marks each death that was simulated before one which really came earlier. Returns whether the real order is known. */
function checkOrder(matches: readonly Match[], alignment: Alignment): boolean {
  const latestOf = ({ row }: Match): number => row.realBetweenMs?.[1] ?? row.realMs ?? 0;
  const deaths = matches
    .filter(({ row }) => row.isDeath && row.realMs !== undefined && row.simulatedMs !== undefined)
    .sort((a, b) => latestOf(a) - latestOf(b) || (precedes(a, b, alignment) ? -1 : Number(precedes(b, a, alignment))));
  let latestSimulatedMs = -Infinity;
  for (const [index, death] of deaths.entries()) {
    const { simulatedMs = 0 } = death.row;
    const isOvertaken = (other: Match): boolean =>
      (other.row.simulatedMs ?? 0) > simulatedMs && precedes(other, death, alignment);
    if (simulatedMs < latestSimulatedMs && deaths.slice(0, index).findLast(isOvertaken))
      death.row = { ...death.row, verdict: "out-of-order" };
    latestSimulatedMs = Math.max(latestSimulatedMs, simulatedMs);
  }
  const isUnordered = (before: Match, death: Match): boolean =>
    before.real?.victim !== death.real?.victim &&
    (before.row.realBetweenMs ?? death.row.realBetweenMs) !== undefined &&
    !precedes(before, death, alignment);
  return !deaths.some((death, index) => index > 0 && isUnordered(deaths[index - 1], death));
}

/** Containers are told apart only where both sides use the same names, since a scenario need not name them. */
function keyMaker(
  real: readonly Occurrence[],
  containers: ReadonlyMap<string, ReadonlySet<string>>,
): (it: Occurrence) => string {
  const kills = real.filter(({ event }) => event === "OOMKilled");
  const vague = new Set(
    kills.filter(({ victim, container }) => !containers.get(victim)?.has(container)).map(({ victim }) => victim),
  );
  return ({ event, victim, container }) =>
    `${event} ${victim} ${event === "OOMKilled" && !vague.has(victim) ? container : ""}`;
}

/** Pairs real events with simulated ones, and gives each pair a verdict. `containers` are the scenario's, by victim. */
export function matchEvents(
  { occurrences, unrecordedEnds }: RealSide,
  simulated: readonly SimulatedOccurrence[],
  containers: ReadonlyMap<string, ReadonlySet<string>>,
  { sources, toleranceMs, alignment, record }: MatchOptions,
): Matches {
  const keyOf = keyMaker(occurrences, containers);
  const takeUnrecordedEnd = unrecordedEndTaker(unrecordedEnds, toleranceMs);
  const namesVictims = sources.has("pods") || sources.has("notebook");
  const reals = groupedBy(occurrences, keyOf);
  const simulations = groupedBy(simulated, (it) =>
    !namesVictims && it.event === "OOMKilled" && it.reason === "node"
      ? keyOf({ ...it, victim: "", container: "" })
      : keyOf(it),
  );
  const pairs = [...new Set([...reals.keys(), ...simulations.keys()])].flatMap((key) =>
    pairByTime(reals.get(key) ?? [], simulations.get(key) ?? []),
  );
  const uncovered: SimulatedOccurrence[] = [];
  const matches = pairs.flatMap(([real, counterpart]): Match | [] => {
    if (counterpart === undefined) return rowOf(real, real, undefined, "only-real");
    if (real === undefined) {
      if (!isDeath(counterpart.event)) return [];
      const isExplained = !record.hasKindOf(counterpart) || takeUnrecordedEnd(counterpart);
      const isUncovered = !isExplained && !record.covers(counterpart);
      if (isUncovered) uncovered.push(counterpart);
      return rowOf(counterpart, undefined, counterpart, isExplained || isUncovered ? "unrecorded" : "only-simulated");
    }
    const match = rowOf(counterpart, real, counterpart, "match");
    const errorMs = errorMsOf(match.row) ?? 0;
    return Math.abs(errorMs) <= toleranceMs
      ? match
      : rowOf(counterpart, real, counterpart, errorMs < 0 ? "early" : "late");
  });
  const isOrderKnown = checkOrder(matches, alignment);
  const rows = matches.map(({ row }) => row);
  const timeOf = ({ realMs, simulatedMs }: ComparisonRow): number => realMs ?? simulatedMs ?? 0;
  rows.sort((a, b) => timeOf(a) - timeOf(b) || (a.simulatedMs ?? 0) - (b.simulatedMs ?? 0));
  return { rows, isOrderKnown, uncovered };
}
