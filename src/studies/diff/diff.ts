import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { fewestReplicas, isScalable, workloadKey } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import type { Scenario } from "../../scenario/scenario.js";
import { checkRunnable } from "../../simulation/run.js";
import { mergedCautions, type Notice } from "../../simulation/summary.js";
import { variesBySeed } from "../../simulation/ties.js";
import { formatDuration, SECOND_MS } from "../../units/duration.js";
import { sumOf } from "../../units/lists.js";
import { qualified } from "../../units/wording.js";
import { isPass } from "../runner/outcome.js";
import type { MeasuredOutcome, Runner, Trial } from "../runner/runner.js";
import { workloadName } from "../runner/statements.js";
import { type InputChange, inputChanges } from "./input-changes.js";
import { isBeyondNoise } from "./paired-test.js";
import type { Explained } from "./tally.js";

export const DIFF_DEFAULTS = { budget: 4000, seeds: 100 };

export interface DiffQuestion {
  readonly base: Scenario;
  readonly seeds?: number;
  /** The share by which cost may rise. Without it, cost is reported and never worse. */
  readonly costRise?: number;
}

export type FigureKind = "pass rate" | "deaths" | "availability" | "cost";

/** A case of both scenarios, perhaps with a failure that the diff adds to both. */
export interface DiffCase {
  readonly caseName: string | null;
  readonly statements?: readonly string[];
  /** For an added failure: "if the node of db fails". */
  readonly premise?: string;
}

export interface FigureChange {
  readonly setting: DiffCase;
  readonly kind: FigureKind;
  /** The expectation or the workload. Empty for a figure of the whole run. */
  readonly subject: string;
  /** Means over the seeds. */
  readonly base: number;
  readonly now: number;
  readonly change: "worse" | "better" | "within noise" | "same" | "higher" | "lower";
  /** The seed in which it worsened most, and why. */
  readonly seed: number;
  readonly cause: string;
}

export interface Differences {
  readonly question: DiffQuestion;
  readonly inputs: readonly InputChange[];
  readonly comparisons: readonly FigureChange[];
  /** The cases that only one side has, which are not run. */
  readonly unmatchedCases: readonly string[];
  /** What the new scenario's expectations rest on. */
  readonly unsimulated: readonly Notice[];
  /** Those that the base did not have. */
  readonly cautions: readonly Notice[];
  /** The share of the new scenario's runs that pass, in its weakest case. */
  readonly passRate: number;
  readonly seeds: number;
  readonly runs: number;
}

type Outcome = MeasuredOutcome<"tally">;
type Pair = { readonly seed: number; readonly base: Outcome; readonly now: Outcome };

interface Figure {
  readonly setting: DiffCase;
  readonly pairs: readonly Pair[];
  readonly kind: FigureKind;
  readonly subject: string;
  readonly read: (outcome: Outcome) => Explained;
}

/** The chance that noise alone is called worse, for all the figures of one kind together. */
const FALSE_ALARMS = 0.01;
/** Availability must move by this much, and by this share of what the base loses, to be called a change. */
const LEAST_CHANGE = { availability: 1e-4, shareOfLoss: 0.05 };
const MOST_ADDED_FAILURES = 3;

/** A lone replica shows only when it is lost, so the diff loses it on both sides even if no case does. */
function addedFailures(caseName: string | null, base: Plan, plan: Plan): DiffCase[] {
  const needed = new Set(
    plan.workloads.flatMap(({ dependencies }) =>
      dependencies.flatMap(({ workload, isNeeded }) => (isNeeded ? workload : [])),
    ),
  );
  const hadSeveral = new Set(base.workloads.filter((spec) => fewestReplicas(spec) > 1).map(workloadKey));
  const lone = plan.workloads.filter(
    (spec) =>
      isScalable(spec) &&
      fewestReplicas(spec) === 1 &&
      hadSeveral.has(workloadKey(spec)) &&
      (spec.traffic || needed.has(workloadKey(spec))),
  );
  const at = formatDuration(Math.round(Math.min(plan.durationMs, base.durationMs) / 2 / SECOND_MS) * SECOND_MS);
  return lone.slice(0, MOST_ADDED_FAILURES).map((spec) => ({
    caseName,
    statements: [`at ${at} fail node of ${workloadName(spec, plan)} for 10m`],
    premise: `if a node of ${qualified(spec.namespace, spec.name)} fails`,
  }));
}

function passOf(text: string): (outcome: Outcome) => Explained {
  return ({ failures, figures }) => {
    const failure = failures.find((each) => text === "" || each.text === text || figures === undefined);
    if (failure === undefined) return { value: 1, cause: "" };
    const found = failure.unsimulated
      ? `Cannot tell: ${failure.text}. ${failure.unsimulated[0].message}`
      : `${failure.text}${failure.found && `, found ${failure.found}`}.`;
    return { value: 0, cause: `${found} ${failure.cause ?? ""}`.trim() };
  };
}

function worstOf(values: readonly Explained[], sign: number, absent: number): Explained {
  return values.toSorted((a, b) => sign * (b.value - a.value)).at(0) ?? { value: absent, cause: "" };
}

function figuresOf(setting: DiffCase, pairs: readonly Pair[], base: Plan, plan: Plan): Figure[] {
  const figure = (kind: FigureKind, subject: string, read: Figure["read"]): Figure => ({
    setting,
    pairs,
    kind,
    subject,
    read,
  });
  const valid = pairs.find((pair) => pair.base.figures && pair.now.figures);
  const names = [...(valid?.now.measured[0].availability.keys() ?? [])].filter((name) =>
    valid?.base.measured[0].availability.has(name),
  );
  const availability = names.map((name) =>
    figure("availability", name, ({ measured }) =>
      worstOf(
        measured.flatMap((tally) => tally.availability.get(name) ?? []),
        -1,
        0,
      ),
    ),
  );
  if (setting.statements) return availability;
  const texts = new Set(
    plan.expectations.map(({ text }) => text).filter((text) => base.expectations.some((each) => each.text === text)),
  );
  return [
    ...(plan.expectations.length > 0 ? ["", ...texts] : []).map((text) => figure("pass rate", text, passOf(text))),
    figure("deaths", "", ({ measured }) =>
      worstOf(
        measured.map(({ deaths }) => deaths),
        1,
        0,
      ),
    ),
    ...availability,
    figure("cost", "", ({ figures }) => ({ value: figures?.cost ?? 0, cause: "" })),
  ];
}

function compare(
  { setting, pairs, kind, subject, read }: Figure,
  level: number,
  costRise: number | undefined,
): FigureChange {
  const values = pairs.map(({ base, now }) => [read(base), read(now)]);
  const [base, now] = [0, 1].map((side) => sumOf(values.map((pair) => pair[side].value)) / pairs.length);
  const sign = kind === "deaths" || kind === "cost" ? 1 : -1;
  const worsenings = values.map(([before, after]) => sign * (after.value - before.value));
  const worst = worsenings.reduce((best, each, index) => (each > worsenings[best] ? index : best), 0);
  const least =
    kind === "availability" ? Math.max(LEAST_CHANGE.availability, LEAST_CHANGE.shareOfLoss * (1 - base)) : 1e-9;
  const changeOf = (): FigureChange["change"] => {
    if (Math.abs(now - base) < least) return "same";
    if (!isBeyondNoise(worsenings, level)) return "within noise";
    if (kind !== "cost") return sign * (now - base) > 0 ? "worse" : "better";
    return now < base
      ? "lower"
      : costRise !== undefined && now > base * (1 + costRise) * (1 + 1e-9)
        ? "worse"
        : "higher";
  };
  return {
    setting,
    kind,
    subject,
    base,
    now,
    change: changeOf(),
    seed: pairs[worst].seed,
    cause: values[worst][1].cause,
  };
}

async function pairsOf(runner: Runner, setting: DiffCase, seeds: number): Promise<Pair[]> {
  const { firstSeed } = runner.design;
  const trials = Array.from(
    { length: seeds * 2 },
    (_, index): Trial => ({ ...setting, seed: firstSeed + (index >> 1), isOfBase: index % 2 === 0 }),
  );
  const outcomes = await runner.measure<"tally">(trials, () => ({ name: "tally", of: undefined }));
  return Array.from({ length: seeds }, (_, index) => ({
    seed: firstSeed + index,
    base: outcomes[2 * index],
    now: outcomes[2 * index + 1],
  }));
}

function newCautions(pairs: readonly Pair[]): Notice[] {
  const keysOf = ({ code, objects }: Notice): string[] => [code, ...objects.map((object) => `${code} ${object}`)];
  const known = new Set(pairs.flatMap(({ base }) => base.cautions ?? []).flatMap(keysOf));
  return mergedCautions(
    pairs.flatMap(({ now }) => now.cautions ?? []).filter((caution) => !keysOf(caution).every((key) => known.has(key))),
  );
}

/** Runs the scenario and its base over the same seeds, and compares them seed by seed. */
export async function findDifferences(runner: Runner, question: DiffQuestion): Promise<Differences> {
  const { cases, firstSeed: seed, isRandom } = runner.design;
  const baseCases: (string | null)[] =
    question.base.cases.length > 0 ? question.base.cases.map(({ name }) => name) : [null];
  const shared = cases.filter((name) => baseCases.includes(name));
  if (shared.length === 0)
    fail(
      "unknown-name",
      "The scenario and its base have no case in common.",
      undefined,
      "Compare the same scenario, with the old and the new manifests.",
    );
  const plans = new Map(
    shared.map((caseName) => [caseName, [true, false].map((isOfBase) => runner.planOf({ caseName, seed, isOfBase }))]),
  );
  const [first] = plans.values();
  for (const [base] of plans.values()) checkRunnable(base);
  const settings: DiffCase[] = [
    ...shared.map((caseName) => ({ caseName })),
    ...addedFailures(shared[0], first[0], first[1]),
  ];
  const isEitherRandom = isRandom || [...plans.values()].some(([base]) => variesBySeed(base));
  const runsASeed = settings.length * 2;
  checkLimit("searchSeeds", shared.length * (question.seeds ?? 1), undefined, "Use fewer --seeds.");
  runner.require(runsASeed * (question.seeds ?? 1));
  const seeds =
    question.seeds ?? (isEitherRandom ? Math.min(DIFF_DEFAULTS.seeds, Math.floor(runner.runsLeft / runsASeed)) : 1);
  runner.expect(seeds * runsASeed);
  const figures: Figure[] = [];
  const pairsByCase: Pair[][] = [];
  for (const setting of settings) {
    const pairs = await pairsOf(runner, setting, seeds);
    const [base, plan] = plans.get(setting.caseName) ?? first;
    figures.push(...figuresOf(setting, pairs, base, plan));
    if (setting.statements === undefined) pairsByCase.push(pairs);
  }
  const levelOf = ({ kind }: Figure): number => FALSE_ALARMS / figures.filter((each) => each.kind === kind).length;
  const changes = [...plans.values()].flatMap(([base, plan]) => inputChanges(base, plan));
  const removed = baseCases.filter((name) => !runner.scenario.cases.some((each) => each.name === name));
  return {
    question,
    inputs: [...new Map(changes.map((change) => [JSON.stringify(change), change])).values()],
    comparisons: figures.map((figure) => compare(figure, levelOf(figure), question.costRise)),
    unmatchedCases: [...cases, ...removed].flatMap((name) => (name === null || shared.includes(name) ? [] : name)),
    unsimulated:
      pairsByCase
        .flat()
        .flatMap(({ now }) => now.failures)
        .find(({ unsimulated }) => unsimulated)?.unsimulated ?? [],
    cautions: newCautions(pairsByCase.flat()),
    passRate: Math.min(...pairsByCase.map((pairs) => pairs.filter(({ now }) => isPass(now)).length / seeds)),
    seeds,
    runs: runner.runs,
  };
}
