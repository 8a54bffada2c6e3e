import { type Amounts, CPU, MEMORY } from "../../amounts.js";
import type { NodeTable } from "../snapshot/node-table.js";
import { MAX_SCORE, type Scorer, type Shortlist } from "../subjects.js";

function balance(cpuShare: number, memoryShare: number): number {
  const gap = Math.abs((cpuShare < 1 ? cpuShare : 1) - (memoryShare < 1 ? memoryShare : 1));
  return ((1 - gap / 2) * MAX_SCORE) | 0;
}

/** Full marks where the pod would leave equal shares of CPU and memory requested. */
export class BalanceScorer implements Scorer {
  constructor(
    private readonly table: NodeTable,
    private readonly amounts: Amounts,
  ) {}

  addTo({ size, slots, totals }: Shortlist, weight: number): void {
    const { requested, allocatable } = this.table;
    const cpuMillis = this.amounts[CPU];
    const memoryBytes = this.amounts[MEMORY];
    const cpus = allocatable[CPU];
    const memories = allocatable[MEMORY];
    const takenCpus = requested[CPU];
    const takenMemories = requested[MEMORY];
    for (let index = 0; index < size; index++) {
      const slot = slots[index];
      const cpuShare = (takenCpus[slot] + cpuMillis) / cpus[slot];
      const memoryShare = (takenMemories[slot] + memoryBytes) / memories[slot];
      totals[index] += weight * (cpus[slot] > 0 && memories[slot] > 0 ? balance(cpuShare, memoryShare) : MAX_SCORE);
    }
  }
}
