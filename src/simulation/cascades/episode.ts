import type { Container, Workload } from "../../cluster/store/objects.js";
import { availabilityOf, type LossTotals } from "../../cluster/traffic/availability.js";
import { roundOff } from "../../engine/integral.js";
import { compareText } from "../../units/order.js";
import type { Cascade, Mechanism, MechanismKind } from "../summary.js";
import type { World } from "../world.js";

/** The mechanisms by which trouble makes more trouble. An episode without one is no cascade. */
const FEEDBACK: readonly MechanismKind[] = ["liveness-probe", "readiness-probe", "slow-start", "retries", "backlog"];

/**
 * A step's key begins with its kind. The steps of one instant are told in this order, causes first, because the order
 * in which they are found depends on how much of the run is skipped.
 */
const KINDS = "trigger overload start NotReady Killing survivors none retries backlog spread end".split(" ");

function inOrderOfTelling([aKey, a]: readonly [string, Step], [bKey, b]: readonly [string, Step]): number {
  const rankOf = (key: string): number => KINDS.indexOf(key.split(" ")[0]);
  return a.timeMs - b.timeMs || rankOf(aKey) - rankOf(bKey) || compareText(aKey, bKey);
}

/** The first time that something happened. Its text is made at the end, so that it can say how far it went. */
export interface Step {
  readonly timeMs: number;
  readonly text: (seen: Seen) => string;
  /** What it did to keep the cascade going. */
  readonly effect?: (seen: Seen) => string;
}

/** How often a step happened, and its largest figure. */
export interface Seen {
  count: number;
  most: number;
}

/** One stretch of trouble among workloads that are linked by calls. */
export class Episode {
  /** Set while no workload is in trouble. */
  calmSinceMs: number | undefined;
  /** When what set it off was over, and a sentence that says so. It is asked only of an episode that is reported. */
  triggerEnd: ((untilMs: number) => Step | undefined) | undefined;
  private readonly steps = new Map<string, Step & Seen>();
  private readonly mechanisms = new Map<string, Mechanism>();
  private readonly totalsBefore: readonly LossTotals[];
  private totalsAfter: readonly LossTotals[] = [];

  constructor(
    private readonly world: World,
    private readonly workloads: readonly Workload[],
    readonly fromMs: number,
  ) {
    this.totalsBefore = this.totals();
  }

  get isCascade(): boolean {
    return [...this.mechanisms.values()].some(({ kind }) => FEEDBACK.includes(kind));
  }

  /** Grows with each new step or mechanism. */
  get size(): number {
    return this.steps.size + this.mechanisms.size;
  }

  /** Only the first step with a key is made. Later ones add to its count and its largest figure. */
  note(key: string, figure: number, make: () => Step): void {
    const step = this.steps.get(key) ?? { ...make(), count: 0, most: figure };
    step.count++;
    step.most = Math.max(step.most, figure);
    this.steps.set(key, step);
  }

  has(key: string): boolean {
    return this.steps.has(key);
  }

  blame(kind: MechanismKind, { spec, key }: Workload, container?: Container, requestsPerSecond?: number): void {
    const id = `${kind} ${key}`;
    if (this.mechanisms.has(id)) return;
    const names = { namespace: spec.namespace, workload: spec.name, container: container?.spec.name ?? "" };
    this.mechanisms.set(id, { kind, ...names, replicaCapacity: requestsPerSecond ?? null });
  }

  calm(): void {
    this.calmSinceMs = this.world.cluster.queue.nowMs;
    this.totalsAfter = this.totals();
  }

  conclude(): Cascade {
    const { calmSinceMs, workloads } = this;
    const after = calmSinceMs === undefined ? this.totals() : this.totalsAfter;
    const availabilities = after.map(({ total, lost }, index) => {
      const before = this.totalsBefore[index];
      return roundOff(availabilityOf({ total: total - before.total, lost: lost - before.lost }));
    });
    const availability = Math.min(...availabilities);
    const { namespace, name } = workloads[availabilities.indexOf(availability)].spec;
    const end = this.triggerEnd?.(calmSinceMs ?? this.world.cluster.queue.nowMs);
    if (end) this.note("end", 0, () => end);
    const steps = [...this.steps].sort(inOrderOfTelling).map(([, step]) => step);
    return {
      fromSeconds: steps[0].timeMs / 1000,
      toSeconds: calmSinceMs === undefined ? null : calmSinceMs / 1000,
      namespace,
      workload: name,
      availability,
      steps: steps.map((step) => ({ timeSeconds: step.timeMs / 1000, text: step.text(step) })),
      keptGoingBy: steps.flatMap((step) => step.effect?.(step) ?? []),
      mechanisms: [...this.mechanisms.values()],
    };
  }

  private totals(): LossTotals[] {
    const { serving, cluster } = this.world;
    return this.workloads.map((workload) => serving.recordOf(workload).availability.at(cluster.queue.nowMs));
  }
}
