import type { Labels } from "../../scenario/objects/labels.js";
import { HOSTNAME_LABEL } from "../../scenario/objects/placement.js";
import type { HostPort } from "../../scenario/objects/pod.js";
import { LARGEST_INT32 } from "../../units/quantity.js";
import type { Amounts } from "../amounts.js";
import type { SchedulableNode } from "../scheduling/framework.js";
import type { PodShape } from "./pod-shapes.js";
import type { Place } from "./topology.js";

/** A node that is running, or launched and still starting. */
export class ExistingNode implements Place {
  private readonly domains = new Map<string, readonly string[]>();
  private labelsSeen: Labels | undefined;

  constructor(
    readonly node: SchedulableNode & { readonly capacity: Amounts; readonly requested: Amounts },
    readonly hostPorts: () => readonly HostPort[],
    readonly poolName: string,
    /** A node that is still starting has none. */
    readonly slot: number | undefined,
  ) {}

  domainsOf(label: string): readonly string[] {
    const { labels, name } = this.node;
    if (labels !== this.labelsSeen) this.domains.clear();
    this.labelsSeen = labels;
    const known = this.domains.get(label);
    if (known) return known;
    const value = labels.get(label) ?? (label === HOSTNAME_LABEL ? name : undefined);
    const domains = value === undefined ? [] : [value];
    this.domains.set(label, domains);
    return domains;
  }
}

/** A consolidation may not rely on a node that is still starting. */
function placesOn({ node: { allocatable, requested }, slot }: ExistingNode, amounts: Amounts): number {
  let places = slot === undefined ? 0 : LARGEST_INT32;
  for (let row = 0; row < amounts.length; row++) {
    if (amounts[row] > 0) places = Math.min(places, ((allocatable[row] ?? 0) - (requested[row] ?? 0)) / amounts[row]);
  }
  return Math.max(0, Math.floor(places));
}

/**
 * The nodes at one instant, in the order in which to try them. The trials of one search share it, and with it the
 * finding that most nodes are too full for most pods.
 */
export class ExistingNodes {
  private readonly rowCount: number;
  /** By node, and then by resource row. */
  private readonly free: Float64Array;
  private readonly withRoom = new Map<string, readonly number[]>();
  private readonly places = new Map<string, number>();

  constructor(
    readonly nodes: readonly ExistingNode[],
    rowCount: number,
  ) {
    this.rowCount = rowCount;
    this.free = new Float64Array(nodes.length * rowCount);
    for (const [index, { node }] of nodes.entries()) {
      for (let row = 0; row < rowCount; row++)
        this.free[index * rowCount + row] = (node.allocatable[row] ?? 0) - (node.requested[row] ?? 0);
    }
  }

  /** The indexes of the nodes that have room for one such pod before a simulation adds any. */
  withRoomFor({ amounts, amountsKey }: PodShape): readonly number[] {
    const known = this.withRoom.get(amountsKey);
    if (known) return known;
    const indexes: number[] = [];
    for (let index = 0; index < this.nodes.length; index++)
      if (this.hasRoom(index, amounts, undefined)) indexes.push(index);
    this.withRoom.set(amountsKey, indexes);
    return indexes;
  }

  /** At most this many such pods fit on the running nodes other than this one. */
  placesFor(shape: PodShape, without: ExistingNode): number {
    let places = this.places.get(shape.amountsKey);
    if (places === undefined) {
      places = 0;
      for (const index of this.withRoomFor(shape)) places += placesOn(this.nodes[index], shape.amounts);
      this.places.set(shape.amountsKey, places);
    }
    return places === 0 ? 0 : places - placesOn(without, shape.amounts);
  }

  hasRoom(index: number, amounts: Amounts, added: Amounts | undefined): boolean {
    const { free, rowCount } = this;
    for (let row = 0; row < amounts.length; row++) {
      const taken = added !== undefined && row < added.length ? added[row] : 0;
      if (amounts[row] > 0 && !(row < rowCount && amounts[row] + taken <= free[index * rowCount + row])) return false;
    }
    return true;
  }
}
