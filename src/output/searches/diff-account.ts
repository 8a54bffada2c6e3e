import type { Accepted, Notice } from "../../simulation/summary.js";
import type { Differences, FigureChange, FigureKind } from "../../studies/diff/diff.js";
import type { InputChange } from "../../studies/diff/input-changes.js";
import type { Design } from "../../studies/sweep/design.js";
import { groupedBy } from "../../units/lists.js";
import { counted, figure, listed, money, percent } from "../../units/wording.js";
import { unsimulatedSentences } from "../account/verdict.js";
import type { Unit } from "../pages/page-data.js";
import { seedWords } from "../study-wording.js";
import { runCommand } from "../terminal/shell.js";
import { caveatsOf, itemsOf, type SearchAccount } from "./search-account.js";
import { barCards, type SearchStory, type StoryReplay } from "./search-story.js";

export interface FigureEntry {
  readonly case: string | null;
  /** A failure that the diff added to both sides. */
  readonly actions: readonly string[];
  readonly figure: FigureKind;
  readonly subject: string;
  readonly base: number;
  readonly new: number;
  readonly change: FigureChange["change"];
  /** Null unless it is worse. */
  readonly cause: string | null;
  readonly reproduce: string | null;
}

/** What `diff --json` prints, and the library's `diff()` gives. */
export interface DiffDocument {
  readonly scenario: string;
  readonly worse: boolean;
  readonly inputs: readonly InputChange[];
  readonly figures: readonly FigureEntry[];
  readonly unmatchedCases: readonly string[];
  readonly seeds: number;
  readonly runs: number;
  readonly unsimulated: readonly Notice[];
  /** Those that the base did not have. */
  readonly cautions: readonly Notice[];
  readonly accepted: readonly Accepted[];
}

const MOST_CAUSES = 3;
/** Fewer seeds than this can show only a change that is the same in all of them. */
const FEW_SEEDS = 12;

const isWorse = ({ change }: FigureChange): boolean => change === "worse";

function commandOf({ invocation }: Design, { setting, seed }: FigureChange): string {
  return runCommand(invocation, setting.caseName ?? undefined, seed, setting.statements);
}

export function diffDocument(design: Design, found: Differences): DiffDocument {
  const { inputs, comparisons, unmatchedCases, seeds, runs, unsimulated, cautions } = found;
  const figures = comparisons.map(
    (each): FigureEntry => ({
      case: each.setting.caseName,
      actions: each.setting.statements ?? [],
      figure: each.kind,
      subject: each.subject,
      base: each.base,
      new: each.now,
      change: each.change,
      cause: isWorse(each) ? each.cause : null,
      reproduce: isWorse(each) ? commandOf(design, each) : null,
    }),
  );
  const accepted = design.accepted ?? [];
  return {
    scenario: design.title,
    worse: comparisons.some(isWorse),
    inputs,
    figures,
    unmatchedCases,
    seeds,
    runs,
    unsimulated,
    cautions,
    accepted,
  };
}

function valueText({ currency }: Design, kind: FigureKind, value: number): string {
  if (kind === "cost") return money(value, currency);
  return kind === "deaths" ? figure(value, 2) : percent(value, kind === "availability" ? 3 : 1);
}

function nameOf({ kind, subject }: FigureChange): string {
  return subject === "" ? kind : `${kind} of ${subject}`;
}

function whereOf({ setting: { caseName, premise } }: FigureChange): string {
  return [caseName, premise].filter(Boolean).join(", ");
}

function changeText(design: Design, each: FigureChange): string {
  const where = whereOf(each) && ` (${whereOf(each)})`;
  const verb = `${each.now > each.base ? "rise" : "fall"}${each.kind === "deaths" ? "" : "s"}`;
  return `${nameOf(each)} ${verb} from ${valueText(design, each.kind, each.base)} to ${valueText(design, each.kind, each.now)}${where}`;
}

/** Each setting's figures of the whole run, what changed beyond noise, and the workload whose availability fell most. */
function shownOf(comparisons: readonly FigureChange[]): FigureChange[] {
  return [...groupedBy(comparisons, whereOf).values()].flatMap((some) => {
    const [fallen] = some
      .filter(({ kind }) => kind === "availability")
      .sort((a, b) => a.now - a.base - (b.now - b.base) || a.now - b.now);
    const isWhole = ({ subject, kind, base, now }: FigureChange): boolean =>
      subject === "" && (kind !== "cost" || base + now > 0);
    return some.filter((each) => isWhole(each) || each === fallen || isWorse(each) || each.change === "better");
  });
}

function remarksOf({ inputs, comparisons, unmatchedCases, passRate, seeds, unsimulated }: Differences): string[] {
  const removed = inputs.filter(({ object, setting }) => setting === "removed" && object.startsWith("expect ")).length;
  return [
    ...unsimulated.flatMap(unsimulatedSentences),
    passRate < 1 &&
      !comparisons.some(isWorse) &&
      `It is no pass either: ${percent(passRate, 1)} of its runs pass, in its weakest case.`,
    removed > 0 && `The change removes ${counted(removed, "expectation")}, which may be why more runs pass.`,
    unmatchedCases.length > 0 &&
      `Not compared, since only one side has it: case ${listed(unmatchedCases.map((name) => `"${name}"`))}.`,
    seeds < FEW_SEEDS &&
      comparisons.some(({ change }) => change === "within noise") &&
      `${counted(seeds, "seed")} cannot tell a change from noise. Give more --seeds.`,
  ].filter((text) => text !== false);
}

export function diffAccount(design: Design, found: Differences): SearchAccount {
  const { inputs, comparisons, seeds, runs, cautions, unsimulated } = found;
  const worse = comparisons.filter(isWorse);
  const causes = [
    ...groupedBy(
      worse.filter(({ cause }) => cause),
      ({ cause }) => cause,
    ).values(),
  ]
    .map(([first]) => first)
    .slice(0, MOST_CAUSES);
  const isUnsure = unsimulated.length > 0;
  const calm = isUnsure
    ? "Cannot tell whether it is worse: nothing that was simulated is."
    : "Nothing is worse than the base, beyond noise.";
  const hasCases = comparisons.some(whereOf);
  const figureRows = shownOf(comparisons).map((each) => [
    ...(hasCases ? [whereOf(each)] : []),
    nameOf(each),
    valueText(design, each.kind, each.base),
    valueText(design, each.kind, each.now),
    isWorse(each) ? "WORSE" : each.change,
  ]);
  const changeRows = inputs.map(({ object, setting, from, to }) => [
    object,
    from === "" && !/^(added|removed)$/.test(setting) ? `${setting} changed` : setting,
    from,
    to,
  ]);
  return {
    title: design.title,
    setting: `against its base, ${counted(seeds, "seed")}, ${counted(runs, "run")}`,
    seeds: seedWords({ ...design, seeds }),
    tone: worse.length > 0 ? "bad" : isUnsure ? "unsure" : "good",
    headline: worse.length > 0 ? `Worse than the base: ${changeText(design, worse[0])}.` : calm,
    remarks: [...(worse.at(0)?.cause ? [worse[0].cause] : []), ...remarksOf(found)],
    ...caveatsOf(design, cautions),
    sections: [
      { heading: "Results", table: [[...(hasCases ? ["case"] : []), "mean", "base", "new", "change"], ...figureRows] },
      {
        heading: "What changed",
        table: [["object", "setting", "base", "new"], ...changeRows],
        items: inputs.length === 0 ? [{ text: "Nothing that podfall simulates." }] : [],
      },
      {
        heading: "Why",
        items: causes.map((each) => ({
          text: `The ${changeText(design, each)}. In seed ${each.seed}: ${each.cause}`,
          code: [commandOf(design, each)],
        })),
      },
      { heading: "Assumed", items: itemsOf(design.assumptions) },
    ],
  };
}

const CHART_TITLES: Record<FigureKind, readonly [heading: string, title: string, unit: Unit]> = {
  "pass rate": ["Pass rate", "Runs that passed", "share"],
  availability: ["Availability", "Share that was not available", "share"],
  deaths: ["Deaths", "Mean deaths in a run", "number"],
  cost: ["Cost", "Mean cost of a run", "money"],
};

/** The figures that moved, and the run in which the first of those that are worse worsened most. */
export function diffStory(design: Design, { comparisons }: Differences): SearchStory {
  const moved = shownOf(comparisons)
    .filter(({ change }) => change !== "same")
    .sort((a, b) => Number(isWorse(b)) - Number(isWorse(a)));
  const bars = [...groupedBy(moved, ({ kind }) => kind).values()].flatMap((some) => {
    const [{ kind }] = some;
    const [heading, title, unit] = CHART_TITLES[kind];
    // Bars of 99% and 99.9% would look alike, so the loss is drawn.
    const barOf = (value: number): { value: number; text: string } =>
      kind === "availability"
        ? { value: 1 - value, text: `leaves ${valueText(design, kind, value)}` }
        : { value, text: valueText(design, kind, value) };
    return barCards(
      { heading, title, unit },
      some,
      (each) => `${[whereOf(each), each.subject].filter(Boolean).join(", ") || heading}: ${each.change}`,
      [
        { label: "Base", colour: 0, barOf: ({ base }) => barOf(base) },
        { label: "New", colour: 1, barOf: ({ now }) => barOf(now) },
      ],
    );
  });
  const worst = comparisons.find(isWorse);
  if (worst === undefined) return { bars };
  const [fallen] = comparisons
    .filter((each) => each.setting === worst.setting && each.kind === "availability" && isWorse(each))
    .sort((a, b) => a.now - a.base - (b.now - b.base));
  const trial = { ...worst.setting, seed: worst.seed };
  const replay: StoryReplay = {
    heading: `The run that worsened most${worst.setting.premise ? `, ${worst.setting.premise}` : ""}`,
    isFirst: false,
    runs: [
      { label: "Base", trial: { ...trial, isOfBase: true } },
      { label: "New", trial },
    ],
    topics: worst.kind === "cost" ? ["nodes", "ready"] : ["served", "ready", "memory"],
    served: fallen?.subject,
  };
  return { bars, replay };
}
