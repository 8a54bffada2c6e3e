// Splits a node's memory over time by workload or by pod.

export interface Tenant {
  /** Both with their namespace, unless it is the default. */
  readonly workload: string;
  readonly pod: string;
}

/** What each pod used at one point. Points share `tenants` for as long as the node's pods stay the same. */
export interface PodUse {
  readonly tenants: readonly Tenant[];
  readonly bytes: readonly number[];
}

/** The points from `from` on that have the same pods, and the name that each pod counts under. */
interface Stretch {
  readonly from: number;
  readonly names: readonly string[];
  readonly uses: PodUse["bytes"][];
}

function stretchesOf(track: readonly (PodUse | undefined)[], by: keyof Tenant): Stretch[] {
  const stretches: Stretch[] = [];
  for (const [point, use] of track.entries()) {
    if (use === undefined) continue;
    if (use.tenants !== track[point - 1]?.tenants)
      stretches.push({ from: point, names: use.tenants.map((tenant) => tenant[by]), uses: [] });
    stretches[stretches.length - 1].uses.push(use.bytes);
  }
  return stretches;
}

/** A workload's is the sum of its pods' peaks, which is enough to rank it by. */
function peaksOf(stretches: readonly Stretch[]): Map<string, number> {
  const peaks = new Map<string, number>();
  for (const { names, uses } of stretches) {
    const sums = new Map<string, number>();
    for (const [at, name] of names.entries())
      sums.set(name, (sums.get(name) ?? 0) + uses.reduce((most, use) => Math.max(most, use[at]), 0));
    for (const [name, sum] of sums) if (sum > (peaks.get(name) ?? 0)) peaks.set(name, sum);
  }
  return peaks;
}

/** The bytes at each point of at most `most` workloads or pods: the victims, and then the largest. */
export function splitBy(
  by: keyof Tenant,
  track: readonly (PodUse | undefined)[],
  most: number,
  victims: ReadonlySet<string> | undefined,
): Map<string, Float64Array> {
  const stretches = stretchesOf(track, by);
  const fell = (name: string): number => Number(victims?.has(name) ?? false);
  const ranked = [...peaksOf(stretches)].sort(([a, peakA], [b, peakB]) => fell(b) - fell(a) || peakB - peakA);
  const split = new Map(ranked.slice(0, most).map(([name]) => [name, new Float64Array(track.length)]));
  for (const { from, names, uses } of stretches) {
    for (const [at, name] of names.entries()) {
      const bytes = split.get(name);
      if (bytes) for (let step = 0; step < uses.length; step++) bytes[from + step] += uses[step][at];
    }
  }
  return split;
}
