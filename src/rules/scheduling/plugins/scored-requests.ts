import type { Resources } from "../../../scenario/objects/pod.js";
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

/** A resident with pod-level requests gets a token only for a resource that it does not request at all. */
export function scoredRequests(
  { spec, amounts, requests }: AdmittedPod,
  role: "incoming" | "resident",
): ScoredRequests {
  if (spec.containers.every((container) => container.requests.has("cpu") && container.requests.has("memory"))) {
    return { cpuMillis: amounts[CPU], memoryBytes: amounts[MEMORY] };
  }
  const isExact = role === "resident" && spec.requests.size > 0;
  const tokens = [...TOKEN_REQUESTS].filter(([name]) => !(isExact && requests.has(name)));
  const containers = aggregate(spec.containers, (container) => new Map([...tokens, ...container.requests]));
  const total = sumResources(new Map([...containers, ...spec.requests]), spec.overhead);
  return { cpuMillis: amountOf(total, "cpu"), memoryBytes: amountOf(total, "memory") };
}
