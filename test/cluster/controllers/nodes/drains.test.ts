import { expect, test } from "vitest";
import { deploymentObject, story, storyWith } from "../../../support/stories.js";

const NODES = `
  node old { capacity cpu=4, memory=8Gi }
  node new { capacity cpu=4, memory=8Gi }
  at 0s cordon node new
  at 30s uncordon node new`;

test("a drain takes every pod at once, bare ones too, but leaves daemons", () => {
  const { when } = story(`${NODES}
    daemonSet agent { }
    pod bare { terminationGracePeriod 1m }
    deployment web { }
    at 1m drain node old`);
  expect(when("Evicted").sort()).toEqual(["bare@60", "web-1@60"]);
  expect(when("Drained")).toEqual(["old@120"]);
});

test("a budget lets pods go one by one, each at the first retry after a replacement is Ready", () => {
  const { when } = story(`${NODES}
    deployment web { replicas 3; startup 10s; disruptionBudget maxUnavailable=1 }
    at 61s drain node old`);
  expect(when("Evicted")).toEqual(["web-1@61", "web-2@76", "web-3@91"]);
  expect(when("DrainBlocked")).toEqual(["web-2@61", "web-3@61"]);
  expect(when("Drained")).toEqual(["old@121"]);
});

test("a pod under two budgets cannot be evicted", async () => {
  const budget = (name) => ({
    apiVersion: "policy/v1",
    kind: "PodDisruptionBudget",
    metadata: { name },
    spec: { selector: { matchLabels: { app: "web" } }, maxUnavailable: 1 },
  });
  const { all } = await storyWith(
    [deploymentObject("web", 1), budget("a"), budget("b")],
    `${NODES}\nat 1m drain node old`,
  );
  expect(all("DrainBlocked")).toMatchObject([
    { message: expect.stringContaining("more than one PodDisruptionBudget") },
  ]);
  expect(all("Evicted")).toEqual([]);
});

test("loosening the budget frees a blocked drain", () => {
  const { when } = story(`${NODES}
    deployment web { disruptionBudget minAvailable=1 }
    at 1m drain node old
    at 602s patch web { disruptionBudget minAvailable=0 }`);
  expect(when("Evicted")).toEqual(["web-1@605"]);
});

test("uncordoning calls a blocked drain off", () => {
  const { when } = story(`${NODES}
    deployment web { disruptionBudget minAvailable=1 }
    at 1m drain node old
    at 2m uncordon node old
    at 3m scale web to 2`);
  expect([when("Evicted"), when("Drained")]).toEqual([[], []]);
});

test("the drain of a dead node ends only when it returns", () => {
  const { when } = story(`${NODES}
    deployment web { }
    at 1m fail node old for 10m
    at 2m drain node old`);
  expect(when("Scheduled")).toEqual(["web-1@0", "web-2@120"]);
  expect(when("Drained")).toEqual(["old@660"]);
});
