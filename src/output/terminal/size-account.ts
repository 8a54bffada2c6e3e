import type { SizeCandidate } from "../../studies/size/candidate.js";
import type { Sizing } from "../../studies/size/size.js";
import type { Design } from "../../studies/sweep/design.js";
import { toNumber } from "../../units/rational.js";
import {
  bindingConstraint,
  decisiveOf,
  failingCommand,
  nearAvailabilityWords,
  pointsNear,
  pointWords,
  sizingAccount,
} from "../study-wording.js";
import { assumptionLines, cautionsJson, failureLines, pointJson, pointTable, verdictLines } from "./sweep-account.js";
import { type Colours, harmless } from "./text.js";

function missLines(design: Design, heading: string, miss: SizeCandidate | undefined, colours: Colours): string[] {
  if (miss === undefined || miss.verdict === "cannot-tell") return [];
  const where = harmless(pointWords(design, miss.weakest.point));
  return ["", `${heading}, ${where}:`, ...failureLines(design, miss.weakest, colours)];
}

export function sizeAccount(design: Design, sizing: Sizing, colours: Colours): string[] {
  const { question, answer, nearestMiss, beyond } = sizing;
  const [leaner, richer] = question.goal === "min" ? ["lower", "Higher"] : ["higher", "Lower"];
  const worse = beyond.find(({ verdict }) => verdict === "not-enough");
  return [
    colours.bold(harmless(design.title)),
    ...verdictLines(sizingAccount(design, sizing), colours),
    "",
    ...pointTable(design, pointsNear(sizing), colours),
    ...nearAvailabilityWords(design, sizing).map((text) => `  ${colours.dim(harmless(text))}`),
    ...missLines(design, answer ? `One step ${leaner}` : "The closest", nearestMiss, colours),
    ...missLines(design, `${richer} and worse`, worse, colours),
    ...missLines(design, "Failing at the answer itself", answer?.worstFailures ? answer : undefined, colours),
    ...assumptionLines(design, colours),
  ];
}

function triedJson(design: Design, candidate: SizeCandidate): object {
  const { value, verdict, seedsRun, weakest, cases } = candidate;
  return {
    value,
    passRate: weakest.passRate,
    failed: [...new Set(cases.flatMap(({ failures }) => failures.map(({ text }) => text)))],
    verdict,
    seeds: seedsRun,
    cases: cases.map((result) => pointJson(design, result)),
  };
}

export function sizeJson(design: Design, sizing: Sizing): object {
  const { question, answer, nearestMiss, beyond, tried } = sizing;
  return {
    param: design.varied[0].name,
    answer: answer?.value ?? null,
    passRate: answer?.weakest.passRate ?? null,
    passRateLow: answer?.weakest.passRateLow ?? null,
    passRateHigh: answer?.weakest.passRateHigh ?? null,
    goal: question.goal,
    pass: toNumber(question.pass),
    seeds: design.seeds,
    worseBeyond: beyond.filter(({ verdict }) => verdict === "not-enough").map(({ value }) => value),
    reproduce: nearestMiss ? failingCommand(design, nearestMiss.weakest) : null,
    assumptions: design.assumptions,
    constraint: bindingConstraint(sizing) ?? null,
    cannotTell: tried.filter(({ verdict }) => verdict === "cannot-tell").map(({ value }) => value),
    cautions: cautionsJson(decisiveOf(sizing)?.cautions.list() ?? []),
    accepted: design.accepted ?? [],
    tried: tried.toSorted((a, b) => a.value - b.value).map((candidate) => triedJson(design, candidate)),
  };
}
