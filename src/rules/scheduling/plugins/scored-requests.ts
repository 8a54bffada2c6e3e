import { EMPTY, type Resources } from "../../../scenario/objects/pod.js";
import { MEBIBYTE } from "../../../units/bytes.js";
import { milliQuantity, wholeQuantity } from "../../../units/quantity.js";
import type { AdmittedPod } from "../../admitted-pod.js";
import { CPU, MEMORY } from "../../amounts.js";
import { aggregate, amountOf, sumResources } from "../../resources.js";

/** A container without requests is scored as if it had these, so that such pods do not all land on one node. */
const DEFAULT_REQUESTS: Resources = new Map([
  ["cpu", milliQuantity(100)],
  ["memory", wholeQuantity(200 * MEBIBYTE, "binary")],
]);

export interface ScoredRequests {
  readonly cpuMillis: number;
  readonly memoryBytes: number;
}

/**
 * The requests that NodeResourcesFit scores with. Kubernetes 1.34 scores an incoming pod by its containers alone.
 * Pod-level requests count once the pod is placed, and then a default applies only to a resource that it does not
 * request at all.
 */
export function scoredRequests(pod: AdmittedPod, role: "incoming" | "existing"): ScoredRequests {
  const { spec, amounts, requests } = pod;
  const isComplete = spec.containers.every((each) => each.requests.has("cpu") && each.requests.has("memory"));
  if (isComplete && spec.requests.size === 0) return { cpuMillis: amounts[CPU], memoryBytes: amounts[MEMORY] };
  const podLevel = role === "existing" ? spec.requests : EMPTY;
  const defaults = [...DEFAULT_REQUESTS].filter(([name]) => podLevel.size === 0 || !requests.has(name));
  const containers = aggregate(spec.containers, (container) => new Map([...defaults, ...container.requests]));
  const total = sumResources(new Map([...containers, ...podLevel]), spec.overhead);
  return { cpuMillis: amountOf(total, "cpu"), memoryBytes: amountOf(total, "memory") };
}
