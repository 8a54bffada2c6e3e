// An experiment that was run more than once leaves all its attempts in one list of events, or one watch.
import type { Instant, Sighting } from "../../input/observations/observations.js";
import { workloadKey } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import { SECOND_MS } from "../../units/duration.js";
import type { ClockNetwork } from "./clock-network.js";
import type { RealPodMatcher } from "./real-pod-matcher.js";

/** A pod's creation and its first event are stamped about this far apart. */
const SLACK_MS = 3 * SECOND_MS;

/** From the creation of an attempt's first pod to that of the next attempt's. */
export class Attempt {
  constructor(
    private readonly network: ClockNetwork,
    private readonly from?: Instant,
    readonly until?: Instant,
  ) {}

  /** A pod may be seen a moment before the sighting that marks its attempt's start. */
  hasSighting(sighting: Instant): boolean {
    return this.has(sighting, -SLACK_MS);
  }

  /** A death in the moment of an attempt's start is the end of the attempt before. */
  hasDeath(death: Instant): boolean {
    return this.has(death, SLACK_MS);
  }

  private has(instant: Instant, marginMs: number): boolean {
    const isAfter = (start: Instant): boolean => this.network.between(start, instant)[1] > marginMs;
    return (this.from === undefined || isAfter(this.from)) && (this.until === undefined || !isAfter(this.until));
  }
}

/** Nothing replaces a bare pod, so a second pod of its name begins a new attempt. `sightings` are in order of time. */
export function attemptsIn(
  sightings: readonly Sighting[],
  plan: Plan,
  matcher: RealPodMatcher,
  network: ClockNetwork,
): Attempt[] {
  const actedOn = new Set(plan.actions.flatMap((action) => ("workload" in action ? [action.workload] : [])));
  const starts: Sighting[] = [];
  const seen = new Set<string>();
  const names = new Set<string>();
  for (const sighting of sightings) {
    const { file, source, namespace, pod, identity } = sighting;
    const spec = matcher.workloadOf(sighting);
    if (identity === undefined || spec?.kind !== "Pod" || spec.owner || actedOn.has(workloadKey(spec))) continue;
    const name = JSON.stringify([file, source, namespace, pod]);
    if (seen.has(`${name} ${identity}`)) continue;
    seen.add(`${name} ${identity}`);
    if (names.has(name)) {
      starts.push(sighting);
      names.clear();
    }
    names.add(name);
  }
  return [undefined, ...starts].map((from, index) => new Attempt(network, from, starts[index]));
}
