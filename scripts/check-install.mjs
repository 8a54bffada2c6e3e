// Installs the last commit as a user would, in each of four ways, and uses it there. It needs the registry.
// Name ways to try only those: node scripts/check-install.mjs git-global
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";

const WAYS = ["tarball-local", "tarball-global", "git-local", "git-global"];
const CONTENTS = [
  "CHANGELOG.md",
  "LICENSE",
  "README.md",
  "dist",
  "docs",
  "grammar",
  "node_modules",
  "package.json",
  "scenarios",
];
const STRICT = {
  ...{ strict: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true, skipLibCheck: false },
  ...{ module: "NodeNext", target: "ES2022", types: [] },
};
const CONSUMER = `
import { type EvictionOrder, InputError, loadScenario, parseScenario, simulate, type Summary } from "podfall";
import { report } from "podfall/browser";

const evictionOrder: EvictionOrder = (candidates) => [...candidates].sort((a, b) => b.usage - a.usage);
const { summary, events } = simulate(await loadScenario("node_modules/podfall/scenarios/lab.pf"), { evictionOrder });
// @ts-expect-error The types are real ones, not any.
summary.totals.evictions satisfies string;
console.log((summary satisfies Summary).scenario, events.find(({ event }) => event === "Evicted")?.workload);
const files = { "a.pf": 'node n { capacity cpu=1, memory=1Gi }\\nimport "b.pf"', "b.pf": "pod b { usage memory=2Gi }" };
const { pages, summaries } = await report("a.pf", files);
console.log(summaries[0]?.workloads.length, pages["report.html"]?.startsWith("<!doctype html>"));
try {
  parseScenario("nod n1");
} catch (error) {
  if (error instanceof InputError) console.log(error.diagnostics[0]?.code);
}
`;

// What `npm run` sets would point the inner npm at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_(\w+_)?prefix|package_|lifecycle_)/.test(name)),
);
const scratch = mkdtempSync(join(tmpdir(), "podfall-install-"));
let tarball;

function output(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, env, encoding: "utf8", stdio: "pipe", timeout: 600_000 });
}

function packed() {
  const clone = join(scratch, "clone");
  output(".", "git", "clone", "--quiet", ".", clone);
  symlinkSync(resolve("node_modules"), join(clone, "node_modules"));
  return join(clone, output(clone, "npm", "pack", "--silent").trim());
}

function install(way, cwd) {
  if (way.startsWith("tarball")) tarball ??= packed();
  const source = way.startsWith("git") ? `git+${pathToFileURL(".").href.replace(/\/$/, "")}` : tarball;
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  if (way.endsWith("local")) {
    output(cwd, "npm", "install", source);
    return join(cwd, "node_modules/.bin/podfall");
  }
  output(cwd, "npm", "install", "--global", "--prefix", join(cwd, "prefix"), source);
  // Node does not look among global packages, so a user of the library runs `npm link podfall`, which does this.
  mkdirSync(join(cwd, "node_modules"));
  symlinkSync(join(cwd, "prefix/lib/node_modules/podfall"), join(cwd, "node_modules/podfall"));
  return join(cwd, "prefix/bin/podfall");
}

function use(cwd, command) {
  const home = join(cwd, "node_modules/podfall");
  const read = (...path) => readFileSync(join(...path), "utf8");
  const strays = readdirSync(home).filter((name) => !CONTENTS.includes(name));
  assert.deepEqual(strays, []);
  assert.match(read(home, "dist/THIRD-PARTY-NOTICES.txt"), /^chevrotain /m);
  assert.equal(output(cwd, command, "--version").trim(), JSON.parse(read(home, "package.json")).version);

  const holiday = join(home, "scenarios/august-bank-holiday.pf");
  output(cwd, command, "run", holiday, "--case", "as designed", "--tables", "events", "--out", "holiday");
  assert.match(read(cwd, "holiday/events.csv"), /,Evicted,/);
  assert.match(read(cwd, "holiday/report.html"), /August bank holiday.*uPlot|uPlot.*August bank holiday/s);

  writeFileSync(join(cwd, "untidy.pf"), "pod a{requests cpu = 1}");
  assert.equal(output(cwd, command, "fmt", "untidy.pf"), "untidy.pf\n");
  assert.equal(read(cwd, "untidy.pf"), "pod a { requests cpu=1 }\n");

  assert.equal(output(cwd, command, "check", "--quiet", "untidy.pf"), "");

  // An order in TypeScript is loaded by jiti, which is installed and not bundled.
  const lab = join(home, "scenarios/lab.pf");
  writeFileSync(join(cwd, "order.ts"), "export default <Pod>(pods: Pod[]): Pod[] => pods.toReversed();");
  const pods = output(cwd, command, "get", "pods", lab, "--eviction-order", "./order.ts");
  assert.match(pods, /^victima-besteffort .* Running/m);

  // The benchmark is a client of the language server, and throws at a wrong answer.
  output(".", process.execPath, "bench/editing.mjs", command);

  output(cwd, command, "playground", "--out", "podfall.html");
  assert.match(read(cwd, "podfall.html"), /Content-Security-Policy.*August bank holiday.*^@codemirror\/view /ms);
  // A bundler finds the export, and nothing of Node's in it.
  const forBrowsers = { bundle: true, platform: "browser", write: false, logLevel: "silent" };
  buildSync({ ...forBrowsers, stdin: { contents: 'export * from "podfall/browser"', resolveDir: cwd } });

  const vary = ["--vary", "burstable-request=200Mi,1Gi", "--seeds", "2", "--jobs", "2"];
  output(cwd, command, "sweep", lab, ...vary, "--out", "sweep");
  assert.equal(read(cwd, "sweep/runs.csv").trim().split("\n").length, 5);

  writeFileSync(join(cwd, "consumer.ts"), CONSUMER);
  writeFileSync(join(cwd, "tsconfig.json"), JSON.stringify({ compilerOptions: STRICT, files: ["consumer.ts"] }));
  output(cwd, process.execPath, resolve("node_modules/typescript/bin/tsc"));
  assert.equal(output(cwd, process.execPath, "consumer.js"), "Who falls first hog\n1 true\nunknown-word\n");
}

try {
  for (const way of process.argv.length > 2 ? process.argv.slice(2) : WAYS) {
    assert.ok(WAYS.includes(way), `The ways are ${WAYS.join(", ")}.`);
    const cwd = join(scratch, way);
    mkdirSync(cwd);
    use(cwd, install(way, cwd));
    console.log(`${way}: the command, its workers, fmt, lsp, the pages and both typed libraries work`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
