// The scheduler's message for a pod that fits nowhere, in plain words. events.csv keeps the message as it is.
import type { Cluster } from "../../cluster/store/cluster.js";
import type { Pod } from "../../cluster/store/objects.js";
import { toleratesCordon, toleratesHardTaints } from "../../rules/scheduling/plugins/taint-toleration.js";
import { NOT_READY_TAINT, OUT_OF_SERVICE_TAINT, PRESSURE_TAINTS, UNREACHABLE_TAINT } from "../../rules/taints.js";
import { groupedBy } from "../../units/lists.js";
import { counted, figure, listed } from "../../units/wording.js";

const RESOURCE_NAMES = new Map([
  ["cpu", "CPU"],
  ["ephemeral-storage", "disk space"],
]);

const TAINTED = /untolerated taint/;

/** What the taints that Kubernetes sets stand for. */
const TAINT_REASONS = new Map([
  [UNREACHABLE_TAINT, "is down"],
  [OUT_OF_SERVICE_TAINT, "is down"],
  [NOT_READY_TAINT, "is not Ready"],
  [PRESSURE_TAINTS.MemoryPressure.key, "is under memory pressure"],
  [PRESSURE_TAINTS.DiskPressure.key, "is under disk pressure"],
  [PRESSURE_TAINTS.PIDPressure.key, "is short of process ids"],
]);

/** What follows the nodes that gave each reason: `has` and `is` are made plural for several. */
const REASONS: readonly (readonly [RegExp, string])[] = [
  [/^Too many pods/, "has its maximum of pods"],
  [/missing required label/, "has no label for the pod's spread rule"],
  [/topology spread/, "would break the pod's spread rule"],
  [/existing pods anti-affinity/, "has a pod whose anti-affinity keeps it away"],
  [/anti-affinity/, "is ruled out by the pod's anti-affinity"],
  [/pod affinity rules/, "is not near the pods that its affinity asks for"],
  [/free ports/, "has its host port taken"],
  [/PersistentVolume/, "is not in the zone of its volume"],
  [TAINTED, "has a taint that the pod does not tolerate"],
  [/were unschedulable/, "is cordoned"],
  [/node affinity|NodeAffinity/, "is ruled out by the pod's node selector or affinity"],
];

function plainReason(reason: string): string {
  const resource = /^Insufficient (.*)/.exec(reason)?.[1];
  if (resource !== undefined) return `has too little unrequested ${RESOURCE_NAMES.get(resource) ?? resource}`;
  return REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? `is refused with "${reason}"`;
}

/** The message names no taint, so ask while the nodes still have theirs. It gives a reason for each tainted node. */
export function taintReasonsOf({ admitted, message }: Pod, { nodes }: Cluster): string[] {
  if (!TAINTED.test(message)) return [];
  const { tolerations } = admitted.spec;
  return [...nodes.values()].flatMap((node) => {
    const taint = node.taints.find((each) => !toleratesHardTaints(tolerations, [each]));
    if (taint === undefined || !toleratesCordon(tolerations, node)) return [];
    return TAINT_REASONS.get(taint.key) ?? `has the taint ${taint.key} that the pod does not tolerate`;
  });
}

/** `2 of 3 nodes have too little unrequested memory and 1 is cordoned`. A node may be short of several resources. */
export function plainRefusals(message: string, taintReasons: readonly string[] = []): string {
  const [, nodes, reasons] = /^0\/(\d+) nodes are available: (.*?)\.(?: |$)/.exec(message) ?? [];
  if (nodes === undefined) return message.startsWith("no nodes available") ? "the cluster has no node" : message;
  const counts = [...reasons.matchAll(/(?:^|, )(\d+) ([^,]+)/g)]
    .flatMap(([, count, reason]) =>
      // Another number of taints means that the nodes have changed since the message.
      TAINTED.test(reason) && Number(count) === taintReasons.length
        ? Array.from(groupedBy(taintReasons, String), ([each, { length }]) => ({ count: length, reason: each }))
        : { count: Number(count), reason: plainReason(reason) },
    )
    .sort((a, b) => b.count - a.count);
  if (counts.length === 0) return "the pod's affinity terms contradict each other";
  const all = Number(nodes);
  const clauses = counts.map(({ count, reason }, at) => {
    const some = count < all ? `${figure(count)} of ${counted(all, "node")}` : `all ${counted(all, "node")}`;
    const first = all === 1 ? "the only node" : count === 2 && all === 2 ? "both nodes" : some;
    const subject = at === 0 ? first : all === 1 ? "" : figure(count);
    return `${subject} ${count === 1 ? reason : reason.replace(/^has/, "have").replace(/^is/, "are").replace("its maximum", "their maximum")}`.trim();
  });
  return listed(clauses);
}
