import { SECOND_MS } from "../../../units/duration.js";
import { appendTo } from "../../../units/lists.js";
import { isRejectedByKubelet } from "../api-fields.js";
import { DEATHS_BY_REASON, MOST_REPEATS } from "../event-objects.js";
import { addLook, type Instant, type Source } from "../observations.js";
import type { EventRow } from "./rows.js";
import { type Listing, printRows, type Transcript } from "./transcript.js";

/** One pod's `Scheduled`, which a later listing shows again, older. */
interface Scheduling {
  readonly at: Instant;
  leastAgeMs: number;
  listing: Listing<EventRow>;
}

/** A watch prints each event when it is new, so its age says nothing of when that was. */
const NEW_EVENT_MS = 5 * SECOND_MS;
const EARLY_REASONS = ["FailedScheduling", "Pulling", "Pulled", "Created", "Started"];

/** Reads the events in one file: those of `kubectl get events`, `kubectl events` and `kubectl describe pod`. */
export class EventTables {
  private readonly schedulings = new Map<string, Scheduling[]>();

  constructor(private readonly transcript: Transcript) {}

  /** The events under a description are of pods that are still there, so their `source` is "pods". */
  add(listing: Listing<EventRow>, source: Source): void {
    const listLength = listing.rows.findLastIndex(({ row }) => row.lastSeen.leastMs >= NEW_EVENT_MS) + 1;
    const instants = printRows(this.transcript, listing, listLength);
    addLook(this.transcript.into, source, instants.at(-1));
    // The kubelet repeats `Evicted` while a pod is slow to stop.
    const dead = new Set<string>();
    for (const [index, { row }] of listing.rows.entries()) {
      const key = `${row.namespace ?? ""}/${row.name}`;
      const event = DEATHS_BY_REASON.get(row.reason);
      const timed = (age: EventRow["firstSeen"]): Instant =>
        index < listLength ? this.before(instants[index], age, row.line) : instants[index];
      if (row.reason === "SystemOOM") this.addNodeKills(row, timed(row.firstSeen), timed(row.lastSeen));
      if (row.kind !== "pod") continue;
      if (row.reason === "Scheduled") {
        dead.delete(key);
        this.addScheduling(key, row, instants[index], listing);
      } else if (EARLY_REASONS.includes(row.reason)) this.addSighting(row, timed(row.firstSeen));
      else if (event && !dead.has(key) && (event !== "Evicted" || row.isWarning) && !isRejectedByKubelet(row.message)) {
        const pod = { namespace: row.namespace, pod: row.name };
        const name = instants[0].clock;
        dead.add(key);
        this.transcript.into.events.push({ ...pod, event, source: "events", listing: name, ...timed(row.firstSeen) });
      }
    }
  }

  private before(printed: Instant, age: EventRow["firstSeen"], line: number): Instant {
    const instant = this.transcript.newInstant();
    this.transcript.linkAge(instant, printed, age, line);
    return instant;
  }

  private addNodeKills({ name, message, count }: EventRow, first: Instant, last: Instant): void {
    const id = JSON.stringify([name, /System OOM.*/.exec(message)?.[0] ?? message]);
    this.transcript.into.nodeKills.push({ id, count: Math.min(count, MOST_REPEATS), first, last });
  }

  private addSighting({ namespace, name }: EventRow, at: Instant, identity?: string): void {
    const { file, into } = this.transcript;
    into.sightings.push({ namespace, pod: name, ...at, source: "events", file, identity });
  }

  /** A pod is scheduled once, so a second `Scheduled` in one listing, or a younger one in the next, is another pod's. */
  private addScheduling(key: string, row: EventRow, printed: Instant, listing: Listing<EventRow>): void {
    const age = row.firstSeen;
    let known = this.schedulings.get(key)?.find((it) => it.listing !== listing && it.leastAgeMs <= age.mostMs);
    if (known === undefined) {
      known = { at: this.transcript.newInstant(), leastAgeMs: 0, listing };
      appendTo(this.schedulings, key, known);
      this.addSighting(row, known.at, known.at.clock);
    }
    Object.assign(known, { leastAgeMs: age.leastMs, listing });
    this.transcript.linkAge(known.at, printed, age, row.line);
  }
}
