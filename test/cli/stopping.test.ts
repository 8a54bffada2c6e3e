// A signal, or a full heap, in the middle of a computation that never ends.
import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { SHOP } from "../output/results.js";
import { CLI, podfall, scratchFolder } from "../support/cli.js";
import { repositoryOf } from "../support/git.js";

const isWindows = process.platform === "win32";
const FILES = {
  "s.pf": SHOP,
  "events.txt":
    "LAST SEEN   TYPE      REASON      OBJECT      MESSAGE\n9m          Normal    Scheduled   pod/cache   Successfully assigned default/cache to n1\n",
  "stuck.mjs": "export default () => { process.kill(process.pid, process.env.SIGNAL); for (;;); };",
  "greedy.mjs": "export default () => { for (const all = []; ; ) all.push(new Array(1e5).fill(0.5)); };",
};
const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=100" };

test.skipIf(isWindows).each([
  ["run s.pf", "SIGINT"],
  ["compare s.pf --with events.txt", "SIGTERM"],
  ["explain s.pf --pod cache", "SIGINT"],
  ["test s.pf", "SIGHUP"],
  ["sweep s.pf --jobs 1", "SIGTERM"],
  ["duel", "SIGTERM"],
])("%s is ended by %s, and leaves nothing", (line, signal) => {
  const cwd = scratchFolder(FILES);
  const args = [...line.split(" "), "--eviction-order", "./stuck.mjs"];
  expect(podfall(args, { cwd, env: { SIGNAL: signal } })).toMatchObject({ signal });
  expect(readdirSync(cwd).sort()).toEqual(Object.keys(FILES).sort());
});

test.skipIf(isWindows)("a diff that is ended while git copies its base leaves no copy", async () => {
  const temporary = scratchFolder();
  const cwd = scratchFolder({
    ...FILES,
    ".gitattributes": "s.pf filter=stop",
    "pid.cjs": "process.env.PID = process.pid;",
  });
  const git = repositoryOf(cwd);
  // git outlives the command, and writes s.pf after that.
  git("config", "filter.stop.smudge", "kill $PID; sleep 1; cat; touch .git/copied");
  const env = { TMPDIR: temporary, NODE_OPTIONS: "-r ./pid.cjs" };
  expect(podfall(["diff", "s.pf", "--base-ref", "HEAD"], { cwd, env })).toMatchObject({ signal: "SIGTERM" });
  await expect.poll(() => readdirSync(join(cwd, ".git")), { timeout: 30_000 }).toContain("copied");
  await expect.poll(() => readdirSync(temporary), { timeout: 30_000 }).toEqual([]);
});

const AS_FIRST_PROCESS = ["--user", "--map-root-user", "--pid", "--fork", "--kill-child"];

test.skipIf(spawnSync("unshare", [...AS_FIRST_PROCESS, "true"]).status !== 0)(
  "a container's first process is ended too",
  () => {
    const cwd = scratchFolder({
      ...FILES,
      "first.mjs": 'export default () => { process.kill(1, "SIGTERM"); for (;;); };',
    });
    const args = [...AS_FIRST_PROCESS, process.execPath, CLI, "run", "s.pf", "--eviction-order", "./first.mjs"];
    expect(spawnSync("unshare", args, { cwd, timeout: 60_000, killSignal: "SIGKILL" }).status).toBe(143);
  },
);

test.each([
  "run s.pf --eviction-order ./greedy.mjs",
  "test s.pf --eviction-order ./greedy.mjs",
  "sweep s.pf --jobs 1 --eviction-order ./greedy.mjs",
  "run big.pf",
])("%s says that memory ran out", (line) => {
  const cwd = scratchFolder(FILES);
  writeFileSync(join(cwd, "big.pf"), "node n { capacity cpu=1, memory=1Gi }; deployment a { replicas 150000 }");
  const { status, stdout, stderr } = podfall([...line.split(" "), "--json"], { cwd, env: SMALL_HEAP });
  expect([status, JSON.parse(stdout).diagnostics[0].code]).toEqual([2, "out-of-memory"]);
  expect(stderr).toMatch(/^error out-of-memory: .*\n.*--max-old-space-size=256.*\n+$/);
  expect(readdirSync(cwd)).not.toContain("out");
});
