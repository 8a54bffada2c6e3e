// Runs the manual. Each page gets a scratch folder, and its fenced blocks are taken in order:
//   file=NAME in the info string   is written there;
//   pf                             is a whole scenario, whose expectations must hold in every case;
//   console                        has `$ command` lines, each over lines that its output must contain.
// A command may end in `> FILE` and in `# exit 1`. `…` stands for any text.

import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { hostFiles } from "../src/host/files.js";
import { link } from "../src/input/link.js";
import { bind, caseNames } from "../src/scenario/bind/bind.js";
import { checkRunnable, runPlan } from "../src/simulation/run.js";
import { DIST, podfall, scratchFolder } from "./support/cli.js";
import { anchorsOf, blocksOf, commandsOf, linksOf, shows } from "./support/markdown.js";

const read = (path) => readFileSync(path, "utf8");
const MANUAL = readdirSync("docs", { recursive: true }).map((name) => join("docs", name));
const PAGES = ["README.md", "grammar/README.md", ...MANUAL].filter((path) => path.endsWith(".md"));
const isRun = ({ language }) => language === "pf" || language === "console";

/** Like a checkout in which podfall is also installed. */
function folderFor(page) {
  const cwd = scratchFolder({ "node_modules/podfall/package.json": read("package.json") });
  for (const folder of ["dist", "node_modules/podfall/dist"]) symlinkSync(DIST, join(cwd, folder));
  cpSync("scenarios", join(cwd, "scenarios"), { recursive: true });
  if (page.includes("test/recordings")) cpSync("test/recordings", join(cwd, "test/recordings"), { recursive: true });
  return cwd;
}

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function expectScenarioPasses(path, where) {
  const scenario = await link([path], hostFiles);
  for (const name of caseNames(scenario)) {
    const plan = bind(scenario, { case: name });
    checkRunnable(plan);
    const failed = runPlan(plan).expectations.filter(({ passed }) => !passed);
    expect.soft(failed, `${where} ${name ?? ""}`).toEqual([]);
  }
}

function execute([program, ...args], cwd) {
  if (program === "podfall") return podfall(args, { cwd, env: { NO_COLOR: "1" } });
  if (program === "node") return spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  if (program === "cat") return { status: 0, stdout: read(join(cwd, args[0])), stderr: "" };
  if (`${program} ${args}` === "npm start")
    return execute(JSON.parse(read("package.json")).scripts.start.split(" "), cwd);
  throw new Error(`A console block can run podfall, node, cat and npm start. Put ${program} in a block tagged sh.`);
}

function expectCommandsWork(text, cwd, where) {
  const commands = commandsOf(text);
  expect(commands, `${where} has no command`).not.toEqual([]);
  for (const { line, words, target, status, shown } of commands) {
    const result = execute(words, cwd);
    if (target) write(join(cwd, target), result.stdout);
    const output = (target ? "" : result.stdout) + result.stderr;
    const missing = shown.filter((each) => !shows(output, each));
    expect.soft({ status: result.status, missing }, `${where} ${line}\n${output}`).toEqual({ status, missing: [] });
  }
}

describe("the examples work", () => {
  test.each(PAGES.filter((path) => existsSync(path) && blocksOf(read(path)).some(isRun)))("%s", async (path) => {
    const cwd = folderFor(read(path));
    for (const { language, file, text, line } of blocksOf(read(path))) {
      const saved = join(cwd, file ?? `example-${line}.pf`);
      if (file || language === "pf") write(saved, text);
      if (language === "pf") await expectScenarioPasses(saved, `${path}:${line}`);
      if (language === "console") expectCommandsWork(text, cwd, `${path}:${line}`);
    }
  });
});

test("every relative link leads to a file, and to its heading", () => {
  const isBroken = (page, link) => {
    const [file, anchor] = decodeURI(link).split("#");
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(target) || (anchor && target.endsWith(".md") && !anchorsOf(read(target)).includes(anchor));
  };
  const links = PAGES.flatMap((page) => linksOf(read(page)).map((link) => [page, link]));
  expect(links.length).toBeGreaterThan(PAGES.length);
  expect(links.filter(([page, link]) => isBroken(page, link)).map((pair) => pair.join(": "))).toEqual([]);
});
