import type { StarvedResource } from "../../rules/eviction/signals.js";
import { MEBIBYTE } from "../../units/bytes.js";
import {
  type DuelWorkload,
  isInBytes,
  isPossible,
  PLAIN_NAMES,
  PLAIN_NODE,
  resourceOf,
  type Situation,
} from "./situation.js";

const ROUND_MEBIBYTES = [100, 200, 300, 400, 500, 1000, 2048, 3072, 4096, 5120, 8192, 10, 100 / 1024, 1 / 1024];
const ROUND_BYTES = ROUND_MEBIBYTES.map((mebibytes) => mebibytes * MEBIBYTE);
const ROUND_COUNTS = [10, 20, 30, 100, 1000];
const PLAIN_PRIORITIES = [0, 100, 1000, -100, 9, 10];
const PLAIN_STARTS_SECONDS = [0, 60, 120, 3600, 86_400, 7 * 86_400, 365 * 86_400];
/** Pods ranked in one shrinking. A difference that needs a full node would otherwise take minutes to shrink. */
const MOST_WORK = 50_000;

/** The plain values that come before this one, which is all of them if it is not plain. */
function plainer(value: number, plain: readonly number[]): readonly number[] {
  return plain.includes(value) ? plain.slice(0, plain.indexOf(value)) : plain;
}

function* simplerAmounts(pod: DuelWorkload, resource: StarvedResource): Generator<DuelWorkload> {
  const { usage, request, limit, qos } = pod;
  if (qos !== "BestEffort") yield { ...pod, qos: "BestEffort", request: 0, limit: 0 };
  if (qos !== "BestEffort") yield { ...pod, qos: "BestEffort" };
  if (request > 0) yield { ...pod, request: 0, limit: 0 };
  if (limit > 0) yield { ...pod, limit: 0, qos: qos === "Guaranteed" ? "Burstable" : qos };
  for (const round of plainer(usage, isInBytes(resource) ? ROUND_BYTES : ROUND_COUNTS)) {
    yield { ...pod, usage: round };
    if (usage === request) yield { ...pod, usage: round, request: round, limit: limit === request ? round : limit };
  }
  for (const round of request > 0 ? plainer(request, ROUND_BYTES) : [])
    yield { ...pod, request: round, limit: limit === request ? round : limit };
  for (const round of limit > request ? plainer(limit, ROUND_BYTES) : []) yield { ...pod, limit: round };
}

/** Each is strictly simpler in some way and no less simple in any other, so shrinking ends. */
function* simplerWorkloads(pod: DuelWorkload, resource: StarvedResource): Generator<DuelWorkload> {
  if (pod.replicas !== undefined) yield { ...pod, replicas: pod.replicas > 1 ? pod.replicas - 1 : undefined };
  if (pod.isStateful) yield { ...pod, isStateful: false };
  for (const priority of plainer(pod.priority, PLAIN_PRIORITIES)) yield { ...pod, priority };
  if (pod.namespace !== "default") yield { ...pod, namespace: "default" };
  for (const startSeconds of plainer(pod.startSeconds, PLAIN_STARTS_SECONDS)) yield { ...pod, startSeconds };
  for (const kind of ["labels", "annotations"] as const)
    for (const pair of pod[kind]) yield { ...pod, [kind]: pod[kind].filter((other) => other !== pair) };
  yield* simplerAmounts(pod, resource);
}

/** The same pods on a node that is short of memory, the case that readers know best, if they could run there. */
function underMemoryPressure(situation: Situation): Situation[] {
  const scale = isInBytes(resourceOf(situation)) ? 1 : MEBIBYTE;
  const workloads = situation.workloads.map((pod): DuelWorkload => {
    const scaled = { ...pod, usage: Math.min(pod.usage * scale, 2 ** 42) };
    return isPossible(scaled, "memory") ? scaled : { ...scaled, qos: "Burstable" };
  });
  if (!workloads.every((pod) => isPossible(pod, "memory"))) return [];
  return [{ ...situation, signal: "memory.available", workloads }];
}

function* simplerSituations(situation: Situation, mayUseMemory: boolean): Generator<Situation> {
  const { workloads } = situation;
  const resource = resourceOf(situation);
  const withPods = (pods: readonly DuelWorkload[]): Situation => ({ ...situation, workloads: pods });
  const half = workloads.length >> 1;
  if (half > 4) yield* [workloads.slice(0, half), workloads.slice(half)].map(withPods);
  for (const pod of workloads) if (workloads.length > 2) yield withPods(workloads.filter((other) => other !== pod));
  if (mayUseMemory && situation.signal !== "memory.available") yield* underMemoryPressure(situation);
  if (situation.node !== PLAIN_NODE) yield { ...situation, node: PLAIN_NODE };
  const [first] = workloads;
  // A value that the pods share is often needed only as a tie, so it has to change in all of them at once.
  for (const [key, plain] of [
    ["priority", 0],
    ["startSeconds", 0],
    ["namespace", "default"],
  ] as const) {
    if (first[key] !== plain && workloads.every((pod) => pod[key] === first[key]))
      yield withPods(workloads.map((pod) => ({ ...pod, [key]: plain })));
  }
  for (const [index, pod] of workloads.entries()) {
    for (const simpler of simplerWorkloads(pod, resource))
      if (isPossible(simpler, resource)) yield withPods(workloads.with(index, simpler));
    const name = PLAIN_NAMES[index];
    if (workloads.every((other) => other.name !== name)) yield withPods(workloads.with(index, { ...pod, name }));
  }
}

/** Drops pods and details for as long as the situation still `shows` what it did. */
export function shrink(start: Situation, mayUseMemory: boolean, shows: (situation: Situation) => boolean): Situation {
  let smallest = start;
  let simpler = simplerSituations(smallest, mayUseMemory);
  for (let work = 0; work < MOST_WORK; work += smallest.workloads.length) {
    const next = simpler.next();
    if (next.done) break;
    if (!shows(next.value)) continue;
    smallest = next.value;
    simpler = simplerSituations(smallest, mayUseMemory);
  }
  return smallest;
}
