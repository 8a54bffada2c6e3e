// Which cores the static CPU manager gives out. Cores are taken to be alike, with no threads or sockets to pack by.

import { sumOf } from "../../units/lists.js";

/** Cores that are numbered in a row. A node may declare more of them than a list could hold. */
type CpuRange = [first: number, last: number];

/** The cores from `first` up that are not pinned, lowest first. */
function unpinnedRanges(first: number, capacityMillis: number, pinned: readonly number[]): CpuRange[] {
  const ends = [...pinned.toSorted((a, b) => a - b), Math.floor(capacityMillis / 1000)];
  return ends
    .map((end, index): CpuRange => [Math.max(first, (ends[index - 1] ?? -1) + 1), end - 1])
    .filter(([from, to]) => from <= to);
}

/** The reserved cores are the lowest of all, and stay in the shared pool. */
function reservedCount(reservedMillis: number): number {
  return Math.ceil(reservedMillis / 1000);
}

/** How many cores may still be pinned. */
export function freeCpuCount(capacityMillis: number, reservedMillis: number, pinned: readonly number[]): number {
  const ranges = unpinnedRanges(reservedCount(reservedMillis), capacityMillis, pinned);
  return sumOf(ranges.map(([first, last]) => last - first + 1));
}

/** The lowest `count` cores that may be pinned. */
export function cpusToPin(
  count: number,
  capacityMillis: number,
  reservedMillis: number,
  pinned: readonly number[],
): number[] {
  const cpus: number[] = [];
  for (const [first, last] of unpinnedRanges(reservedCount(reservedMillis), capacityMillis, pinned))
    for (let cpu = first; cpu <= last && cpus.length < count; cpu++) cpus.push(cpu);
  return cpus;
}

function formatRanges(ranges: readonly CpuRange[]): string {
  return ranges.map(([first, last]) => (first === last ? `${first}` : `${first}-${last}`)).join(",");
}

/** All cores that are nobody's, as the kernel prints them. */
export function sharedCpuset(capacityMillis: number, pinned: readonly number[]): string {
  return formatRanges(unpinnedRanges(0, capacityMillis, pinned));
}

/** A rising list of cores as the kernel prints it, such as `0,3-5`. */
export function formatCpuset(cpus: readonly number[]): string {
  const ranges: CpuRange[] = [];
  for (const cpu of cpus) {
    const range = ranges.at(-1);
    if (range?.[1] === cpu - 1) range[1] = cpu;
    else ranges.push([cpu, cpu]);
  }
  return formatRanges(ranges);
}
