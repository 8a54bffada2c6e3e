import type { Node, Pod, Workload } from "../../cluster/store/objects.js";
import { Phase } from "../../engine/queue.js";
import { Timer } from "../../engine/timer.js";
import type { Expectation, Term } from "../../scenario/expectations/expectation.js";
import type { QueryName } from "../../scenario/expectations/queries.js";
import { LocalClock } from "../../units/calendar.js";
import { formatDuration } from "../../units/duration.js";
import type { Cause } from "../verdict/diagnosis.js";
import type { FailureCauses } from "../verdict/failure-causes.js";
import { Observation, type World } from "../world.js";
import { Assertion } from "./assertion.js";
import type { QueryScope } from "./query-scope.js";
import { StartWatch } from "./start-watch.js";

/** What the run showed of one expectation. */
export interface CheckOutcome {
  readonly expectation: Expectation;
  readonly scopes: readonly QueryScope[];
  readonly holds: boolean;
  readonly found: string;
  readonly cause?: Cause;
}

const FEWEST_SKIPPED_TICKS = 2;

/** One assertion, checked at one instant or throughout a span. */
class ExpectationCheck {
  readonly assertion: Assertion;
  /** What was found at the last check, which for a failure is the first that failed. */
  found = "";
  failedMs: number | undefined;
  cause: Cause | undefined;
  /** For `always`: the starts of the workloads that it names. */
  readonly starts: readonly StartWatch[];
  private readonly timer: Timer;
  /** How many ticks the next check tries to skip. It doubles while bounds allow that, and halves while they do not. */
  private skipTicks = FEWEST_SKIPPED_TICKS;

  constructor(
    private readonly expectation: Expectation,
    term: Term,
    private readonly world: World,
    private readonly causes: FailureCauses,
    startOf: (workload: Workload) => StartWatch,
  ) {
    this.assertion = new Assertion(term, world, causes.diagnosis);
    const { scopes } = this.assertion;
    for (const scope of scopes) causes.watch(scope);
    const named = scopes.flatMap(({ query, workloads }) => (query.subject?.workloads.length === 1 ? workloads : []));
    this.starts = expectation.waitsForReady ? named.map(startOf) : [];
    for (const { ended } of this.starts) ended.on(() => this.wake());
    this.timer = new Timer(world.cluster.queue, Phase.observation, () => this.check(), Observation.expectations);
    this.timer.set(expectation.fromMs);
  }

  /** Schedules a check, because an object that the assertion reads has changed. */
  wake(): void {
    const { fromMs, toMs } = this.expectation;
    const { nowMs } = this.world.cluster.queue;
    if (this.failedMs === undefined && nowMs >= fromMs && nowMs <= toMs) this.timer.soon();
  }

  private check(): void {
    const { nowMs } = this.world.cluster.queue;
    const { toMs, assertions } = this.expectation;
    // A start that outlasts the run is forgiven no longer.
    const isForgiven = this.starts.some((start) => start.isStarting && (nowMs < toMs || !start.hasBeenReady));
    const hasFailed = !isForgiven && !this.assertion.holds();
    if (hasFailed) {
      this.failedMs = nowMs;
      this.cause = this.causes.of(this.assertion.misses());
    }
    if (hasFailed || nowMs === toMs) this.found = this.assertion.found(assertions.length > 1);
    else if (isForgiven || !this.assertion.isContinuous) this.timer.set(toMs);
    else this.timer.set(Math.min(toMs, this.skipUntilMs() ?? this.nextCornerMs()));
  }

  private skipUntilMs(): number | undefined {
    const { nowMs, tickMs } = this.world.cluster.queue;
    const fromMs = Math.floor(nowMs / tickMs) * tickMs;
    const lengthMs = this.skipTicks * tickMs;
    const canSkip = this.world.skipsTicks && this.assertion.mustHold(fromMs, lengthMs);
    if (!canSkip) this.skipTicks = Math.max(FEWEST_SKIPPED_TICKS, this.skipTicks / 2);
    else if (fromMs + lengthMs < this.expectation.toMs) this.skipTicks *= 2;
    return canSkip ? fromMs + lengthMs : undefined;
  }

  private nextCornerMs(): number {
    const { cluster, kernel } = this.world;
    let nextMs = cluster.queue.tickFrom(cluster.queue.nowMs + 1);
    for (const scope of this.assertion.scopes) {
      const { name, node } = scope.query;
      const pods: Iterable<Pod> = node
        ? scope.nodes.flatMap((each) => [...each.pods])
        : name === "usage" || name === "evictionRank"
          ? scope.livePods
          : [];
      for (const pod of pods) nextMs = Math.min(nextMs, kernel.nextCorner(pod));
    }
    return nextMs;
  }
}

/** Checks the expectations. A span is checked when its own subject changes, so no other workload can move a verdict. */
export class ExpectationChecker {
  private readonly checks: readonly (readonly ExpectationCheck[])[];
  private readonly byWorkload = new Map<Workload, ExpectationCheck[]>();
  private readonly clusterChecks: ExpectationCheck[] = [];

  private readonly starts = new Map<Workload, StartWatch>();

  constructor(
    private readonly world: World,
    private readonly causes: FailureCauses,
  ) {
    const { plan, signals } = world.cluster;
    const startOf = (workload: Workload): StartWatch => this.startOf(workload);
    this.checks = plan.expectations.map((expectation) =>
      expectation.assertions.map((term) => new ExpectationCheck(expectation, term, world, causes, startOf)),
    );
    for (const [index, { fromMs, toMs }] of plan.expectations.entries()) {
      if (fromMs < toMs) for (const check of this.checks[index]) this.file(check);
    }
    if (this.byWorkload.size + this.clusterChecks.length === 0) return;
    const { podCreated, podBound, podStatusChanged, podReadyChanged, podStopping, podEnded } = signals;
    for (const signal of [podCreated, podBound, podStatusChanged, podReadyChanged, podStopping, podEnded])
      signal.on((pod) => this.wake(pod.workload, pod.node));
    for (const signal of [signals.containerStarted, signals.containerStopped])
      signal.on(({ pod }) => this.wake(pod.workload, pod.node));
    for (const signal of [signals.nodeAdded, signals.nodeChanged, signals.nodeRemoved])
      signal.on((node) => this.wake(undefined, node));
    for (const signal of [signals.workloadChanged, world.loads.changed])
      signal.on((workload) => this.wake(workload, undefined));
    signals.event.on(({ workload, node }) => this.wake(workload, node));
    if (this.starts.size > 0) this.followStarts();
    this.followBounds();
  }

  /** A query's bounds last until its workload's series, or the fraction that it serves, change. */
  private followBounds(): void {
    const { kernel, serving } = this.world;
    const wakeReadersOf = (workload: Workload, names: readonly QueryName[]): void => {
      for (const check of this.byWorkload.get(workload) ?? [])
        if (check.assertion.scopes.some(({ query }) => names.includes(query.name))) check.wake();
    };
    kernel.podChanged.on(({ workload }) => wakeReadersOf(workload, ["usage"]));
    const lastServed = new Map<Workload, { readonly fraction: number; readonly isDown: boolean }>();
    serving.served.on(({ workload, servedFraction: fraction, uptime }) => {
      if (!this.byWorkload.has(workload)) return;
      const [last, isDown] = [lastServed.get(workload), uptime.rates.lost > 0];
      if (last?.fraction === fraction && last.isDown === isDown) return;
      lastServed.set(workload, { fraction, isDown });
      wakeReadersOf(workload, ["availability", "downtime"]);
    });
  }

  private startOf(workload: Workload): StartWatch {
    const start = this.starts.get(workload) ?? new StartWatch(workload, this.world);
    this.starts.set(workload, start);
    return start;
  }

  private followStarts(): void {
    const { signals } = this.world.cluster;
    signals.event.on(({ name, workload }) => {
      if (workload && (name === "Rejected" || name === "FailedScheduling")) this.starts.get(workload)?.noteTrouble();
    });
    signals.podStopping.on(({ workload }) => this.starts.get(workload)?.noteTrouble());
    signals.podReadyChanged.on(({ workload, isReady }) => isReady || this.starts.get(workload)?.noteUnready());
    signals.nodePowerChanged.on(({ pods }) => {
      for (const { workload } of pods) this.starts.get(workload)?.noteTrouble();
    });
  }

  private file(check: ExpectationCheck): void {
    const { scopes } = check.assertion;
    if (scopes.some(({ workloads, query }) => query.subject === undefined || workloads.length === 0))
      this.clusterChecks.push(check);
    for (const workload of new Set(scopes.flatMap(({ query, workloads }) => (query.subject ? workloads : [])))) {
      this.byWorkload.set(workload, [...(this.byWorkload.get(workload) ?? []), check]);
    }
  }

  private wake(workload: Workload | undefined, node: Node | undefined): void {
    if (workload) this.starts.get(workload)?.noteChange();
    for (const check of (workload && this.byWorkload.get(workload)) ?? []) check.wake();
    for (const check of this.clusterChecks) {
      const isConcerned = check.assertion.scopes.some((scope) => {
        const { subject, node: name } = scope.query;
        return !subject?.workloads.length && (name === undefined || (node !== undefined && scope.isAboutNode(node)));
      });
      if (isConcerned) check.wake();
    }
  }

  outcomes(): CheckOutcome[] {
    return this.world.cluster.plan.expectations.map((expectation, index) => ({
      expectation,
      scopes: this.checks[index].flatMap(({ assertion }) => assertion.scopes),
      ...this.outcomeOf(expectation, this.checks[index]),
    }));
  }

  private outcomeOf(
    { fromMs, toMs }: Expectation,
    checks: readonly ExpectationCheck[],
  ): Pick<CheckOutcome, "holds" | "found" | "cause"> {
    const [first] = checks
      .filter(({ failedMs }) => failedMs !== undefined)
      .sort((a, b) => (a.failedMs ?? 0) - (b.failedMs ?? 0));
    if (first !== undefined) {
      // A worst window has a time of its own, which says more than the time of the check.
      const { scopes } = first.assertion;
      const isDated = scopes.length > 0 && scopes.every(({ worstFromMs }) => worstFromMs !== undefined);
      const found = isDated ? first.found : `${first.found} at ${this.when(first.failedMs ?? 0)}`;
      return { holds: false, found, cause: first.cause };
    }
    const neverReady = checks.flatMap(({ starts }) => starts).find(({ hasBeenReady }) => !hasBeenReady)?.workload;
    if (neverReady !== undefined) {
      const cause = this.causes.diagnosis.ofReplicas(neverReady);
      return { holds: false, found: `${neverReady.spec.name} was never ready`, cause };
    }
    const found = checks.length > 1 ? `true of all ${checks.length}` : checks[0].found;
    return { holds: true, found: fromMs < toMs ? "true throughout" : found };
  }

  private when(timeMs: number): string {
    const { calendar } = this.world.cluster.plan;
    return `${formatDuration(timeMs)}${calendar ? ` (${new LocalClock(calendar).text(timeMs)})` : ""}`;
  }
}
