import { someOf } from "../../diagnostics/phrases.js";
import type { Accepted, Notice } from "../../simulation/summary.js";
import type { MachineRanking, MachineSizing } from "../../studies/size/machines.js";
import type { Design } from "../../studies/sweep/design.js";
import { counted, figure, money } from "../../units/wording.js";
import { bindingConstraint, decisiveOf, sizingAccount } from "../study-wording.js";
import { runCommand } from "../terminal/shell.js";
import { itemsOf, type SearchAccount } from "./search-account.js";
import { barCards, type SearchStory } from "./search-story.js";

export interface MachineEntry {
  readonly machine: string;
  /** These four are null if no value is enough. */
  readonly value: number | null;
  readonly cost: number | null;
  readonly passRate: number | null;
  readonly reproduce: string | null;
  readonly constraint: string | null;
}

/** What `size --machines --json` prints, and the library's `sizeMachines()` gives. */
export interface MachinesDocument {
  readonly param: string;
  readonly pool: string;
  /** The cheapest first, and last those on which no value is enough. */
  readonly machines: readonly MachineEntry[];
  readonly untried: readonly string[];
  readonly seeds: number;
  readonly runs: number;
  /** Those of the first machine. */
  readonly cautions: readonly Notice[];
  readonly accepted: readonly Accepted[];
}

const MOST_NAMED = 5;

function entryOf({ invocation, firstSeed }: Design, { machine, statement, sizing, cost }: MachineSizing): MachineEntry {
  const { answer } = sizing;
  const set = { ...invocation.set, ...answer?.weakest.point.params };
  const isUntold = sizing.tried.some(({ verdict }) => verdict === "cannot-tell");
  return {
    machine,
    value: answer?.value ?? null,
    cost: answer ? cost : null,
    passRate: answer?.weakest.passRate ?? null,
    reproduce: answer ? runCommand({ ...invocation, set }, undefined, firstSeed, [statement]) : null,
    constraint: bindingConstraint(sizing) ?? (isUntold ? "cannot tell" : null),
  };
}

export function machinesDocument(design: Design, { pool, machines, untried, runs }: MachineRanking): MachinesDocument {
  return {
    param: design.varied[0].name,
    pool,
    machines: machines.map((each) => entryOf(design, each)),
    untried,
    seeds: design.seeds,
    runs,
    cautions:
      decisiveOf(machines[0].sizing)
        ?.cautions.list()
        .map(({ caution }) => caution) ?? [],
    accepted: design.accepted ?? [],
  };
}

export function machinesAccount(
  design: Design,
  { machines, untried, runs, assumptions }: MachineRanking,
): SearchAccount {
  const [best] = machines;
  const account = sizingAccount(design, best.sizing);
  const { name } = design.varied[0];
  const rows = machines.map((each) => {
    const { answer } = each.sizing;
    const passed = answer && `${figure(answer.weakest.passes)}/${figure(answer.weakest.runs)}`;
    return [
      each.machine,
      answer?.text ?? "none",
      answer ? money(each.cost, "") : "",
      passed ?? "",
      entryOf(design, each).constraint ?? "",
    ];
  });
  const { reproduce } = entryOf(design, best);
  const tried = counted(machines.length, "machine");
  return {
    ...account,
    title: design.title,
    setting: `${tried}, ${counted(runs, "run")}`,
    headline: reproduce
      ? `${best.machine} is the cheapest of ${tried}. On it, ${account.headline}`
      : `On each of ${tried}: ${account.headline}`,
    remarks: [
      ...account.remarks,
      ...(untried.length > 0 ? [`The budget left no runs for ${someOf(untried, MOST_NAMED)}.`] : []),
    ],
    sections: [
      {
        heading: "Cheapest first",
        table: [["machine", name, `cost ${design.currency}`.trim(), "passed", "what binds"], ...rows],
        items: reproduce ? [{ text: "To see it:", code: [reproduce] }] : [],
      },
      { heading: "Assumed", items: itemsOf(assumptions) },
    ],
  };
}

export function machinesStory({ varied, currency }: Design, { machines }: MachineRanking): SearchStory {
  const bars = barCards(
    { heading: "Cost", title: "Median cost of a run, at each machine's answer", unit: "money" },
    machines.filter(({ sizing }) => sizing.answer),
    ({ machine, sizing }) => `${machine}, ${varied[0].name} = ${sizing.answer?.text}`,
    [{ label: "Cost", colour: 0, barOf: ({ cost }) => ({ value: cost, text: money(cost, currency) }) }],
  );
  return { bars };
}
