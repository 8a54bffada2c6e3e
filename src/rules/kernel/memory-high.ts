import type { PointsCurve } from "../../scenario/curves/curve.js";
import { PAGE_BYTES } from "./oom.js";

/** The kernel makes a task sleep once for each batch of pages that it charges above `memory.high`. */
const BATCH_BYTES = 64 * PAGE_BYTES;
/** The sleep is this times the square of the overage's share of `memory.high`, up to the longest. */
const SLEEP_SCALE_MS = 64_000;
const LONGEST_SLEEP_MS = 2000;
const STEPS = 16;

/** The most that a container can hold after crossing `memory.high` at `crossedMs`, if it allocates without pause. */
export function throttledGrowth(highBytes: number, crossedMs: number, endMs: number): PointsCurve {
  const slowestBytes = highBytes * Math.sqrt(LONGEST_SLEEP_MS / SLEEP_SCALE_MS);
  const overages = Array.from({ length: STEPS + 1 }, (_, step) => (slowestBytes * step) / STEPS);
  const sleptMs = (bytes: number): number =>
    (SLEEP_SCALE_MS * bytes * bytes * bytes) / (3 * BATCH_BYTES * highBytes * highBytes);
  const timesMs = overages.map((bytes, step) => crossedMs + step + Math.round(sleptMs(bytes)));
  const restMs = Math.max(1, endMs - timesMs[STEPS]);
  return {
    type: "points",
    clock: "scenario",
    holds: false,
    timesMs: [...timesMs, timesMs[STEPS] + restMs],
    values: [...overages, slowestBytes + (BATCH_BYTES * restMs) / LONGEST_SLEEP_MS].map((bytes) => highBytes + bytes),
  };
}
