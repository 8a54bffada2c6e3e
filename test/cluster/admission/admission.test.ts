import fc from "fast-check";
import { expect, test } from "vitest";
import { effectiveRequests } from "../../../src/rules/resources.js";
import { Run, runPlan } from "../../../src/simulation/run.js";
import { controller, dumpedPod, list, node, object, podSpec } from "../../support/manifests.js";
import { expectPasses, planOf, planOfFiles, run } from "../../support/run.js";

const NODE = "node n { capacity cpu=8, memory=16Gi }";

async function eventsOf(files: Record<string, string>) {
  const events = [];
  const simulation = new Run(await planOfFiles(files, Object.keys(files).slice(0, 1)));
  simulation.cluster.signals.event.on(({ timeMs, name, reason, message, pod, refused, node: where }) => {
    events.push([timeMs, name, reason, message, pod?.name ?? refused?.name, where?.name]);
  });
  simulation.finish();
  return events;
}

test("a controller's refusal says so, and the pod is tried again", () => {
  const { events } = run(`scenario "t" { duration 1m }; ${NODE}
    namespace dev { quota pods=1; deployment api { replicas 2 } }`);
  const refusals = events.filter(({ event }) => event === "Rejected");
  expect(refusals.length).toBeGreaterThan(1);
  expect(refusals[0].message).toMatch(
    /^Error creating: pods "api-2" is forbidden: exceeded quota: .*used: pods=1, limited: pods=1$/,
  );
});

test("a finished pod frees its resources, but counts as an object until it is deleted", () => {
  expectPasses(`scenario "t" { duration 5m }; ${NODE}
    namespace dev {
      quota pods=5, count/pods=5, requests.memory=1Gi
      job once { requests memory=1Gi; runs 30s }
    }
    at 2m delete once
    expect at 10s quotaUsed(dev, requests.memory) == 1Gi and quotaUsed(dev, pods) == 1
    expect at 1m quotaUsed(dev, requests.memory) == 0 and quotaUsed(dev, pods) == 0 and quotaUsed(dev, count/pods) == 1
    expect quotaUsed(dev, count/pods) == 0`);
});

test("a CronJob keeps only its last three successes", () => {
  expectPasses(`scenario "t" { duration 10m30s }; ${NODE}
    namespace dev { quota count/pods=5; cronJob tick { schedule "* * * * *"; runs 5s } }
    expect rejections() == 0 and quotaUsed(dev, count/pods) == 3`);
});

test("a pod deleted on a dead node is charged for two grace periods", () => {
  expectPasses(`scenario "t" { duration 4m }; ${NODE}
    namespace dev { quota requests.memory=1Gi; pod p { requests memory=1Gi } }
    at 30s fail node n for 150s
    at 1m delete p
    expect at 2m quotaUsed(dev, requests.memory) == 1Gi
    expect at 121s quotaUsed(dev, requests.memory) == 0
    expect quotaUsed(dev, requests.memory) == 0`);
});

test("a quota that comes later counts the pods already there, and evicts none", () => {
  expectPasses(`scenario "t" { duration 3m }; ${NODE}
    namespace dev { deployment api { replicas 3; requests memory=1Gi }; pod late { start 2m; requests memory=1Mi } }
    at 1m patch namespace dev { quota requests.memory=2Gi }
    expect ready(api) == 3 and quotaUsed(dev, requests.memory) == 3Gi and rejections(late) == 1`);
});

test("a pod that a dump shows running passes a stricter policy, unless a patch changes its resources", async () => {
  const pod = podSpec({ requests: { memory: "2Gi" } });
  const dump = list(
    node("n1"),
    object("ResourceQuota", "q", { hard: { "requests.memory": "1Gi" } }),
    controller("Deployment", "web", { replicas: 1 }, pod),
    dumpedPod("web-a", ["ReplicaSet", "web-7d9f8b6c5"], pod),
  );
  const rejections = async (patch: string) => {
    const files = { "a.pf": `scenario "t" { duration 1m }; import "d.json"; ${patch}`, "d.json": JSON.stringify(dump) };
    return runPlan(await planOfFiles(files, ["a.pf"])).totals.rejections;
  };
  expect(await rejections("patch web { usage memory=1Gi }")).toBe(0);
  expect(await rejections("patch web { requests memory=3Gi }")).toBeGreaterThan(0);
});

test("a scenario and its YAML twin give the same events", async () => {
  const behaviour = `scenario "twin" { duration 20m }
    patch api { usage memory=ramp(100Mi, 1900Mi, over: 10m) }
    patch report { runs 2m }
    at 15m restart db`;
  const written = `${behaviour}
    node n1 { capacity cpu=4, memory=4Gi; labels disk=ssd }
    node n2 { capacity cpu=2, memory=3Gi; taints "spare=yes:NoSchedule" }
    priorityClass gold { value 1000 }
    namespace shop {
      limitRange Container { defaultRequest cpu=100m, memory=128Mi; max memory=2Gi }
      quota pods=7
      statefulSet db { priorityClass gold; nodeSelector disk=ssd; limits cpu=1, memory=1Gi }
      deployment api { replicas 3; tolerations "spare=yes:NoSchedule"; requests memory=512Mi; initContainer setup { } }
      daemonSet agent { }
      job report { }
      pod greedy { limits memory=3Gi }
    }`;
  const workload = (kind: string, name: string, pod: string, spec = "") =>
    `{kind: ${kind}, metadata: {name: ${name}, namespace: shop}, spec: {${spec} selector: {matchLabels: {app: ${name}}}, template: {metadata: {labels: {app: ${name}}}, spec: {${pod}}}}}`;
  const yaml = [
    "{kind: Node, metadata: {name: n1, labels: {disk: ssd}}, status: {capacity: {cpu: 4, memory: 4Gi}}}",
    '{kind: Node, metadata: {name: n2}, spec: {taints: [{key: spare, value: "yes", effect: NoSchedule}]}, status: {capacity: {cpu: 2, memory: 3Gi}}}',
    "{kind: PriorityClass, metadata: {name: gold}, value: 1000}",
    "{kind: LimitRange, metadata: {name: limits, namespace: shop}, spec: {limits: [{type: Container, defaultRequest: {cpu: 100m, memory: 128Mi}, max: {memory: 2Gi}}]}}",
    "{kind: ResourceQuota, metadata: {name: quota, namespace: shop}, spec: {hard: {pods: 7}}}",
    workload(
      "StatefulSet",
      "db",
      "priorityClassName: gold, nodeSelector: {disk: ssd}, containers: [{name: db, resources: {limits: {cpu: 1, memory: 1Gi}}}]",
    ),
    workload(
      "Deployment",
      "api",
      'tolerations: [{key: spare, value: "yes", effect: NoSchedule}], initContainers: [{name: setup}], containers: [{name: api, resources: {requests: {memory: 512Mi}}}]',
      "replicas: 3,",
    ),
    workload("DaemonSet", "agent", "containers: [{name: agent}]"),
    workload("Job", "report", "restartPolicy: Never, containers: [{name: report}]"),
    "{kind: Pod, metadata: {name: greedy, namespace: shop}, spec: {containers: [{name: greedy, resources: {limits: {memory: 3Gi}}}]}}",
  ].join("\n---\n");
  const events = await eventsOf({ "a.pf": written });
  expect(events.map(([, name]) => name)).toEqual(expect.arrayContaining(["Rejected", "Evicted", "JobComplete"]));
  expect(await eventsOf({ "b.pf": `import "b.yaml"\n${behaviour}`, "b.yaml": yaml })).toEqual(events);
});

test("a quota equals a recount of the live pods, and is never overdrawn", () => {
  const workload = fc.record({
    kind: fc.constantFrom("deployment", "statefulSet", "job"),
    mebibytes: fc.integer({ min: 100, max: 900 }),
    usage: fc.constantFrom("50Mi", "leak(400Mi, per: 1m)"),
    action: fc.constantFrom("restart", "delete", ""),
    atSeconds: fc.integer({ min: 1, max: 200 }),
  });
  const property = fc.property(fc.array(workload, { minLength: 1, maxLength: 5 }), (workloads) => {
    const declared = workloads.map(({ kind, mebibytes, usage }, at) => {
      const count = kind === "job" ? "parallelism 2; completions 5; runs 40s" : "replicas 2";
      return `${kind} w${at} { ${count}; requests memory=${mebibytes}Mi; usage memory=${usage} }`;
    });
    const actions = workloads.map(({ kind, action, atSeconds }, at) =>
      action && kind !== "job" ? `at ${atSeconds}s ${action} w${at}` : "",
    );
    const text = `scenario "t" { duration 5m }; node n { count 2; capacity cpu=8, memory=2Gi }
      namespace dev { quota requests.memory=3Gi, pods=7\n${declared.join("\n")} }\n${actions.join("\n")}`;
    const simulation = new Run(planOf(text));
    const recounts = [30, 75, 140, 210, 300].map((seconds) => {
      simulation.advance(seconds * 1000);
      const pods = [...simulation.cluster.workloads.values()].flatMap((each) => [...each.pods]);
      const bytes =
        pods.reduce((sum, { admitted }) => sum + effectiveRequests(admitted.spec).get("memory").nanos, 0n) / 10n ** 9n;
      expect(bytes <= 3 * 2 ** 30 && pods.length <= 7).toBe(true);
      return `expect at ${seconds}s quotaUsed(dev, requests.memory) == ${bytes} and quotaUsed(dev, pods) == ${pods.length}`;
    });
    expectPasses(`${text}\n${recounts.join("\n")}`);
  });
  fc.assert(property, { seed: 3, numRuns: 30 });
});
