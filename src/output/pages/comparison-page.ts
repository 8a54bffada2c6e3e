import { formatDuration } from "../../units/duration.js";
import { momentsOf } from "../../units/moment.js";
import { figure, inMebibytes, qualified } from "../../units/wording.js";
import { roundedTime } from "../comparison-wording.js";
import {
  card,
  folded,
  type GridColumn,
  grid,
  hint,
  sentences,
  shortfall,
  slot,
  status,
  tiles,
  timeline,
} from "./blocks.js";
import type { ComparedEvent, ComparedMemory, ComparisonPageData, MemoryPoints } from "./comparison-data.js";
import { framed } from "./frame.js";
import { asManyAsFit } from "./history/byte-budget.js";
import type { ChartLine } from "./history/cluster-recorder.js";
import { Timeline } from "./history/timeline.js";
import { type Content, html } from "./markup.js";
import type { ChartSpec, Lane } from "./page-data.js";

const MOST = { rows: 500, lanes: 16, pairs: 20_000, cells: 6000, memoryBytes: 3_000_000, differencesInSight: 8 };
const OUTCOME_TONES = { matched: "good", differs: "bad", unchecked: "unsure" } as const;
const OUTCOME_RANKS = { differs: 0, matched: 1, unchecked: 2 };

function eventGrid(label: string, events: readonly ComparedEvent[], { calendar }: ComparisonPageData): Content {
  const momentOf = momentsOf(calendar);
  const when = (seconds: number | undefined): string => {
    if (seconds === undefined) return "never";
    return calendar ? momentOf(seconds * 1000) : roundedTime(seconds * 1000);
  };
  const real = ({ outcome, realSeconds, realBounds }: ComparedEvent): string =>
    outcome === "unchecked" ? "not recorded" : (realBounds ?? when(realSeconds));
  const error = ({ errorSeconds: seconds }: ComparedEvent): string => {
    if (seconds === undefined) return "–";
    return seconds === 0 ? "none" : `${roundedTime(Math.abs(seconds) * 1000)} ${seconds > 0 ? "late" : "early"}`;
  };
  const columns: GridColumn<ComparedEvent>[] = [
    {
      heading: "Verdict",
      cellOf: ({ outcome, isDeath, verdict }) => (isDeath ? status(OUTCOME_TONES[outcome], verdict) : verdict),
    },
    { heading: "Event", cellOf: ({ event }) => event },
    { heading: "Who", isNaming: true, cellOf: ({ victim }) => victim },
    { heading: "Real", isNumeric: true, cellOf: real, sortKeyOf: ({ realSeconds }) => realSeconds ?? Number.MAX_VALUE },
    {
      heading: "Simulated",
      isNumeric: true,
      cellOf: ({ simulatedSeconds }) => when(simulatedSeconds),
      sortKeyOf: ({ simulatedSeconds }) => simulatedSeconds ?? Number.MAX_VALUE,
    },
    { heading: "Error", isNumeric: true, cellOf: error, sortKeyOf: ({ errorSeconds = 0 }) => Math.abs(errorSeconds) },
  ];
  const kept = new Set(
    events.toSorted((a, b) => OUTCOME_RANKS[a.outcome] - OUTCOME_RANKS[b.outcome]).slice(0, MOST.rows),
  );
  const rows = events.filter((event) => kept.has(event));
  return [grid(label, columns, rows), shortfall(rows.length, events.length, "rows", "comparison.csv")];
}

function laneCharts(events: readonly ComparedEvent[], title: string): ChartSpec[] {
  const pairsByLabel = new Map<string, Lane["pairs"][number][]>();
  for (const { event, namespace, workload, victim, realSeconds, simulatedSeconds, outcome } of events.slice(
    0,
    MOST.pairs,
  )) {
    const label = `${workload ? qualified(namespace, workload) : victim}: ${event}`;
    const pairs = pairsByLabel.get(label) ?? [];
    pairs.push({ real: realSeconds, simulated: simulatedSeconds, isDifference: outcome === "differs" });
    pairsByLabel.set(label, pairs);
  }
  const lanes = [...pairsByLabel].map(([label, pairs]) => ({ label, pairs }));
  const count = Math.ceil(lanes.length / MOST.lanes);
  return Array.from({ length: count }, (_, index) => ({
    title: count === 1 ? title : `${title}, part ${index + 1} of ${count}`,
    unit: "count",
    series: [],
    lanes: lanes.slice(index * MOST.lanes, (index + 1) * MOST.lanes),
  }));
}

/** A merged point keeps the peak, and a gap comes after it if any of its readings was followed by one. */
function thinned(points: MemoryPoints): { readonly curve: ChartLine; readonly isMerged: boolean } {
  const line = new Timeline<{ bytes: number; isLast: boolean }>(MOST.cells, (a, b) => ({
    bytes: Math.max(a.bytes, b.bytes),
    isLast: a.isLast || b.isLast,
  }));
  for (const [index, [seconds, bytes]] of points.entries()) {
    if (bytes !== null)
      line.add("", Math.round(seconds * 1000), () => ({ bytes, isLast: points[index + 1]?.[1] === null }));
  }
  const track = line.tracks.get("") ?? [];
  const drawn = line.seconds.flatMap((seconds, at): MemoryPoints => {
    const point = [seconds, inMebibytes(track[at]?.bytes ?? 0)] as const;
    return track[at]?.isLast ? [point, [seconds + 0.001, null]] : [point];
  });
  return { curve: { x: drawn.map(([x]) => x), y: drawn.map(([, y]) => y) }, isMerged: line.stride > 1 };
}

function memoryChart({ name, note = "", ...sides }: ComparedMemory): ChartSpec {
  const [real, simulated] = [sides.real, sides.simulated].map(thinned);
  return {
    title: name,
    note: real.isMerged || simulated.isMerged ? `${note} Samples are merged, and peaks kept.` : note,
    unit: "mebibytes",
    series: [
      { label: "Real", shape: "line", colour: 0, ...real.curve },
      { label: "Simulated", shape: "line", colour: 1, dash: "dashed", ...simulated.curve },
    ],
  };
}

function figuresOf(deaths: readonly ComparedEvent[], toleranceSeconds: number): Content {
  const count = (test: (event: ComparedEvent) => boolean): string => figure(deaths.filter(test).length);
  const errors = deaths.flatMap((event) => event.errorSeconds ?? []);
  const worstSeconds = errors.reduce((worst, seconds) => Math.max(worst, Math.abs(seconds)), 0);
  return tiles([
    ["Real deaths", count(({ realSeconds }) => realSeconds !== undefined)],
    ["Simulated deaths", count(({ simulatedSeconds }) => simulatedSeconds !== undefined)],
    ["Matched", count(({ outcome }) => outcome === "matched")],
    ["Differ", count(({ outcome }) => outcome === "differs")],
    ["Not checked", count(({ outcome }) => outcome === "unchecked")],
    ["Largest time error", errors.length === 0 ? "–" : roundedTime(worstSeconds * 1000)],
    ["Tolerance", formatDuration(toleranceSeconds * 1000)],
  ]);
}

function differencesCard({ differences }: ComparisonPageData): Content {
  const items = differences.slice(0, MOST.rows).map((text) => html`<li>${text}</li>`);
  const cut = shortfall(items.length, differences.length, "differences", "comparison.csv");
  return (
    items.length > 0 && card("Differences", [folded("sentences", items, MOST.differencesInSight), cut], "differences")
  );
}

/** Real and simulated timelines, overlaid. */
export function comparisonPage(data: ComparisonPageData, dataFiles: readonly string[] = []): string {
  const deaths = data.events.filter(({ isDeath }) => isDeath);
  const others = data.events.filter(({ isDeath }) => !isDeath);
  const memory = asManyAsFit(data.memory, MOST.memoryBytes, memoryChart);
  const lanes = [...laneCharts(deaths, "Evictions, OOM kills and preemptions"), ...laneCharts(others, "Other events")];
  const times = data.events.flatMap(({ realSeconds = 0, simulatedSeconds = 0 }) => [realSeconds, simulatedSeconds]);
  const fromSeconds = times.reduce((least, seconds) => Math.min(least, seconds), 0);
  const toSeconds = times.reduce((most, seconds) => Math.max(most, seconds), data.durationSeconds);
  const none = html`<p class="why">Neither side has an eviction, an OOM kill or a preemption.</p>`;
  const cut =
    memory.length < data.memory.length &&
    hint(`The first ${memory.length} of ${figure(data.memory.length)} are drawn.`);
  const drawnCount = Math.min(MOST.pairs, deaths.length) + Math.min(MOST.pairs, others.length);
  const lanesCut = shortfall(drawnCount, data.events.length, "events in its charts", "comparison.csv");
  return framed({
    title: data.title,
    subtitle: data.caseName,
    setting: "The simulation, held against a real cluster",
    tone: data.tone,
    verdict: data.verdict,
    dataFiles,
    provenances: [data.provenance],
    body: [
      differencesCard(data),
      card("Deaths, which decide the verdict", [
        deaths.length > 0 ? eventGrid("Deaths", deaths, data) : none,
        figuresOf(deaths, data.toleranceSeconds),
        data.notes.length > 0 && [html`<h3>Notes and assumptions</h3>`, sentences(data.notes)],
      ]),
      timeline([
        lanes.length > 0 && card("Both timelines", [slot("lanes"), lanesCut]),
        memory.length > 0 && card("Memory, real and simulated", [slot("memory"), cut]),
      ]),
      others.length > 0 && card("Other events, for information", eventGrid("Other events", others, data)),
    ],
    data: {
      time: { fromSeconds, toSeconds, calendar: data.calendar },
      groups: [
        { slot: "lanes", shown: 1, charts: lanes },
        { slot: "memory", shown: 4, charts: memory },
      ],
    },
  });
}
