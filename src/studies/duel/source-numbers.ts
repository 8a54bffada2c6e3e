const OPERAND = String.raw`(?:0x[\da-f_]+|\d[\d_]*(?:\.\d+)?(?:e[+-]?\d+)?)n?(?![\w.])|[a-z_$][\w$]*`;
const OPERATOR = String.raw`\*\*|<<|[*/+-]`;
const TOKEN = new RegExp(`(?<![\\w.$])(?:${OPERAND})|${OPERATOR}|\\S`, "gi");
const POWER = /Math\.pow\(([^(),]+),([^(),]+)\)/g;
const DECLARATION = /(?<![\w.$])([a-z_$][\w$]*)(?: *: *number)? *[=:] *([^=;,}\n]+)/gi;

/** From the one that binds tightest. */
const OPERATIONS: readonly Readonly<Record<string, (a: number, b: number) => number>>[] = [
  { "**": (a, b) => a ** b },
  { "*": (a, b) => a * b, "/": (a, b) => a / b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "<<": (a, b) => a * 2 ** b },
];

type Token = string | number;
/** The numbers that a source gives a name, as in `const GI = 1024 ** 3`. */
export type NamedNumbers = ReadonlyMap<string, number>;

function tokensOf(code: string, named: NamedNumbers): Token[] {
  return (code.replace(POWER, "(($1) ** ($2))").match(TOKEN) ?? []).map((text) =>
    /^\d/.test(text) ? Number(text.replace(/_|n$/g, "")) : (named.get(text) ?? text),
  );
}

/** Works out each operation whose two sides are known, and so drops the brackets round a number. */
function folded(tokens: readonly Token[]): Token[] {
  const result = OPERATIONS.reduce((input: readonly Token[], operations) => {
    const output: Token[] = [];
    for (const token of input) {
      const [left, operator] = output.slice(-2);
      const isOperation = typeof operator === "string" && Object.hasOwn(operations, operator);
      if (isOperation && typeof left === "number" && typeof token === "number")
        output.splice(-2, 2, operations[operator](left, token));
      else output.push(token);
    }
    return output;
  }, tokens);
  const isBracketed = (at: number): boolean =>
    result[at] === "(" && typeof result[at + 1] === "number" && result[at + 2] === ")";
  const bare = result.filter((_, at) => !isBracketed(at) && !isBracketed(at - 2));
  return bare.length < result.length ? folded(bare) : bare;
}

export function namedNumbersIn(code: string): NamedNumbers {
  const named = new Map<string, number>();
  for (const [, name, text] of code.matchAll(DECLARATION)) {
    const [value, more] = folded(tokensOf(text, named));
    if (typeof value === "number" && more === undefined) named.set(name, value);
  }
  return named;
}

/** The whole numbers that the code writes or works out, as in `512 * 1024`, and their neighbours: any may be a bound. */
export function numbersIn(code: string, named: NamedNumbers): number[] {
  const tokens = tokensOf(code, named);
  const numbers = [...tokens, ...folded(tokens)].filter((token) => typeof token === "number").map(Math.round);
  return [...new Set(numbers.filter(Number.isSafeInteger).flatMap((number) => [number - 1, number, number + 1]))];
}
