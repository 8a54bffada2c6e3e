import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import type { PlanBuilder } from "../bind/plan-builder.js";
import type { BindContext } from "../properties/property-value.js";
import type { Expression, StatementOf, Timing } from "../syntax.js";
import type { Expectation, Term } from "./expectation.js";
import { type GlobMatches, QueryBinder } from "./query-binder.js";
import { queryCalls } from "./query-calls.js";
import { TermBinder } from "./term-binder.js";

/** Turns `expect` statements into assertions, and checks that what they name exists. */
export class ExpectationBinder {
  private readonly queries: QueryBinder;

  constructor(
    private readonly builder: PlanBuilder,
    private readonly context: BindContext,
  ) {
    this.queries = new QueryBinder(builder, context);
  }

  bindAll(statements: readonly StatementOf<"expect">[]): Expectation[] {
    const { report } = this.context;
    let total = 0;
    return statements.flatMap(({ text, span, timing, condition }) => {
      const when = report.attempt(() => this.when(timing));
      const assertions = report.attempt(() => this.assertions(condition));
      total += assertions?.length ?? 0;
      checkLimit("expectations", total, span);
      return when && assertions ? [{ text, span, ...when, waitsForReady: timing.type === "always", assertions }] : [];
    });
  }

  private when(timing: Timing): Pick<Expectation, "fromMs" | "toMs"> {
    const { durationMs } = this.context.evaluator;
    if (timing.type === "at")
      return { fromMs: this.queries.instantMs(timing.at), toMs: this.queries.instantMs(timing.at) };
    if (timing.type !== "span") return { fromMs: timing.type === "always" ? 0 : durationMs, toMs: durationMs };
    const fromMs = this.queries.instantMs(timing.from);
    const toMs = this.queries.instantMs(timing.to);
    return fromMs <= toMs
      ? { fromMs, toMs }
      : fail("bad-value", "This span ends before it begins.", timing.to.span, "Swap the two instants.");
  }

  /** Gives one assertion for each match of a glob. A glob written twice means the same match in both places. */
  private assertions(condition: Expression): Term[] {
    const globs = new Map(
      queryCalls(condition).flatMap((call) =>
        [this.queries.globOf(call.name, call)].filter((glob) => glob !== undefined),
      ),
    );
    if (globs.size > 1 && condition.type === "binary" && condition.operator === "and") {
      return [...this.assertions(condition.left), ...this.assertions(condition.right)];
    }
    let combinations: GlobMatches[] = [new Map()];
    for (const [key, matches] of globs) {
      checkLimit(
        "expectations",
        combinations.length * matches.length,
        condition.span,
        "These globs pair up too many workloads.",
      );
      combinations = combinations.flatMap((earlier) => matches.map((match) => new Map([...earlier, [key, match]])));
    }
    const { queries, builder, context } = this;
    return combinations.map((globMatches) =>
      new TermBinder(queries, builder.nodes, context.evaluator, globMatches).condition(condition),
    );
  }
}
