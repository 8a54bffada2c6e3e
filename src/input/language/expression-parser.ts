import { EmbeddedActionsParser, type IToken, tokenMatcher } from "chevrotain";
import { checkLimit, exceedLimit, LIMITS } from "../../diagnostics/limits.js";
import type { Argument, Binary, Expression, Word } from "../../scenario/syntax.js";
import { joinChain, type Link } from "./chains.js";
import { errorSpanOf, spanOf, touches } from "./scanner.js";
import { EXPECTED } from "./syntax-errors.js";
import { literal, Name, Numeral, Text, VOCABULARY } from "./tokens.js";

export type Rule<Result> = () => Result;

/** Only a quote and a backslash are escaped, so that a Windows path reads as written. */
function wordOf(token: IToken): Word {
  const text = token.tokenType === Text ? token.image.slice(1, -1).replace(/\\(["\\])/g, "$1") : token.image;
  return { text, span: spanOf(token) };
}

/** The grammar of values. Alternatives that overlap are tried in order, so a keyword comes before a name. */
export class ExpressionParser extends EmbeddedActionsParser {
  private terms = 0;
  private prefixes = 0;

  constructor() {
    super(VOCABULARY, { maxLookahead: 1, skipValidations: true, errorMessageProvider: EXPECTED });
  }

  /** `index` tells apart several uses of one token, or of `oneOf`, within a rule. */
  protected take(text: string, index: number = 0): IToken {
    return this.consume(index, literal(text));
  }

  protected oneOf(texts: readonly string[], index: number = 9): IToken {
    const alternatives = texts.map((text) => ({ ALT: () => this.take(text, index) }));
    return this.or(index, { DEF: alternatives, ERR_MSG: texts.map((text) => `"${text}"`).join(" or ") });
  }

  protected isNameAt(ahead: number): boolean {
    return tokenMatcher(this.LA(ahead), Name) || tokenMatcher(this.LA(ahead), Text);
  }

  readonly name: Rule<Word> = this.RULE(
    "name",
    (): Word =>
      wordOf(
        this.OR({ DEF: [{ ALT: () => this.CONSUME(Name) }, { ALT: () => this.CONSUME(Text) }], ERR_MSG: "a name" }),
      ),
  );

  protected quoted(): Word {
    return wordOf(this.CONSUME(Text));
  }

  /** A whole expression, with its own count of terms. */
  protected value(rule: Rule<Expression>, index: number = 0): Expression {
    this.terms = this.prefixes = 0;
    return this.subrule(index, rule);
  }

  readonly condition: Rule<Expression> = this.RULE("condition", (): Expression => this.chain(this.conjunction, ["or"]));
  readonly conjunction: Rule<Expression> = this.RULE(
    "conjunction",
    (): Expression => this.chain(this.negation, ["and"]),
  );

  readonly negation: Rule<Expression> = this.RULE(
    "negation",
    (): Expression =>
      this.OR({
        DEF: [
          { GATE: () => !/^[,)\]]$/.test(this.LA(2).image), ALT: () => this.prefixed("not", "not", this.negation) },
          { ALT: () => this.SUBRULE(this.comparison) },
        ],
        ERR_MSG: "a value",
      }),
  );

  readonly comparison: Rule<Expression> = this.RULE("comparison", (): Expression => {
    const left = this.SUBRULE(this.sum);
    const operators = ["==", "!=", "<", "<=", ">", ">=", "contains"];
    return this.OPTION(() => joinChain(left, [linkOf(this.oneOf(operators), this.SUBRULE1(this.sum))])) ?? left;
  });

  readonly sum: Rule<Expression> = this.RULE("sum", (): Expression => this.chain(this.product, ["+", "-"]));
  readonly product: Rule<Expression> = this.RULE("product", (): Expression => this.chain(this.factor, ["*", "/"]));

  readonly factor: Rule<Expression> = this.RULE("factor", (): Expression => {
    this.ACTION(() => {
      const next = this.LA(1);
      if (!/^[-(]$/.test(next.image) && ++this.terms > LIMITS.terms.most) exceedLimit("terms", errorSpanOf(next));
    });
    return this.OR({
      DEF: [
        { ALT: () => this.prefixed("-", "negate", this.factor) },
        { GATE: () => this.LA(2).image === "(" && touches(this.LA(1), this.LA(2)), ALT: () => this.SUBRULE(this.call) },
        { ALT: () => this.SUBRULE(this.list) },
        { ALT: () => this.SUBRULE(this.atom) },
      ],
      ERR_MSG: "a value",
    });
  });

  /** Also what an instant may be. */
  readonly atom: Rule<Expression> = this.RULE(
    "atom",
    (): Expression =>
      this.OR<Expression>({
        DEF: [
          { ALT: () => leaf("number", wordOf(this.CONSUME(Numeral))) },
          { ALT: () => leaf("string", this.quoted()) },
          { ALT: () => leaf("name", wordOf(this.CONSUME(Name))) },
          { ALT: () => this.enclosed("(", ")", () => this.SUBRULE(this.condition)) },
        ],
        ERR_MSG: "a value",
      }),
  );

  readonly call: Rule<Expression> = this.RULE("call", (): Expression => {
    const { text, span } = wordOf(this.CONSUME(Name));
    return { type: "call", name: text, span, args: this.enclosed("(", ")", () => this.items(this.argument)) };
  });

  readonly argument: Rule<Argument> = this.RULE("argument", (): Argument => {
    const first = this.SUBRULE(this.sum);
    const value = this.OPTION(() => {
      this.take(":");
      return this.SUBRULE1(this.sum);
    });
    return value ? { label: first, value } : { value: first };
  });

  readonly list: Rule<Expression> = this.RULE("list", (): Expression => {
    const span = this.ACTION(() => spanOf(this.LA(1)));
    return { type: "list", span, items: this.enclosed("[", "]", () => this.items(this.sum)) };
  });

  private enclosed<Inside>(opening: string, closing: string, inside: () => Inside): Inside {
    this.take(opening);
    const result = inside();
    this.take(closing);
    return result;
  }

  /** Separated by commas, of which the last may trail. */
  private items<Item>(rule: Rule<Item>): Item[] {
    const items: Item[] = [];
    this.OPTION(() => {
      items.push(this.SUBRULE(rule));
      this.MANY(() => {
        this.take(",");
        this.OPTION1(() => items.push(this.SUBRULE1(rule)));
      });
    });
    return items;
  }

  private chain(operand: Rule<Expression>, operators: readonly string[]): Expression {
    const first = this.SUBRULE(operand);
    const links: Link[] = [];
    this.MANY(() => links.push(linkOf(this.oneOf(operators), this.SUBRULE1(operand))));
    return joinChain(first, links);
  }

  private prefixed(mark: string, type: "not" | "negate", rule: Rule<Expression>): Expression {
    const span = spanOf(this.take(mark));
    this.ACTION(() => checkLimit("nesting", ++this.prefixes, span));
    const operand = this.SUBRULE(rule);
    this.ACTION(() => this.prefixes--);
    return { type, operand, span };
  }
}

function leaf(type: "number" | "string" | "name", { text, span }: Word): Expression {
  return { type, text, span };
}

function linkOf(operator: IToken, right: Expression): Link {
  return { operator: operator.image as Binary["operator"], right, span: spanOf(operator) };
}
