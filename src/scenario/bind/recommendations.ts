import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import { counted } from "../../units/wording.js";
import type { ContainerSpec, Resources } from "../objects/pod.js";
import type { ImportedRecommendation, Recommendations, RecommendedAmounts } from "../objects/recommendations.js";
import type { WorkloadDraft } from "../properties/workload.js";
import type { NamedObjects, Slot } from "./named-objects.js";

const MOST_NAMED = 3;

function withAmounts(base: Resources, amounts: RecommendedAmounts): Resources {
  const changed = new Map(base);
  for (const [resource, quantity] of Object.entries(amounts)) {
    if (quantity === null) changed.delete(resource);
    else if (quantity !== undefined) changed.set(resource, quantity);
  }
  return changed;
}

/** A request that was not written is the limit's, and must not follow a new limit where there is no answer for it. */
function recommended(container: ContainerSpec, { requests, limits }: ImportedRecommendation): ContainerSpec {
  const implied = [...container.limits].filter(([name]) => name === "cpu" || name === "memory");
  return {
    ...container,
    requests: withAmounts(new Map([...implied, ...container.requests]), requests),
    limits: withAmounts(container.limits, limits),
  };
}

/** A manifest often names no namespace, so a workload of the default one also matches a name that KRR has only once. */
function slotOf(
  item: ImportedRecommendation,
  all: readonly ImportedRecommendation[],
  workloads: NamedObjects<WorkloadDraft>,
): Slot<WorkloadDraft> | undefined {
  const find = (namespace: string): Slot<WorkloadDraft> | undefined => {
    const named = workloads.matching(`${namespace}/${item.name}`).filter(({ value }) => value.name === item.name);
    return named.find(({ value }) => value.kind === item.kind) ?? (named.length === 1 ? named[0] : undefined);
  };
  const exact = find(item.namespace);
  if (exact !== undefined) return exact;
  const unplaced = find("default");
  return unplaced && all.every(({ name, namespace }) => name !== item.name || namespace === item.namespace)
    ? unplaced
    : undefined;
}

/** Returns a sentence for the summary. */
export function applyRecommendations(
  { file, items }: Recommendations,
  workloads: NamedObjects<WorkloadDraft>,
  report: Report,
): string {
  const unmatched: string[] = [];
  for (const item of items) {
    const slot = slotOf(item, items, workloads);
    const containers = slot?.value.template.containers ?? [];
    // The language names a lone container after its workload, whatever the real one is called.
    const isUnnamed =
      containers.length === 1 &&
      containers[0].name === item.name &&
      items.filter(({ name }) => name === item.name).length === 1;
    const container = containers.find(({ name }) => name === item.container || isUnnamed);
    if (slot === undefined || container === undefined) {
      unmatched.push(`${item.namespace}/${item.name}${slot ? ` (container ${item.container})` : ""}`);
      continue;
    }
    const changed = containers.map((each) => (each === container ? recommended(each, item) : each));
    slot.value = { ...slot.value, template: { ...slot.value.template, containers: changed } };
  }
  const names = someOf([...new Set(unmatched)], MOST_NAMED);
  if (unmatched.length === items.length)
    fail(
      "unknown-name",
      `Nothing in ${file} is for a container of this scenario${names && `: it has ${names}`}.`,
      startOf(file),
      "Import the manifests of the workloads that KRR scanned.",
    );
  if (unmatched.length > 0)
    report.warn(
      "unknown-name",
      `${file} also has recommendations for ${names}, which the scenario lacks.`,
      startOf(file),
    );
  return `Requests and limits are KRR's for ${counted(items.length - unmatched.length, "container")}, from ${file}.`;
}
