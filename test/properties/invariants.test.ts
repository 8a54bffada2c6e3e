import { describe, expect, test } from "vitest";
import { Run, runPlan } from "../../src/simulation/run.js";
import { generateScenario, seeds } from "../support/generate.js";
import { named, planOf, run } from "../support/run.js";

const SEEDS = seeds(15);

function observe(seed) {
  const rows = { node: [], workload: [], container: [], ranking: [] };
  const listener = Object.fromEntries(Object.keys(rows).map((name) => [name, (row) => rows[name].push(row)]));
  return { ...run(generateScenario(seed), { listener, sampleEveryMs: 30_000 }), ...rows };
}

const observed = SEEDS.map((seed) => [seed, observe(seed)]);

test("the generated scenarios reach every way to die", () => {
  const kinds = new Set(observed.flatMap(([, { events }]) => events.map(({ event, reason }) => `${event} ${reason}`)));
  const wanted = ["OOMKilled container", "OOMKilled node", "OOMKilled kubepods", "Evicted memory.available"];
  expect([...kinds]).toEqual(expect.arrayContaining([...wanted, "NodeDown failed", "Scaled SuccessfulRescale"]));
});

describe.each(observed)("seed %i", (seed, { events, pods, summary, node, workload, container, ranking }) => {
  test("requests fit allocatable, and use fits the machine", () => {
    const breaks = (row) =>
      row.memoryRequestedBytes > row.memoryAllocatableBytes ||
      row.cpuRequestedMillis > row.cpuAllocatableMillis ||
      row.cpuUsedMillis > row.cpuCapacityMillis ||
      row.memoryUsedBytes > row.memoryPeakBytes ||
      row.memoryPeakBytes > row.memoryCapacityBytes;
    expect(node.filter(breaks)).toEqual([]);
  });

  test("no pod outgrows its limit, or gets more CPU than it wants", () => {
    expect(pods.filter((pod) => pod.memoryPeakBytes > pod.memoryLimitBytes)).toEqual([]);
    expect(container.filter((row) => row.cpuUsedMillis > row.cpuDemandMillis)).toEqual([]);
  });

  test("each pod is reported once, and nothing happens to it after its end", () => {
    expect(pods).toHaveLength(
      named(events, "Created").length + events.filter((e) => e.event === "Rejected" && !e.node).length,
    );
    const lastEnds = new Map(pods.map(({ pod, endedMs }) => [pod, endedMs ?? Infinity]));
    expect(events.filter(({ pod, timeSeconds }) => Math.round(timeSeconds * 1000) > lastEnds.get(pod))).toEqual([]);
  });

  test("no more is served than offered, and no figure is NaN", () => {
    expect(workload.filter((row) => !(row.served >= 0 && row.served <= row.traffic))).toEqual([]);
    const rows = [...node, ...workload, ...container, ...pods, ...summary.workloads];
    expect(rows.filter((row) => Object.values(row).some((value) => Number.isNaN(value)))).toEqual([]);
  });

  test("a pressure eviction takes the pod that Kubernetes' keys put first", () => {
    const firsts = ranking
      .filter(({ decision }) => decision === "eviction")
      .map(({ candidates }) => {
        const isOver = ({ usage, request }) => Number(usage > request);
        return candidates.toSorted((a, b) => isOver(b) - isOver(a) || a.priority - b.priority || b.score - a.score)[0]
          .pod;
      });
    const evicted = named(events, "Evicted").filter(({ reason }) => reason.endsWith(".available"));
    expect(evicted.map(({ pod }) => pod)).toEqual(firsts);
  });

  test("listeners and slices change nothing", () => {
    const plan = planOf(generateScenario(seed));
    const again = [];
    const sliced = new Run(plan, { listener: { event: (event) => again.push(event) } });
    for (let untilMs = 1; untilMs < plan.durationMs; untilMs += 77_777) sliced.advance(untilMs);
    expect(sliced.finish()).toEqual(summary);
    expect(again).toEqual(events);
    expect(runPlan(structuredClone(plan))).toEqual(summary);
  });

  test("setting a param equals editing it", () => {
    const text = generateScenario(seed);
    const edited = run(text.replace(/param size = \d/, "param size = 5"));
    expect(run(text, { params: { size: "5" } })).toEqual(edited);
  });
});

test("adding a workload changes nobody else's draws", () => {
  const shop = `
    param surge = normal(4, 1)
    node n { capacity cpu=16, memory=64Gi }
    deployment api {
      replicas 3
      traffic 100 * surge * noise(20%)
      usage memory=(uniform(100Mi, 900Mi) + 1Mi * load) * noise(10%), cpu=lognormal(100m, 0.5)
    }`;
  const stranger =
    "param other = uniform(1, 2)\ndeployment first { replicas 2; usage memory=normal(1Gi, 50Mi) * noise(5%) * other }\n";
  const samplesOf = (text, seed = 1) => {
    const samples = [];
    run(text, {
      seed,
      sampleEveryMs: 60_000,
      listener: { container: (row) => row.workload === "api" && samples.push(row) },
    });
    return samples;
  };
  expect(samplesOf(stranger + shop)).toEqual(samplesOf(shop));
  expect(samplesOf(shop, 2)).not.toEqual(samplesOf(shop));
  expect(
    new Set(
      samplesOf(shop)
        .slice(-3)
        .map((row) => row.cpuDemandMillis),
    ).size,
  ).toBe(3);
});
