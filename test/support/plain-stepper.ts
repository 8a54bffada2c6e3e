import { ALLOWANCE } from "../../src/cluster/kernel/usage/forecast.js";

/**
 * The reference for every fast path. It uses no bounds and no blocks: it looks at each series on every tick and at
 * every corner, so each kubelet makes every pass and all CPU goes through the whole cgroup tree.
 */
export function plainStepper({ tickMs }) {
  const total = (sum, timeMs, isBefore = false) =>
    sum.reduce((all, series) => all + series.valueAt(timeMs, isBefore), 0);
  const nextKnot = (sum, timeMs) =>
    Math.min((Math.floor(timeMs / tickMs) + 1) * tickMs, ...sum.map((series) => series.nextCorner(timeMs)));
  return {
    upperBound: () => Infinity,

    newCursor() {
      let followed = [];
      return {
        follow: (sum) => (followed = sum),
        at: (timeMs) => total(followed, timeMs),
        highest: (fromMs, toMs, floor) => this.highest(followed, fromMs, toMs, floor),
      };
    },

    safeUntil(sum, limit, fromMs) {
      const isOver = (timeMs) => total(sum, timeMs) > limit + ALLOWANCE;
      if (fromMs % tickMs === 0 || isOver(fromMs)) return fromMs;
      let [safeMs, overMs] = [fromMs, nextKnot(sum, fromMs)];
      if (!isOver(overMs - 1)) return overMs;
      for (overMs--; overMs - safeMs > 1; ) {
        const middleMs = Math.floor((safeMs + overMs) / 2);
        if (isOver(middleMs)) overMs = middleMs;
        else safeMs = middleMs;
      }
      return overMs;
    },

    highest(sum, fromMs, toMs, floor) {
      let best = floor;
      for (let timeMs = fromMs; timeMs < toMs; ) {
        const endMs = Math.min(toMs, nextKnot(sum, timeMs));
        best = Math.max(best, total(sum, timeMs), total(sum, endMs, true));
        timeMs = endMs;
      }
      return best;
    },
  };
}
