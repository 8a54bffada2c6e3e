// Completes Karpenter's pools: their nodes, their node class and the machines that they may launch.

import { fail } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import { GIBIBYTE, MEBIBYTE } from "../../units/bytes.js";
import { appendTo } from "../../units/lists.js";
import { milliQuantity, wholeQuantity } from "../../units/quantity.js";
import {
  CAPACITY_TYPE_LABEL,
  CAPACITY_TYPES,
  CLOUDS,
  type Cloud,
  type MachineType,
  priceOf,
} from "../objects/machine.js";
import type { NodeClassSpec, NodeSpec, PoolSpec } from "../objects/node.js";
import {
  freeValues,
  isOfferingLabel,
  meetsValue,
  NODE_CLASS_CLOUDS,
  NODE_POOL_LABEL,
  type NodePoolSpec,
  type NodeRequirement,
  requirementText,
} from "../objects/node-pool.js";
import { DISRUPTED_TAINT, selectorOf, ZONE_LABEL, zoneOf } from "../objects/placement.js";
import type { BindContext } from "../properties/property-value.js";
import type { Catalogue } from "./catalogue.js";
import type { Machines } from "./machines.js";
import type { NamedObjects } from "./named-objects.js";

const USUAL_ZONES = ["a", "b", "c"];
const MOST_NAMED = 8;
/** The labels whose values name machines, or groups of them. */
const NAMING_LABEL = /\/(instance-(type|family|category|generation)|sku-(name|family)|machine-family)$/;
/** The disk of a node whose class gives none. */
const DEFAULT_DISK_BYTES = new Map([
  ["EC2NodeClass", 20 * GIBIBYTE],
  ["NodeClass", 80 * GIBIBYTE],
  ["AKSNodeClass", 128 * GIBIBYTE],
]);
/** What Karpenter's kwok provider keeps from pods. */
const KWOK_RESERVED = new Map([
  ["cpu", milliQuantity(100)],
  ["memory", wholeQuantity(10 * MEBIBYTE, "binary")],
]);

const AUTO_MODE_LABELS = [["eks.amazonaws.com/compute-type", "auto"]] as const;

/** Moves each imported node that carries a NodePool's label into that pool. */
export function adoptNodes(pools: NamedObjects<PoolSpec>): void {
  const adopted = new Map<string, NodeSpec[]>();
  for (const { name, template, count, karpenter } of pools.items) {
    const owner = pools.exactly({ name: template.labels.get(NODE_POOL_LABEL) ?? "" })?.value;
    const slot = pools.exactly({ name });
    if (!slot || karpenter || count !== undefined || !template.recordedAllocatable || !owner?.karpenter) continue;
    pools.remove(slot);
    const { system, kernelReserveBytes } = owner.template;
    appendTo(adopted, owner.name, {
      ...template,
      system: { ...system, ...template.system },
      kernelReserveBytes: template.kernelReserveBytes || kernelReserveBytes,
      // Karpenter takes its taint off a node that it is not removing.
      taints: template.taints.filter(({ key }) => key !== DISRUPTED_TAINT.key),
    });
  }
  for (const [name, members] of adopted) pools.update({ name, members });
}

export function warnOfMissingNodePools(pools: readonly PoolSpec[], { report }: BindContext): void {
  const warned = new Set<string>();
  for (const { template, count } of pools) {
    const name = template.labels.get(NODE_POOL_LABEL);
    if (name === undefined || count !== undefined || !template.recordedAllocatable || warned.has(name)) continue;
    warned.add(name);
    const message = `Node "${template.name}" belongs to NodePool "${name}", which is not in the input, so its nodes stay as they are.`;
    report.warn("unknown-name", message, template.span, "Import it too: kubectl get nodepools -o yaml");
  }
}

/** Says so if the pool allows machines by name that the table lacks, since the real one may launch those. */
function lackedMachines({ name, karpenter }: PoolSpec, machines: Machines): string[] {
  const lacked = (karpenter?.requirements ?? []).flatMap(({ key, operator, values }) => {
    if (operator !== "In" || !NAMING_LABEL.test(key)) return [];
    const known = valuesOf(machines.types, key);
    return values.filter((value) => !known.has(value)).map((value) => `${key.split("/")[1]} ${value}`);
  });
  if (lacked.length === 0) return [];
  return [`NodePool ${name} launches no ${someOf(new Set(lacked), MOST_NAMED)}, which ${machines.source} lacks.`];
}

/** What is taken for granted of the cloud, and of the machines and node classes that pools name and the input lacks. */
export function nodePoolAssumptions(pools: readonly PoolSpec[], { machines, nodeClasses }: Catalogue): string[] {
  const settings = pools.flatMap(({ karpenter }) => karpenter ?? []);
  const missing = settings
    .flatMap(({ nodeClass }) => nodeClass ?? [])
    .filter(({ kind }) => NODE_CLASS_CLOUDS.has(kind))
    .filter(({ kind, name }) => !nodeClasses.some((each) => each.kind === kind && each.name === name))
    .map(({ kind, name }) => `${kind} ${name} is not in the input, so its nodes get the default disk and kubelet.`);
  if (settings.length === 0) return [];
  const lacked = pools.flatMap((pool) => lackedMachines(pool, machines));
  return [...lacked, ...new Set(missing), "The cloud is taken never to run out of a machine."];
}

/** The zones that the machine table, the nodes and the NodePools name, or else three made-up ones. */
export function knownZones(pools: readonly PoolSpec[], machines: Machines): string[] {
  const named = pools.flatMap(({ zones, template, members, karpenter }) => [
    ...zones,
    ...[template, ...members].flatMap(({ labels }) => zoneOf(labels) ?? []),
    ...(karpenter?.requirements ?? []).flatMap(({ key, operator, values }) =>
      key === ZONE_LABEL && operator === "In" ? values : [],
    ),
  ]);
  const priced = (machines.table?.types ?? []).flatMap(({ offerings }) => offerings.map(({ zone }) => zone));
  const zones = [...new Set([...priced, ...named])].filter((zone) => zone !== "");
  return zones.length > 0 ? zones.sort() : USUAL_ZONES;
}

/** The machine with one offering for each zone and capacity type in which it is sold. */
function inZones(machine: MachineType, zones: readonly string[]): MachineType {
  const own = machine.offerings.flatMap(({ zone }) => (zone === "" ? zones : zone));
  const offerings = [...new Set(own)].flatMap((zone) =>
    CAPACITY_TYPES.flatMap((capacityType) => {
      const price = priceOf(machine, zone, capacityType);
      return price === undefined ? [] : [{ zone, capacityType, price }];
    }),
  );
  return { ...machine, offerings };
}

function meeting(machines: readonly MachineType[], requirement: NodeRequirement): MachineType[] {
  const { key } = requirement;
  if (key !== ZONE_LABEL && key !== CAPACITY_TYPE_LABEL)
    return machines.filter(({ labels }) => meetsValue(requirement, labels.get(key)));
  return machines.flatMap((machine) => {
    const offerings = machine.offerings.filter(({ zone, capacityType }) =>
      meetsValue(requirement, key === ZONE_LABEL ? zone : capacityType),
    );
    return offerings.length > 0 ? [{ ...machine, offerings }] : [];
  });
}

function valuesOf(machines: readonly MachineType[], key: string): Set<string> {
  const valuesOfOne = ({ labels, offerings }: MachineType): string[] | string => {
    if (key === ZONE_LABEL) return offerings.map(({ zone }) => zone);
    return key === CAPACITY_TYPE_LABEL ? offerings.map(({ capacityType }) => capacityType) : (labels.get(key) ?? []);
  };
  return new Set(machines.flatMap(valuesOfOne));
}

/** The machines that meet every requirement. If there is none, the error names the requirement that left none. */
function machinesFor(
  { name, template }: PoolSpec,
  requirements: readonly NodeRequirement[],
  all: readonly MachineType[],
  machines: Machines,
): readonly MachineType[] {
  const { source } = machines;
  const refuse = (requirement: NodeRequirement, cause: string, suggestion: string | undefined): never => {
    const message = `NodePool "${name}" requires ${requirementText(requirement)}, ${cause}.`;
    return fail("no-machine", message, template.span, suggestion);
  };
  let left = all;
  for (const requirement of requirements) {
    const { key, values } = requirement;
    if (!isOfferingLabel(key, all)) {
      if (freeValues(requirements.filter((each) => each.key === key)).length > 0) continue;
      refuse(requirement, "which its other requirements or its labels rule out", "Remove one of them.");
    }
    left = meeting(left, requirement);
    if (left.length > 0) continue;
    if (meeting(all, requirement).length > 0)
      refuse(
        requirement,
        `which no machine of ${source} meets together with the requirements before it`,
        "Widen one of them.",
      );
    const known = valuesOf(all, key);
    const advice =
      known.size === 0
        ? "No machine has that label. A table's labels column can give it."
        : machines.adviceOn(values[0] ?? "", known);
    refuse(requirement, `which no machine of ${source} meets`, advice);
  }
  for (const requirement of requirements) {
    const count = valuesOf(left, requirement.key).size;
    if (isOfferingLabel(requirement.key, all) && count < (requirement.minValues ?? 0))
      refuse(requirement, `with minValues ${requirement.minValues}, but ${source} has ${count}`, "Lower minValues.");
  }
  return left;
}

/** The cloud that the pool names or, failing that, the first that has one of its machines. */
function cloudOf(pool: PoolSpec, requirements: readonly NodeRequirement[], machines: Machines): Cloud | undefined {
  const named = CLOUDS.find((cloud) => cloud === pool.template.preset);
  const stated = named ?? NODE_CLASS_CLOUDS.get(pool.karpenter?.nodeClass?.kind ?? "");
  if (stated !== undefined || machines.table !== undefined) return stated;
  const { types } = machines;
  const onMachines = requirements.filter(({ key }) => key !== ZONE_LABEL && isOfferingLabel(key, types));
  return onMachines.reduce(meeting, types).at(0)?.cloud ?? CLOUDS[0];
}

/** What the node class and its cloud give a new node, under the pool's own settings. */
function withNodeClass(
  template: NodeSpec,
  { nodeClass: reference }: NodePoolSpec,
  nodeClass: NodeClassSpec | undefined,
  cloud: Cloud | undefined,
): NodeSpec {
  const diskBytes = DEFAULT_DISK_BYTES.get(reference?.kind ?? "");
  const disk = nodeClass?.disk ?? (diskBytes === undefined ? undefined : wholeQuantity(diskBytes, "binary"));
  const { kubeReserved, systemReserved } = template.kubelet;
  const isKwok = reference?.kind === "KWOKNodeClass" && !kubeReserved && !systemReserved;
  const provided = isKwok ? { kubeReserved: KWOK_RESERVED, evictionHard: new Map() } : nodeClass?.kubelet;
  return {
    ...template,
    preset: template.preset ?? cloud,
    capacity: new Map([...(disk ? [["ephemeral-storage", disk] as const] : []), ...template.capacity]),
    kubelet: { ...provided, ...template.kubelet },
  };
}

export interface NodePoolInputs {
  readonly machines: Machines;
  readonly zones: readonly string[];
  readonly nodeClasses: readonly NodeClassSpec[];
}

/** The pool's kubelet layers must already be merged. */
export function finishNodePool(pool: PoolSpec, karpenter: NodePoolSpec, inputs: NodePoolInputs): PoolSpec {
  const { machines, zones, nodeClasses } = inputs;
  const { kind, name } = karpenter.nodeClass ?? {};
  const nodeClass = nodeClasses.findLast((each) => each.kind === kind && each.name === name);
  const labels = new Map([
    ...pool.template.labels,
    ...(kind === "NodeClass" ? AUTO_MODE_LABELS : []),
    [NODE_POOL_LABEL, pool.name],
  ]);
  const requirements: NodeRequirement[] = [...karpenter.requirements, ...selectorOf(labels)];
  const cloud = cloudOf(pool, requirements, machines);
  const ofCloud = machines.types.filter((type) => type.cloud === undefined || type.cloud === cloud);
  const allowed = machinesFor(
    pool,
    requirements,
    ofCloud.map((type) => inZones(type, zones)),
    machines,
  );
  for (const type of allowed)
    for (const { capacityType } of type.offerings) machines.notePriceUsed(type, capacityType, pool.template.span);
  return {
    ...pool,
    count: pool.members.length,
    zones: [...valuesOf(allowed, ZONE_LABEL)],
    template: withNodeClass({ ...pool.template, labels }, karpenter, nodeClass, cloud),
    karpenter: {
      ...karpenter,
      requirements,
      machines: allowed,
      fingerprint: `${karpenter.fingerprint} ${nodeClass?.fingerprint ?? ""}`,
    },
  };
}
