import { expect, test } from "vitest";
import { explainAccount, explainJson } from "../../../src/output/terminal/explain-account.js";
import { coloursFor } from "../../../src/output/terminal/text.js";
import { explain } from "../../../src/studies/explain/explain.js";
import { planOf } from "../../support/run.js";

const MI = 2 ** 20;
const NODE = 'scenario "s" { duration 10m }\nnode n { capacity cpu=4, memory=2Gi }\n';
const SQUEEZE = `scenario "s" { duration 10m }
  node n { capacity cpu=4, memory=2Gi; system memory=steps(0s: 0, 2m: 1000Mi) }
  pod greedy { requests memory=100Mi; usage memory=700Mi }
  pod small { usage memory=300Mi }\n`;

function story(text, pod) {
  const explanations = explain([planOf(text)], pod);
  return { ...explainJson(explanations), text: explainAccount(explanations, { colours: coloursFor({}) }) };
}

test("an evicted pod is saved by a request at its peak, at another's expense", () => {
  const { ranking, whatIf, text } = story(`${SQUEEZE}expect survives(small)`, "greedy");
  expect(ranking).toMatchObject({ rank: 1, candidates: [{ pod: "greedy" }, { pod: "small" }] });
  expect(whatIf.remedies).toMatchObject([
    {
      changes: [{ side: "requests", from: 100 * MI, to: 700 * MI }],
      outcome: "saved",
      newVictims: ["default/small"],
      failedExpectations: ["survives(small)"],
    },
  ]);
  expect(text).toContain("Yes. Run again with requests memory=700Mi (now 100Mi), it survives.");
});

test("a pod at exactly its request still goes before one with room to spare, so headroom is tried too", () => {
  const { whatIf } = story(`${SQUEEZE}patch small { requests memory=400Mi }`, "greedy");
  expect(whatIf).toMatchObject({ saved: false, withHeadroom: { outcome: "saved", changes: [{ to: 875 * MI }] } });
});

test("a survivor is told how close it came", () => {
  expect(story(SQUEEZE, "small")).toMatchObject({ fall: null, whatIf: null, ranking: { rank: 2 } });
});

test("the peak of a pod killed at its limit is what it would have used, and only that container changes", () => {
  const { whatIf } = story(
    `${NODE}deployment web {
      container app { requests memory=32Mi; limits memory=64Mi; usage memory=10Mi + spike(290Mi, at: 61s, for: 2s) }
      container log { limits memory=50Mi; usage memory=20Mi } }`,
    "web",
  );
  const changes = [{ container: "app", side: "limits", from: 64 * MI, to: 300 * MI }];
  expect(whatIf).toMatchObject({ saved: true, peakBytes: 320 * MI, remedies: [{ changes }] });
});

test.each([
  ["refused", "namespace default { limitRange Container { max memory=200Mi } }", "300Mi"],
  ["unschedulable", "pod neighbour { requests memory=1800Mi; usage memory=1Mi }", "300Mi"],
])("a pod that would be %s is not saved", (outcome, more, usage) => {
  const { whatIf } = story(
    `${NODE}${more}\npod p { start 10s; limits cpu=1, memory=64Mi; usage memory=${usage} }`,
    "p",
  );
  expect(whatIf).toMatchObject({ saved: false, remedies: [{ outcome }] });
});

test("a request does not save the only pod on a node that runs short anyway", () => {
  const { whatIf } = story(`${SQUEEZE}omit small\npatch greedy { usage memory=1000Mi }`, "greedy");
  expect(whatIf).toMatchObject({ saved: false, remedies: [{ outcome: "falls", evidence: { event: "Evicted" } }] });
});

test("a disk request saves a pod from a disk eviction", () => {
  const { whatIf } = story(
    `scenario "s" { duration 5m }
    node n { capacity cpu=4, memory=2Gi, ephemeral-storage=100Gi; system ephemeral-storage=steps(0s: 0, 1m: 42Gi) }
    pod big { usage ephemeral-storage=30Gi }
    pod other { usage ephemeral-storage=20Gi }`,
    "big",
  );
  expect(whatIf).toMatchObject({ resource: "ephemeral-storage", saved: true });
});

test("admission says where each amount came from", () => {
  const range = "limitRange Container { default cpu=300m; defaultRequest cpu=100m, memory=128Mi }";
  const { text } = story(`${NODE}namespace dev { ${range}; pod p { limits memory=1Gi } }`, "dev/p");
  expect(text).toContain("memory=1Gi (copied from its limit)");
  expect(text).toContain("cpu=100m (a LimitRange default)");
});

test("a refused pod and a pod that fits nowhere have stories too", () => {
  const text = `${NODE}namespace dev { quota pods=0; pod refused { } }\npod huge { requests memory=9Gi }`;
  expect(story(text, "refused").admission).toMatchObject({
    admitted: false,
    message: expect.stringContaining("quota"),
  });
  expect(story(text, "huge").placement).toMatchObject({ node: null, nodes: [{ refusals: ["Insufficient memory"] }] });
});

test("the nodes are listed with the score or the refusal that the scheduler gave", () => {
  const { placement } = story(
    `node tiny { capacity cpu=1, memory=512Mi }
    node snug { capacity cpu=2, memory=2Gi }
    node roomy { capacity cpu=16, memory=16Gi }
    pod p { requests cpu=1, memory=1Gi }`,
    "p",
  );
  expect(placement.nodes.map(({ node }) => node)).toEqual(["roomy", "snug", "tiny"]);
  expect([placement.node, placement.nodes[0].score > placement.nodes[1].score]).toEqual(["roomy", true]);
});

test("a name that fits no pod, or pods in two namespaces, is a mistake", () => {
  expect(() => story(SQUEEZE, "gredy")).toThrow('Did you mean "greedy"?');
  expect(() => story(`${SQUEEZE}namespace dev { pod small { } }`, "small")).toThrow("default/small, dev/small");
});
