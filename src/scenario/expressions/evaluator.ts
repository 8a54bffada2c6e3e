import { fail, type Span } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { type RandomKey, randomKey } from "../../engine/chance.js";
import { fromDecimal, multiply, rational, toNumber } from "../../units/rational.js";
import type { CurveClock } from "../curves/curve.js";
import type { BoundParam } from "../plan.js";
import type { Scenario } from "../scenario.js";
import type { Binary, Expression, Word } from "../syntax.js";
import { evaluateCall } from "./calls.js";
import { refuseCycle, refuseUnknown } from "./definition-mistakes.js";
import type { Definition } from "./definitions.js";
import { Depth } from "./depth.js";
import { Dimensions } from "./dimensions.js";
import { amountLiteral, type Constant, epochMsOf, exact, timeLiteral } from "./literals.js";
import { combine, inRange, type Value } from "./values.js";

/** A number takes its meaning from where it is used. */
export type Kind = "time" | "amount";

/** Where an expression stands. */
export interface Site {
  /** With `draws`, this names its random numbers, so that no other expression's draws depend on them. */
  readonly owner: string;
  readonly draws: { count: number };
  readonly isUsage?: boolean;
  /** From a `since:` further out. */
  readonly clock?: CurveClock;
}

interface Evaluated {
  readonly kind: Kind;
  readonly value: Value;
  /** Its size and depth, if it stays a curve. */
  readonly terms: number;
  readonly height: number;
  readonly isDrawn: boolean;
}

/** With its definitions written out an expression may be larger than one as typed, but not without bound. */
const EXPANSION = 10;
const MINUS_ONE = exact(rational(-1n));

export function siteOf(owner: string, isUsage: boolean = false): Site {
  return { owner, draws: { count: 0 }, isUsage };
}

/** Gives expressions their values for one run. */
export class Evaluator {
  /** Set once the `scenario` block has been read. */
  seed: number | undefined;
  durationMs = Infinity;
  /** How often chance has been used. */
  chances = 0;
  private readonly dimensions: Dimensions;
  private readonly evaluated = new Map<string, Evaluated>();
  private readonly open: string[] = [];
  private terms = 0;
  private readonly depth = new Depth();

  constructor(
    readonly scenario: Scenario,
    readonly definitions: ReadonlyMap<string, Definition>,
  ) {
    this.dimensions = new Dimensions(definitions, this.depth);
  }

  /** For a whole expression; its parts go through `part`. */
  evaluate(expression: Expression, kind: Kind, site: Site): Value {
    this.terms = 0;
    return this.part(expression, kind, site);
  }

  part(expression: Expression, kind: Kind, site: Site): Value {
    checkLimit("terms", ++this.terms / (2 * EXPANSION), expression.span, "Its params and curves count too.");
    this.depth.enter(expression);
    try {
      return this.valueOf(expression, kind, site);
    } finally {
      this.depth.leave(expression);
    }
  }

  private valueOf(expression: Expression, kind: Kind, site: Site): Value {
    const { span } = expression;
    switch (expression.type) {
      case "number":
        return inRange(kind === "time" ? timeLiteral(expression) : amountLiteral(expression), span);
      case "given":
        return inRange(
          exact(multiply(fromDecimal(String(expression.value)), rational(kind === "time" ? 1000n : 1n))),
          span,
        );
      case "string":
        return this.instant(expression, kind);
      case "name":
        return this.named(expression, kind, site);
      case "negate":
        return this.negated(this.part(expression.operand, kind, site), span);
      case "call":
        return evaluateCall(this, expression, kind, site);
      case "binary":
        return this.arithmetic(expression, kind, site);
      default:
        return fail("wrong-kind", "A number belongs here.", span);
    }
  }

  /** A value that cannot change with time or from one container to the next. */
  fixed(value: Value, span: Span): Constant {
    if (value.type === "exact") return value;
    const suggestion = "Only usage, system, traffic and a named curve may change with time.";
    return fail("wrong-kind", "A fixed number belongs here, not a curve.", span, suggestion);
  }

  isTime(expression: Expression): boolean {
    const used = expression.type === "name" ? this.evaluated.get(expression.text)?.kind : undefined;
    return (used ?? this.dimensions.of(expression)) === "time";
  }

  /** It cannot be read as a time, as `5m` can. */
  isAmount(expression: Expression): boolean {
    return this.dimensions.of(expression) === "amount";
  }

  keyFor(site: Site, span: Span): RandomKey {
    if (this.seed === undefined) fail("cycle", "The seed cannot itself be random.", span);
    this.chances++;
    return randomKey(this.seed, site.owner, `draw ${site.draws.count++}`);
  }

  /** Evaluates a definition that nothing has used yet, so that its mistakes are still reported. */
  settle({ name, kind }: Definition): BoundParam | undefined {
    const wanted = this.isTime({ type: "name", ...name }) ? "time" : "amount";
    this.terms = 0;
    const { value, isDrawn } = this.definition(name, wanted);
    if (kind !== "param" || value.type !== "exact") return undefined;
    return { value: toNumber(value.value) / (wanted === "time" ? 1000 : 1), isTime: wanted === "time", isDrawn };
  }

  private negated(value: Value, span: Span): Value {
    return combine("*", MINUS_ONE, value, span);
  }

  private instant(word: Word, kind: Kind): Value {
    const { calendar, timeZone } = this.scenario;
    if (kind === "amount") fail("wrong-kind", "A number belongs here, not text.", word.span, "Remove the quotes.");
    const epochMs = epochMsOf(word, timeZone);
    if (calendar === undefined)
      fail(
        "missing",
        "A date needs the scenario to have a start.",
        word.span,
        `Add: scenario { start "${word.text}" }`,
      );
    return exact(rational(BigInt(epochMs - calendar.startEpochMs)));
  }

  private arithmetic(expression: Binary, kind: Kind, site: Site): Value {
    const { operator, left, right, span } = expression;
    if (operator !== "+" && operator !== "-" && operator !== "*" && operator !== "/") {
      return fail("wrong-kind", "A number belongs here, not a condition.", span);
    }
    const [leftKind, rightKind] = this.dimensions.operandKinds(expression, kind);
    return combine(operator, this.part(left, leftKind, site), this.part(right, rightKind, site), span);
  }

  private named(word: Word, kind: Kind, site: Site): Value {
    const { text, span } = word;
    if (text !== "load" && text !== "request" && text !== "limit") return this.definition(word, kind).value;
    if (!site.isUsage)
      fail("misplaced", `"${text}" has a meaning only inside a container's usage.`, span, "Elsewhere, use a param.");
    if (kind === "time") fail("wrong-kind", `"${text}" is an amount, where a time belongs.`, span);
    return text === "load" ? { type: "perReplica", curve: { type: "traffic" } } : { type: text };
  }

  private definition({ text, span }: Word, kind: Kind): Evaluated {
    const definition = this.definitions.get(text) ?? refuseUnknown({ text, span }, this.definitions);
    const known = this.evaluated.get(text);
    if (known === undefined) return this.evaluateDefinition(definition, kind, span);
    if (known.kind !== kind && !(known.value.type === "exact" && known.value.value.numerator === 0n)) {
      fail("wrong-kind", `"${text}" is used both as a time and as an amount.`, span, "Declare one param for each.");
    }
    this.terms += known.terms;
    this.depth.reach(known.height, span);
    if (known.isDrawn) this.chances++;
    return known;
  }

  private evaluateDefinition({ name, kind: role, value: expression }: Definition, kind: Kind, span: Span): Evaluated {
    if (this.open.includes(name.text)) refuseCycle(this.open.slice(this.open.indexOf(name.text)), this.definitions);
    checkLimit("nesting", this.open.length + 1, span);
    const [termsBefore, chancesBefore, deepestBefore] = [this.terms, this.chances, this.depth.deepest];
    this.depth.deepest = this.depth.now;
    this.open.push(name.text);
    try {
      const value = this.part(expression, kind, siteOf(`${role} ${name.text}`));
      if (value.type !== "exact" && role === "param") {
        fail(
          "wrong-kind",
          `A param is one number, but "${name.text}" changes with time.`,
          name.span,
          `Write: curve ${name.text} = …`,
        );
      }
      const [terms, height] =
        value.type === "exact" ? [0, 0] : [this.terms - termsBefore, this.depth.deepest - this.depth.now];
      const evaluated = { kind, value, terms, height, isDrawn: this.chances > chancesBefore };
      this.evaluated.set(name.text, evaluated);
      return evaluated;
    } finally {
      this.open.pop();
      this.depth.deepest = Math.max(this.depth.deepest, deepestBefore);
    }
  }
}
