import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formatScenario } from "../../../src/input/language/format.js";
import { commentsOf, treeOf } from "../../fuzz/scenario-checks.js";
import { generateScenario, seeds } from "../../support/generate.js";
import { run } from "../../support/run.js";

const FILES = ["bench", "scenarios", "test"].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).flatMap((name) => (name.endsWith(".pf") ? join(folder, name) : [])),
);

function expectFaithful(text, name) {
  const formatted = formatScenario(text);
  expect(formatScenario(formatted), name).toBe(formatted);
  expect(commentsOf(formatted), name).toEqual(commentsOf(text));
  expect(treeOf(formatted), name).toBe(treeOf(text));
  return formatted;
}

test.each([
  ["", ""],
  ["\n\n# only\n\n\n", "# only\n"],
  [
    "pod a{requests cpu = 1 ,memory=2Gi;;start 5s;};pod b{};",
    "pod a { requests cpu=1, memory=2Gi; start 5s }; pod b { }\n",
  ],
  ["param x=2*( 1+- 3 )/max( 1,2, )", "param x = 2 * (1 + -3) / max(1, 2,)\n"],
  ["kubelet{evictionHard memory.available < 1Gi}", "kubelet { evictionHard memory.available<1Gi }\n"],
  ["expect not(ready(a)<1)and evicted==[ a,b ]", "expect not (ready(a) < 1) and evicted == [a, b]\n"],
  ["pod a { labels v = 1.10-rc1, w=-1; start 2s-1s }", "pod a { labels v=1.10-rc1, w=-1; start 2s - 1s }\n"],
  ["pod a\n{ start 1s\n\n\n\truns 2s }", "pod a {\n  start 1s\n\n  runs 2s\n}\n"],
  [
    "pod a {\n\n# first\nlimits cpu=1,\nmemory=1Gi\n# last\n\n}",
    "pod a {\n  # first\n  limits cpu=1,\n    memory=1Gi\n  # last\n}\n",
  ],
  ["curve c = line(\n0s :1,\n      1m:2,\n  )", "curve c = line(\n  0s: 1,\n  1m: 2,\n)\n"],
  ["for z in a,\nb{\ncase z{}}", "for z in a,\n  b {\n  case z { }\n}\n"],
  ["pod a {}\r\npod b {}\n", "pod a { }\r\npod b { }\r\n"],
  ["expect qos(a) == and;\npod b", "expect qos(a) == and;\npod b\n"],
  [
    'pod "a # b" # one\n            # two\n# three',
    `${'pod "a # b"'.padEnd(44)}# one\n${" ".repeat(44)}# two\n# three\n`,
  ],
  [`pod a # one\npod ${"b".repeat(50)} # two`, `${"pod a".padEnd(60)}# one\npod ${"b".repeat(50)}      # two\n`],
])("formats %j", (text, formatted) => expect(expectFaithful(text)).toBe(formatted));

test("refuses a syntax error, but not an unknown name", () => {
  expect(() => formatScenario("pod a { requests cpu= }", "a.pf")).toThrow("a.pf:1:23: error syntax");
  expect(formatScenario("patch nothing { colour red }")).toBe("patch nothing { colour red }\n");
});

test("is idempotent on every file of the repository, and keeps its comments and its tree", () => {
  expect(FILES.length).toBeGreaterThan(100);
  for (const file of FILES) expectFaithful(readFileSync(file, "utf8"), file);
});

test.each(seeds(3))("keeps the events of generated scenario %i", (seed) => {
  const text = generateScenario(seed);
  expect(run(expectFaithful(text)).events).toEqual(run(text).events);
});

test("is faithful wherever blanks, line ends and comments are put", () => {
  const texts = FILES.filter((file) => file.startsWith("scenarios")).map((file) => readFileSync(file, "utf8"));
  const filler = fc.constantFrom("", "\t", "  ", "\n", "\n\n", ";", " # x {\n", "\n  # y\n", "\r\n");
  const edits = fc.array(fc.tuple(fc.nat(), filler), { minLength: 1, maxLength: 4 });
  let valid = 0;
  const property = fc.property(fc.constantFrom(...texts), edits, (text, list) => {
    const parts = text.replace(/#.*/g, "").split(/(\s+|(?=[{}(),=])|(?<=[{}(),=]))/);
    for (const [at, blank] of list) parts[2 * (at % (parts.length >> 1)) + 1] = blank;
    if (treeOf(parts.join("")) === undefined) return;
    valid++;
    expectFaithful(parts.join(""));
  });
  fc.assert(property, { seed: 21, numRuns: 400 });
  expect(valid).toBeGreaterThan(100);
});
