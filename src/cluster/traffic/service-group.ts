import { invariant } from "../../engine/invariant.js";
import type { Queue } from "../../engine/queue.js";
import { BLOCK_TICKS, ValueRange } from "../../scenario/formulas/formula.js";
import { MINUTE_MS, SECOND_MS } from "../../units/duration.js";
import type { TrafficTransitions } from "../store/traffic-transitions.js";
import type { CpuView } from "../store/views.js";
import type { CallGraph, CallNode } from "./call-graph.js";
import {
  type Conditions,
  type Evaluation,
  failureChanceOf,
  isLong,
  NEGLIGIBLE,
  probeFailureChance,
  type Reading,
  type Service,
} from "./service.js";

const SHORTEST_STEP_MS = 100;
/** A request that is not answered by this long after the run's end counts as lost, even with no timeout. */
const HORIZON_MS = MINUTE_MS;
/** The window in which the bounds are asked to rule trouble out grows by this factor while they can, and else shrinks. */
const WINDOW_GROWTH = 4;
/** The approximations are not quite monotonic, so the worst of a window must be this much better than negligible. */
const MARGIN = 10;

export interface GroupContext {
  readonly queue: Queue;
  readonly graph: CallGraph;
  readonly cpu: CpuView;
  readonly transitions: TrafficTransitions;
}

function isSame(a: readonly number[], b: readonly number[] | undefined): boolean {
  return a.length === b?.length && a.every((value, index) => value === b[index]);
}

/** Whether nothing fails with more than this chance, and no queue is long enough to need a history. */
function isHealthy(evaluation: Evaluation, chance: number): boolean {
  return (
    failureChanceOf(evaluation.outcome.attempt) < chance &&
    evaluation.queues.every((queue) => !isLong(queue) && probeFailureChance(queue) < chance)
  );
}

/**
 * Workloads that call one another, at least one with a `serving` block. They are stepped together while a backlog or a
 * retry rate changes. While the bounds show that nothing can fail they are skipped.
 */
export class ServiceGroup {
  /** When the backlogs and lagged amounts were last moved on. */
  private steppedMs: number;
  private reportedMs: number;
  private nextStepMs = -Infinity;
  private isSkipping = false;
  private windowBlocks = 1;
  /** The bounds have failed for the block that ends here, so they are not tried again before. */
  private unboundedUntilMs = -Infinity;
  private sampled: { readonly timeMs: number; readonly evaluations?: Map<CallNode, Evaluation> } | undefined;
  private readonly range = new ValueRange();
  private readonly present: Conditions;

  /** Callees first, as of the last update. */
  readonly services: Service[] = [];

  constructor(
    readonly id: number,
    private readonly context: GroupContext,
  ) {
    const { queue, cpu } = context;
    this.steppedMs = queue.nowMs;
    this.reportedMs = queue.nowMs;
    this.present = {
      attemptsPerSecond: ({ attempts }) => attempts?.heldAt(queue.nowMs) ?? 0,
      supplyOf: (container) => cpu.supplyOf(container),
    };
  }

  /**
   * Brings every service's `current` up to date, and gives the time by which it must be called again. A call before then
   * changes nothing unless an input has changed, so results do not depend on how often the group is woken.
   */
  update(): number {
    const { nowMs } = this.context.queue;
    this.services.sort((a, b) => a.node.order - b.node.order);
    this.sampled = undefined;
    for (const service of this.services) service.sharers = service.node.workload.readyCount;
    const stillUntilMs = this.isSkipping ? this.boundedUntil() : undefined;
    if (stillUntilMs !== undefined) return stillUntilMs;
    let readings = this.read(this.present);
    if (!this.isUnchanged(readings) || nowMs >= this.nextStepMs) {
      if (this.advance()) readings = this.read(this.present);
      this.adopt(this.evaluate(readings, nowMs));
    }
    const skipsUntilMs = this.isAtRest() ? this.boundedUntil() : undefined;
    this.isSkipping = skipsUntilMs !== undefined;
    return skipsUntilMs ?? Math.min(this.nextStepMs, this.inputsConstantUntil(readings));
  }

  /**
   * The service as it is now. That is worked out only when somebody asks while the group is skipped, or after a change
   * that came later in this instant than the group's step, such as an eviction.
   */
  evaluationOf(service: Service): Evaluation | undefined {
    const timeMs = this.context.queue.nowMs;
    if (this.sampled?.timeMs !== timeMs) {
      const readings = this.read(this.present);
      const isCurrent = !this.isSkipping && this.isUnchanged(readings);
      this.sampled = { timeMs, evaluations: isCurrent ? undefined : this.evaluate(readings, timeMs) };
    }
    return this.sampled.evaluations?.get(service.node) ?? service.current;
  }

  reportAnswers(): void {
    const { nowMs } = this.context.queue;
    for (const service of this.services) service.reportAnswers(nowMs - this.reportedMs);
    this.reportedMs = nowMs;
  }

  private read(conditions: Conditions): Reading[] {
    return this.services.map((service) => service.read(conditions));
  }

  private isUnchanged(readings: readonly Reading[]): boolean {
    return readings.every(({ inputs }, index) => isSame(inputs, this.services[index].current?.inputs));
  }

  /** Callees come first, since a caller's outcome depends on theirs. */
  private evaluate(readings: readonly Reading[], timeMs: number): Map<CallNode, Evaluation> {
    const { endMs, tickMs } = this.context.queue;
    const horizonSeconds = (HORIZON_MS + Math.max(0, endMs - Math.floor(timeMs / tickMs) * tickMs)) / SECOND_MS;
    const evaluations = new Map<CallNode, Evaluation>();
    const outcomeOf = (callee: CallNode): Evaluation["outcome"] => {
      const evaluation = evaluations.get(callee);
      invariant(evaluation, "a callee is evaluated before its callers");
      return evaluation.outcome;
    };
    for (const [index, service] of this.services.entries())
      evaluations.set(service.node, service.evaluate(readings[index], outcomeOf, horizonSeconds));
    return evaluations;
  }

  /** Returns whether any backlog may have moved. New traffic reaches the kernel later in this instant, and wakes the group. */
  private advance(): boolean {
    const { queue, graph, transitions } = this.context;
    const elapsedMs = queue.nowMs - this.steppedMs;
    if (elapsedMs === 0) return false;
    let hasMoved = false;
    this.reportAnswers();
    for (const service of this.services) {
      hasMoved ||= service.hasHistory;
      if (service.advance(elapsedMs, transitions)) graph.setFeedback(service.node, service);
      hasMoved ||= service.hasHistory;
    }
    this.steppedMs = queue.nowMs;
    return hasMoved;
  }

  private adopt(evaluations: ReadonlyMap<CallNode, Evaluation>): void {
    const { queue } = this.context;
    this.nextStepMs = queue.tickFrom(queue.nowMs + 1);
    for (const service of this.services) {
      const stepMs = service.adopt(evaluations.get(service.node) as Evaluation);
      this.nextStepMs = Math.min(this.nextStepMs, queue.nowMs + Math.max(SHORTEST_STEP_MS, Math.round(stepMs)));
    }
  }

  private inputsConstantUntil(readings: readonly Reading[]): number {
    const { nowMs } = this.context.queue;
    let untilMs = Math.min(...readings.map((reading) => reading.untilMs));
    for (const { node } of this.services) untilMs = Math.min(untilMs, node.attempts?.nextCorner(nowMs) ?? Infinity);
    return untilMs;
  }

  /** The end of a window in which nothing can fail unless a pod or a series changes, if the bounds find one. */
  private boundedUntil(): number | undefined {
    const { nowMs, tickMs } = this.context.queue;
    const blockMs = BLOCK_TICKS * tickMs;
    if (nowMs < this.unboundedUntilMs) return undefined;
    if (nowMs % (WINDOW_GROWTH * this.windowBlocks * blockMs) === 0 && this.isSkipping)
      this.windowBlocks *= WINDOW_GROWTH;
    for (; ; this.windowBlocks /= WINDOW_GROWTH) {
      const lengthMs = this.windowBlocks * blockMs;
      const fromMs = Math.floor(nowMs / lengthMs) * lengthMs;
      if (this.isHealthyThroughout(fromMs, lengthMs)) return fromMs + lengthMs;
      if (this.windowBlocks > 1) continue;
      this.unboundedUntilMs = fromMs + lengthMs;
      return undefined;
    }
  }

  /** Whether nothing fails, and nothing needs to be followed from tick to tick. */
  private isAtRest(): boolean {
    return this.services.every(
      ({ answers, hasHistory, current }) => !answers && !hasHistory && current && isHealthy(current, NEGLIGIBLE),
    );
  }

  /** The most CPU over the fewest requests gives both the highest utilization and the longest request. */
  private isHealthyThroughout(fromMs: number, lengthMs: number): boolean {
    let isBounded = true;
    const readings = this.read({
      attemptsPerSecond: ({ attempts, workload }) => {
        if (attempts === undefined || workload.spec.serving === undefined) return 0;
        const fewest = attempts.lowerBound(fromMs, lengthMs, this.range);
        if (fewest === 0 && attempts.upperBound(fromMs, lengthMs, this.range) > 0) isBounded = false;
        return fewest;
      },
      supplyOf: (container) => {
        const supply = this.context.cpu.worstSupplyOf(container, fromMs, lengthMs);
        if (!(supply.requestCores + supply.otherCores < supply.availableCores)) isBounded = false;
        return supply;
      },
    });
    if (!isBounded) return false;
    return [...this.evaluate(readings, fromMs + lengthMs).values()].every((each) =>
      isHealthy(each, NEGLIGIBLE / MARGIN),
    );
  }
}
