import { tokenMatcher } from "chevrotain";
import { fail } from "../../diagnostics/diagnostic.js";
import { type Block, type Expression, OBJECT_WORDS, type Statement, type Timing } from "../../scenario/syntax.js";
import { ActionParser } from "./action-parser.js";
import type { Rule } from "./expression-parser.js";
import { hintForStatement } from "./hints.js";
import { spanOf, touches } from "./scanner.js";
import { End, Name } from "./tokens.js";

export const STATEMENT_WORDS = [
  ...["scenario", "import", "measured", "param", "curve", "set", "kubelet", "scheduler"],
  ...[...OBJECT_WORDS, "patch", "omit", "at", "expect", "case"],
];

const NO_BLOCK: Block = { properties: [], parts: [] };

/** The grammar of statements. */
export class ScenarioParser extends ActionParser {
  constructor() {
    super();
    this.performSelfAnalysis();
  }

  /** The scanner hands over one of these at a time. */
  readonly line: Rule<Statement> = this.RULE("line", (): Statement => {
    const statement = this.SUBRULE(this.statement);
    this.CONSUME(End);
    return statement;
  });

  /** The value after `--set name=`. */
  readonly setting: Rule<Expression> = this.RULE("setting", (): Expression => {
    const value = this.value(this.sum);
    this.CONSUME(End);
    return value;
  });

  readonly statement: Rule<Statement> = this.RULE("statement", (): Statement => {
    this.ACTION(() => this.refuseUnknownWord());
    const rules = [this.scenario, this.import, this.measured, this.definition, this.settings, this.object];
    rules.push(this.patch, this.omit, this.at, this.expect, this.case);
    return this.OR({ DEF: rules.map((rule) => ({ ALT: () => this.SUBRULE(rule) })), ERR_MSG: "a statement" });
  });

  private refuseUnknownWord(): void {
    const next = this.LA(1);
    if (!tokenMatcher(next, Name) || STATEMENT_WORDS.includes(next.image)) return;
    const suggestion = hintForStatement(next.image, STATEMENT_WORDS);
    fail("unknown-word", `No statement begins with "${next.image}".`, spanOf(next), suggestion);
  }

  private optionalBlock(): Block {
    return this.OPTION9(() => this.SUBRULE(this.block)) ?? NO_BLOCK;
  }

  readonly scenario: Rule<Statement> = this.RULE(
    "scenario",
    (): Statement => ({
      type: "scenario",
      span: this.begin("scenario"),
      title: this.OPTION(() => this.SUBRULE(this.name))?.text,
      body: this.optionalBlock(),
    }),
  );

  readonly import: Rule<Statement> = this.RULE(
    "import",
    (): Statement => ({
      type: "import",
      span: this.begin("import"),
      path: this.quoted(),
    }),
  );

  readonly measured: Rule<Statement> = this.RULE(
    "measured",
    (): Statement => ({
      type: "measured",
      span: this.begin("measured"),
      path: this.quoted(),
      body: this.optionalBlock(),
    }),
  );

  readonly definition: Rule<Statement> = this.RULE("definition", (): Statement => {
    const word = this.oneOf(["param", "curve", "set"]);
    const name = this.SUBRULE(this.name);
    this.take("=");
    return { type: word.image as "param" | "curve" | "set", span: spanOf(word), name, value: this.value(this.sum) };
  });

  readonly settings: Rule<Statement> = this.RULE("settings", (): Statement => {
    const word = this.oneOf(["kubelet", "scheduler"]);
    return { type: word.image as "kubelet" | "scheduler", span: spanOf(word), body: this.SUBRULE(this.block) };
  });

  readonly object: Rule<Statement> = this.RULE("object", (): Statement => {
    const [kind, name] = [this.SUBRULE(this.kind), this.SUBRULE(this.name)];
    return { type: "object", span: name.span, kind, name, body: this.optionalBlock() };
  });

  readonly omit: Rule<Statement> = this.RULE(
    "omit",
    (): Statement => ({
      type: "omit",
      span: this.begin("omit"),
      target: this.SUBRULE(this.reference),
    }),
  );

  readonly at: Rule<Statement> = this.RULE(
    "at",
    (): Statement => ({
      type: "action",
      span: this.begin("at"),
      at: this.value(this.atom),
      action: this.SUBRULE(this.action),
    }),
  );

  readonly expect: Rule<Statement> = this.RULE("expect", (): Statement => {
    const span = this.begin("expect");
    const text = this.ACTION(() => this.restOfStatement());
    const timing = this.OPTION(() => this.SUBRULE(this.timing)) ?? { type: "end" };
    const condition = this.value(this.condition);
    return { type: "expect", span, timing, condition, text };
  });

  readonly timing: Rule<Timing> = this.RULE("timing", (): Timing => {
    const instantAfter = (word: string, index: number): Expression => {
      this.take(word);
      return this.value(this.atom, index);
    };
    return this.OR<Timing>([
      { ALT: () => ({ type: this.take("always").image as "always" }) },
      { ALT: () => ({ type: "at", at: instantAfter("at", 0) }) },
      { ALT: () => ({ type: "span", from: instantAfter("from", 1), to: instantAfter("to", 2) }) },
    ]);
  });

  readonly case: Rule<Statement> = this.RULE("case", (): Statement => {
    const [span, name] = [this.begin("case"), this.SUBRULE(this.name)];
    const statements = this.lines(() => this.SUBRULE(this.statement));
    return { type: "case", span, name, statements };
  });

  /** As written, but on one line and without comments. */
  private restOfStatement(): string {
    let text = "";
    for (let ahead = 1; this.LA(ahead).tokenType !== End && !/^}?$/.test(this.LA(ahead).image); ahead++) {
      text += `${ahead === 1 || touches(this.LA(ahead - 1), this.LA(ahead)) ? "" : " "}${this.LA(ahead).image}`;
    }
    return text;
  }
}
