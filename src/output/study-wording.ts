import type { SizeCandidate } from "../studies/size/candidate.js";
import type { Sizing } from "../studies/size/size.js";
import type { Design, Point } from "../studies/sweep/design.js";
import type { CautionCount, PointResult } from "../studies/sweep/point-statistics.js";
import { medianCostOf, type SweepSummary } from "../studies/sweep/sweep-summary.js";
import { Z } from "../studies/sweep/wilson.js";
import { toNumber } from "../units/rational.js";
import { counted, figure, listed, money, percent } from "../units/wording.js";
import { lengthOf, type Provenance, settingsOf } from "./account/provenance.js";
import {
  acceptedSentence,
  type Caveats,
  cautionStatement,
  type ExplainedSentence,
  type Tone,
  unsimulatedSentences,
} from "./account/verdict.js";
import { flag, invocationWords, runCommand, shellLine } from "./terminal/shell.js";

const MOST_NAMED = 8;

export function seedWords({ seeds, firstSeed, isRandom }: Design): string {
  if (seeds > 1) return `seeds ${firstSeed} to ${firstSeed + seeds - 1}`;
  return `seed ${firstSeed}${isRandom ? " only" : ", as nothing is random"}`;
}

/** Made from the design, so that merged shards state the same command as one sweep does. */
export function sweepCommand({ invocation, varied, cases, firstSeed, seeds }: Design): string {
  return shellLine([
    "podfall",
    "sweep",
    ...invocationWords(invocation),
    ...varied.flatMap(({ name, values }) => flag("--vary", `${name}=${values}`)),
    ...flag("--case", cases.length === 1 ? cases[0] : undefined),
    ...flag("--seed", firstSeed),
    ...flag("--seeds", seeds),
  ]);
}

export function studyProvenance(design: Design, command: string, seeds: string = seedWords(design)): Provenance {
  const { invocation, varied, files = invocation.files, lengths } = design;
  const ranges = varied.map(({ name, values }) => `${name} in ${values}`);
  return {
    command,
    files,
    settings: [...ranges, ...settingsOf(invocation), seeds],
    length: lengths ? lengthOf(lengths) : "a length that these shards do not record",
  };
}

/** `workers=4, case "peak"`, or empty. */
export function pointWords({ varied }: Design, { texts, caseName }: Point): string {
  const values = varied.map(({ name }, axis) => `${name}=${texts[axis]}`);
  return [...values, ...(caseName === undefined ? [] : [`case "${caseName}"`])].join(", ");
}

/** Rounded outwards, so that it never looks narrower than it is. */
export function intervalWords({
  passRateLow,
  passRateHigh,
}: Pick<PointResult, "passRateLow" | "passRateHigh">): string {
  return `${percent(passRateLow, 1)} to ${figure(Math.ceil(passRateHigh * 1000) / 10, 1)}%`;
}

/** The command that repeats the first run to fail in the commonest way. */
export function failingCommand({ invocation }: Design, { point, failures }: PointResult): string {
  return runCommand({ ...invocation, set: { ...invocation.set, ...point.params } }, point.caseName, failures[0].seed);
}

function valuesOf(candidates: readonly SizeCandidate[]): string {
  const texts = candidates.map(({ text }) => text);
  if (texts.length <= MOST_NAMED) return listed(texts);
  return `${texts.slice(0, MOST_NAMED - 1).join(", ")} and ${figure(texts.length - MOST_NAMED + 1)} more`;
}

/** How many seeds must all pass for the 95% Wilson interval to show this pass rate. */
function seedsToShow(passRate: number): number {
  return Math.ceil((Z * Z * passRate) / (1 - passRate));
}

/** The headline says what the runs did, and never the pass rate that was asked for. */
function answerWords(design: Design, { question, answer, tried }: Sizing): string {
  const { name, values } = design.varied[0];
  const cases = design.cases.length > 1 ? ", in each case" : "";
  const joint = `${cases}${cases && ","}`;
  if (answer === undefined) {
    if (tried.some(({ verdict }) => verdict === "cannot-tell"))
      return `Cannot tell which value of ${name} in ${values} is enough.`;
    const needed = design.seeds - tried[0].failuresAllowed;
    const seeds = design.seeds > 1 ? `${joint} in ${figure(needed)} of ${counted(design.seeds, "seed")}` : cases;
    return `No value of ${name} in ${values} keeps every expectation${seeds}.`;
  }
  const { passes, runs } = answer.weakest;
  const isProven = tried.slice(0, tried.indexOf(answer)).every(({ verdict }) => verdict !== "cannot-tell");
  const seeds = design.seeds > 1 ? `${joint} in ${figure(passes)} of ${counted(runs, "seed")}` : cases;
  return `${name} = ${answer.text} is the ${question.goal === "min" ? "least" : "most"} that ${isProven ? "keeps" : "is shown to keep"} every expectation${seeds}.`;
}

function confidenceWords(design: Design, { question, answer }: Sizing): string[] {
  if (answer === undefined) return [];
  const { weakest } = answer;
  const doubt = design.isRandom ? " One run shows little: another seed may fail." : "";
  if (design.seeds === 1) return [`It was tried with ${seedWords(design)}.${doubt}`];
  const where =
    design.cases.length > 1 && weakest.passRate < 1 ? ` in its weakest case, "${weakest.point.caseName}"` : "";
  const passed = `It passed ${figure(weakest.passes)} of ${counted(weakest.runs, "seed")}${where}`;
  const asked = toNumber(question.pass);
  const advice =
    weakest.passRate === 1
      ? `--seeds ${seedsToShow(asked)} could show it, if all pass`
      : "more --seeds would narrow it";
  return [
    `${passed}: ${percent(weakest.passRate, 1)}, with a 95% Wilson interval of ${intervalWords(weakest)}.`,
    ...(weakest.passRateLow < asked && asked < 1
      ? [`That interval reaches below the pass rate asked for, ${percent(asked)}; ${advice}.`]
      : []),
  ];
}

/** What stops the answer from being tighter or, without an answer, what the closest value lacks. */
export function bindingConstraint({ nearestMiss }: Sizing): string | undefined {
  if (nearestMiss === undefined || nearestMiss.verdict === "cannot-tell") return undefined;
  const { constraint, figures, failures } = nearestMiss.weakest;
  return constraint ?? (figures ? `the expectation ${failures[0].text}` : failures[0].text);
}

function bindingWords(design: Design, sizing: Sizing): string[] {
  const constraint = bindingConstraint(sizing);
  return constraint ? [`What binds at ${design.varied[0].name} = ${sizing.nearestMiss?.text}: ${constraint}.`] : [];
}

function untoldWords(design: Design, { tried }: Sizing): string[] {
  const untold = tried.filter(({ verdict }) => verdict === "cannot-tell");
  const failure = untold
    .at(-1)
    ?.cases.flatMap(({ failures }) => failures)
    .find(({ unsimulated }) => unsimulated);
  if (failure?.unsimulated === undefined) return [];
  const [message, ...advice] = failure.unsimulated.flatMap(unsimulatedSentences);
  return [`Cannot tell for ${design.varied[0].name} = ${valuesOf(untold)}. ${message}`, ...advice];
}

/** The rows of the answer and of its two neighbours. */
export function pointsNear({ nearestMiss, answer, beyond }: Sizing): PointResult[] {
  return [nearestMiss, answer, beyond.at(0)].flatMap((candidate) => candidate?.cases ?? []);
}

/** A value far from the answer may serve nothing, which is no news. */
export function nearAvailabilityWords(design: Design, sizing: Sizing): string[] {
  const lowest = ({ lowestAvailability }: PointResult): number => lowestAvailability?.value ?? 1;
  const [worst] = pointsNear(sizing).sort((a, b) => lowest(a) - lowest(b));
  return lowestAvailabilityWords(design, worst, sizing.answer ? "around the answer" : "at the closest value");
}

/** The run with the lowest availability: whose it is, and when. */
export function lowestAvailabilityWords(design: Design, result: PointResult | undefined, among: string = ""): string[] {
  if (result?.lowestAvailability === undefined || result.lowestAvailability.value >= 1) return [];
  const { value, workload, worstFrom, seed } = result.lowestAvailability;
  const run = [pointWords(design, result.point), `seed ${seed}`].filter(Boolean).join(", ");
  return [
    `The lowest availability${among && ` ${among}`}, ${percent(value)}, is ${workload}'s with ${run}; it lost most from ${worstFrom}.`,
  ];
}

function caveatsOf(design: Design, cautions: readonly CautionCount[], runs: number): Caveats {
  const statementOf = ({ caution, runs: count, point, seed }: CautionCount): ExplainedSentence => {
    const example = [pointWords(design, point), `seed ${seed}`].filter(Boolean).join(", ");
    return cautionStatement(
      caution,
      runs === 1 ? "" : `${figure(count)} of ${counted(runs, "run")}, such as ${example}`,
    );
  };
  const unrecorded =
    "These shards are from a podfall that did not check what its verdicts rest on. Run the sweep again to have that.";
  return { cautions: cautions.map(statementOf), accepted: design.accepted?.map(acceptedSentence) ?? [unrecorded] };
}

/** The verdict of a sweep or a sizing, for the terminal and the page alike. */
export interface StudyAccount extends Caveats {
  readonly tone: Tone;
  readonly headline: string;
  readonly remarks: readonly string[];
  /** In words, where they were not the design's. */
  readonly seeds?: string;
}

/** The value whose cautions a sizing gives: the answer or, without one, the closest. */
export function decisiveOf({ answer, nearestMiss }: Sizing): SizeCandidate | undefined {
  return answer ?? nearestMiss;
}

export function sizingAccount(design: Design, sizing: Sizing): StudyAccount {
  const { answer, tried } = sizing;
  const decisive = decisiveOf(sizing);
  const cost = answer ? medianCostOf(answer.cases) : 0;
  return {
    tone: answer ? "good" : tried.some(({ verdict }) => verdict === "cannot-tell") ? "unsure" : "bad",
    headline: answerWords(design, sizing),
    remarks: [
      ...confidenceWords(design, sizing),
      ...untoldWords(design, sizing),
      ...bindingWords(design, sizing),
      ...beyondWords(design, sizing),
      ...(cost > 0 ? [`Its median cost is ${costWords(design, cost)}.`] : []),
    ],
    ...caveatsOf(design, decisive?.cautions.list() ?? [], decisive?.results.length ?? 0),
  };
}

function costWords({ cases, currency }: Design, cost: number): string {
  return `${money(cost, currency)}${cases.length > 1 ? " in the dearest case" : ""}`;
}

/** A combination is named only if it passed in every case. */
function combinationWords(design: Design, { combinations, passingCombinations, cheapest }: SweepSummary): string[] {
  const everywhere = design.cases.length > 1 ? "every run of every case" : "every run";
  const count = passingCombinations === 0 ? "None" : figure(passingCombinations);
  const headline = `${count} of ${counted(combinations, "combination")} kept every expectation in ${everywhere}.`;
  if (cheapest === undefined) return [headline];
  const cost = medianCostOf(cheapest);
  const which = passingCombinations === 1 ? "It" : cost > 0 ? "The cheapest of them" : "The first of them";
  const [first] = cheapest;
  const values = design.varied.map(({ name }, axis) => `${name} = ${first.point.texts[axis]}`).join(", ");
  const evidence =
    first.runs > 1
      ? ` Passing ${counted(first.runs, "seed")} shows a pass rate of ${intervalWords(first)} (95% interval).`
      : "";
  return [
    headline,
    `${which} is ${values}${cost > 0 ? `, at a median cost of ${costWords(design, cost)}` : ""}.${evidence}`,
  ];
}

export function sweepVerdict(design: Design, summary: SweepSummary): StudyAccount {
  const { runs, passes, untoldRuns, points } = summary;
  const interval = points.length === 1 && runs > 1 ? ` (95% interval ${intervalWords(points[0])})` : "";
  const held = [`Every expectation held in ${figure(passes)} of ${counted(runs, "run")}${interval}.`];
  const found = design.varied.length > 0 ? combinationWords(design, summary) : held;
  const [headline, ...remarks] =
    design.hasExpectations === false ? ["The scenario has no expectations, so no run could fail."] : found;
  const unsimulated = summary.untoldExample ?? [];
  const untold = `Cannot tell in ${figure(untoldRuns)} of ${counted(runs, "run")}, which count as not passed.`;
  return {
    tone: untoldRuns > 0 ? "unsure" : "plain",
    headline,
    remarks: [...remarks, ...(untoldRuns > 0 ? [untold, ...unsimulated.flatMap(unsimulatedSentences)] : [])],
    ...caveatsOf(design, summary.cautions.list(), runs),
  };
}

/** What was learnt on the generous side of the answer. */
function beyondWords(design: Design, { question, answer, nearestMiss, beyond, valuesBeyond }: Sizing): string[] {
  if (answer === undefined || question.wantsAnswerOnly) return [];
  const { name } = design.varied[0];
  const [more, side, lean] = question.goal === "min" ? ["More", "above", "lower"] : ["Less", "below", "higher"];
  const edge = nearestMiss ? [] : [`The range ends at ${answer.text}, so a ${lean} value may do as well.`];
  if (valuesBeyond === 0)
    return [...edge, `The range holds nothing ${side} ${answer.text}, so there may be no margin.`];
  const worse = beyond.filter(({ verdict }) => verdict === "not-enough");
  if (worse.length > 0)
    return [
      ...edge,
      `${more} is not always better: ${name} = ${valuesOf(worse)} ${worse.length > 1 ? "fail" : "fails"}.`,
    ];
  const spots = beyond.filter(({ verdict }) => verdict === "unrefuted");
  const tried = `${beyond.length < valuesBeyond ? `${figure(beyond.length)} of ` : ""}${counted(valuesBeyond, "value")}`;
  const depth = spots.length > 0 ? `, ${figure(spots.length)} of them with only ${spots[0].seedsRun} seeds` : "";
  return [...edge, `Nothing ${side} it fell short (${tried} tried${depth}).`];
}
