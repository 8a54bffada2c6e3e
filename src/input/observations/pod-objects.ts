import type { EventName } from "../../scenario/event-names.js";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../measurements/json.js";
import { epochMsOf, failUntimed, isRejectedByKubelet, podRefOf } from "./api-fields.js";
import { dated, type Observations, type PodRef } from "./observations.js";

const EVICTION_MESSAGE = /^The node was low on resource|ephemeral (?:local )?storage|^Usage of EmptyDir/;

function endOf(state: unknown): JsonObject {
  return objectOf(objectOf(state).terminated);
}

/**
 * Only the reason `OOMKilled` is a kill, since an evicted container also exits with 137. A status keeps its last
 * termination or two, and counts the rest as restarts.
 */
function readContainer(status: JsonObject, pod: PodRef, file: string, into: Observations): void {
  const container = stringOf(status.name) ?? "";
  const current = endOf(status.state);
  const last = endOf(status.lastState);
  const isSameEnd = current.finishedAt === last.finishedAt && current.containerID === last.containerID;
  const ends = (isSameEnd ? [current] : [last, current]).filter((end) => end.reason !== undefined);
  for (const end of ends.filter(({ reason }) => reason === "OOMKilled")) {
    const timeMs = epochMsOf(end.finishedAt) ?? failUntimed(pod, file);
    into.events.push({ ...pod, container, event: "OOMKilled", source: "pods", ...dated(timeMs) });
  }
  // A kubelet that lost sight of an evicted container counts a restart that never happened, and puts it in lastState.
  // A container that waits to restart has its newest termination there too, but not yet counted.
  const isLastCounted = last.reason !== undefined && objectOf(status.state).waiting === undefined;
  const isLastShown = isLastCounted && (!isSameEnd || last.reason === "ContainerStatusUnknown");
  const count = (typeof status.restartCount === "number" ? status.restartCount : 0) - Number(isLastShown);
  const beforeMs = epochMsOf(last.startedAt, last.finishedAt, current.finishedAt);
  const before = beforeMs === undefined ? undefined : dated(beforeMs);
  if (count > 0) into.forgotten.push({ ...pod, container, count, before });
}

/** An evicted pod that exits with 0 may be `Succeeded` with no reason, and then only its condition tells. */
function deathOf(status: JsonObject, disruption: JsonObject): EventName | undefined {
  if (isRejectedByKubelet(status.message)) return undefined;
  const message = disruption.reason === "TerminationByKubelet" ? (stringOf(disruption.message) ?? "") : "";
  if (status.reason === "Evicted" || EVICTION_MESSAGE.test(message)) return "Evicted";
  const isPreempted = status.reason === "Preempting" || disruption.reason === "PreemptionByScheduler";
  return isPreempted || message.includes("reempted") ? "Preempted" : undefined;
}

/** `isTimedByEvent` says that the pod's eviction needs no time here, since an event that is yet to be read has it. */
export function readPod(item: JsonObject, file: string, into: Observations, isTimedByEvent: boolean = false): void {
  const pod = podRefOf(item.metadata);
  const status = objectOf(item.status);
  const createdMs = epochMsOf(objectOf(item.metadata).creationTimestamp);
  if (createdMs !== undefined)
    into.sightings.push({ ...pod, ...dated(createdMs), source: "pods", file, identity: pod.uid ?? `${createdMs}` });
  if (status.phase !== "Pending") into.started.push(pod);
  const containers = [...objectsOf(status.initContainerStatuses), ...objectsOf(status.containerStatuses)];
  for (const container of containers) readContainer(container, pod, file, into);
  const conditions = new Map(objectsOf(status.conditions).map((condition) => [condition.type, condition]));
  const disruption = conditions.get("DisruptionTarget");
  const event = deathOf(status, disruption?.status === "True" ? disruption : {});
  if (event === undefined || isTimedByEvent) return;
  const finishes = containers.map(({ state }) => endOf(state).finishedAt);
  const timeMs = epochMsOf(disruption?.lastTransitionTime, ...finishes, conditions.get("Ready")?.lastTransitionTime);
  const isKnownFromEvents = (): boolean =>
    into.events.some((it) => it.pod === pod.pod && it.namespace === pod.namespace && it.event === event);
  if (timeMs !== undefined) into.events.push({ ...pod, event, source: "pods", ...dated(timeMs) });
  else if (!isKnownFromEvents()) {
    const end = { clock: `${file} end of ${pod.namespace}/${pod.pod} ${createdMs}`, timeMs: 0 };
    into.links.push({ earlier: dated(createdMs ?? failUntimed(pod, file)), later: end, leastMs: 0, mostMs: Infinity });
    into.events.push({ ...pod, event, source: "pods", listing: `${file} untimed`, ...end });
  }
}
