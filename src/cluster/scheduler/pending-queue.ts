import { Heap } from "heap-js";
import type { Cohort } from "../../rules/scheduling/snapshot/cohort.js";
import type { Snapshot } from "../../rules/scheduling/snapshot/snapshot.js";
import type { Pod } from "../store/objects.js";
import { Line } from "./line.js";

/** Pending pods in lines. A line is active, parked until something changes, or empty. */
export class PendingQueue {
  readonly parked = new Set<Line>();
  private readonly active = new Set<Line>();
  private readonly heap = new Heap<Line>((a, b) => b.priority - a.priority || a.rank - b.rank);
  /** By the zone of the pods' volumes. */
  private readonly shared = new Map<Cohort, Map<string | undefined, Line>>();

  constructor(private readonly snapshot: Snapshot) {}

  add(pod: Pod): void {
    const line = pod.onlyNode === undefined ? this.sharedLine(pod) : new Line(this.snapshot, pod.admitted.priority);
    line.push(pod);
    this.activate(line);
  }

  /** Gives the head of a line a line of its own, parked. */
  setApart(line: Line, head: Pod): Line {
    const own = new Line(this.snapshot, line.priority);
    line.shift();
    own.push(head);
    this.parked.add(own);
    return own;
  }

  activate(line: Line, hopes?: readonly number[]): void {
    line.hopes = hopes;
    if (this.active.has(line)) return;
    this.parked.delete(line);
    const { head } = line;
    if (head === undefined) return;
    line.rank = head.id;
    this.active.add(line);
    this.heap.push(line);
  }

  /** Higher priority first, then the older pod. The caller activates or parks the line again. */
  take(): Line | undefined {
    const line = this.heap.pop();
    if (line) this.active.delete(line);
    return line;
  }

  /** Whether a line that was taken would be the next to be taken, so that it need not go back. */
  isNext(line: Line, head: Pod): boolean {
    const rival = this.heap.peek();
    return !rival || line.priority > rival.priority || (line.priority === rival.priority && head.id < rival.rank);
  }

  private sharedLine(pod: Pod): Line {
    const cohort = this.snapshot.cohortOf(pod);
    const known = this.shared.get(cohort)?.get(pod.onlyZone);
    if (known) return known;
    const line = new Line(this.snapshot, pod.admitted.priority);
    this.shared.set(cohort, (this.shared.get(cohort) ?? new Map()).set(pod.onlyZone, line));
    return line;
  }
}
