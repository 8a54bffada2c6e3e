import { InputError } from "../../diagnostics/diagnostic.js";
import { CAPACITY_TYPE_LABEL, type MachineType, type Offering } from "../../scenario/objects/machine.js";
import { type NodeSpec, onMachine, type PoolSpec } from "../../scenario/objects/node.js";
import type { NodePoolSpec, NodeRequirement } from "../../scenario/objects/node-pool.js";
import { type Taint, ZONE_LABEL } from "../../scenario/objects/placement.js";
import type { HostPort } from "../../scenario/objects/pod.js";
import type { Amounts, ResourceIndex } from "../amounts.js";
import { nodeConfig } from "../node/config.js";
import { nodeFromTemplate } from "../node-lifecycle/pool-nodes.js";
import { amountOf } from "../resources.js";
import type { SchedulablePod } from "../scheduling/framework.js";
import { hostPortsOf } from "../scheduling/plugins/node-ports.js";
import { toleratesHardTaints } from "../scheduling/plugins/taint-toleration.js";
import { type InstanceType, NodeOptions, worstPriceOf } from "./node-options.js";
import { requiredSelectors } from "./pod-attempts.js";

const EBS_ZONE_LABEL = "topology.ebs.csi.aws.com/zone";

/** Karpenter lets a node have all the pods that its machine allows, where a managed node group caps them. */
function templateOn(template: NodeSpec, machine: MachineType): NodeSpec {
  const pods = machine.capacity.has("pods") ? { maxPods: amountOf(machine.capacity, "pods") } : {};
  return onMachine({ ...template, kubelet: { ...pods, ...template.kubelet } }, machine);
}

/** The pool's template on each of its machines that a kubelet could start on. If there is none, it throws the cause. */
export function instanceTypesOf(
  template: NodeSpec,
  machines: readonly MachineType[],
  resources: ResourceIndex,
): InstanceType[] {
  const refusals: InputError[] = [];
  const types = machines.flatMap((machine) => {
    try {
      const { capacity, allocatable } = nodeConfig(templateOn(template, machine));
      const amounts = { capacity: resources.amounts(capacity), allocatable: resources.amounts(allocatable) };
      return [{ machine, offerings: machine.offerings, worstPrice: worstPriceOf(machine.offerings), ...amounts }];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refusals.push(error);
      return [];
    }
  });
  if (types.length === 0 && refusals.length > 0) throw refusals[0];
  return types;
}

/** What a machine holds, at the lowest of its prices. */
interface Buy {
  readonly allocatable: Amounts;
  readonly price: number;
}

function bestBuysAmong(types: readonly InstanceType[]): Buy[] {
  const buys = types.map(({ allocatable, offerings }) => ({
    allocatable,
    price: Math.min(...offerings.map(({ price }) => price)),
  }));
  const best: Buy[] = [];
  for (const buy of buys.sort((a, b) => a.price - b.price)) {
    const holdsAsMuch = ({ allocatable }: Buy): boolean =>
      buy.allocatable.every((amount, row) => amount <= (allocatable[row] ?? 0));
    if (!best.some(holdsAsMuch)) best.push(buy);
  }
  return best;
}

/** What every node that one NodePool could launch has in common. Karpenter calls it a NodeClaimTemplate. */
export class NodeClaimTemplate {
  readonly name: string;
  readonly taints: readonly Taint[];
  readonly options: NodeOptions;
  /** Its machines, cheapest first, without those that hold no more than a cheaper one. */
  readonly bestBuys: readonly Buy[];
  /** By resource row, with Infinity for no limit. Empty if it has none at all. */
  readonly limits: Amounts;
  readonly mostNodes: number;
  readonly minValues: readonly NodeRequirement[];
  /** The requests and host ports of the DaemonSets that could run on its nodes. */
  daemonAmounts: Amounts = [];
  daemonPorts: readonly HostPort[] = [];

  constructor(
    readonly pool: PoolSpec,
    readonly settings: NodePoolSpec,
    resources: ResourceIndex,
  ) {
    const types = instanceTypesOf(pool.template, settings.machines, resources);
    const machineKeys = types.flatMap(({ machine }) => [...machine.labels.keys()]);
    const offeringKeys = new Set([ZONE_LABEL, CAPACITY_TYPE_LABEL, ...machineKeys]);
    const { requirements, limits } = settings;
    const resourceLimits = new Map([...limits].filter(([name]) => name !== "nodes"));
    this.name = pool.name;
    this.taints = pool.template.taints;
    this.options = new NodeOptions(
      types,
      offeringKeys,
      requirements.filter(({ key }) => !offeringKeys.has(key)),
    );
    this.bestBuys = bestBuysAmong(types);
    const amounts = resourceLimits.size > 0 ? resources.amounts(resourceLimits) : [];
    this.limits = amounts.map((amount, row) => (limits.has(resources.names[row]) ? amount : Infinity));
    this.mostNodes = limits.has("nodes") ? amountOf(limits, "nodes") : Infinity;
    this.minValues = requirements.filter(({ key, minValues }) => minValues !== undefined && offeringKeys.has(key));
  }

  setDaemons(daemons: readonly SchedulablePod[]): void {
    const own = daemons.filter(
      ({ admitted: { spec } }) =>
        toleratesHardTaints(spec.tolerations, this.taints) &&
        requiredSelectors(spec).some((selector) => this.options.narrow(selector)),
    );
    const amounts: number[] = [];
    for (const { admitted } of own) addAmounts(amounts, admitted.amounts, 1);
    this.daemonAmounts = amounts;
    this.daemonPorts = own.flatMap(({ admitted }) => hostPortsOf(admitted.spec));
  }

  nodeSpecOf(name: string, options: NodeOptions, machine: MachineType, offering: Offering): NodeSpec {
    const { zone, capacityType, price } = offering;
    const base = templateOn(this.pool.template, machine);
    const labels = new Map([...options.otherLabels(), ...base.labels, [CAPACITY_TYPE_LABEL, capacityType]]);
    if (base.preset === "eks") labels.set(EBS_ZONE_LABEL, zone);
    return nodeFromTemplate({ template: { ...base, labels, costPerHour: price }, count: 0 }, name, zone);
  }
}

export function addAmounts(total: number[], amounts: Amounts, sign: 1 | -1): void {
  for (let row = 0; row < amounts.length; row++) total[row] = (total[row] ?? 0) + sign * amounts[row];
}
