import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, podfall, scratchFolder } from "../support/cli.js";
import { podObject } from "../support/stories.js";

test("runs again after a mistake is mended, a folder gains a file and an import changes", async () => {
  const cwd = scratchFolder({
    "s.pf": 'import "k8s"; import "node.pf"',
    "k8s/a.json": JSON.stringify(podObject("first")),
  });
  const watcher = spawn(process.execPath, [CLI, "run", "s.pf", "--watch", "--json", "--no-report"], { cwd });
  onTestFinished(() => void watcher.kill());
  let output = "";
  for (const stream of [watcher.stdout, watcher.stderr]) stream.on("data", (chunk) => (output += chunk));
  const shows = (...parts) =>
    expect.poll(() => [...parts, "Watching"].filter((part) => !output.includes(part)), { timeout: 60_000 }).toEqual([]);
  const save = (name, text) => {
    output = "";
    writeFileSync(join(cwd, name), text);
  };
  await shows("Cannot read node.pf");
  save("node.pf", "node n { capacity cpu=1, memory=1Gi }");
  await shows('"first"');
  save("k8s/b.json", JSON.stringify(podObject("second")));
  await shows('"second"');
  save("node.pf", "nod n");
  await shows("unknown-word");
  watcher.kill();
  expect(await once(watcher, "exit")).toEqual([null, "SIGTERM"]);
});

test("refuses standard input", () => {
  const { status, stderr } = podfall(["run", "-", "--watch"], { input: "" });
  expect([status, stderr]).toEqual([2, expect.stringContaining("cannot read standard input a second time")]);
});
