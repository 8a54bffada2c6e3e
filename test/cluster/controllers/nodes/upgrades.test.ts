import { expect, test } from "vitest";
import { nodeChangeSentences } from "../../../../src/output/account/node-changes.js";
import { expectPasses, mistakesIn, run } from "../../../support/run.js";
import { story } from "../../../support/stories.js";

const POOL = "scenario { duration 30m; warmup 3m }; node w { count 3; capacity cpu=4, memory=16Gi; zones a, b, c }";

test("a surge adds each new node, in its old one's zone, before that is drained", () => {
  const { when, cluster } = story(`${POOL}; at 5m upgrade node w maxSurge=1, boot=1m`);
  expect(when("NodeUp")).toEqual(["w-4@360", "w-5@420", "w-6@480"]);
  expect(when("NodeDown")).toEqual(["w-1@360", "w-2@420", "w-3@480"]);
  expect([...cluster.nodes.values()].map(({ zone }) => zone)).toEqual(["a", "b", "c"]);
});

test("an upgrade waits for a zone that is down, and drains nothing meanwhile", () => {
  const { when } = story(`${POOL}; at 5m upgrade node w boot=1m; at 330s fail zone a for 570s`);
  expect(when("Drained")).toEqual(["w-1@960", "w-2@1020", "w-3@1080"]);
});

test("maxUnavailable removes nodes first", () => {
  expectPasses(`${POOL}
    at 5m upgrade node w maxUnavailable=2, boot=1m
    expect at 330s nodes() == 1
    expect at 390s nodes() == 2
    expect always nodes() <= 3
    expect nodes() == 3 and events(UpgradeComplete) == 1`);
});

test("only a budget keeps a slow starter available", () => {
  expectPasses(`${POOL}
    deployment api { replicas 2; startsOn w-1, w-2; startup 90s }
    at 5m upgrade node w maxSurge=1, boot=20s
    case "no budget" { expect downtime(api) > 0s }
    case "a budget" { patch api { disruptionBudget minAvailable=1 }; expect downtime(api) == 0s and events(Drained) == 3 }`);
});

test("new nodes have the machine of an earlier patch, and old ones keep their price until they go", () => {
  const { summary } = run(`
    scenario { duration 2h }
    node w { count 1; machine m6i.large }
    at 10m patch node w { machine m6i.xlarge }
    at 1h upgrade node w boot=0s`);
  expect(summary.totals.cost).toBeCloseTo(0.096 + 0.192, 5);
});

test.each([
  [`${POOL}; at 1m upgrade node w maxSurge=0`, "cannot both be 0"],
  [`${POOL}; at 1m upgrade node w surge=1`, 'has no key "surge"'],
  ["nodePool p {}; at 1m upgrade node p", "Karpenter decides"],
])("%s is refused", (text, message) => {
  expect(mistakesIn(text)[0].message).toContain(message);
});

test("the account says how long it took, or what blocks it", () => {
  const told = (more) => nodeChangeSentences(run(`${POOL}; at 5m upgrade node w boot=1m; ${more}`).summary);
  expect(told("")).toEqual(["The upgrade of w replaced 3 nodes in 3m."]);
  expect(told("deployment db { startsOn w-2; disruptionBudget minAvailable=1 }")).toEqual([
    "The upgrade of w is blocked on w-2 by db's disruption budget, with 1 of 3 nodes replaced.",
  ]);
});
