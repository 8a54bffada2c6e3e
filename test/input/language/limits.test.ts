import { serialize } from "node:v8";
import { describe, expect, test } from "vitest";
import { linkText } from "../../../src/input/link.js";
import { bind } from "../../../src/scenario/bind/bind.js";
import { runPlan } from "../../../src/simulation/run.js";
import { mistakesIn, planOf, planOfFiles } from "../../support/run.js";

const NODE = "node n { capacity cpu=4, memory=8Gi }\n";
const SHORT = `scenario { duration 20s }; ${NODE}`;
const many = (count, item, separator) =>
  Array.from({ length: count }, (_, index) => item.replaceAll("#", index).replaceAll("@", index + 1)).join(separator);
const nested = (depth, opening, inside) => opening.repeat(depth) + inside + ")".repeat(depth);

describe("at a limit it is accepted, and one past it refused by name", () => {
  test.each([
    ["64 deep", 64, (depth) => `${NODE}param p = ${nested(depth, "(", "1")}`],
    ["2,000 terms", 2000, (terms) => `${NODE}param p = ${many(terms, "1", " + ")}`],
    ["4 MB", 4e6, (length) => `${NODE}#`.padEnd(length, "x")],
    ["50,000 nodes", 49_999, (count) => `${NODE}node w { count ${count}; capacity cpu=1, memory=1Gi }`],
    ["400,000 containers", 200_000, (count) => `${NODE}deployment a { replicas ${count}; sidecar s {} }`],
    ["400,000 containers", 200_000, (count) => `${NODE}job a { parallelism ${count}; sidecar s {} }`],
    ["400,000 containers", 200_000, (count) => `${NODE}deployment a { sidecar s {} }; at 1m scale a to ${count}`],
    [
      "400,000 containers",
      200_000,
      (count) => `${NODE}deployment a { sidecar s {} }; at 1m patch a { replicas ${count} }`,
    ],
    [
      "400,000 containers",
      40,
      (count) => `node w { count 10000; capacity cpu=1, memory=1Gi }; ${many(count, "daemonSet d#", ";")}`,
    ],
    ["10 years", 3653, (days) => `${NODE}scenario { duration ${days}d }`],
    ["at least 100 ms", 0, (less) => `${NODE}scenario { tick ${100 - less}ms }`],
    ["100 million ticks", 1e8, (seconds) => `${NODE}scenario { tick 1s; duration ${seconds}s }`],
    ["5 stars", 5, (stars) => `${NODE}pod aaaaaaaa; omit "${"a*".repeat(stars)}"`],
  ])("%s", (name, most, text) => {
    expect(mistakesIn(text(most))).toEqual([]);
    expect(mistakesIn(text(most + 1))).toMatchObject([{ code: "over-limit", message: expect.stringContaining(name) }]);
  });

  test("imported files share the 4 MB", async () => {
    const files = (length) => ({ "a.pf": `${NODE}import "b.pf" #`.padEnd(3e6, "x"), "b.pf": "#".padEnd(length, "x") });
    expect((await planOfFiles(files(1e6))).pools).toHaveLength(1);
    await expect(planOfFiles(files(1e6 + 1))).rejects.toThrow(/^a.pf:2:8.*4 MB/);
  });

  test("imports 32 deep", async () => {
    const chain = (depth) =>
      Object.fromEntries(
        Array.from({ length: depth + 1 }, (_, at) => [`f${at}.pf`, at < depth ? `import "f${at + 1}.pf"` : NODE]),
      );
    expect((await planOfFiles(chain(32))).pools).toHaveLength(1);
    await expect(planOfFiles(chain(33))).rejects.toThrow("32 deep");
  });
});

describe("the longest expressions can be sent to a worker, and run", () => {
  test.each([
    ["a sum", `pod a { usage memory=${many(2000, "1Ki", " + ")} }; expect usage(a, memory) == 2000Ki`],
    [
      "a sum of curves",
      `pod a { traffic 1; usage memory=${many(2000, "load", " + ")} }; expect usage(a, memory) == 2000`,
    ],
    ["a time", `pod a { start 1s * ${many(1999, "1", " * ")} }; expect at 3s ready(a) == 1`],
    [
      "a maximum",
      `pod a { requests memory=1Mi; usage memory=max(${many(1999, "request", ",")}) }; expect usage(a, memory) == 1Mi`,
    ],
    ["a claim", `expect ${many(1999, "nodes()", " + ")} == 1999`],
    [
      "brackets and terms together",
      `param p = ${"(".repeat(64)}1${`${" * 1".repeat(16)}${" + 1".repeat(15)})`.repeat(64)}; expect p == 961`,
    ],
    [
      "a chain of definitions",
      `param p0 = 0; ${many(18, `param p@ = p# + ${many(1000, "1", " + ")}`, ";")}; expect p18 == 18000`,
    ],
  ])("%s", (_, text) => {
    const plan = structuredClone(bind(structuredClone(linkText(SHORT + text))));
    expect(runPlan(plan).expectations).toMatchObject([{ passed: true }]);
  });
});

test("a long line is not kept once for each word in it", () => {
  const copiedBytes = (terms) => serialize(linkText(`param p = ${many(terms, "1", " + ")}`)).length;
  expect(copiedBytes(2000)).toBeLessThan(2 * copiedBytes(1000));
});

test.each([
  ["definitions that double", `curve c0 = leak(1, per: 1s); ${many(60, "curve c@ = c# + c#", ";")}`],
  [
    "deep definitions, last first",
    `param p0 = 1; ${many(63, `param p@ = ${nested(63, "min(", "p#")}`, ";")}; expect p63 == 1`,
  ],
  [
    "deep curves, first first",
    `curve c0 = leak(1, per: 1s); ${many(63, `curve c@ = ${nested(63, "min(1, ", "c#")}`, ";")}`,
  ],
  ["open brackets", `param p = ${"(".repeat(1e5)}`],
  ["open blocks", "namespace a {".repeat(1e4)],
  ["minus signs", `param p = ${"- ".repeat(1e3)}1`],
  ["an endless list", `pod a { labels ${"a,".repeat(1e5)} }`],
])("%s are refused before they exhaust stack or memory", (_, text) => {
  expect(() => planOf(NODE + text)).toThrow("beyond a limit");
});
