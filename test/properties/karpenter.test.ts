// Whatever the pods ask for and whatever befalls the nodes, Karpenter ends by running them all, and then rests.
import alea from "seedrandom/lib/alea.js";
import { expect, test, vi } from "vitest";
import { DisruptionMethods } from "../../src/cluster/controllers/nodes/karpenter/disruption-methods.js";
import { deploymentObject, storyWith } from "../support/stories.js";

const SEEDS = Number(process.env.PODFALL_SEEDS ?? 12);
const [ZONE, HOST] = ["topology.kubernetes.io/zone", "kubernetes.io/hostname"];

function placementsOf(name) {
  const labelSelector = { matchLabels: { app: name } };
  const spread = (topologyKey, whenUnsatisfiable) => ({
    topologySpreadConstraints: [{ topologyKey, maxSkew: 1, whenUnsatisfiable, labelSelector }],
  });
  const term = (topologyKey) => ({ topologyKey, labelSelector });
  const preferred = [{ weight: 1, podAffinityTerm: term(ZONE) }];
  return [
    {},
    spread(ZONE, "DoNotSchedule"),
    spread(HOST, "ScheduleAnyway"),
    spread("karpenter.sh/capacity-type", "ScheduleAnyway"),
    { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term(HOST)] } } },
    { affinity: { podAntiAffinity: { preferredDuringSchedulingIgnoredDuringExecution: preferred } } },
    { affinity: { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term(ZONE)] } } },
    { nodeSelector: { "kubernetes.io/arch": "arm64" } },
    { nodeSelector: { [ZONE]: "b", "karpenter.sh/capacity-type": "on-demand" } },
    { nodeSelector: { team: "batch" }, tolerations: [{ key: "batch", operator: "Exists" }] },
    { ports: [{ containerPort: 80, hostPort: 80 }] },
  ];
}

function generate(seed) {
  const random = alea(`karpenter ${seed}`);
  const pick = (items) => items[Math.floor(random() * items.length)];
  const names = ["a", "b", "c", "d"];
  const objects = names.map((name) =>
    deploymentObject(name, pick([1, 3, 7]), { cpu: pick(["100m", "700m", "3"]), ...pick(placementsOf(name)) }),
  );
  const trouble = () =>
    pick([
      `scale ${pick(names)} to ${pick([0, 2, 9])}`,
      `restart ${pick(names)}`,
      `reclaim node of ${pick(names)} notice ${pick(["0s", "30s", "2m"])}`,
      `fail node of ${pick(names)} for 8m`,
      `fail zone ${pick(["a", "b"])} for 4m`,
      `delete node of ${pick(names)}`,
      `drain node of ${pick(names)}`,
      `patch nodePool main { labels version=${pick([2, 3])} }`,
    ]);
  const machines = "machine m6i.large, c6i.xlarge, m6i.2xlarge, m6g.large, m6g.2xlarge";
  const text = [
    "scenario { duration 3h }",
    `nodePool main { ${machines}; budgets ${pick(["10%", "100%"])}; consolidateAfter ${pick(["0s", "2m"])} }`,
    `nodePool batch { ${machines}; labels team=batch; taints "batch:NoSchedule"; limits cpu=200 }`,
    pick([
      "",
      "daemonSet agent { priority 1000; requests cpu=200m }",
      'daemonSet agent { priority 1000; requests cpu=200m; tolerations "*" }',
    ]),
    pick(["", "patch a { disruptionBudget maxUnavailable=1 }"]),
    pick(["", "statefulSet db { replicas 2; requests cpu=1; volumeZone pinned }"]),
    ...Array.from({ length: 6 }, () => `at ${Math.floor(120 + random() * 1800)}s ${trouble()}`),
  ].join("\n");
  return { objects, text };
}

test.each(Array.from({ length: SEEDS }, (_, index) => index + 1))("seed %i", async (seed) => {
  const { objects, text } = generate(seed);
  const { cluster, times } = await storyWith(objects, text);
  const context = `${text}\n${JSON.stringify(objects.map(({ spec }) => [spec.replicas, spec.template.spec]))}`;
  const short = [...cluster.workloads.values()].filter(({ readyCount, desired }) => readyCount !== desired);
  expect(
    short.map(({ key, lastMessage }) => `${key} ${lastMessage}`),
    context,
  ).toEqual([]);
  expect(
    times("NodeLaunched").filter((seconds) => seconds > 2 * 3600),
    context,
  ).toEqual([]);
  const idle = [...cluster.nodes.values()].filter(({ pods }) => [...pods].every(({ onlyNode }) => onlyNode));
  expect(
    idle.map(({ name }) => name),
    context,
  ).toEqual([]);
});

test("the bound on a saving spares trials, and changes no decision", async ({ onTestFinished }) => {
  const couldSave = vi.spyOn(DisruptionMethods.prototype, "couldSave");
  onTestFinished(() => couldSave.mockRestore());
  const decisions = async () => {
    const all = [];
    for (let seed = 1; seed <= SEEDS / 2; seed++) {
      const { objects, text } = generate(seed);
      const { all: eventsNamed } = await storyWith(objects, text);
      all.push(eventsNamed("NodeDisrupted").map(({ seconds, message }) => `${seconds} ${message}`));
    }
    return all;
  };
  const bounded = await decisions();
  expect(couldSave).toHaveReturnedWith(false);
  couldSave.mockReturnValue(true);
  expect(await decisions()).toEqual(bounded);
});
