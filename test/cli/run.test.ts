import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { contentsOf, rowsOf, SHOP } from "../output/results.js";
import { podfall, scratchFolder } from "../support/cli.js";

const NODE = "node n { capacity cpu=2, memory=2Gi }\n";

function runIn(cwd: string, ...flags: string[]) {
  const result = podfall(["run", "s.pf", ...flags], { cwd });
  return { ...result, out: join(cwd, "out/s"), names: () => Object.keys(contentsOf(join(cwd, "out/s"))) };
}

const run = (text: string, ...flags: string[]) => runIn(scratchFolder({ "s.pf": text }), ...flags);

describe("a run with everything on", () => {
  let shop: ReturnType<typeof run>;
  beforeAll(() => {
    shop = run(SHOP, "--tables", "all", "--xlsx");
  });

  test("tells who fell, when and why, and each expectation", () => {
    expect([shop.status, shop.stderr]).toEqual([0, ""]);
    expect(shop.stdout).toMatch(
      /2026-08-14 23:54:02 +leaky OOM-killed on n1\n +It reached its own memory limit of 64Mi\./,
    );
    expect(shop.stdout).toMatch(
      /cache evicted from n1\n +The node ran short of memory\. It used .* over its 200Mi request/,
    );
    expect(shop.stdout).toMatch(/ok +evicted == \[cache\] +found .*cache/);
    expect(shop.stdout).not.toContain("\u001b");
  });

  test.each(
    Object.entries({
      events: "time_s,clock,event,reason,namespace,workload,pod,container,node,exit_code,message",
      pods: "namespace,workload,pod,node,qos,priority,phase,reason,created_s,started_s,ended_s,restarts,oom_kills,cpu_request_m,cpu_limit_m,memory_request_mib,memory_limit_mib,memory_peak_mib",
      nodes:
        "time_s,clock,node,pool,zone,ready,pods,memory_capacity_mib,memory_allocatable_mib,memory_requested_mib,memory_used_mib,memory_peak_mib,memory_available_mib,cpu_capacity_m,cpu_allocatable_m,cpu_requested_m,cpu_used_m,memory_pressure,disk_pressure,pid_pressure,machine,capacity_type",
      workloads:
        "time_s,clock,interval_s,namespace,workload,desired,ready,ready_min,pending,traffic,served,memory_mib,cpu_used_m,latency_p50_ms,latency_p99_ms,backlog,retries",
      containers:
        "time_s,clock,namespace,workload,pod,container,node,state,qos,oom_score_adj,memory_mib,memory_peak_mib,cpu_demand_m,cpu_used_m,throttled_ratio,restarts",
      rankings:
        "time_s,node,decision,rank,namespace,pod,container,qos,priority,usage,request,unit,exceeds_request,score,chosen",
      costs: "day,date,pool,node_hours,cost,currency",
      deaths: "case,time_s,clock,kind,cause,namespace,workload,pod,container,node,why",
      hours: "case,time_s,clock,covered_s,namespace,workload,offered,served,lost",
      workload_costs: "case,namespace,workload,cost,share,currency",
      cgroups: "node,level,namespace,pod,container,file,value",
    }),
  )("%s.csv has its public columns, each in the manual", (name, header) => {
    expect(Object.keys(rowsOf(join(shop.out, `${name}.csv`))[0]).join()).toBe(header);
    const manual = readFileSync("docs/tables.md", "utf8").split(`## ${name}.csv`)[1].split("\n## ")[0];
    expect(header.split(",").filter((column) => !manual.includes(`\`${column}\``))).toEqual([]);
  });

  test("cells are in the units that their columns name", () => {
    const table = (name: string) => rowsOf(join(shop.out, `${name}.csv`));
    expect(table("containers").find(({ pod, time_s }) => pod === "db" && time_s === "600")).toMatchObject({
      clock: "2026-08-15 00:00:00",
      oom_score_adj: "-997",
      memory_mib: "800.5",
    });
    expect(table("pods").find(({ pod }) => pod === "db")).toMatchObject({
      started_s: "2",
      ended_s: "",
      cpu_limit_m: "500",
      memory_limit_mib: "1024",
    });
    expect(table("rankings")[0]).toMatchObject({
      rank: "1",
      pod: "cache",
      request: "209715200",
      exceeds_request: "1",
      chosen: "1",
    });
    expect(table("costs").map(({ date, cost }) => [date, cost])).toEqual([
      ["2026-08-14", "0.041667"],
      ["2026-08-15", "0.041667"],
    ]);
  });

  test("gives the same bytes again, and whichever tables are on", () => {
    const all = contentsOf(shop.out);
    expect(contentsOf(run(SHOP, "--tables", "all", "--xlsx").out)).toEqual(all);
    const few = run(SHOP, "--tables", "events,nodes", "--no-report", "--json");
    const names = ["events.csv", "nodes.csv", "summary.json"];
    const same = Object.fromEntries(names.map((name) => [name, all[name]]));
    expect(contentsOf(few.out)).toEqual({ ...same, ".podfall.sha256": expect.any(String) });
    expect(few.stdout).toBe(all["summary.json"]);
  });
});

test("a wide interval hides no spike", () => {
  const { out } = run(`${NODE}pod p { usage memory=100Mi + spike(900Mi, at: 754s, for: 1s) }`, "--every", "10m");
  const rows = rowsOf(join(out, "nodes.csv"));
  expect(rows.map(({ memory_peak_mib }) => memory_peak_mib)).toEqual(["0", "100", "1000", "100", "100", "100", "100"]);
  expect(JSON.parse(readFileSync(join(out, "summary.json"), "utf8")).sampleSeconds).toBe(600);
});

test("pods that never ran are named with the cause, and a failed expectation exits 1", () => {
  const { status, stdout } = run(`${NODE}
    pod huge { requests memory=8Gi }
    namespace dev { limitRange Container { max memory=1Gi }; pod greedy { limits memory=2Gi } }
    expect ready(huge) == 1`);
  expect(status).toBe(1);
  expect(stdout).toMatch(/huge found no node\n.*too little unrequested memory\. The pod requests 8Gi of memory/);
  expect(stdout).toMatch(/dev\/greedy refused by a LimitRange\n.*maximum memory usage per Container is 1Gi/);
  expect(stdout).toMatch(/FAILED ready\(huge\) == 1 +found .*0.*s\.pf:5/);
});

test.each([
  ["its limit", "limits cpu=500m"],
  ["its node", ""],
])("traffic that a replica drops at the CPU of %s is put down to that", (_, limits) => {
  const web = `deployment web { ${limits}\ntraffic steps(0s: 10, 10m: 400, 15m: 10); usage cpu=10m * load }`;
  const text = `scenario "S" { duration 20m; warmup 1m }\n${NODE}${web}`;
  const cause = "Traffic was dropped for want of CPU, at a replica's limit or on a busy node: web for 5m.";
  const { stdout, out } = run(text, "--tables", "none");
  expect(stdout).toContain(cause);
  expect(readFileSync(join(out, "report.html"), "utf8")).toContain("on a busy node: web for 5m.");
  const cases = run(`${text}\ncase busy { }\ncase calm { patch web { traffic 10 } }`, "--no-report").stdout;
  expect(cases.split("\ncalm\n").map((part) => part.includes(cause))).toEqual([true, false]);
});

test("a wait for a node that ended before the run did is still told, and no wait twice", () => {
  const web = "deployment web { requests cpu=800m }\nat 5m scale web to 4\nat 10m scale web to 1";
  const { stdout } = run(`${NODE}${web}\npod huge { requests memory=8Gi }`, "--no-report");
  expect(stdout).toMatch(/Waited\n +5m +web had to wait for a node\n.*too little unrequested CPU\.\n\n/);
  expect(stdout).not.toContain("huge had to wait");
});

test("a claim that held all along is said to be true throughout", () => {
  expect(run(`${NODE}expect always nodes() == 1`, "--no-report").stdout).toContain("nodes() == 1  true throughout");
});

test("a failed node is one episode, with the pods that it held", () => {
  const { stdout } = run(`${NODE}deployment web { replicas 3 }\nat 5m fail node n`, "--tables", "none", "--no-report");
  expect(stdout).toMatch(/5m +n went down with 3 pods\n +Node n failed\. What ran there: web\./);
});

test("the account of hundreds of deaths and expectations fits a screen, and shows the failure", () => {
  const pods = Array.from(
    { length: 60 },
    (_, n) => `pod p${n} { limits memory=8Mi; usage memory=16Mi }\nexpect oomKills(p${n}) > 0`,
  );
  const { stdout } = run(`${NODE}${pods.join("\n")}\nexpect survives(p59)`, "--tables", "none", "--no-report");
  expect(stdout.split("\n").length).toBeLessThanOrEqual(48);
  expect(stdout).toMatch(/… and \d+ more/);
  expect(stdout).toContain("FAILED survives(p59)");
});

test("cases get safe and distinct folders, and a later run clears only what podfall left", () => {
  const cases = ["../Big spender", "big spender!", "CON", "???"];
  const cwd = scratchFolder({ "s.pf": `${NODE}pod p { }\n${cases.map((name) => `case "${name}" { }`).join("\n")}` });
  const first = runIn(cwd, "--json", "--xlsx");
  expect(JSON.parse(first.stdout).cases.map((summary) => summary.case)).toEqual(cases);
  const top = first.names().filter((name) => !name.includes("/"));
  expect(top).toEqual([
    ".podfall.cases.json",
    ".podfall.sha256",
    "big-spender",
    "big-spender-2",
    "case",
    "case-con",
    "deaths.csv",
    "hours.csv",
    "report.html",
    "results.xlsx",
    "summary.json",
    "workload_costs.csv",
  ]);

  writeFileSync(join(first.out, "case/notes.txt"), "mine");
  writeFileSync(join(first.out, "nodes.csv"), "name,price\nm5,3\n");
  writeFileSync(join(cwd, "s.pf"), `${NODE}pod p { }`);
  const second = runIn(cwd, "--tables", "events", "--no-report");
  expect(second.names()).toEqual([
    ".podfall.sha256",
    "case",
    "case/notes.txt",
    "events.csv",
    "nodes.csv",
    "summary.json",
  ]);
});

test.each([
  [["--tables", "event"], 'Did you mean "events"?'],
  [["--every", "0"], "1ms or more"],
  [["--every", "5"], "with a unit"],
  [["--csv-locale", "klingon"], "must be a locale"],
])("%j is refused", (flags, words) => {
  const { status, stderr } = run(SHOP, ...flags);
  expect(status).toBe(2);
  expect(stderr).toContain(words);
});
