import { LIMITS } from "../../diagnostics/limits.js";
import type { ServingSpec } from "../objects/serving.js";
import type { PropertyValue } from "./property-value.js";
import type { PropertyTable } from "./table.js";

function budgetOf(value: PropertyValue): number {
  const percent = value.percent();
  return percent === undefined
    ? value.refuse("must be a percentage", "Write it like this: retryBudget 10%")
    : percent / 100;
}

export const SERVING: PropertyTable<ServingSpec> = {
  blockName: "a serving block",
  rows: {
    latency: {
      example: "20ms",
      default: "0s",
      help: "Added to every answer, and uses no CPU.",
      apply: (entries) => ({ latencyMs: entries.optional((value) => value.timeMs()) ?? 0 }),
    },
    queue: {
      example: "100",
      default: "no limit",
      help: "How many requests may wait in each replica. Any more are refused at once.",
      apply: (entries) => ({ queue: entries.optional((value) => value.whole()) ?? Infinity }),
    },
    timeout: {
      example: "1s",
      default: "none",
      help: "How long a caller waits for each attempt. The work is still done.",
      apply: (entries) => ({ timeoutMs: entries.optional((value) => value.timeMs(1)) ?? Infinity }),
    },
    retries: {
      example: "2",
      default: "0",
      help: `How often a caller tries again after a failure, at once. At most ${LIMITS.retries.most}.`,
      apply: (entries) => ({ retries: entries.optional((value) => value.count("retries")) ?? 0 }),
    },
    retryBudget: {
      example: "10%",
      default: "no limit",
      help: "The most retries, as a share of the requests.",
      apply: (entries) => ({ retryBudget: entries.optional(budgetOf) ?? Infinity }),
    },
  },
};
