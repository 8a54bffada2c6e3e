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

test("a cascade tells of the replicas that are left, however much of the run is skipped", async () => {
  const text = `node n { count 2; capacity cpu=3, memory=3044Mi }
    deployment service-1 {
      replicas 2; startup 20s; traffic wave(20, 41m)
      livenessProbe period=12s, failureThreshold=2, initialDelay=0s
    }
    at 2070s fail node n-1 for 36s`;
  expect(await check("simulator", text)).toBe(true);
  const [, kill, survivors] = run(text).summary.cascades[0].steps;
  expect(survivors).toEqual({ timeSeconds: kill.timeSeconds, text: expect.stringContaining("2 times their share") });
});

test("a schedule's step that Go cannot hold is refused", () => {
  expect(() => parseSchedule(`0 0 22/${"9".repeat(400)} * *`)).toThrow("is not a value, a range or a step");
});
