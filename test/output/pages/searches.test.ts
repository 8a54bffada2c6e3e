// The pages of the searches, held against their own rows, their JSON, and the tables of the runs that they name.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { unpacked } from "../../../src/output/pages/packing.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { pageOf, rowsOf } from "../results.js";

const SETTINGS = fc.sample(
  fc.record({
    nodes: fc.integer({ min: 3, max: 5 }),
    replicas: fc.integer({ min: 2, max: 3 }),
    traffic: fc.integer({ min: 50, max: 200 }),
    mib: fc.integer({ min: 100, max: 900 }),
  }),
  { seed: 3, numRuns: 2 },
);

const scenarioOf = ({ nodes, replicas, traffic, mib }) => `
  scenario "Drawn" { duration 20m; warmup 1m; currency EUR }
  param workers = ${nodes}
  node w { count workers; capacity cpu=2, memory=4Gi; cost 9 }
  namespace shop {
    deployment web { replicas ${replicas}; requests cpu=1200m, memory=2Gi; traffic ${traffic}; needs db; usage cpu=1m * load, memory=${mib}Mi }
    deployment db { requests cpu=500m, memory=1Gi; usage cpu=1m * load, memory=${mib}Mi }
  }
  expect availability(web) >= 99%`;

function search(files: Record<string, string>, line: string) {
  const cwd = scratchFolder(files);
  const { stdout, stderr } = podfall([...line.split(" "), "--json", "--jobs", "1", "--out", "o"], { cwd });
  expect(stdout, stderr).not.toBe("");
  const { text, data } = pageOf(join(cwd, "o/report.html"));
  const chartOf = (title: RegExp) => {
    const { series } = data.groups.flatMap(({ charts }) => charts).find((chart) => title.test(chart.title));
    return series.map(({ x, y }) => unpacked(y, x.length));
  };
  const run = (file: string, seed: number, statements: string[] = []) => {
    const added = statements.flatMap((statement) => ["--add", statement]);
    podfall(["run", file, "--seed", `${seed}`, ...added, "--no-report", "--out", "r"], { cwd });
    const table = (name: string) => rowsOf(join(cwd, `r/${name}.csv`));
    const web = table("workloads").filter(({ workload }) => workload === "web");
    return {
      shares: web.map((row) => expect.closeTo(row.served / row.traffic, 3)),
      percent: (100 * sum(web, (row) => row.served * row.interval_s)) / sum(web, (row) => row.traffic * row.interval_s),
      cost: sum(table("costs"), (row) => row.cost),
      nodes: new Set(table("nodes").map(({ node }) => node)).size,
      kills: table("events").filter(({ event }) => event === "OOMKilled").length,
    };
  };
  const figuresIn = (pattern: RegExp) => pattern.exec(text).slice(1).map(Number);
  return { document: JSON.parse(stdout), text, chartOf, run, figuresIn };
}

const sum = (rows, read) => rows.reduce((total, row) => total + Number(read(row)), 0);

test.each(SETTINGS)("weakest's headline is its worst row, and what a run of that failure gives (%j)", (setting) => {
  const files = { "s.pf": scenarioOf(setting) };
  const { document, text, chartOf, run, figuresIn } = search(files, "weakest s.pf --for web --lasting 8m --budget 20");
  const [stated] = figuresIn(/falls from 100% to ([\d.]+)%/);
  const rows = [.../Worst first(.*?) 1\. /.exec(text)[1].matchAll(/ ([\d.]+)%/g)].map(([, share]) => Number(share));
  expect(rows).toHaveLength(document.failures.length);
  expect(stated).toBe(Math.min(...rows));
  const [{ seed, actions }] = document.failures;
  const again = run("s.pf", seed, actions);
  expect(stated).toBeCloseTo(again.percent, 2);
  expect(chartOf(/each failure/)[0][0]).toBeCloseTo(1 - again.percent / 100, 4);
  expect(chartOf(/traffic that shop\/web served/)[0]).toEqual(again.shares);
});

test.each(SETTINGS)("tune's headline is what runs of today and of its changes cost (%j)", (setting) => {
  const { document, text, chartOf, run, figuresIn } = search({ "s.pf": scenarioOf(setting) }, "tune s.pf --seeds 2");
  const { changes, confirmed, containers } = document;
  const [today, proposed] = [[], changes].map((statements) => run("s.pf", confirmed.firstSeed, statements));
  expect(
    figuresIn(/need (\d+) nodes? in place of (\d+), and ([\d.]+) EUR in place of ([\d.]+) EUR, (\d+)% less/),
  ).toEqual([
    proposed.nodes,
    today.nodes,
    expect.closeTo(proposed.cost, 2),
    expect.closeTo(today.cost, 2),
    Math.round(100 * (1 - proposed.cost / today.cost)),
  ]);
  expect(text).toContain(`w nodes ${today.nodes} ${proposed.nodes}`);
  expect(text).toContain(`confirmed on seeds ${confirmed.firstSeed} to ${confirmed.firstSeed + 1}`);
  expect(text).toContain(changes.join(" "));
  const cpu = containers.filter(({ resource }) => resource === "cpu").map(({ request }) => request.proposed * 1000);
  expect(chartOf(/CPU request/)[1].toSorted()).toEqual(cpu.toSorted());
  expect(chartOf(/Ready nodes/).map((counts) => counts.at(-1))).toEqual([today.nodes, proposed.nodes]);
});

test.each(SETTINGS)("diff's figures are the means of runs of both sides (%j)", (setting) => {
  const old = scenarioOf(setting);
  const files = {
    "old.pf": old,
    "new.pf": `${old}\npatch db { limits memory=1Gi; usage memory=leak(200Mi, per: 1m) }`,
  };
  const { text, chartOf, run, figuresIn } = search(files, "diff new.pf --base old.pf --seeds 1");
  const [before, after] = ["old.pf", "new.pf"].map((file) => run(file, 1));
  expect(text).toContain("Worse than the base: pass rate falls from 100% to 0%.");
  expect([before.percent >= 99, after.percent >= 99]).toEqual([true, false]);
  expect(figuresIn(/ deaths (\d+) (\d+) ✕ worse/)).toEqual([before.kills, after.kills]);
  expect(figuresIn(/availability of shop\/web ([\d.]+)% ([\d.]+)%/)).toEqual(
    [before, after].map(({ percent }) => expect.closeTo(percent, 2)),
  );
  expect(chartOf(/deaths/)).toEqual([[before.kills], [after.kills]]);
  expect(chartOf(/traffic that shop\/web served/)).toEqual([before.shares, after.shares]);
});

test.each(["diff s.pf --base s.pf --seeds 1", "weakest s.pf --lasting 1m --budget 4", "tune s.pf --seeds 1"])(
  "the page of %s says what was assumed",
  (line) => {
    const scenario = scenarioOf(SETTINGS[0])
      .replace("cpu=2, memory=4Gi; cost 9", "")
      .replace("capacity ", "machine m6i.large");
    expect(search({ "s.pf": scenario }, line).text).toMatch(/Assumed .*Prices are AWS's list prices/);
  },
);

test("size --machines names the machine whose run costs least", () => {
  const files = { "s.pf": scenarioOf(SETTINGS[0]) };
  const line = "size s.pf --min workers=1..5 --seeds 1 --machines r6i.large,m6i.2xlarge,c6i.xlarge";
  const { document, text, chartOf, run } = search(files, line);
  const costs = document.machines.map(
    ({ machine, value }) => run("s.pf", 1, [`patch node w { machine "${machine}"; count ${value} }`]).cost,
  );
  expect(chartOf(/cost/)[0]).toEqual(costs.map((cost) => expect.closeTo(cost, 4)));
  expect(text).toContain(`${document.machines[costs.indexOf(Math.min(...costs))].machine} is the cheapest of 3`);
});

test("fit's page leads with its worst back-test, and has the terminal's warnings and a patch to copy", () => {
  const known = scenarioOf(SETTINGS[0]).replace(/traffic \d+/, "traffic wave(50, 600, period: 10m)");
  const cwd = scratchFolder({ "s.pf": known.replace("cpu=1m * load", "cpu=1m * load * noise(20%, every: 10s)") });
  podfall(["run", "s.pf", "--no-report", "--tables", "workloads"], { cwd });
  const flags = ["--metrics", "out/s/workloads.csv", "--json", "--out", "o"];
  writeFileSync(join(cwd, "web.pf"), "namespace shop { deployment web { } }");
  const { stdout, stderr } = podfall(["fit", "web.pf", ...flags], { cwd });
  const { workloads } = JSON.parse(stdout);
  const { text, data } = pageOf(join(cwd, "o/report.html"));
  const [stated] = /largest error in a back-test is ([\d.]+)%, for the CPU of shop\/web/.exec(text).slice(1);
  expect(Number(stated)).toBeCloseTo(100 * workloads[0].cpu.backTest.error, -0.01);
  expect(text).toContain("CPU follows load in shop/web. Memory is constant in shop/web.");
  expect(text).toContain(/measured-unmatched\W+(.*db.*)/.exec(stderr)[1]);
  expect(text).toMatch(/patch .*web.* \{ .*usage cpu=/);
  expect(data.groups[0].charts[0].title).toBe("CPU of shop/web");
});
