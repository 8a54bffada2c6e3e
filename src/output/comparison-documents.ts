import { longestJoinedGapMs } from "../scenario/measurements/combine.js";
import type { Trace } from "../scenario/measurements/series.js";
import type { Comparison } from "../studies/compare/compare.js";
import { type ComparisonRow, errorMsOf, isDifference } from "../studies/compare/comparison.js";
import { formatDuration } from "../units/duration.js";
import { qualified } from "../units/wording.js";
import { type Origin, runProvenance } from "./account/provenance.js";
import {
  comparisonTone,
  coverageText,
  differenceText,
  memoryErrorText,
  realTimeText,
  timeErrorText,
  verdictText,
  victimText,
} from "./comparison-wording.js";
import type { ComparedEvent, ComparisonPageData, MemoryPoints } from "./pages/comparison-data.js";
import { inSeconds } from "./tables/comparison-table.js";

function comparedEvent(compared: ComparisonRow): ComparedEvent {
  const { realMs, realBetweenMs, simulatedMs, ...row } = compared;
  return {
    ...row,
    victim: victimText(compared),
    realBounds: realBetweenMs && realTimeText(compared),
    errorSeconds: inSeconds(errorMsOf(compared)),
    realSeconds: inSeconds(realMs),
    simulatedSeconds: inSeconds(simulatedMs),
    outcome: row.verdict === "match" ? "matched" : row.verdict === "unrecorded" ? "unchecked" : "differs",
  };
}

/** Where readings stop for a time, as while a container is dead, a gap follows the last, so that no line crosses it. */
function pointsOf(trace: Trace): MemoryPoints {
  const { timesMs, values } = trace;
  const longestGapMs = longestJoinedGapMs(trace);
  return timesMs.flatMap((timeMs, index): MemoryPoints => {
    const point = [timeMs / 1000, values[index]] as const;
    return timesMs[index + 1] - timeMs > longestGapMs ? [point, [(timeMs + 1) / 1000, null]] : [point];
  });
}

export function comparisonPageData(comparison: Comparison, origin: Origin): ComparisonPageData {
  const { plan, summary, toleranceMs, rows, memory, notes } = comparison;
  const settings = [...origin.settings, `tolerance ${formatDuration(toleranceMs)}`];
  return {
    title: plan.title,
    caseName: plan.caseName,
    tone: comparisonTone(comparison),
    verdict: verdictText(comparison),
    differences: rows.filter(isDifference).map((row) => differenceText(row, comparison)),
    provenance: runProvenance({ ...origin, settings }, [plan]),
    toleranceSeconds: toleranceMs / 1000,
    durationSeconds: plan.durationMs / 1000,
    calendar: plan.calendar,
    events: rows.map(comparedEvent),
    memory: memory.map((it) => ({
      name: qualified(it.namespace, it.workload),
      real: pointsOf(it.real),
      simulated: pointsOf(it.simulated),
      note: `Error (simulated minus real): ${memoryErrorText(it)}.`,
    })),
    notes: [...coverageText(comparison), ...timeErrorText(comparison), ...notes, ...summary.assumptions],
  };
}

/** What `compare --json` prints. Keys are public: add, never rename. */
export function comparisonJson({
  summary,
  hasMatched,
  plan,
  doubt,
  spans,
  absent,
  isOrderKnown,
  toleranceMs,
  zeroEpochMs,
  rows,
  errors,
  memory,
  notes,
}: Comparison): object {
  const seconds = (timeMs: number | undefined): number | null => inSeconds(timeMs) ?? null;
  return {
    scenario: summary.scenario,
    case: summary.case,
    seed: summary.seed,
    matched: hasMatched,
    toleranceSeconds: seconds(toleranceMs),
    align: zeroEpochMs === undefined ? null : new Date(zeroEpochMs).toISOString(),
    timeError: {
      count: errors?.count ?? 0,
      medianSeconds: seconds(errors?.median),
      worstSeconds: seconds(errors?.worst),
    },
    events: rows.map((row) => {
      const { realMs, realBetweenMs, simulatedMs, isDeath: _, ...names } = row;
      return {
        ...names,
        realSeconds: seconds(realMs),
        simulatedSeconds: seconds(simulatedMs),
        errorSeconds: seconds(errorMsOf(row)),
        realEarliestSeconds: seconds(realBetweenMs?.[0] ?? realMs),
        realLatestSeconds: seconds(realBetweenMs?.[1] ?? realMs),
      };
    }),
    memory: memory.map(({ namespace, workload, errors: bytes }) => ({
      namespace,
      workload,
      medianErrorBytes: bytes ? Math.round(bytes.median) : null,
      worstErrorBytes: bytes ? Math.round(bytes.worst) : null,
    })),
    notes,
    verdict: hasMatched ? "matched" : doubt ? "cannot-tell" : "differs",
    isOrderKnown,
    checked: spans.map(({ source, fromMs, untilMs }) => ({
      source,
      fromSeconds: seconds(Math.min(fromMs, plan.durationMs)),
      untilSeconds: seconds(Math.min(untilMs, plan.durationMs)),
      isEndAssumed: untilMs === Infinity,
    })),
    absentWorkloads: absent,
  };
}
