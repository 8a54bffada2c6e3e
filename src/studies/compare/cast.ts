import { fail } from "../../diagnostics/diagnostic.js";
import type { PodRef } from "../../input/observations/observations.js";
import { PodNames } from "../../scenario/measurements/pod-names.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";

/** Dumped pods of one controller stand for each other, as replicas do. */
export function victimOf({ namespace, name, owner }: WorkloadSpec): string {
  return `${namespace}/${owner && owner.kind !== "Node" ? owner.name : name}`;
}

/** Who in the scenario plays each real pod. */
export class Cast {
  /** No real pod is in its workload's namespace, as when the lab ran in one that the scenario does not mention. */
  readonly ignoresNamespaces: boolean;
  readonly knowsAnyone: boolean;
  private readonly names: PodNames;
  private readonly namespaces: ReadonlySet<string | undefined>;

  constructor(workloads: readonly WorkloadSpec[], pods: readonly PodRef[]) {
    this.names = new PodNames(workloads);
    const namesakes = pods.filter(({ pod }) => this.names.ownersOf(pod).length > 0);
    const placed = namesakes.filter(({ namespace }) => namespace !== undefined);
    const isInPlace = ({ pod, namespace }: PodRef): boolean => this.names.ownersOf(pod, namespace).length > 0;
    this.knowsAnyone = namesakes.length > 0;
    this.ignoresNamespaces = placed.length > 0 && !placed.some(isInPlace);
    this.namespaces = new Set((this.ignoresNamespaces ? placed : workloads).map(({ namespace }) => namespace));
  }

  workloadOf({ pod, namespace }: PodRef): WorkloadSpec | undefined {
    const owners = this.names.ownersOf(pod, this.ignoresNamespaces ? undefined : namespace);
    const victims = [...new Set(owners.map(({ workloads }) => victimOf(workloads[0])))];
    if (victims.length <= 1) return owners[0]?.workloads[0];
    return fail(
      "ambiguous-name",
      `"${pod}" fits several workloads: ${victims.join(", ")}.`,
      undefined,
      "Give its namespace.",
    );
  }

  /** In a namespace that the scenario leaves out, as most of a dump of the whole cluster is. */
  isElsewhere({ namespace }: PodRef): boolean {
    return this.knowsAnyone && namespace !== undefined && !this.namespaces.has(namespace);
  }
}
