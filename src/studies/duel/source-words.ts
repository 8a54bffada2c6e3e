import { type NamedNumbers, namedNumbersIn, numbersIn } from "./source-numbers.js";

const STRING = /"([^"\\\n]*)"|'([^'\\\n]*)'|`([^`\\$\n]*)`/g;
const REGULAR_EXPRESSION = /(?:[(=,:>!&|?]|return) *\/(?![/*])((?:[^/\\\n]|\\.)+)\//g;
/** The keys of an object, as in `{ batch: 0, web: 1 }`, and a label that is read by its name. */
const PROPERTY = /[{,]\s*([A-Za-z]\w*) *:|(?:labels|annotations)\??\.(\w+)/g;
/** `numbersIn` rounds these, and a label may hold one as it is written. */
const DECIMAL = /(?<![\w.])\d+\.\d+/g;
/** A declaration of plain data: text, a number, a list, a set or an object. */
const CONSTANT = /const (\w+)[^=\n]*= *(?:new \w+\()?(?:\[[^\]]*\]|\{[^}]*\}|["'`\d].*)/g;
const NOT_CODE = /\/\*[\s\S]*?\*\/|^ *\/\/.*|^import .*/gm;

function wordsIn(code: string): string[] {
  const strings = Array.from(code.matchAll(STRING), (match) => match[1] ?? match[2] ?? match[3]);
  const patterns = Array.from(code.matchAll(REGULAR_EXPRESSION), ([, pattern]) => pattern.replace(/\\(\W)/g, "$1"));
  const pieces = [...strings, ...patterns].flatMap((text) => text.match(/[A-Za-z0-9][\w./-]*/g) ?? []);
  const properties = Array.from(code.matchAll(PROPERTY), (match) => match[1] ?? match[2]);
  return [...new Set([...strings, ...pieces, ...properties, ...(code.match(DECIMAL) ?? [])])];
}

/** The text and numbers written in an order's source, which are what it can compare a pod with. */
export class SourceWords {
  readonly words: readonly string[];
  readonly numbers: readonly number[];
  private readonly named: NamedNumbers;
  private readonly lines: readonly string[];
  private readonly constants: readonly RegExpExecArray[];

  constructor(source: string) {
    const code = source.replace(NOT_CODE, "");
    this.lines = code.split("\n");
    this.constants = [...code.matchAll(CONSTANT)];
    this.words = wordsIn(code);
    this.named = namedNumbersIn(code);
    this.numbers = numbersIn(code, this.named);
  }

  /** The words and numbers of the lines that name this key, and of the constants that those lines use. */
  beside(key: string): string[] {
    const lines = this.lines.filter((line) => line.includes(key)).join("\n");
    const used = new Set(lines.match(/\w+/g));
    const code = [lines, ...this.constants.filter(([, name]) => used.has(name)).map(([text]) => text)].join("\n");
    return [...wordsIn(code), ...numbersIn(code, this.named).map(String)].filter((word) => word !== key);
  }
}
