import { describe, expect, test } from "vitest";
import { runPlan } from "../../../../src/simulation/run.js";
import { controller, list, object, podSpec, read } from "../../../support/manifests.js";
import { planOfFiles } from "../../../support/run.js";

const WEB = controller("Deployment", "web", {}, podSpec({ requests: { cpu: "100m" } }));

function autoscaler(metric, spec = {}) {
  const scaleTargetRef = { kind: "Deployment", name: "web" };
  const hpa = object("HorizontalPodAutoscaler", "web", { scaleTargetRef, maxReplicas: 20, metrics: [metric], ...spec });
  return { ...hpa, apiVersion: "autoscaling/v2" };
}

function scaledObject(triggers, spec = {}, metadata = {}) {
  const scaled = object("ScaledObject", "scaler", { scaleTargetRef: { name: "web" }, triggers, ...spec }, { metadata });
  return { ...scaled, apiVersion: "keda.sh/v1alpha1" };
}

const external = (target) => ({ type: "External", external: { metric: { name: "depth" }, target } });
const QUEUE = { type: "rabbitmq", metadata: { queueName: "jobs", value: "10", activationValue: "3" } };

async function summaryOf(objects, text) {
  const scenario = `node n { capacity cpu=16, memory=64Gi }; import "a.json"\n${text}`;
  return runPlan(await planOfFiles({ "a.pf": scenario, "a.json": JSON.stringify(list(WEB, ...objects)) }));
}

async function expectHolds(objects, text) {
  const { expectations, verdict } = await summaryOf(objects, text);
  expect(expectations.filter(({ passed }) => !passed)).toEqual([]);
  expect(verdict).toBe("passed");
}

describe("an autoscaler's other metrics", () => {
  test("an AverageValue divides the metric by its target, and ignores a change within 10%", async () => {
    await expectHolds(
      [autoscaler(external({ type: "AverageValue", averageValue: "30" }))],
      `metric depth = steps(0s: 10, 10m: 200, 20m: 225, 30m: 20)
      expect at 9m replicas(web) == 1; expect from 12m to 34m replicas(web) == 7; expect replicas(web) == 1`,
    );
  });

  test("a Value multiplies the ready pods, for as long as the metric is over it", async () => {
    const value = [autoscaler(external({ type: "Value", value: "100" }))];
    await expectHolds(value, "metric depth = 150; expect replicas(web) == 20");
    await expectHolds(value, "metric depth = 600 / ready(web); expect replicas(web) == 6");
  });

  test("a Pods metric is shared among the ready pods", async () => {
    const metric = {
      type: "Pods",
      pods: { metric: { name: "rps" }, target: { type: "AverageValue", averageValue: "50" } },
    };
    await expectHolds(
      [autoscaler(metric)],
      "patch web { traffic 400; usage cpu=0.1m * load }; metric rps = traffic(web); expect replicas(web) == 8",
    );
  });

  test("one that is not tied withholds the verdict, and shows the line to add", async () => {
    const objects = [autoscaler(external({ type: "Value", value: "1" }))];
    const { expectations } = await summaryOf(objects, "expect ready(web) == 1; expect qos(web) == Burstable");
    expect(expectations.map(({ verdict }) => verdict)).toEqual(["cannot-tell", "passed"]);
    expect(expectations[0].unsimulated).toMatchObject([
      { code: "untied-metric", suggestion: expect.stringContaining('metric "depth" =') },
    ]);
  });

  test.each([
    ["metric depth = trafic(web)", 'no function "trafic"'],
    ["metric depth = traffic(web)", "gets no traffic"],
    ["metric depth = shift(ready(web), by: 1m)", "can be combined only with"],
  ])("%s is refused", async (text, message) => {
    await expect(summaryOf([], text)).rejects.toThrow(message);
  });
});

describe("KEDA", () => {
  test("it scales from zero above the activation value, and back after the cool-down", async () => {
    await expectHolds(
      [scaledObject([QUEUE], { cooldownPeriod: 600 })],
      `metric jobs = steps(0s: 0, 5m: 3, 10m: 45, 20m: 0)
      expect from 1m to 10m replicas(web) == 0
      expect at 15m replicas(web) == 5
      expect at 29m replicas(web) == 1
      expect at 30m replicas(web) == 0`,
    );
  });

  test("a cron trigger is a floor in its own time zone", async () => {
    const metadata = { timezone: "Asia/Tokyo", start: "0 10 * * *", end: "0 11 * * *", desiredReplicas: "4" };
    await expectHolds(
      [scaledObject([{ type: "cron", metadata }, QUEUE], { minReplicaCount: 2 })],
      `scenario { duration 3h }; metric scaler = spike(90, at: 90m, for: 10m)
      expect at 59m replicas(web) == 2; expect at 62m replicas(web) == 4
      expect at 95m replicas(web) == 9; expect at 115m replicas(web) == 4; expect replicas(web) == 2`,
    );
  });

  test("a CPU trigger alone never scales to zero", async () => {
    await expectHolds(
      [scaledObject([{ type: "cpu", metricType: "Utilization", metadata: { value: "50" } }])],
      `patch web { traffic steps(0s: 200, 20m: 0); usage cpu=1m * load }
      expect at 19m replicas(web) == 4; expect replicas(web) == 1`,
    );
  });

  test("an idle count jumps to the minimum, and a pause holds its count", async () => {
    await expectHolds(
      [scaledObject([QUEUE], { idleReplicaCount: 0, minReplicaCount: 3 })],
      "metric jobs = steps(0s: 0, 10m: 5); expect at 9m replicas(web) == 0; expect at 601s replicas(web) == 3",
    );
    const annotations = { "autoscaling.keda.sh/paused-replicas": "2" };
    await expectHolds([scaledObject([QUEUE], {}, { annotations })], "metric jobs = 500; expect replicas(web) == 2");
  });

  test.each([
    ["paused-scale-in", "expect at 9m replicas(web) == 5; expect replicas(web) == 5"],
    ["paused-scale-out", "expect at 9m replicas(web) == 1; expect replicas(web) == 0"],
  ])("%s stops one direction", async (name, expectations) => {
    const annotations = { [`autoscaling.keda.sh/${name}`]: "true" };
    const metric = "metric jobs = steps(0s: 50, 10m: 0)";
    await expectHolds([scaledObject([QUEUE], {}, { annotations })], `${metric}; ${expectations}`);
  });

  test("a result says that there is no fallback, and no limit of partitions", async () => {
    const kafka = { type: "kafka", metadata: { topic: "jobs" } };
    const fallback = { failureThreshold: 3, replicas: 6 };
    const { assumptions } = await summaryOf([scaledObject([kafka], { fallback })], "metric jobs = 5");
    expect(assumptions.join()).toMatch(/fallback of web is not used.*a partition for each replica of web/);
  });

  test("a trigger that is tied to backlog() grows while requests wait, and rests when none do", async () => {
    await expectHolds(
      [scaledObject([QUEUE], { minReplicaCount: 1, maxReplicaCount: 4 })],
      `patch web { limits cpu=100m; usage cpu=1m * load; traffic spike(1000, at: 10m, for: 10m) + 10
        serving { latency 10ms; queue 100; timeout 30s } }
      metric jobs = backlog(web)
      expect at 9m replicas(web) == 1; expect at 19m replicas(web) == 4; expect replicas(web) == 1`,
    );
  });

  test("a backlog brings a workload back from zero", async () => {
    await expectHolds(
      [scaledObject([QUEUE])],
      `patch web { usage cpu=1m * load; traffic steps(0s: 0, 10m: 1); serving { queue 100 } }
      metric jobs = backlog(web)
      expect at 9m replicas(web) == 0; expect at 11m ready(web) > 0`,
    );
  });

  test("triggers of one type are tied each by its place", async () => {
    const triggers = ["100", "0.5"].map((threshold) => ({ type: "prometheus", metadata: { threshold } }));
    const objects = [scaledObject([{ type: "cpu", metadata: { value: "90" } }, ...triggers])];
    const tied = 'metric "s1-prometheus" = 300; metric "s2-prometheus" = 1';
    await expectHolds(objects, `patch web { requests cpu=1; usage cpu=1m }; ${tied}; expect replicas(web) == 3`);
    const { verdict } = await summaryOf(objects, "metric prometheus = 300; expect replicas(web) > 0");
    expect(verdict).toBe("cannot-tell");
  });

  test("the autoscaler that it made, in the same dump, is not a second one", async () => {
    const made = autoscaler(external({ type: "AverageValue", averageValue: "10" }));
    await expectHolds([scaledObject([QUEUE]), made], "metric jobs = 0; expect replicas(web) == 0");
  });

  test("a trigger with no known target is not modelled, and none of its text is quoted", () => {
    const { diagnostics } = read(scaledObject([{ type: "external", metadata: { password: "hunter2" } }]));
    expect(diagnostics.map(({ code, message }) => [code, message.includes("hunter2")])).toEqual([
      ["not-modelled", false],
    ]);
  });
});
