import type { Cluster } from "../../cluster/store/cluster.js";
import type { EventName } from "../../scenario/event-names.js";
import type { SimulationEvent } from "../../simulation/rows.js";
import { counted, listed, qualified, sentence } from "../wording.js";
import { FALL_KINDS, type FallKind } from "./fall-kinds.js";
import { type Fall, timeMsOf } from "./falls.js";

/** Everything that befell one workload from one cause, told by its first instance. */
export interface Episode {
  readonly timeMs: number;
  readonly count: number;
  readonly who: string;
  /** Follows `who`: "evicted from worker-1". */
  readonly what: string;
  readonly why: string;
}

export interface FallEpisode extends Episode {
  readonly kind: FallKind;
  readonly workload: string;
}

/** What a reader wants to know of a run, each list in order of time. Its size follows the workloads, not the events. */
export interface Story {
  readonly falls: readonly FallEpisode[];
  readonly neverRan: readonly Episode[];
  /** Workloads whose pods found no node for a time, and had none waiting at the end. */
  readonly waits: readonly Episode[];
  /** Blocked drains, stalled rollouts and failed jobs. */
  readonly setbacks: readonly Episode[];
}

interface Group<Extra> {
  readonly first: SimulationEvent;
  readonly extra: Extra;
  count: number;
}

interface FallDetails {
  readonly kind: FallKind;
  readonly why: string;
  /** Filled only for an outage. */
  readonly nodes: Set<string>;
  readonly workloads: Set<string>;
}

const MOST_NAMED = 4;

const SETBACKS = new Map<EventName, string>([
  ["DrainBlocked", "blocked a drain"],
  ["RolloutStalled", "stalled in its rollout"],
  ["JobFailed", "failed as a job"],
  ["FailedCreatePodSandBox", "could not get a sandbox"],
]);

const REFUSERS = new Map([
  ["LimitRange", "a LimitRange"],
  ["ResourceQuota", "a ResourceQuota"],
  ["Kubelet", "its node"],
]);

function note<Extra>(groups: Map<string, Group<Extra>>, key: string, event: SimulationEvent, extra: () => Extra): void {
  const group = groups.get(key) ?? { first: event, extra: extra(), count: 0 };
  group.count++;
  groups.set(key, group);
}

function subjectOf({ first, count }: Group<unknown>): string {
  return qualified(first.namespace, (count > 1 && first.workload) || first.pod || first.workload) || first.node;
}

function repeated(verb: string, count: number): string {
  return count === 1 ? verb : `${verb} ${count === 2 ? "twice" : counted(count, "time")}`;
}

function episodeOf(group: Group<unknown>, what: string, why: string = sentence(group.first.message)): Episode {
  return { timeMs: timeMsOf(group.first), count: group.count, who: subjectOf(group), what, why };
}

function fallEpisodeOf(group: Group<FallDetails>): FallEpisode {
  const { first, count, extra } = group;
  const { verb, preposition } = FALL_KINDS[extra.kind];
  const subject =
    extra.kind === "killed" && first.container !== first.workload ? ` (container ${first.container})` : "";
  const place = first.node && `${count === 1 ? "" : ", first"} ${preposition} ${first.node}`;
  const episode = episodeOf(group, `${repeated(verb, count)}${place}${subject}`, extra.why);
  return { ...episode, kind: extra.kind, workload: qualified(first.namespace, first.workload) };
}

function outageOf({ first, count, extra }: Group<FallDetails>): FallEpisode {
  const who = extra.nodes.size === 1 ? first.node : counted(extra.nodes.size, "node");
  const names = [...extra.workloads].slice(0, MOST_NAMED);
  const rest = extra.workloads.size > names.length ? [`${extra.workloads.size - names.length} more`] : [];
  const why = `${extra.why} What ran there: ${listed([...names, ...rest])}.`;
  return {
    timeMs: timeMsOf(first),
    count,
    who,
    what: `went down with ${counted(count, "pod")}`,
    why,
    kind: "lost",
    workload: who,
  };
}

/** Pods that the scheduler had found no room for when the run ended. */
function unplacedOf(cluster: Cluster): (Episode & { readonly workload: string })[] {
  return [...cluster.workloads.values()].flatMap(({ spec, pods }) => {
    const waiting = [...pods].filter(({ node, reason }) => node === undefined && reason === "Unschedulable");
    if (waiting.length === 0) return [];
    const [{ name, createdMs, message }, count] = [waiting[0], waiting.length];
    const who = qualified(spec.namespace, count === 1 ? name : spec.name);
    const what = count === 1 ? "found no node" : `found no node for ${counted(count, "pod")}`;
    return {
      timeMs: createdMs,
      count,
      who,
      what,
      why: sentence(message),
      workload: qualified(spec.namespace, spec.name),
    };
  });
}

export class StoryTeller {
  private readonly falls = new Map<string, Group<FallDetails>>();
  private readonly refusals = new Map<string, Group<string>>();
  private readonly waits = new Map<string, Group<string>>();
  private readonly setbacks = new Map<string, Group<string>>();

  noteFall({ kind, event, groupKey, why }: Fall): void {
    note(this.falls, groupKey, event, () => ({
      kind,
      why: why(),
      nodes: new Set<string>(),
      workloads: new Set<string>(),
    }));
    const outage = kind === "lost" ? this.falls.get(groupKey)?.extra : undefined;
    outage?.nodes.add(event.node);
    outage?.workloads.add(qualified(event.namespace, event.workload));
  }

  noteEvent(event: SimulationEvent): void {
    if (event.event === "FailedScheduling")
      note(this.waits, qualified(event.namespace, event.workload), event, () => "had to wait for a node");
    const setback = SETBACKS.get(event.event);
    if (setback === undefined && event.event !== "Rejected") return;
    const key = `${event.event} ${event.reason} ${event.namespace}/${event.workload || event.pod}`;
    if (setback === undefined) note(this.refusals, key, event, () => REFUSERS.get(event.reason) ?? "the API server");
    else note(this.setbacks, key, event, () => setback);
  }

  tell(cluster: Cluster): Story {
    const refusals = [...this.refusals.values()].map((group) =>
      episodeOf(group, `${repeated("refused", group.count)} by ${group.extra}`),
    );
    const unplaced = unplacedOf(cluster);
    const stillWaiting = new Set(unplaced.map(({ workload }) => workload));
    return {
      falls: [...this.falls.values()].map((group) =>
        group.extra.kind === "lost" ? outageOf(group) : fallEpisodeOf(group),
      ),
      neverRan: [...refusals, ...unplaced].sort((a, b) => a.timeMs - b.timeMs),
      waits: [...this.waits].flatMap(([name, group]) => (stillWaiting.has(name) ? [] : episodeOf(group, group.extra))),
      setbacks: [...this.setbacks.values()].map((group) => episodeOf(group, repeated(group.extra, group.count))),
    };
  }
}

/** At most `most`, in order of time: the earliest, which start a cascade, and then the largest. */
export function highlights<Told extends Episode>(episodes: readonly Told[], most: number): Told[] {
  const earliest = Math.ceil(most / 2);
  const largest = episodes.slice(earliest).sort((a, b) => b.count - a.count);
  const chosen = new Set([...episodes.slice(0, earliest), ...largest.slice(0, most - earliest)]);
  return episodes.filter((episode) => chosen.has(episode));
}
