import { appendFileSync, existsSync, readFileSync, renameSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { JOURNAL_FILE, Journal } from "../../src/host/journal.js";
import { contentsOf } from "../output/results.js";
import { podfall, scratchFolder } from "../support/cli.js";

const SHOP = `scenario { duration 10m; warmup 1m }
param workers = 3
node w { count workers; capacity cpu=2, memory=4Gi; cost 1 }
deployment web { replicas 2; requests cpu=1500m; traffic 100 * noise(10%); usage cpu=1m * load, memory=50Mi }
expect availability(web) > 99%
`;
/** Kills the process as soon as the journal has five lines. */
const KILL = `const fs = require("node:fs");
const write = fs.writeFileSync;
fs.writeFileSync = (...args) => {
  write(...args);
  const journal = "stopped/${JOURNAL_FILE}";
  if (fs.existsSync(journal) && fs.readFileSync(journal, "utf8").split("\\n").length > 5) process.kill(process.pid, "SIGKILL");
};`;
const SWEEP = "sweep s.pf --vary workers=1..2 --seeds 4";

function stopped(line) {
  const cwd = scratchFolder({
    "s.pf": SHOP,
    "base.pf": SHOP.replace("1500m", "1"),
    "kill.cjs": KILL,
    "order.mjs": 'export { default } from "./inner.mjs";',
    "inner.mjs": "export default (pods) => pods;",
  });
  const call = (words, env) => podfall(words.split(" "), { cwd, env });
  expect(call(`${line} --jobs 1 --out stopped`, { NODE_OPTIONS: "-r ./kill.cjs" }).signal).toBe("SIGKILL");
  return { cwd, call, journal: join(cwd, "stopped", JOURNAL_FILE) };
}

test.each([
  SWEEP,
  `${SWEEP} --shard 1/1`,
  "size s.pf --min workers=1..3 --seeds 4",
  "weakest s.pf --for web --budget 12",
  "tune s.pf --seeds 2 --budget 25",
  "diff s.pf --base base.pf --seeds 4",
])("%s resumes after a kill that tore its last line, and gives the same bytes", (line) => {
  const { cwd, call, journal } = stopped(line);
  truncateSync(journal, readFileSync(journal).length - 9);
  const resumed = call(`${line} --jobs 1 --json --out stopped`);
  // A result may name its own folder.
  renameSync(join(cwd, "stopped"), join(cwd, "resumed"));
  const whole = call(`${line} --jobs 1 --json --out stopped`);
  expect([resumed.status, resumed.stdout]).toEqual([whole.status, whole.stdout]);
  expect(resumed.stderr).toContain("Resuming");
  expect(contentsOf(join(cwd, "resumed"))).toEqual(contentsOf(join(cwd, "stopped")));
});

test("other flags or files are refused and lose nothing, until --restart", () => {
  const line = `${SWEEP} --eviction-order ./order.mjs`;
  const { cwd, call, journal } = stopped(line);
  const before = readFileSync(journal, "utf8");
  const expectRefusal = (words, cause) => {
    expect(call(`${words} --out stopped`)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
    expect(readFileSync(journal, "utf8")).toBe(before);
  };
  expectRefusal(`${line} --seed 9`, /cannot-resume.*It was: podfall sweep s.pf --vary.*--restart/s);
  appendFileSync(join(cwd, "inner.mjs"), "\n");
  expectRefusal(line, /order.mjs has changed/);
  writeFileSync(join(cwd, "s.pf"), SHOP.replace("99%", "98%"));
  expectRefusal(line, /s.pf/);
  expect(call(`${line} --out stopped --restart`)).toMatchObject({ status: 0, stderr: "" });
  expect(existsSync(journal)).toBe(false);
});

test("a diff whose base has changed is refused", () => {
  const line = "diff s.pf --base base.pf --seeds 4";
  const { cwd, call } = stopped(line);
  appendFileSync(join(cwd, "base.pf"), "pod extra");
  expect(call(`${line} --out stopped`).stderr).toContain("base.pf (the base) has changed");
});

test("wherever the journal is cut, only the runs that it lost are made again, and it can be resumed twice", async () => {
  const folder = scratchFolder();
  const path = join(folder, JOURNAL_FILE);
  const identity = { command: "", options: "", build: "", files: new Map() };
  const outcomeOf = (seed) => ({ failures: [], drawn: [seed], measured: [new Map([["never", Infinity]])] });
  const seedsRunBy = async (seeds) => {
    const made = [];
    const runMany = new Journal(folder, identity, false).resuming(async function* (requests) {
      for (const planned of requests) yield { planned, outcome: outcomeOf(made[made.push(planned.bindings.seed) - 1]) };
    });
    for await (const { planned, outcome } of runMany(seeds.map((seed) => ({ bindings: { seed } }))))
      expect(outcome).toEqual(outcomeOf(planned.bindings.seed));
    return made;
  };
  await seedsRunBy([1, 2, 3]);
  const whole = readFileSync(path, "utf8");
  for (let length = 0; length <= whole.length; length += 7) {
    writeFileSync(path, whole.slice(0, length));
    const kept = Math.max(0, whole.slice(0, length).split("\n").length - 2);
    expect([await seedsRunBy([1, 2, 3]), await seedsRunBy([1, 2, 3])]).toEqual([[1, 2, 3].slice(kept), []]);
  }
  expect(await seedsRunBy([1, 5, 3])).toEqual([5, 3]);
});
