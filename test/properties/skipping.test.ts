import { expect, test } from "vitest";
import { runPlan } from "../../src/simulation/run.js";
import { generateScenario, seeds } from "../support/generate.js";
import { plainStepper } from "../support/plain-stepper.js";
import { planOf } from "../support/run.js";

function everything(plan, forecast) {
  const rows = { event: [], pod: [], ranking: [], node: [], workload: [], container: [] };
  const keep = (name) => [name, ({ memoryByPod, ...row }) => rows[name].push(row)];
  const listener = Object.fromEntries(Object.keys(rows).map(keep));
  return { summary: runPlan(plan, { listener, forecast, sampleEveryMs: 700_000 }), ...rows };
}

test.each(seeds(40))("skipping equals never skipping, seed %i", (seed) => {
  const plan = planOf(generateScenario(seed));
  const [fast, plain] = [everything(plan), everything(plan, plainStepper(plan))];
  for (const name of ["event", "ranking", "pod", "node", "container", "workload", "summary"]) {
    expect(fast[name], name).toEqual(plain[name]);
  }
});
