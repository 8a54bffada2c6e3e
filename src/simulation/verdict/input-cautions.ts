// The cautions that follow from a plan alone.

import type { Curve, PointsCurve } from "../../scenario/curves/curve.js";
import { queriesOf } from "../../scenario/expectations/expectation.js";
import type { Plan } from "../../scenario/plan.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { formatDuration } from "../../units/duration.js";
import { figure, memory, qualified } from "../../units/wording.js";
import type { Finding } from "./findings.js";
import { isAboutAny } from "./topics.js";

/** Noise alone puts the highest point of a long measurement somewhere, so a later peak must be this much higher. */
const LATER_PEAK_RATIO = 1.1;

function assumedUsage({ assumedUsage: assumed, expectations }: Plan): Finding[] {
  const queries = expectations.flatMap(({ assertions }) => queriesOf(assertions[0]));
  const canMatter = queries.length === 0 || queries.some((query) => isAboutAny(query, ["placement", "memory", "cpu"]));
  return (canMatter ? assumed : []).map(({ namespace, name, containers, assumptions }) => ({
    code: "assumed-usage",
    object: { namespace, name },
    heading: "Usage is assumed",
    detail: `${qualified(namespace, name)} ${assumptions}`,
    advice: "Give each a usage line with memory and cpu, or measured data.",
    weight: containers,
  }));
}

/** Calls `visit` with each series of points in a curve, and the last of its times that the run reads. */
function visitPoints(curve: Curve, untilMs: number, visit: (points: PointsCurve, untilMs: number) => void): void {
  if (curve.type === "points") visit(curve, untilMs);
  else if (curve.type === "combine") for (const side of [curve.left, curve.right]) visitPoints(side, untilMs, visit);
  else if (curve.type === "repeat") visitPoints(curve.curve, Math.min(untilMs, curve.everyMs), visit);
  else if (curve.type === "perReplica") visitPoints(curve.curve, untilMs, visit);
  else if (curve.type === "shift")
    visitPoints(curve.curve, untilMs - (curve.by.type === "constant" ? curve.by.value : 0), visit);
}

/** The highest point after `untilMs`, if it is well above all that comes before. */
function laterPeak(
  { timesMs, values, holds }: PointsCurve,
  untilMs: number,
): { index: number; seen: number } | undefined {
  if (timesMs[timesMs.length - 1] <= untilMs) return undefined;
  let seen = values[0];
  let next = 1;
  for (; next < timesMs.length - 1 && timesMs[next] <= untilMs; next++) seen = Math.max(seen, values[next]);
  if (!holds && untilMs > timesMs[next - 1]) {
    const part = (untilMs - timesMs[next - 1]) / (timesMs[next] - timesMs[next - 1]);
    seen = Math.max(seen, values[next - 1] + part * (values[next] - values[next - 1]));
  }
  let index = next;
  for (; next < values.length; next++) if (values[next] > values[index]) index = next;
  return values[index] > seen * LATER_PEAK_RATIO ? { index, seen } : undefined;
}

function peaksAfterEnd({ workloads, pools, actions, durationMs }: Plan): Finding[] {
  const findings: Finding[] = [];
  const inspect = (object: Finding["object"], resource: string, curve: Curve | undefined): void => {
    if (curve === undefined) return;
    visitPoints(curve, durationMs, (points, untilMs) => {
      const peak = points.file === undefined ? undefined : laterPeak(points, untilMs);
      if (peak === undefined) return;
      const [highest, atMs] = [points.values, points.timesMs].map((each) => each[peak.index]);
      const shown = (value: number): string =>
        resource === "memory" && highest > MEBIBYTE ? memory(value) : figure(value, 2);
      const whose = `${qualified(object.namespace ?? "", object.name)}'s ${resource}`;
      findings.push({
        code: "peak-after-end",
        object,
        heading: "The run ends before the peak",
        detail: `${points.file} reaches ${shown(highest)} at ${formatDuration(atMs)} for ${whose}, and the run sees at most ${shown(peak.seen)}`,
        advice: `Run for more than ${formatDuration(atMs + durationMs - untilMs)}, or begin the data later with "from".`,
        weight: highest / Math.max(peak.seen, Number.MIN_VALUE),
      });
    });
  };
  for (const spec of [...workloads, ...actions.flatMap((action) => (action.type === "patch" ? [action.spec] : []))]) {
    inspect(spec, "traffic", spec.traffic);
    for (const { behaviour } of spec.template.containers)
      for (const [resource, curve] of Object.entries({ ...behaviour.measured, ...behaviour.usage }))
        inspect(spec, resource, curve);
  }
  for (const { name, template } of pools)
    for (const [resource, curve] of Object.entries(template.system)) inspect({ name }, resource, curve);
  return findings;
}

function doubtfulData({ warnings }: Plan): Finding[] {
  return warnings.flatMap(({ code, message, suggestion = "" }) =>
    code === "data-time-of-day"
      ? {
          code,
          object: { name: "" },
          heading: "Measured data may be misread",
          detail: message.replace(/\.$/, ""),
          advice: suggestion,
        }
      : [],
  );
}

export function inputCautions(plan: Plan): Finding[] {
  return [...assumedUsage(plan), ...peaksAfterEnd(plan), ...doubtfulData(plan)];
}
