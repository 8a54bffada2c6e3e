// Highlighting and indentation. Position decides what a word means, so a pod may be called `node`.
import { StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";
import { LITERALS, PATTERNS } from "../../input/language/tokens.js";

interface Position {
  /** For each open bracket, whether a line in it begins a statement, a property, or nothing. */
  open: ("statement" | "property" | undefined)[];
  /** The first word of the statement or property. */
  first: string | undefined;
}

const [COMMENT, STRING, NAME, NUMBER] = [PATTERNS.comment, PATTERNS.string, PATTERNS.name, PATTERNS.number].map(
  (pattern) => new RegExp(`^(?:${pattern})`, "u"),
);
const CONSTANTS = ["none", "true", "false", "load", "request", "limit"];

function styleOfWord(stream: StringStream, position: Position): string | null {
  const word = stream.current();
  const holds = position.open.length === 0 ? "statement" : position.open.at(-1);
  if (position.first === undefined && holds !== undefined) {
    position.first = word;
    return holds === "statement" || stream.match(/^[^;#=]*\{/, false) ? "keyword" : "propertyName";
  }
  if (stream.peek() === "(") return "call";
  if (CONSTANTS.includes(word)) return "atom";
  const takesKeywords = ["at", "expect", "for", "patch", "omit"].includes(position.first ?? "");
  return holds === "statement" && takesKeywords && LITERALS.has(word) ? "keyword" : null;
}

function token(stream: StringStream, position: Position): string | null {
  if (stream.sol() && (position.open.length === 0 || position.open.at(-1))) position.first = undefined;
  if (stream.eatSpace()) return null;
  if (stream.match(COMMENT)) return "comment";
  if (stream.match(STRING)) return "string";
  if (stream.match(NAME)) return styleOfWord(stream, position);
  if (stream.match(NUMBER)) return "number";
  const mark = stream.next() ?? "";
  if (mark === "{")
    position.open.push(position.first === "case" || position.first === "for" ? "statement" : "property");
  else if ("([".includes(mark)) position.open.push(undefined);
  else if ("})]".includes(mark)) position.open.pop();
  if ("{};".includes(mark)) position.first = undefined;
  return null;
}

export const scenarioLanguage = StreamLanguage.define<Position>({
  name: "podfall",
  startState: () => ({ open: [], first: undefined }),
  token,
  tokenTable: { call: tags.macroName },
  indent: ({ open }, textAfter, { unit }) => Math.max(0, open.length - Number(/^[})\]]/.test(textAfter))) * unit,
  languageData: {
    commentTokens: { line: "#" },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*[})\]]$/,
  },
});
