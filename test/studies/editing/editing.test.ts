import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { TextDocument } from "vscode-languageserver-textdocument";
import { replacementsIn } from "../../../src/diagnostics/suggest.js";
import { OpenScenario } from "../../../src/host/language-server/open-scenario.js";
import { diagnosticOf, symbolsOf } from "../../../src/host/language-server/protocol.js";
import { Analysis } from "../../../src/studies/editing/analysis.js";
import { completionsAt } from "../../../src/studies/editing/completion.js";
import { hoverAt } from "../../../src/studies/editing/hover.js";
import { rename } from "../../../src/studies/editing/rename.js";
import { scratchFolder } from "../../support/cli.js";
import { memoryFiles } from "../../support/run.js";
import { deploymentObject } from "../../support/stories.js";

const HEAD = 'import "api.json"; param size = 2; node worker { count 2; capacity cpu=4, memory=8Gi }\n';
const API = JSON.stringify(deploymentObject("api", 1));
const analyse = (text) => Analysis.of(text, "s.pf", memoryFiles({ "s.pf": text, "api.json": API }));
/** `|` marks the cursor. */
const at = async (marked) => [await analyse(HEAD + marked.replace("|", "")), HEAD.length + marked.indexOf("|")];
const open = (path) =>
  new OpenScenario(TextDocument.create(pathToFileURL(path).href, "podfall", 1, ""), () => undefined);

test.each([
  ["dep|", ["deployment", "for"], ["replicas"]],
  ["pod a { }|", ["deployment"], ["requests"]],
  ["deployment a {\n  |", ["replicas", "requests", "container"], ["schedule", "deployment"]],
  ["pod a { container b { }|", ["container"], ["deployment"]],
  ["pod a { container b { | } }", ["requests"], ["container", "nodeName"]],
  ["case c { at 1m patch node worker { kubelet { ev|", ["evictionHard"], ["count"]],
  ["pod a { usage cpu=1, |", ["memory", "cache"], ["ramp"]],
  ["pod a { usage cpu=2 * |\nparam later = 1", ["ramp", "load", "size", "later"], ["api"]],
  ["pod a { usage cpu=ramp(0, 1, |", ["over:", "after:"], ["per:"]],
  ["pod a { needs |", ["api"], ["size", "worker"]],
  ["patch api, |", ["api"], ["worker"]],
  ["patch node |", ["worker"], ["api"]],
  ["at 5m |", ["scale", "fail"], ["api"]],
  ["at 5m drain node of |", ["api"], ["worker"]],
  ["for w in api { expect ready(|", ["api", "w"], ["worker"]],
  ["expect su|", ["survives"], ["ramp"]],
  ["expect events(|", ["Evicted"], ["api"]],
  ["expect requests(api, |", ["memory"], ["api"]],
  ["namespace x { pod api { } }\nomit |", ["x/api", "default/api"], ["api"]],
])("completes %j", async (marked, offered, withheld) => {
  const labels = completionsAt(...(await at(marked))).items.map(({ label }) => label);
  expect([...offered, ...withheld].filter((label) => labels.includes(label))).toEqual(offered);
});

test.each(["# dep|", 'import "a|', "pod a { start 5|"])("completes nothing at %j", async (marked) => {
  expect(completionsAt(...(await at(marked))).items).toEqual([]);
});

test.each([
  ["pod a { sta|rtup 1s }", "Default: 0s"],
  ["pod a { usage cpu=le|ak(1, per: 1m) }", "Grows without end."],
  ["expect evic|ted == []", "The workloads evicted"],
  ["patch api { replicas si|ze }", "param size = 2"],
  ["case a { }\ncase b { patch a|pi { requests cpu=request * 3 } }", "requests  cpu=300m"],
])("hover at %j", async (marked, text) => expect(hoverAt(...(await at(marked))).markdown).toContain(text));

describe("rename", () => {
  async function renamed(marked, name = "new") {
    const [analysis, offset] = await at(marked);
    let { text } = analysis.source;
    for (const { start, end } of (await rename(analysis, offset, name, analyse)).reverse())
      text = text.slice(0, start) + name + text.slice(end);
    return text.slice(HEAD.length);
  }

  test.each([
    [
      'param db = 2; namespace x { deployment d|b { replicas db; labels app=db } }; pod p { traffic 1; needs x/db * db }\nat 1m delete pod "x/db-1"; for w in db { expect ready(w) == db and evicted == [db] }',
      'param db = 2; namespace x { deployment new { replicas db; labels app=db } }; pod p { traffic 1; needs x/new * db }\nat 1m delete pod "x/new-1"; for w in new { expect ready(w) == db and evicted == [new] }',
    ],
    [
      "param c|pu = 1; pod cpu { requests cpu=cpu }; case c { set cpu = 2; expect requests(cpu, cpu) == cpu }",
      "param new = 1; pod cpu { requests cpu=new }; case c { set new = 2; expect requests(cpu, cpu) == new }",
    ],
    ['for si|ze in 1 { case "{size}" { set size = size } }', 'for new in 1 { case "{new}" { set size = new } }'],
  ])("follows one meaning of a word in %j", async (marked, text) => expect(await renamed(marked)).toBe(text));

  test.each([
    ["patch a|pi { }", "new", "declared in api.json"],
    ["param o|ther = 1", "size", "already defined"],
    ["for |x in 1 { patch api { replicas x + size } }", "size", "in use"],
    ['pod a|pp { }; expect ready("ap*") == 1', "new", "A glob"],
    ["pod |p { }; patch p { container p { startup 1s } }", "new", "container's name"],
    ["pod |p { }\npatch p { start }", "new", "mend the errors"],
    ["pod |p { }", "1 x", "begins with a letter"],
  ])("refuses %j", (marked, name, cause) => expect(renamed(marked, name)).rejects.toThrow(cause));
});

test.each([
  ["pod a { limits memory=8GB }", ["8Gi", "8G"]],
  ["pod a { start 30 }", ["30s", "30m", "30h"]],
  ['patch "apj" { }', ['"api"']],
  ["pod a { usage memory=1Gi + 10% }", []],
])("offers fixes for %j", async (text, fixes) => {
  const analysis = await analyse(HEAD + text);
  const [{ suggestion, span }] = analysis.diagnostics();
  const { start, end } = analysis.source.rangeOf(span);
  expect(replacementsIn(suggestion, analysis.source.text.slice(start, end))).toEqual(fixes);
});

test("a manifest is parsed once, and its mistake stays on the import that led to it", async () => {
  const folder = scratchFolder({ "base.pf": 'import "k8s"', "k8s/api.json": API, "k8s/bad.yaml": "kind: [" });
  const scenario = open(join(folder, "s.pf"));
  const [first, second] = [await scenario.analyse('import "base.pf"'), await scenario.analyse('\nimport "base.pf"')];
  const [before, after] = [first, second].map(({ analysis }) => analysis.scenario.declarations[0].objects[0]);
  expect([before.spec.name, before === after]).toEqual(["api", true]);
  const [{ range, message }] = second.analysis.diagnostics().map((each) => diagnosticOf(each, second));
  expect([range.start, message]).toEqual([{ line: 1, character: 7 }, expect.stringContaining("bad.yaml:")]);
});

// All prefixes take minutes, so the suite takes a sample. PODFALL_PREFIX_STEP=1 takes them all.
test("survives the prefixes of every example", async () => {
  const step = Number(process.env.PODFALL_PREFIX_STEP ?? 61);
  const names = readdirSync("scenarios", { recursive: true }).filter((name) => name.endsWith(".pf"));
  expect(names.length).toBeGreaterThan(30);
  for (const [index, name] of names.entries()) {
    const whole = readFileSync(join("scenarios", name), "utf8");
    const scenario = open(resolve("scenarios", name));
    for (let length = index % step; length <= whole.length; length += step) {
      const text = whole.slice(0, length);
      const snapshot = await scenario.analyse(text);
      const { analysis } = snapshot;
      const lastLine = text.split("\n").length - 1;
      for (const each of analysis.diagnostics())
        expect(diagnosticOf(each, snapshot).range.start.line).toBeLessThanOrEqual(lastLine);
      expect(completionsAt(analysis, length).start).toBeLessThanOrEqual(length);
      hoverAt(analysis, length);
      symbolsOf(analysis.source.phrases, TextDocument.create("file:///s.pf", "podfall", 1, text));
    }
  }
}, 900_000);

test("a file that only patches leaves names to its importer", async () => {
  const codes = async (text) => (await analyse(text)).diagnostics().map(({ code }) => code);
  expect(await codes("patch shop/web { usage cpu=1m * load }")).toEqual([]);
  expect(await codes('patch "*" { schedule "@daily" }; patch node n { count later }')).toEqual([]);
  for (const target of ["web", "statefulSet shop/db", '"shop/*"', "node worker", "namespace shop"])
    expect(await codes(`patch ${target} { usge cpu=1m }`), target).toEqual(["unknown-word"]);
  expect(await codes("pod api { }\npatch web { usage cpu=1m }")).toEqual(["unknown-name"]);
});
