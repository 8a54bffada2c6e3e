// Objects of kinds that podfall does not read. Most change nothing; these are the ones that would.

import { type Field, isMapping } from "./field.js";
import { UNKNOWN_CONTROLLER, UNMODELLED_KINDS } from "./kind-table.js";

/** Definitions and policies describe pods without making any. */
const DESCRIBING_GROUPS = /^(apiextensions\.k8s\.io|kyverno\.io|[\w.]*gatekeeper\.sh)\//;
/** These only serve a Rollout or a NodePool, which is read in their place. */
const DESCRIBING_KINDS = /^(AnalysisRun|NodeClaim)$/;
/** These make pods though their spec need not describe any. */
const OPERATED_KINDS = /^(PrometheusAgent|ThanosRuler)$/;
/** The keys with which a Kustomization changes or adds objects, beyond listing files. */
const KUSTOMIZE_CHANGES = /^(patches\w*|replicas|replacements|components|transformers|generators|helmCharts|spec)$/;
/** YAML aliases can make a small file a huge tree, so the search of one object is bounded. */
const MOST_VALUES_SEARCHED = 100_000;

function asksForCompute(resources: unknown): boolean {
  if (!isMapping(resources)) return false;
  return [resources.requests, resources.limits].some(
    (amounts) => isMapping(amounts) && Object.keys(amounts).some((key) => /^(cpu|memory)$|\/gpu$/.test(key)),
  );
}

/** A pod's spec, a step of an Argo Workflow, or a Spark driver or executor. */
function isPodLike({ containers, container, resources, cores, memory }: Record<string, unknown>): boolean {
  return (
    Array.isArray(containers) ||
    asksForCompute(resources) ||
    (isMapping(container) && container.image !== undefined) ||
    (cores !== undefined && memory !== undefined)
  );
}

/** Whether a pod template, or requests or limits for one, stand anywhere in an object's spec. */
function describesPods(spec: unknown): boolean {
  const pending = [spec];
  for (let index = 0; index < pending.length && index < MOST_VALUES_SEARCHED; index++) {
    const value = pending[index];
    if (typeof value !== "object" || value === null) continue;
    if (isMapping(value) && isPodLike(value)) return true;
    for (const part of Object.values(value)) if (typeof part === "object") pending.push(part);
  }
  return false;
}

/** Whether the object, as written, would leave the cluster as it is. */
function isIdle(object: Field, kind: string): boolean {
  const { spec } = object.value as Record<string, unknown>;
  if (kind === "Kustomization") return !object.keys().some((key) => KUSTOMIZE_CHANGES.test(key));
  if (!isMapping(spec)) return false;
  return spec.replicas === 0;
}

/** Warns of an object that would change the outcome, and records it for the verdicts. */
export function reportUnmodelledKind(object: Field, kind: string, version: string): void {
  const { spec } = object.value as Record<string, unknown>;
  const isWorkload =
    !UNMODELLED_KINDS.has(kind) &&
    !DESCRIBING_GROUPS.test(version) &&
    !DESCRIBING_KINDS.test(kind) &&
    (OPERATED_KINDS.test(kind) || describesPods(spec));
  const consequence = isWorkload ? UNKNOWN_CONTROLLER : UNMODELLED_KINDS.get(kind);
  if (consequence === undefined) return;
  const message = `The kind ${kind} of ${version} is not modelled: ${consequence}.`;
  object.at("kind").warn("not-modelled", message, undefined, "value");
  if (!isIdle(object, kind)) object.origin.unmodelled.push({ feature: isWorkload ? "custom workload" : kind, message });
}
