import type { PodSpec } from "../../scenario/objects/pod.js";
import { compareText } from "../../units/order.js";

/** Usage is not written in a manifest, so changing it rolls nothing out. A draw's salt says only where it was written. */
const OUTSIDE_TEMPLATE = new Set(["usage", "guessed", "measured", "salt"]);

function canonical(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(canonical);
  // A quantity counts by its amount: 1Gi and 1024Mi are the same.
  if ("nanos" in value) return String(value.nanos);
  const entries: [string, unknown][] =
    value instanceof Map
      ? [...value]
      : Object.entries(value).filter(([key, field]) => field !== undefined && !OUTSIDE_TEMPLATE.has(key));
  return entries.sort(([a], [b]) => compareText(a, b)).map(([key, field]) => [key, canonical(field)]);
}

/** All that a controller sees of a template. Behaviour such as `startup` counts: it stands for the image. */
export function templateKey(template: PodSpec): string {
  return JSON.stringify(canonical(template));
}

/** Whether a controller would see no change. */
export function isSameTemplate(a: PodSpec, b: PodSpec): boolean {
  return a === b || templateKey(a) === templateKey(b);
}
