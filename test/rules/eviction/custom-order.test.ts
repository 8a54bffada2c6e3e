import { expect, test } from "vitest";
import { InputError, parseScenario, simulate } from "../../../src/index.js";
import { named } from "../../support/run.js";

const MIB = 2 ** 20;
const scenario = parseScenario(`
  node n { capacity cpu=2, memory=1000Mi; system memory=steps(0s: 0, 1m: 590Mi) }
  pod greedy { labels tier=web; priority -5; requests memory=100Mi; limits memory=400Mi; usage memory=300Mi }
  pod small  { usage memory=50Mi }
  pod dns    { priorityClass system-cluster-critical }
  expect at 30s evictionRank(small) == 1
`);
const victimsUnder = (evictionOrder) =>
  named(simulate(scenario, { evictionOrder }).events, "Evicted").map(({ pod }) => pod);

test("a custom order decides who falls, and what evictionRank says", () => {
  const smallestFirst = (candidates) => candidates.sort((a, b) => a.usage - b.usage);
  expect(victimsUnder(undefined)).toEqual(["greedy"]);
  expect(victimsUnder("qos-first")).toEqual(["small"]);
  expect(victimsUnder(smallestFirst)).toEqual(["small"]);
  expect(simulate(scenario, { evictionOrder: smallestFirst }).summary.expectations[0].passed).toBe(true);
});

test("it gets the candidates in Kubernetes' order, without critical pods, and the signal", () => {
  const calls = [];
  victimsUnder((...args) => calls.push(args) && args[0]);
  const greedy = { namespace: "default", pod: "greedy", workload: "greedy", node: "n", labels: { tier: "web" } };
  const amounts = { qos: "Burstable", priority: -5, usage: 300 * MIB, request: 100 * MIB, limit: 400 * MIB };
  expect(calls.at(-1)).toMatchObject([
    [{ ...greedy, ...amounts, startedSeconds: 2 }, { pod: "small" }],
    "memory.available",
  ]);
});

test("changing or copying the candidates changes nothing else", () => {
  const vandal = (candidates) => candidates.map((each) => ({ ...Object.assign(each, { usage: 0 }) }));
  expect(simulate(scenario, { evictionOrder: vandal })).toEqual(simulate(scenario));
});

test.each([
  [
    "threw on node n: boom",
    () => {
      throw new Error("boom");
    },
  ],
  ["lost pod default/greedy", (candidates) => candidates.slice(1)],
  ["returned pod default/greedy twice", ([first]) => [first, first]],
  ["something that is not a candidate", (candidates) => candidates.map(({ pod }) => pod)],
  ["something that is not a candidate", () => [null, undefined]],
  ["returned undefined, not an array", () => undefined],
  ["returned a promise", () => Promise.reject(new Error("late"))],
  ['Did you mean "qos-first"?', "qos_first"],
])("a bad order is told: %s", (message, order) => {
  expect(() => victimsUnder(order)).toThrow(InputError);
  expect(() => victimsUnder(order)).toThrow(message);
});
