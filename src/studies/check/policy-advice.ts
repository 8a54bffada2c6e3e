import type { Diagnostic, Span } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import { nodeConfig } from "../../rules/node/config.js";
import type { NodeSpec } from "../../scenario/objects/node.js";
import type { LimitRangeSpec, QuotaSpec } from "../../scenario/objects/policy.js";
import { formatQuantity } from "../../units/quantity.js";

const MOST_NAMED = 3;

/** A quota with scopes bounds only some pods, so the others may still use the whole `max`. */
export function maxAboveQuota(range: LimitRangeSpec, { name, hard, scopes }: QuotaSpec): Diagnostic[] {
  if (scopes.length > 0) return [];
  return range.items.flatMap(({ type, max }) =>
    [...max].flatMap(([resource, most]): Diagnostic[] => {
      const keys = [`limits.${resource}`, `requests.${resource}`, resource];
      const key = keys.find((each) => (hard.get(each) ?? most).nanos < most.nanos);
      const allowed = key && hard.get(key);
      if (!allowed) return [];
      const message = `LimitRange ${range.namespace}/${range.name} allows one ${type} ${formatQuantity(most)} of ${resource}, but quota "${name}" allows the whole namespace ${key}=${formatQuantity(allowed)}.`;
      const suggestion = "Lower the max or raise the quota: as it is, one object can take all that there is.";
      return [{ severity: "advice", code: "max-above-quota", message, span: range.span, suggestion }];
    }),
  );
}

export function lacksMemoryThreshold(node: NodeSpec): boolean {
  return !nodeConfig(node).thresholds.some(({ signal }) => signal === "memory.available");
}

export function noMemoryThreshold(subject: string, span?: Span, why: string = ""): Diagnostic {
  const message = `${subject} no memory eviction threshold${why}. When memory runs out nothing is evicted: the kernel kills.`;
  const suggestion =
    "Give the kubelet one, such as evictionHard memory.available<100Mi. Setting any other threshold drops that default.";
  return { severity: "advice", code: "no-memory-threshold", message, span, suggestion };
}

/** One piece of advice for them all, since a dump's nodes are usually alike. */
export function nodesWithoutThreshold(nodes: readonly NodeSpec[]): Diagnostic[] {
  const lacking = nodes.filter(lacksMemoryThreshold);
  if (lacking.length === 0) return [];
  const quoted = lacking.map(({ name }) => `"${name}"`);
  const names = someOf(quoted, MOST_NAMED);
  const subject = lacking.length === 1 ? `Node ${names} has` : `Nodes ${names} have`;
  const isInferred = lacking.every((node) => node.recordedAllocatable && !node.kubelet.evictionHard && !node.preset);
  return [noMemoryThreshold(subject, lacking[0].span, isInferred ? ", to judge by capacity and allocatable" : "")];
}
