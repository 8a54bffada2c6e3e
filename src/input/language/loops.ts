// Writes out `for` loops, so that nothing after the parser knows of them.
import type { Span } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import type { Report } from "../../diagnostics/report.js";
import { refuseReserved } from "../../scenario/expressions/definitions.js";
import type { Argument, Call, Expression, Statement, Word } from "../../scenario/syntax.js";
import { PATTERNS } from "./tokens.js";

export interface Loop {
  readonly type: "for";
  readonly span: Span;
  readonly variable: Word;
  readonly values: readonly Word[];
  readonly statements: readonly WrittenStatement[];
}

/** A statement as the parser gives it, which may be a loop or hold one. */
export type WrittenStatement =
  | Exclude<Statement, { readonly type: "case" }>
  | {
      readonly type: "case";
      readonly span: Span;
      readonly name: Word;
      readonly statements: readonly WrittenStatement[];
    }
  | Loop;

/** The values of the enclosing loops' variables, outermost first. */
type Variables = ReadonlyMap<string, Word>;

export const PLACEHOLDER = new RegExp(`\\{(${PATTERNS.name})\\}`, "gu");
const NUMBER = new RegExp(`^(-?)(${PATTERNS.number})$`, "u");
const WHOLE_RANGE = /^(\d{1,15})([A-Za-z%]*)\.\.(\d{1,15})\2$/;
/** In the text of an expectation. A name that `(` or `:` follows is a query's or an argument's. */
const QUOTED_TOKEN = new RegExp(`(${PATTERNS.string})|${PATTERNS.number}|(${PATTERNS.name})(\\(| ?:)?`, "gu");
/** The fields of the syntax tree that hold a word of the language, where a bare variable is not replaced. */
const FIXED_FIELDS = ["word", "key", "code"];
const DEFINITIONS = ["param", "curve", "formula", "set"];
/** A long text counts towards the limit as one word for each so many characters. */
const CHARACTERS_IN_WORD = 16;

/** The variables that a name shows, by being one or by holding `{one}`. */
function variablesIn({ text, isQuoted }: Word): string[] {
  return isQuoted ? [...text.matchAll(PLACEHOLDER)].map((match) => match[1]) : [text];
}

function expressionOf(value: Word): Expression {
  const { text, span } = value;
  if (!value.isQuoted && /^\p{L}/u.test(text)) return { type: "name", text, span };
  const number = value.isQuoted ? null : NUMBER.exec(text);
  if (number === null) return { type: "string", text, span };
  const operand: Expression = { type: "number", text: number[2], span };
  return number[1] ? { type: "negate", operand, span } : operand;
}

class LoopWriter {
  private words = 0;
  private copies = 0;
  /** The outermost loop that is being written out, where an error about the limit is placed. */
  private loopSpan: Span | undefined;

  constructor(private readonly report: Report) {}

  statements(written: readonly WrittenStatement[], variables: Variables): Statement[] {
    return written.flatMap((statement): Statement | Statement[] => {
      if (statement.type === "for") return this.loop(statement, variables);
      if (statement.type !== "case") return variables.size === 0 ? statement : this.statement(statement, variables);
      const name = this.caseName(statement.name, variables);
      return { ...statement, name, statements: this.statements(statement.statements, variables) };
    });
  }

  private loop({ span, variable, values, statements }: Loop, outer: Variables): Statement[] {
    if (outer.size === 0) this.loopSpan = span;
    this.report.attempt(() => refuseReserved(variable, "loop's variable"));
    if (outer.has(variable.text)) {
      const message = `An enclosing loop already has the variable "${variable.text}".`;
      this.report.error("duplicate", message, variable.span, "Give it another name.");
    }
    const seen = new Set<string>();
    return values
      .flatMap((each) => this.members(each))
      .flatMap((written) => {
        const value = this.word(written, outer);
        if (seen.has(written.text)) {
          this.report.error(
            "duplicate",
            `The loop already has "${written.text}".`,
            written.span,
            "Remove one of them.",
          );
          return [];
        }
        seen.add(written.text);
        return this.statements(statements, new Map([...outer, [variable.text, value]]));
      });
  }

  /** `2..4` stands for 2, 3 and 4, as after `--vary`. Any other value stands for itself. */
  private members(value: Word): Word[] {
    if (value.isQuoted || !/^[\d.].*\.\./.test(value.text)) return [value];
    const [, first, unit, last] = WHOLE_RANGE.exec(value.text) ?? [];
    const count = Number(last) - Number(first) + 1;
    if (!(count > 0)) {
      const suggestion =
        "A range counts up in whole numbers of one unit, as in 1..3 or 2Gi..8Gi. List any other values.";
      this.report.error("bad-number", `A loop cannot count through "${value.text}".`, value.span, suggestion);
      return [];
    }
    const members: Word[] = [];
    for (let at = 0; at < count; at++) members.push({ ...value, text: this.counted(`${Number(first) + at}${unit}`) });
    return members;
  }

  /** Each copy of a case needs a name of its own, so the variables that the name does not show are added to it. */
  private caseName(name: Word, variables: Variables): Word {
    const shown = variablesIn(name);
    const added = [...variables].flatMap(([variable, { text }]) =>
      shown.includes(variable) ? [] : this.counted(`${variable}=${text}`),
    );
    return { ...name, text: [this.word(name, variables).text, ...added].join(", ") };
  }

  private statement(statement: Exclude<Statement, { type: "case" }>, variables: Variables): Statement {
    const copy = { ...this.copy(statement, variables), span: { ...statement.span, copy: ++this.copies } };
    // `set replicas = replicas` gives the param the variable's value.
    if ("name" in copy && "name" in statement && DEFINITIONS.includes(statement.type))
      return { ...copy, name: this.filled(statement.name, variables) };
    return copy.type === "expect" ? { ...copy, text: this.quotation(copy.text, variables) } : copy;
  }

  /** Copies any part of the syntax tree, with the variables replaced. */
  private copy<Node>(node: Node, variables: Variables): Node {
    if (typeof node !== "object" || node === null) return node;
    if (Array.isArray(node)) return node.map((item) => this.copy(item, variables)) as Node;
    const type = "type" in node ? node.type : undefined;
    if (type === "call") return this.call(node as unknown as Call, variables) as Node;
    if ("text" in node && type !== "expect") {
      const word = this.word(node as unknown as Word, variables);
      if (type === "name") return expressionOf(word) as Node;
      return (type === undefined ? word : { ...word, type }) as Node;
    }
    this.counted("");
    const fields = Object.entries(node).map(([field, value]) => {
      if (field === "span" || value === undefined) return [field, value];
      return [field, FIXED_FIELDS.includes(field) ? this.filled(value, variables) : this.copy(value, variables)];
    });
    return Object.fromEntries(fields);
  }

  private call({ name, args, span }: Call, variables: Variables): Call {
    const hasPoints = name === "line" || name === "steps";
    const argument = ({ label, value }: Argument): Argument => {
      const isName = label?.type === "name" && (!hasPoints || label.text === "since");
      return { label: isName ? label : this.copy(label, variables), value: this.copy(value, variables) };
    };
    return { type: "call", name: this.counted(name), args: args.map(argument), span: { ...span, copy: ++this.copies } };
  }

  /** A variable becomes its value, whose place is in the loop's list. */
  private word(word: Word, variables: Variables): Word {
    const value = word.isQuoted ? undefined : variables.get(word.text);
    if (value === undefined) return this.filled(word, variables);
    this.counted(value.text);
    return value;
  }

  /** Replaces `{variable}` in a quoted word. */
  private filled(word: Word, variables: Variables): Word {
    this.counted(word.text);
    return word.isQuoted ? { ...word, text: this.filledText(word.text, variables) } : word;
  }

  private filledText(text: string, variables: Variables): string {
    return text.replace(PLACEHOLDER, (whole, name) => this.counted(variables.get(name)?.text ?? whole));
  }

  /** The text by which reports quote an expectation. */
  private quotation(text: string, variables: Variables): string {
    return this.counted(text).replace(QUOTED_TOKEN, (whole, string, name, mark) => {
      if (string !== undefined) return this.filledText(string, variables);
      const value = mark === undefined ? variables.get(name) : undefined;
      return value === undefined ? whole : this.counted(value.isQuoted ? `"${value.text}"` : value.text);
    });
  }

  private counted(text: string): string {
    if (this.loopSpan === undefined) return text;
    this.words += 1 + Math.floor(text.length / CHARACTERS_IN_WORD);
    checkLimit("loopWords", this.words, this.loopSpan, "To try many values, use a param and podfall sweep.");
    return text;
  }
}

export function withoutLoops(written: readonly WrittenStatement[], report: Report): Statement[] {
  const writer = new LoopWriter(report);
  return report.attempt(() => writer.statements(written, new Map())) ?? [];
}
