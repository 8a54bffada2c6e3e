// What pages say, held against the tables beside them.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import fc from "fast-check";
import readExcelFile from "read-excel-file/node";
import { expect, test } from "vitest";
import { ClusterRecorder, mergingNote } from "../../../src/output/pages/history/cluster-recorder.js";
import { EventRecorder } from "../../../src/output/pages/history/event-recorder.js";
import { unpacked } from "../../../src/output/pages/packing.js";
import { studyCharts } from "../../../src/output/pages/study-charts.js";
import { studyFacts } from "../../../src/output/pages/study-facts.js";
import { SweepSummary } from "../../../src/studies/sweep/sweep-summary.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { pageOf, rowsOf } from "../results.js";

function resultsOf(command: string, scenario: string, ...flags: string[]) {
  const cwd = scratchFolder({ "s.pf": scenario });
  const { stdout, stderr, status } = podfall([command, "s.pf", ...flags, "--out", "o"], { cwd });
  expect(status, stderr).toBeLessThan(2);
  return {
    stdout,
    page: (folder = "") => pageOf(join(cwd, "o", folder, "report.html")),
    /** The second cell of each row, by the first. */
    firstSheet: async (folder = "") => {
      const [{ data }] = await readExcelFile(readFileSync(join(cwd, "o", folder, "results.xlsx")));
      return Object.fromEntries(data);
    },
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

test("each headline figure of generated runs is that of their tables, on pages, terminal and workbooks", async () => {
  const setting = fc.record({
    nodes: fc.integer({ min: 2, max: 4 }),
    replicas: fc.integer({ min: 2, max: 5 }),
    leak: fc.integer({ min: 50, max: 400 }),
    limit: fc.constantFrom("512Mi", "8Gi"),
    fails: fc.boolean(),
    urgent: fc.boolean(),
    refused: fc.integer({ min: 0, max: 2 }),
  });
  const cases = fc.sample(setting, { seed: 1, numRuns: 12 }).map(
    ({ nodes, replicas, leak, limit, fails, urgent, refused }, at) => `case "c${at}" {
      node worker { count ${nodes}; capacity cpu=2, memory=2Gi; cost 1.7 }
      deployment api {
        replicas ${replicas}; traffic 100; requests memory=200Mi; limits memory=${limit}
        usage cpu=10m, memory=leak(${leak}Mi, per: 1m)
      }
      ${fails ? "at 4m fail node worker-1" : ""}
      deployment urgent { replicas 0; priority 10; requests memory=1900Mi; usage cpu=1m, memory=1Mi }
      ${urgent ? `at 1m scale urgent to ${nodes - 1}` : ""}
      namespace tight { quota pods=0; ${["pod a { }", "pod b { }"].slice(0, refused).join("; ")} }
    }`,
  );
  const scenario = `scenario "Drawn" { duration 15m; currency EUR }\n${cases.join("\n")}`;
  const { page, rows, stdout, firstSheet } = resultsOf("run", scenario, "--xlsx");
  const options = await firstSheet();
  const seen = new Set();
  for (const at of cases.keys()) {
    const tiles = page(`c${at}`).text.split(" Evictions ")[1].split("Memory by node")[0];
    const [events, workloads, pods, costs] = ["events", "workloads", "pods", "costs"].map((it) => rows(`c${at}/${it}`));
    const count = (name: string) => events.filter(({ event }) => event === name).length;
    const stated = {
      evictions: figureIn(tiles, /^([\d,]+)/),
      kills: figureIn(tiles, /OOM kills ([\d,]+)/),
      restarts: figureIn(tiles, /Restarts ([\d,]+)/),
      preemptions: figureIn(tiles, /Preemptions ([\d,]+)/),
      refusals: figureIn(tiles, /Refusals ([\d,]+)/),
      lost: figureIn(tiles, /Pods lost with their node ([\d,]+)/),
      availability: figureIn(tiles, /Worst availability .*?([\d.]+)%/),
      cost: figureIn(tiles, /Cost ([\d.,]+) EUR/),
    };
    const served = sum(workloads, (row) => row.served * row.interval_s);
    expect(stated).toEqual({
      evictions: count("Evicted"),
      kills: count("OOMKilled"),
      restarts: sum(pods, (row) => row.restarts),
      preemptions: count("Preempted"),
      refusals: count("Rejected"),
      lost: count("Lost"),
      availability: expect.closeTo((100 * served) / sum(workloads, (row) => row.traffic * row.interval_s), 1),
      cost: expect.closeTo(
        sum(costs, (row) => row.cost),
        1.9,
      ),
    });
    const { evictions, kills, restarts, preemptions, lost, refusals, availability, cost } = stated;
    const figures = `${[evictions, kills, restarts, preemptions, lost, refusals, availability].join(" ")}% [^%]*?${cost.toFixed(2)} EUR`;
    expect(page().text).toMatch(new RegExp(` c${at} none [^%]*? ${figures}`));
    expect(stdout.replace(/ +/g, " ")).toMatch(new RegExp(`^c${at} ${figures}`, "m"));
    expect(options[`c${at}`]).toBe(cost);
    expect(await firstSheet(`c${at}`)).toMatchObject({
      Evictions: evictions,
      "OOM kills": kills,
      Restarts: restarts,
      Preemptions: preemptions,
      Refusals: refusals,
      "Pods lost with their node": lost,
      "Cost (EUR)": cost,
    });
    for (const [name, value] of Object.entries(stated)) if (value > 0) seen.add(name);
  }
  expect(seen.size).toBe(8);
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

const DRAWN_SHOPS = fc.sample(
  fc.record({ replicas: fc.integer({ min: 5, max: 9 }), mib: fc.integer({ min: 900, max: 1300 }) }),
  { seed: 2, numRuns: 3 },
);

test.each(DRAWN_SHOPS)("a sizing's headline is that of runs.csv, in every view (%j)", async ({ replicas, mib }) => {
  const scenario = `
    scenario "Drawn" { duration 5m; currency EUR }
    param workers = 2
    param appetite = normal(${mib}Mi, 300Mi)
    node worker { count workers; capacity cpu=4, memory=4Gi; cost 12 }
    deployment api {
      replicas ${replicas}; traffic 100; requests memory=400Mi
      usage cpu=1m * load, memory=ramp(100Mi, appetite, over: 3m)
    }
    expect evictions() == 0 and oomKills() == 0`;
  const flags = ["--min", "workers=1..6", "--seeds", "9", "--pass", "75%", "--jobs", "1", "--xlsx"];
  const { page, rows, stdout, firstSheet } = resultsOf("size", scenario, ...flags);
  const runsOf = (workers: number) => rows("runs").filter((row) => +row.workers === workers);
  const passesOf = (workers: number) => sum(runsOf(workers), (row) => row.passed);
  const answer = [1, 2, 3, 4, 5, 6].find((workers) => passesOf(workers) >= 0.75 * 9);
  const cost = runsOf(answer).toSorted((a, b) => +a.cost - +b.cost)[4].cost;
  const near = [answer - 1, answer, answer + 1].flatMap(runsOf).map((row) => 100 * +row.availability_min);
  const sheet = await firstSheet();
  for (const text of [page().text, stdout, Object.keys(sheet).join(" ")]) {
    expect(text).toContain(
      `workers = ${answer} is the least that keeps every expectation in ${passesOf(answer)} of 9 seeds.`,
    );
    expect(text).toContain(`Its median cost is ${Number(cost).toFixed(2)} EUR.`);
  }
  expect(sheet[`workers = ${answer}`]).toBeCloseTo(+cost, 2);
  expect(page().text).toContain(`${rows("runs").length} runs of 5m`);
  const [sentence, lowest] = /The lowest availability around the answer, ([\d.]+)%.*/.exec(stdout);
  expect(+lowest).toBeCloseTo(Math.min(...near), 1.7);
  expect(page().text).toContain(sentence);
});

test("a sweep's charts hold the row that its headline names, however many come before it", () => {
  const resultAt = (workers: number) => ({
    point: { values: [workers], texts: [`${workers}`] },
    ...{ runs: 1, passes: 1, passRate: 1, passRateLow: 0.2, passRateHigh: 1, failures: [] },
  });
  const design = {
    ...{ title: "S", currency: "", seeds: 1, firstSeed: 1, cases: [undefined], assumptions: [] },
    varied: [{ name: "workers", unit: "number", values: "1..9" }],
    invocation: { files: ["s.pf"], set: {} },
  };
  const summary = Object.assign(new SweepSummary(1, 2, () => {}), {
    points: [1, 2].map(resultAt),
    cheapest: [resultAt(9)],
  });
  const [{ charts }] = studyCharts(studyFacts(design, "podfall", summary));
  expect(charts[0].series[0].x).toEqual([1, 2, 9]);
});

test("shipped prices are never labelled with the scenario's own currency", () => {
  const flags = ["--min", "workers=1..2", "--seeds", "1", "--jobs", "1", "--machines", "m6i.xlarge,c6i.xlarge"];
  const sizing = resultsOf("size", SHOP, ...flags);
  const run = resultsOf("run", `${SHOP}\npatch node worker { machine "m6i.xlarge" }`);
  for (const text of [sizing.stdout, sizing.page().text, run.page().text]) {
    expect(text).toMatch(/\d USD/);
    expect(text).not.toContain("EUR");
  }
  expect(resultsOf("run", `${SHOP}\nnode other { machine "m6i.xlarge" }`).page().text).toMatch(/Cost [\d.]+ EUR\+USD/);
});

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

test.each([
  [
    "patch api { nodeSelector disk=ssd }; node m { capacity cpu=1, memory=1Gi; labels disk=ssd }; at 1m fail node m",
    " is down",
  ],
  ["patch api { usage memory=ramp(0, 5Gi, over: 2m) }", "The only node is under memory pressure."],
  [
    'patch node n { taints "team=data:NoSchedule" }',
    "The only node has the taint team that the pod does not tolerate.",
  ],
])("a taint that keeps a pod Pending is told by what it stands for: %s", (statement, reason) => {
  const { page, stdout } = resultsOf(
    "run",
    `scenario "S" { duration 9m }
    node n { capacity cpu=2, memory=4Gi }
    deployment api { usage memory=1Mi }
    ${statement}`,
  );
  for (const text of [page().text, stdout]) expect(text).toContain(reason);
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
  recorder.addEvent(event("Started", "leak"));
  for (let at = 0; at < 100; at++) {
    recorder.addDisruption({ kind: "evicted", event: event("Evicted", "leak"), groupKey: "", why: () => "" });
    for (const name of ["Evicted", "Started"]) recorder.addEvent(event(name, "leak"));
  }
  expect(recorder.events(20_000).filter(([, , , [, workload]]) => workload === "leak")).toHaveLength(201);
});
