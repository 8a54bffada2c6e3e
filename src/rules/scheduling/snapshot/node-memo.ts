import type { SchedulableNode } from "../subjects.js";
import type { NodeTable } from "./node-table.js";

const UNKNOWN = -1;

/** A whole number, 0 or more, that depends only on a node's name, labels, taints and cordon. */
export class NodeMemo {
  private readonly values: Int32Array;

  constructor(
    private readonly table: NodeTable,
    private readonly compute: (node: SchedulableNode) => number,
  ) {
    this.values = new Int32Array(table.capacity).fill(UNKNOWN);
  }

  at(slot: number): number {
    if (this.values[slot] === UNKNOWN) this.values[slot] = this.compute(this.table.nodes[slot]);
    return this.values[slot];
  }

  forget(slot: number): void {
    this.values[slot] = UNKNOWN;
  }
}
