// What must hold of any scenario text. Each check throws if it does not, and an `InputError` is a right answer.
import assert from "node:assert/strict";
import { Report } from "../../src/diagnostics/report.js";
import { formatScenario } from "../../src/input/language/format.js";
import { parseAsWritten } from "../../src/input/language/parse.js";
import { linkText } from "../../src/input/link.js";
import { bind, caseNames } from "../../src/scenario/bind/bind.js";
import { checkRunnable, Run, runPlan } from "../../src/simulation/run.js";
import { checkPlan } from "../../src/studies/check/check.js";
import { plainStepper } from "../support/plain-stepper.js";

const MOST_TICKS = 500;
const LONGEST_RUN_MS = 90 * 60_000;
const MOST_PODS = 200;
const TABLES = ["event", "pod", "ranking", "node", "workload", "container", "cost", "cgroup"];

/** `text` is the input, which a message may quote. */
export function checkRow(row, text = "") {
  for (const [key, value] of Object.entries(row)) {
    const leak = typeof value === "string" && /NaN|undefined|Infinity|\[object|\[native/.exec(value)?.[0];
    const isBad = typeof value === "number" ? !Number.isFinite(value) : leak && !text.includes(leak);
    assert(!isBad, `${key} is ${value}`);
  }
}

export const commentsOf = (text) =>
  [...text.matchAll(/"(?:[^"\\\n]|\\.)*"|(#[^\r\n]*)/g)].flatMap((match) => match[1]?.trimEnd() ?? []);

/** The syntax tree, which decides every result, without places. An expectation's text is quoted as it is spaced. */
export function treeOf(text) {
  const report = new Report();
  const statements = parseAsWritten(text, "s.pf", report);
  const plain = (key, value) =>
    key === "span" ? undefined : value?.type === "expect" ? { ...value, text: value.text.replace(/\s/g, "") } : value;
  return report.hasErrors ? undefined : JSON.stringify(statements, plain);
}

export function checkFormatting(text) {
  const formatted = formatScenario(text);
  assert.equal(formatScenario(formatted), formatted, "formatting twice changes nothing");
  assert.deepEqual(commentsOf(formatted), commentsOf(text), "formatting keeps the comments");
  assert.equal(treeOf(formatted), treeOf(text), "formatting keeps the syntax tree");
}

/** The plan of one case, cut short. Undefined if it is too large to run in a moment. */
function smallPlanOf(text) {
  const scenario = linkText(text);
  const names = caseNames(scenario);
  const plan = bind(scenario, { case: names[text.length % names.length] });
  const sizes = [...plan.pools, ...plan.workloads, ...plan.actions].map((each) => each.count ?? each.replicas ?? 0);
  const longestMs = Math.min(LONGEST_RUN_MS, MOST_TICKS * plan.tickMs);
  if (Math.max(...sizes) > MOST_PODS || plan.warmupMs > longestMs) return undefined;
  for (const diagnostic of checkPlan(plan).diagnostics) checkRow(diagnostic, text);
  checkRunnable(plan);
  if (plan.durationMs <= longestMs) return plan;
  const expectations = plan.expectations.map((each) => ({ ...each, fromMs: 0, toMs: longestMs }));
  return { ...plan, durationMs: longestMs, expectations };
}

function observe(plan, forecast) {
  const rows = Object.fromEntries(TABLES.map((name) => [name, []]));
  const keep = (name) => [name, ({ memoryByPod, ...row }) => rows[name].push(row)];
  const listener = Object.fromEntries(TABLES.map(keep));
  return { summary: runPlan(plan, { listener, forecast, sampleEveryMs: plan.tickMs * 7 }), rows };
}

function checkInvariants({ summary, rows }, text) {
  for (const row of [summary.totals, summary.params, ...summary.workloads, ...summary.expectations])
    checkRow(row, text);
  for (const row of Object.values(rows).flat()) checkRow(row, text);
  for (const row of rows.node) assert(row.cpuUsedMillis <= row.cpuCapacityMillis, "CPU use fits the machine");
  for (const row of rows.container) assert(!(row.cpuUsedMillis > row.cpuDemandMillis), "no CPU beyond the demand");
  for (const row of rows.workload) assert(!(row.served > row.traffic), "no more is served than offered");
}

export function checkRun(text) {
  const plan = smallPlanOf(text);
  if (plan) checkInvariants(observe(plan), text);
}

/** Also holds the run to the plain stepper's, and to one made in slices with nobody listening. */
export function checkRunThoroughly(text) {
  const plan = smallPlanOf(text);
  if (!plan) return;
  const [fast, plain] = [observe(plan), observe(plan, plainStepper(plan))];
  checkInvariants(fast, text);
  for (const name of TABLES) assert.deepEqual(fast.rows[name], plain.rows[name], `the plain stepper's ${name} rows`);
  assert.deepEqual(fast.summary, plain.summary, "the plain stepper's summary");
  const sliced = new Run(plan);
  for (let untilMs = 1; untilMs < plan.durationMs; untilMs += 77_777) sliced.advance(untilMs);
  assert.deepEqual(sliced.finish(), fast.summary, "listeners and slices change nothing");
}
