import { MEMORY } from "../../rules/amounts.js";
import { type OomScope, pageFloor } from "../../rules/kernel/oom.js";
import type { Series } from "../../scenario/formulas/series.js";
import { type ContainerLedger, chargedTo, collect, type NodeLedger, type PodLedger } from "./ledgers.js";

/** A cgroup with a memory limit, or the machine. Nothing outside it is killed when it is full. */
export interface Scope {
  readonly name: OomScope;
  readonly sum: readonly Series[];
  readonly limitBytes: number;
  /** What a point of oom_score_adj is a thousandth of. */
  readonly totalBytes: number;
  /** The candidates: its running containers. */
  readonly containers: () => readonly ContainerLedger[];
}

function running(containers: readonly ContainerLedger[]): ContainerLedger[] {
  return containers.filter(({ series }) => series !== undefined);
}

/** The pod's own cgroup is left out where its containers' limits already keep it from filling. */
export function scopesOfPod(pod: PodLedger): Scope[] {
  const candidates = running(pod.containers);
  const scopes: Scope[] = [];
  let containersBytes = 0;
  for (const candidate of candidates) {
    const limitBytes = candidate.program.cgroup.memoryMaxBytes;
    containersBytes += limitBytes;
    if (limitBytes < Infinity)
      scopes.push({
        name: "container",
        sum: chargedTo(candidate),
        limitBytes,
        totalBytes: limitBytes,
        containers: () => [candidate],
      });
  }
  const limitBytes = pod.cgroup.memoryMaxBytes;
  const canFill = limitBytes < containersBytes || (limitBytes < Infinity && pod.volumes.length > 0);
  if (canFill && candidates.length > 0)
    scopes.push({
      name: "pod",
      sum: collect(pod, "memory"),
      limitBytes,
      totalBytes: limitBytes,
      containers: () => candidates,
    });
  return scopes;
}

function hasRunning({ pods }: NodeLedger): boolean {
  for (const { containers } of pods) if (containers.some(({ series }) => series !== undefined)) return true;
  return false;
}

/** With nothing reserved the machine always fills before `kubepods` does. */
export function scopesOfNode(ledger: NodeLedger): Scope[] {
  const { capacity, config, spec } = ledger.node;
  if (!hasRunning(ledger)) return [];
  const containers = (): ContainerLedger[] => [...ledger.pods].flatMap((pod) => running(pod.containers));
  const limitBytes = capacity[MEMORY] - spec.kernelReserveBytes;
  const machine: Scope = {
    name: "node",
    sum: ledger.sum("resident", false),
    limitBytes,
    totalBytes: capacity[MEMORY],
    containers,
  };
  if (config.podsMemoryBytes >= limitBytes) return [machine];
  const podsBytes = pageFloor(config.podsMemoryBytes);
  return [
    { name: "kubepods", sum: ledger.sum("resident", true), limitBytes: podsBytes, totalBytes: podsBytes, containers },
    machine,
  ];
}
