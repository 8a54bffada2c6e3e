import { type EvictionCandidate, type EvictionOrderChoice, rankForEviction } from "../../rules/eviction/ranking.js";
import { type EvictionSignal, SIGNALS, type StarvedResource } from "../../rules/eviction/signals.js";
import type { QosClass } from "../../rules/qos.js";
import { MEBIBYTE } from "../../units/bytes.js";

/** A container with a lower memory limit does not start. */
export const LEAST_MEMORY_LIMIT = 4 * MEBIBYTE;
const PAGE_BYTES = 4096;
export const PLAIN_NODE = "worker";
const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];
export const PLAIN_NAMES = [...LETTERS, ...LETTERS.flatMap((first) => LETTERS.map((second) => first + second))];
/** A pod that has no `start` begins with the warm-up, so its `startedSeconds` is below 0. */
export const WARMUP_SECONDS = 300;

export type Pairs = readonly (readonly [key: string, value: string])[];

/** A workload on a node that is short of something. Amounts are as an order sees them, and 0 stands for none. */
export interface DuelWorkload {
  readonly name: string;
  /** A bare pod has none. Replicas are alike in all but their names. */
  readonly replicas?: number;
  /** A StatefulSet numbers its replicas from 0, and a Deployment from 1. */
  readonly isStateful?: boolean;
  readonly namespace: string;
  readonly labels: Pairs;
  readonly annotations: Pairs;
  readonly qos: QosClass;
  readonly priority: number;
  readonly startSeconds: number;
  readonly usage: number;
  readonly request: number;
  readonly limit: number;
}

export interface Situation {
  readonly signal: EvictionSignal;
  readonly node: string;
  readonly workloads: readonly DuelWorkload[];
}

export function resourceOf({ signal }: Pick<Situation, "signal">): StarvedResource {
  return SIGNALS[signal].resource;
}

export function isInBytes(resource: StarvedResource): boolean {
  return resource === "memory" || resource === "ephemeral-storage";
}

/** The least memory limit that holds this many bytes, since the kernel rounds a limit down to whole pages. */
export function inWholePages(bytes: number): number {
  return Math.ceil(bytes / PAGE_BYTES) * PAGE_BYTES;
}

/** Whether a kubelet could show an order this pod. Under an inode signal the request is that of disk, in bytes. */
export function isPossible({ qos, usage, request, limit }: DuelWorkload, resource: StarvedResource): boolean {
  if (!isInBytes(resource)) return limit === 0 && (resource === "inodes" || request === 0);
  if (limit > 0 && (usage > limit || request > limit)) return false;
  if (resource === "memory" && limit > 0 && limit < Math.max(LEAST_MEMORY_LIMIT, inWholePages(usage))) return false;
  if (resource !== "memory" || qos === "Burstable") return true;
  return request === limit && request > 0 === (qos === "Guaranteed");
}

function podNamesOf({ name, replicas, isStateful }: DuelWorkload): string[] {
  if (replicas === undefined) return [name];
  return Array.from({ length: replicas }, (_, index) => `${name}-${isStateful ? index : index + 1}`);
}

export function candidatesOf({ node, workloads }: Situation): EvictionCandidate[] {
  return workloads.flatMap((workload) => {
    const { name, namespace, qos, priority, startSeconds, usage, request, limit } = workload;
    return podNamesOf(workload).map((pod) => ({
      namespace,
      pod,
      workload: name,
      node,
      labels: Object.fromEntries(workload.labels),
      annotations: Object.fromEntries(workload.annotations),
      qos,
      priority,
      startedSeconds: startSeconds,
      usage,
      request,
      limit,
    }));
  });
}

/** The pod that the order evicts first. The kubelet ranks afresh after each, so no other place counts. */
export function victimOf(situation: Situation, order: EvictionOrderChoice): EvictionCandidate {
  return rankForEviction(candidatesOf(situation), situation.signal, order)[0];
}
