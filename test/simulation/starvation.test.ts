import { expect, test } from "vitest";
import { run } from "../support/run.js";

test("the summary says for how long a CPU limit dropped traffic", () => {
  const { summary } = run(`
    scenario { duration 10m; warmup 1m }
    node n { capacity cpu=4, memory=4Gi }
    deployment api { limits cpu=500m; traffic steps(0s: 100, 2m: 200, 5m: 100); usage cpu=5m * load }
  `);
  // For three minutes it wants 1000m and gets half: 100 × 3 of 100 × 7 + 200 × 3 are lost.
  expect(summary.workloads[0].starvedSeconds).toBe(180);
  expect(summary.workloads[0].availability).toBeCloseTo(1 - 300 / 1300, 10);
});
