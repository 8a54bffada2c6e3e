import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import type { Setting } from "../../scenario/plan.js";
import type { Statement } from "../../scenario/syntax.js";
import { ScenarioParser } from "./parser.js";
import { Scanner } from "./scanner.js";

const MANIFEST_SNIFF_LENGTH = 4096;

let sharedParser: ScenarioParser | undefined;

/** Everything in the text that `rule` can read. Mistakes go to the report, and the statements round them are kept. */
function parseAll<Result>(
  text: string,
  file: string,
  report: Report,
  rule: (parser: ScenarioParser) => Result,
): Result[] {
  sharedParser ??= new ScenarioParser();
  const parser = sharedParser;
  const scanner = new Scanner(text, file);
  const results: Result[] = [];
  parser.report = report;
  while (!report.isFull) {
    const tokens = report.attempt(() => scanner.nextStatement()) ?? [];
    if (tokens.length === 0) break;
    parser.input = tokens;
    report.attempt(() => {
      const result = rule(parser);
      for (const error of parser.errors) parser.reportSyntax(error);
      if (result !== undefined) results.push(result);
    });
  }
  return results;
}

export function parseStatements(text: string, file: string, report: Report): Statement[] {
  if (!/^apiVersion:|^\s*\{\s*"/m.test(text.slice(0, MANIFEST_SNIFF_LENGTH)))
    return parseAll(text, file, report, (parser) => parser.line());
  const suggestion = 'Name the file .yaml or .json. A scenario can then say: import "app.yaml"';
  report.error("syntax", "This is a manifest, not a scenario.", startOf(file), suggestion);
  return [];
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
