import { someOf } from "../../diagnostics/phrases.js";
import type { Accepted, Notice } from "../../simulation/summary.js";
import type { Design } from "../../studies/sweep/design.js";
import { wilsonInterval } from "../../studies/sweep/wilson.js";
import { FEWEST_REPLICAS } from "../../studies/tune/descent.js";
import { OUT_OF_RUNS, type ProposalFault } from "../../studies/tune/judge.js";
import { LEAST, LIMIT_HEADROOM } from "../../studies/tune/moves.js";
import {
  type Amount,
  amountText,
  statementsOf,
  type TunedSetting,
  type TunedWorkload,
} from "../../studies/tune/settings.js";
import type { Answer, Size, Tuning } from "../../studies/tune/tune.js";
import type { Resource } from "../../studies/tune/usage.js";
import { counted, figure, memory, money, percent, qualified } from "../../units/wording.js";
import { unsimulatedSentences } from "../account/verdict.js";
import { seedWords } from "../study-wording.js";
import { runCommand } from "../terminal/shell.js";
import { caveatsOf, itemsOf, type SearchAccount, type Section } from "./search-account.js";

export interface TunedChange {
  readonly today: number;
  readonly proposed: number;
}

/** One resource of one container, in cores or bytes. A request or limit of 0 is none. */
export interface ContainerEntry {
  readonly workload: string;
  readonly container: string;
  readonly resource: Resource;
  readonly p95: number;
  readonly peak: number;
  readonly request: TunedChange;
  readonly limit: TunedChange;
  readonly stoppedBy: string;
}

export interface ScalingEntry extends TunedChange {
  /** A workload or a pool. */
  readonly object: string;
  readonly setting: "minReplicas" | "maxReplicas" | "cpuTarget" | "nodes" | "minNodes" | "maxNodes";
  readonly stoppedBy: string;
}

/** What `tune --json` prints, and the library's `tune()` gives. */
export interface TuneDocument {
  readonly scenario: string;
  /** Statements to append to the scenario. Null if no settings were found. */
  readonly changes: readonly string[] | null;
  /** Means over seeds, in the dearest case. */
  readonly today: Size & { readonly passes: boolean };
  readonly proposed: Size | null;
  readonly margin: number | null;
  readonly confirmed: { readonly firstSeed: number; readonly seeds: number; readonly passes: number } | null;
  readonly containers: readonly ContainerEntry[];
  readonly scaling: readonly ScalingEntry[];
  /** Without an answer, what refused the last proposal. */
  readonly refusal: string | null;
  readonly reproduce: string | null;
  readonly runs: number;
  readonly unsimulated: readonly Notice[];
  readonly cautions: readonly Notice[];
  readonly accepted: readonly Accepted[];
}

const MOST_NAMED = 5;

function stopOf(amount: Amount, { target }: TunedWorkload, { proposal, stops, moves, margin }: Answer): string {
  const { keptBecause, resource, request, isTied } = amount;
  const value = proposal.get(request);
  if (keptBecause) return `left alone: ${keptBecause}`;
  if (value === 0) return "it requests none";
  if (value <= LEAST[resource]) return "the least that tune proposes";
  if (target && resource === "cpu") return stops.get(request) ?? "its autoscaler's target";
  const usual = moves.requestFor(amount) ?? value;
  const stop = stops.get(request);
  if (value > usual && stop) return stop;
  const use = resource === "cpu" && !isTied ? "its p95" : "its peak";
  const room = percent(isTied ? Math.max(margin, LIMIT_HEADROOM) : margin, 1);
  // The use is measured again under the final proposal, and may have moved a little.
  if (value >= usual * 0.97) return `${use} plus ${room}`;
  if (value >= request.today) return `it is below ${use} plus ${room} already`;
  if (value <= (moves.requestFor(amount, 1) ?? 0) * 1.03) return resource === "cpu" ? "its mean" : "its p95";
  return "less saves no more";
}

function containerEntries({ tunables, answer }: Tuning): ContainerEntry[] {
  if (answer === undefined) return [];
  return tunables.workloads.flatMap((workload) =>
    workload.amounts.map((amount): ContainerEntry => {
      const { container, resource } = amount;
      const inUnits = (value: number = 0): number => (resource === "cpu" ? value / 1000 : value);
      const changeOf = (setting: TunedSetting): TunedChange => ({
        today: inUnits(setting.today),
        proposed: inUnits(answer.proposal.get(setting)),
      });
      const use = answer.moves.useOf(amount);
      return {
        workload: qualified(workload.spec.namespace, workload.spec.name),
        container,
        resource,
        p95: inUnits(use?.p95),
        peak: inUnits(use?.peak),
        request: changeOf(amount.request),
        limit: changeOf(amount.limit),
        stoppedBy: stopOf(amount, workload, answer),
      };
    }),
  );
}

function scalingEntries({ tunables: { workloads, pools }, answer }: Tuning): ScalingEntry[] {
  const entry = (
    object: string,
    name: ScalingEntry["setting"],
    setting: TunedSetting | undefined,
    floor?: number,
  ): ScalingEntry[] => {
    if (setting === undefined || answer === undefined) return [];
    const proposed = answer.proposal.get(setting);
    const stoppedBy =
      floor === undefined
        ? ""
        : proposed <= floor
          ? "the fewest that tune proposes"
          : (answer.stops.get(setting) ?? "");
    return [{ object, setting: name, today: setting.today, proposed, stoppedBy }];
  };
  return [
    ...pools.flatMap(({ name, size, max, fewest }) => [
      ...entry(name, max ? "minNodes" : "nodes", size, fewest),
      ...entry(name, "maxNodes", max),
    ]),
    ...workloads.flatMap(({ spec, bounds, target }) => {
      const name = qualified(spec.namespace, spec.name);
      return [
        ...entry(name, "minReplicas", bounds?.min, FEWEST_REPLICAS),
        ...entry(name, "maxReplicas", bounds?.max),
        ...entry(name, "cpuTarget", target),
      ];
    }),
  ];
}

export function tuneDocument(design: Design, tuning: Tuning): TuneDocument {
  const { tunables, today, todaysRefusal, answer, refusal, runs, unsimulated } = tuning;
  const changes = answer && statementsOf(tunables, answer.proposal);
  const failing = todaysRefusal?.trial;
  return {
    scenario: design.title,
    changes: changes ?? null,
    today: { ...today, passes: todaysRefusal === undefined },
    proposed: answer?.size ?? null,
    margin: answer?.margin ?? null,
    confirmed: answer ? { firstSeed: answer.firstFreshSeed, seeds: design.seeds, passes: answer.passes } : null,
    containers: containerEntries(tuning),
    scaling: scalingEntries(tuning),
    refusal: refusal?.reason ?? null,
    reproduce: answer
      ? runCommand(design.invocation, undefined, answer.firstFreshSeed, changes)
      : failing
        ? runCommand(design.invocation, failing.caseName ?? undefined, failing.seed)
        : null,
    runs,
    unsimulated,
    cautions: answer?.cautions ?? [],
    accepted: design.accepted ?? [],
  };
}

export function refusalText({ reason, failure, trial }: ProposalFault): string {
  const where = trial
    ? ` (${[trial.caseName && `case "${trial.caseName}"`, `seed ${trial.seed}`].filter(Boolean).join(", ")})`
    : "";
  return `${reason}${where}. ${failure?.cause ?? ""}`.trim();
}

function savingText({ currency, cases }: Design, today: Size, size: Size): string {
  const nodes = ({ nodes: count }: Size): string => figure(count, 1);
  const share = today.cost > 0 ? size.cost / today.cost - 1 : 0;
  const change = Math.abs(share) < 0.005 ? "" : `, ${figure(Math.abs(share) * 100)}% ${share < 0 ? "less" : "more"}`;
  const cost =
    today.cost + size.cost > 0
      ? `, and ${money(size.cost, currency)} in place of ${money(today.cost, currency)}${change}`
      : "";
  const mean = Number.isInteger(size.nodes) && Number.isInteger(today.nodes) ? "" : "a mean of ";
  return `${mean}${nodes(size)} node${size.nodes === 1 ? "" : "s"} in place of ${nodes(today)}${cost}${cases.length > 1 ? ", in the dearest case" : ""}`;
}

function answerRemarks(design: Design, { question, tunables, today, todaysRefusal }: Tuning, answer: Answer): string[] {
  const { seeds, cases, isRandom } = design;
  const { low } = wilsonInterval(answer.passes, seeds);
  return [
    isRandom &&
      `They passed ${figure(answer.passes)} of ${counted(seeds, "seed")} that the search had not seen${cases.length > 1 ? ", in the weakest case" : ""}, which shows a pass rate of at least ${percent(low, 1)} (95% interval).`,
    answer.margin > 0
      ? `The margin: in the search's seeds they also pass with ${percent(answer.margin, 1)} more CPU and memory use.`
      : `They leave no margin${question.margin > 0 ? `: no settings passed with ${percent(question.margin, 1)} more CPU and memory use` : ""}.`,
    todaysRefusal !== undefined && `Today's settings do not pass: ${refusalText(todaysRefusal)}`,
    todaysRefusal === undefined &&
      answer.size.cost > today.cost * 1.005 &&
      "Today's settings pass the search's seeds as written, and fall short with the margin or in other seeds.",
    [...answer.stops.values()].includes(OUT_OF_RUNS) &&
      "The budget ran out, so a larger --budget may find cheaper ones.",
    !tunables.losesNodes &&
      "No case loses a node, so these settings leave no room for that. To have it, add: at TIME fail each node POOL",
  ].filter((text) => text !== false);
}

function verdictOf(
  design: Design,
  tuning: Tuning,
  { changes }: TuneDocument,
): Pick<SearchAccount, "tone" | "headline" | "remarks"> {
  const { answer, refusal, todaysRefusal, unsimulated, today } = tuning;
  if (unsimulated.length > 0)
    return {
      tone: "unsure",
      headline: "Cannot tell which settings would do.",
      remarks: unsimulated.flatMap(unsimulatedSentences),
    };
  if (answer === undefined) {
    const remarks = [
      todaysRefusal && `Today: ${refusalText(todaysRefusal)}`,
      refusal && `The last that was tried: ${refusalText(refusal)}`,
      "tune changes requests, limits, autoscalers and the number of nodes, and no fixed count of replicas. podfall weakest may find what is missing.",
    ];
    return {
      tone: "bad",
      headline: "No settings were found that keep every expectation.",
      remarks: remarks.flatMap((text) => text ?? []),
    };
  }
  const headline =
    changes?.length === 0
      ? "Today's settings are the cheapest found that keep every expectation."
      : `The cheapest settings found need ${savingText(design, today, answer.size)}.`;
  return { tone: "good", headline, remarks: answerRemarks(design, tuning, answer) };
}

export function settingText(resource: Resource, value: number): string {
  return value === 0 ? "none" : amountText(resource, resource === "cpu" ? Math.round(value * 1000) : value);
}

export function useText(resource: Resource, value: number): string {
  return resource === "cpu" ? `${figure(value * 1000)}m` : memory(value);
}

export function containerName({ workload, container }: ContainerEntry): string {
  return workload === container || workload.endsWith(`/${container}`) ? workload : `${workload}, ${container}`;
}

function containerRow(entry: ContainerEntry): string[] {
  const { resource, p95, peak, request, limit, stoppedBy } = entry;
  const exact = (value: number): string => settingText(resource, value);
  const limits =
    limit.today === limit.proposed ? exact(limit.today) : `${exact(limit.today)} → ${exact(limit.proposed)}`;
  return [
    containerName(entry),
    resource,
    exact(request.today),
    useText(resource, p95),
    useText(resource, peak),
    exact(request.proposed),
    limits,
    stoppedBy,
  ];
}

function tuningSeedWords(design: Design, { answer }: Tuning): string {
  if (!design.isRandom) return seedWords(design);
  const confirming = answer && `, and confirmed on ${seedWords({ ...design, firstSeed: answer.firstFreshSeed })}`;
  return `searched from seed ${design.firstSeed}${confirming ?? ""}`;
}

/** `files` say what was written. */
export function tuneAccount(
  design: Design,
  tuning: Tuning,
  document: TuneDocument,
  files: Section["items"],
): SearchAccount {
  const scalingRows = document.scaling.map(({ object, setting, today, proposed, stoppedBy }) => {
    const unit = setting === "cpuTarget" ? "%" : "";
    return [object, setting, `${today}${unit}`, `${proposed}${unit}`, stoppedBy];
  });
  const failing = document.changes === null && document.reproduce;
  const stop = "what stops it going lower";
  return {
    title: design.title,
    setting: `${counted(design.cases.length, "case")}, ${counted(document.runs, "run")}`,
    seeds: tuningSeedWords(design, tuning),
    ...verdictOf(design, tuning, document),
    ...caveatsOf(design, document.cautions),
    sections: [
      {
        heading: "Requests",
        table: [
          ["container", "", "today", "p95", "peak", "proposed", "limit", stop],
          ...document.containers.map(containerRow),
        ],
      },
      { heading: "Nodes and replicas", table: [["", "", "today", "proposed", stop], ...scalingRows] },
      { heading: "To apply them", items: files },
      { heading: "Today's failure", items: failing ? [{ text: "To see it:", code: [failing] }] : [] },
      { heading: "Assumed", items: itemsOf(design.assumptions) },
    ],
  };
}

export function scenarioOnlySentence(names: readonly string[]): string[] {
  return names.length === 0
    ? []
    : [`The scenario itself sets ${someOf(names, MOST_NAMED)}, so that is changed only in changes.pf.`];
}
