import type { IToken } from "chevrotain";
import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import { EDITS_FILE, type Edits, type Setting } from "../../scenario/plan.js";
import type { Statement, StatementOf } from "../../scenario/syntax.js";
import { traceCalls } from "../data-files.js";
import { looksLikeManifest } from "../files.js";
import { type WrittenStatement, withoutLoops } from "./loops.js";
import { ScenarioParser } from "./parser.js";
import { Scanner } from "./scanner.js";

/**
 * Building a parser analyses the whole grammar, which takes longer than parsing most scenarios, so it is built once,
 * on first use. It carries nothing from one text to the next: `parseAll` is synchronous, and clears up after itself.
 */
let analysedParser: ScenarioParser | undefined;

function parseAll<Result>(
  text: string,
  file: string,
  report: Report,
  rule: (parser: ScenarioParser) => Result,
  joined?: Set<IToken>,
): Result[] {
  analysedParser ??= new ScenarioParser();
  return analysedParser.parseAll(new Scanner(text, file), report, rule, joined);
}

export function parseStatements(text: string, file: string, report: Report): Statement[] {
  return withoutLoops(parseAsWritten(text, file, report), report);
}

export function parseAsWritten(text: string, file: string, report: Report): WrittenStatement[] {
  return refusesManifest(text, file, report) ? [] : parseAll(text, file, report, (parser) => parser.line());
}

/** Parses a file for its tokens. `joined` are those that take no space before them, as in `cpu=2` and `ramp(`. */
export function parseTokens(text: string, file: string, report: Report): { tokens: IToken[]; joined: Set<IToken> } {
  const joined = new Set<IToken>();
  const tokensOfLine = (parser: ScenarioParser): IToken[] => {
    parser.line();
    return parser.input;
  };
  const tokens = refusesManifest(text, file, report) ? [] : parseAll(text, file, report, tokensOfLine, joined).flat();
  return { tokens, joined };
}

function refusesManifest(text: string, file: string, report: Report): boolean {
  if (!looksLikeManifest(text)) return false;
  const suggestion = 'Name the file .yaml or .json. A scenario can then say: import "app.yaml"';
  report.error("syntax", "This is a manifest, not a scenario.", startOf(file), suggestion);
  return true;
}

const ADDABLE = ["patch", "omit", "object", "action", "expect", "accept"] as const;

function isAddable(statement: Statement): statement is StatementOf<(typeof ADDABLE)[number]> {
  return ADDABLE.some((type) => type === statement.type) && !("action" in statement && "path" in statement.action);
}

/** Parses the statements of `--add`, or those that a search tries. They can read no file. */
export function parseEdits(lines: readonly string[]): Edits {
  const report = new Report();
  const statements = parseStatements(lines.join("\n"), EDITS_FILE, report);
  report.throwIfErrors();
  const other = statements.find((statement) => !isAddable(statement) || traceCalls(statement).length > 0);
  if (other) {
    const message =
      "Only an object, a patch, an omission, an action, expect or accept can be added, and it cannot read a file.";
    fail("usage", message, other.span, "Write this one in the scenario.");
  }
  return { lines, declarations: statements.filter(isAddable) };
}

/** Parses the text values of `--set` or of the library's `params`. */
export function parseSettings(values: Readonly<Record<string, string | number>>): Record<string, Setting | number> {
  const report = new Report();
  const settings = Object.entries(values).map(([name, text]) => {
    if (typeof text === "number") return [name, text];
    const expressions = parseAll(String(text), `--set ${name}`, report, (parser) => parser.setting());
    report.throwIfErrors();
    if (expressions.length !== 1) fail("usage", `The value for param "${name}" must be one expression.`);
    return [name, { text, expression: expressions[0] }];
  });
  return Object.fromEntries(settings);
}
