// Settles the workloads that another project's object stands for, before dumped pods are folded into them.
import { fail } from "../../diagnostics/diagnostic.js";
import type { ManifestObject, ManifestWorkload } from "./objects.js";

function keyOf(kind: string, namespace: string, name: string): string {
  return `${kind}/${namespace}/${name}`;
}

/** The Rollout with the template of the Deployment that it refers to. */
function withTemplate(rollout: ManifestWorkload, source: ManifestWorkload, keepsSource: boolean): ManifestWorkload {
  const { template, isZonePinned, selector, name: taken } = source.spec;
  const name = keepsSource && taken === rollout.spec.name ? `${taken}-rollout` : rollout.spec.name;
  const { plan } = rollout.spec.strategy;
  const templateSource = { name: taken, runsPods: keepsSource };
  const strategy = { ...rollout.spec.strategy, plan: plan && { ...plan, templateSource } };
  const spec = { ...rollout.spec, name, template, isZonePinned, strategy, selector: rollout.spec.selector ?? selector };
  return { ...rollout, spec, runtimeClass: source.runtimeClass };
}

/**
 * Gives each Rollout with a `workloadRef` its template, and drops the Deployment if that runs no pods of its own. An
 * operator's object is dropped if the StatefulSet that was made of it is there too.
 */
export function settleOtherControllers(files: readonly (readonly ManifestObject[])[]): (readonly ManifestObject[])[] {
  const workloads = files.flat().filter((each) => each.type === "unfoldedWorkload");
  const dependent = workloads.filter(({ workloadRef, isImplied }) => workloadRef ?? isImplied);
  if (dependent.length === 0) return [...files];
  const given = new Map(
    workloads.flatMap((each) =>
      each.isImplied ? [] : [[keyOf(each.kind, each.spec.namespace, each.spec.name), each] as const],
    ),
  );
  const changes = new Map<ManifestObject, ManifestObject[]>();
  for (const each of dependent) {
    const { workloadRef, kind, spec } = each;
    if (workloadRef === undefined) {
      if (given.has(keyOf(kind, spec.namespace, spec.name))) changes.set(each, []);
      continue;
    }
    const source = given.get(keyOf("Deployment", spec.namespace, workloadRef.name));
    if (source === undefined) {
      const message = `Rollout "${spec.name}" takes its template from Deployment "${workloadRef.name}", which is not in the input.`;
      fail("unknown-name", message, spec.span, "Import that with it.");
    }
    const keepsSource = source.spec.replicas > 0 && !workloadRef.isScaledDown;
    changes.set(each, [withTemplate(each, source, keepsSource)]);
    if (!keepsSource) changes.set(source, []);
  }
  return files.map((objects) => objects.flatMap((each) => changes.get(each) ?? each));
}
