import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { duel, InputError, parseScenario, rankForEviction, simulate } from "../../../src/index.js";
import { drawSituation } from "../../../src/studies/duel/draw.js";
import { scenarioText } from "../../../src/studies/duel/scenario-text.js";
import { shrink } from "../../../src/studies/duel/shrink.js";
import { victimOf } from "../../../src/studies/duel/situation.js";
import { SourceWords } from "../../../src/studies/duel/source-words.js";
import { learnVocabulary } from "../../../src/studies/duel/vocabulary.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { run } from "../../support/run.js";
import { firstExample } from "./first-example.js";

const play = (order, options = {}) => duel(order, { situations: 300, ...options });
const first = (isFirst) => (pods) => [...pods.filter(isFirst), ...pods.filter((...pod) => !isFirst(...pod))];

test("the simulated kubelet shows an order just the candidates and signal that the duel did, and evicts one", () => {
  const readsAll = (pods) => JSON.parse(JSON.stringify(pods));
  const vocabulary = learnVocabulary([readsAll], {}, () => 'x = ["acme.io/tier", "none", "pod", "a b", "1.10", 5000]');
  for (let index = 0; index < 80; index++) {
    const situation = drawSituation(3, index, vocabulary);
    const seen = [];
    const spy = (candidates, signal) => seen.push([structuredClone(candidates), signal]) && candidates;
    const text = scenarioText(situation, [victimOf(situation, spy).pod]);
    const { summary } = run(text, { evictionOrder: spy });
    expect([summary.expectations[0].passed, seen.length], text).toEqual([true, 2]);
    expect(seen[1], text).toMatchObject(seen[0]);
  }
});

test("an order that changes nothing never disagrees, and the result says what was not varied", () => {
  const { disagreements, notVaried } = play((candidates) => candidates, { signals: ["memory.available"] });
  expect(disagreements).toBe(0);
  expect(notVaried.join()).toMatch(/nodefs.available.*labels and annotations.*the namespace/);
});

test("shrinking keeps only the detail that the order reads", () => {
  const [{ pods, signal, confirmed }] = play(first(({ labels }) => labels["example.com/tier"] === "batch")).examples;
  const plain = { namespace: "default", priority: 0, startedSeconds: 0, request: 0, limit: 0 };
  expect([confirmed, signal, pods]).toMatchObject([true, "memory.available", [plain, plain]]);
  expect(pods.flatMap(({ labels }) => Object.entries(labels))).toEqual([["example.com/tier", "batch"]]);
});

test("a difference that needs three pods keeps three", () => {
  expect(play((pods) => (pods.length > 2 ? pods.reverse() : pods)).examples[0].pods).toHaveLength(3);
});

const RANKS = { gold: 0, bronze: 1 };
const YEAR = 365 * 86_400;

test.each([
  ["an annotation", ({ annotations }) => annotations["acme.io/spare"] === "yes please"],
  ["a label behind another", ({ labels }) => labels.team === "data" && labels.stage === "trial"],
  ["a value that is an object's key", ({ labels }) => RANKS[labels.plan] === 1],
  ["a number in an annotation", ({ annotations }) => Number(annotations.cost) > 750],
  ["a label's presence", ({ labels }) => "canary" in labels],
  ["a prefix of any key", ({ labels }) => Object.keys(labels).some((key) => key.startsWith("spot.io/"))],
  ["a copy of the pod", (pod) => structuredClone(pod).labels.app === "true"],
  ["a namespace's prefix", ({ namespace }) => namespace.startsWith("preview-")],
  ["a pattern of names", ({ workload }) => /^(cron|tmp)-/.test(workload)],
  ["a replica's name", ({ pod, workload }) => pod !== workload],
  ["one priority", ({ priority }) => priority === 4321],
  ["a start after two days", ({ startedSeconds }) => startedSeconds > 2 * 24 * 3600],
  ["a start after a year that is written elsewhere", ({ startedSeconds }) => startedSeconds > YEAR],
  ["a start in the warm-up", ({ startedSeconds }) => startedSeconds < 0],
  ["a start between two seconds", ({ startedSeconds }) => !Number.isInteger(startedSeconds)],
  ["a few bytes of memory", ({ usage, limit }) => usage > 0 && usage < 1000 && limit > 2 ** 21],
  ["one request", ({ request }) => request === 384 * 1024 * 1024],
  ["a band of mebibytes", ({ usage }) => usage / 2 ** 20 > 777 && usage / 2 ** 20 < 779],
  ["a request that is not round", ({ request }) => request % 1024 !== 0],
  ["a StatefulSet's first pod", ({ pod }) => /-0$/.test(pod)],
  ["a long name", ({ pod }) => pod.length > 40],
  ["a count of replicas", ({ workload }, _, pods) => pods.filter((pod) => pod.workload === workload).length > 5],
  ["a negative annotation", ({ annotations }) => Number(annotations.cost) < -100],
  ["a fraction in an annotation", ({ annotations }) => Number(annotations.weight) === 0.25],
  ["a list in an annotation", ({ annotations }) => annotations.owners?.split(",").length > 2],
  ["a count of labels", ({ labels }) => Object.keys(labels).length > 3],
  ["a start in a long warm-up", ({ startedSeconds }) => startedSeconds < -600],
  ["a priority with a class", ({ priority, qos }) => priority === 8765 && qos === "Guaranteed"],
  ["a full node", (pod, _, pods) => pods.length > 110 && pod.pod === "c"],
])("an order that reads %s is found out, and its example runs", (_, isFirst) => {
  expect(firstExample(first(isFirst))).toMatchObject({ confirmed: true });
});

test("a limit that only a disk could have is not shrunk into one of memory", () => {
  const pod = { namespace: "default", labels: [], annotations: [], qos: "Burstable", priority: 0, startSeconds: 0 };
  const workloads = ["a", "b"].map((name) => ({ ...pod, name, usage: 6000, request: 0, limit: 6001 }));
  const keepsLimits = (situation) => situation.workloads.every(({ limit }) => limit === 6001);
  const { signal } = shrink({ signal: "nodefs.available", node: "worker", workloads }, true, keepsLimits);
  expect(signal).toBe("nodefs.available");
});

test("a little memory is drawn, and written so that a scenario takes it", () => {
  const order = first(({ usage }) => usage > 0 && usage < 1000);
  const [example] = play(order, { signals: ["memory.available"] }).examples;
  expect(example).toMatchObject({ confirmed: true, scenario: expect.stringMatching(/memory=0\.\d+k/) });
});

test.each([
  ["512 * 1024", 524_288],
  ["const MI = 1024 ** 2;\nconst BIG: number = 300 * MI;\nusage > BIG + 7", 314_572_807],
  ["usage > (1 << 20) * 1.5", 1_572_864],
  ["3 * Math.pow(2, 30)", 3 * 2 ** 30],
  ["0xff_ffn", 65_535],
])("the source %j has the number %d", (source, number) => {
  expect(new SourceWords(source).numbers).toContain(number);
});

test("the command finds a value in a module that the order imports", () => {
  const cwd = scratchFolder({
    "names.ts": 'export const SPARE: string = "expendable";',
    "order.ts": `import { SPARE } from "./names";
      export default (pods) => pods.toSorted((a, b) => +(b.labels.role === SPARE) - +(a.labels.role === SPARE));`,
  });
  const { status, stdout } = podfall(["duel", "--eviction-order", "./order.ts", "--expect-same"], { cwd });
  expect([status, stdout]).toEqual([1, expect.stringContaining("role=expendable")]);
});

test("the library ranks candidates as a run does, and gives each run's rankings", () => {
  const [{ pods, signal, scenario, victim, victimAgainst }] = play("qos-first").examples;
  const ranked = rankForEviction(pods, signal).map(({ pod }) => pod);
  expect([ranked[0], rankForEviction(pods, signal, "qos-first")[0].pod]).toEqual([victimAgainst, victim]);
  const { rankings } = simulate(parseScenario(scenario));
  expect(rankings).toMatchObject([{ reason: signal, candidates: ranked.map((pod) => ({ pod })) }]);
});

test.each([{ situations: 0 }, { signals: ["memory"] }, { against: "kubelet" }, { labels: { tier: ["a b"] } }])(
  "%j is bad input",
  (options) => expect(() => play("qos-first", options)).toThrow(InputError),
);

test("qos-first against kubernetes writes a small scenario that runs, and shows the difference", () => {
  const cwd = scratchFolder();
  const duel = (...flags) => podfall(["duel", "--situations", "100", "--json", ...flags], { cwd });
  const { disagreements, examples } = JSON.parse(duel("--eviction-order", "qos-first").stdout);
  const [{ file, pods, victim, victimAgainst }] = examples;
  expect([disagreements > 0, pods.length <= 4, victim === victimAgainst]).toEqual([true, true, false]);
  const disrupted = ["qos-first", "kubernetes"].map((order) => {
    const { status, stdout } = podfall(["run", file, "--eviction-order", order, "--json"], { cwd });
    return [status, ...JSON.parse(stdout).workloads.flatMap(({ name, evictions }) => (evictions ? name : []))];
  });
  expect(disrupted).toEqual([
    [0, victim],
    [0, victimAgainst],
  ]);
  expect(duel("--eviction-order", "qos-first", "--expect-same").status).toBe(1);
  expect(duel("--eviction-order", "kubernetes", "--expect-same").status).toBe(0);
  expect(existsSync(join(cwd, file))).toBe(false);
});

test("an order that loses a pod is bad input", () => {
  expect(() => play((pods) => pods.slice(1))).toThrow("lost pod");
});
