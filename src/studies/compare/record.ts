import type { Observations, PodRef, Source } from "../../input/observations/observations.js";
import type { Plan } from "../../scenario/plan.js";
import { HOUR_MS, MINUTE_MS } from "../../units/duration.js";
import { groupedBy } from "../../units/lists.js";
import type { Alignment } from "./alignment.js";
import type { Occurrence } from "./comparison.js";
import { type RealPodMatcher, victimKeyOf } from "./real-pod-matcher.js";

export interface SimulatedOccurrence extends Occurrence {
  /** As in events.csv. */
  readonly reason: string;
}

/** A pod that the simulation ends with. */
export interface Survivor {
  readonly victim: string;
  readonly createdMs: number;
}

/** The time that one kind of file is known to cover. It starts at 0 unless events have expired. */
export interface RecordSpan {
  readonly source: Source;
  readonly fromMs: number;
  /** Infinite where a file does not say when it was saved, and so is taken to cover the rest of the run. */
  readonly untilMs: number;
}

export interface RecordOptions {
  readonly toleranceMs: number;
  /** When the files end, in the scenario's time, whatever they say themselves. */
  readonly untilMs?: number;
}

/** The API server's default `--event-ttl`. */
const EVENT_LIFE_MS = HOUR_MS;
/** However wide the tolerance is, files that miss more than this share of the run do not cover it. */
const MOST_MISSED_SHARE = 0.1;

/** A container's OOM kill has no event, and a pod that the scheduler preempts is deleted. */
function isShownBy(source: Source, { event, reason }: SimulatedOccurrence): boolean {
  if (source === "events") return event !== "OOMKilled" || reason === "node";
  return source === "notebook" || event !== "Preempted" || reason !== "Scheduler";
}

/** What part of a run the files could have shown: which kinds of death, at what times, and of which workloads. */
export class RealRecord {
  readonly spans: readonly RecordSpan[];
  /** The workloads that no file shows, by victim. Events name a pod only if something happens to it, so they leave out none. */
  readonly absent: ReadonlySet<string>;
  private readonly isPodsOnly: boolean;

  constructor(
    private readonly plan: Plan,
    private readonly observations: Observations,
    private readonly matcher: RealPodMatcher,
    private readonly alignment: Alignment,
    private readonly options: RecordOptions,
  ) {
    const { sources, sightings, events } = observations;
    this.isPodsOnly = sources.size === 1 && sources.has("pods");
    this.spans = Array.from(sources, (source) => this.spanOf(source));
    const shown = new Set([...sightings, ...events].flatMap((pod) => matcher.workloadOf(pod) ?? []).map(victimKeyOf));
    const victims = this.isPodsOnly ? plan.workloads.map(victimKeyOf) : [];
    this.absent = new Set(victims.filter((victim) => !shown.has(victim)));
  }

  /** The kinds of file that cover the run from end to end. */
  get wholeSources(): Source[] {
    const { durationMs } = this.plan;
    const marginMs = Math.min(this.options.toleranceMs, durationMs * MOST_MISSED_SHARE);
    const whole = this.spans.filter(({ fromMs, untilMs }) => fromMs <= marginMs && untilMs + marginMs >= durationMs);
    return whole.map(({ source }) => source);
  }

  /** Whether some file is of a kind that shows such deaths. */
  hasKindOf(death: SimulatedOccurrence): boolean {
    return this.spans.some(({ source }) => isShownBy(source, death));
  }

  /** Whether the files would show this death, had it come at any time within the tolerance. */
  covers(death: SimulatedOccurrence): boolean {
    const { timeMs, victim } = death;
    const { toleranceMs } = this.options;
    const latestMs = Math.min(timeMs + toleranceMs, this.plan.durationMs);
    const holds = ({ source, fromMs, untilMs }: RecordSpan): boolean =>
      isShownBy(source, death) && (fromMs === 0 || fromMs <= timeMs - toleranceMs) && latestMs <= untilMs;
    return !this.absent.has(victim) && this.spans.some(holds);
  }

  /**
   * The workloads of which pods alone show too few, or some that are too young beside the first. A pod that was
   * preempted or deleted leaves no other trace there.
   */
  lacking(survivors: readonly Survivor[]): string[] {
    if (!this.isPodsOnly) return [];
    const keyOf = ({ namespace, pod }: PodRef): string => `${namespace}/${pod}`;
    const pods = new Map(this.observations.sightings.map((each) => [keyOf(each), each]));
    const started = new Set(this.observations.started.map(keyOf));
    const real = [...pods.values()].flatMap((pod) => {
      const spec = started.has(keyOf(pod)) && this.matcher.workloadOf(pod);
      return spec ? [{ victim: victimKeyOf(spec), bounds: this.alignment.boundsOf(pod) }] : [];
    });
    const realByVictim = groupedBy(real, ({ victim }) => victim);
    const isShown = ([victim, own]: [string, Survivor[]]): boolean => {
      const bounds = (realByVictim.get(victim) ?? []).map((pod) => pod.bounds).sort((a, b) => a[0] - b[0] || 0);
      const simulatedMs = own.map(({ createdMs }) => createdMs).sort((a, b) => a - b);
      if (bounds.length < own.length) return false;
      // People create workloads by hand, so a whole one may be late.
      const slackMs = this.options.toleranceMs + Math.max(0, bounds[0][1] - simulatedMs[0]);
      return simulatedMs.every((createdMs, index) => bounds[index][0] <= createdMs + slackMs);
    };
    return [...groupedBy(survivors, ({ victim }) => victim)].filter((each) => !isShown(each)).map(([victim]) => victim);
  }

  private spanOf(source: Source): RecordSpan {
    const { looks, sightings, events } = this.observations;
    const untilMs =
      this.options.untilMs ??
      looks
        .filter((look) => look.source === source)
        .reduce((latestMs, { printed }) => Math.max(latestMs, this.alignment.shownUntilMs(printed)), 0);
    const expiredMs = (untilMs === Infinity ? this.plan.durationMs : untilMs) - EVENT_LIFE_MS;
    if (source !== "events" || expiredMs <= 0) return { source, fromMs: 0, untilMs };
    const fromMs = [...sightings, ...events]
      .filter((each) => each.source === source)
      .reduce((firstMs, each) => Math.min(firstMs, this.alignment.shownUntilMs(each)), expiredMs);
    return { source, fromMs: fromMs < MINUTE_MS ? 0 : fromMs, untilMs };
  }
}
