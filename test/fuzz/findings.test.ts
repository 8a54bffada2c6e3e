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

test("a cascade that began in the warm-up reaches its callers at time 0", async () => {
  const text = `scenario { warmup 563s }
    node n { capacity cpu=3, memory=2843Mi }
    deployment service-0 { needs service-1 }
    statefulSet service-1 { startup 24s; livenessProbe failureThreshold=1, initialDelay=0s }`;
  expect(await check("simulator", text)).toBe(true);
  const step = { timeSeconds: 0, text: "service-0 began to fail with what it needs." };
  expect(run(text).summary.cascades[0].steps).toContainEqual(step);
});

test.each([
  "repeat(ramp(0, 1G, over: 10s), every: 10s)",
  "line(0s: 40, 1ms: steps(0s: 8Ei, 1ms: spike(1Mi, at: 13s, for: 1s)))",
])("memory that is over its limit at no whole millisecond peaks at the limit, and is not killed: %s", async (curve) => {
  const text = `scenario { duration 5m }; node n { capacity cpu=2, memory=4Gi }
    pod a { limits memory=1G; usage memory=${curve} }
    expect oomKills(a) == 0`;
  expect(await check("simulator", text)).toBe(true);
  const peaks = [];
  const { summary } = run(text, { listener: { container: (row) => peaks.push(row.memoryPeakBytes) } });
  expect([summary.expectations[0].passed, Math.max(...peaks)]).toEqual([true, 999_997_440]);
});

test("a loss is put down to the probe that killed a replica which was already not Ready", async () => {
  const text = `node n { capacity cpu=6, memory=2346Mi }
    statefulSet service-0 {
      livenessProbe timeout=5s, failureThreshold=1, initialDelay=45s; readinessProbe failureThreshold=1, initialDelay=0s
    }
    at 3010s hang service-0 for 24s
    expect availability(service-0, worst: 2m) >= 99%`;
  expect(await check("simulator", text)).toBe(true);
  expect(run(text).summary.expectations[0].constraint).toBe("service-0's liveness probe");
});

test("a node of countless cores is refused, where a queue on it would never be worked out", () => {
  const text = "node n { capacity cpu=8Ei, memory=1Gi }; pod a { traffic 255; usage cpu=10m * load; serving { } }";
  expect(() => run(text)).toThrow("at most 1 million cores");
});

test("a schedule's step that Go cannot hold is refused", () => {
  expect(() => parseSchedule(`0 0 22/${"9".repeat(400)} * *`)).toThrow("is not a value, a range or a step");
});

test("the steps of one instant of a cascade come in the same order, however much of the run is skipped", async () => {
  const text = `node n { count 2; capacity cpu=2, memory=2188Mi, ephemeral-storage=14Gi; system memory=154Mi, cpu=164m }
    statefulSet service-0 {
      traffic line(0s: 73); replicas 3; requests memory=159Mi; limits cpu=400m, memory=871Mi; calls service-2 * 2
      usage memory=154Mi + 2Mi * load, cpu=(197m + 4m * load) * noise(15%)
      readinessProbe failureThreshold=1, initialDelay=45s
    }
    deployment service-2 {
      traffic line(0s: 211) * noise(10%)
      usage memory=232Mi + repeat(ramp(0, 347Mi, over: 26s), every: 393s), cpu=40m + 3m * load
    }
    daemonSet other-1 { priority 1000; emptyDir scratch { medium Memory; usage leak(34Mi, per: 1m) } }`;
  expect(await check("simulator", text)).toBe(true);
});
