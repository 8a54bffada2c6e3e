// What `npm run fuzz` has found, shrunk.
import { expect, test } from "vitest";
import { parseSchedule } from "../../src/scenario/schedule.js";
import { run } from "../support/run.js";
import { check } from "./targets.js";

test("a sample at the instant of an eviction has the latency of the replicas that are left", async () => {
  const text = `scenario { duration 20m }
    node n { capacity cpu=4, memory=2074Mi; kubelet { evictionHard memory.available<290Mi } }
    deployment a {
      traffic wave(20, 52m); autoscale max=6, cpu=70%; serving { }
      requests cpu=100m, memory=221Mi; usage memory=217Mi + leak(18Mi, per: 1m), cpu=76m * load
    }`;
  expect(await check("simulator", text)).toBe(true);
  const rows = new Map();
  const { events } = run(text, { listener: { workload: (row) => rows.set(row.timeMs / 1000, row) } });
  const { timeSeconds } = events.find(({ event }) => event === "Evicted");
  expect(rows.get(timeSeconds).medianLatencyMs / rows.get(timeSeconds - 10).medianLatencyMs).toBeCloseTo(1, 1);
});

test("a schedule's step that Go cannot hold is refused", () => {
  expect(() => parseSchedule(`0 0 22/${"9".repeat(400)} * *`)).toThrow("is not a value, a range or a step");
});
