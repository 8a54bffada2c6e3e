// Puts the objects that manifests gave on the catalogue's shelves.

import { fail } from "../../diagnostics/diagnostic.js";
import type { Report } from "../../diagnostics/report.js";
import type { ImportedAutoscaler, ImportedObject } from "../objects/imported.js";
import type { Catalogue } from "./catalogue.js";
import { singleNode } from "./pools.js";

export function addImported(catalogue: Catalogue, object: Exclude<ImportedObject, { type: "autoscaler" }>): void {
  const { type, spec } = object;
  if (type === "workload") catalogue.created(catalogue.workloads.add(spec, spec.span));
  else if (type === "claim") catalogue.created(catalogue.claims.add(spec, spec.span));
  else if (type === "node") catalogue.pools.add(singleNode(spec), spec.span);
  else if (type === "kubelet") catalogue.kubelet.imported = { ...catalogue.kubelet.imported, ...spec };
  else if (type === "priorityClass") catalogue.priorityClasses.add(spec, spec.span);
  else if (type === "budget") catalogue.budgets.add(spec, spec.span);
  else if (type === "service") catalogue.services.push(spec);
  else addToNamespace(catalogue, object);
}

function addToNamespace(
  catalogue: Catalogue,
  { type, spec }: Extract<ImportedObject, { type: "namespace" | "limitRange" | "quota" }>,
): void {
  const slot = catalogue.namespace(type === "namespace" ? spec.name : spec.namespace);
  const { labels, limitRanges, quotas } = slot.value;
  if (type === "namespace") {
    slot.value = { ...slot.value, labels: new Map([...labels, ...spec.labels]) };
    return;
  }
  if ((type === "quota" ? quotas : limitRanges).some(({ name }) => name === spec.name)) {
    fail(
      "duplicate",
      `There is already a ${type} "${spec.namespace}/${spec.name}".`,
      spec.span,
      "Import only one of them.",
    );
  }
  slot.value = {
    ...slot.value,
    ...(type === "quota" ? { quotas: [...quotas, spec] } : { limitRanges: [...limitRanges, spec] }),
  };
}

export function attachAutoscaler(
  catalogue: Catalogue,
  { namespace, name, span, target, autoscaler }: ImportedAutoscaler,
  report: Report,
): void {
  const slot = catalogue.workloads.exactly({ namespace, ...target });
  if (slot !== undefined) slot.value = { ...slot.value, autoscaler };
  else {
    const message = `HorizontalPodAutoscaler "${name}" scales ${target.kind} "${namespace}/${target.name}", which is not in the input.`;
    report.warn("unknown-name", message, span, "Import that too, or the autoscaler does nothing.");
  }
}
