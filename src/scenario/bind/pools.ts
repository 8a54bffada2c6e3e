import { fail } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import { wordOf } from "../expressions/arguments.js";
import { MACHINE_LABEL } from "../machines/labels.js";
import { type MachineType, machineNameOf } from "../objects/machine.js";
import { type KubeletSettings, type NodeSpec, onMachine, type PoolSpec } from "../objects/node.js";
import { HOSTNAME_LABEL, isStatusTaint, zoneOf } from "../objects/placement.js";
import { Entries } from "../properties/entries.js";
import { KUBELET } from "../properties/kubelet.js";
import { NODE } from "../properties/node.js";
import { NODE_POOL } from "../properties/node-pool.js";
import { type BindContext, within } from "../properties/property-value.js";
import { applyBlock, partsNamed } from "../properties/table.js";
import type { Block, PropertyEntry, Word } from "../syntax.js";
import type { Machines } from "./machines.js";
import type { NamedObjects } from "./named-objects.js";

/**
 * The kubelet settings that are not a node's own. A node's override `imported` and `file`, and `inCase` overrides all.
 */
export interface KubeletLayers {
  imported: KubeletSettings;
  file: KubeletSettings;
  inCase: KubeletSettings;
}

export function singleNode(template: NodeSpec): PoolSpec {
  return { name: template.name, template, zones: [], members: [] };
}

function eachNode(pool: PoolSpec, change: (node: NodeSpec) => Partial<NodeSpec>): PoolSpec {
  const changed = (node: NodeSpec): NodeSpec => ({ ...node, ...change(node) });
  return { ...pool, template: changed(pool.template), members: pool.members.map(changed) };
}

/** The capacities that a machine does not decide. */
const KEPT_CAPACITIES = ["ephemeral-storage", "pids", "inodes"];

/** Replaces the node's size and price. An imported node that already is this machine keeps its recorded size. */
function movedTo(machine: MachineType, node: NodeSpec): NodeSpec {
  if (node.recordedAllocatable && machineNameOf(node.labels) === machine.name) return { ...node, hasOwnCost: false };
  const isOfOldMachine = (key: string): boolean => MACHINE_LABEL.test(key) || node.machine?.labels.has(key) === true;
  const labels = new Map([...node.labels].filter(([key]) => !isOfOldMachine(key.replace(/^beta\./, ""))));
  const capacity = new Map([...node.capacity].filter(([name]) => KEPT_CAPACITIES.includes(name)));
  // Its recorded reservations were those of another size, so its cloud's formula takes their place.
  const preset = node.preset ?? (node.recordedAllocatable && machine.cloud);
  return onMachine({ ...node, labels, capacity, preset, recordedAllocatable: undefined, hasOwnCost: false }, machine);
}

/** A NodePool only lists machines, so each is looked up and its nodes stay as they are. */
function withMachine(pool: PoolSpec, block: Block, context: BindContext, machines: Machines): PoolSpec {
  const given = block.properties.filter(({ word }) => word.text === "machine");
  if (given.length === 0) return pool;
  const entries = given.flatMap((property) => property.entries);
  const names = new Entries(given[0].word, entries, NODE.rows.machine.example, context);
  if (pool.karpenter) {
    for (const name of names.isNone ? [] : names.list()) machines.find(name.text(), name.span);
    return pool;
  }
  const machine = machines.find(names.one().text(), names.one().span);
  return eachNode(pool, (node) => movedTo(machine, node));
}

export function patchPool(base: PoolSpec, block: Block, outer: BindContext, machines: Machines): PoolSpec {
  const context = within(outer, `node ${base.name}`);
  const sized = context.report.attempt(() => withMachine(base, block, context, machines));
  if (sized === undefined && base.karpenter) return base;
  let pool = applyBlock(base.karpenter ? NODE_POOL : NODE, sized ?? base, block, context);
  for (const { body } of partsNamed(block, "kubelet")) {
    const settings = body && applyBlock(KUBELET, {}, body, context);
    pool = eachNode(pool, ({ kubelet }) => ({ kubelet: settings ? { ...kubelet, ...settings } : {} }));
  }
  return pool;
}

/** Moves the imported nodes that `from` selects into one new pool. Nodes added later are copies of the first. */
export function gatherPool(name: Word, selectors: readonly PropertyEntry[], pools: NamedObjects<PoolSpec>): PoolSpec {
  const wanted = selectors
    .flatMap(({ key, value }) => `${key ? `${key.text}=` : ""}${wordOf(value)}`.split(","))
    .map((pair) => pair.trim());
  const labelsOf = ({ labels }: NodeSpec): string[] => [...labels].flatMap(([key, value]) => [`${key}=${value}`, key]);
  const imported = pools.items
    .filter(({ template, count }) => template.recordedAllocatable && count === undefined)
    .map(({ template }) => template);
  const members = imported.filter((node) => wanted.every((pair) => pair === "*" || labelsOf(node).includes(pair)));
  if (members.length === 0) {
    const suggestion =
      suggest(
        wanted[0],
        imported.flatMap(labelsOf).filter((pair) => pair.includes("=")),
      ) ?? 'Import some: import "nodes.json"';
    fail("unknown-name", `No imported node has the label ${wanted.join(", ")}.`, selectors[0].value.span, suggestion);
  }
  for (const member of members) for (const slot of pools.matching(member.name)) pools.remove(slot);
  const [first] = members;
  const template: NodeSpec = {
    ...first,
    name: name.text,
    span: name.span,
    labels: new Map([...first.labels].filter(([key]) => key !== HOSTNAME_LABEL)),
    taints: first.taints.filter((taint) => !isStatusTaint(taint)),
    isCordoned: false,
  };
  const zones = [...new Set(members.flatMap(({ labels }) => zoneOf(labels) ?? []))];
  return { name: name.text, template, count: members.length, zones, members };
}

export function finishPool(pool: PoolSpec, { imported, file, inCase }: KubeletLayers): PoolSpec {
  const { capacity, span } = pool.template;
  const missing = ["cpu", "memory"].find((name) => !capacity.get(name)?.nanos);
  if (missing && !pool.karpenter)
    fail("missing", `Node "${pool.name}" has no ${missing}.`, span, "Give it a size: capacity cpu=4, memory=16Gi");
  const layered = eachNode(pool, ({ kubelet }) => ({ kubelet: { ...imported, ...file, ...kubelet, ...inCase } }));
  return { ...layered, count: pool.count ?? pool.autoscaling?.min };
}
