import type { Workload } from "../../cluster/store/objects.js";
import { Phase } from "../../engine/queue.js";
import { Timer } from "../../engine/timer.js";
import { sumOf } from "../../units/lists.js";
import type { World } from "../world.js";
import type { Cause, Diagnosis, ServedFractions } from "./diagnosis.js";

/** A stretch of time in which one workload lost availability for one cause, or lost none. */
interface Stretch {
  readonly fromMs: number;
  /** All that the workload had lost before. */
  readonly lostBefore: number;
  readonly cause: Cause | undefined;
}

/** A stretch with a loss, as plain data, so that another run can be held against it. */
export interface LossSpan {
  readonly fromMs: number;
  readonly toMs: number;
  readonly constraint: string;
  /** The index in the plan of the workload that itself fell short. */
  readonly culprit?: number;
}

/** Attributes the lost availability of the workloads that expectations ask about to its causes. */
export class LossHistory {
  private readonly stretches = new Map<Workload, Stretch[]>();
  private earlier: ServedFractions | undefined;
  /** The watched workloads that are losing now, each with the workload that itself falls short. */
  private readonly losing = new Map<Workload, Workload | undefined>();

  constructor(
    private readonly world: World,
    private readonly diagnosis: Diagnosis,
  ) {
    world.serving.served.on(({ workload }) => this.attribute(workload));
    // An event can change a loss's cause and leave its size, as when a probe kills a replica that was not Ready.
    const changed = new Set<Workload | undefined>();
    const timer = new Timer(world.cluster.queue, Phase.observation, () => {
      for (const [workload, culprit] of this.losing)
        if (changed.has(workload) || changed.has(culprit)) this.attribute(workload);
      changed.clear();
    });
    world.cluster.signals.event.on(({ workload }) => {
      if (workload === undefined || this.losing.size === 0) return;
      changed.add(workload);
      timer.soon();
    });
  }

  private attribute(workload: Workload): void {
    const stretches = this.stretches.get(workload);
    if (stretches === undefined) return;
    const { cluster, serving } = this.world;
    const isLosing = serving.recordOf(workload).servedFraction < 1;
    const cause = isLosing ? this.diagnosis.ofService(workload, this.earlier) : undefined;
    if (isLosing) this.losing.set(workload, cause?.culprit);
    else this.losing.delete(workload);
    const last = stretches.at(-1);
    const fromMs = Math.max(0, cluster.queue.nowMs);
    if (last?.fromMs === fromMs) stretches.pop();
    else if (last && last.cause?.constraint === cause?.constraint && last.cause?.culprit === cause?.culprit) return;
    stretches.push({ fromMs, lostBefore: this.lostBy(workload), cause });
  }

  /** It attributes the losses that begin or change from now on. */
  watch(workload: Workload): void {
    this.stretches.set(workload, []);
  }

  /** From now on, among causes that act together, the one whose loss has grown the most is named. */
  discountPresentLosses(): void {
    const { cluster, serving } = this.world;
    const existing = [...cluster.workloads.values()].filter(({ exists }) => exists);
    this.earlier = new Map(
      existing.map((each) => {
        const { servedFraction, ownFraction } = serving.recordOf(each);
        return [each, { served: servedFraction, own: ownFraction }];
      }),
    );
  }

  spansOf(workload: Workload): LossSpan[] {
    const stretches = this.stretches.get(workload) ?? [];
    return stretches.flatMap(({ fromMs, cause }, index) => {
      const toMs = stretches[index + 1]?.fromMs ?? this.world.cluster.queue.nowMs;
      return cause ? { fromMs, toMs, constraint: cause.constraint, culprit: cause.culprit?.id } : [];
    });
  }

  private lostBy(workload: Workload): number {
    return this.world.serving.recordOf(workload).availability.at(this.world.cluster.queue.nowMs).lost;
  }

  /**
   * The constraint that lost the most between two times, told by its costliest stretch. A cause does not count for the
   * time in which `ignored` has it too.
   */
  mainCause(workload: Workload, fromMs: number, toMs: number, ignored: readonly LossSpan[] = []): Cause | undefined {
    const stretches = this.stretches.get(workload) ?? [];
    const now = { fromMs: this.world.cluster.queue.nowMs, lostBefore: this.lostBy(workload) };
    const byConstraint = new Map<string, { total: number; most: number; cause: Cause }>();
    for (const [index, { fromMs: startMs, lostBefore, cause }] of stretches.entries()) {
      const next = stretches[index + 1] ?? now;
      const [firstMs, lastMs] = [Math.max(fromMs, startMs), Math.min(toMs, next.fromMs)];
      if (cause === undefined || lastMs <= firstMs) continue;
      const ignoredMs = ignored
        .filter(({ constraint, culprit }) => constraint === cause.constraint && culprit === cause.culprit?.id)
        .map((span) => Math.max(0, Math.min(lastMs, span.toMs) - Math.max(firstMs, span.fromMs)));
      const lost = ((next.lostBefore - lostBefore) * (lastMs - firstMs - sumOf(ignoredMs))) / (next.fromMs - startMs);
      const earlier = byConstraint.get(cause.constraint) ?? { total: 0, most: 0, cause };
      const costliest = lost > earlier.most ? { most: lost, cause } : earlier;
      byConstraint.set(cause.constraint, { ...costliest, total: earlier.total + lost });
    }
    return [...byConstraint.values()].filter(({ total }) => total > 0).sort((a, b) => b.total - a.total)[0]?.cause;
  }
}
