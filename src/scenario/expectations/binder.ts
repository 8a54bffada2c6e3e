import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { suggest } from "../../diagnostics/suggest.js";
import { toNumber } from "../../units/rational.js";
import type { Assembly } from "../bind/assembly.js";
import { choiceOf, wordOf } from "../expressions/arguments.js";
import { type Kind, siteOf } from "../expressions/evaluator.js";
import { FUNCTIONS, isFunction } from "../expressions/functions.js";
import type { Reading } from "../properties/given.js";
import {
  type Binary,
  type Call,
  type Comparison,
  type Expression,
  isNone,
  operandsOf,
  type StatementOf,
  type Timing,
} from "../syntax.js";
import type { Expectation, Term } from "./expectation.js";
import { checkPercentSign, possibleText } from "./possible-values.js";
import { isQuery, QUERIES, type QueryName, type ValueKind } from "./queries.js";
import { type Choices, QueryBinder } from "./query-binder.js";

type QueryCall = Call & { readonly name: QueryName };

const NUMERIC: readonly ValueKind[] = ["count", "bytes", "cores", "share", "time", "money"];
const isArithmetic = ({ operator }: Binary): boolean => "+-*/".includes(operator);

function asQuery(expression: Expression): QueryCall | undefined {
  const { type, span } = expression;
  if (type === "call") return isQuery(expression.name) ? { ...expression, name: expression.name } : undefined;
  const isList = type === "name" && (expression.text === "evicted" || expression.text === "oomKilled");
  return isList ? { type: "call", name: expression.text as QueryName, args: [], span } : undefined;
}

function queryCalls(expression: Expression): QueryCall[] {
  const query = asQuery(expression);
  if (query !== undefined) return [query];
  if (expression.type === "call" && !isFunction(expression.name)) {
    const known = [...Object.keys(QUERIES), ...Object.keys(FUNCTIONS)];
    fail("unknown-word", `There is no query "${expression.name}".`, expression.span, suggest(expression.name, known));
  }
  return expression.type === "list" ? [] : operandsOf(expression).flatMap(queryCalls);
}

function kindOf(term: Term): ValueKind {
  return term.type === "query" || term.type === "arithmetic" ? term.kind : "truth";
}

/** Turns `expect` statements into claims that name only things that exist, and compare like with like. */
export class ExpectationBinder {
  private readonly queries: QueryBinder;
  private choices: Choices = new Map();

  constructor(
    private readonly assembly: Assembly,
    private readonly reading: Reading,
  ) {
    this.queries = new QueryBinder(assembly, reading);
  }

  bindAll(statements: readonly StatementOf<"expect">[]): Expectation[] {
    const { report } = this.reading;
    return statements.flatMap(({ text, span, timing, condition }) => {
      const when = report.attempt(() => this.when(timing));
      const claims = report.attempt(() => this.claims(condition));
      return when && claims ? [{ text, span, ...when, waitsForReady: timing.type === "always", claims }] : [];
    });
  }

  private when(timing: Timing): Pick<Expectation, "fromMs" | "toMs"> {
    const { durationMs } = this.reading.evaluator;
    if (timing.type === "at")
      return { fromMs: this.queries.instantMs(timing.at), toMs: this.queries.instantMs(timing.at) };
    if (timing.type !== "span") return { fromMs: timing.type === "always" ? 0 : durationMs, toMs: durationMs };
    const [fromMs, toMs] = [this.queries.instantMs(timing.from), this.queries.instantMs(timing.to)];
    return fromMs <= toMs
      ? { fromMs, toMs }
      : fail("bad-value", "This span ends before it begins.", timing.to.span, "Swap the two instants.");
  }

  /** One claim for each match of a glob. A glob written twice means the same match in both places. */
  private claims(condition: Expression): Term[] {
    const globs = new Map(
      queryCalls(condition).flatMap((call) =>
        [this.queries.globOf(call.name, call)].filter((glob) => glob !== undefined),
      ),
    );
    if (globs.size > 1 && condition.type === "binary" && condition.operator === "and") {
      return [...this.claims(condition.left), ...this.claims(condition.right)];
    }
    let combinations: Choices[] = [new Map()];
    for (const [key, matches] of globs) {
      checkLimit(
        "containers",
        combinations.length * matches.length,
        condition.span,
        "These globs pair up too many workloads.",
      );
      combinations = combinations.flatMap((earlier) => matches.map((match) => new Map([...earlier, [key, match]])));
    }
    return combinations.map((choices) => {
      this.choices = choices;
      return this.condition(condition);
    });
  }

  private condition(expression: Expression): Term {
    if (expression.type === "not") return { type: "not", operand: this.condition(expression.operand) };
    if (expression.type === "binary" && !isArithmetic(expression)) {
      const { operator, left, right } = expression;
      if (operator === "and" || operator === "or")
        return { type: operator, left: this.condition(left), right: this.condition(right) };
      return this.comparison(expression);
    }
    const term = queryCalls(expression).length > 0 ? this.measure(expression) : undefined;
    if (term !== undefined && kindOf(term) === "truth") return term;
    const suggestion = term ? "Compare it with something, as in: ready(api) >= 1" : "Ask a query, as in: survives(api)";
    return fail("wrong-kind", "This is neither true nor false.", expression.span, suggestion);
  }

  private comparison({ operator, left, right, span }: Binary): Term {
    const [a, b] = [left, right].map((side) => (queryCalls(side).length > 0 ? this.measure(side) : undefined));
    const measured = a ?? b;
    const kind = measured ? kindOf(measured) : this.kindOfValues(left, right, span);
    const isNumeric = (each: ValueKind): boolean => NUMERIC.includes(each) || each === "file";
    if (
      a &&
      b &&
      kindOf(b) !== kind &&
      !(isNumeric(kind) && isNumeric(kindOf(b)) && ![kind, kindOf(b)].includes("time"))
    ) {
      fail("wrong-kind", "These two queries give different kinds of value.", span);
    }
    const isAllowed =
      operator === "contains" ? ["text", "file", "list"].includes(kind) : isNumeric(kind) || /^[=!]=$/.test(operator);
    if (!isAllowed)
      fail(
        "wrong-kind",
        `"${operator}" does not apply to this kind of value.`,
        span,
        'Use == or !=; "contains" is for text and lists.',
      );
    const value = (side: Expression): Term => this.value(side, kind, operator as Comparison, measured);
    return { type: "comparison", operator: operator as Comparison, left: a ?? value(left), right: b ?? value(right) };
  }

  /** Without a query, a claim can still be about params. */
  private kindOfValues(left: Expression, right: Expression, span: Binary["span"]): ValueKind {
    const unknown = [left, right].find(
      (side) => side.type === "name" && !this.reading.evaluator.definitions.has(side.text),
    );
    if (unknown?.type === "name") {
      const suggestion = isQuery(unknown.text)
        ? `Write it like this: ${QUERIES[unknown.text].example}`
        : suggest(unknown.text, Object.keys(QUERIES));
      fail("unknown-word", `"${unknown.text}" is neither a param nor a whole query.`, unknown.span ?? span, suggestion);
    }
    return [left, right].some((side) => this.reading.evaluator.isTime(side)) ? "time" : "count";
  }

  /** Something with a query in it. */
  private measure(expression: Expression): Term {
    const call = asQuery(expression);
    if (call !== undefined) return this.queries.bind(call.name, call, this.choices);
    if (expression.type === "not" || (expression.type === "binary" && !isArithmetic(expression)))
      return this.condition(expression);
    if (expression.type !== "binary")
      return fail(
        "misplaced",
        "A query can only be compared, or joined to others by + - * /.",
        expression.span,
        'Join comparisons with "and" or "or".',
      );
    const { operator, left, right, span } = expression;
    const [a, b] = [left, right].map((side) => (queryCalls(side).length > 0 ? this.measure(side) : undefined));
    const kinds = [a, b].flatMap((term) => (term ? [kindOf(term)] : []));
    if (!kinds.every((kind) => NUMERIC.includes(kind)))
      fail("wrong-kind", "Only numbers can be added, multiplied or divided.", span);
    const sideKind = (term: Term | undefined, side: Expression): ValueKind => {
      if (term !== undefined) return kindOf(term);
      const isDivisor = operator === "/" && side === right && !this.reading.evaluator.isAmount(side);
      return kinds[0] === "time" && ("+-".includes(operator) || isDivisor) ? "time" : "count";
    };
    const [leftKind, rightKind] = [sideKind(a, left), sideKind(b, right)];
    const isTime = [leftKind === "time", rightKind === "time"];
    if ("+-".includes(operator) && isTime[0] !== isTime[1])
      fail("wrong-kind", "A time and an amount cannot be added or subtracted.", span, "Compare each on its own.");
    const isRatio = operator === "/" && leftKind === rightKind;
    return {
      type: "arithmetic",
      operator: operator as "+",
      kind: isRatio ? "count" : operator === "*" && isTime[1] ? "time" : kinds[0],
      left: a ?? this.number(left, isTime[0] ? "time" : "amount"),
      right: b ?? this.number(right, isTime[1] ? "time" : "amount"),
    };
  }

  private number(expression: Expression, kind: Kind): Term {
    const { evaluator } = this.reading;
    const { value } = evaluator.fixed(evaluator.evaluate(expression, kind, siteOf("expectation")), expression.span);
    return { type: "value", value: toNumber(value) };
  }

  /** A value takes the kind of the query that it is compared with. */
  private value(expression: Expression, kind: ValueKind, operator: Comparison, measured: Term | undefined): Term {
    const constant = (value: Extract<Term, { type: "value" }>["value"]): Term => ({ type: "value", value });
    if (kind === "truth") return constant(choiceOf(expression, ["true", "false"], "This") === "true");
    if (kind === "list") {
      if (expression.type === "list") return constant(expression.items.map((item) => this.queries.subject(item)));
      if (operator === "contains") return constant([this.queries.subject(expression)]);
      return fail("wrong-kind", "A list belongs here.", expression.span, "Write it like this: evicted == [a, b]");
    }
    const isParam = expression.type === "name" && this.reading.evaluator.definitions.has(expression.text);
    const isWord = expression.type === "string" || (expression.type === "name" && !isParam);
    if (kind === "text" || (kind === "file" && isWord)) {
      if (isNone(expression)) return constant("");
      const isWhole = measured?.type === "query" && operator !== "contains";
      return constant(isWhole ? possibleText(measured.name, expression, this.assembly.nodes) : wordOf(expression));
    }
    if (measured?.type === "query") checkPercentSign(kind, expression);
    return isNone(expression) && !isParam ? constant(0) : this.number(expression, kind === "time" ? "time" : "amount");
  }
}
