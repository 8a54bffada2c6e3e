import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { load } from "js-yaml";
import Papa from "papaparse";
import { beforeAll, describe, expect, test } from "vitest";
import { podfall, scratchFolder } from "../support/cli.js";

const SHOP = `scenario "Shop" { duration 5m; seed 7 }
param workers = 2
param ask = 400Mi
param appetite = normal(900Mi, 200Mi)
node worker { count workers; capacity cpu=2, memory=2Gi; cost 1.2 }
deployment api { replicas 4; requests memory=ask; usage cpu=50m, memory=ramp(100Mi, appetite, over: 4m) * noise(3%) }
expect evictions() == 0
case "it's calm" { }
case "busy" { pod extra { usage cpu=0, memory=300Mi } }
`;
const SWEEP = ["sweep", "shop.pf", "--vary", "workers=1..3", "--vary", "ask=200Mi,400Mi", "--seeds", "5"];
const RESULTS = ["runs.csv", "sweep.csv", "report.html"];

let cwd: string;
const run = (...args) => podfall(args.flat(), { cwd });
const textOf = (...path) => readFileSync(join(cwd, ...path), "utf8");
const rowsOf = (...path) => Papa.parse(textOf(...path), { header: true, skipEmptyLines: true }).data;
const resultsIn = (folder) => RESULTS.map((name) => textOf(folder, name));

let whole: ReturnType<typeof run>;
beforeAll(() => {
  cwd = scratchFolder({
    "shop.pf": SHOP,
    "other.pf": SHOP.replace("900Mi", "901Mi"),
    "throws.mjs": 'export default () => { throw new Error("no idea"); };',
    "exits.mjs": "export default () => process.exit(0);",
  });
  whole = run(SWEEP, "--jobs", "1", "--out", "whole", "--json");
  for (const share of [1, 2, 3]) run(SWEEP, "--shard", `${share}/3`, "--out", `shares/${share}`);
});

describe("sweep", () => {
  test("runs every combination, case and seed, and exits 0 though some fail", () => {
    const runs = rowsOf("whole", "runs.csv");
    expect([whole.status, runs.length, new Set(runs.map(({ passed }) => passed)).size]).toEqual([0, 60, 2]);
    expect(Object.keys(runs[0]).join()).toBe(
      "workers,ask,appetite,case,seed,passed,failed_expectations,evictions,oom_kills,availability_min,cost,availability_min_workload,cannot_tell,caution_codes",
    );
    expect(runs.slice(0, 6).map(({ seed }) => seed)).toEqual(["7", "8", "9", "10", "11", "7"]);
    // Three nodes for five minutes at 1.2 an hour.
    expect(runs.at(-1)).toMatchObject({ workers: "3", ask: "419430400", case: "busy", cost: "0.3" });
  });

  test("sweep.csv adds up runs.csv", () => {
    const runs = rowsOf("whole", "runs.csv");
    const recount = Array.from({ length: 12 }, (_, row) => runs.slice(row * 5, row * 5 + 5)).map((own) => ({
      workers: own[0].workers,
      pass_rate: `${own.filter(({ passed }) => passed === "1").length / 5}`,
      evictions_worst: `${Math.max(...own.map(({ evictions }) => evictions))}`,
    }));
    expect(rowsOf("whole", "sweep.csv")).toMatchObject(recount);
  });

  test("a row is what podfall run gives for those values and that seed", () => {
    const row = rowsOf("whole", "runs.csv").findLast(({ passed }) => passed === "0");
    const values = ["--set", `workers=${row.workers}`, "--set", `ask=${row.ask}`];
    const { status, stdout } = run("run", "shop.pf", values, "--case", row.case, "--seed", row.seed, "--json");
    const { totals, params } = JSON.parse(stdout);
    expect([status, totals.evictions, params.appetite]).toEqual([1, +row.evictions, expect.closeTo(+row.appetite)]);
  });

  test("the command for a failing seed is quoted, and carries every flag that matters", () => {
    const flags = ["--set", "appetite=2 * 500Mi", "--duration", "6m", "--eviction-order", "qos-first"];
    const { stdout } = run("sweep", "shop.pf", "--vary", "workers=1", "--case", "it's calm", "--seeds", "1", flags);
    expect(stdout).toContain(
      "podfall run shop.pf --set 'appetite=2 * 500Mi' --set workers=1 --duration 6m --eviction-order qos-first --case 'it'\\''s calm' --seed 7",
    );
  });

  test("--jobs never changes a byte", () => {
    expect(run(SWEEP, "--jobs", "3", "--out", "three", "--json").stdout).toBe(whole.stdout);
    expect(resultsIn("three")).toEqual(resultsIn("whole"));
  });

  test("a value that makes the scenario invalid is a failed run, and with nothing random one seed is enough", () => {
    writeFileSync(join(cwd, "plain.pf"), "param cost = 1\nnode n { count cost; capacity cpu=1, memory=1Gi }");
    expect(run("sweep", "plain.pf", "--vary", "cost=1.5,2", "--out", "plain").status).toBe(0);
    expect(rowsOf("plain", "runs.csv")).toMatchObject([
      { "param:cost": "1.5", passed: "0", failed_expectations: expect.stringContaining("whole"), evictions: "" },
      { "param:cost": "2", passed: "1", failed_expectations: "", evictions: "0" },
    ]);
  });

  test.each([
    [["--vary", "wrokers=1..2"], 'Did you mean "workers"'],
    [["--vary", "workers=1", "--set", "workers=2"], "both set and varied"],
    [["--vary", "workers=1..1000000000"], "at most 1 million runs"],
    [["--shard", "0/3"], "counted from 1"],
  ])("%j is refused", (flags, cause) => {
    expect(run("sweep", "shop.pf", flags)).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
  });

  test.each([
    ["./throws.mjs", 2, /no idea.*podfall run shop.pf --set workers=1 .*--seed \d+/s],
    ["./exits.mjs", 2, /worker-crashed.*podfall run shop.pf --set workers=1 .*--seed \d+/s],
  ])("with the order %s it stops, and leaves earlier results whole", (order, status, words) => {
    const before = resultsIn("whole");
    const result = run(SWEEP, "--eviction-order", order, "--jobs", "1", "--out", "whole");
    expect(result).toMatchObject({ status, stderr: expect.stringMatching(words) });
    expect([readdirSync(join(cwd, "whole")).length, resultsIn("whole")]).toEqual([4, before]);
  });
});

describe("merge", () => {
  test("shards never change a byte, in whatever order they are named", () => {
    expect(run("merge", "shares/3", "shares/1", "shares/2", "--out", "merged", "--json").stdout).toBe(whole.stdout);
    expect(resultsIn("merged")).toEqual(resultsIn("whole"));
  });

  test("takes the folder that holds the shares, some of which may have had no runs", () => {
    const tiny = ["sweep", "shop.pf", "--case", "busy", "--seeds", "1"];
    for (const share of [1, 2]) run(tiny, "--shard", `${share}/2`, "--out", `tiny/${share}`);
    expect(JSON.parse(run("merge", "tiny", "--json").stdout).runs).toBe(1);
  });

  const expectRefusal = (folders, cause) => {
    const result = run("merge", folders, "--out", "refused");
    expect(result).toMatchObject({ status: 2, stderr: expect.stringContaining(cause) });
    expect(existsSync(join(cwd, "refused"))).toBe(false);
  };

  test("refuses a missing or repeated share", () => {
    expectRefusal(["shares/1", "shares/3"], "Share 2 of 3 is missing");
    expectRefusal(["shares", "shares/2"], "Share 2 of 3 is given twice");
  });

  test("refuses a share of an edited scenario", () => {
    run(SWEEP.with(1, "other.pf"), "--shard", "3/3", "--out", "foreign");
    expectRefusal(["shares/1", "shares/2", "foreign"], "the scenario");
  });

  const edited = (edit) => (bytes) => gzipSync(edit(gunzipSync(bytes).toString()));
  test.each([
    ["cut short", (bytes) => bytes.subarray(0, -20)],
    ["ends before its last run", edited((text) => text.replace(/.*\n$/, ""))],
    ["share format 2", edited((text) => text.replace('"formatVersion":1', '"formatVersion":2'))],
  ])("refuses a share: %s", (cause, damage) => {
    writeFileSync(join(cwd, "damaged.gz"), damage(readFileSync(join(cwd, "shares/3/share.jsonl.gz"))));
    expectRefusal(["shares/1", "shares/2", "damaged.gz"], cause);
  });
});

test("--print-job prints an Indexed Job with the image, the claim and the sweep's own words", () => {
  const { stdout } = run(SWEEP, "--print-job", "16", "--image", "example.com/p:1", "--claim", "c", "--out", "$(x)");
  const { kind, spec } = load(stdout);
  const { containers, volumes } = spec.template.spec;
  expect([kind, spec.completionMode, spec.completions]).toEqual(["Job", "Indexed", 16]);
  expect([containers[0].image, volumes[0].persistentVolumeClaim.claimName]).toEqual(["example.com/p:1", "c"]);
  expect(containers[0].args.join(" ")).toBe(
    "$$(x) shop.pf --vary workers=1..3 --vary ask=200Mi,400Mi --seed 7 --seeds 5 --jobs 1",
  );
});
