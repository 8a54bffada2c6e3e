// Whatever is typed gives an InputError or a run with real numbers in every row. FUZZ_SEED tries other inputs.
import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { InputError } from "../../../src/diagnostics/diagnostic.js";
import { checkRunnable, runPlan } from "../../../src/simulation/run.js";
import { formatDuration, parseDuration } from "../../../src/units/duration.js";
import { formatQuantity, parseQuantity } from "../../../src/units/quantity.js";
import { toNumber } from "../../../src/units/rational.js";
import { planOf } from "../../support/run.js";

const seed = Number(process.env.FUZZ_SEED ?? 1);
const numRuns = Number(process.env.FUZZ_RUNS ?? 250);
const LONGEST_RUN_MS = 120_000;
const MOST_PODS = 200;

function checkRow(row) {
  for (const [key, value] of Object.entries(row)) {
    const isBad =
      typeof value === "number"
        ? !Number.isFinite(value)
        : /NaN|undefined|\[object/.test(typeof value === "string" ? value : "");
    if (isBad) throw new Error(`${key} is ${value}`);
  }
}

function survives(text, pickCase = 0) {
  try {
    const names = [...text.matchAll(/^case "(.*?)"/gm)].map((match) => match[1]);
    const plan = planOf(text, { case: names[pickCase % names.length] });
    checkRunnable(plan);
    const sizes = [...plan.pools, ...plan.workloads, ...plan.actions].map((each) => each.count ?? each.replicas ?? 0);
    if (Math.max(...sizes) > MOST_PODS || plan.warmupMs > LONGEST_RUN_MS) return;
    const listener = Object.fromEntries(
      ["event", "pod", "node", "workload", "container", "cost", "cgroup"].map((name) => [name, checkRow]),
    );
    const durationMs = Math.min(plan.durationMs, LONGEST_RUN_MS);
    const expectations = plan.expectations.map((each) => ({ ...each, fromMs: 0, toMs: durationMs }));
    const summary = runPlan({ ...plan, durationMs, expectations }, { listener });
    for (const row of [summary.totals, summary.params, ...summary.workloads, ...summary.expectations]) checkRow(row);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const diagnostic of error.diagnostics) checkRow(diagnostic);
    expect(error.message).not.toMatch(/Token|Expecting|Redundant/);
  }
}

const NUMBERS = [
  "0",
  "1",
  "3",
  "0.5",
  "1m",
  "5m",
  "1ms",
  "7s",
  "0s",
  "100%",
  "0%",
  "1Mi",
  "3Gi",
  "8Ei",
  "1e18",
  "1n",
  "(0 - 1)",
];
const WORDS =
  `{ } ( ) [ ] , ; : = == < + - * / # " \n none node pod patch omit case set param curve expect at from to always
  and not load request limit usage limits container sidecar ready line "*" __proto__ constructor \u001b[2J \0 ñ`.split(
    / +/,
  );
const SCENARIOS = ["scenarios/lessons", "scenarios/kernel", "scenarios/field-reports", "scenarios/admission"]
  .flatMap((folder) => readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, "utf8")))
  .filter((text) => !text.includes("import "))
  .map((text) => text.replace(/#.*/g, ""));

test("a heap of words", () => {
  const words = fc.array(fc.constantFrom(...WORDS, ...NUMBERS), { maxLength: 30 });
  fc.assert(
    fc.property(words, (each) => survives(each.join(" "))),
    { seed, numRuns },
  );
});

test.each([
  ["words", /[\w.%/-]+|\S/g, [...WORDS, ...NUMBERS, ""]],
  ["numbers", /(?<![\w"-])\d[\w.%]*/g, NUMBERS],
])("a scenario with a few %s changed", (_, pattern, replacements) => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom(...replacements)), { minLength: 1, maxLength: 3 });
  const edit = (text, [place, word]) => {
    const matches = [...text.matchAll(pattern)];
    const { index, 0: old } = matches[place % matches.length];
    return text.slice(0, index) + word + text.slice(index + old.length);
  };
  const texts = fc.tuple(fc.constantFrom(...SCENARIOS), edits).map(([text, each]) => each.reduce(edit, text));
  fc.assert(fc.property(texts, fc.nat(), survives), { seed, numRuns, endOnFailure: true });
});

test("any curve, anywhere", () => {
  const time = fc.constantFrom("0s", "1ms", "1s", "13s", "1m");
  const call = (template, ...parts) => fc.tuple(...parts).map((values) => template.replace(/#/g, () => values.shift()));
  const curveOf = (leaves) =>
    fc.letrec((tie) => ({
      curve: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...NUMBERS.filter((each) => !each.endsWith("s")), "noise(50%)", ...leaves),
        call("(# # #)", tie("curve"), fc.constantFrom("+", "-", "*", "/"), tie("curve")),
        ...["min(#, #)", "max(#, #)", "normal(#, #)", "wave(#, #, period: 13s)"].map((each) =>
          call(each, tie("curve"), tie("curve")),
        ),
        ...["leak(#, per: #)", "spike(#, at: 3s, for: #)", "repeat(#, every: #)", "shift(#, by: #)"].map((each) =>
          call(each, tie("curve"), time),
        ),
        call("ramp(#, #, over: #)", tie("curve"), tie("curve"), time),
      ),
    })).curve;
  const key = fc.constantFrom("memory", "cpu", "cache", "ephemeral-storage", "pids");
  const text = call(
    `scenario { duration 1m }; node n { capacity cpu=2, memory=4Gi; system #=# }
     deployment a { replicas 2; limits memory=1Gi; traffic #; usage #=# }
     expect availability(a, worst: 10s) > throttled(a)`,
    fc.constantFrom("memory", "cpu"),
    curveOf([]),
    curveOf([]),
    key,
    curveOf(["load", "request", "limit"]),
  );
  fc.assert(
    fc.property(text, (each) => survives(each)),
    { seed, numRuns, endOnFailure: true },
  );
});

test("quantities and durations are read or refused, and what is printed reads back the same", () => {
  const pieces = fc.array(fc.constantFrom(..."0 1 9 25 . e E + - i K M G k m n u s h d ms 999".split(" ")), {
    maxLength: 7,
  });
  const readsBack = (each) => {
    const [quantity, duration] = [parseQuantity(each.join("")), parseDuration(each.join(""))];
    if (quantity && quantity.nanos < 10n ** 27n && quantity.nanos >= 0n)
      expect(parseQuantity(formatQuantity(quantity)).nanos).toBe(quantity.nanos);
    const durationMs = duration && Math.round(toNumber(duration));
    if (Number.isSafeInteger(durationMs)) expect(toNumber(parseDuration(formatDuration(durationMs)))).toBe(durationMs);
  };
  fc.assert(fc.property(pieces, readsBack), { seed, numRuns: numRuns * 10 });
});
