import type { Span } from "../../diagnostics/diagnostic.js";
import type { EventName } from "../../scenario/event-names.js";

const DEATHS = ["Evicted", "OOMKilled", "Preempted"] as const;

export function isDeath(event: EventName): boolean {
  return DEATHS.some((death) => death === event);
}

export type Source = "events" | "pods" | "notebook";

/** The clocks that all files share. Any other belongs to one file, and starts at an instant such as a pod's creation. */
export const CLOCKS = {
  epoch: "1970",
  /** Starts at the scenario's time 0. */
  start: "time 0",
  /** Starts at a midnight, in a zone that is not known. */
  day: "midnight",
  /** A notebook's `0:10:58`, which may be either of those two. */
  startOrDay: "time 0 or midnight",
} as const;

export interface Instant {
  readonly clock: string;
  readonly timeMs: number;
}

/** Says that `later` comes between `leastMs` and `mostMs` after `earlier`. It is all that an age can say. */
export interface TimeLink {
  readonly earlier: Instant;
  readonly later: Instant;
  readonly leastMs: number;
  readonly mostMs: number;
  readonly place?: Span;
}

export interface PodRef {
  /** Absent where a notebook or a table does not give it. */
  readonly namespace?: string;
  /** A pod's name or, in a notebook, a workload's. */
  readonly pod: string;
  readonly uid?: string;
}

/** Something that happened on the real cluster. */
export interface Observed extends PodRef, Instant {
  readonly event: EventName;
  readonly source: Source;
  readonly container?: string;
  /** For kubectl's text: which listing tells of it. One listing tells of each death once. */
  readonly listing?: string;
  /** The pod ended and stayed so, with this status, which names no cause. */
  readonly inferredFrom?: string;
}

/** A pod's creation, or an early event about it. */
export interface Sighting extends PodRef, Instant {
  readonly source: Source;
  readonly file: string;
  /** Differs between two pods of one name in one file, where the file can tell them apart. */
  readonly identity?: string;
}

/** A container's earlier terminations, of which its status keeps only the count. */
export interface ForgottenEnds extends PodRef {
  readonly container: string;
  readonly count: number;
  /** They all came before this, if the status gives a time. */
  readonly before?: Instant;
}

/** A `SystemOOM` event, which names a process and not a pod. Only the first and last of its repeats have a time. */
export interface NodeKills {
  /** The same for two copies of one event, which may have been saved with different counts. */
  readonly id: string;
  readonly count: number;
  readonly first: Instant;
  readonly last: Instant;
}

/** One look at the cluster. A file shows nothing that came after its last. */
export interface Look {
  readonly source: Source;
  /** Absent for objects and notebooks, which do not say when they were saved. */
  readonly printed?: Instant;
}

export interface Observations {
  /** The kinds of file given, which decide what could have been seen. */
  readonly sources: Set<Source>;
  readonly looks: Look[];
  readonly events: Observed[];
  readonly sightings: Sighting[];
  /** The pods that a listing shows to have got past Pending. */
  readonly started: PodRef[];
  readonly forgotten: ForgottenEnds[];
  readonly nodeKills: NodeKills[];
  readonly links: TimeLink[];
}

export function noObservations(): Observations {
  return {
    sources: new Set(),
    looks: [],
    events: [],
    sightings: [],
    started: [],
    forgotten: [],
    nodeKills: [],
    links: [],
  };
}

export function addLook(into: Observations, source: Source, printed?: Instant): void {
  into.sources.add(source);
  into.looks.push({ source, printed });
}

export function dated(epochMs: number): Instant {
  return { clock: CLOCKS.epoch, timeMs: epochMs };
}
