import { Heap } from "heap-js";
import { invariant } from "./invariant.js";

/** The order of work within one instant. */
export const Phase = {
  actions: 0,
  controllers: 1,
  scheduler: 2,
  containers: 3,
  traffic: 4,
  kernel: 5,
  kubelet: 6,
  observation: 7,
} as const;
export type Phase = (typeof Phase)[keyof typeof Phase];

interface Entry {
  readonly timeMs: number;
  readonly phase: Phase;
  readonly rank: number;
  readonly sequence: number;
  /** How many pieces of work in this instant led to this one, each queueing the next. */
  readonly depth: number;
  readonly work: () => void;
}

function earlierFirst(a: Entry, b: Entry): number {
  return a.timeMs - b.timeMs || a.phase - b.phase || a.rank - b.rank || a.sequence - b.sequence;
}

/** A chain of work in one instant may take a step for each pod of the largest cluster. A longer one is a loop. */
const MAX_DEPTH = 1_000_000;

/** The clock and the work that is due. Work runs in order of time, phase, rank and then of being queued. */
export class Queue {
  private readonly agenda = new Heap<Entry>(earlierFirst);
  /** If present, it is earlier than all of the agenda. Periodic work is often the very next, and then skips the heap. */
  private first: Entry | undefined = undefined;
  private sequence = 0;
  private depth = 0;
  private phase: number = Phase.actions;
  private timeMs: number;

  constructor(
    startMs: number,
    readonly endMs: number,
    readonly tickMs: number,
  ) {
    this.timeMs = startMs;
  }

  get nowMs(): number {
    return this.timeMs;
  }

  /** Work for a phase already past runs 1 ms later, so that the clock never stalls. */
  soonest(phase: Phase): number {
    return phase < this.phase ? this.timeMs + 1 : this.timeMs;
  }

  /** The first tick at or after this time. Ticks fall on multiples of the tick from 0. */
  tickFrom(timeMs: number): number {
    return Math.ceil(timeMs / this.tickMs) * this.tickMs + 0;
  }

  /** `rank` orders work whose moment of queueing must not matter, such as one node's against another's. */
  at(timeMs: number, phase: Phase, work: () => void, rank: number = 0): void {
    const dueMs = Math.max(timeMs, this.soonest(phase));
    if (dueMs > this.endMs) return;
    const depth = dueMs === this.timeMs ? this.depth + 1 : 0;
    invariant(depth <= MAX_DEPTH, "the work of one instant comes to an end");
    const entry = { timeMs: dueMs, phase, rank, sequence: this.sequence++, depth, work };
    const next = this.next();
    if (next !== undefined && earlierFirst(next, entry) < 0) this.agenda.push(entry);
    else {
      if (this.first !== undefined) this.agenda.push(this.first);
      this.first = entry;
    }
  }

  after(delayMs: number, phase: Phase, work: () => void): void {
    this.at(this.timeMs + delayMs, phase, work);
  }

  /** Runs everything due up to and including this time. */
  advance(untilMs: number): void {
    for (let next = this.next(); next !== undefined && next.timeMs <= untilMs; next = this.next()) {
      if (next === this.first) this.first = undefined;
      else this.agenda.pop();
      this.timeMs = next.timeMs;
      this.phase = next.phase;
      this.depth = next.depth;
      next.work();
    }
    if (untilMs >= this.timeMs) {
      this.timeMs = untilMs;
      this.phase = Phase.observation;
    }
  }

  private next(): Entry | undefined {
    return this.first ?? this.agenda.peek();
  }
}
