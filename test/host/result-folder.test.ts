import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { writeResults } from "../../src/host/result-folder.js";
import { contentsOf, SHOP } from "../output/results.js";
import { CLI, DIST, podfall, scratchFolder } from "../support/cli.js";

const RUN = [CLI, "run", "s.pf", "--out", "out"];
const ENDLESS = ["--duration", "3000d", "--every", "10s"];
const NOBODY = 65534;
const isWindows = process.platform === "win32";

let seeded: string;
let before: Record<string, string>;
beforeAll(() => {
  seeded = scratchFolder({ "s.pf": SHOP });
  podfall(RUN.slice(1), { cwd: seeded });
  writeFileSync(join(seeded, "out/notes.txt"), "mine");
  before = contentsOf(join(seeded, "out"));
  expect(Object.keys(before)).toContain("report.html");
});

function withEarlierResults() {
  const cwd = scratchFolder();
  cpSync(seeded, cwd, { recursive: true });
  return { cwd, out: join(cwd, "out") };
}

// A limit on file size fails a write as a full disk does, and binds root too.
test.skipIf(isWindows).each([[ENDLESS], [["--tables", "none"]]])("a disk that fills up ends cleanly: %j", (flags) => {
  const { cwd, out } = withEarlierResults();
  const limited = ["-c", 'ulimit -f 40 && exec "$@"', "sh", process.execPath, ...RUN, ...flags];
  const { status, stderr } = spawnSync("sh", limited, { cwd, encoding: "utf8" });
  expect([status, stderr.split("\n")[0]]).toEqual([2, "error cannot-write: Cannot write to out: file too large."]);
  expect(contentsOf(out)).toEqual(before);
});

test.skipIf(isWindows)("an unwritable folder ends cleanly", () => {
  const { cwd, out } = withEarlierResults();
  // Permissions do not bind root, so root drops to another user once the command is loaded.
  cpSync(DIST, join(cwd, "dist"), { recursive: true });
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  writeFileSync(join(cwd, "drop.cjs"), `if (process.getuid() === 0) process.setuid(${NOBODY});`);
  chmodSync(cwd, 0o755);
  chmodSync(out, 0o555);
  const { status, stderr } = spawnSync(process.execPath, ["-r", "./drop.cjs", "dist/cli.js", ...RUN.slice(1)], {
    cwd,
    encoding: "utf8",
  });
  chmodSync(out, 0o755);
  expect([status, stderr.split("\n")[0]]).toEqual([2, "error cannot-write: Cannot write to out: permission denied."]);
  expect(contentsOf(out)).toEqual(before);
});

/** Runs the command, with a signal sent at the first call of this function of `node:fs`. */
function runUntil(cwd, name, signal, flags = []) {
  const preload = `const fs = require("node:fs"), real = fs.${name};
    fs.${name} = (...args) => (process.kill(process.pid, "${signal}"), real(...args));`;
  writeFileSync(join(cwd, "signal.cjs"), preload);
  expect(podfall([...RUN.slice(1), ...flags], { cwd, env: { NODE_OPTIONS: "-r ./signal.cjs" } }).signal).toBe(signal);
}

test.skipIf(isWindows).each(["SIGINT", "SIGTERM", "SIGKILL"])(
  "%s while tables are written leaves no trace",
  (signal) => {
    const { cwd, out } = withEarlierResults();
    runUntil(cwd, "writeFileSync", signal, ENDLESS);
    expect(contentsOf(out)).toEqual(before);
  },
);

test.skipIf(isWindows)("a signal waits until all the files have moved in", () => {
  const { cwd, out } = withEarlierResults();
  rmSync(join(out, "nodes.csv"));
  runUntil(cwd, "renameSync", "SIGTERM");
  expect(contentsOf(out)).toEqual(before);
});

test.skipIf(isWindows)(
  "what a run that is killed at its very end leaves is hidden, and the next run removes it",
  () => {
    const { cwd, out } = withEarlierResults();
    runUntil(cwd, "renameSync", "SIGKILL");
    expect(contentsOf(out)).toMatchObject(before);
    expect(contentsOf(out)).not.toEqual(before);
    podfall(RUN.slice(1), { cwd });
    expect(contentsOf(out)).toEqual(before);
  },
);

test("a closed pipe is no failure, and the results are written", async () => {
  const cwd = scratchFolder({ "s.pf": SHOP });
  const child = spawn(process.execPath, RUN, { cwd });
  child.stdout.destroy();
  const errors = child.stderr.toArray();
  expect([await once(child, "close"), await errors]).toEqual([[0, null], []]);
  expect({ ...contentsOf(join(cwd, "out")), "notes.txt": "mine" }).toEqual(before);
});

test("a user's file with the name of a result is not replaced", () => {
  const { cwd, out } = withEarlierResults();
  writeFileSync(join(out, "nodes.csv"), "name,price\n");
  const { status, stderr } = podfall([...RUN.slice(1), "--seed", "9"], { cwd });
  expect(status).toBe(2);
  expect(stderr).toContain("nodes.csv is in the way");
  expect(contentsOf(out)).toEqual({ ...before, "nodes.csv": "name,price\n" });
});

test("a move that fails half way is undone", async () => {
  const { out } = withEarlierResults();
  const writing = writeResults(out, (folder) => {
    folder.write("summary.json", "new");
    folder.write("case/summary.json", "new");
    writeFileSync(join(out, "case"), "a file where a folder must go");
  });
  await expect(writing).rejects.toThrow("cannot-write");
  expect(contentsOf(out)).toEqual({ ...before, case: "a file where a folder must go" });
});

test("a failed first run leaves no empty folders", async () => {
  const cwd = scratchFolder();
  await expect(writeResults(join(cwd, "a/b"), () => Promise.reject(new Error("stop")))).rejects.toThrow("stop");
  expect(existsSync(join(cwd, "a"))).toBe(false);
});
