import type { RankingRows, SimulationEvent } from "../../../simulation/rows.js";
import type { Fall } from "../../story/falls.js";
import { qualified } from "../../wording.js";
import type { CandidateEntry, EventEntry, FallEntry } from "../page-data.js";
import { asManyAsFit } from "./room.js";

const MOST_OF_A_KIND = 3000;
const MOST_FALLS = 5000;
const LONGEST_MESSAGE = 500;
const CANDIDATES = { early: 30, later: 4, earlyFalls: 100 };

interface Turn<Entry> {
  readonly entry: Entry;
  /** Its place among its own kind, and among all. */
  readonly turn: number;
  readonly sequence: number;
}

/** Kinds take turns at the room, so that a flood of one does not crowd out a rare one. Returned in order of time. */
function fairShare<Entry>(kept: readonly Turn<Entry>[], bytes: number): Entry[] {
  const byTurn = kept.toSorted((a, b) => a.turn - b.turn);
  const { length } = asManyAsFit(byTurn, bytes, ({ entry }) => entry);
  return byTurn
    .slice(0, length)
    .sort((a, b) => a.sequence - b.sequence)
    .map(({ entry }) => entry);
}

function takeTurn(turns: Map<string, number>, kind: string): number {
  const turn = turns.get(kind) ?? 0;
  turns.set(kind, turn + 1);
  return turn;
}

function nameOf({
  namespace,
  workload,
  pod,
  container,
}: Pick<SimulationEvent, "namespace" | "workload" | "pod" | "container">): string {
  const name = pod || workload;
  return `${name && qualified(namespace, name)}${container && container !== workload ? ` (${container})` : ""}`;
}

function rankingEntryOf({ candidates, unit }: RankingRows, most: number): FallEntry["ranking"] {
  const chosenRank = candidates.findIndex(({ isChosen }) => isChosen) + 1;
  const entries = candidates.flatMap((candidate, index): CandidateEntry[] => {
    const { qos, priority, usage, request, score, isChosen } = candidate;
    return index < most || isChosen ? [[index + 1, nameOf(candidate), qos, priority, usage, request, score]] : [];
  });
  return { unit, size: candidates.length, chosenRank, candidates: entries };
}

/** The events and the deaths that a page lists, in bounded room. */
export class EventRecorder {
  eventCount = 0;
  fallCount = 0;
  private readonly keptEvents: Turn<EventEntry>[] = [];
  private readonly keptFalls: Turn<FallEntry>[] = [];
  private readonly eventTurns = new Map<string, number>();
  private readonly fallTurns = new Map<string, number>();

  addEvent(event: SimulationEvent): void {
    const [turn, sequence] = [takeTurn(this.eventTurns, event.event), this.eventCount++];
    if (turn >= MOST_OF_A_KIND) return;
    const message =
      event.message.length > LONGEST_MESSAGE ? `${event.message.slice(0, LONGEST_MESSAGE)}…` : event.message;
    const entry = [event.timeSeconds, event.event, event.reason, nameOf(event), event.node, message] as const;
    this.keptEvents.push({ entry, turn, sequence });
  }

  addFall({ kind, event, ranking, groupKey, why }: Fall): void {
    const [turn, sequence] = [takeTurn(this.fallTurns, groupKey), this.fallCount++];
    if (this.keptFalls.length >= (turn === 0 ? 2 * MOST_FALLS : MOST_FALLS)) return;
    const most = sequence < CANDIDATES.earlyFalls ? CANDIDATES.early : CANDIDATES.later;
    const told = { seconds: event.timeSeconds, kind, who: nameOf(event), node: event.node, why: why() };
    this.keptFalls.push({ entry: { ...told, ranking: ranking && rankingEntryOf(ranking, most) }, turn, sequence });
  }

  events(bytes: number): EventEntry[] {
    return fairShare(this.keptEvents, bytes);
  }

  falls(bytes: number): FallEntry[] {
    return fairShare(this.keptFalls, bytes);
  }
}
