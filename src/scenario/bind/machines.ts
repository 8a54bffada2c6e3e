import { fail, type Span } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import { suggest } from "../../diagnostics/suggest.js";
import { type Quantity, toUnits, ZERO_QUANTITY } from "../../units/quantity.js";
import type { Action } from "../actions.js";
import { ASSUMED_SPOT_SHARE, PRICE_LISTS, shippedMachines } from "../machines/shipped.js";
import {
  ARCH_LABEL,
  type CapacityType,
  CLOUDS,
  type Cloud,
  capacityTypeOf,
  type MachineTable,
  type MachineType,
  machineNameOf,
  priceOf,
} from "../objects/machine.js";
import type { NodeSpec, PoolSpec } from "../objects/node.js";
import { NODE_CLASS_CLOUDS, type NodePoolSpec } from "../objects/node-pool.js";
import { zoneOf } from "../objects/placement.js";
import type { UnmodelledFeature } from "../objects/unmodelled.js";

const OWN_TABLE = 'machines "prices.csv"';
const MOST_OFFERINGS_NAMED = 8;

function priceFor({ labels }: NodeSpec, machine: MachineType): number | undefined {
  return priceOf(machine, zoneOf(labels) ?? "", capacityTypeOf(labels));
}

function isAsLargeAs({ labels, capacity }: NodeSpec, machine: MachineType): boolean {
  const hasEnough = ([name, amount]: [string, Quantity]): boolean =>
    !/^(cpu|memory)$|\/gpu$/.test(name) || toUnits(machine.capacity.get(name) ?? ZERO_QUANTITY) >= toUnits(amount);
  return (labels.get(ARCH_LABEL) ?? "amd64") === machine.labels.get(ARCH_LABEL) && [...capacity].every(hasEnough);
}

/** The machines of one scenario: its own table or else the shipped one, which is built only if it is needed. */
export class Machines {
  private byName: ReadonlyMap<string, MachineType> | undefined;
  /** The clouds whose shipped prices were used, and whether those for spot were. */
  private readonly pricedClouds = new Map<Cloud, boolean>();
  /** A node of each machine that has no price. */
  private readonly unpriced = new Map<string, NodeSpec>();
  /** For each other machine that the table lacks, the one whose price it pays. */
  private readonly standIns = new Map<string, string>();

  constructor(
    readonly table: MachineTable | undefined,
    private readonly currency: string,
    private readonly report: Report,
  ) {}

  get types(): MachineType[] {
    return [...this.index().values()];
  }

  /** As messages name it. */
  get source(): string {
    return this.table?.file ?? "the shipped table";
  }

  private get isInDollars(): boolean {
    return /^(USD|(US)?\$|)$/i.test(this.currency);
  }

  find(name: string, span: Span): MachineType {
    const message = `There is no machine "${name}" in ${this.source}.`;
    return this.index().get(name) ?? fail("unknown-name", message, span, this.adviceOn(name, this.index().keys()));
  }

  /** The name may be a typing mistake, or that of a real machine which the table lacks. */
  adviceOn(name: string, known: Iterable<string>): string {
    const remedy = this.table ? "add a row for it." : `give a table of your own: ${OWN_TABLE}`;
    return `${suggest(name, known) ?? ""} If it is right, ${remedy}`.trim();
  }

  /** Whether the table's prices can stand beside the scenario's own costs without being asked for. */
  suits(pools: readonly PoolSpec[]): boolean {
    return this.table !== undefined || (this.isInDollars && !pools.some(({ template }) => template.hasOwnCost));
  }

  /** What costs are in. Nothing is converted, so shipped prices keep their dollars whatever the scenario says. */
  currencyOf(pools: readonly PoolSpec[]): string {
    if (this.pricedClouds.size === 0 || this.isInDollars) return this.currency;
    const hasOwnCost = pools.some(({ template, members }) => [template, ...members].some((node) => node.hasOwnCost));
    return hasOwnCost ? `${this.currency}+USD` : "USD";
  }

  notePriceUsed({ cloud }: MachineType, capacityType: CapacityType, span: Span): void {
    if (cloud === undefined) return;
    if (this.pricedClouds.size === 0 && !this.isInDollars) {
      const message = `The shipped prices are in US dollars, but the scenario's currency is ${this.currency}.`;
      this.report.warn("doubtful-price", message, span, `Give your own prices: ${OWN_TABLE}`);
    }
    this.pricedClouds.set(cloud, this.pricedClouds.get(cloud) || capacityType === "spot");
  }

  /** Gives each node with no `cost` its machine's price. With `readsLabels`, a label is enough to name the machine. */
  priced(pool: PoolSpec, readsLabels: boolean): PoolSpec {
    const { template, members, zones, karpenter } = pool;
    const byLabel = readsLabels || karpenter !== undefined;
    const priced = (node: NodeSpec, nodeZones: readonly string[]): NodeSpec => {
      const machine = node.hasOwnCost
        ? undefined
        : (node.machine ?? (byLabel ? this.machineOf(node, karpenter) : undefined));
      return machine ? this.pricedAs(machine, node, nodeZones) : node;
    };
    return {
      ...pool,
      template: karpenter ? template : priced(template, zones),
      members: members.map((member) => priced(member, [])),
    };
  }

  /** Sentences for the summary. */
  assumptions(): string[] {
    const prices = [...this.pricedClouds].flatMap(([cloud, hasSpot]) => [
      `Prices are ${PRICE_LISTS[cloud]}, in US dollars. For your own, add: ${OWN_TABLE}`,
      ...(hasSpot && cloud !== "gke" ? [`Spot is taken to cost ${100 * ASSUMED_SPOT_SHARE}% of on-demand.`] : []),
    ]);
    if (prices.length === 0 && this.table === undefined) return [];
    const names = someOf(new Set(this.unpriced.keys()), MOST_OFFERINGS_NAMED);
    const pairs = new Set([...this.standIns].map(([name, standIn]) => `${name} as ${standIn}`));
    return [
      ...prices,
      ...(this.unpriced.size > 0
        ? [`The cost leaves out the nodes of type ${names}, for which ${this.source} has no price.`]
        : []),
      ...(pairs.size > 0
        ? [
            `What ${this.source} lacks is priced as the cheapest machine of its size: ${someOf(pairs, MOST_OFFERINGS_NAMED)}.`,
          ]
        : []),
    ];
  }

  /** The prices that are missing, so that no expectation of the cost passes without them. */
  unmodelled(): UnmodelledFeature[] {
    return [...this.unpriced].map(([machine, { name, span }]) => {
      const message = `The price of ${machine} is not in ${this.source}.`;
      return { feature: "price", kind: "Node", namespace: "default", name, file: span.file, message };
    });
  }

  private machineOf(node: NodeSpec, karpenter: NodePoolSpec | undefined): MachineType | undefined {
    const name = machineNameOf(node.labels);
    if (name === undefined) return undefined;
    const machine = this.index().get(name);
    if (machine && priceFor(node, machine) !== undefined) return machine;
    const standIn = karpenter && this.standInFor(node, karpenter);
    if (standIn) this.standIns.set(name, standIn.name);
    else this.unpriced.set(name, node);
    return standIn;
  }

  /** Karpenter would never replace a node that cost nothing, so one of its own needs some price. */
  private standInFor(node: NodeSpec, { nodeClass }: NodePoolSpec): MachineType | undefined {
    const cloud = NODE_CLASS_CLOUDS.get(nodeClass?.kind ?? "") ?? CLOUDS[0];
    const priced = this.types
      .filter((machine) => (machine.cloud ?? cloud) === cloud && isAsLargeAs(node, machine))
      .map((machine) => ({ machine, price: priceFor(node, machine) ?? Infinity }));
    return priced.filter(({ price }) => price < Infinity).sort((a, b) => a.price - b.price)[0]?.machine;
  }

  private pricedAs(machine: MachineType, node: NodeSpec, zones: readonly string[]): NodeSpec {
    const capacityType = capacityTypeOf(node.labels);
    const prices = (zones.length > 0 ? zones : [zoneOf(node.labels) ?? ""]).map((zone) => {
      const price = priceOf(machine, zone, capacityType);
      if (price !== undefined) return price;
      const sold = machine.offerings.map((each) => `${each.capacityType}${each.zone && ` in ${each.zone}`}`);
      const message = `In ${this.source}, ${machine.name} has no ${capacityType} price${zone && ` for zone "${zone}"`}.`;
      const suggestion = `It has: ${sold.slice(0, MOST_OFFERINGS_NAMED).join(", ")}. Add a row, or give a cost.`;
      return fail("missing", message, node.span, suggestion);
    });
    this.notePriceUsed(machine, capacityType, node.span);
    return { ...node, pricedAs: machine, costPerHour: prices[0] };
  }

  private index(): ReadonlyMap<string, MachineType> {
    this.byName ??= new Map((this.table?.types ?? shippedMachines()).map((type) => [type.name, type]));
    return this.byName;
  }
}

function hasSpot({ template, members, karpenter }: PoolSpec): boolean {
  if (karpenter === undefined) return [template, ...members].some(({ labels }) => capacityTypeOf(labels) === "spot");
  return karpenter.machines.some(({ offerings }) => offerings.some(({ capacityType }) => capacityType === "spot"));
}

/** Says so if spot nodes are paid for at their price and never lost. */
export function spotAssumptions(pools: readonly PoolSpec[], actions: readonly Action[]): string[] {
  const safe = pools.find((pool) => pool.interruptions === undefined && hasSpot(pool));
  if (safe === undefined || actions.some(({ type }) => type === "reclaim")) return [];
  const name = /^[\w./-]+$/.test(safe.name) ? safe.name : JSON.stringify(safe.name);
  return [`No spot node is taken to be reclaimed. To try it, add: patch node ${name} { interruptions rate=5% }`];
}
