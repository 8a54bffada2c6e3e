import { describe, expect, test } from "vitest";
import { link } from "../../../../src/input/link.js";
import { runPlan } from "../../../../src/simulation/run.js";
import { starterScenario } from "../../../../src/studies/init/init.js";
import { list, node } from "../../../support/manifests.js";
import { expectPasses, memoryFiles, mistakesIn, planOfFiles, run } from "../../../support/run.js";
import { deploymentObject, story, storyWith } from "../../../support/stories.js";

const POOL = "nodePool p { machine m6i.large, m6i.xlarge, m6i.2xlarge; capacityType on-demand }";
const machinesOf = ({ cluster }) =>
  [...cluster.nodes.values()].map(({ labels }) => labels.get("node.kubernetes.io/instance-type"));

function nodePool(spec = {}, claim = {}) {
  const requirements = [
    { key: "node.kubernetes.io/instance-type", operator: "In", values: ["m6i.large", "m6i.xlarge"] },
    { key: "karpenter.sh/capacity-type", operator: "In", values: ["on-demand"] },
  ];
  const template = { spec: { requirements, nodeClassRef: { kind: "EC2NodeClass", name: "c" }, ...claim } };
  return { apiVersion: "karpenter.sh/v1", kind: "NodePool", metadata: { name: "p" }, spec: { template, ...spec } };
}

function ownNode(name) {
  return node(name, { "karpenter.sh/nodepool": "p", "node.kubernetes.io/instance-type": "m6i.xlarge" });
}

describe("launching", () => {
  test("a declared pool launches the cheapest machine that holds the batch, and pays for it", () => {
    const { summary, events } = run(
      `scenario { duration 61m1s }; ${POOL}; deployment web { replicas 3; requests cpu=1 }`,
    );
    expect(events.find(({ event }) => event === "NodeLaunched")).toMatchObject({
      node: "p-1",
      timeSeconds: 1,
      message: "Launched p-1 (m6i.xlarge, on-demand, zone a) at 0.192 an hour, for 3 pods",
    });
    expect(summary.totals.cost).toBe(0.192);
  });

  test("a pod's selector narrows the machines, and a label that no pool has leaves it pending", () => {
    expectPasses(`
      nodePool p { requirements "team in (a, b)" }
      pod arm { nodeSelector kubernetes.io/arch=arm64, team=b }
      pod gpu { limits nvidia.com/gpu=1 }
      pod lost { nodeSelector disk=ssd }
      expect ready(arm) == 1 and ready(gpu) == 1 and pending(lost) == 1`);
  });

  test("a pod follows the one that it has an affinity for, and a host port is not shared", async () => {
    const term = { topologyKey: "topology.kubernetes.io/zone", labelSelector: { matchLabels: { app: "db" } } };
    const { cluster } = await storyWith(
      [
        deploymentObject("db", 1, { cpu: "1500m", nodeSelector: { "topology.kubernetes.io/zone": "c" } }),
        deploymentObject("web", 2, {
          ports: [{ containerPort: 80, hostPort: 80 }],
          affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } },
        }),
      ],
      POOL,
    );
    expect([...cluster.nodes.values()].map(({ zone }) => zone)).toEqual(["c", "c"]);
  });

  test.each([
    ['taints "gpu:NoSchedule"', "", "has the taint gpu"],
    ["", "nodeSelector disk=ssd", "offers no node with disk in (ssd)"],
    ["", "requests cpu=64", "has no machine that holds the pod"],
    ["limits cpu=1", "", "is held back by its limits"],
  ])("a pool with %j says once why it launches nothing for pods with %j", (pool, pod, cause) => {
    const { all } = story(
      `${POOL}; patch node p { ${pool} }; deployment web { replicas 3; ${pod} }; at 5m scale web to 4`,
    );
    expect(all("NodeNotLaunched")).toMatchObject([{ message: expect.stringContaining(`NodePool p ${cause}`) }]);
  });

  test("a preference that cannot be met is dropped", async () => {
    const preference = { matchExpressions: [{ key: "kubernetes.io/arch", operator: "In", values: ["arm64"] }] };
    const affinity = { nodeAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, preference }] } };
    expect(machinesOf(await storyWith([deploymentObject("web", 1, { affinity })], POOL))).toEqual(["m6i.large"]);
  });

  test("a limit on nodes holds until a patch raises it", () => {
    expectPasses(`
      nodePool p { machine m6i.large; limits nodes=2 }
      deployment web { replicas 3; requests cpu=1500m }
      at 10m patch nodePool p { limits nodes=3 }
      expect at 9m pending(web) == 1
      expect at 12m ready(web) == 3`);
  });

  test("a pool whose limits leave room for no machine gives a caution", () => {
    const codes = (cpu) =>
      run(
        `nodePool p { machine m6i.large; limits cpu=${cpu} }; deployment web { replicas 2; requests cpu=1500m }`,
      ).summary.cautions.map(({ code }) => code);
    expect(codes(5)).toContain("pool-at-max");
    expect(codes(6)).not.toContain("pool-at-max");
  });

  test("nothing is launched in a zone that is down", () => {
    expectPasses(`
      nodePool p { machine m6i.large; zones a }
      deployment web { replicas 0 }
      at 1m fail zone a for 10m
      at 2m scale web to 1
      expect at 11m nodes() == 0
      expect at 13m ready(web) == 1`);
  });

  test("a node that takes over 15 minutes is given up", () => {
    const { all } = story(`scenario { duration 20m }; ${POOL}; karpenter { boot 16m }; pod a {}`);
    expect(all("NodeDisrupted")).toMatchObject([{ reason: "Unregistered", seconds: 901 }]);
    expect(all("NodeLaunched")).toHaveLength(2);
  });

  test("a node class gives the kubelet's settings", async () => {
    const spec = { kubelet: { maxPods: 2 } };
    const nodeClass = { apiVersion: "karpenter.k8s.aws/v1", kind: "EC2NodeClass", metadata: { name: "c" }, spec };
    expect(machinesOf(await storyWith([nodePool(), nodeClass, deploymentObject("web", 3)], ""))).toHaveLength(2);
  });

  test.each([
    ['requirements "karpenter.k8s.aws/instance-family=m6j"', "requires karpenter.k8s.aws/instance-family in (m6j)"],
    ['machine m6i.large; requirements "kubernetes.io/arch=arm64"', "requires kubernetes.io/arch in (arm64)"],
  ])("a pool with %s is refused", (body, message) => {
    expect(mistakesIn(`nodePool p { ${body} }`)).toMatchObject([
      { code: "no-machine", message: expect.stringContaining(message) },
    ]);
  });
});

describe("disruption", () => {
  test("a decision says its reason and its saving", () => {
    const { all } = story(`${POOL}; deployment web { replicas 6; requests cpu=1 }; at 10m scale web to 1`);
    expect(all("NodeDisrupted")).toMatchObject([
      {
        reason: "Underutilized",
        message: "Replacing p-1 (m6i.2xlarge, on-demand, zone a) with m6i.large (on-demand): saves 0.288 an hour",
      },
    ]);
  });

  test("a budget with a schedule holds a node until its window ends", async () => {
    const budgets = [{ nodes: "0", schedule: "0 0 * * *", duration: "40m", reasons: ["Empty"] }];
    const { times } = await storyWith([nodePool({ disruption: { budgets } }), ownNode("n")], "");
    expect(times("NodeDisrupted")).toEqual([40 * 60 + 20]);
  });

  test("a result says what keeps an underused node, and what that costs", async () => {
    const annotations = { "karpenter.sh/do-not-disrupt": "true" };
    const items = [nodePool(), ownNode("n"), deploymentObject("web", 1, {}, { annotations })];
    const plan = await planOfFiles({ "a.json": JSON.stringify({ kind: "List", items }) });
    const [kept] = runPlan(plan).keptNodes;
    expect(kept).toMatchObject({ node: "n", pool: "p", keptBy: "web's do-not-disrupt annotation" });
    expect(kept.cost).toBeCloseTo(0.192, 2);
  });

  test("nodes drift one at a time, each after its replacement is Ready", () => {
    const { when, all } = story(`
      nodePool p { machine m6i.large; capacityType on-demand }
      deployment web { replicas 2; requests cpu=1500m; shutdown 1s }
      at 10m patch nodePool p { machine c6i.large }`);
    expect(all("NodeDisrupted").map(({ reason }) => reason)).toEqual(["Drifted", "Drifted"]);
    expect(all("NodeDisrupted")[0].message).toContain("requires node.kubernetes.io/instance-type in (c6i.large)");
    expect(when("NodeUp").slice(2)).toEqual(["p-3@665", "p-4@735"]);
    expect(when("NodeDown")).toEqual(["p-2@672", "p-1@742"]);
  });

  test("a budget blocks an expired node's drain until terminationGracePeriod ends it", () => {
    const text = (more) => `${POOL}; patch node p { expireAfter 20m; ${more} }
      scenario { duration 35m }; deployment web { disruptionBudget minAvailable=1 }`;
    expect(story(text("")).times("NodeDown")).toEqual([]);
    expect(story(text("terminationGracePeriod 5m")).times("NodeDown")).toEqual([1501]);
  });

  test("an imported node expires by the age that its dump shows", async () => {
    const old = ownNode("n");
    old.metadata.creationTimestamp = "2026-01-01T00:00:00Z";
    old.status.conditions = [{ type: "Ready", lastHeartbeatTime: "2026-01-30T23:30:00Z" }];
    const { all } = await storyWith([nodePool({ disruption: { consolidateAfter: "Never" } }), old], "");
    expect(all("NodeDisrupted")).toMatchObject([{ reason: "Expired", seconds: 1800 }]);
  });

  test("spot replaces spot only behind its gate", () => {
    const text = "nodePool p {}; deployment web { replicas 60; requests cpu=1 }; at 10m scale web to 1";
    expect(story(text).all("NodeDisrupted")).toEqual([]);
    expect(story(`${text}; karpenter { spotToSpotConsolidation true }`).all("NodeDisrupted")).toHaveLength(1);
  });
});

test("a result says that the cloud never runs out, and which node class it lacks", async () => {
  const assumed = async (...objects) => {
    const plan = await planOfFiles({ "a.pf": 'import "a.json"', "a.json": JSON.stringify(list(...objects)) });
    return runPlan(plan).assumptions.join();
  };
  const nodeClass = { apiVersion: "karpenter.k8s.aws/v1", kind: "EC2NodeClass", metadata: { name: "c" }, spec: {} };
  expect(await assumed(nodePool())).toMatch(/EC2NodeClass c is not in the input.*never to run out/);
  expect(await assumed(nodePool(), nodeClass)).not.toMatch(/EC2NodeClass/);
  expect(await assumed(ownNode("n"))).not.toMatch(/run out/);
});

test("a node of a machine that the table lacks is priced as its like, and so can be consolidated", async () => {
  const families = { key: "karpenter.k8s.aws/instance-family", operator: "In", values: ["m9z", "m6i"] };
  const pool = nodePool({}, { requirements: [families] });
  const large = node("n", { "karpenter.sh/nodepool": "p", "node.kubernetes.io/instance-type": "m9z.8xlarge" });
  large.status.capacity = large.status.allocatable = { cpu: "32", memory: "126Gi", pods: "110" };
  const manifests = JSON.stringify(list(pool, large, deploymentObject("web", 1)));
  const text = 'import "a.json"; expect node(web) == "p-1"';
  const { verdict, assumptions } = runPlan(await planOfFiles({ "a.pf": text, "a.json": manifests }));
  expect(verdict).toBe("passed");
  expect(assumptions.join()).toMatch(/m9z.8xlarge as m5a.8xlarge.*launches no instance-family m9z,/);
});

test("init leaves the nodes to an imported NodePool", async () => {
  const files = memoryFiles({ "a.json": JSON.stringify(list(nodePool(), deploymentObject("web", 2))) });
  const text = starterScenario(await link(["a.json"], files), ["a.json"]);
  expect(text).toMatch(/^karpenter \{/m);
  expect(text).toMatch(/^expect availability\(web\)/m);
  expect(text).not.toMatch(/^node /m);
});
