import { amountOf } from "../../rules/resources.js";
import type { SimulationEvent } from "../../simulation/rows.js";
import type { Biography } from "../../studies/explain/biography.js";
import type { Change } from "../../studies/explain/changed-plan.js";
import type { Explanation } from "../../studies/explain/explain.js";
import { HEADROOM, type Prognosis, type Remedy } from "../../studies/explain/remedies.js";
import { formatBytes } from "../../units/quantity.js";
import { momentsOf } from "../moment.js";
import { FALL_KINDS } from "../story/fall-kinds.js";
import { fallKindOf, timeMsOf } from "../story/falls.js";
import { reasonFor } from "../story/reasons.js";
import { counted, listed, memory, percent, qualified } from "../wording.js";
import { brief, paragraph, type Screen, section } from "./account-lines.js";
import { admissionLines, eventLines, type MomentOf, placementLines, rankingLines } from "./explain-life.js";

function fallWords(event: SimulationEvent, momentOf: MomentOf): string {
  const { verb, preposition } = FALL_KINDS[fallKindOf(event) ?? "evicted"];
  return `${verb} ${preposition} ${event.node} at ${momentOf(timeMsOf(event))}`;
}

function headline(biography: Biography, momentOf: MomentOf): string {
  const { fall, row, name } = biography;
  const who = qualified(name.namespace, name.pod);
  if (fall) return `${who} was ${fallWords(fall.event, momentOf)}.`;
  if (biography.lastEvent("Started") === undefined) return `${who} never ran.`;
  const peak = row?.memoryPeakBytes ? `, and used at most ${memory(row.memoryPeakBytes)} of memory` : "";
  return `${who} did not fall. It ${row?.endedMs === undefined ? "is still running" : `ran until ${momentOf(row.endedMs)}`} on ${row?.node}${peak}.`;
}

function fallLines(biography: Biography, screen: Screen): string[] {
  const { fall, pod } = biography;
  if (fall === undefined) return [];
  const { event, ranking } = fall;
  const limits = pod?.containers.find(({ spec }) => spec.name === event.container)?.spec.limits;
  const why = paragraph(reasonFor(event, ranking, limits && amountOf(limits, "memory")), 2, screen);
  if (ranking === undefined) return why;
  const place = `  It had rank ${biography.rankIn(ranking)} of ${counted(ranking.candidates.length, "candidate")}:`;
  return [...why, place, ...rankingLines(ranking, biography)];
}

function closestCallLines(biography: Biography, momentOf: MomentOf): string[] {
  const { fall, closestCall: ranking } = biography;
  if (fall || !ranking) return [];
  const chooser = ranking.decision === "oom" ? "the kernel chose whom to kill" : "the kubelet chose whom to evict";
  const place = `rank ${biography.rankIn(ranking)} of ${counted(ranking.candidates.length, "candidate")}`;
  return [`  At ${momentOf(ranking.timeMs)}, when ${chooser}, it had ${place}:`, ...rankingLines(ranking, biography)];
}

function changeWords({ container, side, resource, from, to }: Change, namesContainers: boolean): string {
  const where = container === null ? " for the pod" : namesContainers ? ` in ${container}` : "";
  const before = from === to ? "as now" : `now ${from === null ? "none" : formatBytes(from)}`;
  return `${side} ${resource}=${formatBytes(to)}${where} (${before})`;
}

function outcomeWords({ outcome, evidence }: Remedy, momentOf: MomentOf): string {
  if (outcome === "saved" || evidence === undefined) return "it survives";
  if (outcome === "falls") return `${evidence.pod} is still ${fallWords(evidence, momentOf)} (${evidence.reason})`;
  return `${outcome === "refused" ? "it is refused" : "it fits no node"}: ${evidence.message.replace(/\.$/, "")}`;
}

function remedyTexts(remedy: Remedy, lead: string, namesContainers: boolean, momentOf: MomentOf): string[] {
  const { changes, outcome, newVictims, failedExpectations } = remedy;
  const change = listed(changes.map((each) => changeWords(each, namesContainers)));
  const verdict = `${lead} Run again with ${change}, ${outcomeWords(remedy, momentOf)}.`;
  if (outcome !== "saved") return [verdict];
  const victims = newVictims.map((name) => name.replace(/^default\//, ""));
  return [
    verdict,
    ...(victims.length > 0 ? [`But then ${listed(victims)} ${victims.length > 1 ? "fall" : "falls"} instead.`] : []),
    ...failedExpectations.map((text) => `And this no longer holds: expect ${text}`),
  ];
}

function prognosisTexts({ fall, pod }: Biography, prognosis: Prognosis | undefined, momentOf: MomentOf): string[] {
  if (fall === undefined) return [];
  if (prognosis === undefined)
    return ["Not tried: it did not fall for want of memory, or for the node's want of disk."];
  const { resource, peakBytes, remedies, withHeadroom } = prognosis;
  const peak =
    resource === "memory"
      ? `Left to grow, it peaks at ${memory(peakBytes)} of memory${pod?.workload.spec.kind === "Pod" ? "" : " (the highest of its workload's pods)"}.`
      : `It held ${memory(peakBytes)} of disk when it fell.`;
  const textsOf = (remedy: Remedy, ifSaved: string, ifNot: string): string[] =>
    remedyTexts(remedy, remedy.outcome === "saved" ? ifSaved : ifNot, (pod?.containers.length ?? 0) > 1, momentOf);
  const more = `${percent(HEADROOM)} more than its peak`;
  return [
    peak,
    ...(remedies.length === 0 ? ["No. Its request already covers that."] : []),
    ...remedies.flatMap((remedy) => textsOf(remedy, "Yes.", "No.")),
    ...(withHeadroom ? textsOf(withHeadroom, `But ${more} would.`, `Nor would ${more}.`) : []),
  ];
}

function oneCase({ plan, biography, prognosis }: Explanation, screen: Screen): string[] {
  const title = screen.colours.bold(
    brief(plan.caseName === undefined ? plan.title : `${plan.title}: ${plan.caseName}`),
  );
  if (biography === undefined) return [title, "No such pod is created in this case."];
  const momentOf = momentsOf(plan.calendar);
  const cure = prognosisTexts(biography, prognosis, momentOf).flatMap((text) => paragraph(text, 2, screen));
  return [
    `${title} (seed ${plan.seed})`,
    ...paragraph(headline(biography, momentOf), 0, screen),
    ...section("Admission", admissionLines(biography, screen), screen),
    ...section(biography.placement?.node ? "Why that node" : "Why no node", placementLines(biography, screen), screen),
    ...section("What happened", eventLines(biography, momentOf), screen),
    ...section("Why it fell", fallLines(biography, screen), screen),
    ...section("Its closest call", closestCallLines(biography, momentOf), screen),
    ...section("Would a request or limit at its peak use save it?", cure, screen),
  ];
}

export function explainAccount(explanations: readonly Explanation[], screen: Screen): string {
  return explanations.map((each) => oneCase(each, screen).join("\n")).join("\n\n\n");
}

function caseJson({ plan, biography, prognosis }: Explanation): object {
  const head = { scenario: plan.title, case: plan.caseName ?? null, seed: plan.seed };
  if (biography === undefined) return { ...head, pod: null };
  const { name, admission, placement, events, fall, closestCall } = biography;
  const ranking = fall ? fall.ranking : closestCall;
  const lineUp = ranking?.candidates.map(({ isChosen, ...rest }) => ({ ...rest, chosen: isChosen }));
  return {
    ...head,
    ...name,
    admission: admission
      ? { admitted: true, ...admission }
      : { admitted: false, message: biography.lastEvent("Rejected")?.message },
    placement: placement ?? null,
    events,
    fall: fall?.event ?? null,
    ranking: ranking
      ? {
          timeSeconds: ranking.timeMs / 1000,
          decision: ranking.decision,
          unit: ranking.unit,
          rank: biography.rankIn(ranking),
          candidates: lineUp,
        }
      : null,
    whatIf: prognosis ? { ...prognosis, saved: prognosis.remedies.some(({ outcome }) => outcome === "saved") } : null,
  };
}

/** As with `run`, several cases come as `{ cases: […] }`. */
export function explainJson(explanations: readonly Explanation[]): object {
  return explanations.length === 1 ? caseJson(explanations[0]) : { cases: explanations.map(caseJson) };
}
