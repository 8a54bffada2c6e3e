import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";
import { PART_WORDS, ScenarioParser } from "../src/input/language/parser.js";
import { link } from "../src/input/link.js";
import { bind } from "../src/scenario/bind/bind.js";
import { PROPERTIES } from "../src/scenario/properties/tables.js";
import { controller } from "./support/manifests.js";
import { memoryFiles } from "./support/run.js";

const read = (path) => readFileSync(`grammar/${path}`, "utf8");

test("Chevrotain finds no ambiguity in the grammar but the marked ones", () => {
  expect(() => new ScenarioParser({ validatesGrammar: true })).not.toThrow();
});

test("no property has the name of a word that opens a block, which the parser would prefer", () => {
  const properties = Object.values(PROPERTIES).flatMap(Object.keys);
  expect(properties).toContain("replicas");
  expect(properties.filter((name) => [...PART_WORDS, "kubelet"].includes(name))).toEqual([]);
});

test("the EBNF defines every rule and token that it uses", () => {
  const text = read("podfall.ebnf").replace(/\(\*.*?\*\)|\?.*?\?|"[^"]*"/gs, "");
  const defined = new Set(text.match(/^\w+/gm));
  expect(defined).toContain("expect");
  expect(text.match(/\w+/g).filter((word) => !defined.has(word))).toEqual([]);
});

test("the railroad page fetches nothing, and links only to itself and to headings of the manual", () => {
  const page = read("railroad.html");
  const targets = [...page.matchAll(/(?:href|src)="([^"]*)"/g)].map(([, target]) => target);
  const exists = (target) => {
    const [path, id] = target.split("#");
    if (path === "") return page.includes(`<section id="${id}">`);
    return new RegExp(`^#+ ${id?.replaceAll("-", " ") ?? ".*"}$`, "im").test(read(path));
  };
  expect(targets).toEqual(expect.arrayContaining(["#NAME", "../docs/language.md"]));
  expect(targets.filter((target) => !exists(target))).toEqual([]);
  expect(page).toMatch(/id="NUMBER">.*Digits.*705Mi/);
});

test("the railroad page's index leads from each word that opens a statement to an example of it, and all bind", async () => {
  const page = read("railroad.html");
  const exampleIn = (id) => new RegExp(`id="${id}">.*?<pre>(.*?)</pre>`, "s").exec(page)[1].replaceAll("&lt;", "<");
  const index = [.../<nav>.*?<\/nav>/.exec(page)[0].matchAll(/href="#(\w+)">(\w+)</g)];
  expect(index.map(([, , word]) => word)).toEqual(expect.arrayContaining(["node", "deployment", "param", "for"]));
  for (const [, id, word] of index) expect(exampleIn(id)).toMatch(new RegExp(`^${word} `, "m"));
  const ids = [...page.matchAll(/<section id="(\w+)">/g)].flatMap(([, id]) =>
    index.some((it) => it[1] === id) ? id : [],
  );
  const files = memoryFiles({
    "all.pf": ids
      .map(exampleIn)
      .join("\n")
      .replace(/^(set [^#]*)#.*/m, "case more { $1}"),
    "k8s/a.json": JSON.stringify(controller("Deployment", "mail")),
    "usage.csv": "time_s,workload,memory_mib\n0,db,100\n43200,db,200\n",
    "prices.csv": "name,cpu,memory_gib,price\nsmall,2,4,0.1\n",
  });
  const scenario = await link(["all.pf"], files);
  expect(bind(scenario, { case: "more" }).params.get("workers").value).toBe(5);
});

test("VS Code's own tokenizer colours a word by its position", async () => {
  await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
  const [{ scopeName, path }] = JSON.parse(read("vscode/package.json")).contributes.grammars;
  const grammar = await new textmate.Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: async () => JSON.parse(read(`vscode/${path}`)),
  }).loadGrammar(scopeName);
  const colours = (line) =>
    grammar
      .tokenizeLine(line, null)
      .tokens.filter(({ scopes }) => scopes.length > 1)
      .map(({ startIndex, endIndex, scopes }) => `${line.slice(startIndex, endIndex)} ${scopes[1].split(".")[0]}`)
      .join(", ");

  expect(colours("pod node { start 1m30s; usage memory=leak(1Mi, per: 1m) * load } # why")).toBe(
    "pod storage, node entity, start support, 1m30s constant, usage support, memory variable, = keyword, " +
      "leak support, 1Mi constant, per variable, 1m constant, * keyword, load variable, # why comment",
  );
  expect(colours('expect always node(api-1) != "a # b"')).toBe(
    'expect keyword, always keyword, node support, api-1 meta, != keyword, "a # b" string',
  );
});
