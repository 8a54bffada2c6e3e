import type { EventName } from "../../../scenario/event-names.js";
import { SECOND_MS } from "../../../units/duration.js";
import { addLook, type Instant, type Observed } from "../observations.js";
import type { ListedPod } from "./rows.js";
import { type Listing, printRows, type Transcript } from "./transcript.js";

/** All that a file has shown of one pod so far. */
interface SeenPod {
  readonly created: Instant;
  row: ListedPod;
  printed: Instant;
  listing: Listing<ListedPod>;
  /** The last instant at which the pod was shown alive and not stopping. */
  alive: Instant;
  hasRun: boolean;
  isStopping: boolean;
  /** The restarts and ends that were shown while the pod lived. An evicted pod shows one more that never happened. */
  ends: number;
  /** The restart counts at which it was shown `OOMKilled`. */
  readonly kills: Set<number>;
  /** The pod's own end, which stands unless a later row shows it alive. */
  death?: Observed;
}

const DEATHS = new Map<string, EventName>([
  ["Evicted", "Evicted"],
  ["Preempting", "Preempted"],
]);
/** kubectl prints a container's last state in place of the pod's reason, so an evicted pod often shows one of these. */
const ENDS = ["ContainerStatusUnknown", "Error", "Completed"];
const BETWEEN_RUNS = ["OOMKilled", "CrashLoopBackOff", "Error", "Completed"];
const NEW_POD_MS = 2 * SECOND_MS;

const keyOf = ({ namespace = "", pod }: ListedPod): string => `${namespace}/${pod}`;
const stateOf = ({ status }: ListedPod): string => status.replace(/^Init:/, "");

/** How many rows were printed at once. A watch begins with a sorted list, and goes on with a row for each change. */
function listLength(rows: readonly ListedPod[]): number {
  if (new Set(rows.map(keyOf)).size === rows.length) return rows.length;
  const isChange = (row: ListedPod, index: number): boolean =>
    row.age.leastMs < NEW_POD_MS || (index > 0 && keyOf(row) <= keyOf(rows[index - 1]));
  return rows.findIndex(isChange);
}

/** A loop with `--no-headers` looks like a watch, but shows a running pod again though nothing has changed. */
function isPolled(rows: readonly ListedPod[]): boolean {
  const last = new Map<string, ListedPod>();
  let unchanged = 0;
  for (const row of rows) {
    const before = last.get(keyOf(row));
    if (before?.status === "Running" && row.status === "Running" && before.restarts === row.restarts) unchanged++;
    last.set(keyOf(row), row);
  }
  return unchanged > rows.length / 3;
}

/** Reads the tables of `kubectl get pods` in one file, whether printed once, in a loop or by a watch. */
export class PodTables {
  private readonly current = new Map<string, SeenPod>();
  private readonly all: SeenPod[] = [];

  constructor(private readonly transcript: Transcript) {}

  add(listing: Listing<ListedPod>): void {
    const rows = listing.rows.map(({ row }) => row);
    const instants = printRows(this.transcript, listing, listLength(rows));
    const isWatch = !isPolled(rows);
    addLook(this.transcript.into, "pods", instants.at(-1));
    for (const [index, row] of rows.entries()) {
      const earlier = this.current.get(keyOf(row));
      const pod = earlier && isSamePod(earlier, row) ? earlier : this.begin(row, instants[index], listing);
      this.transcript.linkAge(pod.created, instants[index], row.age, row.line);
      this.follow(pod, row, instants[index], isWatch && pod === earlier && pod.listing === listing);
      Object.assign(pod, { row, printed: instants[index], listing });
    }
  }

  finish(): void {
    const { events, started, forgotten } = this.transcript.into;
    for (const { row, printed, death, ends, kills, hasRun } of this.all) {
      const count = ends - kills.size;
      if (hasRun) started.push({ namespace: row.namespace, pod: row.pod });
      if (death !== undefined) events.push(death);
      if (count > 0) forgotten.push({ namespace: row.namespace, pod: row.pod, container: "", count, before: printed });
    }
  }

  private begin(row: ListedPod, printed: Instant, listing: Listing<ListedPod>): SeenPod {
    const { file, into } = this.transcript;
    const created = this.transcript.newInstant();
    const history = { alive: created, hasRun: row.status !== "Pending", isStopping: false, ends: 0 };
    const pod = { created, row, printed, listing, ...history, kills: new Set<number>() };
    const { namespace } = row;
    into.sightings.push({ namespace, pod: row.pod, ...created, source: "pods", file, identity: created.clock });
    this.current.set(keyOf(row), pod);
    this.all.push(pod);
    return pod;
  }

  /** `isChange` says that a watch printed the row as it happened. Otherwise it tells of some time since the row before. */
  private follow(pod: SeenPod, row: ListedPod, printed: Instant, isChange: boolean): void {
    const state = stateOf(row);
    const observe = (event: EventName, inferredFrom?: string): Observed => {
      const at = isChange ? printed : this.between(pod.alive, printed, row.line);
      const listing = `${this.transcript.file} pods`;
      return { namespace: row.namespace, pod: row.pod, event, source: "pods", listing, inferredFrom, ...at };
    };
    const named = DEATHS.get(state);
    pod.isStopping ||= state === "Terminating";
    if (named !== undefined) {
      // A pod that the kubelet turns away under pressure is `Evicted` too.
      if (pod.hasRun) pod.death = { ...(pod.death ?? observe(named)), event: named, inferredFrom: undefined };
      return;
    }
    if (pod.isStopping || (pod.death !== undefined && pod.death.inferredFrom === undefined)) return;
    if (ENDS.includes(state)) {
      pod.death ??= observe("Evicted", state);
      pod.ends = Math.max(pod.ends, row.restarts - Number(state === ENDS[0]));
      return;
    }
    // The kubelet shows an evicted container that it has lost sight of as being created again.
    if (state === "ContainerCreating" && row.restarts > 0) return;
    if (state === "OOMKilled" && !pod.kills.has(row.restarts)) {
      pod.kills.add(row.restarts);
      this.transcript.into.events.push(observe("OOMKilled"));
    }
    pod.death = undefined;
    pod.hasRun ||= state !== "Pending";
    pod.alive = printed;
    pod.ends = Math.max(pod.ends, row.restarts + Number(BETWEEN_RUNS.includes(state)));
  }

  private between(after: Instant, before: Instant, line: number): Instant {
    const instant = this.transcript.newInstant();
    this.transcript.linkOrder(after, instant, line);
    this.transcript.linkOrder(instant, before, line);
    return instant;
  }
}

/** A pod never grows younger, and does not run again once it has been evicted or deleted. */
function isSamePod({ row: last, death }: SeenPod, { age, status }: ListedPod): boolean {
  const isOver = death !== undefined && (death.inferredFrom ?? ENDS[0]) === ENDS[0];
  return !last.isDeleted && age.mostMs >= last.age.leastMs && !(isOver && ["Pending", "Running"].includes(status));
}
