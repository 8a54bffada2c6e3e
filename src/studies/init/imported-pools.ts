import { isExtended } from "../../rules/admission/resource-names.js";
import { amountOf } from "../../rules/resources.js";
import type { NodeSpec } from "../../scenario/objects/node.js";
import { HOSTNAME_LABEL, isStatusTaint } from "../../scenario/objects/placement.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import { GIBIBYTE } from "../../units/bytes.js";
import { groupedBy } from "../../units/lists.js";
import type { PoolDraft } from "./new-pool.js";
import { quoted } from "./wording.js";

/** Labels with which clouds mark a group of nodes that is sized as one. */
const GROUP_LABELS = [
  "eks.amazonaws.com/nodegroup",
  "cloud.google.com/gke-nodepool",
  "kubernetes.azure.com/agentpool",
  "karpenter.sh/nodepool",
];
const MACHINE_LABELS = ["node.kubernetes.io/instance-type", "node-role.kubernetes.io/worker"];
/** A pool has its own way to vary these among its nodes. */
const PLACE_LABEL = /hostname$|[/.]zone$/;
const CONTROL_PLANE = /(^|\/)(control-plane|master)$/;
/** A cluster of many machine types would get a param for each. The smaller groups stay as they are. */
const MOST_POOLS = 8;

function taintsOf({ taints }: NodeSpec): string[] {
  const lasting = taints.filter((taint) => taint.effect !== "PreferNoSchedule" && !isStatusTaint(taint));
  return lasting.map(({ key }) => key).sort();
}

function selectedKeys(workloads: readonly WorkloadSpec[]): string[] {
  const keys = workloads.flatMap(({ template: { nodeSelector, affinity } }) => [
    ...nodeSelector.keys(),
    ...(affinity?.requiredNodes ?? []).flatMap(({ labels }) => labels.map(({ key }) => key)),
  ]);
  return [...new Set(keys)].filter((key) => !PLACE_LABEL.test(key));
}

/** Equal for nodes of which a copy of one can stand for another. Machines of one type differ by a few Ki. */
function likenessOf(node: NodeSpec, keys: readonly string[]): string {
  const { capacity, labels } = node;
  const devices = [...capacity.keys()].filter(isExtended).map((name) => [name, amountOf(capacity, name)]);
  const size = [amountOf(capacity, "cpu"), Math.round(amountOf(capacity, "memory") / GIBIBYTE), devices.sort()];
  return JSON.stringify([size, taintsOf(node), keys.map((key) => labels.get(key))]);
}

/** The fewest labels that pick these members, and no other node, taking the most telling first. */
function selectorFor(
  members: readonly NodeSpec[],
  others: readonly NodeSpec[],
  keys: readonly string[],
): string | undefined {
  const preferred = [...keys, ...MACHINE_LABELS];
  const rank = (key: string): number => {
    if (preferred.includes(key)) return preferred.indexOf(key);
    return preferred.length + (key === HOSTNAME_LABEL ? 2 : Number(key.startsWith("beta.") || PLACE_LABEL.test(key)));
  };
  const shared = [...members[0].labels]
    .filter(([key, value]) => members.every(({ labels }) => labels.get(key) === value))
    .sort(([a], [b]) => rank(a) - rank(b));
  const chosen: string[] = [];
  for (let left = others; left.length > 0 || chosen.length === 0; ) {
    const options = shared.map(([key, value]) => ({
      pair: `${key}=${value}`,
      matched: left.filter(({ labels }) => labels.get(key) === value),
    }));
    const [best] = options.sort((a, b) => a.matched.length - b.matched.length);
    if (best === undefined || (left.length > 0 && best.matched.length === left.length)) return undefined;
    chosen.push(best.pair);
    left = best.matched;
  }
  return chosen.join(", ");
}

/**
 * A pool for each group of like nodes, in the order to write them: `from` cannot ask for the lack of a label, so a
 * group that only that sets apart comes after the others have been taken.
 */
export function importedPools(nodes: readonly NodeSpec[], workloads: readonly WorkloadSpec[]): PoolDraft[] {
  const keys = [...GROUP_LABELS, ...selectedKeys(workloads)];
  const workers = nodes.filter((node) => !taintsOf(node).some((key) => CONTROL_PLANE.test(key)));
  const waiting = [...groupedBy(workers, (node) => likenessOf(node, keys)).values()]
    .sort((a, b) => taintsOf(a[0]).length - taintsOf(b[0]).length || b.length - a.length)
    .slice(0, MOST_POOLS);
  const ranked = [...waiting];
  const left = new Set(nodes);
  const pools: PoolDraft[] = [];
  for (let at = 0; at < waiting.length; at++) {
    const members = waiting[at];
    const own = new Set(members);
    const selector = selectorFor(
      members,
      [...left].filter((node) => !own.has(node)),
      keys,
    );
    if (selector === undefined) continue;
    const lines = [`from ${quoted(selector)}    # the imported nodes with these labels; further ones are copies`];
    pools.push({ lines, workers: members.length, rank: ranked.indexOf(members) });
    for (const member of members) left.delete(member);
    waiting.splice(at, 1);
    at = -1;
  }
  return pools;
}
