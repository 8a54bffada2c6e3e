export const UNKNOWN = -1;

const REMEMBERED_CHANGES = 1024;

/** The slots that changed lately. A change costs the same however many memos there are. */
export class ChangeLog {
  count = 0;
  readonly slots = new Int32Array(REMEMBERED_CHANGES);

  add(slot: number): void {
    this.slots[this.count++ % REMEMBERED_CHANGES] = slot;
  }
}

/** A whole number, 0 or more, for each node, worked out when first asked for and again after the node changes. */
export class NodeMemo {
  private readonly values: Int32Array;
  private changesSeen: number;

  constructor(
    capacity: number,
    private readonly changes: ChangeLog,
    private readonly compute: (slot: number) => number,
  ) {
    this.values = new Int32Array(capacity).fill(UNKNOWN);
    this.changesSeen = changes.count;
  }

  at(slot: number): number {
    if (this.changesSeen !== this.changes.count) this.known();
    if (this.values[slot] === UNKNOWN) this.values[slot] = this.compute(slot);
    return this.values[slot];
  }

  /** By slot, for a loop that calls `at` only where it finds `UNKNOWN`. */
  known(): Int32Array {
    const { count, slots } = this.changes;
    if (count - this.changesSeen > REMEMBERED_CHANGES) this.values.fill(UNKNOWN);
    else for (let at = this.changesSeen; at < count; at++) this.values[slots[at % REMEMBERED_CHANGES]] = UNKNOWN;
    this.changesSeen = count;
    return this.values;
  }
}
