import type { ImportedObject } from "../../scenario/objects/imported.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import { foldWorkloads } from "./fold.js";
import type { Found, FoundWorkload, RuntimeClass } from "./found.js";
import { isBuiltInClass } from "./kinds/policies.js";
import type { Notes } from "./notes.js";

function namesOf(all: readonly Found[], type: "node" | "priorityClass"): Set<string> {
  return new Set(all.flatMap((each) => (each.type === type ? each.spec.name : [])));
}

function withRuntimeClass(spec: WorkloadSpec, { overhead, nodeSelector, tolerations }: RuntimeClass): WorkloadSpec {
  const { template } = spec;
  const placement = {
    nodeSelector: new Map([...nodeSelector, ...template.nodeSelector]),
    tolerations: [...template.tolerations, ...tolerations],
  };
  return { ...spec, template: { ...template, overhead, ...placement } };
}

function boundsClaims(found: Found): string[] {
  const isBounding =
    (found.type === "limitRange" && found.spec.items.some(({ type }) => type === "PersistentVolumeClaim")) ||
    (found.type === "quota" && [...found.spec.hard.keys()].some((key) => /requests\.storage$|volumeclaims$/.test(key)));
  return isBounding ? [found.spec.namespace] : [];
}

/** Settles what one object says of another, across all files. Each file's objects keep their order. */
export function joinObjects(files: readonly (readonly Found[])[], notes: Notes): ImportedObject[][] {
  const all = files.flat();
  const classes = namesOf(all, "priorityClass");
  const specs = foldWorkloads(
    all.filter((each) => each.type === "found"),
    { nodes: namesOf(all, "node"), hasPriorityClass: (name) => classes.has(name) || isBuiltInClass(name) },
  );
  const runtimeClasses = new Map(all.filter((each) => each.type === "runtimeClass").map((each) => [each.name, each]));
  const boundedNamespaces = new Set(all.flatMap(boundsClaims));

  const finish = ({ runtimeClass: name, hasClaimTemplates }: FoundWorkload, spec: WorkloadSpec): WorkloadSpec => {
    const note = (message: string, suggestion: string): void =>
      notes.add("not-modelled", message, () => spec.span, suggestion);
    if (hasClaimTemplates && boundedNamespaces.has(spec.namespace)) {
      note(
        '"volumeClaimTemplates" is not modelled: its claims meet no LimitRange or quota.',
        "Import or declare the claims.",
      );
    }
    const runtimeClass = runtimeClasses.get(name ?? "");
    if (name !== undefined && !runtimeClass && !spec.template.dumpedContainers) {
      note(`RuntimeClass "${name}" is not among the manifests, so its overhead is taken as 0.`, "Import it too.");
    }
    return runtimeClass ? withRuntimeClass(spec, runtimeClass) : spec;
  };
  return files.map((objects) =>
    objects.flatMap((each): ImportedObject[] => {
      if (each.type !== "found") return each.type === "runtimeClass" ? [] : [each];
      const spec = specs.get(each);
      return spec ? [{ type: "workload", spec: finish(each, spec) }] : [];
    }),
  );
}
