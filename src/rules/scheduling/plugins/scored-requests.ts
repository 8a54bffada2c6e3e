import { EMPTY, type Resources } from "../../../scenario/objects/pod.js";
import { milliQuantity, wholeQuantity } from "../../../units/quantity.js";
import type { AdmittedPod } from "../../admitted-pod.js";
import { CPU, MEMORY } from "../../amounts.js";
import { aggregate, amountOf, sumResources } from "../../resources.js";

/** What a container that requests nothing counts as, so that such pods do not all land on one node. */
const TOKEN_REQUESTS: Resources = new Map([
  ["cpu", milliQuantity(100)],
  ["memory", wholeQuantity(200 * 2 ** 20, "binary")],
]);

export interface ScoredRequests {
  readonly cpuMillis: number;
  readonly memoryBytes: number;
}

/**
 * Kubernetes 1.34 scores an incoming pod by its containers alone. Its pod-level requests count once it is resident,
 * and it then gets a token only for a resource that it does not request at all.
 */
export function scoredRequests(pod: AdmittedPod, role: "incoming" | "resident"): ScoredRequests {
  const { spec, amounts, requests } = pod;
  const isComplete = spec.containers.every((each) => each.requests.has("cpu") && each.requests.has("memory"));
  if (isComplete && spec.requests.size === 0) return { cpuMillis: amounts[CPU], memoryBytes: amounts[MEMORY] };
  const podLevel = role === "resident" ? spec.requests : EMPTY;
  const tokens = [...TOKEN_REQUESTS].filter(([name]) => podLevel.size === 0 || !requests.has(name));
  const containers = aggregate(spec.containers, (container) => new Map([...tokens, ...container.requests]));
  const total = sumResources(new Map([...containers, ...podLevel]), spec.overhead);
  return { cpuMillis: amountOf(total, "cpu"), memoryBytes: amountOf(total, "memory") };
}
