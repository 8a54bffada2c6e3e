import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { someOf } from "../../diagnostics/phrases.js";
import type { CpuChart, MeasuredAndFitted } from "../../studies/fit/charts.js";
import type { CpuFit } from "../../studies/fit/cpu.js";
import { assumptionsOf, cpuFindings, memoryFindings, shareText, significant } from "../../studies/fit/findings.js";
import type { ClusterFit, Fitted, WorkloadFit } from "../../studies/fit/fit.js";
import type { MemoryVerdict } from "../../studies/fit/memory.js";
import { BACK_TEST_METHOD, patchText, periodText } from "../../studies/fit/patch-text.js";
import { groupedBy } from "../../units/lists.js";
import { counted, inMebibytes, qualified } from "../../units/wording.js";
import type { Provenance } from "../account/provenance.js";
import { card, command, folded, type GridColumn, grid, hint, slot, timeline } from "./blocks.js";
import { type Banner, framed } from "./frame.js";
import { asManyAsFit } from "./history/byte-budget.js";
import { html } from "./markup.js";
import type { ChartSeries, ChartSpec } from "./page-data.js";

const MOST_BYTES_A_GROUP = 2_000_000;
const CHARTS_IN_SIGHT = 4;
const MOST_NAMED = 3;

/** Each follows "CPU" or "Memory". */
const VERDICT_WORDS: Record<MemoryVerdict, string> = {
  "follows-load": "follows load",
  constant: "is constant",
  leak: "leaks",
  ratchet: "keeps what it takes",
  "cannot-tell": "cannot be told",
};

function nameOf({ subject: { workload } }: WorkloadFit): string {
  return qualified(workload.namespace, workload.name);
}

function titleOf(workload: WorkloadFit, { shares }: Fitted<unknown, unknown>): string {
  const [{ name }] = shares.keys();
  return shares.size === 1 && workload.subject.pod.containers.length > 1
    ? `${nameOf(workload)}: ${name}`
    : nameOf(workload);
}

function seriesOf(chart: MeasuredAndFitted, firstMs: number, shown: (value: number) => number): ChartSeries[] {
  const x = chart.timesMs.map((timeMs) => Math.round((timeMs - firstMs) / 1000));
  return [
    { label: "Measured", shape: "line", colour: 0, x, y: chart.measured.map(shown) },
    { label: "Fitted", shape: "line", colour: 1, dash: "dashed", x, y: chart.fitted.map(shown) },
  ];
}

const millicores = (cores: number): number => significant(cores * 1000, 4);

function loadChart(name: string, { fit, chart: { bins } }: Fitted<CpuFit, CpuChart>): ChartSpec {
  const x = bins.map(({ load }) => significant(load, 4));
  const [y, low, high] = (["cores", "low", "high"] as const).map((key) => bins.map((bin) => millicores(bin[key])));
  const fitted = x.map((load) => millicores(fit.baseCores + fit.coresPerLoad * load));
  return {
    title: `CPU of a replica of ${name}, against its load`,
    choice: name,
    note: VERDICT_WORDS[fit.verdict],
    unit: "millicores",
    axis: { label: "load on a replica", unit: "number" },
    series: [
      { label: "Measured", shape: "dots", colour: 0, x, y, low, high },
      { label: "Fitted", shape: "line", colour: 1, dash: "dashed", x, y: fitted },
    ],
  };
}

/** Of the first container that was fitted. */
function columnsOf(resource: "cpu" | "memory", heading: string): GridColumn<WorkloadFit>[] {
  const error = (heading: string, key: "error" | "meanError"): GridColumn<WorkloadFit> => ({
    heading,
    isNumeric: true,
    cellOf: (workload) => {
      const test = workload[resource][0]?.fit.backTest;
      return test ? shareText(test[key]) : "–";
    },
  });
  return [
    { heading, cellOf: (workload) => VERDICT_WORDS[workload[resource][0]?.fit.verdict] ?? "–" },
    error("Model's error", "error"),
    error("A plain mean's", "meanError"),
  ];
}

const COLUMNS: GridColumn<WorkloadFit>[] = [
  { heading: "Workload", cellOf: nameOf },
  ...columnsOf("cpu", "CPU"),
  ...columnsOf("memory", "Memory"),
  {
    heading: "Load seen",
    isNumeric: true,
    cellOf: ({ loadRange }) => loadRange?.map((load) => significant(load)).join(" to ") ?? "–",
  },
];

function findingsOf(workload: WorkloadFit): ReturnType<typeof html> {
  const texts = [
    ...workload.cpu.flatMap((part) => cpuFindings(part, workload)),
    ...workload.memory.flatMap((part) => memoryFindings(part, workload)),
    ...assumptionsOf(workload),
  ];
  const patch = patchText(workload).replace(/^\s*#.*\n/gm, "");
  return html`<li><strong>${nameOf(workload)}</strong>. ${texts.join(" ")}${command(patch)}</li>`;
}

/** Names every container that was fitted under its verdict, and the model that predicted worst. */
function bannerOf({ workloads, unmeasured }: ClusterFit, warnings: readonly Diagnostic[]): Banner {
  const [cpu, memory] = (["cpu", "memory"] as const).map((resource) =>
    workloads.flatMap((each) => each[resource].map((part) => ({ name: titleOf(each, part), resource, ...part.fit }))),
  );
  const sentenceOf = (subject: string, parts: typeof cpu): string => {
    const clauses = Array.from(
      groupedBy(parts, ({ verdict }) => VERDICT_WORDS[verdict]),
      ([words, some]) =>
        `${words} in ${someOf(
          some.map(({ name }) => name),
          MOST_NAMED,
        )}`,
    );
    return clauses.length > 0 ? `${subject} ${clauses.join("; it ")}.` : "";
  };
  const all = [...cpu, ...memory];
  const tested = all.flatMap(({ backTest, ...part }) => (backTest ? { ...part, error: backTest.error } : []));
  const [worst] = tested.sort((a, b) => b.error - a.error);
  const untested = all.length - tested.length;
  const trust = [
    worst &&
      `The largest error in a back-test is ${shareText(worst.error)}, for the ${worst.resource === "cpu" ? "CPU" : "memory"} of ${worst.name}.`,
    untested > 0 && `${counted(untested, "model has", "models have")} no back-test.`,
  ];
  const cautions = warnings.map(({ message, suggestion }) => ({
    headline: message,
    details: suggestion ? [suggestion] : [],
  }));
  return {
    tone: all.some(({ verdict }) => verdict === "cannot-tell") ? "unsure" : "plain",
    verdict: [`${counted(workloads.length, "workload")} fitted.`, ...trust].filter(Boolean).join(" "),
    remarks: [
      sentenceOf("CPU", cpu),
      sentenceOf("Memory", memory),
      unmeasured.length > 0 ? `There is no data on ${someOf(unmeasured)}.` : "",
    ],
    caveats: { cautions, accepted: [] },
  };
}

/** Measured usage against the fitted models. */
export function fitPage(
  fit: ClusterFit,
  warnings: readonly Diagnostic[],
  timeZone: string,
  provenance: Provenance,
): string {
  const { workloads, firstMs, lastMs, isDated } = fit;
  const cpu = workloads.flatMap((each) => each.cpu.map((part) => ({ title: titleOf(each, part), part })));
  const memory = workloads.flatMap((each) => each.memory.map((part) => ({ title: titleOf(each, part), part })));
  const loaded = cpu.filter(({ part }) => part.chart.bins.length > 1);
  const groups = {
    cpu: asManyAsFit(cpu, MOST_BYTES_A_GROUP, ({ title, part }): ChartSpec => {
      return {
        title: `CPU of ${title}`,
        choice: title,
        note: VERDICT_WORDS[part.fit.verdict],
        unit: "millicores",
        series: seriesOf(part.chart, firstMs, millicores),
      };
    }),
    memory: asManyAsFit(memory, MOST_BYTES_A_GROUP, ({ title, part }): ChartSpec => {
      return {
        title: `Memory of a replica of ${title}`,
        choice: title,
        note: VERDICT_WORDS[part.fit.verdict],
        unit: "mebibytes",
        series: seriesOf(part.chart, firstMs, inMebibytes),
      };
    }),
    load: asManyAsFit(loaded, MOST_BYTES_A_GROUP, ({ title, part }) => loadChart(title, part)),
  };
  const chartCard = (
    heading: string,
    id: keyof typeof groups,
    all: number,
    remark: string,
  ): ReturnType<typeof card> | false => {
    const cut =
      groups[id].length < all ? ` The first ${groups[id].length} of ${all} are drawn; --workload draws any one.` : "";
    return all > 0 && card(heading, [slot(id), hint(remark + cut)]);
  };
  return framed({
    title: "Measured against fitted",
    setting: `Usage fitted from ${periodText(fit)}`,
    ...bannerOf(fit, warnings),
    body: [
      card("How far each model can be trusted", [grid("Models", COLUMNS, workloads), hint(BACK_TEST_METHOD)]),
      timeline([
        chartCard("CPU of all replicas", "cpu", cpu.length, "The fitted line is demand, so it may pass the limit."),
        chartCard(
          "Memory of one replica",
          "memory",
          memory.length,
          "Each point is a mean over the pods and a stretch of time.",
        ),
      ]),
      chartCard(
        "A replica's CPU against its load",
        "load",
        loaded.length,
        "Each bar spans the middle 80% of the rows at that load.",
      ),
      card("Models", folded("sentences", workloads.map(findingsOf), 10)),
    ],
    provenances: [provenance],
    data: {
      time: {
        fromSeconds: 0,
        toSeconds: Math.max(1, (lastMs - firstMs) / 1000),
        calendar: isDated ? { startEpochMs: firstMs, timeZone } : undefined,
      },
      groups: Object.entries(groups).map(([id, charts]) => ({
        slot: id,
        menu: "workload",
        shown: charts.length > CHARTS_IN_SIGHT ? 1 : CHARTS_IN_SIGHT,
        charts,
      })),
    },
  });
}
