// The parts of a container's behaviour that `each(…)` can draw anew at every start.
import { LIMITS, type LimitName } from "../diagnostics/limits.js";
import type { RandomKey } from "../engine/chance.js";
import { LARGEST_INT32 } from "../units/quantity.js";
import type { Behaviour, DrawnField } from "./behaviour.js";
import type { Curve } from "./curves/curve.js";
import { drawWhole } from "./curves/drawn-value.js";
import type { NumberKind } from "./expressions/context.js";

interface FieldRule {
  readonly kind: NumberKind;
  readonly least: number;
  readonly most: number;
  /** The stated limit that `most` is, if it is one. */
  readonly limit?: LimitName;
  /** Whether the field shapes the container's usage, so that replicas which draw it share no compiled curves. */
  readonly shapesUsage?: boolean;
}

const TIME: FieldRule = { kind: "time", least: 0, most: Number.MAX_SAFE_INTEGER };
const COUNT: FieldRule = { kind: "amount", least: 1, most: LARGEST_INT32, shapesUsage: true };

export const DRAWN_FIELDS: Readonly<Record<DrawnField, FieldRule>> = {
  startupMs: TIME,
  startupWorkMs: TIME,
  preStopMs: TIME,
  shutdownMs: TIME,
  runsMs: TIME,
  workMs: TIME,
  burstWorkMs: { ...TIME, least: 1, shapesUsage: true },
  burstEveryMs: { ...TIME, least: 100, shapesUsage: true },
  exitCode: { kind: "amount", least: 0, most: 255 },
  threads: COUNT,
  processes: { ...COUNT, most: LIMITS.processes.most, limit: "processes" },
};

export function drawField(field: DrawnField, curve: Curve, key: RandomKey | undefined): number {
  return drawWhole(curve, key, DRAWN_FIELDS[field].least, DRAWN_FIELDS[field].most);
}

export function drawsUsage({ draws = {} }: Behaviour): boolean {
  return Object.keys(draws).some((field) => DRAWN_FIELDS[field as DrawnField].shapesUsage);
}

/** The behaviour of one run of one container. */
export function drawBehaviour(behaviour: Behaviour, key: RandomKey): Behaviour {
  const drawn: Partial<Record<DrawnField, number>> = {};
  for (const [field, curve] of Object.entries(behaviour.draws ?? {}) as [DrawnField, Curve][])
    drawn[field] = drawField(field, curve, key);
  const { burstWorkMs, burstEveryMs, ...fields } = drawn;
  const { burst } = behaviour;
  return {
    ...behaviour,
    ...fields,
    burst: burst && { workMs: burstWorkMs ?? burst.workMs, everyMs: burstEveryMs ?? burst.everyMs },
  };
}
