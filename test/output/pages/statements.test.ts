// What pages say, held against the tables beside them.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ClusterRecorder, mergingNote } from "../../../src/output/pages/history/cluster-recorder.js";
import { EventRecorder } from "../../../src/output/pages/history/event-recorder.js";
import { unpacked } from "../../../src/output/pages/packing.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { pageOf, rowsOf } from "../results.js";

function resultsOf(command: string, scenario: string, ...flags: string[]) {
  const cwd = scratchFolder({ "s.pf": scenario });
  const { stdout, stderr, status } = podfall([command, "s.pf", ...flags, "--out", "o"], { cwd });
  expect(status, stderr).toBeLessThan(2);
  return {
    stdout,
    page: (folder = "") => pageOf(join(cwd, "o", folder, "report.html")),
    rows: (name: string) => rowsOf(join(cwd, "o", `${name}.csv`)),
  };
}

const sum = (rows, read) => rows.reduce((total, row) => total + Number(read(row)), 0);
const figureIn = (text: string, pattern: RegExp) => Number(pattern.exec(text)?.[1].replaceAll(",", "") ?? 0);

const SHOP = `
  scenario "Shop" { duration 2m; currency EUR }
  param workers = 2
  param asked = 600Mi
  node worker { count workers; capacity cpu=4, memory=4Gi; cost 30 }
  deployment api { replicas 6; requests memory=asked; usage cpu=100m, memory=100Mi }
  expect ready(api) == 6`;

test("each headline figure of generated runs is that of their tables", () => {
  const setting = fc.record({
    nodes: fc.integer({ min: 2, max: 4 }),
    replicas: fc.integer({ min: 2, max: 5 }),
    leak: fc.integer({ min: 50, max: 400 }),
    limit: fc.constantFrom("512Mi", "8Gi"),
    fails: fc.boolean(),
  });
  const cases = fc.sample(setting, { seed: 1, numRuns: 12 }).map(
    ({ nodes, replicas, leak, limit, fails }, at) => `case "c${at}" {
      node worker { count ${nodes}; capacity cpu=2, memory=2Gi; cost 1.7 }
      deployment api {
        replicas ${replicas}; traffic 100; requests memory=200Mi; limits memory=${limit}
        usage cpu=10m, memory=leak(${leak}Mi, per: 1m)
      }
      ${fails ? "at 4m fail node worker-1" : ""}
    }`,
  );
  const { page, rows } = resultsOf("run", `scenario "Drawn" { duration 15m; currency EUR }\n${cases.join("\n")}`);
  const seen = new Set();
  for (const at of cases.keys()) {
    const tiles = page(`c${at}`).text.split(" Evictions ")[1].split("Memory by node")[0];
    const [events, workloads, pods, costs] = ["events", "workloads", "pods", "costs"].map((it) => rows(`c${at}/${it}`));
    const count = (name: string) => events.filter(({ event }) => event === name).length;
    const stated = {
      evictions: figureIn(tiles, /^([\d,]+)/),
      kills: figureIn(tiles, /OOM kills ([\d,]+)/),
      restarts: figureIn(tiles, /Restarts ([\d,]+)/),
      lost: figureIn(tiles, /Pods lost with their node ([\d,]+)/),
      availability: figureIn(tiles, /Worst availability .*?([\d.]+)%/),
      cost: figureIn(tiles, /Cost ([\d.,]+) EUR/),
    };
    const served = sum(workloads, (row) => row.served * row.interval_s);
    expect(stated).toEqual({
      evictions: count("Evicted"),
      kills: count("OOMKilled"),
      restarts: sum(pods, (row) => row.restarts),
      lost: count("Lost"),
      availability: expect.closeTo((100 * served) / sum(workloads, (row) => row.traffic * row.interval_s), 1),
      cost: expect.closeTo(
        sum(costs, (row) => row.cost),
        1.9,
      ),
    });
    expect(page().text).toMatch(
      new RegExp(` c${at} none [^%]*? ${stated.evictions} ${stated.kills} ${stated.restarts} `),
    );
    for (const [name, value] of Object.entries(stated)) if (value > 0) seen.add(name);
  }
  expect(seen.size).toBe(6);
});

test.each(fc.sample(fc.integer({ min: 900, max: 1400 }), { seed: 1, numRuns: 2 }))(
  "a sweep's headline counts all rows, and its table holds the row that it names (%iMi)",
  (least) => {
    const vary = ["--vary", "workers=5,4,3", "--vary", `asked=${least}Mi..${least + 139}Mi:1Mi`];
    const cases = `${SHOP}\ncase "calm" { }\ncase "more" { pod big { requests memory=3Gi; usage memory=1Mi } }`;
    const { page, rows } = resultsOf("sweep", cases, ...vary, "--seeds", "1", "--jobs", "1");
    const all = rows("sweep");
    const passing = all.filter((row, at) => at % 2 === 0 && row.pass_rate === "1" && all[at + 1].pass_rate === "1");
    const cheapest = passing.reduce((best, row) => (+row.cost_p50 < +best.cost_p50 ? row : best));
    const request = `${cheapest.asked / 2 ** 20}Mi`;
    const { text } = page();
    expect(text).toContain(`${passing.length} of 420 combinations kept every expectation`);
    expect(text).toContain("840 runs of 2m simulated");
    expect(text).toContain(
      `workers = ${cheapest.workers}, asked = ${request}, at a median cost of ${cheapest.cost_p50}.00`,
    );
    expect(text).toContain(`${cheapest.workers} ${request} more ✓ 1 of 1 the cheapest that passed`);
    expect(text).toMatch(/This page holds 50[02] of 840 rows/);
  },
);

test("a sweep that checks nothing shows no pass", () => {
  const { page, stdout } = resultsOf("sweep", SHOP.replace(/expect.*/, ""), "--vary", "workers=1..2", "--seeds", "2");
  expect(page().text).toContain("The scenario has no expectations");
  expect(`${page().text} ${stdout}`).not.toMatch(/passed|Pass rate|interval/);
});

test("a sizing states its settings, and sets apart the values that it stopped early", () => {
  const flags = ["--min", "workers=1..4", "--seeds", "8", "--set", "asked=2Gi", "--duration", "3m", "--jobs", "1"];
  const { text, data } = resultsOf(
    "size",
    SHOP.replace("replicas 6", "replicas 3").replace("== 6", "== 3"),
    ...flags,
  ).page();
  expect(text).toContain(
    "Command podfall size s.pf --min workers=1..4 --seeds 8 --set asked=2Gi --duration 3m Files s.pf",
  );
  expect(text).toContain("asked = 2Gi; seeds 1 to 8 Length 3m simulated");
  expect(text).toContain("What failed at workers=2 ready(api) == 3 in 8 of 8 runs; seed 1 found 2");
  expect(data.groups[0].charts[0].series.slice(0, 2)).toMatchObject([
    { shape: "dots", x: [2, 3, 4] },
    { shape: "rings", x: [1] },
  ]);
});

test("a sizing says that one seed shows little and, without an answer, what came closest", () => {
  expect(resultsOf("size", SHOP, "--min", "workers=1..3", "--seeds", "1").page().text).toContain(
    "One run shows little",
  );
  const { text } = resultsOf("size", SHOP, "--min", "workers=1..2", "--seeds", "1", "--set", "asked=3Gi").page();
  expect(text).toMatch(
    /The closest: workers=\d ready\(api\) == 6 found \d at 2m To see one such run: podfall run s.pf/,
  );
});

test("a comparison counts what it could not check apart, and draws no memory of a dead container", () => {
  const file = (name: string) => resolve("test/recordings/node/limit-crash-loop", name);
  const cwd = scratchFolder();
  const real = ["--with", file("events.json"), file("pods.json"), "--usage", file("usage.csv")];
  podfall(["compare", file("scenario.pf"), ...real, "--tolerance", "2m", "--out", "o"], { cwd });
  const { text, data } = pageOf(join(cwd, "o/report.html"));
  expect(text).toContain("Real deaths 1 Simulated deaths 7 Matched 1 Differ 0 Not checked 6");
  expect(text.match(/\? unrecorded OOMKilled hungry not recorded/g)).toHaveLength(6);
  expect(text).toMatch(/Files \S+events.json, \S+pods.json, \S+scenario.pf and \S+usage.csv Settings tolerance 2m/);
  const { x, y } = data.groups[1].charts[0].series[0];
  const joined = x.slice(1).flatMap((to, at) => (y[at] === null || y[at + 1] === null ? [] : to - x[at]));
  expect(y).toContain(null);
  expect(Math.max(...joined)).toBeLessThan(3);
  expect(podfall(["compare", file("scenario.pf"), ...real, "--duration", "2m"], { cwd }).status).toBe(1);
});

test("names stay whole, a pod that never ran did not merely wait, and the failing case comes first", () => {
  const calm = Array.from({ length: 9 }, (_, at) => `case "calm ${at}" { }`).join("\n");
  const { page } = resultsOf(
    "run",
    `scenario "Names" { duration 5m }
    node n { capacity cpu=1, memory=1Gi }
    ${calm}
    case "last" {
      pod "a/b" { restartPolicy Never; limits memory=8Mi; usage memory=16Mi }
      namespace shop { pod "c/d" { requests memory=9Gi } }
      pod gone { requests memory=9Gi }
      at 1m delete gone
      expect oomKills() == 0
    }`,
  );
  for (const text of [page().text, page("last").text]) {
    expect(text).toMatch(/a\/b was OOM-killed; (c\/d and gone|gone and c\/d) never ran/);
    expect(text).not.toContain("Waited");
  }
  expect(page().text).toMatch(/✕ Failed in "last".* last ✕ 0 of 1 held .* calm 0 none/);
  expect(page().text).toContain("8 of 10 cases are drawn");
  expect(page().data.groups[0].charts[0].series[0].label).toBe("last");
});

test("a death in the warm-up is told, and a failure comes before what did not happen", () => {
  const node = 'scenario "S" { duration 10m; warmup 10m }\nnode n { capacity cpu=2, memory=4Gi }';
  const early = "pod early { limits memory=100Mi; restartPolicy Never; usage memory=ramp(0, 200Mi, over: 5m) }";
  const { text } = resultsOf("run", `${node}\n${early}`).page();
  expect(text).toMatch(/early was OOM-killed\..*early OOM-killed on n, in the warm-up/);
  expect(text).not.toMatch(/No pod was|✓/);
  const failing = resultsOf("run", `${node}\ndeployment web { usage memory=1Mi }\nexpect ready(web) == 3`).page();
  expect(failing.text).toMatch(/seed 1 ✕ Failed: ready\(web\) == 3.*No pod was evicted/);
  expect(failing.text).toContain("Downtime is the time with no replica serving.");
});

test("every workload that is Pending or keeps crashing is named, with a plain reason", () => {
  const pods = Array.from({ length: 5 }, (_, at) => `pod big-${at} { requests memory=9Gi }`);
  const { text } = resultsOf(
    "run",
    `scenario "S" { duration 10m }
    node n { capacity cpu=2, memory=4Gi }
    ${pods.join("\n")}
    pod picky { nodeSelector disk=ssd }
    deployment crash { runs 10s; exitCode 1 }
    expect pending() == 0`,
  ).page();
  for (const at of pods.keys())
    expect(text).toContain(
      `big-${at} found no node The only node has too little unrequested memory. The pod requests 9Gi of memory, and no node has more than 3.9Gi left.`,
    );
  expect(text).toContain("picky found no node The only node is ruled out by the pod's node selector or affinity.");
  expect(text).toMatch(/crash\S* went into a crash loop/);
  expect(text).not.toContain("nodes are available");
});

test("a comparison from events alone has the terminal's differences, a name for each victim, and round times", () => {
  const file = (name: string) => resolve("test/recordings/node/oom-global-s11", name);
  const cwd = scratchFolder({ "s.pf": `${readFileSync(file("scenario.pf"), "utf8")}\npatch p5 { usage memory=1Mi }` });
  const { stdout } = podfall(["compare", "s.pf", "--with", file("events.json"), "--tolerance", "1s", "--out", "o"], {
    cwd,
  });
  const { text } = pageOf(join(cwd, "o/report.html"));
  const differences = /Differences\n(.*?)\n\n/s.exec(stdout)[1].replace(/\s+/g, " ").trim();
  expect(text).toContain(`Differences ${differences}`);
  expect(text).toContain("a process on a node");
  expect(text).not.toMatch(/\d\.\d{3}s/);
});

test("a page gives an interval as the terminal does, and links to just the files that are beside it", () => {
  const cwd = scratchFolder({ "s.pf": `${SHOP}\ncase a { }\ncase b { }` });
  const { stdout } = podfall(["size", "s.pf", "--min", "workers=1..2", "--seeds", "7", "--jobs", "1", "--xlsx"], {
    cwd,
  });
  const [interval] = /[\d.]+% to 100%/.exec(stdout);
  expect(pageOf(join(cwd, "out/s-size/report.html")).text).toContain(`✓ 7 of 7 ${interval}`);
  podfall(["run", "s.pf", "--tables", "nodes,deaths", "--xlsx"], { cwd });
  for (const folder of ["out/s-size", "out/s", "out/s/a"].map((name) => join(cwd, name))) {
    const [links] = /id="tables">.*?<\/dl>/.exec(readFileSync(join(folder, "report.html"), "utf8"));
    const files = readdirSync(folder).filter((name) => /^\w+\.(csv|json|xlsx)$/.test(name));
    expect(Array.from(links.matchAll(/href="(.*?)"/g), ([, name]) => name)).toEqual(files.sort());
    expect(files).toContain("results.xlsx");
  }
});

test("the cluster's curve shows a workload that serves nothing, and says when samples are merged", () => {
  const cluster = new ClusterRecorder();
  const counts = { desired: 1, ready: 1, readyMin: 1, pending: 0 };
  for (let at = 0; at < 4000; at++)
    for (const served of [at === 777 ? 0 : 10, 10])
      cluster.addWorkload({ ...counts, timeMs: at * 60_000, traffic: 10, served });
  expect(Math.min(...unpacked(cluster.curveOf("leastServed").y, 1))).toBe(0);
  expect(mergingNote([cluster.mergedSeconds(60)])).toContain("the worst of up to 2m before it");
  expect(mergingNote([new ClusterRecorder().mergedSeconds(60)])).toBeUndefined();
});

test("start-up rows do not crowd out those of a workload that had deaths", () => {
  const recorder = new EventRecorder();
  const event = (name: string, workload: string) => {
    const subject = { namespace: "default", workload, pod: `${workload}-1`, container: "", node: "n" };
    return { ...subject, timeSeconds: 0, event: name, reason: "", message: "" };
  };
  for (let at = 0; at < 5000; at++) recorder.addEvent(event("Started", `calm-${at % 50}`));
  for (let at = 0; at < 100; at++) {
    recorder.addDisruption({ kind: "evicted", event: event("Evicted", "leak"), groupKey: "", why: () => "" });
    for (const name of ["Evicted", "Started"]) recorder.addEvent(event(name, "leak"));
  }
  expect(recorder.events(20_000).filter(([, , , [, workload]]) => workload === "leak")).toHaveLength(200);
});
