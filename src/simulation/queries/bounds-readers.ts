// The bounds of the queries that move between events. They let a span skip the ticks on which it cannot fail.
import type { UsageKey } from "../../scenario/behaviour.js";
import type { QueryName } from "../../scenario/expectations/queries.js";
import type { ValueRange } from "../../scenario/formulas/formula.js";
import type { QueryReader, QueryScope } from "./query-scope.js";

/** Bounds a query from now until the end of a window of whole ticks, unless its workload changes before then. */
export type BoundsReader = (fromMs: number, lengthMs: number) => ValueRange | undefined;
type BoundsFactory = (scope: QueryScope, read: QueryReader) => BoundsReader | undefined;

/** More than the rounding of an integral can amount to. */
const ROUNDING = 1e-9;

/** Availability so far moves towards the fraction that is served now. Its worst window follows no such rule. */
const availability: BoundsFactory = (scope, read) => {
  if (scope.query.worstMs !== undefined) return undefined;
  return () => {
    const [soFar, { servedFraction }] = [Number(read()), scope.service];
    return {
      low: servedFraction === 1 ? soFar : Math.min(soFar, servedFraction) - ROUNDING,
      high: Math.min(1, Math.max(soFar, servedFraction) + ROUNDING),
    };
  };
};

const downtime: BoundsFactory = (scope, read) => (_fromMs, lengthMs) => {
  const soFarMs = Number(read());
  return { low: soFarMs, high: soFarMs + scope.service.uptime.rates.lost * lengthMs };
};

const usage: BoundsFactory = (scope) => (fromMs, lengthMs) => {
  const { pod, query, world } = scope;
  const key = query.resource as UsageKey;
  if (pod === undefined || key === "cache") return undefined;
  const { low, high } = world.kernel.podUsageBounds(pod, key, fromMs, lengthMs);
  const unit = key === "cpu" ? 1000 : 1;
  // One container may have any part of what its pod uses.
  return { low: query.container === undefined ? low / unit : 0, high: high / unit };
};

export const BOUNDS_READERS: Partial<Record<QueryName, BoundsFactory>> = { availability, downtime, usage };
