// Where a proposal's values stand in the user's manifests.

import type { FieldEdit } from "../../input/manifests/text/rewrite.js";
import { type JsonObject, objectOf, objectsOf } from "../../input/measurements/json.js";
import type { ImportedObject } from "../../scenario/objects/imported.js";
import { type WorkloadSpec, workloadKey } from "../../scenario/objects/workload.js";
import type { Scenario } from "../../scenario/scenario.js";
import { qualified } from "../../units/wording.js";
import { changedSides, isSameInAll, type Tunables, type TunedWorkload, type TuningProposal } from "./settings.js";

const POD_SPECS: Readonly<Record<string, readonly string[]>> = {
  Pod: ["spec"],
  CronJob: ["spec", "jobTemplate", "spec", "template", "spec"],
};

function resourceEdits(object: JsonObject, { spec, amounts }: TunedWorkload, proposal: TuningProposal): FieldEdit[] {
  const podPath = POD_SPECS[spec.kind] ?? ["spec", "template", "spec"];
  const pod = objectOf(podPath.reduce<unknown>((parent, key) => objectOf(parent)[key], object));
  return amounts.flatMap((amount) =>
    ["containers", "initContainers"].flatMap((list) => {
      const index = objectsOf(pod[list]).findIndex(({ name }) => name === amount.container);
      const sides = index < 0 ? [] : changedSides(amount, proposal);
      return sides.map(([side, value]) => ({
        path: [...podPath, list, index, "resources", side, amount.resource],
        value,
      }));
    }),
  );
}

/** Each version of the API keeps the CPU target in a place of its own. */
function targetPath(spec: JsonObject): (string | number)[] | undefined {
  if ("targetCPUUtilizationPercentage" in spec) return ["spec", "targetCPUUtilizationPercentage"];
  const resources = objectsOf(spec.metrics).map(({ resource }) => objectOf(resource));
  const index = resources.findIndex(({ name }) => name === "cpu");
  if (index < 0) return undefined;
  return [
    "spec",
    "metrics",
    index,
    "resource",
    ...("target" in resources[index] ? ["target", "averageUtilization"] : ["targetAverageUtilization"]),
  ];
}

function scalingEdits(spec: JsonObject, { bounds, target }: TunedWorkload, proposal: TuningProposal): FieldEdit[] {
  const places = [
    [bounds?.min, ["spec", "minReplicas"]],
    [bounds?.max, ["spec", "maxReplicas"]],
    [target, targetPath(spec)],
  ] as const;
  return places.flatMap(([setting, path]) =>
    setting && path && proposal.changes(setting) ? { path, value: proposal.get(setting) } : [],
  );
}

export function editsOf(object: JsonObject, { workloads }: Tunables, proposal: TuningProposal): FieldEdit[] {
  const { name, namespace = "default" } = objectOf(object.metadata);
  const isAutoscaler = object.kind === "HorizontalPodAutoscaler";
  const subject = isAutoscaler ? objectOf(objectOf(object.spec).scaleTargetRef) : { kind: object.kind, name };
  const workload = workloads.find(
    ({ spec }) =>
      spec.kind === subject.kind && spec.name === subject.name && spec.namespace === (namespace || "default"),
  );
  if (workload === undefined) return [];
  return isAutoscaler
    ? scalingEdits(objectOf(object.spec), workload, proposal)
    : resourceEdits(object, workload, proposal);
}

/** A strategic merge patch, which merges containers by name and replaces any other list whole. */
export function mergePatchOf(object: JsonObject, edited: JsonObject, edits: readonly FieldEdit[]): JsonObject {
  const partOf = (value: unknown, paths: readonly (readonly (string | number)[])[]): unknown => {
    if (paths.some(({ length }) => length === 0)) return value;
    const below = (step: string | number): (readonly (string | number)[])[] =>
      paths.flatMap(([first, ...rest]) => (first === step ? [rest] : []));
    const steps = [...new Set(paths.map(([first]) => first))];
    if (!Array.isArray(value))
      return Object.fromEntries(steps.map((step) => [step, partOf(objectOf(value)[step], below(step))]));
    const items = objectsOf(value);
    return items.every(({ name }) => name)
      ? steps.map((step) => ({ name: items[Number(step)].name, ...objectOf(partOf(items[Number(step)], below(step))) }))
      : value;
  };
  const { name, namespace } = objectOf(object.metadata);
  const metadata = namespace ? { name, namespace } : { name };
  return {
    apiVersion: object.apiVersion,
    kind: object.kind,
    metadata,
    ...objectOf(
      partOf(
        edited,
        edits.map(({ path }) => path),
      ),
    ),
  };
}

/** The workloads whose changed settings the scenario gives itself, so that the proposal says nothing of their manifests. */
function workloadsSetBy(
  { declarations }: Scenario,
  { workloads }: Tunables,
  proposal: TuningProposal,
): TunedWorkload[] {
  const imported = declarations.flatMap((each): readonly ImportedObject[] =>
    each.type === "imported" ? each.objects : [],
  );
  const specs = new Map(imported.flatMap(({ type, spec }) => (type === "workload" ? [[workloadKey(spec), spec]] : [])));
  const autoscalers = new Map(
    imported.flatMap(({ type, spec }) =>
      type === "autoscaler" ? [[workloadKey({ ...spec.target, namespace: spec.namespace }), spec.autoscaler]] : [],
    ),
  );
  const resourcesOf = ({ template }: WorkloadSpec): unknown =>
    template.containers.map(({ name, requests, limits }) => [name, [...requests], [...limits]]);
  return workloads.filter(({ spec, amounts, bounds, target }) => {
    const changesAmounts = amounts.some((amount) => changedSides(amount, proposal).length > 0);
    const changesScaling = [bounds?.min, bounds?.max, target].some((setting) => proposal.changes(setting));
    return (
      (changesAmounts && !isSameInAll([spec, specs.get(workloadKey(spec))], resourcesOf)) ||
      (changesScaling && spec.autoscaler !== autoscalers.get(workloadKey(spec)))
    );
  });
}

export interface SettingSources {
  /** Only these are edited. A request that suits a limit from the scenario could exceed the one in the manifest. */
  readonly byManifests: Tunables;
  /** What the proposal changes that the scenario sets itself, so that editing the manifests is not enough. */
  readonly byScenario: readonly string[];
}

export function settingSources(scenario: Scenario, tunables: Tunables, proposal: TuningProposal): SettingSources {
  const own = workloadsSetBy(scenario, tunables, proposal);
  const pools = tunables.pools.filter(({ size, max }) => proposal.changes(size) || proposal.changes(max));
  return {
    byManifests: { ...tunables, workloads: tunables.workloads.filter((workload) => !own.includes(workload)) },
    byScenario: [
      ...own.map(({ spec }) => qualified(spec.namespace, spec.name)),
      ...pools.map(({ name }) => `the pool ${name}`),
    ],
  };
}
