import { posix } from "node:path";
import { expect } from "vitest";
import { fail, InputError } from "../../src/diagnostics/diagnostic.js";
import { hostFiles } from "../../src/host/files.js";
import { link, linkText } from "../../src/input/link.js";
import { bind, caseNames } from "../../src/scenario/bind/bind.js";
import { checkRunnable, runPlan } from "../../src/simulation/run.js";

export function planOf(text, bindings = {}) {
  return bind(linkText(text), bindings);
}

/** Runs scenario text. The options are bindings and run options together. */
export function run(text, options = {}) {
  const [events, pods] = [[], []];
  const listener = { event: (event) => events.push(event), pod: (pod) => pods.push(pod), ...options.listener };
  return { summary: runPlan(planOf(text, options), { ...options, listener }), events, pods };
}

export function memoryFiles(contents) {
  return {
    async find(pattern, from, span) {
      const path = posix.join(posix.dirname(from ?? "."), pattern);
      const inFolder = (name) => name.startsWith(path.replace(/\/?$/, "/")) && /\.(ya?ml|json)$/.test(name);
      const names = Object.keys(contents).filter((name) => name === path || inFolder(name));
      return names.length > 0 ? names.sort() : fail("cannot-read", `Cannot read ${path}: no such file.`, span);
    },
    identify: async (name) => name,
    read: async (name) => ({ name, bytes: Buffer.from(contents[name]) }),
  };
}

/** Without `paths`, the first file is the one given on the command line. */
export async function planOfFiles(contents, paths = Object.keys(contents).slice(0, 1), bindings = {}) {
  return bind(await link(paths, memoryFiles(contents)), bindings);
}

function expectCasesPass(scenario) {
  for (const name of caseNames(scenario)) {
    const { expectations } = runPlan(bind(scenario, { case: name }));
    const failed = expectations.filter(({ passed }) => !passed);
    expect(expectations.length, "the scenario expects nothing").toBeGreaterThan(0);
    expect(failed.map(({ text, found }) => `${name ?? ""}: ${text}, found ${found}`)).toEqual([]);
  }
}

export function expectPasses(text) {
  expectCasesPass(linkText(text));
}

export async function expectFilePasses(path) {
  expectCasesPass(await link([path], hostFiles));
}

/** The diagnostics that stop this text from running. */
export function mistakesIn(text, bindings = {}) {
  try {
    checkRunnable(planOf(text, bindings));
  } catch (error) {
    if (error instanceof InputError) return error.diagnostics;
    throw error;
  }
  return [];
}

export function named(events, name) {
  return events.filter(({ event }) => event === name);
}
