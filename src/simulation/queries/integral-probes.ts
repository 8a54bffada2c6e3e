// The queries that add something up over time.
import { type Account, availabilityOf, type Flow, type Tally } from "../../cluster/traffic/flow.js";
import { Phase } from "../../engine/queue.js";
import { tidy } from "../costs.js";
import { Observation } from "../world.js";
import type { Asked, Probe, ProbeMaker } from "./subjects.js";
import { WorstWindow } from "./worst-window.js";

function atEdges({ query, world }: Asked, open: () => void, close: () => void): void {
  world.cluster.queue.at(query.fromMs, Phase.observation, open, Observation.windows);
  world.cluster.queue.at(query.toMs, Phase.observation, close, Observation.windows);
}

/** What a running total has gained within the query's window so far. */
function gained(asked: Asked, total: () => Account): () => Account {
  let [first, last]: (Account | undefined)[] = [];
  atEdges(
    asked,
    () => (first = total()),
    () => (last = total()),
  );
  return () => {
    const now = last ?? total();
    return { asked: now.asked - (first ?? now).asked, lost: now.lost - (first ?? now).lost };
  };
}

function flowOf({ world, workloads }: Asked): Flow {
  return world.traffic.flows[workloads[0].id];
}

function totalOf({ world }: Asked, tally: Tally): () => Account {
  return () => tally.at(world.cluster.queue.nowMs);
}

function worstAvailability(asked: Asked, lengthMs: number): Probe {
  const { tally } = flowOf(asked);
  const window = new WorstWindow(lengthMs);
  const note = (nowMs: number = asked.world.cluster.queue.nowMs): void => {
    if (asked.isInWindow(nowMs)) window.add(nowMs, tally.at(nowMs));
  };
  tally.onChange(note);
  atEdges(asked, note, note);
  return () => {
    note();
    return tidy(window.availability);
  };
}

const availability: ProbeMaker = (asked) => {
  if (asked.query.worstMs !== undefined) return worstAvailability(asked, asked.query.worstMs);
  const account = gained(asked, totalOf(asked, flowOf(asked).tally));
  return () => tidy(availabilityOf(account()));
};

const downtime: ProbeMaker = (asked) => {
  const account = gained(asked, totalOf(asked, flowOf(asked).time));
  return () => account().lost;
};

const cost: ProbeMaker = (asked) => {
  const account = gained(asked, () => ({ asked: asked.world.costs.total(), lost: 0 }));
  return () => tidy(account().asked);
};

/** Follows the subject's CFS periods and bursts. */
function metered(asked: Asked): { periods: () => Account; longestMs: () => number } {
  const { query, world, workloads } = asked;
  const { meters } = world.kernel;
  let [active, throttled, longestMs] = [0, 0, 0];
  meters.watch(workloads[0]);
  meters.readings.on(({ container, activePeriods, throttledPeriods, durationMs }) => {
    if (!asked.isAboutPod(container.pod) || (query.container ?? container.spec.name) !== container.spec.name) return;
    const isBeforeRun = world.cluster.queue.nowMs < 0;
    [active, throttled] = isBeforeRun ? [0, 0] : [active + activePeriods, throttled + throttledPeriods];
    if (asked.isInWindow(world.cluster.queue.nowMs)) longestMs = Math.max(longestMs, durationMs);
  });
  const total = (): Account => {
    meters.flush(workloads[0]);
    return { asked: active, lost: throttled };
  };
  return { periods: gained(asked, total), longestMs: () => longestMs };
}

const throttled: ProbeMaker = (asked) => {
  const { periods } = metered(asked);
  return () => tidy(1 - availabilityOf(periods()));
};

const burstTime: ProbeMaker = (asked) => {
  const { longestMs } = metered(asked);
  return () => tidy(longestMs());
};

export const INTEGRAL_PROBES = { availability, downtime, cost, throttled, burstTime } satisfies Record<
  string,
  ProbeMaker
>;
