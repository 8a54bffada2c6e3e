import { EOF, type IParserErrorMessageProvider, type IToken, type TokenType, tokenMatcher } from "chevrotain";
import type { Diagnostic, Span } from "../../diagnostics/diagnostic.js";
import { nearest } from "../../diagnostics/suggest.js";
import { hintAt } from "./hints.js";
import { errorSpanOf } from "./scanner.js";
import { End, Name, Numeral, Text } from "./tokens.js";

const IN_WORDS = new Map<TokenType, string>([
  [Name, "a name"],
  [Numeral, "a number"],
  [Text, "text in double quotes"],
  [End, "the end of the statement"],
]);

/** Each message is only what was expected; `syntaxError` makes the sentence. */
export const EXPECTED: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => IN_WORDS.get(expected) ?? expected.LABEL ?? "",
  buildNoViableAltMessage: ({ customUserDescription }) => customUserDescription ?? "something else",
  buildEarlyExitMessage: ({ customUserDescription }) => customUserDescription ?? "something else",
  buildNotAllInputParsedMessage: () => "the end of the statement",
};

function suggestionFor(expected: string, found: IToken, span: Span): string | undefined {
  const words = [...expected.matchAll(/"([A-Za-z]+)"/g)].map((match) => match[1]);
  const word = tokenMatcher(found, Name) ? nearest(found.image, words) : undefined;
  if (word !== undefined && word !== found.image) return `Did you mean "${word}"?`;
  const hint = hintAt(span);
  if (hint !== undefined) return hint;
  if (/^"[)\]]"$/.test(expected)) return "Close the bracket, or separate the values in it with commas.";
  if (expected === IN_WORDS.get(End)) {
    if (/^[})\]]$/.test(found.image)) return `Nothing is open for this ${found.image} to close. Remove it.`;
    return "Separate values with a comma, and statements with a semicolon or a new line.";
  }
  if (expected === "a value" && found.tokenType === End) return "Finish the statement, or remove what trails.";
  if (found.tokenType === Numeral && expected.includes("name"))
    return "A name that starts with a digit needs double quotes.";
  return undefined;
}

export function syntaxError(expected: string, found: IToken, previous: IToken): Diagnostic {
  const span = errorSpanOf(found.tokenType === EOF ? previous : found);
  const isFileEnd = found.tokenType === EOF || found.image === "";
  const what = isFileEnd
    ? "the file ends"
    : /^[\r\n]/.test(found.image)
      ? "the line ends"
      : `found ${JSON.stringify(found.image.slice(0, 40))}`;
  return {
    severity: "error",
    code: "syntax",
    message: `Expected ${expected}, but ${what}.`,
    span,
    suggestion: suggestionFor(expected, found, span),
  };
}
