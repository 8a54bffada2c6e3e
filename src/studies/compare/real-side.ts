import { fail } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import { CLOCKS, isDeath, type Observations, type Observed } from "../../input/observations/observations.js";
import type { Plan } from "../../scenario/plan.js";
import { formatDuration, MINUTE_MS } from "../../units/duration.js";
import { groupedBy } from "../../units/lists.js";
import { counted } from "../../units/wording.js";
import type { Alignment } from "./alignment.js";
import type { Occurrence } from "./comparison.js";
import { pairByTime } from "./pairing.js";
import { type RealPodMatcher, victimKeyOf } from "./real-pod-matcher.js";

/** Ends of a container or a pod whose cause the files do not show. Any of them may have been a death of this kind. */
export interface UnrecordedEnds {
  readonly event: "OOMKilled" | "Evicted";
  readonly victim: string;
  readonly count: number;
  readonly beforeMs: number;
  /** The count is from a container's own status, so no other file could say more of these ends. */
  readonly isFromStatus?: boolean;
}

export interface RealSide {
  readonly occurrences: readonly Occurrence[];
  readonly unrecordedEnds: readonly UnrecordedEnds[];
  readonly notes: readonly string[];
}

interface Placed extends Occurrence {
  readonly observed: Observed;
}

/** The API's times are whole seconds. */
const API_STEP_MS = 1000;
/** A pod's status follows its eviction by its grace period, and an OOM kill by the kubelet's next look. */
const STATUS_LAG_MS = 2 * MINUTE_MS;

const boundsOf = ({ betweenMs, timeMs }: Occurrence): readonly [number, number] => betweenMs ?? [timeMs, timeMs];
const widthMsOf = (it: Occurrence): number => boundsOf(it)[1] - boundsOf(it)[0];
const gapMsOf = (a: Occurrence, b: Occurrence): number =>
  Math.max(0, boundsOf(a)[0] - boundsOf(b)[1], boundsOf(b)[0] - boundsOf(a)[1]);

/** A pod is evicted or preempted once, however many objects say so. Events are preferred, since their times are the most exact. */
function withoutRepeats(placed: readonly Placed[]): Placed[] {
  const groups = groupedBy(placed, ({ observed: { event, namespace, pod, uid, container, timeMs } }) =>
    [event, namespace, pod, uid, ...(event === "OOMKilled" ? [container, timeMs] : [])].join("/"),
  );
  return [...groups.values()].map((group) =>
    group.reduce((first, it) =>
      it.observed.source === first.observed.source && it.timeMs < first.timeMs ? it : first,
    ),
  );
}

function place(observed: Observed, matcher: RealPodMatcher, alignment: Alignment): Placed {
  const { event, namespace = "", pod, container = "", source } = observed;
  const spec = matcher.workloadOf(observed);
  const [leastMs, latestMs] = alignment.boundsOf(observed);
  // The slack in ages may reach back past time 0, though the pods were created only then.
  const earliestMs = leastMs < 0 && leastMs > -MINUTE_MS && latestMs > 0 ? 0 : leastMs;
  const finite = [earliestMs, latestMs].filter(Number.isFinite);
  return {
    event,
    namespace: spec?.namespace ?? namespace,
    workload: spec?.name ?? "",
    pod: source === "notebook" && pod === spec?.name ? "" : pod,
    container,
    timeMs: Math.round(((finite[0] ?? 0) + (finite.at(-1) ?? 0)) / 2),
    betweenMs: earliestMs === latestMs ? undefined : [Math.round(earliestMs), Math.round(latestMs)],
    victim: spec ? victimKeyOf(spec) : `unknown ${namespace}/${pod}`,
    instant: observed,
    observed,
  };
}

/** Of two accounts of one death, the one that names its cause is kept, and then the more exact. */
function better(a: Placed, b: Placed): Placed {
  const [isAInferred, isBInferred] = [a, b].map(({ observed }) => observed.inferredFrom !== undefined);
  if (isAInferred !== isBInferred) return isAInferred ? b : a;
  return widthMsOf(b) < widthMsOf(a) && b.observed.source !== "notebook" ? b : a;
}

/** Adds a listing or a notebook, which tells of the same deaths as the files before it, and perhaps of more. */
function merged(known: readonly Placed[], added: readonly Placed[], toleranceMs: number): Placed[] {
  const isNotebook = added[0].observed.source === "notebook";
  // A pod ends only once, so an end of unknown cause may be a preemption as well.
  const keyOf = ({ event, victim, pod }: Placed): string =>
    isNotebook ? `${event} ${victim}` : `${event === "OOMKilled"} ${victim} ${pod}`;
  const before = groupedBy(known, keyOf);
  const after = groupedBy(added, keyOf);
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) =>
    pairByTime(before.get(key) ?? [], after.get(key) ?? []).flatMap(([a, b]): Placed[] => {
      if (a === undefined || b === undefined) return [a ?? b];
      if (a.event === "OOMKilled") return gapMsOf(a, b) > toleranceMs ? [a, b] : [better(a, b)];
      if (isNotebook || gapMsOf(a, b) <= STATUS_LAG_MS) return [better(a, b)];
      const times = [a, b].map(({ timeMs }) => formatDuration(Math.round(timeMs / 1000) * 1000));
      const message = `${a.pod} ends at ${times[0]} in one listing and at ${times[1]} in another, so they are not of one run.`;
      return fail("bad-observation", message, undefined, "Give the output of one attempt only.");
    }),
  );
}

function withoutDoubles(placed: readonly Placed[], toleranceMs: number): Placed[] {
  const groups = groupedBy(placed, ({ observed }) => observed.listing ?? `${observed.source === "notebook"}`);
  const objects = withoutRepeats(groups.get("false") ?? []);
  const listings = [...groups].flatMap(([key, group]) => (key === "true" || key === "false" ? [] : [group]));
  const notebook = groups.get("true");
  return [...listings, ...(notebook ? [notebook] : [])].reduce((all, more) => merged(all, more, toleranceMs), objects);
}

/** With only events to go by, a node's OOM kills show, but not their victims. */
function unnamedKills({ sources, nodeKills }: Observations, alignment: Alignment): Occurrence[] {
  if (sources.has("pods") || sources.has("notebook")) return [];
  const blank = { namespace: "", workload: "", pod: "", container: "", victim: "" };
  // An object and a row of text may be the same event, and nothing in them shows it.
  const objects = nodeKills.filter(({ first }) => first.clock === CLOCKS.epoch);
  const kills = (objects.length > 0 ? objects : nodeKills).filter(({ last }) => alignment.isInAttempt(last));
  return [...groupedBy(kills, ({ id }) => id).values()].flatMap((copies) => {
    const { count, first, last } = copies.reduce((a, b) => (b.count > a.count ? b : a));
    const [firstBounds, lastBounds] = [first, last].map((instant) => alignment.boundsOf(instant));
    return Array.from({ length: count }, (_, index): Occurrence => {
      const timeMs = Math.round(firstBounds[0] + ((lastBounds[0] - firstBounds[0]) * index) / Math.max(1, count - 1));
      const earliestMs = (index === count - 1 ? lastBounds : firstBounds)[0];
      const latestMs = (index === 0 ? firstBounds : lastBounds)[1];
      const betweenMs = earliestMs === latestMs ? undefined : ([earliestMs, latestMs] as const);
      return { ...blank, event: "OOMKilled", timeMs, betweenMs };
    });
  });
}

function forgottenEnds({ forgotten }: Observations, matcher: RealPodMatcher, alignment: Alignment): UnrecordedEnds[] {
  const ofAttempt = forgotten.filter(({ before }) => before === undefined || alignment.isInAttempt(before));
  // Pods may have been saved more than once, and the last count includes the others.
  const latest = [...groupedBy(ofAttempt, (it) => [it.namespace, it.pod, it.uid, it.container].join("/")).values()];
  return latest.flatMap((group) => {
    const { count, before, ...pod } = group.reduce((a, b) => (b.count > a.count ? b : a));
    const spec = matcher.workloadOf(pod);
    if (spec === undefined) return [];
    const beforeMs = before === undefined ? Infinity : alignment.boundsOf(before)[1];
    return { event: "OOMKilled", victim: victimKeyOf(spec), count, beforeMs, isFromStatus: pod.container !== "" };
  });
}

/** Nothing but an eviction ends a pod that always restarts, though a table may catch it between two runs. */
function isCertain({ observed }: Placed, matcher: RealPodMatcher, { forgotten }: Observations): boolean {
  if (observed.inferredFrom === undefined || observed.inferredFrom === "ContainerStatusUnknown") return true;
  const hasRestarted = forgotten.some(({ pod }) => pod === observed.pod);
  return matcher.workloadOf(observed)?.template.restartPolicy === "Always" && !hasRestarted;
}

function leftOut(events: readonly Pick<Observed, "event" | "pod">[], where: string): string[] {
  const deaths = events.filter(({ event }) => isDeath(event));
  const names = someOf(new Set(deaths.map(({ pod }) => pod || "a node's OOM kill")));
  return deaths.length === 0 ? [] : [`Left out ${counted(deaths.length, "real death")} ${where}: ${names}.`];
}

function notesOn(placed: readonly Placed[], unnamed: readonly Occurrence[]): string[] {
  const inferred = placed.flatMap(({ observed: { pod, inferredFrom } }) =>
    inferredFrom ? [`${pod} (${inferredFrom})`] : [],
  );
  const estimated = unnamed.filter(({ betweenMs }) => betweenMs !== undefined).length;
  return [
    inferred.length > 0 &&
      `kubectl get pods gives no cause for the end of ${someOf(inferred)}. A pod that ends so, and does not restart, is taken to be evicted.`,
    estimated > 0 &&
      `The time of ${counted(estimated, "real OOM kill")} is an estimate: a repeated event keeps its first and last.`,
  ].filter((note) => note !== false);
}

/** What the real cluster did, in the scenario's time and names. */
export function realSide(
  plan: Plan,
  observations: Observations,
  matcher: RealPodMatcher,
  alignment: Alignment,
  toleranceMs: number,
): RealSide {
  const isEarly = (it: Occurrence): boolean => boundsOf(it)[1] < -plan.warmupMs - API_STEP_MS;
  const elsewhere = observations.events.filter((it) => matcher.isInOtherNamespace(it));
  const events = observations.events.filter((it) => !matcher.isInOtherNamespace(it) && alignment.isInAttempt(it));
  const placed = events.map((it) => place(it, matcher, alignment));
  const named = withoutDoubles(
    placed.filter((it) => !isEarly(it)),
    toleranceMs,
  );
  const certain = named.filter((it) => isCertain(it, matcher, observations));
  const doubtful = named.filter((it) => !isCertain(it, matcher, observations));
  const unnamed = unnamedKills(observations, alignment);
  const once = (all: readonly Pick<Observed, "event" | "pod">[]): Pick<Observed, "event" | "pod">[] => [
    ...new Map(all.map((it, index) => [it.event === "OOMKilled" ? index : it.pod, it])).values(),
  ];
  return {
    occurrences: [...certain, ...unnamed.filter((it) => !isEarly(it))],
    unrecordedEnds: [
      ...forgottenEnds(observations, matcher, alignment),
      ...doubtful.map((it) => ({ event: "Evicted" as const, victim: it.victim, count: 1, beforeMs: boundsOf(it)[1] })),
    ],
    notes: [
      ...leftOut(
        once(elsewhere.filter(({ inferredFrom }) => inferredFrom === undefined)),
        "in namespaces that the scenario does not have",
      ),
      ...leftOut(once([...placed, ...unnamed].filter(isEarly)), "from before the run began"),
      ...notesOn(certain, unnamed),
    ],
  };
}
