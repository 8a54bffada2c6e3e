import { describe, expect, test } from "vitest";
import { runPlan } from "../../../../src/simulation/run.js";
import { controller, dumpedPod, list, node, object, podSpec, read } from "../../../support/manifests.js";
import { planOfFiles } from "../../../support/run.js";

const NODE = "node n { capacity cpu=16, memory=64Gi }";
const CHANGE = "patch web { shutdown 0s }; at 5m patch web { requests cpu=1 }";

function rollout(strategy, spec = {}) {
  return { ...controller("Rollout", "web", { replicas: 5, strategy, ...spec }), apiVersion: "argoproj.io/v1alpha1" };
}

async function expectHolds(objects, text, applied = []) {
  const plan = await planOfFiles({
    "a.pf": `${NODE}; import "a.json"\n${text}`,
    "a.json": JSON.stringify(list(...objects)),
    "b.json": JSON.stringify(list(...applied)),
  });
  const summary = runPlan(plan);
  expect(summary.expectations.filter(({ passed }) => !passed)).toEqual([]);
  expect(summary.verdict).toBe("passed");
  return summary;
}

/** Each new pod requests one core, and the old ones none. */
const pods = (time, canary, all) => `expect at ${time} requested(n, cpu) == ${canary} / 16 and ready(web) == ${all}`;

describe("an Argo Rollout", () => {
  const steps = [{ setWeight: 20 }, { pause: {} }, { setWeight: 60 }, { pause: { duration: "5m" } }];

  test("a canary holds each weight through its pause", async () => {
    await expectHolds(
      [rollout({ canary: { steps } })],
      `${CHANGE}; at 30m promote web
      ${pods("1m", 0, 5)}; ${pods("29m", 1, 5)}; ${pods("34m", 3, 5)}; ${pods("36m", 5, 5)}
      expect events(RolloutPaused) == 2 and events(RolloutComplete) == 1 and events(RolloutStalled) == 0
      expect always ready(web) >= 4`,
    );
  });

  test("an analysis lasts as long as its template, or the result says that it takes no time", async () => {
    const metrics = [{ initialDelay: "1m", interval: "5m", count: 3 }, { name: "once" }];
    const template = { ...object("AnalysisTemplate", "ok", { metrics }), apiVersion: "argoproj.io/v1alpha1" };
    const analysis = { templates: [{ templateName: "ok" }] };
    const canary = rollout({ canary: { steps: [{ setWeight: 20 }, { analysis }] } });
    const timed = await expectHolds([canary, template], `${CHANGE}; ${pods("15m", 1, 5)}; ${pods("17m", 5, 5)}`);
    const untimed = await expectHolds([canary], `${CHANGE}; ${pods("6m", 5, 5)}`);
    expect([timed, untimed].map(({ assumptions }) => /last no time/.test(assumptions.join()))).toEqual([false, true]);
    const blueGreen = rollout({ blueGreen: { prePromotionAnalysis: analysis, postPromotionAnalysis: analysis } });
    await expectHolds([blueGreen, template], `${CHANGE}; ${pods("26m", 5, 10)}; ${pods("28m", 5, 5)}`);
  });

  test.each(["web", "source"])("applying the Deployment %s of its workloadRef rolls it out", async (name) => {
    const referring = rollout(
      { canary: { steps } },
      { template: undefined, workloadRef: { kind: "Deployment", name } },
    );
    const source = (requests) => controller("Deployment", name, { replicas: 0 }, podSpec({ requests }));
    const text = `patch web { shutdown 0s }; at 5m apply "b.json"; ${pods("4m", 0, 5)}; ${pods("30m", 1, 5)}`;
    const { workloads } = await expectHolds([source({}), referring], text, [source({ cpu: "1" })]);
    expect(workloads).toHaveLength(1);
  });

  test("a small weight surges to come closer, and a result says when nobody promotes", async () => {
    const { assumptions } = await expectHolds(
      [rollout({ canary: { steps: [{ setWeight: 10 }, { pause: {} }] } })],
      `${CHANGE}; ${pods("59m", 1, 6)}`,
    );
    expect(assumptions.join()).toContain("Nobody promotes web");
  });

  test("scaling in a pause keeps the weight, and going back skips the steps", async () => {
    await expectHolds(
      [rollout({ canary: { steps } })],
      `${CHANGE}; at 10m scale web to 10; at 20m patch web { requests cpu=none }
      ${pods("15m", 2, 10)}; ${pods("21m", 0, 10)}`,
    );
  });

  test("behind a router, and in blue-green, the old pods stay until 30 s after the end", async () => {
    await expectHolds(
      [
        rollout({
          canary: { trafficRouting: { nginx: {} }, steps: [{ setWeight: 30 }, { pause: { duration: 300 } }] },
        }),
      ],
      `${CHANGE}; ${pods("9m", 2, 7)}; ${pods("620s", 5, 10)}; ${pods("11m", 5, 5)}`,
    );
    await expectHolds(
      [rollout({ blueGreen: { autoPromotionEnabled: false, previewReplicaCount: 1 } })],
      `${CHANGE}; at 10m promote web; ${pods("9m", 1, 6)}; ${pods("620s", 5, 10)}; ${pods("11m", 5, 5)}`,
    );
  });

  test("it takes its template from a Deployment, and its pods from a dump", () => {
    const referring = rollout(
      { canary: {} },
      { template: undefined, workloadRef: { kind: "Deployment", name: "web" } },
    );
    const pod = dumpedPod("web-6f7b9c5d8-x", ["ReplicaSet", "web-6f7b9c5d8"]);
    const { workloads, diagnostics } = read(
      list(node("n1"), controller("Deployment", "web", { replicas: 0 }), referring, pod),
    );
    expect(diagnostics).toEqual([]);
    expect(workloads).toMatchObject([{ name: "web", replicas: 5, firstPlacements: [{ node: "n1" }] }]);
    expect(read(referring).diagnostics).toMatchObject([{ code: "unknown-name" }]);
  });
});

test("what a Rollout has that is left out withholds a verdict only once it could matter", async () => {
  const verdictOf = async (manifest, text) => {
    const files = {
      "a.pf": `${NODE}; import "a.json"; ${text}; expect ready(web) > 0`,
      "a.json": JSON.stringify(manifest),
    };
    return runPlan(await planOfFiles(files)).verdict;
  };
  const aborting = rollout({ canary: {} }, { progressDeadlineAbort: true });
  expect(await verdictOf(aborting, CHANGE)).toBe("passed");
  expect(await verdictOf(aborting, "at 5m patch web { requests cpu=99 }")).toBe("cannot-tell");
  const apart = rollout({ canary: { antiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: {} } } });
  expect(await verdictOf(apart, "scenario {}")).toBe("passed");
  expect(await verdictOf(apart, CHANGE)).toBe("cannot-tell");
  const scheduledElsewhere = rollout({ canary: {} }, { template: { spec: { ...podSpec(), schedulerName: "other" } } });
  expect(await verdictOf(scheduledElsewhere, "scenario {}")).toBe("cannot-tell");
});

test.each([
  ["HTTPScaledObject", "http.keda.sh/v1alpha1", { scaleTargetRef: { name: "web" } }],
  ["ThanosRuler", "monitoring.coreos.com/v1", { replicas: 2 }],
  ["ScaledJob", "keda.sh/v1alpha1", { jobTargetRef: { template: { spec: podSpec() } } }],
  ["Experiment", "argoproj.io/v1alpha1", { templates: [{ template: { spec: podSpec() } }] }],
])("the pods of the kind %s are left out, so no verdict on pending pods passes", async (kind, apiVersion, spec) => {
  const manifest = JSON.stringify({ ...object(kind, "work", spec), apiVersion });
  const plan = await planOfFiles({ "a.pf": `${NODE}; import "a.json"; expect pending() == 0`, "a.json": manifest });
  expect(runPlan(plan).expectations).toMatchObject([{ passed: false, unsimulated: [{ code: "not-modelled" }] }]);
});

describe("the Prometheus Operator's objects", () => {
  const operated = (kind, spec) => ({ ...object(kind, "main", spec), apiVersion: "monitoring.coreos.com/v1" });

  test("each runs as a StatefulSet, with the operator's reloader and defaults", async () => {
    const prometheus = operated("Prometheus", { replicas: 2, shards: 2, resources: { requests: { memory: "400Mi" } } });
    await expectHolds(
      [prometheus, operated("Alertmanager", { replicas: 3 })],
      `expect ready(prometheus-main) == 4 and requests(prometheus-main, memory) == 450Mi
      expect ready(alertmanager-main) == 3 and requests(alertmanager-main, memory) == 250Mi`,
    );
  });

  test("the StatefulSet that the operator made wins", () => {
    const made = controller("StatefulSet", "prometheus-main", { replicas: 7 });
    expect(read(list(operated("Prometheus", {}), made)).workloads).toMatchObject([{ replicas: 7 }]);
  });
});
