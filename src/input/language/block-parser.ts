import { EOF, type IRecognitionException, type IToken, isRecognitionException, tokenMatcher } from "chevrotain";
import { fail } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import { TEXT_PROPERTIES } from "../../scenario/properties/tables.js";
import { type Block, type Entry, type Part, type Property, WORKLOAD_WORDS, type Word } from "../../scenario/syntax.js";
import { ExpressionParser, type Rule } from "./expression-parser.js";
import { hintForBlock } from "./hints.js";
import { spanOf, touches } from "./scanner.js";
import { syntaxError } from "./syntax-errors.js";
import { End, literal, Name, Numeral } from "./tokens.js";

const PART_WORDS = ["container", "initContainer", "sidecar", "emptyDir", "limitRange", ...WORKLOAD_WORDS, "pvc"];

/** A list that has grown keeps spare room, which in a large file would be most of the memory. */
function trimmed<Item>(items: readonly Item[]): Item[] {
  return items.slice();
}

/** The grammar of `{ … }`. Which properties a block takes is the property tables' business, not the grammar's. */
export class BlockParser extends ExpressionParser {
  report = new Report();
  private isText = false;

  readonly block: Rule<Block> = this.RULE("block", (): Block => {
    const lines = this.lines(() =>
      this.OR<Part | Property>({
        DEF: [{ ALT: () => this.SUBRULE(this.part) }, { ALT: () => this.SUBRULE(this.property) }],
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
    this.isText = TEXT_PROPERTIES.has(word.text);
    this.ACTION(() => this.refuseBlock(word));
    const entries: Entry[] = [];
    this.AT_LEAST_ONE_SEP({
      SEP: literal(","),
      DEF: () => entries.push(this.SUBRULE(this.entry)),
      ERR_MSG: "a value",
    });
    return { word, entries: trimmed(entries) };
  });

  readonly entry: Rule<Entry> = this.RULE("entry", (): Entry => {
    const keyed = this.OPTION({
      GATE: () => /^[=<]$/.test(this.LA(2).image),
      DEF: () => ({ key: this.SUBRULE(this.name), isBelow: this.oneOf(["=", "<"]).image === "<" }),
    });
    const value = this.OR({
      DEF: [
        {
          GATE: () => this.isText && this.LA(1).image !== "none",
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

  private touchingPieces(): Word {
    const first = this.CONSUME(Numeral);
    let text = first.image;
    const pieces = [() => this.take("-"), () => this.CONSUME1(Numeral), () => this.CONSUME(Name)];
    this.MANY({
      GATE: () => touches(this.LA(0), this.LA(1)),
      DEF: () => {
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
      hintForBlock(word.text, [...PART_WORDS, "kubelet"]),
    );
  }

  /** Braces round lines. A mistake costs only its own line, so that the rest is still read. */
  protected lines<Line>(line: () => Line): Line[] {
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
    if (this.RECORDING_PHASE) this.MANY(() => [line(), skipEnd(2)]);
    while (!this.RECORDING_PHASE && this.LA(1).image !== "}") {
      if (this.LA(1).tokenType === EOF)
        fail("syntax", 'This "{" is never closed.', spanOf(opening), 'Add the missing "}".');
      this.recovering(lineAndEnd);
      skipEnd(2);
    }
    this.take("}");
    return lines;
  }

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

  reportSyntax(error: IRecognitionException): void {
    const { previousToken } = error as IRecognitionException & { previousToken?: IToken };
    this.report.add(syntaxError(error.message, error.token, previousToken ?? error.token));
  }
}
