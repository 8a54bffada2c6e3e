import type { Pod } from "../../cluster/store/objects.js";
import type { EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import type { ContainerSpec, PodSpec, Resources } from "../../scenario/objects/pod.js";
import type { Plan } from "../../scenario/plan.js";
import type { ContainerSample, PodRow } from "../../simulation/rows.js";
import { runPlan } from "../../simulation/run.js";
import { sumOf } from "../../units/lists.js";
import { withTemplate } from "./changed-plan.js";

const MOST_SAMPLES = 200;

/** The most memory that any replica of the workload takes, in bytes. */
export interface WorkloadPeaks {
  readonly pod: number;
  readonly byContainer: ReadonlyMap<string, number>;
}

function withoutMemory(resources: Resources): Resources {
  return new Map([...resources].filter(([name]) => name !== "memory"));
}

/** Keeps the requests, removes the memory limits, and makes the pod static so that it is not evicted. */
function unbound(template: PodSpec, admitted: PodSpec): PodSpec {
  const free = (container: ContainerSpec): ContainerSpec => {
    const stored = admitted.containers.find(({ name }) => name === container.name) ?? container;
    return { ...container, requests: stored.requests, limits: withoutMemory(stored.limits) };
  };
  const { requests, limits } = admitted;
  return {
    ...template,
    isStatic: true,
    requests,
    limits: withoutMemory(limits),
    containers: template.containers.map(free),
  };
}

/** A pod that fell never reached its peak, so that is measured in a run where only the node's size can stop it. */
function planWithoutBounds(plan: Plan, pod: Pod): Plan {
  const namespaces = new Map(plan.namespaces);
  const namespace = namespaces.get(pod.namespace);
  if (namespace !== undefined) namespaces.set(pod.namespace, { ...namespace, limitRanges: [], quotas: [] });
  const actions = plan.actions.filter(
    (action) => action.type !== "patchNamespace" || action.spec.name !== pod.namespace,
  );
  return withTemplate({ ...plan, namespaces, actions }, pod.workload.key, (template) =>
    unbound(template, pod.admitted.spec),
  );
}

export function measurePeaks(
  plan: Plan,
  pod: Pod,
  blamedContainer: string,
  evictionOrder: EvictionOrderChoice | undefined,
): WorkloadPeaks {
  const isSameWorkload = ({ namespace, workload }: PodRow | ContainerSample): boolean =>
    namespace === pod.namespace && workload === (pod.workload.spec.owner?.name ?? pod.workload.spec.name);
  const byContainer = new Map<string, number>();
  let podBytes = 0;
  const listener = {
    pod: (row: PodRow): void => {
      if (isSameWorkload(row)) podBytes = Math.max(podBytes, row.memoryPeakBytes ?? 0);
    },
    container: (sample: ContainerSample): void => {
      if (isSameWorkload(sample))
        byContainer.set(sample.container, Math.max(byContainer.get(sample.container) ?? 0, sample.memoryPeakBytes));
    },
  };
  const sampleEveryMs = Math.ceil(plan.durationMs / plan.tickMs / MOST_SAMPLES) * plan.tickMs;
  for (const each of [plan, planWithoutBounds(plan, pod)]) runPlan(each, { evictionOrder, listener, sampleEveryMs });
  // A pod's last moments may fall between two samples. That growth is attributed to the blamed container.
  const unseenBytes = podBytes - sumOf([...byContainer.values()]);
  if (unseenBytes > 0) byContainer.set(blamedContainer, (byContainer.get(blamedContainer) ?? 0) + unseenBytes);
  return { pod: podBytes, byContainer };
}
