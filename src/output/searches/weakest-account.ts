import { someOf } from "../../diagnostics/phrases.js";
import { fewestReplicas, workloadKey } from "../../scenario/objects/workload.js";
import type { Accepted, Notice } from "../../simulation/summary.js";
import type { Design } from "../../studies/sweep/design.js";
import type { MeasuredFailure } from "../../studies/weakest/baseline.js";
import { MOST_PAIRED } from "../../studies/weakest/candidates.js";
import { FAILURE_KINDS, titleOf } from "../../studies/weakest/failures.js";
import type { Weakness, Weaknesses } from "../../studies/weakest/weakest.js";
import { formatDuration } from "../../units/duration.js";
import { momentsOf } from "../../units/moment.js";
import { counted, figure, money, percent, qualified, sentence } from "../../units/wording.js";
import { unsimulatedSentences } from "../account/verdict.js";
import { runCommand } from "../terminal/shell.js";
import { caveatsOf, itemsOf, type SearchAccount, type Section } from "./search-account.js";
import { barCards, type SearchStory, type StoryReplay } from "./search-story.js";

export interface FailureEntry {
  readonly title: string;
  /** Statements that can be appended to the scenario. */
  readonly actions: readonly string[];
  readonly case: string | null;
  readonly seed: number;
  readonly timeSeconds: number;
  /** The workload's, as the summary of a run with `actions` gives it, and how much less that is than without them. */
  readonly availability: number;
  readonly harm: number;
  readonly cause: string;
  readonly equivalents: readonly string[];
  /** `availability` is the worst of the failures that were run again with `statements`. */
  readonly remedy: {
    readonly statements: readonly string[];
    readonly availability: number;
    readonly reproduce: string;
  } | null;
  readonly reproduce: string;
}

/** What `weakest --json` prints, and the library's `weakest()` gives. */
export interface WeakestDocument {
  readonly scenario: string;
  readonly workload: string;
  /** The worst first. */
  readonly failures: readonly FailureEntry[];
  readonly notTried: readonly string[];
  readonly runs: number;
  /** If there is any, no failure is named. */
  readonly unsimulated: readonly Notice[];
  readonly cautions: readonly Notice[];
  readonly accepted: readonly Accepted[];
}

const MOST_TOLD = 3;
const MOST_NAMED = 3;

function causeOf({ baseline: { plan, workload }, service, harm }: MeasuredFailure, asked: string): string {
  if (harm === 0) return `It costs ${asked} nothing.`;
  const culprit = plan.workloads[service.culprit ?? -1];
  if (culprit === undefined) return `${asked} loses traffic only after the failure has ended.`;
  const isLone = fewestReplicas(culprit) === 1 && culprit.kind !== "DaemonSet" && !culprit.autoscaler;
  if (!isLone || workloadKey(culprit) === workload) return service.cause;
  const lead = `${qualified(culprit.namespace, culprit.name)} has one replica, and ${asked} needs it.`;
  return `${lead} ${service.cause.replace(/^(\S+ needs \S+\. )+/, "")}`;
}

function briefCauseOf({ baseline, service: { culprit, constraint }, harm }: MeasuredFailure): string {
  if (harm === 0 || culprit === undefined) return "";
  const { name } = baseline.plan.workloads[culprit];
  return constraint.includes(`${name}'s`) ? constraint : `${name}: ${constraint}`;
}

function commandOf({ invocation }: Design, { baseline: { trial }, actions }: MeasuredFailure): string {
  return runCommand(invocation, trial.caseName ?? undefined, trial.seed, [...(trial.statements ?? []), ...actions]);
}

function notTried({ seeds, isRandom }: Design, found: Weaknesses): string[] {
  const { question, absentKinds, possible, tried, untriedTargets, stepMs } = found;
  const otherKinds = FAILURE_KINDS.filter((kind) => !question.kinds.includes(kind));
  return [
    `Every time: it ran ${figure(tried)} of ${counted(possible, "failure")}, ${formatDuration(stepMs)} apart, and chose them by the traffic and the pods at risk.`,
    untriedTargets > 0 &&
      `${counted(untriedTargets, "target")} that looked least harmful. A larger --budget tries more.`,
    absentKinds.length > 0 && `--fail ${absentKinds}: the scenario has none.`,
    otherKinds.length > 0 && `Other kinds: --fail ${otherKinds}.`,
    question.kinds.includes("pod") && `The pods of workloads that ${found.workload} does not need.`,
    question.triesPairs
      ? `Three failures, two at different times, or pairs beyond the ${MOST_PAIRED} likeliest targets.`
      : "Two failures at once: --pairs.",
    isRandom && `Other draws and placements than those of ${counted(seeds, "seed")}: --seeds ${seeds * 5}.`,
  ].filter((text) => text !== false);
}

export function weakestDocument(design: Design, found: Weaknesses): WeakestDocument {
  const { workload, weaknesses, runs, unsimulated, cautions } = found;
  const failures = weaknesses.map(
    ({ finding, equivalents, remedy }): FailureEntry => ({
      title: titleOf(finding.failure.targets),
      actions: finding.actions,
      case: finding.baseline.trial.caseName,
      seed: finding.baseline.trial.seed,
      timeSeconds: finding.failure.moment.timeMs / 1000,
      availability: finding.service.availability,
      harm: finding.harm,
      cause: causeOf(finding, workload),
      equivalents,
      remedy: remedy
        ? {
            statements: remedy.statements,
            availability: remedy.worst.service.availability,
            reproduce: commandOf(design, remedy.worst),
          }
        : null,
      reproduce: commandOf(design, finding),
    }),
  );
  const accepted = design.accepted ?? [];
  return {
    scenario: design.title,
    workload,
    failures,
    notTried: notTried(design, found),
    runs,
    unsimulated,
    cautions,
    accepted,
  };
}

function whenOf({ baseline, failure }: MeasuredFailure): string {
  return momentsOf(baseline.plan.calendar)(failure.moment.timeMs);
}

function detailsOf(
  design: Design,
  workload: string,
  { finding, equivalents, remedy }: Weakness,
  index: number,
): Section {
  const extra = remedy ? remedy.worst.service.cost - finding.service.cost : 0;
  const price = extra >= 0.005 ? `, for ${money(extra, design.currency)} more over the run` : "";
  const mended = remedy && {
    text: `Run again with this, the worst such failure leaves ${percent(remedy.worst.service.availability, 3)}${price}:`,
    code: remedy.statements,
  };
  return {
    heading: `${index + 1}. ${sentence(`${titleOf(finding.failure.targets)} at ${whenOf(finding)}`)}`,
    items: [
      { text: causeOf(finding, workload) },
      ...(equivalents.length > 0 ? [{ text: `The same goes for ${someOf(equivalents, MOST_NAMED)}.` }] : []),
      ...(mended
        ? [mended]
        : index === 0
          ? [{ text: "No remedy was found among more replicas, spreading them, and more nodes." }]
          : []),
      { text: "To see it:", code: [commandOf(design, finding)] },
    ],
  };
}

function headlineOf({
  workload,
  weaknesses: [worst],
  unsimulated,
}: Weaknesses): Pick<SearchAccount, "tone" | "headline" | "remarks"> {
  if (unsimulated.length > 0 || worst === undefined)
    return {
      tone: "unsure",
      headline: `Cannot tell what would hurt ${workload} most.`,
      remarks: unsimulated.flatMap(unsimulatedSentences),
    };
  const { finding } = worst;
  if (finding.harm === 0)
    return { tone: "good", headline: `No failure that was tried costs ${workload} any availability.`, remarks: [] };
  const [before, after] = [finding.baseline.layout, finding.service].map(({ availability }) =>
    percent(availability, 3),
  );
  const failure = `${titleOf(finding.failure.targets)} at ${whenOf(finding)}`;
  return {
    tone: "plain",
    headline: `The worst failure found is ${failure}: ${workload}'s availability falls from ${before} to ${after}.`,
    remarks: [causeOf(finding, workload)],
  };
}

export function weakestAccount(design: Design, found: Weaknesses): SearchAccount {
  const { workload, weaknesses, question, runs, cautions } = found;
  const hasCases = design.cases.length > 1;
  const rows = weaknesses.map(({ finding, equivalents }) => [
    `${titleOf(finding.failure.targets)}${equivalents.length > 0 ? ` (and ${figure(equivalents.length)} alike)` : ""}`,
    whenOf(finding),
    ...(hasCases ? [finding.baseline.trial.caseName ?? ""] : []),
    percent(finding.service.availability, 3),
    briefCauseOf(finding),
  ]);
  const harmful = weaknesses.filter(({ finding }) => finding.harm > 0).slice(0, MOST_TOLD);
  return {
    title: design.title,
    setting: `failures that last ${formatDuration(question.lastingMs)}, ${counted(runs, "run")}`,
    ...headlineOf(found),
    ...caveatsOf(design, cautions),
    sections: [
      {
        heading: "Worst first",
        table: [["failure", "at", ...(hasCases ? ["case"] : []), "availability", "cause"], ...rows],
      },
      ...harmful.map((weakness, index) => detailsOf(design, workload, weakness, index)),
      { heading: "Not tried", items: weaknesses.length > 0 ? itemsOf(notTried(design, found)) : [] },
      { heading: "Assumed", items: itemsOf(design.assumptions) },
    ],
  };
}

function replayOf({ weaknesses: [worst], question }: Weaknesses): StoryReplay | undefined {
  if (worst === undefined || worst.finding.harm === 0) return undefined;
  const { finding, remedy } = worst;
  const runOf = (name: string, each: MeasuredFailure): StoryReplay["runs"][number] => ({
    label: `${name}: ${titleOf(each.failure.targets)} at ${whenOf(each)}`,
    trial: { ...each.baseline.trial, statements: [...(each.baseline.trial.statements ?? []), ...each.actions] },
  });
  const { plan, workload } = finding.baseline;
  const asked = plan.workloads.find((spec) => workloadKey(spec) === workload);
  const culprit = plan.workloads[finding.service.culprit ?? -1] ?? asked;
  const { timeMs } = finding.failure.moment;
  return {
    heading: "The worst failure, over time",
    isFirst: true,
    runs: [runOf("Today", finding), ...(remedy ? [runOf("With the remedy", remedy.worst)] : [])],
    topics: ["served", "ready", "nodes"],
    served: asked && qualified(asked.namespace, asked.name),
    ready: qualified(culprit.namespace, culprit.name),
    span: {
      label: "Zoom to the failure",
      fromMs: Math.max(0, timeMs - question.lastingMs / 4),
      toMs: timeMs + question.lastingMs * 1.5,
    },
  };
}

export function weakestStory(found: Weaknesses): SearchStory {
  const barOf = (each?: MeasuredFailure): { value: number; text: string } | undefined =>
    each && { value: each.harm, text: `leaves ${percent(each.service.availability, 3)}` };
  const bars = barCards(
    { heading: "Harm", title: `Availability that each failure takes from ${found.workload}`, unit: "share" },
    found.weaknesses.filter(({ finding }) => finding.harm > 0),
    ({ finding }) => `${titleOf(finding.failure.targets)} at ${whenOf(finding)}`,
    [
      { label: "Today", colour: 0, barOf: ({ finding }) => barOf(finding) },
      { label: "With its remedy, at worst", colour: 1, barOf: ({ remedy }) => barOf(remedy?.worst) },
    ],
  );
  return { bars, replay: replayOf(found) };
}
