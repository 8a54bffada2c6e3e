import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { unpacked } from "../../../src/output/pages/packing.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { pageOf, rowsOf } from "../results.js";

const SCENARIO = `
  scenario "Charts" { duration 10m; warmup 2m }
  case "cpu" {
    node n { capacity cpu=4, memory=4Gi }
    deployment api {
      requests cpu=200m; limits cpu=200m; autoscale min=1, max=2, cpu=80%
      traffic line(0s: 10, 10m: 200); usage cpu=5m * load, memory=10Mi
      serving { timeout 2s }
    }
  }
  case "disk" {
    node n { capacity cpu=4, memory=4Gi, ephemeral-storage=10Gi }
    pod logs { usage memory=10Mi, ephemeral-storage=ramp(1Gi, 12Gi, over: 10m) }
  }
  case "machines" {
    node big { machine "m6i.xlarge"; count 2 }
    node small { machine "m6i.large"; count 1 }
    pod p { usage memory=10Mi }
  }`;

let out: string;
beforeAll(() => {
  const cwd = scratchFolder({ "s.pf": SCENARIO });
  const { status, stderr } = podfall(["run", "s.pf", "--out", "o"], { cwd });
  expect(status, stderr).toBe(0);
  out = join(cwd, "o");
});

function chartsOf(name: string) {
  const { text, data } = pageOf(join(out, name, "report.html"));
  const seriesIn = (slot: string) => {
    const { series } = data.groups.find((group) => group.slot === slot).charts.at(-1);
    return Object.fromEntries(series.map(({ label, x, y }) => [label, unpacked(y, x.length)]));
  };
  return { text, data, seriesIn };
}

test("a run that was short of CPU leads with it, and draws what its tables hold", () => {
  const { text, data, seriesIn } = chartsOf("cpu");
  const [workloads, containers] = ["workloads", "containers"].map((name) => rowsOf(join(out, "cpu", `${name}.csv`)));
  const column = (name: string) => workloads.map((row) => (row[name] === "" ? null : Number(row[name])));
  const demandAt = ({ time_s }) =>
    containers.reduce((sum, row) => sum + (row.time_s === time_s ? Number(row.cpu_demand_m) : 0), 0);
  expect(text).toMatch(/CPU wanted and granted.*Latency and backlog.*Memory by node/);
  expect(seriesIn("cpu")).toEqual({
    Granted: column("cpu_used_m"),
    Wanted: workloads.map((row) => expect.closeTo(demandAt(row), 1)),
  });
  expect(seriesIn("cpu").Wanted.at(-1)).toBeGreaterThan(400);
  expect(seriesIn("latency")["99th percentile"]).toEqual(column("latency_p99_ms"));
  expect(seriesIn("backlog").Backlog).toEqual(column("backlog"));
  expect(data.run.workloads[0].most).toBe(2);
});

test("an eviction for disk leads with the disk, and points to its chart", () => {
  const { text, data, seriesIn } = chartsOf("disk");
  expect(text).toMatch(/Disk of the nodes that ran short.*Memory by node/);
  expect(text).not.toContain("CPU wanted");
  expect(seriesIn("disk")["Eviction threshold"][0]).toBeCloseTo(0.85 * 10_240, 1);
  expect(Math.max(...seriesIn("disk").Used)).toBeGreaterThan(8000);
  expect(data.run.disruptions).toMatchObject([{ chart: "disk" }]);
});

test("nodes are counted by machine", () => {
  const counts = Object.entries(chartsOf("machines").seriesIn("cluster-size")).map(([name, y]) => [name, y.at(-1)]);
  expect(counts).toEqual([
    ["m6i.xlarge", 2],
    ["m6i.large", 1],
  ]);
});
