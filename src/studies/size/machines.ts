import { fail } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import { globMatcher } from "../../scenario/bind/named-objects.js";
import { shippedMachines } from "../../scenario/machines/shipped.js";
import type { PoolSpec } from "../../scenario/objects/node.js";
import type { Runner } from "../runner/runner.js";
import { nameText } from "../runner/statements.js";
import { RunIndex } from "../sweep/design.js";
import { medianCostOf } from "../sweep/sweep-summary.js";
import { type Question, type Sizing, size } from "./size.js";

export interface MachineSizing {
  readonly machine: string;
  /** It puts the pool on that machine. */
  readonly statement: string;
  readonly sizing: Sizing;
  /** The median in the dearest case. Infinity without an answer. */
  readonly cost: number;
}

export interface MachineRanking {
  readonly pool: string;
  /** The cheapest first. */
  readonly machines: readonly MachineSizing[];
  /** The machines for which the budget left no runs. */
  readonly untried: readonly string[];
  readonly runs: number;
  /** Those of the cheapest, which say whose prices these are. */
  readonly assumptions: readonly string[];
  readonly currency: string;
}

/** The pool whose size follows the param. */
function sizedPool(runner: Runner, grid: RunIndex): string {
  const { name } = grid.design.varied[0];
  const [caseName] = grid.design.cases;
  const [few, many] = [0, 1].map((more) => {
    const params = {
      [name]: Math.max(...[0, grid.combinations - 1].map((index) => grid.pointsOf(index)[0].values[0])) + more,
    };
    return runner.planOf({ caseName, seed: grid.design.firstSeed }, params).pools;
  });
  const sizeOf = ({ count, autoscaling }: PoolSpec): string => `${count} ${autoscaling?.max}`;
  const pools = few.filter((pool, index) => sizeOf(pool) !== sizeOf(many[index]));
  if (pools.length === 1) return pools[0].name;
  const message = `--machines needs the one pool whose count is ${name}, and there ${pools.length === 0 ? "is none" : "are several"}.`;
  return fail("usage", message, undefined, `Write: node worker { count ${name} }`);
}

function machinesMatching(patterns: readonly string[], { scenario }: Runner): string[] {
  const table = scenario.declarations.findLast((each) => each.type === "machines")?.table;
  const names = (table?.types ?? shippedMachines()).map(({ name }) => name);
  const found = patterns.flatMap((pattern) => {
    const matching = names.filter(globMatcher(pattern));
    if (matching.length > 0) return matching;
    return fail(
      "unknown-name",
      `No machine in ${table?.file ?? "the shipped table"} matches "${pattern}".`,
      undefined,
      suggest(pattern, names),
    );
  });
  return [...new Set(found)];
}

/** Sizes the pool on each machine in turn. */
export async function sizeOnMachines(
  runner: Runner,
  question: Question,
  patterns: readonly string[],
): Promise<MachineRanking> {
  const grid = new RunIndex(runner.design);
  const pool = sizedPool(runner, grid);
  const names = machinesMatching(patterns, runner);
  const runsAnAnswer = runner.trials().length;
  const machines: MachineSizing[] = [];
  runner.require(runsAnAnswer);
  for (const [index, machine] of names.entries()) {
    runner.expect((names.length - index) * (index > 0 ? Math.ceil(runner.runs / index) : runsAnAnswer));
    const statement = `patch node ${nameText(pool)} { machine ${JSON.stringify(machine)} }`;
    const sizing = await runner.lend([statement], (runMany, onRun) =>
      size(grid, { ...question, wantsAnswerOnly: true }, runMany, onRun),
    );
    if (sizing === undefined) break;
    machines.push({ machine, statement, sizing, cost: sizing.answer ? medianCostOf(sizing.answer.cases) : Infinity });
  }
  // Of two that cost the same, more and smaller nodes lose less when one fails.
  const cheapestFirst = machines.toSorted((a, b) =>
    a.cost === b.cost ? (b.sizing.answer?.value ?? 0) - (a.sizing.answer?.value ?? 0) : a.cost - b.cost,
  );
  // A budget that ran out within the first machine leaves nothing to rank.
  if (machines.length === 0) runner.require(1);
  const [{ statement, sizing }] = cheapestFirst;
  const trial = { ...runner.trials(1)[0], statements: [statement] };
  const { assumptions, currency } = sizing.answer
    ? runner.planOf(trial, sizing.answer.weakest.point.params)
    : runner.design;
  return {
    pool,
    machines: cheapestFirst,
    untried: names.slice(machines.length),
    runs: runner.runs,
    assumptions,
    currency,
  };
}
