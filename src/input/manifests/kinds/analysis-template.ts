// An Argo AnalysisTemplate, of which podfall reads only how long it takes to pass.
import { parseDuration } from "../../../units/duration.js";
import { toNumber } from "../../../units/rational.js";
import type { Field } from "../field.js";
import type { ManifestObject, ObjectIdentity } from "../objects.js";

/** NaN for an argument such as `{{args.interval}}`, which each Rollout may set differently. */
function lengthMsOf({ isGiven, value }: Field): number {
  const duration = parseDuration(isGiven ? `${value}` : "0s");
  return duration === undefined ? Number.NaN : Math.round(toNumber(duration));
}

/** The first measurement is taken after the delay, and each other an interval later. */
function metricLengthMs(metric: Field): number {
  const repeats = Math.max(0, Number(metric.at("count").value ?? 1) - 1);
  return lengthMsOf(metric.at("initialDelay")) + (repeats === 0 ? 0 : repeats * lengthMsOf(metric.at("interval")));
}

export function readAnalysisTemplate(object: Field, { namespace, name }: ObjectIdentity): ManifestObject | undefined {
  const spec = object.at("spec");
  const lengths = spec.at("metrics").items().map(metricLengthMs);
  const lengthMs = lengths.reduce((longest, each) => Math.max(longest, each), 0);
  if (!Number.isFinite(lengthMs) || spec.at("templates").isGiven) return undefined;
  const isOfCluster = object.at("kind").value === "ClusterAnalysisTemplate";
  return { type: "analysisTemplate", spec: { key: `${isOfCluster ? "" : namespace}/${name}`, lengthMs } };
}
