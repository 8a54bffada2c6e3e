import { add, fromDecimal, multiply, type Rational, rational } from "./rational.js";

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const UNIT_MS: Readonly<Record<string, number>> = { d: DAY_MS, h: HOUR_MS, m: MINUTE_MS, s: SECOND_MS, ms: 1 };
const LONGEST_TEXT = 100;
const PART = /(\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(ms|[dhms])/gy;

/** Milliseconds in `500ms`, `1m30s` or `1.5h`. Only 0 needs no unit. */
export function parseDuration(text: string): Rational | undefined {
  if (text === "0") return rational(0n);
  if (text.length > LONGEST_TEXT) return undefined;
  let total = rational(0n);
  let read = 0;
  for (const [part, digits, unit] of text.matchAll(PART)) {
    total = add(total, multiply(fromDecimal(digits), rational(BigInt(UNIT_MS[unit]))));
    read += part.length;
  }
  return read > 0 && read === text.length ? total : undefined;
}

/** A duration as the scenario language writes it: `1d2h`, `1m30.5s`, `0s`. */
export function formatDuration(durationMs: number): string {
  if (durationMs < 0) return `-${formatDuration(-durationMs)}`;
  let restMs = Math.round(durationMs);
  if (restMs > 0 && restMs < SECOND_MS) return `${restMs}ms`;
  let text = "";
  for (const unit of ["d", "h", "m"]) {
    if (restMs >= UNIT_MS[unit]) text += `${Math.floor(restMs / UNIT_MS[unit])}${unit}`;
    restMs %= UNIT_MS[unit];
  }
  return restMs > 0 || text === "" ? `${text}${restMs / SECOND_MS}s` : text;
}
