// The scheduler's message for a pod that fits nowhere, in plain words. events.csv keeps the message as it is.
import { counted, figure, listed } from "../../units/wording.js";

const RESOURCE_NAMES = new Map([
  ["cpu", "CPU"],
  ["ephemeral-storage", "disk space"],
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
  [/untolerated taint/, "has a taint that the pod does not tolerate"],
  [/were unschedulable/, "is cordoned"],
  [/node affinity|NodeAffinity/, "is ruled out by the pod's node selector or affinity"],
];

function plainReason(reason: string): string {
  const resource = /^Insufficient (.*)/.exec(reason)?.[1];
  if (resource !== undefined) return `has too little unrequested ${RESOURCE_NAMES.get(resource) ?? resource}`;
  return REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? `is refused with "${reason}"`;
}

/** `2 of 3 nodes have too little unrequested memory and 1 is cordoned`. A node may be short of several resources. */
export function plainRefusals(message: string): string {
  const [, nodes, reasons] = /^0\/(\d+) nodes are available: (.*?)\.(?: |$)/.exec(message) ?? [];
  if (nodes === undefined) return message.startsWith("no nodes available") ? "the cluster has no node" : message;
  const counts = Array.from(reasons.matchAll(/(?:^|, )(\d+) ([^,]+)/g), ([, count, reason]) => ({
    count: Number(count),
    reason: plainReason(reason),
  })).sort((a, b) => b.count - a.count);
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
