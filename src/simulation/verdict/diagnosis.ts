// Says why a workload is short of ready replicas or of CPU, from how the cluster stands now.

import type { ClusterEvent, Ranking } from "../../cluster/store/events.js";
import { type Container, isHung, type Pod, type Workload } from "../../cluster/store/objects.js";
import { SIGNALS } from "../../rules/eviction/signals.js";
import { momentsOf } from "../../units/moment.js";
import { toMillis, toUnits } from "../../units/quantity.js";
import { counted, figure, qualified, sentence } from "../../units/wording.js";
import { eventRow, rankingRows } from "../recorder.js";
import type { World } from "../world.js";
import { isAtMaxNodes, isAtMaxReplicas } from "./maximum-cautions.js";
import { reasonFor } from "./reasons.js";
import { plainRefusals, taintReasonsOf } from "./refusals.js";

export interface Cause {
  /** What binds, in a few words: "CPU requests", "web's maxReplicas". */
  readonly constraint: string;
  /** Whole sentences. They are made on demand, because most causes are never shown. */
  readonly text: () => string;
  /** For lost service: the workload that itself fell short, which may be one that the asked one needs. */
  readonly culprit?: Workload;
}

/** What workloads served at one instant: in all, and leaving their needs aside. */
export type ServedFractions = ReadonlyMap<Workload, { readonly served: number; readonly own: number }>;

/** The scheduler's reasons, with those that more nodes cannot mend last. */
const SCHEDULING_CONSTRAINTS: readonly (readonly [RegExp, string])[] = [
  [/(\d+) Insufficient cpu/, "CPU requests"],
  [/(\d+) Insufficient memory/, "memory requests"],
  [/(\d+) Too many pods/, "the pod count of a node"],
  [/(\d+) Insufficient ephemeral-storage/, "disk requests"],
  [/(\d+) Insufficient /, "requests for an extended resource"],
  [/(\d+) node\(s\) didn't match pod topology spread/, "a topology spread rule"],
  [/(\d+) node\(s\) didn't (?:match|satisfy) [^,.]*anti-affinity/, "a pod anti-affinity rule"],
  [/(\d+) node\(s\) didn't match pod affinity/, "a pod affinity rule"],
  [/(\d+) node\(s\) didn't have free ports/, "host ports"],
  [/(\d+) node\(s\) [^,.]*[vV]olume/, "a volume's zone"],
];
const OTHER_SCHEDULING_CONSTRAINTS: readonly (readonly [RegExp, string])[] = [
  [/(\d+) node\(s\) had untolerated taint/, "a taint"],
  [/(\d+) node\(s\) were unschedulable/, "a cordoned node"],
  [/(\d+) node\(s\) didn't match Pod's node affinity/, "a node selector"],
];
const SHORTAGES = { memory: "memory", "ephemeral-storage": "disk space", inodes: "inodes", pids: "process ids" };
const VERBS: Readonly<Record<string, string>> = {
  Evicted: "evicted from",
  OOMKilled: "OOM-killed on",
  ProcessKilled: "hit by an OOM kill on",
  Preempted: "preempted on",
};

function nameOf({ spec }: Workload): string {
  return qualified(spec.namespace, spec.name);
}

/** The reason that ruled out the most nodes. */
function schedulingConstraint(message: string): string {
  for (const table of [SCHEDULING_CONSTRAINTS, OTHER_SCHEDULING_CONSTRAINTS]) {
    const counts = table.map(([pattern]) => Number(pattern.exec(message)?.[1] ?? 0));
    const most = Math.max(...counts);
    if (most > 0) return table[counts.indexOf(most)][1];
  }
  return "the number of nodes";
}

function constraintOfDeath({ name, reason, workload }: ClusterEvent): string {
  if (name === "Preempted") return "room for pods of higher priority";
  if (reason === "drain") return "a drain";
  if (name !== "Evicted")
    return workload && (reason === "container" || reason === "pod")
      ? `${nameOf(workload)}'s memory limit`
      : "memory on a node";
  const signal = Object.entries(SIGNALS).find(([key]) => key === reason)?.[1];
  return signal ? `${SHORTAGES[signal.resource]} on a node` : "a limit on disk use";
}

function cpuLimitMillis({ spec }: Container): number {
  const limit = spec.limits.get("cpu");
  return limit ? toMillis(limit) : Infinity;
}

export class Diagnosis {
  /** The last thing that cost each workload a replica. It is forgotten once all its replicas are ready again. */
  private readonly setbacks = new Map<Workload, Cause>();
  private readonly refusals = new Map<Workload, ClusterEvent>();
  private readonly momentOf: (timeMs: number) => string;
  private lastRanking: Ranking | undefined;

  constructor(private readonly world: World) {
    const { signals, plan, queue } = world.cluster;
    this.momentOf = momentsOf(plan.calendar);
    signals.ranking.on((ranking) => {
      this.lastRanking = ranking;
    });
    signals.event.on((event) => {
      if (event.name === "FailedScheduling" || event.name === "BackOff") return;
      const cause = this.ofEvent(event);
      if (cause === undefined || event.workload === undefined) return;
      if (event.name === "Rejected") this.refusals.set(event.workload, event);
      else this.setbacks.set(event.workload, cause);
    });
    signals.nodePowerChanged.on((node) => {
      if (!node.isAlive) for (const pod of node.pods) this.setbacks.set(pod.workload, this.ofLostPod(pod, queue.nowMs));
    });
    signals.podReadyChanged.on(({ workload, isReady }) => {
      if (!isReady || workload.readyCount < workload.desired) return;
      this.refusals.delete(workload);
      if (this.setbacks.has(workload) && [...workload.pods].every(({ node }) => node?.isAlive !== false))
        this.setbacks.delete(workload);
    });
  }

  /** Call it as the event happens. Undefined for an event that is no problem. */
  ofEvent(event: ClusterEvent): Cause | undefined {
    const { name, timeMs, pod, container, refused, reason, message = "", node } = event;
    if (name === "Rejected") {
      const who = qualified(refused?.namespace ?? pod?.namespace ?? "", refused?.name ?? pod?.name ?? "");
      const constraint = reason === "Kubelet" ? "room on its node" : `a ${reason}`;
      return { constraint, text: () => `${who} was refused ${this.at(timeMs)}. ${sentence(message)}` };
    }
    if (pod === undefined) return undefined;
    if (name === "FailedScheduling") return this.ofUnschedulable(pod, 1, timeMs);
    if (name === "BackOff" || (name === "Started" && container?.restarts))
      return this.setbacks.get(pod.workload) ?? (container && this.ofExit(container));
    if (name === "Killing" || name === "NotReady") return this.ofProbe(pod, event);
    if (!Object.hasOwn(VERBS, name)) return undefined;
    const last = this.lastRanking;
    const ranking =
      last?.timeMs === timeMs && last.reason === reason && last.candidates[0].pod === pod ? last : undefined;
    const text = (): string => {
      const limit = container?.spec.limits.get("memory");
      const why = reasonFor(
        eventRow(event, undefined),
        ranking && rankingRows(ranking),
        limit && toUnits(limit),
        node?.config,
      );
      const what = reason === "drain" ? "drained from" : VERBS[name];
      return `${qualified(pod.namespace, pod.name)} was ${what} ${node?.name} ${this.at(timeMs)}. ${reason === "drain" ? "" : why}`.trim();
    };
    return { constraint: constraintOfDeath(event), text };
  }

  ofLostPod({ workload, node }: Pod, timeMs: number): Cause {
    const replicas = workload.desired;
    const which = replicas === 1 ? "its only replica" : `one or more of its ${figure(replicas)} replicas`;
    return {
      constraint: "a lost node",
      text: () => `${nameOf(workload)} lost ${which} when ${node?.name} went down ${this.at(timeMs)}.`,
    };
  }

  /** Why some of the workload's pods are not ready. Undefined if all are. */
  ofReplicas(workload: Workload): Cause | undefined {
    const { nowMs } = this.world.cluster.queue;
    const pods = [...workload.pods];
    const waiting = pods.filter(({ node, reason }) => node === undefined && reason === "Unschedulable");
    if (waiting.length > 0) return this.ofUnschedulable(waiting[0], waiting.length, waiting[0].createdMs);
    const refusal = this.refusals.get(workload);
    if (refusal && pods.length < workload.desired) return this.ofEvent(refusal);
    const unready = pods.find(({ isReady, node }) => !isReady || node?.isAlive === false);
    if (unready === undefined && workload.readyCount >= workload.desired) return undefined;
    const setback = this.setbacks.get(workload);
    if (setback || unready === undefined) return setback;
    const exited = unready.containers.find(({ reason }) => reason === "CrashLoopBackOff" || reason === "Error");
    if (exited) return this.ofExit(exited);
    const who = qualified(unready.namespace, unready.name);
    if (unready.node === undefined) {
      const { nodeName } = unready.admitted.spec;
      const why = nodeName === undefined ? "has a scheduling gate" : `names the node ${nodeName}, which is not there`;
      return {
        constraint: nodeName === undefined ? "a scheduling gate" : "a missing node",
        text: () => `${who} ${why}.`,
      };
    }
    const init = unready.containers.find(({ spec, state }) => spec.role === "init" && state === "Running");
    const doing = unready.stop ? "stopping" : init ? `in its init container ${init.spec.name}` : "starting";
    return {
      constraint: `${nameOf(workload)}'s start-up time`,
      text: () => `${who} was still ${doing} ${this.at(nowMs)}.`,
    };
  }

  /** Why the workload has fewer replicas than an expectation wants, although none is missing. */
  ofReplicaCount(workload: Workload): Cause {
    const { desired, exists } = workload;
    const name = nameOf(workload);
    if (!exists) return { constraint: `${name}'s lifetime`, text: () => `${name} did not exist then.` };
    if (isAtMaxReplicas(workload))
      return { constraint: `${name}'s maxReplicas`, text: () => `${name} is at its maxReplicas of ${desired}.` };
    return { constraint: `${name}'s replicas`, text: () => `${name} asks for only ${counted(desired, "replica")}.` };
  }

  /**
   * Why the workload does not serve all that it should. Of several causes, the one that loses the most now or, given
   * `earlier`, the one whose loss has grown the most since then.
   */
  ofService(workload: Workload, earlier?: ServedFractions): Cause | undefined {
    const { serving } = this.world;
    const record = serving.recordOf(workload);
    let worst: Workload | undefined;
    let worstLoss = record.ownFraction < 1 ? (earlier?.get(workload)?.own ?? 1) - record.ownFraction : -Infinity;
    for (const { callee, weight } of serving.needsOf(workload)) {
      const { servedFraction } = serving.recordOf(callee);
      const loss = weight * ((earlier?.get(callee)?.served ?? 1) - servedFraction);
      if (weight === 0 || servedFraction >= 1 || loss <= worstLoss) continue;
      worst = callee;
      worstLoss = loss;
    }
    if (worst !== undefined) {
      const callee = worst;
      const cause = this.ofService(callee, earlier);
      return cause && { ...cause, text: () => `${nameOf(workload)} needs ${nameOf(callee)}. ${cause.text()}` };
    }
    if (record.servedFraction === 1) return undefined;
    return { ...this.ofOwnLoss(workload), culprit: workload };
  }

  private ofOwnLoss(workload: Workload): Cause {
    const hung = [...workload.pods].find(({ isReady, containers }) => isReady && containers.some(isHung));
    if (hung) return this.ofHang(hung);
    if (this.world.serving.recordOf(workload).starvedMs.rate > 0) return this.ofStarvation(workload);
    const isQueued = workload.spec.serving !== undefined && workload.readyCount > 0;
    return this.ofReplicas(workload) ?? (isQueued ? this.ofQueue(workload) : this.ofReplicaCount(workload));
  }

  /** Why a workload with enough CPU still fails requests, or answers them slowly. */
  ofQueue(workload: Workload): Cause {
    const { serving, cluster } = this.world;
    const name = nameOf(workload);
    const backlog = Math.round(serving.sampleOf(workload)?.backlog ?? 0);
    const at = this.at(cluster.queue.nowMs);
    return backlog > workload.readyCount
      ? { constraint: `${name}'s queue`, text: () => `${name} had ${counted(backlog, "request")} waiting ${at}.` }
      : {
          constraint: `${name}'s timeout`,
          text: () => `Some of ${name}'s answers took longer than its timeout ${at}.`,
        };
  }

  private ofHang({ namespace, name, workload }: Pod): Cause {
    const at = this.at(this.world.cluster.queue.nowMs);
    return {
      constraint: `a hang of ${nameOf(workload)}`,
      text: () => `${qualified(namespace, name)} hung and was still Ready ${at}, so it got traffic and answered none.`,
    };
  }

  private ofProbe({ namespace, name, workload }: Pod, event: ClusterEvent): Cause {
    const what = event.name === "Killing" ? "was killed" : "stopped being Ready";
    const why = sentence(event.message ?? "");
    return {
      constraint: `${nameOf(workload)}'s ${event.reason?.toLowerCase()} probe`,
      text: () => `${qualified(namespace, name)} ${what} ${this.at(event.timeMs)}. ${why}`,
    };
  }

  private ofStarvation(workload: Workload): Cause {
    const { kernel, cluster } = this.world;
    const { nowMs } = cluster.queue;
    const name = nameOf(workload);
    let starved: Container | undefined;
    for (const pod of workload.pods) {
      starved = pod.isReady
        ? pod.containers.find((it) => kernel.cpuDemandMillis(it) > kernel.cpuUsedMillis(it))
        : undefined;
      if (starved) break;
    }
    const wantedMillis = starved ? kernel.cpuDemandMillis(starved) : 0;
    const grantedMillis = starved ? kernel.cpuUsedMillis(starved) : 0;
    const isAtLimit = starved === undefined || grantedMillis + 1 >= cpuLimitMillis(starved);
    const shortage = (): string => {
      const where = isAtLimit ? "at its CPU limit" : `on ${starved?.pod.node?.name}`;
      const figures = starved ? `: a replica wanted ${figure(wantedMillis)}m and got ${figure(grantedMillis)}m` : "";
      return `${name} ran short of CPU ${where} from ${this.momentOf(nowMs)}${figures}.`;
    };
    const missing = this.ofReplicas(workload);
    const more = missing ?? (isAtLimit && isAtMaxReplicas(workload) ? this.ofReplicaCount(workload) : undefined);
    if (more) return { constraint: more.constraint, text: () => `${shortage()} ${more.text()}` };
    return { constraint: isAtLimit ? `${name}'s CPU limit` : "CPU on a node", text: shortage };
  }

  private ofUnschedulable(pod: Pod, pods: number, sinceMs: number): Cause {
    const { workload, message } = pod;
    const taintReasons = taintReasonsOf(pod, this.world.cluster);
    const [reasons] = message.split(/ no new claims| preemption:/);
    const full = [...this.world.cluster.pools.values()].find(isAtMaxNodes);
    const stated = schedulingConstraint(reasons);
    const constraint = stated === "a taint" ? (this.causeOfTaints() ?? stated) : stated;
    const pool = full
      ? ` The pool ${full.name} is at its ${full.spec.karpenter ? "limits, with" : "maximum of"} ${counted(full.nodes.size, "node")}.`
      : "";
    return {
      constraint: full ? `${constraint}, with the pool ${full.name} at its maximum` : constraint,
      text: () =>
        `${nameOf(workload)} found no node for ${counted(pods, "pod")} from ${this.momentOf(sinceMs)}, because of ${constraint} (${plainRefusals(message, taintReasons)}).${pool}`,
    };
  }

  /** The scheduler's message names no taint, and those that Kubernetes sets stand for a shortage or a failure. */
  private causeOfTaints(): string | undefined {
    const nodes = [...this.world.cluster.nodes.values()];
    if (nodes.some(({ conditions }) => conditions.has("MemoryPressure"))) return "memory on a node";
    if (nodes.some(({ conditions }) => conditions.has("DiskPressure"))) return "disk space on a node";
    return nodes.some(({ isReady }) => !isReady) ? "a lost node" : undefined;
  }

  private ofExit({ pod, spec, exitCode }: Container): Cause {
    const text = (): string =>
      `${qualified(pod.namespace, pod.name)} keeps restarting: its container ${spec.name} exits${exitCode === undefined ? "" : ` with code ${exitCode}`}.`;
    return { constraint: `${nameOf(pod.workload)}'s restarts`, text };
  }

  private at(timeMs: number): string {
    return `at ${this.momentOf(timeMs)}${timeMs < 0 ? ", in the warm-up" : ""}`;
  }
}
