import { expect, test } from "vitest";
import { runPlan } from "../../src/simulation/run.js";
import { generateScenario, seeds } from "../support/generate.js";
import { plainStepper } from "../support/plain-stepper.js";
import { planOf } from "../support/run.js";

const CONDITIONS = [
  ...[60, 150, 300, 500, 900].flatMap((mib) => [
    `usage("service-*", memory) < ${mib}Mi`,
    `usage("service-*", memory) >= ${mib / 2}Mi or ready("service-*") == 0`,
    `not (usage("service-*", memory) * 2 - 100Mi > ${mib}Mi and usage("service-*", cpu) > 50m)`,
  ]),
  ...[50, 200, 600].map((millis) => `usage("service-*", cpu) <= ${millis}m`),
  'usage("service-*", memory) / limits("service-*", memory) < 80%',
  'usage("service-*", memory) != 100Mi',
  ...[100, 99.9, 95, 70].map((percent) => `availability("service-*") >= ${percent}%`),
  'availability("service-*") < 99%',
  'availability("service-*", from: 3m) >= 90%',
  ...["0", "15s", "2m"].map((time) => `downtime("service-*") <= ${time}`),
];

test.each(seeds(15))("a span that skips ticks fails when one that checks every tick does, seed %i", (seed) => {
  const lines = CONDITIONS.flatMap((condition) => [`expect always ${condition}`, `expect from 4m to 9m ${condition}`]);
  const plan = planOf([generateScenario(seed), ...lines].join("\n"));
  const [fast, plain] = [undefined, plainStepper(plan)].map((forecast) => runPlan(plan, { forecast }).expectations);
  expect(new Set(plain.map(({ found }) => found)).size).toBeGreaterThan(2);
  expect(fast).toEqual(plain);
});
