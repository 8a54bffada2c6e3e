import { readdirSync, readFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import * as browser from "../../src/browser.js";
import { hostFiles } from "../../src/host/files.js";
import { GivenFiles, sourceFileOf } from "../../src/host/given-files.js";
import * as library from "../../src/index.js";
import { Workspace } from "../../src/playground/workspace.js";
import { ScenarioText } from "../../src/studies/editing/scenario-text.js";
import { scaleOf, slidersIn } from "../../src/studies/editing/sliders.js";
import { scratchFolder } from "../support/cli.js";

const NODE = "node n { capacity cpu=4, memory=4Gi }\n";

describe("files in memory", () => {
  const names = ["a/main.pf", "a/k8s/b.yaml", "a/k8s/A.YML", "a/k8s/deep/c.json", "a/k8s/.hidden/d.yaml", "top.yaml"];
  const all = [...names, "a/k8s/node_modules/e.yaml", "a/data/notes.txt", "a/data/x.csv", "a/odd [1]/f.yaml"];
  const given = new GivenFiles(all.map((name) => sourceFileOf(name, "")));

  test.each([
    ...[
      "k8s",
      "./k8s/",
      "k8s/*.yaml",
      "k8s/**/*.{json,yml}",
      "../top.yaml",
      ".",
      "..",
      "odd [1]",
      "data",
      "none",
      "no*",
    ].map((pattern) => [pattern, "manifests"]),
    ["data", "measurements"],
  ])("%s finds the %s that it finds on a disk", async (pattern, contents) => {
    const root = scratchFolder(Object.fromEntries(all.map((name) => [name, ""])));
    const onDisk = await hostFiles.find(pattern, join(root, "a/main.pf"), undefined, contents).then(
      (found) => found.map((name) => relative(root, name)),
      () => "refused",
    );
    expect(await given.find(pattern, "a/main.pf", undefined, contents).catch(() => "refused")).toEqual(onDisk);
  });
});

describe("podfall/browser", () => {
  test("gives the events of the library", async () => {
    const scenario = await browser.loadScenario("lab.pf", { "lab.pf": readFileSync("scenarios/lab.pf") });
    const { events } = library.simulate(await library.loadScenario("scenarios/lab.pf"));
    expect(browser.simulate(scenario).events).toEqual(events);
  });

  test("reports with the options given, and says how to repeat it", async () => {
    const files = { "a.pf": `${NODE}param use = 1Mi\npod p { usage memory=use }\nexpect survives(p)` };
    const { pages, summaries } = await browser.report("a.pf", files, { seed: 7, params: { use: "9Gi" } });
    expect(summaries).toMatchObject([{ verdict: "failed", seed: 7 }]);
    expect(pages["report.html"].includes("podfall run a.pf --set use=9Gi --seed 7")).toBe(true);
  });

  test("refuses more cases than it can hold", async () => {
    const cases = Array.from({ length: 101 }, (_, index) => `case "${index}" { }`).join("\n");
    await expect(browser.report("a.pf", { "a.pf": NODE + cases })).rejects.toThrow("at most 100 cases");
  });
});

describe("the workspace", () => {
  test("finds no error in any example, though some import others", async () => {
    const examples = readdirSync("scenarios", { recursive: true })
      .filter((path) => path.endsWith(".pf"))
      .map((path) => ({ name: basename(path), text: readFileSync(join("scenarios", path), "utf8") }));
    const workspace = new Workspace();
    workspace.setFiles([], examples);
    for (const { name, text } of examples) {
      const { diagnostics } = await workspace.check({ name: "scenario.pf", text });
      expect([name, diagnostics.filter(({ severity }) => severity === "error")]).toEqual([name, []]);
    }
  });

  test("places a manifest's mistake on its import, and offers a file's nearest name", async () => {
    const workspace = new Workspace();
    workspace.setFiles([sourceFileOf("web.yaml", "kind: [")], []);
    const check = async (text: string) => (await workspace.check({ name: "scenario.pf", text })).diagnostics;
    expect(await check('import "web.yaml"')).toMatchObject([
      { span: { file: "web.yaml" }, range: { start: 7 }, fixes: [] },
    ]);
    expect(await check('import "web.yml"')).toMatchObject([{ fixes: ['"web.yaml"'] }]);
  });
});

test.each([
  ["param a = 6", [["a", "6", 30, 1]]],
  [
    "param a = 200Mi; param b = 0.25",
    [
      ["a", "200", 800, 1],
      ["b", "0.25", 1, 0.01],
    ],
  ],
  ["param a = 2Gi", [["a", "2", 8, 0.1]]],
  ["param a = 0", [["a", "0", 10, 1]]],
  ["param a = normal(4, 0.15)", [["a", "4", 20, 0.1]]],
  ["set a = 50%\nparam a = 1%", [["a", "50", 200, 1]]],
  ['param a = 1\nset a = b * 2\nparam c = 1h30m\nparam d =\ncase "x" { param e = 1 }', []],
])("the sliders of %j", (text, expected) => {
  const sliders = slidersIn(new ScenarioText(text, "a.pf"));
  const found = sliders.map((each) => [
    each.name,
    text.slice(each.start, each.end),
    scaleOf(each).max,
    scaleOf(each).step,
  ]);
  expect(found).toEqual(expected);
});
