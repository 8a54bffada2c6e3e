import { fail } from "../../diagnostics/diagnostic.js";
import { HOUR_MS, SECOND_MS } from "../../units/duration.js";
import { toUnits } from "../../units/quantity.js";
import { CAPACITY_TYPE_LABEL, CAPACITY_TYPES } from "../objects/machine.js";
import { type Interruptions, type NodeSpec, type PoolAutoscaling, type PoolSpec, PRESETS } from "../objects/node.js";
import { withUsage } from "./container.js";
import type { Entries } from "./entries.js";
import { KUBELET } from "./kubelet.js";
import type { PropertyValue } from "./property-value.js";
import type { PropertyRow, PropertyTable } from "./table.js";
import { withTaints } from "./taints.js";

const CAPACITIES = ["cpu", "memory", "pods", "ephemeral-storage", "pids", "inodes"];
export const DEFAULT_BOOT_MS = 90_000;

export function nodeCount(value: PropertyValue): number {
  return value.count("nodes");
}

/** Makes a row's `apply` for a property of each node, which changes the pool's template and imported members alike. */
function ofNodes(change: (entries: Entries, node: NodeSpec) => Partial<NodeSpec>): PropertyRow<PoolSpec>["apply"] {
  return (entries, { template, members }) => ({
    template: { ...template, ...change(entries, template) },
    members: members.map((member) => ({ ...member, ...change(entries, member) })),
  });
}

/** An imported node keeps what it had reserved, so its allocatable moves with its capacity. */
function withCapacity(entries: Entries, node: NodeSpec): Partial<NodeSpec> {
  const capacity = entries.resources(node.capacity, CAPACITIES);
  const moved = [...(node.recordedAllocatable ?? [])].flatMap(([name, { nanos, format }]) => {
    const before = node.capacity.get(name);
    const after = capacity.get(name);
    if (before === undefined || after === undefined) return [];
    const left = nanos + after.nanos - before.nanos;
    return [[name, { nanos: left > 0n ? left : 0n, format }] as const];
  });
  return { capacity, recordedAllocatable: node.recordedAllocatable && new Map(moved) };
}

function autoscalingOf(entries: Entries, base: PoolAutoscaling | undefined): PoolAutoscaling | undefined {
  if (entries.isNone) return undefined;
  const fields = entries.fields(["min", "max", "boot", "priority"]);
  const [min, max] = (["min", "max"] as const).map((key) => {
    const value = fields.get(key);
    return value ? nodeCount(value) : base?.[key];
  });
  const { span } = entries.word;
  if (max === undefined) fail("missing", "autoscale needs a max.", span, "Write it like this: autoscale min=3, max=10");
  if ((min ?? 1) > max)
    fail("bad-value", `autoscale has min ${min ?? 1} above max ${max}.`, span, "Raise max, or lower min.");
  const bootMs = fields.get("boot")?.timeMs() ?? base?.bootMs ?? DEFAULT_BOOT_MS;
  const priority = fields.has("priority") ? fields.get("priority")?.whole() : base?.priority;
  return { min: min ?? 1, max, bootMs, priority };
}

function interruptionsOf(entries: Entries): Interruptions | undefined {
  if (entries.isNone) return undefined;
  const fields = entries.fields(["rate", "per", "notice"]);
  const rate = fields.get("rate");
  if (rate === undefined)
    fail("missing", "interruptions needs a rate.", entries.word.span, "Write it like this: interruptions rate=5%");
  const share = rate.number();
  if (share > 1) rate.refuse("must be a share of the nodes, up to 100%", "For more, shorten the time: per=10m");
  const meanLifeMs = (fields.get("per")?.timeMs(SECOND_MS) ?? HOUR_MS) / share;
  return { meanLifeMs, noticeMs: fields.get("notice")?.timeMs() };
}

export const NODE: PropertyTable<PoolSpec> = {
  blockName: "a node",
  others: ["kubelet"],
  hints: {
    ...Object.fromEntries(
      Object.keys(KUBELET.rows).map((name) => [name, `It is a kubelet setting: kubelet { ${name} … }`]),
    ),
    ...Object.fromEntries(CAPACITIES.map((name) => [name, `It is a key of capacity: capacity ${name}=…`])),
    replicas: "A pool's size is its count.",
  },
  rows: {
    machine: {
      example: "m6i.xlarge",
      isText: true,
      help: "Takes its size, labels and price from the [machine table](machines.md). `capacity` and `cost` override them.",
      // `patchPool` reads it first, so that the block's other properties apply on top.
      apply: () => ({}),
    },
    capacityType: {
      example: "spot",
      default: "on-demand",
      isText: true,
      help: "Which of its machine's prices it pays.",
      apply: ofNodes((entries, { labels }) => ({
        labels: new Map([...labels, [CAPACITY_TYPE_LABEL, entries.one().choice(CAPACITY_TYPES)]]),
      })),
    },
    interruptions: {
      example: "rate=5%, per=1h, notice=2m",
      default: "per=1h, and the cloud's notice",
      help: "The cloud [reclaims](machines.md#spot) this share of the nodes in that time, at random.",
      apply: (entries) => ({ interruptions: interruptionsOf(entries) }),
    },
    capacity: {
      example: "cpu=4, memory=8Gi, pods=110, ephemeral-storage=100Gi, nvidia.com/gpu=1",
      default: "110 pods, 100Gi of disk, no bound on `pids` and `inodes`",
      help: "Its size. Without a `machine`, `cpu` and `memory` are needed.",
      apply: ofNodes(withCapacity),
    },
    system: {
      example: "memory=600Mi, cpu=200m",
      default: "0",
      help: "Used outside pods: also `ephemeral-storage`, `inodes` and `pids`. Each may be a curve.",
      apply: ofNodes((entries, { system }) => ({ system: withUsage(system, entries, false) })),
    },
    kernelReserve: {
      example: "54Mi",
      default: "0",
      help: "The `memory.available` still left when the kernel starts killing. It was 54Mi on the recorded 2Gi node.",
      apply: ofNodes((entries) => ({ kernelReserveBytes: toUnits(entries.one().quantity()) })),
    },
    count: {
      example: "3",
      help: "Makes a pool, whose nodes are `name-1`, `name-2`, …",
      apply: (entries) => ({ count: nodeCount(entries.one()) }),
    },
    zones: {
      example: "a, b, c",
      isText: true,
      help: "Dealt round the pool.",
      apply: (entries) => ({ zones: entries.isNone ? [] : entries.list().map((zone) => zone.text()) }),
    },
    labels: {
      example: "disk=ssd",
      isText: true,
      help: "Besides the hostname and zone labels.",
      apply: ofNodes((entries, { labels }) => ({ labels: entries.labels(labels) })),
    },
    taints: {
      example: '"dedicated=db:NoSchedule"',
      help: "As kubectl writes them.",
      apply: ofNodes((entries, { taints }) => ({ taints: withTaints(taints, entries) })),
    },
    cost: {
      example: "0.17",
      default: "0",
      help: "Of one node for an hour.",
      apply: ofNodes((entries) => ({ costPerHour: entries.one().number(), hasOwnCost: true })),
    },
    autoscale: {
      example: "min=3, max=10, boot=90s, priority=10",
      default: "min=1, boot=90s",
      help: "Puts the pool under the cluster autoscaler. Without `count` it starts at `min`. The priority expander prefers the highest `priority`.",
      apply: (entries, pool) => ({ autoscaling: autoscalingOf(entries, pool.autoscaling) }),
    },
    preset: {
      example: "gke",
      help: `That product's [reservations and thresholds](presets.md), and the kernel's share of an advertised size: ${PRESETS.map((preset) => `\`${preset}\``).join(", ")}.`,
      apply: ofNodes((entries) => ({ preset: entries.optional((value) => value.choice(PRESETS)) })),
    },
    from: {
      example: '"node.kubernetes.io/instance-type=m6i.2xlarge"',
      help: "Gathers the imported nodes with these labels into a pool that can be resized.",
      apply: (entries, { members }) =>
        members.length > 0 ? {} : entries.list()[0].refuse("belongs in the pool's declaration"),
    },
  },
};
