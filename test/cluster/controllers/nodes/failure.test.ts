import { describe, expect, test } from "vitest";
import { podObject, story, storyWith } from "../../../support/stories.js";

const TWO_NODES = "node n { count 2; capacity cpu=4, memory=8Gi }";

function taintsOf(cluster, name) {
  return cluster.nodes.get(name).taints.map(({ key, effect }) => `${key.split("/").at(-1)}:${effect}`);
}

/** When pods on each node were told to go, with one Deployment replica on every node. */
function replacedAt(nodes, zones, actions) {
  const { all } = story(`
    node n { count ${nodes}; zones ${zones}; capacity cpu=1, memory=8Gi }
    deployment web { replicas ${nodes}; requests cpu=1 }
    ${actions}`);
  return all("Created")
    .slice(nodes)
    .map(({ seconds }) => seconds);
}

function failing(count) {
  return Array.from({ length: count }, (_, at) => `at 10m fail node n-${at + 1}`).join("\n");
}

describe("a dead node", () => {
  test("is noticed after 45 s and its pods are replaced 300 s later", () => {
    const { when, cluster } = story(`${TWO_NODES}\ndeployment web { startsOn n-1 }\nat 10m fail node n-1`);
    expect(when("NodeDown")).toEqual(["n-1@600"]);
    expect(when("NodeNotReady")).toEqual(["n-1@645"]);
    expect(when("Scheduled")).toEqual(["web-2@945"]);
    expect(when("Deleted")).toEqual([]);
    expect(taintsOf(cluster, "n-1")).toEqual(["unreachable:NoSchedule", "unreachable:NoExecute"]);
  });

  test("still gets pods until it is noticed", () => {
    const { when } = story(`
      node n { capacity cpu=4, memory=8Gi }
      at 10m fail node n
      pod early { start 640s }
      pod late { start 650s }`);
    expect(when("Scheduled")).toEqual(["early@640"]);
    expect(when("Started")).toEqual([]);
  });

  test("that is back within the grace period is never noticed", () => {
    const { when } = story(`${TWO_NODES}\nat 10m fail node n-1 for 40s`);
    expect([when("NodeNotReady"), when("NodeUp")]).toEqual([[], ["n-1@640"]]);
  });

  test("that is back within the toleration keeps its pods", () => {
    const { when, cluster } = story(`${TWO_NODES}\ndeployment web { startsOn n-1 }\nat 10m fail node n-1 for 5m`);
    expect(when("Created")).toEqual(["web-1@0"]);
    expect(taintsOf(cluster, "n-1")).toEqual([]);
    expect([...cluster.workloads.values()][0].readyCount).toBe(1);
  });

  test("stays down until the later of two outages ends", () => {
    const { when } = story(`${TWO_NODES}\nat 10m fail node n-1 for 10m\nat 12m fail node n-1 for 1m`);
    expect([when("NodeDown"), when("NodeUp")]).toEqual([["n-1@600"], ["n-1@1200"]]);
  });

  test.each([
    ["it returns", "at 10m fail node n-1 for 20m", 1800],
    ["it is deleted", "at 10m fail node n-1\nat 30m delete node n-1", 1840],
    [
      "it is declared out of service",
      'at 10m fail node n-1\nat 30m patch node n-1 { taints "node.kubernetes.io/out-of-service=nodeshutdown:NoExecute" }',
      1800,
    ],
  ])("holds up a StatefulSet until %s", (_, actions, seconds) => {
    const nodes = "node n-1 { capacity cpu=4, memory=8Gi }\nnode n-2 { capacity cpu=4, memory=8Gi }";
    const { when } = story(`${nodes}\nstatefulSet db { startsOn n-1 }\n${actions}`);
    expect(when("Created")).toEqual(["db-0@0", `db-0@${seconds}`]);
  });
});

describe("many dead nodes", () => {
  test("are emptied one every 10 s in each zone", () => {
    expect(replacedAt(10, "a", failing(3))).toEqual([945, 955, 965]);
    expect(replacedAt(10, "a, b", failing(4))).toEqual([945, 945, 955, 955]);
  });

  test("are not emptied at all once 55% of a small zone is down", () => {
    expect(replacedAt(10, "a", failing(5))).toHaveLength(5);
    expect(replacedAt(10, "a", failing(6))).toEqual([]);
  });

  test("are emptied one every 100 s once 55% of a large zone is down", () => {
    expect(replacedAt(51, "a", failing(29)).slice(0, 3)).toEqual([945, 1045, 1145]);
  });

  test("are emptied at the normal rate if they are a whole zone", () => {
    expect(replacedAt(6, "a, b", "at 10m fail zone a")).toEqual([945, 955, 965]);
  });

  test("are spared while every zone is down, and emptied once one is back", () => {
    expect(replacedAt(2, "a, b", "at 10m fail zone a\nat 12m fail zone b")).toEqual([]);
    expect(replacedAt(2, "a, b", "at 10m fail zone a\nat 12m fail zone b for 18m")).toEqual([2100]);
  });
});

describe("NoExecute taints", () => {
  test("delete a pod at once, after its toleration, or never", async () => {
    const tolerating = (tolerationSeconds) => ({
      tolerations: [{ key: "repair", operator: "Exists", effect: "NoExecute", tolerationSeconds }],
    });
    const { when } = await storyWith(
      [podObject("intolerant"), podObject("briefly", tolerating(120)), podObject("for-ever", tolerating(undefined))],
      'node n { capacity cpu=4, memory=8Gi }\nat 10m patch node n { taints "repair=yes:NoExecute" }',
    );
    expect(when("Deleted")).toEqual(["intolerant@630", "briefly@750"]);
  });

  test("that an imported node came with stay", async () => {
    const resources = { cpu: "4", memory: "8Gi", pods: "110" };
    const node = {
      apiVersion: "v1",
      kind: "Node",
      metadata: { name: "sick" },
      spec: { taints: [{ key: "node.kubernetes.io/not-ready", effect: "NoExecute" }] },
      status: { capacity: resources, allocatable: resources },
    };
    const { when, cluster } = await storyWith([node, podObject("guest", { nodeName: "sick" })], "");
    expect(when("Deleted")).toEqual(["guest@330"]);
    expect(taintsOf(cluster, "sick")).toEqual(["not-ready:NoExecute"]);
  });
});
