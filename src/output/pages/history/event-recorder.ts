import type { RankingRows, SimulationEvent } from "../../../simulation/rows.js";
import { qualified } from "../../../units/wording.js";
import type { Disruption } from "../../account/disruptions.js";
import type { CandidateEntry, DisruptionEntry, EventEntry } from "../page-data.js";
import { type Subject, subjectText } from "../subject.js";
import { asManyAsFit } from "./byte-budget.js";

/** Nobody knows yet whose start-up will matter, so every event is kept until there are this many. */
const MOST_OF_ANY_KIND = 30_000;
const MOST_OF_A_KIND = 3000;
const MOST_DISRUPTIONS = 5000;
const LONGEST_MESSAGE = 500;
/** A workload that had a death gets this many rows for each row of the others, which are mostly start-up. */
const SHARE_OF_TROUBLED = 20;
const CANDIDATES = { early: 30, later: 4, earlyDisruptions: 100 };

interface Numbered<Entry> {
  readonly entry: Entry;
  /** The entry's index among those of its kind. `sequence` is its index among all. */
  readonly turn: number;
  readonly sequence: number;
}

/** Takes entries round-robin by kind until the bytes are spent, so that a common kind cannot crowd out a rare one. */
function evenlyByKind<Entry>(kept: readonly Numbered<Entry>[], bytes: number): Entry[] {
  const byTurn = kept.toSorted((a, b) => a.turn - b.turn);
  const { length } = asManyAsFit(byTurn, bytes, ({ entry }) => entry);
  return byTurn
    .slice(0, length)
    .sort((a, b) => a.sequence - b.sequence)
    .map(({ entry }) => entry);
}

function nextNumber(turns: Map<string, number>, kind: string): number {
  const turn = turns.get(kind) ?? 0;
  turns.set(kind, turn + 1);
  return turn;
}

function subjectOf(named: Pick<SimulationEvent, "namespace" | "workload" | "pod" | "container">): Subject {
  return [named.namespace === "default" ? "" : named.namespace, named.workload, named.pod, named.container];
}

function rankingEntryOf({ candidates, unit }: RankingRows, most: number): NonNullable<DisruptionEntry["ranking"]> {
  const chosenRank = candidates.findIndex(({ isChosen }) => isChosen) + 1;
  const entries = candidates.flatMap((candidate, index): CandidateEntry[] => {
    const { qos, priority, usage, request, score, isChosen } = candidate;
    if (index >= most && !isChosen) return [];
    return [[index + 1, subjectText(subjectOf(candidate)), qos, priority, usage, request, score]];
  });
  return { unit, size: candidates.length, chosenRank, candidates: entries };
}

function chartOfEviction({ reason }: SimulationEvent): DisruptionEntry["chart"] {
  if (/memory/i.test(reason)) return undefined;
  return /^(node|image)fs\.available$/.test(reason) ? "disk" : "none";
}

/** The events and the deaths that a page lists, in bounded memory. */
export class EventRecorder {
  eventCount = 0;
  disruptionCount = 0;
  private readonly keptEvents: EventEntry[] = [];
  private readonly keptDisruptions: Numbered<DisruptionEntry>[] = [];
  private readonly eventCounts = new Map<string, number>();
  private readonly disruptionCounts = new Map<string, number>();
  /** The workloads that have had a death. */
  private readonly troubled = new Set<string>();

  addEvent(event: SimulationEvent): void {
    const isTroubled = this.troubled.has(qualified(event.namespace, event.workload));
    this.eventCount++;
    const turn = nextNumber(this.eventCounts, `${event.event} ${isTroubled}`);
    if (turn >= MOST_OF_A_KIND && this.eventCount > MOST_OF_ANY_KIND) return;
    const message =
      event.message.length > LONGEST_MESSAGE ? `${event.message.slice(0, LONGEST_MESSAGE)}…` : event.message;
    this.keptEvents.push([event.timeSeconds, event.event, event.reason, subjectOf(event), event.node, message]);
  }

  addDisruption({ kind, event, ranking, order, groupKey, why }: Disruption): void {
    this.troubled.add(qualified(event.namespace, event.workload));
    const turn = nextNumber(this.disruptionCounts, groupKey);
    const sequence = this.disruptionCount++;
    if (this.keptDisruptions.length >= (turn === 0 ? 2 * MOST_DISRUPTIONS : MOST_DISRUPTIONS)) return;
    const most = sequence < CANDIDATES.earlyDisruptions ? CANDIDATES.early : CANDIDATES.later;
    const chart = kind === "evicted" ? chartOfEviction(event) : undefined;
    const told = { seconds: event.timeSeconds, kind, who: subjectOf(event), node: event.node, why: why(), chart };
    this.keptDisruptions.push({
      entry: { ...told, ranking: ranking && { ...rankingEntryOf(ranking, most), order } },
      turn,
      sequence,
    });
  }

  events(bytes: number): EventEntry[] {
    const turns = new Map<string, number>();
    const numbered = this.keptEvents.map((entry, sequence) => {
      const [, event, , [namespace, workload]] = entry;
      const isCalm = workload !== "" && !this.troubled.has(qualified(namespace, workload));
      return { entry, sequence, turn: nextNumber(turns, `${event} ${isCalm}`) * (isCalm ? SHARE_OF_TROUBLED : 1) };
    });
    return evenlyByKind(numbered, bytes);
  }

  disruptions(bytes: number): DisruptionEntry[] {
    return evenlyByKind(this.keptDisruptions, bytes);
  }
}
