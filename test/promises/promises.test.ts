// Each folder in test/fixtures/released/ is what one version offered and wrote. Add folders; never edit one.
// A new folder's surface.json is written when this file first runs with PODFALL_RELEASE=<its name>.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { hostFiles } from "../../src/host/files.js";
import { link } from "../../src/input/link.js";
import { bind, caseNames } from "../../src/scenario/bind/bind.js";
import { checkRunnable } from "../../src/simulation/run.js";
import { VERSION } from "../../src/simulation/version.js";
import { podfall, scratchFolder } from "../support/cli.js";
import { publicSurface } from "./surface.js";

const RELEASED = resolve("test/fixtures/released");
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
let surface: Record<string, string[]>;

beforeAll(async () => {
  surface = await publicSurface();
  const path = process.env.PODFALL_RELEASE && join(RELEASED, process.env.PODFALL_RELEASE, "surface.json");
  if (path && !existsSync(path)) writeFileSync(path, `${JSON.stringify(surface, null, 1)}\n`);
});

test("the command, its results and the package name one version", () => {
  const { version } = readJson("package.json");
  expect([VERSION, podfall(["--version"]).stdout.trim()]).toEqual([version, version]);
});

describe("exit statuses", () => {
  const NODE = "node n { capacity cpu=1, memory=1Gi }\n";
  const statusOf = (args, files, env) => podfall(args, { cwd: scratchFolder(files), env }).status;

  test.each([
    [0, "every expectation held", ["run", "a.pf"], `${NODE}expect nodes() == 1`],
    [1, "an expectation failed", ["run", "a.pf"], `${NODE}expect nodes() == 2`],
    [1, "a pod was refused", ["check", "a.pf"], "namespace dev { quota pods=0; pod p { } }"],
    [2, "bad input", ["run", "a.pf"], "nod n"],
    [2, "bad usage", ["run", "a.pf", "--sed", "1"], NODE],
    [2, "a missing file", ["run", "b.pf"], NODE],
  ])("%i: %s", (status, _, args, text) => {
    expect(statusOf(args, { "a.pf": text })).toBe(status);
  });

  test("70: a bug", () => {
    const faulty = scratchFolder({ "fault.mjs": 'process.stdout.write = () => { throw new TypeError("A fault"); };' });
    const NODE_OPTIONS = `--import=${pathToFileURL(join(faulty, "fault.mjs"))}`;
    expect(statusOf(["check", "a.pf"], { "a.pf": NODE }, { NODE_OPTIONS })).toBe(70);
  });
});

describe.each(readdirSync(RELEASED))("since %s", (version) => {
  const cwd = join(RELEASED, version);

  test("no public name has gone, and no column has moved", () => {
    for (const [title, names] of Object.entries(readJson(join(cwd, "surface.json")))) {
      const now = surface[title] ?? [];
      const kept = title.startsWith("columns") ? now.slice(0, names.length) : names.filter((one) => now.includes(one));
      expect.soft(kept, title).toEqual(names);
    }
  });

  test("its scenarios open, in every case", async () => {
    const files = readdirSync(cwd, { recursive: true }).filter((name) => name.endsWith(".pf"));
    expect(files).not.toEqual([]);
    for (const file of files) {
      const scenario = await link([join(cwd, file)], hostFiles);
      for (const name of caseNames(scenario))
        expect(() => checkRunnable(bind(scenario, { case: name })), file).not.toThrow();
    }
  });

  test("its recorded events are read, and still match", () => {
    const { status, stdout } = podfall(["test", "recorded"], { cwd });
    expect([status, stdout]).toEqual([0, expect.stringMatching(/[1-9]\d* deaths/)]);
  });

  test("its shares merge into the runs that they hold", () => {
    const out = scratchFolder();
    const rowsIn = (folder) => readFileSync(join(folder, "runs.csv"), "utf8").trim().split("\r\n").slice(1);
    const stored = readdirSync(join(cwd, "shares")).flatMap((share) => rowsIn(join(cwd, "shares", share)));
    expect(podfall(["merge", "shares", "--out", out], { cwd }).status).toBe(0);
    const merged = rowsIn(out).map((row) => row.split(",").slice(0, stored[0].split(",").length).join(","));
    expect(merged.sort()).toEqual(stored.sort());
  });
});
