// The queries that add something up over time.
import { availabilityOf, type LossIntegral, type LossTotals } from "../../cluster/traffic/availability.js";
import { roundOff } from "../../engine/integral.js";
import { Phase } from "../../engine/queue.js";
import { Observation } from "../world.js";
import { AnswerTimes } from "./answer-times.js";
import type { QueryReader, QueryScope, ReaderFactory } from "./query-scope.js";
import { WorstWindow } from "./worst-window.js";

function atEdges({ query, world }: QueryScope, open: () => void, close: () => void): void {
  world.cluster.queue.at(query.fromMs, Phase.observation, open, Observation.windows);
  world.cluster.queue.at(query.toMs, Phase.observation, close, Observation.windows);
}

/** What a running total has gained within the query's window so far. */
function gained(scope: QueryScope, total: () => LossTotals): () => LossTotals {
  let first: LossTotals | undefined;
  let last: LossTotals | undefined;
  atEdges(
    scope,
    () => (first = total()),
    () => (last = total()),
  );
  return () => {
    const now = last ?? total();
    return { total: now.total - (first ?? now).total, lost: now.lost - (first ?? now).lost };
  };
}

function totalOf({ world }: QueryScope, integral: LossIntegral): () => LossTotals {
  return () => integral.at(world.cluster.queue.nowMs);
}

function worstAvailability(scope: QueryScope, lengthMs: number): QueryReader {
  const integral = scope.service.availability;
  const window = new WorstWindow(lengthMs);
  const note = (nowMs: number = scope.world.cluster.queue.nowMs): void => {
    if (scope.isInWindow(nowMs)) window.add(nowMs, integral.at(nowMs));
  };
  integral.onChange(note);
  atEdges(scope, note, note);
  return () => {
    note();
    const worst = roundOff(window.availability);
    scope.worstFromMs = worst < 1 ? window.fromMs : undefined;
    return worst;
  };
}

const availability: ReaderFactory = (scope) => {
  if (scope.query.worstMs !== undefined) return worstAvailability(scope, scope.query.worstMs);
  const totals = gained(scope, totalOf(scope, scope.service.availability));
  return () => roundOff(availabilityOf(totals()));
};

const downtime: ReaderFactory = (scope) => {
  const totals = gained(scope, totalOf(scope, scope.service.uptime));
  return () => totals().lost;
};

const cost: ReaderFactory = (scope) => {
  const totals = gained(scope, () => ({ total: scope.world.costs.total(), lost: 0 }));
  return () => roundOff(totals().total);
};

/** Follows the subject's CFS periods and bursts. */
function metered(scope: QueryScope): { periods: () => LossTotals; longestMs: () => number } {
  const { query, world, workloads } = scope;
  let active = 0;
  let throttled = 0;
  let longestMs = 0;
  world.kernel.watchCpuPeriods(workloads[0], ({ container, activePeriods, throttledPeriods, durationMs }) => {
    if (!scope.isAboutPod(container.pod) || (query.container ?? container.spec.name) !== container.spec.name) return;
    if (world.cluster.queue.nowMs < 0) return;
    active += activePeriods;
    throttled += throttledPeriods;
    if (scope.isInWindow(world.cluster.queue.nowMs)) longestMs = Math.max(longestMs, durationMs);
  });
  const total = (): LossTotals => {
    world.kernel.flushCpuPeriods(workloads[0]);
    return { total: active, lost: throttled };
  };
  return { periods: gained(scope, total), longestMs: () => longestMs };
}

const throttled: ReaderFactory = (scope) => {
  const { periods } = metered(scope);
  return () => roundOff(1 - availabilityOf(periods()));
};

const burstTime: ReaderFactory = (scope) => {
  const { longestMs } = metered(scope);
  return () => roundOff(longestMs());
};

const latency: ReaderFactory = (scope) => {
  const times = new AnswerTimes();
  let isOpen = false;
  const flush = scope.world.serving.watchAnswers(scope.workloads[0], (answers) => {
    if (isOpen) times.add(answers);
  });
  const setOpen = (willBeOpen: boolean) => (): void => {
    flush();
    isOpen = willBeOpen;
  };
  atEdges(scope, setOpen(true), setOpen(false));
  return () => {
    flush();
    return times.quantileMs(scope.query.percentile ?? 0.5);
  };
};

export const INTEGRAL_READERS = { availability, downtime, latency, cost, throttled, burstTime } satisfies Record<
  string,
  ReaderFactory
>;
