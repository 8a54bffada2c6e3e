import { EOF, type IParserErrorMessageProvider, type IToken, type TokenType } from "chevrotain";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { nearest } from "../../diagnostics/suggest.js";
import { spanOf } from "./scanner.js";
import { End, Name, Numeral, Text } from "./tokens.js";

const IN_WORDS = new Map<TokenType, string>([
  [Name, "a name"],
  [Numeral, "a number"],
  [Text, "text in double quotes"],
  [End, "the end of the statement"],
]);

const QUOTES = 'Write text in plain double quotes: "like this".';
const SUGGESTIONS = new Map([
  ["'", QUOTES],
  ["“", QUOTES],
  ["”", QUOTES],
  ["‘", QUOTES],
  ['"', "Close the text with a double quote on the same line."],
  ["&", 'Join conditions with "and".'],
  ["|", 'Join conditions with "or".'],
  ["!", 'Write "not" before a condition, or != between values.'],
  ["/", "A comment starts with #. To divide, put spaces round the /."],
  [":", "A property is followed by a space and its value (replicas 3), and a key by = (cpu=2)."],
  ["=", "A property is followed by a space and its value (replicas 3). To compare, write ==."],
  ["*", 'Put a glob in quotes: "pro/*".'],
  ["%", "A percent sign touches its number: 10%."],
  ["\u0000", "This is not UTF-8 text. Save the file as UTF-8."],
]);

/** Each message is only what was expected; `syntaxError` makes the sentence. */
export const EXPECTED: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => IN_WORDS.get(expected) ?? expected.LABEL ?? "",
  buildNoViableAltMessage: ({ customUserDescription }) => customUserDescription ?? "something else",
  buildEarlyExitMessage: ({ customUserDescription }) => customUserDescription ?? "something else",
  buildNotAllInputParsedMessage: () => "the end of the statement",
};

function suggestionFor(expected: string, found: IToken, previous: IToken): string | undefined {
  if (found.tokenType === Name && previous.tokenType === Numeral && /^(?:[KMGTkm]i?B?|ms|[smhd])$/.test(found.image)) {
    return `A unit touches its number: ${previous.image}${found.image}.`;
  }
  const word = nearest(
    found.image,
    [...expected.matchAll(/"([A-Za-z]+)"/g)].map((match) => match[1]),
  );
  if (word !== undefined && word !== found.image) return `Did you mean "${word}"?`;
  if (SUGGESTIONS.has(found.image)) return SUGGESTIONS.get(found.image);
  if (expected === IN_WORDS.get(End))
    return "Separate values with a comma, and statements with a semicolon or a new line.";
  if (found.tokenType === Numeral && expected.includes("name"))
    return "A name that starts with a digit needs double quotes.";
  return undefined;
}

export function syntaxError(expected: string, found: IToken, previous: IToken): Diagnostic {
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
    span: spanOf(found.tokenType === EOF ? previous : found),
    suggestion: suggestionFor(expected, found, previous),
  };
}
