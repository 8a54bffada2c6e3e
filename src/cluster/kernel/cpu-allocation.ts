import { CPU } from "../../rules/amounts.js";
import { cpuWeight } from "../../rules/kernel/cgroups.js";
import { type Claimant, claimant, claimantGroup, SYSTEM_WEIGHT, shareCpu } from "../../rules/kernel/cpu.js";
import type { QosClass } from "../../rules/qos.js";
import { type Series, whole } from "../../scenario/formulas/series.js";
import type { ContainerLedger, NodeLedger, PodLedger } from "./ledgers.js";

export function demandMillis(cpu: Series | undefined, nowMs: number): number {
  return cpu === undefined ? 0 : whole(cpu.heldAt(nowMs) * 1000);
}

export interface Allocation {
  readonly systemMillis: number;
  /** When any demand on the node next jumps or bends. */
  readonly cornerMs: number;
  readonly granted: ReadonlyMap<ContainerLedger, number>;
}

/**
 * Shares a node's CPU down the cgroup tree. Cores held by one container are taken out first, used or not.
 * `unlimited` is a container whose quota is left out, to find its speed while it still has some.
 */
export function allocate(
  ledger: NodeLedger,
  nowMs: number,
  demandOf: (container: ContainerLedger) => number,
  unlimited?: ContainerLedger,
): Allocation {
  const { capacity, allocatable } = ledger.node;
  const claims = new Map<ContainerLedger, Claimant>();
  const byClass: Record<QosClass, Claimant[]> = { Guaranteed: [], Burstable: [], BestEffort: [] };
  let [sharedMillis, burstableMillis] = [capacity[CPU], 0];
  let cornerMs = ledger.system.cpu?.nextCorner(nowMs) ?? Infinity;
  const claimOf = (pod: PodLedger): Claimant => {
    const members: Claimant[] = [];
    for (const container of pod.containers) {
      const { series, program } = container;
      if (series === undefined) continue;
      const capMillis = container === unlimited ? program.exclusiveMillis || Infinity : program.cpuCapMillis;
      const claim = claimant(program.cgroup.cpuWeight, Math.min(demandOf(container), capMillis));
      cornerMs = Math.min(cornerMs, series.cpu.nextCorner(nowMs));
      claims.set(container, claim);
      sharedMillis -= program.exclusiveMillis;
      if (program.exclusiveMillis > 0) claim.grantedMillis = claim.wantedMillis;
      else members.push(claim);
    }
    return claimantGroup(pod.cgroup.cpuWeight, members, pod === unlimited?.pod ? Infinity : pod.cgroup.cpuQuotaMillis);
  };
  for (const pod of ledger.pods) {
    const { qos, amounts } = pod.pod.admitted;
    byClass[qos].push(claimOf(pod));
    if (qos === "Burstable") burstableMillis += amounts[CPU];
  }
  const groups = [
    claimantGroup(cpuWeight(burstableMillis), byClass.Burstable),
    claimantGroup(cpuWeight(0), byClass.BestEffort),
  ];
  const system = claimant(SYSTEM_WEIGHT, demandMillis(ledger.system.cpu, nowMs));
  shareCpu(
    [system, claimantGroup(cpuWeight(allocatable[CPU]), [...byClass.Guaranteed, ...groups])],
    Math.max(0, sharedMillis),
  );
  return {
    cornerMs,
    systemMillis: whole(system.grantedMillis),
    granted: new Map([...claims].map(([container, claim]) => [container, whole(claim.grantedMillis)])),
  };
}
