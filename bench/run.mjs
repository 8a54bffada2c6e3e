// Measures every speed target in one run, and prints each beside its target: npm run bench [-- NAME…]
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { builtRelease } from "./release.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const dist = resolve(process.env.PODFALL_DIST ?? here("../dist"));
const folder = mkdtempSync(join(tmpdir(), "podfall-bench-"));
const CONTAINER_TICKS_A_NODE = 30 * 8640;
/** What the command sets for itself. */
const COMMAND_FLAGS = process.versions.node.startsWith("20.") ? ["--interrupt-budget=1000000"] : [];
const LEAN = ["--tables", "events,pods", "--no-report"];
const EVENTS_ONLY = ["--tables", "events", "--no-report"];

function save(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const USAGE_FILE = join(folder, "usage.json");
const METER = save(
  "meter.cjs",
  `if (require("node:worker_threads").isMainThread) process.on("exit", () => require("node:fs").writeFileSync(${JSON.stringify(USAGE_FILE)}, JSON.stringify(process.resourceUsage())));`,
);

/** The whole process, start-up and every thread included. */
function measure(args) {
  const startMs = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ["-r", METER, ...args], { encoding: "utf8" });
  if (status !== 0) throw new Error(`node ${args.join(" ")} exited with ${status}:\n${stdout}${stderr}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(USAGE_FILE, "utf8"));
  const wall = (performance.now() - startMs) / 1000;
  return { cpu: (userCPUTime + systemCPUTime) / 1e6, mib: maxRSS / 1024, wall, stdout };
}

const median = (times, take) => Array.from({ length: times }, take).sort((a, b) => a.cpu - b.cpu)[times >> 1];
const podfall = (...args) => measure([join(dist, "cli.js"), ...args, "--out", join(folder, "out")]);
const released = (...args) =>
  measure([join(builtRelease(), "dist/cli.js"), ...args, "--out", join(folder, "released")]);
const script = (name, ...args) => execFileSync(process.execPath, [here(name), ...args], { encoding: "utf8" });
const busy = (nodes) => save(`busy-${nodes}.pf`, script("busy-cluster.mjs", String(nodes)));
const figure = (value) => (value >= 1000 ? Math.round(value).toLocaleString("en") : Number(value.toPrecision(3)));

function report(what, value, relation, target, detail) {
  const holds = relation === "<=" ? value <= target : value >= target;
  console.log(
    `${holds ? "holds " : "MISSED"}  ${what}: ${figure(value)} (target ${relation} ${figure(target)}; ${detail})`,
  );
}

function againstEmptyNode(what, target, ...args) {
  const empty = median(15, () => measure(["-e", ""])).cpu;
  const { cpu } = median(9, () => podfall("run", ...args));
  report(
    `${what}, in CPU of node -e ""`,
    cpu / empty,
    "<=",
    target,
    `${figure(cpu * 1000)} ms against ${figure(empty * 1000)} ms`,
  );
}

/** The two take turns, so that a change in the machine's load bears on both. */
function againstRelease(what, target, rounds, ofRelease, ofToday) {
  const pairs = Array.from({ length: rounds }, () => [ofRelease(), ofToday()]);
  const [before, now] = [0, 1].map((side) => pairs.map((pair) => pair[side]).sort((a, b) => a - b)[rounds >> 1]);
  report(`${what}, in speed of 0.1.0`, before / now, ">=", target, `${figure(now)} s against ${figure(before)} s`);
}

function commandAgainstRelease(what, target, rounds, ...args) {
  againstRelease(
    what,
    target,
    rounds,
    () => released(...args).cpu,
    () => podfall(...args).cpu,
  );
}

const releasedHoliday = () => join(builtRelease(), "scenarios/august-bank-holiday.pf");
const placement = (library) => JSON.parse(measure([...COMMAND_FLAGS, here("placement.mjs"), library]).stdout);

/** Ten times the trouble, against the CPU that it costs. Square growth would give about 100. */
function growth(what, scenarioOf, count) {
  const [small, large] = [count / 10, count].map(
    (size) => podfall("run", save("trouble.pf", scenarioOf(size)), ...EVENTS_ONLY).cpu,
  );
  report(
    `${what}, in CPU of a tenth as many`,
    large / small,
    "<=",
    12,
    `${figure(large)} s against ${figure(small)} s`,
  );
}

const BENCHMARKS = {
  holiday: () => commandAgainstRelease("The bank holiday", 2.5, 3, "run", releasedHoliday()),
  xlsx: () => commandAgainstRelease("The bank holiday with --xlsx", 4, 3, "run", releasedHoliday(), "--xlsx"),
  plain: () => commandAgainstRelease("100 busy nodes, default output", 3, 3, "run", busy(100)),
  seeds() {
    const flags = ["--case", "a node lost at the peak", "--seeds", "100", "--jobs", "1"];
    commandAgainstRelease("100 seeds of the bank holiday, one job", 1.5, 3, "sweep", releasedHoliday(), ...flags);
  },
  always() {
    const scenario = script("many-workloads.mjs");
    const cpuWith = (line) => median(3, () => podfall("run", save("always.pf", scenario + line), ...LEAN)).cpu;
    const without = cpuWith("");
    for (const condition of [
      'ready("app-*") >= 1',
      'availability("app-*") >= 90%',
      'usage("app-*", memory) < 95% * limits("app-*", memory)',
    ]) {
      const cpu = cpuWith(`expect always ${condition}`);
      const detail = `${figure(cpu)} s against ${figure(without)} s`;
      report(`1,000 workloads with always ${condition}, in CPU of none`, cpu / without, "<=", 1.5, detail);
    }
  },
  busy() {
    const [small, middle, large] = [100, 1000, 5000].map((nodes) => podfall("run", busy(nodes), ...LEAN));
    const bareNs = Number(script("floor.mjs"));
    const ns = (middle.cpu * 1e9) / (1000 * CONTAINER_TICKS_A_NODE);
    report(
      "1,000 busy nodes, in bare loops",
      ns / bareNs,
      "<=",
      10,
      `${figure(middle.cpu)} s, ${figure(ns)} ns against ${bareNs} ns a container-tick`,
    );
    report(
      "1,000 nodes, in CPU of 100",
      middle.cpu / small.cpu,
      "<=",
      12,
      `${figure(middle.cpu)} s against ${figure(small.cpu)} s`,
    );
    report("5,000 nodes, in CPU of 1,000", large.cpu / middle.cpu, "<=", 6, `${figure(large.cpu)} s`);
    report("5,000 nodes, MiB", large.mib, "<=", 1024, "peak resident");
  },
  days() {
    const [one, ten] = ["1d", "10d"].map((duration) => podfall("run", busy(100), "--duration", duration));
    report("Ten days, in CPU of one", ten.cpu / one.cpu, "<=", 11, `${figure(ten.cpu)} s against ${figure(one.cpu)} s`);
    report(
      "Ten days, in memory of one",
      ten.mib / one.mib,
      "<=",
      1.3,
      `${figure(ten.mib)} MiB against ${figure(one.mib)} MiB`,
    );
  },
  steady: () => againstEmptyNode("steady.pf", 8, here("steady.pf"), ...EVENTS_ONLY),
  lab: () => againstEmptyNode("The lab experiment", 5, here("../scenarios/lab.pf")),
  start() {
    const lab = join(builtRelease(), "scenarios/lab.pf");
    // Times vary by about a fifth between runs, so this much is no change.
    const target = 1 / 1.2;
    commandAgainstRelease("The lab experiment", target, 21, "run", lab);
    commandAgainstRelease("steady.pf", target, 11, "run", here("steady.pf"), ...EVENTS_ONLY);
    const checkBy = (home) => () => measure([join(home, "cli.js"), "check", lab]).cpu;
    againstRelease("check of the lab", target, 21, checkBy(join(builtRelease(), "dist")), checkBy(dist));
  },
  scheduler() {
    const meanOf = (library) => () => placement(library).mean;
    const [before, now] = [join(builtRelease(), "dist/index.js"), join(dist, "index.js")];
    againstRelease("3,000 pods onto 500 nodes", 1.5, 5, meanOf(before), meanOf(now));
    const { first, mean } = placement(now);
    report(
      "3,000 pods onto 500 nodes, pods a CPU-second",
      3000 / mean,
      ">=",
      20_000,
      `mean of a process's first ten runs; ${figure(3000 / first)} in the very first`,
    );
  },
  sweep() {
    const args = [
      "sweep",
      here("../scenarios/august-bank-holiday.pf"),
      "--case",
      "a node lost at the peak",
      "--seeds",
      "1000",
    ];
    const [one, two] = ["1", "2"].map((jobs) => podfall(...args, "--jobs", jobs));
    report("1,000 seeds of the bank holiday, seconds", two.wall, "<=", 60, "two jobs");
    report("Two jobs, in speed of one", one.wall / two.wall, ">=", 1.7, `one job took ${figure(one.wall)} s`);
  },
  karpenter() {
    script("autoscaled-cluster.mjs", folder);
    for (const day of ["busy", "swinging"]) {
      const [autoscaler, karpenter] = ["cluster autoscaler", "Karpenter"].map(
        (name) => podfall("run", join(folder, `${day}.pf`), "--case", name, ...LEAN).cpu,
      );
      report(
        `A ${day} day of 3,000 pods under Karpenter, in CPU of the cluster autoscaler's`,
        karpenter / autoscaler,
        "<=",
        3,
        `${figure(karpenter)} s against ${figure(autoscaler)} s`,
      );
    }
  },
  probes() {
    const probes = 'patch "*" { livenessProbe period=10s; readinessProbe period=10s }';
    const plain = busy(1000);
    const probed = save("probed.pf", `${readFileSync(plain, "utf8")}\n${probes}`);
    const [without, withProbes] = [plain, probed].map((file) => median(3, () => podfall("run", file, ...LEAN)).cpu);
    const detail = `${figure(withProbes)} s against ${figure(without)} s`;
    report("1,000 busy nodes with probes, in CPU of none", withProbes / without, "<=", 1.1, detail);
  },
  serving() {
    // The expectations are left out, since they were written for a shop with no queues.
    const holiday = readFileSync(here("../scenarios/august-bank-holiday.pf"), "utf8").replace(/^\s*expect .*$/gm, "");
    const serving =
      'patch "rutas-norte-pro/*" { serving { latency 20ms; queue 100; timeout 1s; retries 2; retryBudget 10% } }';
    const files = [save("holiday.pf", holiday), save("serving.pf", `${holiday}\n${serving}`)];
    for (const [output, flags] of [
      ["default output", []],
      ["lean", LEAN],
    ]) {
      const [without, withServing] = files.map((file) => median(3, () => podfall("run", file, ...flags)).cpu);
      const detail = `${figure(withServing)} s against ${figure(without)} s`;
      report(`The holiday with serving, ${output}, in CPU of none`, withServing / without, "<=", 2, detail);
    }
  },
  fit() {
    script("metrics.mjs", folder, "500", "14");
    const { cpu, mib } = podfall("fit", join(folder, "services.pf"), "--metrics", join(folder, "metrics"));
    report("Fitting 14 days of 500 containers, CPU-seconds", cpu, "<=", 30, "a sample a minute");
    report("The same, MiB", mib, "<=", 953, "peak resident, against 1 GB");
  },
  searches() {
    const weakest = podfall(
      "weakest",
      here("../scenarios/august-bank-holiday.pf"),
      "--for",
      "tienda-web",
      "--jobs",
      "2",
    );
    report("weakest over the bank holiday's nodes, seconds", weakest.wall, "<=", 60, `${figure(weakest.cpu)} s of CPU`);
    const tune = podfall("tune", here("tune/shop.pf"), "--jobs", "2");
    report("tune of a five-service shop, seconds", tune.wall, "<=", 180, `${figure(tune.cpu)} s of CPU`);
  },
  editing() {
    const { lines, median, slowest } = JSON.parse(script("editing.mjs", join(dist, "cli.js")));
    const detail = `median of 40 edits; the slowest took ${figure(slowest)}`;
    report(`An edit of ${figure(lines)} lines until its diagnostics, milliseconds`, median, "<=", 100, detail);
  },
  trouble() {
    const cluster = "scenario { duration 24h }\nnode worker { count 100; capacity cpu=16, memory=64Gi }\n";
    growth(
      "10,000 unschedulable pods",
      (count) => `${cluster}deployment huge { replicas ${count}; requests memory=100Gi }`,
      10_000,
    );
    growth(
      "1,000 crash loops",
      (count) => `${cluster}deployment hungry { replicas ${count}; limits memory=64Mi; usage memory=1Gi }`,
      1000,
    );
  },
};

try {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
  const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
  for (const name of wanted) {
    if (!Object.hasOwn(BENCHMARKS, name)) throw new Error(`Choose from: ${Object.keys(BENCHMARKS).join(", ")}`);
    BENCHMARKS[name]();
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
