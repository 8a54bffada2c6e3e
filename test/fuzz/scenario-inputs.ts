// Scenario text for the fuzzer: the project's own scenarios with changes, and generated ones.
import { readdirSync, readFileSync } from "node:fs";
import { generateScenario } from "../support/generate.js";
import { generateServices, scenarioOf } from "../support/generate-services.js";
import { blocksOf } from "../support/markdown.js";
import { edited, JUNK, NUMBERS, replaceOne, splice } from "./edits.js";

const textsIn = (folder, ending) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(ending))
    .sort()
    .map((name) => readFileSync(`${folder}/${name}`, "utf8"));

const EXAMPLES = textsIn("docs", ".md").flatMap((page) =>
  blocksOf(page).flatMap(({ language, text }) => (language === "pf" ? text : [])),
);
const WRITTEN = [...textsIn("scenarios", ".pf"), ...textsIn("test/fixtures/serving", ".pf"), ...EXAMPLES];
const RUNNABLE = WRITTEN.filter((text) => !/^(import|measured|machines) |trace\(/m.test(text));
const BARE = WRITTEN.map((text) => text.replace(/ *#.*/g, "")).join("\n");

const WORD = /[\w.%/-]+|\S/g;
const NUMBER = /(?<![\w"-])\d[\w.%]*/g;
const PROPERTY = /(?<=[{;]|^ ) +[a-z][^;{}\n]*/gm;
const STATEMENT = /^[a-z](?:.*[^{,(\n]$|.*\{\n(?: .*\n|\n)*\}$)/gm;
const [WORDS, PROPERTIES, STATEMENTS] = [WORD, PROPERTY, STATEMENT].map((each) => [...new Set(BARE.match(each))]);
const SIGNS = [...'{}()[],;:=<+-*/#"\n', "==", "none", "for", "in", "patch", "omit", "case", "not", '"*"'];

export function heapOfWords({ some, pick }) {
  return some(pick([3, 30]), () => pick(pick([WORDS, SIGNS, SIGNS, NUMBERS, JUNK]))).join(" ");
}

/** Mostly breaks the syntax. */
export function damagedScenario(chance) {
  const { pick } = chance;
  return edited(pick(WRITTEN), chance, [
    (text) => replaceOne(text, WORD, chance, () => pick(pick([WORDS, SIGNS, JUNK]))),
    (text) => replaceOne(text, /\s+/g, chance, () => pick(["", " ", "\n", "\r\n", "\r", ";", " # why\n", "\n\n\t"])),
    (text) => splice(text, chance, JUNK),
    (text) => text.slice(0, chance.below(text.length)),
  ]);
}

/** Keeps the syntax, so that binding and the run are reached. */
export function alteredScenario(chance) {
  const { pick, below } = chance;
  const base = below(4) === 0 ? generateScenario(below(2 ** 30)) : pick(RUNNABLE).replace(/ *#.*/g, "");
  const names = [...base.matchAll(/^(?:pod|deployment|statefulSet|daemonSet|job|cronJob|node) ([\w-]+)/gm)];
  const withOwnName = (statement) => statement.replace(/(?<=^(?:at \S+ )\w+ (?:node )?|\()[a-z][\w-]*/, ownName);
  const ownName = (name) => pick(names)?.[1] ?? name;
  return edited(base, chance, [
    (text) => replaceOne(text, NUMBER, chance, () => pick(NUMBERS)),
    (text) => replaceOne(text, /(?<![\w"-.])\d+/g, chance, () => pick(["0", "1", "2", "100", "1000000", "0.001"])),
    (text) => replaceOne(text, PROPERTY, chance, (old) => `${old};${pick(PROPERTIES)}`),
    (text) => replaceOne(text, PROPERTY, chance, () => ""),
    (text) => `${text}\n${withOwnName(pick(STATEMENTS))}`,
  ]);
}

export function anyCurves({ pick, below }) {
  const time = () => pick(["0s", "1ms", "1s", "13s", "1m"]);
  const curve = (leaves, depth = 3) => {
    if (depth === 0 || below(4) === 0) return pick([...NUMBERS.filter((each) => !/[shd]$/.test(each)), ...leaves]);
    const template = pick([
      ...["(# + #)", "(# - #)", "(# * #)", "(# / #)", "(# * noise(50%))", "min(#, #)", "max(#, #)", "normal(#, #)"],
      ...["wave(#, #, period: @)", "leak(#, per: @)", "spike(#, at: @, for: @)", "repeat(#, every: @)"],
      ...["shift(#, by: @)", "ramp(#, #, over: @)", "steps(0s: #, @: #)", "line(0s: #, @: #)", "uniform(#, #)"],
    ]);
    return template.replace(/[#@]/g, (hole) => (hole === "@" ? time() : curve(leaves, depth - 1)));
  };
  const sometimes = (text, plain) => (below(2) === 0 ? text : plain);
  const key = pick(["memory", "cpu", "cache", "ephemeral-storage", "pids"]);
  return `scenario { duration 1m }
node n { capacity cpu=2, memory=4Gi; system ${pick(["memory", "cpu"])}=${sometimes(curve([]), "0")} }
deployment a { replicas 2; limits memory=1Gi; traffic ${sometimes(curve([]), "5")}; usage ${key}=${curve(["load", "request", "limit"])} }
expect availability(a, worst: 10s) > throttled(a)`;
}

/** A generated cluster or chain of services, often with some numbers halved, doubled or made zero. */
export function generatedScenario(chance) {
  const { pick, below } = chance;
  const seed = below(2 ** 30);
  const text = below(6) === 0 ? scenarioOf(generateServices(seed)) : generateScenario(seed);
  const scaled = (digits) => String(Math.round(Number(digits) * pick([0, 0.5, 1, 2, 5])));
  return edited(text, chance, [(each) => replaceOne(each, /(?<![\w"-.])\d+/g, chance, scaled)], 6);
}
