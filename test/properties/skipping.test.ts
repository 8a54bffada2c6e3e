import { expect, test } from "vitest";
import { Run, runPlan } from "../../src/simulation/run.js";
import { generateScenario, seeds } from "../support/generate.js";
import { plainStepper } from "../support/plain-stepper.js";
import { planOf } from "../support/run.js";

function everything(plan, sampleEveryMs, forecast) {
  const rows = { event: [], pod: [], ranking: [], node: [], workload: [], container: [] };
  const keep = (name) => [name, ({ memoryByPod, ...row }) => rows[name].push(row)];
  const listener = Object.fromEntries(Object.keys(rows).map(keep));
  return { summary: runPlan(plan, { listener, forecast, sampleEveryMs }), ...rows };
}

test.each(seeds(40))("skipping equals never skipping, seed %i", (seed) => {
  const plan = planOf(generateScenario(seed));
  // Peaks are searched for between samples that lie over a block apart, and read from a cursor between nearer ones.
  const everyMs = seed % 2 === 0 ? 700_000 : 30 * plan.tickMs;
  const [fast, plain] = [everything(plan, everyMs), everything(plan, everyMs, plainStepper(plan))];
  for (const name of ["event", "ranking", "pod", "node", "container", "workload", "summary"]) {
    expect(fast[name], name).toEqual(plain[name]);
  }
});

test.each(seeds(20))("samples that are worked out ahead equal the kernel's figures of the moment, seed %i", (seed) => {
  const plan = planOf(generateScenario(seed));
  const sum = (items, amountOf) => items.reduce((total, item) => total + amountOf(item), 0);
  const [sampled, direct] = [[], []];
  const listener = {
    node({ node: name, memoryUsedBytes, cpuUsedMillis, memoryByPod }) {
      const { kernel, cluster } = run.world;
      const node = cluster.nodes.get(name);
      const { pods, bytes } = memoryByPod();
      sampled.push(memoryUsedBytes, cpuUsedMillis, ...bytes, sum(bytes, Number));
      const memoryOf = (pod) => kernel.podUsage(pod, "memory");
      direct.push(kernel.nodeUsage(node, "memory", false), kernel.nodeCpuUsedMillis(node));
      direct.push(...pods.map(memoryOf), sum([...node.pods], memoryOf));
    },
    workload({ namespace, workload: name, memoryBytes, cpuUsedMillis, cpuDemandMillis }) {
      const { kernel, cluster } = run.world;
      const { pods } = [...cluster.workloads.values()].find(
        ({ spec }) => spec.name === name && spec.namespace === namespace,
      );
      const containers = [...pods].flatMap((pod) => pod.containers);
      sampled.push(memoryBytes, cpuUsedMillis, cpuDemandMillis);
      direct.push(
        sum([...pods], (pod) => kernel.podUsage(pod, "memory")),
        sum(containers, (container) => kernel.cpuUsedMillis(container)),
        sum(containers, (container) => kernel.cpuDemandMillis(container)),
      );
    },
  };
  const run = new Run(plan, { listener, sampleEveryMs: plan.tickMs * [3, 6, 7.5, 20][seed % 4] });
  run.finish();
  expect(sampled.length).toBeGreaterThan(0);
  expect(sampled).toEqual(direct);
});
