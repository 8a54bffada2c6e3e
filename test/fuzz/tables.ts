// Tables of metrics and machines: inputs for the fuzzer, and what must hold of each.
import assert from "node:assert/strict";
import { InputError } from "../../src/diagnostics/diagnostic.js";
import { Report } from "../../src/diagnostics/report.js";
import { readMachineTable } from "../../src/input/measurements/machine-table.js";
import { fileOf, matrix, measurement, span, trace } from "../input/measurements/read.js";
import { edited, JUNK, replaceOne, splice } from "./edits.js";
import { checkRow } from "./scenario-checks.js";

const CLOCKS = [
  (at) => `2025-10-26 0${at}:30`,
  (at) => `2025-03-30T0${at}:00:00+02:00`,
  (at) => `1${at}/08/2025 23:00`,
  (at) => `8/1${at}/25 11:00 PM`,
  (at) => `Thu Aug 14 0${at}:00:00 CET 2025`,
  (at) => `1${at} ago 2025`,
  (at) => `${1_755_126_000 + at * 60}`,
  (at) => `4588${at}.958333`,
  (at) => `${at * 90}s`,
  (at) => `2${at}:00:00`,
];
const AMOUNTS = ["0", "250m", "64Mi", "1.5 GiB", "1200.5", '"1,200"', "12%", "1e3", "3 MB", "0.25"];
const HEADERS = [
  "time,rps",
  "time (min),web cpu,web memory (MiB)",
  "timestamp,namespace,pod,container,cpu,memory",
  "Time,workload,replicas,rps,cpu_cores,memory_bytes",
  "time,pod,metric,value",
  'time,"container_memory_working_set_bytes{pod=""web"",container=""app""}"',
  "date,node,cpu,memory",
];
const NAMES = { namespace: ["shop"], pod: ["web-1", "db-0"], container: ["app"], workload: ["web"], node: ["n1"] };
const TOP = "NAME   CPU(cores)   MEMORY(bytes)\nweb   5m   10Mi\ndb   9m   50Mi\n";
const WRITTEN = [
  `Tue Dec 29 09:00:00 UTC 2026\n${TOP}Tue Dec 29 09:00:30 UTC 2026\n${TOP}`,
  "NAME CPU(cores) CPU% MEMORY(bytes) MEMORY%\nn1 250m 6% 900Mi 11%\n",
  "NAMESPACE POD NAME CPU(cores) MEMORY(bytes)\nshop web app 250m 64Mi\n",
  "name,cpu,memory,price,zone,capacity_type,pods\nbig,4,16Gi,0.25,a,on-demand,20\nbig,4,16Gi,0.125,a,spot,20\n",
  JSON.stringify(matrix([{ __name__: "container_memory_working_set_bytes", pod: "web", container: "a" }, [1, 2, 3]])),
  JSON.stringify({
    kind: "PodMetricsList",
    items: [{ metadata: { name: "web" }, containers: [{ name: "app", usage: { cpu: "5000n", memory: "64Ki" } }] }],
  }),
  JSON.stringify({
    node: { nodeName: "n", cpu: { usageNanoCores: 9e8 }, memory: { workingSetBytes: 9e8 } },
    pods: [
      { podRef: { name: "web", namespace: "shop" }, containers: [{ name: "app", memory: { workingSetBytes: 5 } }] },
    ],
  }),
];

function cleanTable({ pick, some }) {
  const [header, clock] = [pick(HEADERS), pick(CLOCKS)];
  const cells = header
    .replace(/".*"/, "value")
    .split(",")
    .map((name) => (name === "metric" ? ["cpu", "memory"] : (NAMES[name] ?? [pick(AMOUNTS), pick(["0", "7"])])));
  const rows = some(5, (_, at) => [clock(at), ...cells.slice(1).map(pick)].join(","));
  return `${[header, ...rows].join("\n")}\n`.replaceAll(",", pick([",", ",", ";", "\t"]));
}

export function anyTable(chance) {
  const { pick, below } = chance;
  const cell = () => pick(pick([JUNK, AMOUNTS, ["{}", "[]", "true", "-1", "1e30", "Total"], [pick(CLOCKS)(below(9))]]));
  return edited(below(3) === 0 ? pick(WRITTEN) : cleanTable(chance), chance, [
    (text) => splice(text, chance, JUNK),
    (text) => replaceOne(text, /[^,;:\t\n[\]{}]+/g, chance, cell),
    (text) => replaceOne(text, /\{[^{}]*\}|\[[^[\]]*\]/g, chance, cell),
    (text) => replaceOne(text, /\d+/g, chance, () => pick(["0", "13", "24", "32", "60", "9999", "9".repeat(17)])),
    (text) => replaceOne(text, /.*\n/g, chance, (line) => pick(["", line + line, `\n${line}`, `sep=;\n${line}`])),
    (text) => text,
  ]);
}

function checkPoints({ timesMs, values }) {
  assert.equal(timesMs.length, values.length, "a value for each time");
  assert([...timesMs, ...values].every(Number.isFinite), "times and values are finite");
  assert(
    timesMs.every((timeMs, at) => at === 0 || timeMs > timesMs[at - 1]),
    "times rise",
  );
}

export async function checkTable(text) {
  const context = { span, timeZone: text.length % 2 === 0 ? "UTC" : "Europe/Madrid", report: new Report() };
  const options = { locale: [undefined, "es", "en-US"][text.length % 3] };
  const readers = [
    async () => checkPoints(await trace(text, options, context)),
    async () => {
      for (const each of (await measurement(text, options, context)).series) checkPoints(each.trace);
    },
    async () => {
      for (const type of (await readMachineTable(fileOf(text), options, context)).types)
        for (const row of [type, ...type.offerings]) checkRow(row, text);
    },
  ];
  const diagnostics = [];
  for (const read of readers) {
    await read().catch((error) => {
      if (!(error instanceof InputError)) throw error;
      diagnostics.push(...error.diagnostics);
    });
  }
  for (const each of [...diagnostics, ...context.report.diagnostics]) checkRow(each, text);
}
