import { CFS_PERIOD_MS } from "./cgroups.js";

/** systemd's default, with which the daemons compete against `kubepods`. */
export const SYSTEM_WEIGHT = 100;

/** A cgroup that wants CPU. */
export interface Claimant {
  readonly weight: number;
  /** No more than its quota, and for a group than its members want. */
  readonly wantedMillis: number;
  readonly members: readonly Claimant[];
  grantedMillis: number;
}

export function claimant(weight: number, wantedMillis: number): Claimant {
  return { weight, wantedMillis, members: [], grantedMillis: 0 };
}

export function claimantGroup(weight: number, members: readonly Claimant[], quotaMillis: number = Infinity): Claimant {
  const wantedMillis = members.reduce((sum, member) => sum + member.wantedMillis, 0);
  return { weight, wantedMillis: Math.min(wantedMillis, quotaMillis), members, grantedMillis: 0 };
}

/** Siblings share their parent's time by weight, and what one cannot use goes to the rest. */
export function shareCpu(siblings: readonly Claimant[], availableMillis: number): void {
  let leftMillis = availableMillis;
  let leftWeight = siblings.reduce((sum, { weight }) => sum + weight, 0);
  const fits = siblings.reduce((sum, { wantedMillis }) => sum + wantedMillis, 0) <= availableMillis;
  for (const each of fits
    ? siblings
    : siblings.toSorted((a, b) => a.wantedMillis / a.weight - b.wantedMillis / b.weight)) {
    each.grantedMillis = fits
      ? each.wantedMillis
      : Math.min(each.wantedMillis, (leftMillis * each.weight) / leftWeight);
    leftMillis -= each.grantedMillis;
    leftWeight -= each.weight;
    if (each.members.length > 0) shareCpu(each.members, each.grantedMillis);
  }
}

export interface BurstOutcome {
  readonly durationMs: number;
  readonly activePeriods: number;
  readonly throttledPeriods: number;
}

/** Work that starts on a period's boundary and runs at `speedMillis` whenever the quota lets it. Unused quota is lost. */
export function runBurst(workMs: number, speedMillis: number, quotaMillis: number): BurstOutcome {
  const cores = speedMillis / 1000;
  if (quotaMillis >= speedMillis) {
    return {
      durationMs: workMs / cores,
      activePeriods: Math.ceil(workMs / cores / CFS_PERIOD_MS),
      throttledPeriods: 0,
    };
  }
  const quotaMs = (quotaMillis * CFS_PERIOD_MS) / 1000;
  const throttledPeriods = Math.ceil(workMs / quotaMs - 1e-9) - 1;
  const durationMs = throttledPeriods * CFS_PERIOD_MS + (workMs - throttledPeriods * quotaMs) / cores;
  return { durationMs, activePeriods: throttledPeriods + 1, throttledPeriods };
}
