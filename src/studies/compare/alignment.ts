import { fail } from "../../diagnostics/diagnostic.js";
import {
  CLOCKS,
  dated,
  type Instant,
  type Observations,
  type Sighting,
} from "../../input/observations/observations.js";
import type { Plan } from "../../scenario/plan.js";
import { LocalClock } from "../../units/calendar.js";
import { DAY_MS, formatDuration, MINUTE_MS } from "../../units/duration.js";
import { groupedBy } from "../../units/lists.js";
import { type Attempt, attemptsIn } from "./attempts.js";
import { type Bounds, ClockNetwork } from "./clock-network.js";
import type { RealPodMatcher } from "./real-pod-matcher.js";

export interface AlignmentOptions {
  /** The real time 0, as a date or as a time of day. */
  readonly alignEpochMs?: number;
  readonly alignTimeOfDayMs?: number;
  /** Counted from 1. By default the last. */
  readonly attempt?: number;
}

/** Time 0 on one group of linked clocks. */
interface Anchor {
  readonly zero: Instant;
  readonly attempt?: Attempt;
}

/** A clock time further than this from the run is taken to be in another zone. */
const CLOCK_MARGIN_MS = 10 * MINUTE_MS;
/** Ordering two deaths by their links solves the network anew. Past this many deaths times links, only bounds order them. */
const MOST_PAIRWISE_WORK = 500_000;
const VAGUE_CREATION_MS = 2 * MINUTE_MS;

function timeOfDayText(timeMs: number): string {
  return new Date(timeMs).toISOString().slice(11, 19);
}

/** Lines the files' clocks up with the run. Each group of linked clocks finds time 0 by the first pod that it shows. */
export class Alignment {
  readonly notes = new Set<string>();
  private readonly network: ClockNetwork;
  private readonly sightings: ReadonlyMap<string, readonly Sighting[]>;
  private readonly anchors = new Map<string, Anchor | undefined>();
  /** Whether a notebook's `0:10:58` is a time of day. */
  private readonly isNotebookByClock: boolean;

  constructor(
    private readonly plan: Plan,
    private readonly observations: Observations,
    private readonly matcher: RealPodMatcher,
    private readonly options: AlignmentOptions,
  ) {
    const doubtful = observations.events.filter(({ clock }) => clock === CLOCKS.startOrDay);
    this.isNotebookByClock =
      options.alignTimeOfDayMs !== undefined || doubtful.every(({ timeMs }) => timeMs > 2 * plan.durationMs);
    this.network = new ClockNetwork(observations.links);
    const sightings = observations.sightings.map((each) => ({ ...each, ...this.settled(each) }));
    this.sightings = groupedBy(sightings, ({ clock }) => this.network.groupOf(clock));
    for (const clock of [CLOCKS.epoch, ...observations.events.map((each) => this.settled(each).clock)])
      this.anchorOf(clock);
  }

  /** The real instant of time 0, to the second, if the files have dates. */
  get zeroEpochMs(): number | undefined {
    return this.zeroOn(CLOCKS.epoch);
  }

  /** Time 0 on the clock of times that came with no zone. */
  get zeroTimeOfDayMs(): number | undefined {
    return this.zeroOn(CLOCKS.day);
  }

  /** When a real instant came, in the scenario's time. */
  boundsOf(observed: Instant): Bounds {
    const instant = this.settled(observed);
    const { zero } = this.anchorOf(instant.clock) ?? this.refuseUnaligned(instant);
    const bounds = this.network.between(zero, instant);
    // A run may pass midnight before the first time that was written down.
    const isNextDay = instant.clock === CLOCKS.day && bounds[1] < -DAY_MS / 2;
    return isNextDay ? [bounds[0] + DAY_MS, bounds[1] + DAY_MS] : bounds;
  }

  /**
   * How far into the run a file that was printed at this instant is sure to reach. The next attempt ends it too. With
   * no instant, or one that cannot be lined up, nothing else does.
   */
  shownUntilMs(printed: Instant | undefined): number {
    const anchor = this.anchorOf(printed?.clock ?? CLOCKS.epoch);
    if (anchor === undefined) return Infinity;
    const ends = [printed, anchor.attempt?.until].filter((end) => end !== undefined);
    return Math.min(...ends.map((end) => this.boundsOf(end)[0]));
  }

  isInAttempt(observed: Instant): boolean {
    const instant = this.settled(observed);
    return this.anchorOf(instant.clock)?.attempt?.hasDeath(instant) ?? true;
  }

  /** Whether the files show that one instant came before the other. */
  precedes(first: Instant, second: Instant): boolean {
    if (this.boundsOf(first)[1] < this.boundsOf(second)[0]) return true;
    const isAffordable = this.observations.events.length * this.observations.links.length <= MOST_PAIRWISE_WORK;
    return isAffordable && this.network.between(this.settled(first), this.settled(second))[0] > 0;
  }

  private settled({ clock, timeMs }: Instant): Instant {
    if (clock !== CLOCKS.startOrDay) return { clock, timeMs };
    return { clock: this.isNotebookByClock ? CLOCKS.day : CLOCKS.start, timeMs };
  }

  private zeroOn(clock: string): number | undefined {
    const zero = this.anchorOf(clock)?.zero;
    return zero && this.estimateOn(clock, zero);
  }

  private estimateOn(clock: string, instant: Instant): number | undefined {
    const [earliestMs, latestMs] = this.network.between({ clock, timeMs: 0 }, instant);
    if (earliestMs === latestMs) return earliestMs;
    return Number.isFinite(latestMs - earliestMs) ? Math.round((earliestMs + latestMs) / 2000) * 1000 : undefined;
  }

  private anchorOf(clock: string): Anchor | undefined {
    const group = this.network.groupOf(clock);
    if (!this.anchors.has(group)) this.anchors.set(group, this.findAnchor(group));
    return this.anchors.get(group);
  }

  private findAnchor(group: string): Anchor | undefined {
    const { alignEpochMs, alignTimeOfDayMs } = this.options;
    const has = (clock: string): boolean => this.network.groupOf(clock) === group;
    if (has(CLOCKS.start)) return { zero: { clock: CLOCKS.start, timeMs: 0 } };
    if (has(CLOCKS.epoch) && alignEpochMs !== undefined) return this.explained(dated(alignEpochMs), "as --align says");
    if (has(CLOCKS.day) && alignTimeOfDayMs !== undefined)
      return this.explained({ clock: CLOCKS.day, timeMs: alignTimeOfDayMs }, "as --align says");
    const found = this.byFirstPod(this.sightings.get(group) ?? []);
    if (found !== undefined) return found;
    if (has(CLOCKS.day)) return this.byDates();
    const { calendar } = this.plan;
    const isNeeded = has(CLOCKS.epoch) && this.observations.events.some(({ clock }) => has(clock));
    return isNeeded && calendar ? this.explained(dated(calendar.startEpochMs), "the scenario's start") : undefined;
  }

  /** Takes clock times to be in the scenario's zone, unless that would put them all far from the run. */
  private byDates(): Anchor | undefined {
    const { timeZone, calendar, durationMs, warmupMs } = this.plan;
    const startEpochMs = this.zeroEpochMs ?? calendar?.startEpochMs;
    if (startEpochMs === undefined) return undefined;
    const zeroMs = new LocalClock({ startEpochMs, timeZone }).timeOfDayMs(0);
    const times = this.observations.events.filter((each) => this.settled(each).clock === CLOCKS.day);
    const isNear = ({ timeMs }: Instant): boolean =>
      (timeMs - zeroMs + warmupMs + CLOCK_MARGIN_MS + DAY_MS) % DAY_MS <= warmupMs + durationMs + 2 * CLOCK_MARGIN_MS;
    if (times.length > 0 && !times.some(isNear)) {
      const message = `The run began at ${timeOfDayText(zeroMs)} ${timeZone}, and ${timeOfDayText(times[0].timeMs)} is far from it, so it may be in another zone.`;
      fail("usage", message, undefined, "Give the scenario its timezone, or say when you began: --align 10:00:00.");
    }
    if (times.length > 0) this.notes.add(`Clock times are taken to be in ${timeZone}.`);
    return { zero: { clock: CLOCKS.day, timeMs: zeroMs } };
  }

  private byFirstPod(unsorted: readonly Sighting[]): Anchor | undefined {
    if (unsorted.length === 0) return undefined;
    const sightings = this.inOrderOfTime(unsorted);
    const attempt = this.chosenAttempt(sightings);
    const all = sightings.filter((each) => attempt.hasSighting(each));
    const known = all.filter((each) => this.matcher.workloadOf(each) !== undefined);
    // Events may be left from an earlier run with the same names, so a pod's own creation counts for more.
    const first = known.find(({ source }) => source === "pods") ?? known[0] ?? all[0];
    const startMs = this.startMsOf(first);
    const zero = { clock: first.clock, timeMs: first.timeMs - startMs };
    const what = first.source === "pods" ? "the creation of" : "the first event about";
    const shift = startMs === 0 ? "" : `, less its start of ${formatDuration(startMs)}`;
    for (const sighting of known) this.assumeStart(zero, sighting);
    return { ...this.explained(zero, `${what} ${first.pod}${shift}`), attempt };
  }

  private startMsOf(sighting: Sighting): number {
    const workload = this.matcher.workloadOf(sighting);
    return workload ? (workload.startMs ?? 0 - this.plan.warmupMs) : 0;
  }

  private inOrderOfTime(sightings: readonly Sighting[]): Sighting[] {
    const keyed = sightings.map((sighting) => {
      const [earliestMs, latestMs] = this.network.between(sightings[0], sighting);
      const timeMs = Number.isFinite(earliestMs) ? earliestMs : latestMs;
      return { sighting, timeMs, startMs: this.startMsOf(sighting) };
    });
    // Ages are coarse, so pods that may have come in the same second go by their starts in the scenario.
    const isLevel = (a: Sighting, b: Sighting): boolean => {
      const [earliestMs, latestMs] = this.network.between(a, b);
      return earliestMs <= 0 && latestMs >= 0;
    };
    const sorted = keyed.sort((a, b) => a.timeMs - b.timeMs || a.startMs - b.startMs);
    const level = sorted.filter(({ sighting }) => isLevel(sorted[0].sighting, sighting));
    const first = level.reduce((a, b) => (b.startMs < a.startMs ? b : a));
    return [first, ...sorted.filter((each) => each !== first)].map(({ sighting }) => sighting);
  }

  private chosenAttempt(sightings: readonly Sighting[]): Attempt {
    const attempts = attemptsIn(sightings, this.plan, this.matcher, this.network);
    const { attempt: wanted = attempts.length } = this.options;
    const [{ file }] = sightings;
    if (wanted > attempts.length) {
      const count = attempts.length === 1 ? "only one attempt" : `only ${attempts.length} attempts`;
      fail("usage", `${file} shows ${count}, so there is no attempt ${wanted}.`);
    }
    if (attempts.length > 1) {
      const compared = wanted === attempts.length ? "The last" : `Attempt ${wanted}`;
      this.notes.add(
        `${file} shows ${attempts.length} attempts. ${compared} is compared, and --attempt picks another.`,
      );
    }
    return attempts[wanted - 1];
  }

  /** A watch shows that a pod came between two other lines, which may be far apart. Its ages then need a start. */
  private assumeStart(zero: Instant, sighting: Sighting): void {
    const { pod, source, file } = sighting;
    if (source !== "pods" || this.matcher.workloadOf(sighting)?.kind !== "Pod") return;
    const startMs = this.startMsOf(sighting);
    const [earliestMs, latestMs] = this.network.between(zero, sighting);
    if (latestMs - earliestMs <= VAGUE_CREATION_MS || startMs < earliestMs || startMs > latestMs) return;
    if (!this.observations.events.some((each) => each.pod === pod)) return;
    this.network.add({ earlier: zero, later: sighting, leastMs: startMs, mostMs: startMs });
    this.notes.add(`${file} does not show when ${pod} was created, so its ages count from its start in the scenario.`);
  }

  private explained(zero: Instant, why: string): Anchor {
    const { timeZone } = this.plan;
    const startEpochMs = this.estimateOn(CLOCKS.epoch, zero);
    const timeOfDayMs = this.estimateOn(CLOCKS.day, zero);
    const when =
      startEpochMs === undefined
        ? timeOfDayMs !== undefined && timeOfDayText(timeOfDayMs)
        : `${new LocalClock({ startEpochMs, timeZone }).text(0)} ${timeZone}`;
    this.notes.add(when ? `Time 0 is ${when}: ${why}.` : `Time 0 is ${why}.`);
    return { zero };
  }

  private refuseUnaligned({ clock }: Instant): never {
    const isLinkedTo = (shared: string): boolean => this.network.groupOf(shared) === this.network.groupOf(clock);
    const [what, advice] = isLinkedTo(CLOCKS.epoch)
      ? ["dates", "Add --align 2025-08-14T13:00:00Z."]
      : isLinkedTo(CLOCKS.day)
        ? ["clock times", "Say when you began, as in --align 10:00:00."]
        : ["ages", "Keep the events from Scheduled on, or save kubectl get events -o json and add --align."];
    return fail("usage", `The real events have ${what}, but nothing says when time 0 was.`, undefined, advice);
  }
}
