import type { Cluster } from "../../cluster/store/cluster.js";
import type { Pod } from "../../cluster/store/objects.js";
import { CPU, MEMORY } from "../../rules/amounts.js";
import type { EventName } from "../../scenario/event-names.js";
import { WORKLOAD_KINDS, workloadKey } from "../../scenario/objects/workload.js";
import type { SimulationEvent } from "../../simulation/rows.js";
import { plainRefusals, taintReasonsOf } from "../../simulation/verdict/refusals.js";
import { MINUTE_MS } from "../../units/duration.js";
import { counted, figure, listed, memory, qualified, sentence } from "../../units/wording.js";
import { DISRUPTION_KINDS, type DisruptionKind } from "./disruption-kinds.js";
import { type Disruption, timeMsOf } from "./disruptions.js";

/** All events of one workload that have one cause, described by the first of them. */
export interface Incident {
  readonly timeMs: number;
  readonly count: number;
  readonly who: string;
  /** The one that `who` starts with, unless it is the default. A node has none. */
  readonly namespace?: string;
  /** Follows `who`: "evicted from worker-1". */
  readonly what: string;
  readonly why: string;
  /** A drain is routine, so it is told only where there is room to spare. */
  readonly isRoutine?: boolean;
  readonly isCrashLoop?: boolean;
}

export interface DisruptionIncident extends Incident {
  readonly kind: DisruptionKind;
  readonly workload: string;
}

/** What a reader wants to know of a run, each list in order of time. Its size follows the workloads, not the events. */
export interface Incidents {
  readonly disruptions: readonly DisruptionIncident[];
  readonly neverRan: readonly Incident[];
  /** Workloads whose pods found no node for a time, and had none waiting at the end. */
  readonly waits: readonly Incident[];
  /** Crash loops, blocked drains, stalled rollouts and failed jobs. */
  readonly otherProblems: readonly Incident[];
}

interface Group<Extra> {
  readonly first: SimulationEvent;
  readonly extra: Extra;
  count: number;
}

interface DisruptionDetails {
  readonly kind: DisruptionKind;
  readonly why: string;
  /** Filled only for an outage. */
  readonly nodes: Set<string>;
  readonly workloads: Set<string>;
}

const MOST_NAMED = 4;
const STUCK_AFTER_MS = 5 * MINUTE_MS;

const OTHER_PROBLEMS = new Map<EventName, string>([
  ["Hung", "hung"],
  ["NotReady", "stopped being Ready"],
  ["DrainBlocked", "blocked a drain"],
  ["NodeNotLaunched", "got no node from Karpenter"],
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

/** Call it as the scheduler refuses the pod. */
function whyRefused({ namespace, workload, pod, message }: SimulationEvent, cluster: Cluster): string {
  const refused = WORKLOAD_KINDS.flatMap((kind) => [
    ...(cluster.workloads.get(workloadKey({ kind, namespace, name: workload }))?.pods ?? []),
  ]).find(({ name }) => name === pod);
  return sentence(plainRefusals(message, refused && taintReasonsOf(refused, cluster)));
}

function incidentOf(group: Group<unknown>, what: string, why: string = sentence(group.first.message)): Incident {
  const { first, count } = group;
  return { timeMs: timeMsOf(first), count, who: subjectOf(group), namespace: first.namespace, what, why };
}

function disruptionIncidentOf(group: Group<DisruptionDetails>): DisruptionIncident {
  const { first, count, extra } = group;
  const { verb, preposition } = DISRUPTION_KINDS[extra.kind];
  const subject =
    extra.kind === "killed" && first.container !== first.workload ? ` (container ${first.container})` : "";
  const place = first.node && `${count === 1 ? "" : ", first"} ${preposition} ${first.node}`;
  const warmup = first.timeSeconds < 0 ? ", in the warm-up" : "";
  const incident = incidentOf(group, `${repeated(verb, count)}${place}${subject}${warmup}`, extra.why);
  const workload = qualified(first.namespace, first.workload);
  return { ...incident, kind: extra.kind, workload, isRoutine: extra.kind === "drained" };
}

function outageOf({ first, count, extra }: Group<DisruptionDetails>): DisruptionIncident {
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

/** A sentence on each request that no node has room for. A node that is ruled out otherwise may have room. */
function shortfallsOf({ admitted, message }: Pod, { nodes }: Cluster): string[] {
  const resources = [
    { row: CPU, name: "cpu", label: "CPU", text: (millis: number): string => `${figure(millis)}m` },
    { row: MEMORY, name: "memory", label: "memory", text: memory },
  ];
  return resources.flatMap(({ row, name, label, text }) => {
    if (!message.includes(`Insufficient ${name}`)) return [];
    let most = 0;
    for (const { allocatable, requested } of nodes.values()) most = Math.max(most, allocatable[row] - requested[row]);
    const asked = admitted.amounts[row];
    return asked > most
      ? `The pod requests ${text(asked)} of ${label}, and no node has more than ${text(most)} left.`
      : [];
  });
}

/** Pods that the scheduler had found no room for when the run ended. */
function unplacedOf(cluster: Cluster): (Incident & { readonly workload: string })[] {
  return [...cluster.workloads.values()].flatMap(({ spec, pods }) => {
    const waiting = [...pods].filter(({ node, reason }) => node === undefined && reason === "Unschedulable");
    if (waiting.length === 0) return [];
    const { name, createdMs, message } = waiting[0];
    const count = waiting.length;
    const who = qualified(spec.namespace, count === 1 ? name : spec.name);
    const what = count === 1 ? "found no node" : `found no node for ${counted(count, "pod")}`;
    return {
      timeMs: createdMs,
      count,
      who,
      namespace: spec.namespace,
      what,
      why: [
        sentence(plainRefusals(message, taintReasonsOf(waiting[0], cluster))),
        ...shortfallsOf(waiting[0], cluster),
      ].join(" "),
      workload: qualified(spec.namespace, spec.name),
    };
  });
}

/** Why a pod that the scheduler has not turned down has yet to run its program. Undefined if it has run. */
function whyStuck({ node, reason, admitted, containers }: Pod): [what: string, why: string] | undefined {
  if (containers.some(({ spec, startedMs }) => spec.role === "app" && startedMs !== undefined)) return undefined;
  if (reason === "SchedulingGated") return ["was never scheduled", "It has a scheduling gate, and nothing lifts it."];
  if (node === undefined)
    return admitted.spec.nodeName === undefined
      ? undefined
      : ["found no node", `It names the node ${admitted.spec.nodeName}, which is not there.`];
  const init = containers.findLast(({ startedMs }) => startedMs !== undefined);
  const why = init
    ? `It never got past ${init.spec.name}, which must start or end first.`
    : "No container of it started.";
  return [`was stuck on ${node.name}`, why];
}

/** Pods that were still waiting to run when the run ended, long after they were created. */
function stuckOf({ workloads, queue, plan }: Cluster): Incident[] {
  const createdByMs = queue.nowMs - Math.min(STUCK_AFTER_MS, plan.durationMs);
  return [...workloads.values()].flatMap(({ spec, pods }) => {
    const stuck = [...pods].filter((pod) => pod.createdMs <= createdByMs && whyStuck(pod));
    const [what, why] = (stuck[0] && whyStuck(stuck[0])) ?? [];
    if (what === undefined || why === undefined) return [];
    const who = qualified(spec.namespace, stuck.length === 1 ? stuck[0].name : spec.name);
    return { timeMs: stuck[0].createdMs, count: stuck.length, who, namespace: spec.namespace, what, why };
  });
}

export class IncidentRecorder {
  private readonly crashLoops = new Map<string, Group<undefined>>();
  private readonly disruptions = new Map<string, Group<DisruptionDetails>>();
  private readonly refusals = new Map<string, Group<string>>();
  private readonly warmUpWaits = new Map<string, SimulationEvent>();
  private readonly waits = new Map<string, Group<string>>();
  private readonly otherProblems = new Map<string, Group<string>>();
  /** The workloads of which some pod got a node. */
  private readonly placed = new Set<string>();

  constructor(private readonly clusterOf: () => Cluster) {}

  addDisruption({ kind, event, groupKey, why }: Disruption): void {
    note(this.disruptions, groupKey, event, () => ({
      kind,
      why: why(),
      nodes: new Set<string>(),
      workloads: new Set<string>(),
    }));
    const outage = kind === "lost" ? this.disruptions.get(groupKey)?.extra : undefined;
    outage?.nodes.add(event.node);
    outage?.workloads.add(qualified(event.namespace, event.workload));
  }

  /** A wait that ends within the warm-up, as for an autoscaler's first nodes, is no incident. */
  private noteWait(event: SimulationEvent): void {
    const pod = qualified(event.namespace, event.pod);
    const failure = event.event === "Scheduled" ? this.warmUpWaits.get(pod) : event;
    this.warmUpWaits.delete(pod);
    if (failure === undefined) return;
    if (event.timeSeconds >= 0)
      note(this.waits, qualified(event.namespace, event.workload), failure, () =>
        whyRefused(failure, this.clusterOf()),
      );
    else if (failure === event) this.warmUpWaits.set(pod, event);
  }

  addEvent(event: SimulationEvent): void {
    if (event.event === "FailedScheduling" || event.event === "Scheduled") this.noteWait(event);
    if (event.event === "Scheduled") this.placed.add(qualified(event.namespace, event.workload));
    if (event.event === "BackOff")
      note(this.crashLoops, qualified(event.namespace, event.workload), event, () => undefined);
    const problem = OTHER_PROBLEMS.get(event.event);
    if (problem === undefined && event.event !== "Rejected") return;
    const key = `${event.event} ${event.reason} ${event.namespace}/${event.workload || event.pod}`;
    if (problem === undefined) note(this.refusals, key, event, () => REFUSERS.get(event.reason) ?? "the API server");
    else note(this.otherProblems, key, event, () => problem);
  }

  incidents(cluster: Cluster): Incidents {
    const refusals = [...this.refusals.values()].map((group) =>
      incidentOf(group, `${repeated("refused", group.count)} by ${group.extra}`),
    );
    const unplaced = unplacedOf(cluster);
    const stillWaiting = new Set(unplaced.map(({ workload }) => workload));
    const endedWaits = [...this.waits].filter(([name]) => !stillWaiting.has(name));
    const neverPlaced = endedWaits.flatMap(([name, group]) =>
      this.placed.has(name) ? [] : incidentOf(group, "never found a node", group.extra),
    );
    // A back-off after a kill is told with that kill.
    const killed = new Set(
      [...this.disruptions.values()].flatMap(({ first, extra }) =>
        extra.kind === "killed" || extra.kind === "probeKilled" ? qualified(first.namespace, first.workload) : [],
      ),
    );
    const crashLoops = [...this.crashLoops].flatMap(([name, group]) => {
      const why = `Its container ${group.first.container} exits, and the kubelet waits longer before each restart.`;
      return killed.has(name) ? [] : { ...incidentOf(group, "went into a crash loop", why), isCrashLoop: true };
    });
    return {
      disruptions: [...this.disruptions.values()].map((group) =>
        group.extra.kind === "lost" ? outageOf(group) : disruptionIncidentOf(group),
      ),
      neverRan: [...refusals, ...unplaced, ...neverPlaced, ...stuckOf(cluster)].sort((a, b) => a.timeMs - b.timeMs),
      waits: endedWaits.flatMap(([name, group]) =>
        this.placed.has(name) ? incidentOf(group, "had to wait for a node", group.extra) : [],
      ),
      otherProblems: [
        ...crashLoops,
        ...[...this.otherProblems.values()].map((group) => incidentOf(group, repeated(group.extra, group.count))),
      ].sort((a, b) => a.timeMs - b.timeMs),
    };
  }
}

/** At most `most`, in order of time: the earliest, which start a cascade, and then the largest. */
export function highlights<Told extends Incident>(incidents: readonly Told[], most: number): Told[] {
  const earliest = Math.ceil(most / 2);
  const serious = incidents.filter(({ isRoutine }) => !isRoutine);
  const largest = serious.slice(earliest).sort((a, b) => b.count - a.count);
  const routine = incidents.filter(({ isRoutine }) => isRoutine);
  const chosen = new Set([...serious.slice(0, earliest), ...largest, ...routine].slice(0, most));
  return incidents.filter((incident) => chosen.has(incident));
}
