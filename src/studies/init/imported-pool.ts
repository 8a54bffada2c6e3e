import type { NodeSpec } from "../../scenario/objects/node.js";
import { HOSTNAME_LABEL } from "../../scenario/objects/placement.js";
import type { PoolDraft } from "./new-pool.js";
import { quoted } from "./wording.js";

/** Labels that mark a group of like machines, the most telling first. */
const GROUP_LABELS = [
  "eks.amazonaws.com/nodegroup",
  "cloud.google.com/gke-nodepool",
  "kubernetes.azure.com/agentpool",
  "karpenter.sh/nodepool",
  "node.kubernetes.io/instance-type",
  "node-role.kubernetes.io/worker",
];

/** In a dump that a user would size, the tainted nodes are the control plane or set aside for something. */
function isOpen({ taints }: NodeSpec): boolean {
  return taints.every(({ effect }) => effect === "PreferNoSchedule");
}

/** The largest group of ordinary nodes that one label picks out. Undefined if no label does. */
export function importedPool(nodes: readonly NodeSpec[]): PoolDraft | undefined {
  const groups = new Map<string, { key: string; members: NodeSpec[] }>();
  for (const node of nodes) {
    for (const [key, value] of node.labels) {
      const group = groups.get(`${key}=${value}`) ?? { key, members: [] };
      groups.set(`${key}=${value}`, group);
      group.members.push(node);
    }
  }
  const rank = (key: string): number => {
    if (GROUP_LABELS.includes(key)) return 0;
    return key === HOSTNAME_LABEL ? 2 : key.startsWith("beta.") ? 3 : 1;
  };
  const [best] = [...groups]
    .filter(([, { members }]) => isOpen(members[0]) && members.filter(isOpen).length > members.length * 0.8)
    .sort(
      ([, a], [, b]) =>
        Math.sign(rank(a.key)) - Math.sign(rank(b.key)) ||
        b.members.length - a.members.length ||
        rank(a.key) - rank(b.key),
    );
  if (best === undefined) return undefined;
  const lines = [`from ${quoted(best[0])}    # the imported nodes with this label; further ones are copies`];
  return { lines, workers: best[1].members.length };
}
