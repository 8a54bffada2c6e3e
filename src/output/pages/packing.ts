// Series take few bytes in a page: runs where they seldom change, and otherwise whole steps, which are also quick to print.

/** A null is a gap. */
export type PackedValues = readonly (number | null)[];

/** A lone number stands for the same value at every point. */
export type Packed =
  | PackedValues
  | number
  | { readonly runs: readonly Run[] }
  /** Each value, times `scale`, less the one before it. */
  | { readonly scale: number; readonly steps: PackedValues };

type Run = readonly [value: number | null, length: number];

/** About what a run costs, in plain values. */
const VALUES_A_RUN = 3;

const SCALES = [1, 10, 1000, 100_000];
/** Sums of steps stay exact below this. */
const MOST_SCALED = 2 ** 50;

function runStarts(values: PackedValues): number[] {
  const starts: number[] = [];
  for (let at = 0; at < values.length; at++) if (at === 0 || values[at] !== values[at - 1]) starts.push(at);
  return starts;
}

/** Undefined if a value has more decimals than the scale keeps. */
function stepsOf(values: PackedValues, scale: number): PackedValues | undefined {
  const steps: (number | null)[] = [];
  let last = 0;
  for (const value of values) {
    const scaled = value === null ? last : Math.round(value * scale);
    if (value !== null && !(scaled / scale === value && Math.abs(scaled) < MOST_SCALED)) return undefined;
    steps.push(value === null ? null : scaled - last);
    last = scaled;
  }
  return steps;
}

export function packed(values: PackedValues): Packed {
  const starts = runStarts(values);
  if (starts.length === 1 && values[0] !== null) return values[0];
  if (starts.length * VALUES_A_RUN < values.length)
    return { runs: starts.map((at, index): Run => [values[at], (starts[index + 1] ?? values.length) - at]) };
  for (const scale of SCALES) {
    const steps = stepsOf(values, scale);
    if (steps !== undefined) return { scale, steps };
  }
  return values;
}

export function unpacked(series: Packed, length: number): (number | null)[] {
  if (typeof series === "number") return Array(length).fill(series);
  if ("runs" in series) return series.runs.flatMap(([value, count]) => Array(count).fill(value));
  if (!("steps" in series)) return [...series];
  let scaled = 0;
  return series.steps.map((step) => {
    scaled += step ?? 0;
    return step === null ? null : scaled / series.scale;
  });
}
