import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { CODES } from "../../src/diagnostics/codes/index.js";
import { STATEMENT_WORDS } from "../../src/input/language/parser.js";
import { EVENT_NAMES } from "../../src/scenario/event-names.js";
import { QUERIES } from "../../src/scenario/expectations/queries.js";
import { FUNCTIONS } from "../../src/scenario/expressions/functions.js";
import { PROPERTIES } from "../../src/scenario/properties/tables.js";
import { DIST, podfall, scratchFolder } from "../support/cli.js";

const SCENARIO = resolve("test/fixtures/released/0.1.0/recorded/squeeze.pf");
const FEW_RUNS = ["--seeds", "2", "--jobs", "1"];
const read = (...path) => readFileSync(join(...path), "utf8");
const found = (text, pattern) => [...text.matchAll(pattern)].map(([, name]) => name);
const titled = (title, entries) => entries.map(([name, names]) => [`${title} ${name}`, names]);

/** Every key in a document, as in `totals.cost` and `workloads[].name`. */
function keysOf(value, path = "") {
  if (Array.isArray(value)) return [...new Set(value.flatMap((item) => keysOf(item, `${path}[]`)))];
  if (typeof value !== "object" || value === null) return [path];
  const keys = Object.entries(value).filter(([, item]) => item !== undefined);
  return keys.flatMap(([key, item]) => keysOf(item, path ? `${path}.${key}` : key));
}

function language() {
  const signatures = (table) =>
    Object.entries(table).flatMap(([name, { named = [] }]) => [
      name,
      ...named.map((argument) => `${name}(${argument.replace("?", "")}:)`),
    ]);
  return [
    ["statements", STATEMENT_WORDS],
    ...Object.entries(PROPERTIES).map(([block, rows]) => [`properties of ${block}`, Object.keys(rows)]),
    ["functions", signatures(FUNCTIONS)],
    ["queries", signatures(QUERIES)],
    ["events", EVENT_NAMES],
    ["diagnostic codes", Object.keys(CODES)],
  ];
}

function commands() {
  const names = found(podfall(["--help"]).stdout, /^ {2}(?!help)([a-z]+) {2}/gm);
  const flagsOf = (name) => found(podfall([name, "--help"]).stdout, /^ {2}(?:-\w, )?(--[a-z-]+)/gm);
  return [["commands", names], ...names.map((name) => [`flags of ${name}`, flagsOf(name)])];
}

function results() {
  const cwd = scratchFolder({
    "cases.pf": `import "${SCENARIO}"\ncase a { }\ncase b { }`,
    "checked.pf": `namespace dev {
      limitRange Container { default cpu=1 }; quota pods=1
      pod first { limits memory=1Gi }; pod refused { }
    }`,
    "seen.csv": "time_s,event,workload\n180,Evicted,hog\n",
  });
  const documents = Object.entries({
    run: ["run", SCENARIO, "--tables", "all", "--out", "run"],
    "run with cases": ["run", "cases.pf", "--tables", "none", "--no-report"],
    check: ["check", "checked.pf"],
    test: ["test", SCENARIO],
    explain: ["explain", SCENARIO, "--pod", "hog"],
    compare: ["compare", SCENARIO, "--with", "seen.csv", "--out", "compare"],
    duel: ["duel", "--eviction-order", "qos-first", "--situations", "50"],
    sweep: ["sweep", SCENARIO, "--vary", "nodes=1,2", ...FEW_RUNS, "--out", "sweep"],
    size: ["size", SCENARIO, "--min", "nodes=0..1", "--assume-usage", ...FEW_RUNS],
  }).map(([name, args]) => [name, keysOf(JSON.parse(podfall([...args, "--json"], { cwd }).stdout))]);
  const folders = ["run", "compare", "sweep"].map((name) => [name, readdirSync(join(cwd, name)).sort()]);
  const tables = folders.flatMap(([folder, files]) =>
    files.filter((file) => file.endsWith(".csv")).map((file) => [file, read(cwd, folder, file).split(/\r?\n/)[0]]),
  );
  return [
    ...titled("JSON of", documents),
    ["JSON of summary.json", keysOf(JSON.parse(read(cwd, "run/summary.json")))],
    ...titled("files of", folders),
    ...tables.map(([file, header]) => [`columns of ${file}`, header.split(",")]),
  ];
}

async function library() {
  const exported = await import(pathToFileURL(join(DIST, "index.js")).href);
  const candidates = [];
  const evictionOrder = (given) => {
    candidates.push(...given);
    return given;
  };
  const result = exported.simulate(await exported.loadScenario(SCENARIO), { evictionOrder });
  const source = read("src/index.ts");
  const exportedNames = found(source, /^export (?:interface |(?:type )?\{)([\w,\s]+)/gm).join(",");
  return [
    ["library exports", Object.keys(exported)],
    ["library types", exportedNames.replace(/\btype |\w+ as | extends \w+/g, "").match(/\w+/g)],
    ["library result", keysOf(result)],
    ["library eviction candidate", Object.keys(candidates[0])],
  ];
}

/** Everything that users may depend on by name, as lists under titles. */
export async function publicSurface() {
  return Object.fromEntries([...language(), ...commands(), ...results(), ...(await library())]);
}
