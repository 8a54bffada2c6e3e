import {
  EmbeddedActionsParser,
  EOF,
  type IRecognitionException,
  type IToken,
  isRecognitionException,
  tokenMatcher,
} from "chevrotain";
import { fail, type Span } from "../../diagnostics/diagnostic.js";
import { checkLimit, exceedLimit, LIMITS } from "../../diagnostics/limits.js";
import type { Report } from "../../diagnostics/report.js";
import { invariant } from "../../engine/invariant.js";
import { TEXT_PROPERTIES } from "../../scenario/properties/tables.js";
import {
  type ActionSyntax,
  type Argument,
  type Binary,
  type Block,
  DEFINITION_WORDS,
  type DefinitionWord,
  type Expression,
  type NodeChoice,
  OBJECT_WORDS,
  type ObjectWord,
  type Part,
  type Property,
  type PropertyEntry,
  type Reference,
  SETTINGS_WORDS,
  type SettingsWord,
  type Statement,
  type Timing,
  WORKLOAD_WORDS,
  type Word,
} from "../../scenario/syntax.js";
import { type ChainStep, joinChain } from "./chains.js";
import { hintForBlock, hintForStatement } from "./hints.js";
import { LazyLookahead } from "./lazy-lookahead.js";
import type { WrittenStatement } from "./loops.js";
import { errorSpanOf, type Scanner, spanOf, touches } from "./scanner.js";
import { EXPECTED, syntaxError } from "./syntax-errors.js";
import { End, literal, Name, Numeral, Text, VOCABULARY } from "./tokens.js";

type Rule<Result> = () => Result;
type Failure = Extract<ActionSyntax, { verb: "failZone" }> | { verb: "failNode"; node: NodeChoice };

export const STATEMENT_WORDS = [
  "scenario",
  "import",
  "measured",
  "machines",
  ...DEFINITION_WORDS,
  ...SETTINGS_WORDS,
  ...OBJECT_WORDS,
  "patch",
  "omit",
  "at",
  "expect",
  "accept",
  "case",
  "for",
];

/** The words that open a named block inside another block. */
export const PART_WORDS = ["container", "initContainer", "sidecar", "emptyDir", "limitRange", ...WORKLOAD_WORDS, "pvc"];

const NO_BLOCK: Block = { properties: [], parts: [] };

/**
 * The grammar of the scenario language, from statements down to tokens.
 *
 * Every keyword is also a name, so some alternatives overlap. They are tried in order, and the earlier one has either
 * a `GATE` or `IGNORE_AMBIGUITIES`. Chevrotain runs each rule once with dummy tokens to record the grammar, and skips
 * what is inside `ACTION` while it does.
 */
export class ScenarioParser extends EmbeddedActionsParser {
  /** Set only while `parseAll` runs. */
  private currentReport: Report | undefined;
  /** The operands read so far in the current expression, for the limit on terms. */
  private termCount = 0;
  /** How many `-` and `not` enclose the current operand. The scanner limits only the nesting of brackets. */
  private prefixDepth = 0;
  /** Whether the current property takes text as written, and not expressions. */
  private isTextProperty = false;
  /** Collects, for the formatter, the tokens that take no space before them. */
  private joined: Set<IToken> | undefined;

  /** Validating the grammar would slow every start, so only a test asks for it. */
  constructor({ validatesGrammar = false }: { validatesGrammar?: boolean } = {}) {
    super(VOCABULARY, {
      maxLookahead: 1,
      lookaheadStrategy: new LazyLookahead({ maxLookahead: 1 }),
      skipValidations: !validatesGrammar,
      errorMessageProvider: EXPECTED,
    });
    this.performSelfAnalysis();
  }

  /**
   * Applies `rule` to each top-level statement. A mistake goes to the report, and the statements round it are kept.
   * The parser keeps nothing of the text or the report afterwards.
   */
  parseAll<Result>(scanner: Scanner, report: Report, rule: (parser: this) => Result, joined?: Set<IToken>): Result[] {
    const results: Result[] = [];
    this.joined = joined;
    this.currentReport = report;
    try {
      while (!report.isFull) {
        const tokens = report.attempt(() => scanner.nextStatement()) ?? [];
        if (tokens.length === 0) break;
        this.input = tokens;
        report.attempt(() => {
          const result = rule(this);
          for (const error of this.errors) this.reportSyntax(error);
          if (result !== undefined) results.push(result);
        });
      }
      return results;
    } finally {
      this.currentReport = undefined;
      this.joined = undefined;
      this.input = [];
    }
  }

  // Statements

  /** The entry rule for a file. The scanner hands over one top-level statement at a time. */
  readonly line: Rule<WrittenStatement> = this.RULE("line", (): WrittenStatement => {
    const statement = this.SUBRULE(this.statement);
    this.CONSUME(End);
    return statement;
  });

  /** The entry rule for the value after `--set name=`. */
  readonly setting: Rule<Expression> = this.RULE("setting", (): Expression => {
    const value = this.value(this.sum);
    this.CONSUME(End);
    return value;
  });

  readonly statement: Rule<WrittenStatement> = this.RULE("statement", (): WrittenStatement => {
    this.ACTION(() => this.refuseUnknownWord());
    const rules: Rule<WrittenStatement>[] = [
      this.scenario,
      this.import,
      this.measured,
      this.machines,
      this.definition,
      this.settings,
      this.object,
      this.patch,
      this.omit,
      this.at,
      this.expect,
      this.accept,
      this.case,
      this.loop,
    ];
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

  readonly machines: Rule<Statement> = this.RULE(
    "machines",
    (): Statement => ({
      type: "machines",
      span: this.begin("machines"),
      path: this.quoted(),
      body: this.optionalBlock(),
    }),
  );

  readonly definition: Rule<Statement> = this.RULE("definition", (): Statement => {
    const word = this.oneOf(DEFINITION_WORDS);
    const name = this.SUBRULE(this.name);
    this.take("=");
    return {
      type: word.image as DefinitionWord,
      span: spanOf(word),
      name,
      value: this.value(this.sum),
    };
  });

  readonly settings: Rule<Statement> = this.RULE("settings", (): Statement => {
    const word = this.oneOf(SETTINGS_WORDS);
    return { type: word.image as SettingsWord, span: spanOf(word), body: this.SUBRULE(this.block) };
  });

  readonly object: Rule<Statement> = this.RULE("object", (): Statement => {
    const kind = this.SUBRULE(this.kind);
    const name = this.SUBRULE(this.name);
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

  readonly accept: Rule<Statement> = this.RULE(
    "accept",
    (): Statement => ({
      type: "accept",
      span: this.begin("accept"),
      code: this.SUBRULE(this.name),
      object: this.OPTION(() => this.SUBRULE1(this.name)),
    }),
  );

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

  readonly loop: Rule<WrittenStatement> = this.RULE("loop", (): WrittenStatement => {
    const span = this.begin("for");
    const variable = wordOf(this.CONSUME(Name));
    this.take("in");
    const values: Word[] = [];
    this.AT_LEAST_ONE_SEP({ SEP: literal(","), DEF: () => values.push(this.SUBRULE(this.label)), ERR_MSG: "a value" });
    return { type: "for", span, variable, values, statements: this.lines(() => this.SUBRULE(this.statement)) };
  });

  readonly case: Rule<WrittenStatement> = this.RULE("case", (): WrittenStatement => {
    const span = this.begin("case");
    const name = this.SUBRULE(this.name);
    const statements = this.lines(() => this.SUBRULE(this.statement));
    return { type: "case", span, name, statements };
  });

  /** The rest of the statement's text, on one line and without comments, for reports to quote. */
  private restOfStatement(): string {
    let text = "";
    for (let ahead = 1; this.LA(ahead).tokenType !== End && !/^}?$/.test(this.LA(ahead).image); ahead++) {
      text += `${ahead === 1 || touches(this.LA(ahead - 1), this.LA(ahead)) ? "" : " "}${this.LA(ahead).image}`;
    }
    return text;
  }

  readonly kind: Rule<ObjectWord> = this.RULE("kind", (): ObjectWord => this.oneOf(OBJECT_WORDS).image as ObjectWord);

  /** A kind counts as one only if a name follows: in `scale node to 3` and `omit pod`, the word names a workload. */
  readonly reference: Rule<Reference> = this.RULE(
    "reference",
    (): Reference => ({
      kind: this.OPTION({
        GATE: () => this.isNameAt(2) && !this.endsReferenceAt(2),
        DEF: () => {
          // Once declared, a NodePool is a pool like any other.
          const kind = this.SUBRULE(this.kind);
          return kind === "nodePool" ? "node" : kind;
        },
      }),
      name: this.SUBRULE(this.name),
    }),
  );

  /** Whether this token is the `to` or `for` that follows a reference, and not the name of an object. */
  private endsReferenceAt(ahead: number): boolean {
    const { image } = this.LA(ahead);
    const next = this.LA(ahead + 1);
    if (image === "to") return next.image !== "to" && next.image !== ",";
    return image === "for" && next.tokenType !== End && !/^(?:[{},]|for|to|)$/.test(next.image);
  }

  /** A kind holds for the names after it: `patch node a, b` changes two pools. */
  readonly patch: Rule<Statement & { type: "patch" }> = this.RULE("patch", (): Statement & { type: "patch" } => {
    const span = this.begin("patch");
    const targets: Reference[] = [];
    const target = (): void => {
      const { kind = targets.at(-1)?.kind, name } = this.SUBRULE(this.reference);
      targets.push({ kind, name });
    };
    this.AT_LEAST_ONE_SEP({ SEP: literal(","), DEF: target, ERR_MSG: "a name" });
    return { type: "patch", span, targets: trimmed(targets), body: this.SUBRULE(this.block) };
  });

  // Actions: what follows `at INSTANT`

  readonly action: Rule<ActionSyntax> = this.RULE(
    "action",
    (): ActionSyntax =>
      this.OR<ActionSyntax>({
        DEF: [
          { ALT: () => this.SUBRULE(this.scaling) },
          { ALT: () => this.SUBRULE(this.hang) },
          { ALT: () => this.SUBRULE(this.failure) },
          // `delete node NAME` deletes a node. Any other `delete` falls to the next alternative.
          {
            GATE: () => this.LA(1).image !== "delete" || (this.LA(2).image === "node" && this.isNameAt(3)),
            ALT: () => this.SUBRULE(this.nodeAction),
          },
          {
            ALT: () => ({
              verb: this.oneOf(["restart", "promote", "delete"]).image as "restart",
              target: this.SUBRULE(this.reference),
            }),
          },
          { ALT: () => ({ ...this.SUBRULE(this.patch), verb: "patch" }) },
          { ALT: () => ({ verb: this.take("apply").image as "apply", path: this.quoted() }) },
          { ALT: () => this.SUBRULE(this.reclaim) },
          { ALT: () => this.SUBRULE(this.upgrade) },
        ],
        ERR_MSG:
          'an action: "scale", "restart", "promote", "delete", "patch", "apply", "hang", "fail", "drain", "cordon", "uncordon", "reclaim" or "upgrade"',
      }),
  );

  readonly scaling: Rule<ActionSyntax> = this.RULE("scaling", (): ActionSyntax => {
    this.take("scale");
    const target = this.SUBRULE(this.reference);
    this.take("to");
    return { verb: "scale", target, count: this.value(this.sum) };
  });

  readonly hang: Rule<ActionSyntax> = this.RULE("hang", (): ActionSyntax => {
    this.take("hang");
    const target = this.SUBRULE(this.reference);
    const duration = this.OPTION(() => {
      this.take("for");
      return this.value(this.sum);
    });
    return { verb: "hang", target, duration };
  });

  readonly failure: Rule<ActionSyntax> = this.RULE("failure", (): ActionSyntax => {
    this.take("fail");
    const zone = (): Failure => {
      this.take("zone");
      return { verb: "failZone", zone: this.SUBRULE(this.label) };
    };
    const node = (): Failure => ({ verb: "failNode", node: this.SUBRULE(this.chosenNode) });
    const each = (): Failure => {
      this.take("each");
      this.take("node");
      return { verb: "failNode", node: { by: "each", name: this.SUBRULE(this.name) } };
    };
    const failure = this.OR({
      DEF: [{ ALT: node }, { ALT: zone }, { ALT: each }],
      ERR_MSG: '"node", "zone" or "each node"',
    });
    const duration = this.OPTION(() => {
      this.take("for");
      return this.value(this.sum);
    });
    return { ...failure, duration };
  });

  readonly nodeAction: Rule<ActionSyntax> = this.RULE("nodeAction", (): ActionSyntax => {
    const { image } = this.oneOf(["drain", "cordon", "uncordon", "delete"]);
    return { verb: image === "delete" ? "deleteNode" : (image as "drain"), node: this.SUBRULE(this.chosenNode) };
  });

  readonly reclaim: Rule<ActionSyntax> = this.RULE("reclaim", (): ActionSyntax => {
    this.take("reclaim");
    const node = this.SUBRULE(this.chosenNode);
    const notice = this.OPTION(() => {
      this.take("notice");
      return this.value(this.sum);
    });
    return { verb: "reclaim", node, notice };
  });

  readonly upgrade: Rule<ActionSyntax> = this.RULE("upgrade", (): ActionSyntax => {
    const word = wordOf(this.take("upgrade"));
    this.oneOf(["node", "nodePool"]);
    const pool = this.SUBRULE(this.name);
    const entries: PropertyEntry[] = [];
    this.isTextProperty = false;
    this.OPTION(() => this.AT_LEAST_ONE_SEP({ SEP: literal(","), DEF: () => entries.push(this.SUBRULE(this.entry)) }));
    return { verb: "upgrade", pool, settings: { word, entries } };
  });

  readonly chosenNode: Rule<NodeChoice> = this.RULE("chosenNode", (): NodeChoice => {
    this.take("node");
    const by = this.OPTION({
      GATE: () => this.isNameAt(2) && this.LA(2).image !== "for",
      DEF: () => this.oneOf(["busiest", "of"]).image as "busiest" | "of",
    });
    return { by: by ?? "name", name: this.SUBRULE(this.name) };
  });

  // Blocks. The property tables, not the grammar, say which properties a block takes.

  readonly block: Rule<Block> = this.RULE("block", (): Block => {
    const lines = this.lines(() =>
      this.OR<Part | Property>({
        DEF: [
          // `kubelet`, `serving` and the PART_WORDS are names too, but no property has such a name, so they always open a part.
          { IGNORE_AMBIGUITIES: true, ALT: () => this.SUBRULE(this.part) },
          { ALT: () => this.SUBRULE(this.property) },
        ],
        ERR_MSG: 'a property or "}"',
      }),
    );
    return {
      properties: trimmed(lines.filter((line) => "entries" in line)),
      parts: trimmed(lines.filter((line) => "body" in line)),
    };
  });

  readonly part: Rule<Part> = this.RULE("part", (): Part => {
    const word = this.ACTION((): Word => ({ text: this.LA(1).image, span: spanOf(this.LA(1)) }));
    const name = this.OR([
      { ALT: () => void this.take("kubelet") },
      { ALT: () => void this.take("serving") },
      {
        ALT: () => {
          this.oneOf(PART_WORDS);
          return this.SUBRULE(this.name);
        },
      },
    ]);
    const body = this.OR1({
      DEF: [{ ALT: () => this.SUBRULE(this.block) }, { ALT: () => void this.take("none") }],
      ERR_MSG: '"{" or "none"',
    });
    return { word, name, body };
  });

  readonly property: Rule<Property> = this.RULE("property", (): Property => {
    const token = this.CONSUME(Name);
    const word = { text: token.image, span: spanOf(token) };
    this.isTextProperty = TEXT_PROPERTIES.has(word.text);
    this.ACTION(() => this.refuseBlock(word));
    const entries: PropertyEntry[] = [];
    this.AT_LEAST_ONE_SEP({
      SEP: literal(","),
      DEF: () => entries.push(this.SUBRULE(this.entry)),
      ERR_MSG: "a value",
    });
    return { word, entries: trimmed(entries) };
  });

  readonly entry: Rule<PropertyEntry> = this.RULE("entry", (): PropertyEntry => {
    const keyed = this.OPTION({
      GATE: () => /^[=<]$/.test(this.LA(2).image),
      DEF: () => {
        const key = this.SUBRULE(this.name);
        this.joinNext();
        const isBelow = this.oneOf(["=", "<"]).image === "<";
        this.joinNext();
        return { key, isBelow };
      },
    });
    const value = this.OR({
      DEF: [
        {
          GATE: () => this.isTextProperty && this.LA(1).image !== "none",
          ALT: () => ({ type: "string", ...this.SUBRULE(this.label) }),
        },
        { ALT: () => this.value(this.sum) },
      ],
      ERR_MSG: "a value",
    });
    return { key: keyed?.key, isBelow: keyed?.isBelow, value };
  });

  /** Text as written, even where it looks like arithmetic: `1.10-rc1`. */
  readonly label: Rule<Word> = this.RULE(
    "label",
    (): Word =>
      this.OR({
        DEF: [{ ALT: () => this.SUBRULE(this.name) }, { ALT: () => this.touchingPieces() }],
        ERR_MSG: "a name",
      }),
  );

  /** Joins tokens that have no space between them, since the scanner cuts `1.10-rc1` into three. */
  private touchingPieces(): Word {
    const sign = this.OPTION(() => this.take("-", 1));
    if (sign) this.joinNext();
    const first = this.CONSUME(Numeral);
    let text = `${sign ? "-" : ""}${first.image}`;
    const pieces = [() => this.take("-"), () => this.CONSUME1(Numeral), () => this.CONSUME(Name)];
    this.MANY({
      GATE: () => touches(this.LA(0), this.LA(1)),
      DEF: () => {
        this.joinNext();
        text += this.OR1(pieces.map((ALT) => ({ ALT }))).image;
      },
    });
    return { text, span: spanOf(first) };
  }

  /** A misspelt `container` would otherwise be reported as a stray brace. */
  private refuseBlock(word: Word): void {
    if (this.LA(1).image !== "{" && !(this.isNameAt(1) && this.LA(2).image === "{")) return;
    fail(
      "unknown-word",
      `"${word.text}" does not open a block here.`,
      word.span,
      hintForBlock(word.text, [...PART_WORDS, "kubelet", "serving"]),
    );
  }

  /** Parses `{`, lines and `}`. A mistake costs only its own line, so that the rest is still read. */
  private lines<Line>(line: () => Line): Line[] {
    const lines: Line[] = [];
    const opening = this.take("{");
    const skipEnd = (index: number): unknown => this.option(index, () => this.consume(index, End));
    const lineAndEnd = (): void => {
      const read = line();
      this.ACTION(() => {
        if (this.LA(1).image !== "}" && !tokenMatcher(this.LA(1), End)) this.CONSUME(End);
      });
      lines.push(read);
    };
    skipEnd(1);
    // MANY would stop at the first bad line, so it only records the grammar, and the loop below does the parsing.
    if (this.RECORDING_PHASE) this.MANY(() => [line(), skipEnd(2)]);
    while (!this.RECORDING_PHASE && this.LA(1).image !== "}") {
      // The scanner ends the last line, also where the file does not.
      if (this.LA(1).tokenType === EOF || this.LA(1).image === "")
        fail("syntax", 'This "{" is never closed.', spanOf(opening), 'Add the missing "}".');
      this.recovering(lineAndEnd);
      skipEnd(2);
    }
    this.take("}");
    return lines;
  }

  // Expressions, from the loosest operator to the tightest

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
          // Before a comma or a closing bracket, `not` is a name.
          { GATE: () => !/^[,)\]]$/.test(this.LA(2).image), ALT: () => this.prefixed("not", "not", this.negation) },
          { ALT: () => this.SUBRULE(this.comparison) },
        ],
        ERR_MSG: "a value",
      }),
  );

  readonly comparison: Rule<Expression> = this.RULE("comparison", (): Expression => {
    const left = this.SUBRULE(this.sum);
    const operators = ["==", "!=", "<", "<=", ">", ">=", "contains"];
    return this.OPTION(() => joinChain(left, [stepOf(this.oneOf(operators), this.SUBRULE1(this.sum))])) ?? left;
  });

  readonly sum: Rule<Expression> = this.RULE("sum", (): Expression => this.chain(this.product, ["+", "-"]));
  readonly product: Rule<Expression> = this.RULE("product", (): Expression => this.chain(this.factor, ["*", "/"]));

  readonly factor: Rule<Expression> = this.RULE("factor", (): Expression => {
    this.ACTION(() => {
      const next = this.LA(1);
      if (!/^[-(]$/.test(next.image) && ++this.termCount > LIMITS.terms.most) exceedLimit("terms", errorSpanOf(next));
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

  /** An instant is an atom too, so that `at 1h` ends before the action that follows it. */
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
    this.joinNext();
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

  /** Parses items separated by commas. A trailing comma is allowed. */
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
    const steps: ChainStep[] = [];
    this.MANY(() => steps.push(stepOf(this.oneOf(operators), this.SUBRULE1(operand))));
    return joinChain(first, steps);
  }

  private prefixed(mark: string, type: "not" | "negate", rule: Rule<Expression>): Expression {
    const span = spanOf(this.take(mark));
    if (type === "negate") this.joinNext();
    this.ACTION(() => checkLimit("nesting", ++this.prefixDepth, span));
    const operand = this.SUBRULE(rule);
    this.ACTION(() => this.prefixDepth--);
    return { type, operand, span };
  }

  // Names and tokens

  /** Consumes a keyword or a mark. Chevrotain needs a different `index` for each use of one token within a rule. */
  private take(text: string, index: number = 0): IToken {
    return this.consume(index, literal(text));
  }

  private oneOf(texts: readonly string[], index: number = 9): IToken {
    const alternatives = texts.map((text) => ({ ALT: () => this.take(text, index) }));
    return this.or(index, { DEF: alternatives, ERR_MSG: texts.map((text) => `"${text}"`).join(" or ") });
  }

  private joinNext(): void {
    this.joined?.add(this.LA(1));
  }

  private isNameAt(ahead: number): boolean {
    return tokenMatcher(this.LA(ahead), Name) || tokenMatcher(this.LA(ahead), Text);
  }

  readonly name: Rule<Word> = this.RULE(
    "name",
    (): Word =>
      wordOf(
        this.OR({ DEF: [{ ALT: () => this.CONSUME(Name) }, { ALT: () => this.CONSUME(Text) }], ERR_MSG: "a name" }),
      ),
  );

  private quoted(): Word {
    return wordOf(this.CONSUME(Text));
  }

  /** Parses an outermost expression. The limits on terms and prefixes start again with each one. */
  private value(rule: Rule<Expression>, index: number = 0): Expression {
    this.termCount = 0;
    this.prefixDepth = 0;
    return this.subrule(index, rule);
  }

  /** Consumes the keyword that begins a statement, and gives its place. */
  private begin(word: string): Span {
    return spanOf(this.take(word));
  }

  // Error recovery

  /** Runs `step`. After a mistake it reports it, and skips to the end of the line, past any block on it. */
  private recovering(step: () => void): void {
    try {
      step();
    } catch (error) {
      if (!isRecognitionException(error as Error)) this.report.absorb(error);
      else this.reportSyntax(error as IRecognitionException);
      for (let depth = 0; this.LA(1).tokenType !== EOF; this.SKIP_TOKEN()) {
        const next = this.LA(1);
        if (depth === 0 && (next.image === "}" || next.tokenType === End)) return;
        depth += Number(next.image === "{") - Number(next.image === "}");
      }
    }
  }

  private reportSyntax(error: IRecognitionException): void {
    const { previousToken } = error as IRecognitionException & { previousToken?: IToken };
    this.report.add(syntaxError(error.message, error.token, previousToken ?? error.token));
  }

  private get report(): Report {
    invariant(this.currentReport, "a rule runs only inside parseAll");
    return this.currentReport;
  }
}

/** Only a quote and a backslash are escaped, so that a Windows path reads as written. */
function wordOf(token: IToken): Word {
  if (token.tokenType !== Text) return { text: token.image, span: spanOf(token) };
  return { text: token.image.slice(1, -1).replace(/\\(["\\])/g, "$1"), span: spanOf(token), isQuoted: true };
}

function leaf(type: "number" | "string" | "name", { text, span }: Word): Expression {
  return type === "string" ? { type, text, span, isQuoted: true } : { type, text, span };
}

function stepOf(operator: IToken, right: Expression): ChainStep {
  return { operator: operator.image as Binary["operator"], right, span: spanOf(operator) };
}

/** An array grown by `push` keeps spare capacity, which in a large file would be most of the memory. */
function trimmed<Item>(items: readonly Item[]): Item[] {
  return items.slice();
}
