// What the writer of a line that does not parse most likely meant.
import type { Span } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import { PROPERTIES } from "../../scenario/properties/tables.js";

/** Marks where the parser stopped, in the text that the patterns are matched against. No line contains it. */
const HERE = "\n";
const NEARBY_CHARACTERS = 200;
const TOP_LEVEL_BLOCKS = [
  "node",
  "nodePool",
  "namespace",
  "priorityClass",
  "scheduler",
  "clusterAutoscaler",
  "metricsServer",
  "karpenter",
  "patch",
];

/** Patterns and their hints. The first pattern that matches wins, and `$1` in a hint is its first group. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/\n\0/, "This is not UTF-8 text. Save the file as UTF-8."],
  [/\n['“”‘]/, 'Write text in plain double quotes: "like this".'],
  [/\n"(?![^"]*")/, "Close the text with a double quote on the same line."],
  [/\bfor +\S+ +in *\n[[(]/, "List the values without brackets: for zone in a, b, c { … }"],
  [/\bfor +\S+ +in [^{]*\.\.[^{]*\n:/, "A loop's range takes no step. List the values: for size in 256Mi, 512Mi { … }"],
  [
    /(?:^|[{;]) *for +\S+ *\nin\b/,
    "A loop stands at the top level, in a case or in a loop. Put it round this block, or round a patch.",
  ],
  [/\bfor +(\S+) +in +(?:[^{;]* )?(\S+) +\n([^\s{,]+)/, "Separate the values with commas: for $1 in $2, $3 { … }"],
  [/([\p{L}\d][^\s{";=,(]*[-_./])\{(\w+)\n\}([^\s{;]*)/u, 'Put a name that holds a variable in quotes: "$1{$2}$3"'],
  [/\bpatch +(?:\w+ +)?\n[[(]/, "List the names without brackets: patch api, web { … }"],
  [/\bpatch +(?:[^{;]* )?(\S+) +\n(\p{L}[^\s{,]*)/u, "Separate the names with commas: patch $1, $2 { … }"],
  [/\bomit [^;]*\n,/, "It takes one name or glob. Write another omit for each of the rest."],
  [/\b(formula|curve|param) +(\S+?) *\n\(/, "It takes no arguments, but may use params: $1 $2 = …"],
  [/\d *\n(?:[KMGTkm]i?B?|ms|[smhd]|%)(?!\w)/, "A unit touches its number: 512Mi, 90s, 10%."],
  [/(\d{4})\n(-\d\d-\d\d[\w:]*)/, 'Put a date in quotes: "$1$2".'],
  [/peak: *(\d+)\n(:\d\d)/, 'Put a time of day in quotes: "$1$2".'],
  [/\d\n:\d\d/, 'An instant is a time from the start, such as 11h, or a date in quotes: "2026-08-15T11:00".'],
  [/\bschedule [^";]*\n/, 'Put the schedule in quotes: schedule "0 3 * * *"'],
  [/\b(taints|tolerations) [^";]*\n[:=]/, 'Put each in quotes: $1 "key=value:NoSchedule"'],
  [/\beviction(?:Hard|Soft) [^;]*\n[<>]/, "A threshold is what may be left: memory.available<100Mi"],
  [/\b(?:at|from|to) +[\w.]+ *\n[-+*/]/, "Put an instant that is worked out in parentheses: at (1h + 5m)"],
  [/\n[$€£]/, "Write a bare number, and name the currency in: scenario { currency EUR }"],
  [/\n&/, 'Join conditions with "and".'],
  [/\n\|/, 'Join conditions with "or".'],
  [/\n!(?!=)/, 'Write "not" before a condition, or != between values.'],
  [/[<>].*\n[<>]/, 'Join two comparisons with "and": ready(api) > 0 and ready(api) < 5'],
  [/\([^)]*?(\w+) *\n=/, "An argument's name is followed by a colon: $1: …"],
  [/\bexpect .*\n=(?!=)/, "To compare, write ==."],
  [/\n[:=](?!=)/, "A property is followed by a space and its value (replicas 3), and a key by = (cpu=2)."],
  [/(\w+) +\n\(/, "A call's bracket touches its name: $1(…)"],
  [/\n\//, "A comment starts with #. To divide, put spaces round the /."],
  [/\n\*/, 'Put a glob in quotes: "pro/*".'],
];

export function hintAt({ excerpt = "", column }: Span): string | undefined {
  const before = Math.max(0, column - 1 - NEARBY_CHARACTERS);
  const after = column - 1 + NEARBY_CHARACTERS;
  const text = excerpt.slice(before, column - 1) + HERE + excerpt.slice(column - 1, after);
  for (const [pattern, hint] of HINTS) {
    const match = pattern.exec(text);
    if (match !== null) return hint.replace(/\$(\d)/g, (_, group) => match[group]);
  }
  return undefined;
}

function blockOfProperty(word: string): [block: string, example: string] | undefined {
  const block = ["container", ...Object.keys(PROPERTIES)].find((name) => Object.hasOwn(PROPERTIES[name], word));
  return block === undefined ? undefined : [block, PROPERTIES[block][word].example];
}

/** A hint for an unknown word at the start of a statement. */
export function hintForStatement(word: string, statementWords: readonly string[]): string | undefined {
  if (word === "and" || word === "or") return `To go on, put "${word}" at the end of the line before.`;
  const [block] = blockOfProperty(word) ?? [];
  return block === undefined ? suggest(word, statementWords) : `It is a property: put it in a ${block}'s braces.`;
}

/** A hint for a word that is followed by a brace, but opens no block there. */
export function hintForBlock(word: string, blockWords: readonly string[]): string | undefined {
  if (TOP_LEVEL_BLOCKS.includes(word)) return "It belongs at the top level, or in a case.";
  const [, example] = blockOfProperty(word) ?? [];
  return example === undefined ? suggest(word, blockWords) : `It takes no braces: ${word} ${example}`;
}
