import type { WorkloadSummary } from "../../simulation/summary.js";
import { formatDuration } from "../../units/duration.js";
import { clockOf } from "../../units/moment.js";
import { figure, percent, qualified } from "../../units/wording.js";
import { keptNodeSentences } from "../account/kept-nodes.js";
import { nodeChangeSentences } from "../account/node-changes.js";
import { runProvenance } from "../account/provenance.js";
import {
  disruptionsSentence,
  headlinesFor,
  type RunAccount,
  servicesOf,
  serviceVerdict,
  settingOf,
  wholeSeconds,
} from "../account/run-account.js";
import { verdictAccount } from "../account/verdict.js";
import { bannerOf, expectationsOf, incidentBlocks } from "./account-blocks.js";
import { card, type GridColumn, grid, hint, sentences, shortfall, slot, tiles, timeline } from "./blocks.js";
import { framed } from "./frame.js";
import { byTrouble } from "./history/workload-recorder.js";
import { type Content, html } from "./markup.js";
import type { PageData, RunHistory } from "./page-data.js";

const MOST_INCIDENTS = 5;
const MOST_WORKLOAD_ROWS = 40;
const MOST_KEPT_CAUSES = 20;
const MOST_NODE_CHANGES = 20;

const TOPICS = ["disk", "queues", "cpu", "memory", "traffic", "replicas"] as const;
type Topic = (typeof TOPICS)[number];

/** The charts that only some runs have. */
export type ExtraSlot = "cpu" | "latency" | "backlog" | "disk";

/** How much the run had, of which the page may hold only a part. */
export interface Extent {
  readonly nodes: number;
  /** Samples to a point. */
  readonly nodeStride: number;
  readonly workloadStride: number;
  readonly diskStride: number;
  readonly charts: Readonly<Record<ExtraSlot, number>>;
}

const WORKLOAD_COLUMNS: GridColumn<WorkloadSummary>[] = [
  { heading: "Workload", cellOf: ({ namespace, name }) => qualified(namespace, name) },
  { heading: "Kind", cellOf: ({ kind }) => kind },
  {
    heading: "Ready at the end",
    isNumeric: true,
    cellOf: ({ ready, desired }) => `${figure(ready)} of ${figure(desired)}`,
  },
  { heading: "Evictions", isNumeric: true, cellOf: ({ evictions }) => figure(evictions) },
  { heading: "OOM kills", isNumeric: true, cellOf: ({ oomKills }) => figure(oomKills) },
  { heading: "Restarts", isNumeric: true, cellOf: ({ restarts }) => figure(restarts) },
  { heading: "Availability", isNumeric: true, cellOf: ({ availability }) => percent(availability) },
  {
    heading: "Downtime",
    isNumeric: true,
    cellOf: ({ downtimeSeconds }) => wholeSeconds(downtimeSeconds),
    sortKeyOf: ({ downtimeSeconds }) => downtimeSeconds,
  },
  {
    heading: "Short of CPU",
    isNumeric: true,
    cellOf: ({ starvedSeconds }) => wholeSeconds(starvedSeconds),
    sortKeyOf: ({ starvedSeconds }) => starvedSeconds,
  },
];

function thinning(stride: number, { summary }: RunAccount, kept: string): Content {
  const span = formatDuration(stride * summary.sampleSeconds * 1000);
  return stride > 1 && hint(`Each point stands for ${span} and shows ${kept}.`);
}

/** What went wrong comes first. Memory leads where nothing else did. */
function topicsInOrder({ summary, incidents }: RunAccount, extent: Extent): Topic[] {
  const { evictions, oomKills } = summary.totals;
  const isLossy = servicesOf(summary).some(({ availability }) => availability < 1);
  const isCapped = summary.cautions.some(({ code }) => code === "autoscaler-at-max");
  const ranks: Record<Topic, number> = {
    disk: 0,
    memory: oomKills > 0 || (evictions > 0 && extent.charts.disk === 0) ? 1 : 5,
    cpu: 2,
    queues: isLossy ? 3 : 7,
    replicas: incidents.neverRan.length > 0 || summary.totals.lostPods > 0 || isCapped ? 4 : 8,
    traffic: 6,
  };
  return TOPICS.toSorted((a, b) => ranks[a] - ranks[b]);
}

function charts(
  outcome: RunAccount,
  { run, groups }: PageData & { readonly run: RunHistory },
  extent: Extent,
): Content {
  const memory = [
    slot("cluster-memory"),
    slot("node-memory"),
    hint(
      "The peak is the highest use since the sample before. Allocatable is what pods may request. Above the eviction threshold, the kubelet starts to evict pods.",
    ),
    thinning(extent.nodeStride, outcome, "the highest value in that time"),
    shortfall(run.nodes.length, extent.nodes, "nodes", "nodes.csv"),
  ];
  const traffic = [slot("traffic"), thinning(extent.workloadStride, outcome, "the highest traffic and the worst loss")];
  const replicas = [
    slot("replicas"),
    thinning(extent.workloadStride, outcome, "the fewest ready, and the most wanted and pending, in that time"),
    slot("cluster-size"),
    shortfall(run.workloads.length, outcome.summary.workloads.length, "workloads", "workloads.csv"),
  ];
  const disruptions = [
    slot("falls"),
    shortfall(run.disruptions.length, run.disruptionCount, "deaths", "events.csv, with rankings.csv,"),
  ];
  const extra = (heading: string, ids: readonly ExtraSlot[], remarks: Content): Content =>
    extent.charts[ids[0]] > 0 &&
    card(heading, [
      ids.map(slot),
      remarks,
      ids.map((id) => {
        const drawn = groups.find((group) => group.slot === id)?.charts.length ?? 0;
        return shortfall(drawn, extent.charts[id], "such charts", "a run of fewer workloads or nodes");
      }),
    ]);
  const cards: Record<Topic, Content> = {
    memory: card("Memory by node", memory),
    traffic:
      run.workloads.some((workload) => workload.traffic !== undefined) && card("Traffic offered and served", traffic),
    cpu: extra(
      "CPU wanted and granted",
      ["cpu"],
      [
        hint("Summed over the replicas at each sample, so a shortage between two samples does not show."),
        thinning(extent.workloadStride, outcome, "the sample that lacked most"),
      ],
    ),
    queues: extra(
      "Latency and backlog",
      ["latency", "backlog"],
      [
        hint("Latency is that of the attempts that are answered. It has a gap where none is."),
        thinning(extent.workloadStride, outcome, "the highest value in that time"),
      ],
    ),
    disk: extra(
      "Disk of the nodes that ran short",
      ["disk"],
      [
        hint("The use at each sample. An eviction between two samples frees space before it shows."),
        thinning(extent.diskStride, outcome, "the highest value in that time"),
      ],
    ),
    replicas: card("Replicas and nodes", replicas),
  };
  return timeline([
    topicsInOrder(outcome, extent).map((topic) => cards[topic]),
    run.disruptionCount > 0 && card("Each death, and the ranking that chose it", disruptions),
    card("Events", [slot("events"), shortfall(run.events.length, run.eventCount, "events", "events.csv")]),
  ]);
}

function workloadsOf({ summary }: RunAccount): Content {
  const rows = summary.workloads.toSorted(byTrouble).slice(0, MOST_WORKLOAD_ROWS);
  return card("Workloads", [
    grid("Workloads", WORKLOAD_COLUMNS, rows),
    hint(
      "Availability is the share of traffic served or, without traffic, of time with a ready replica. The worst availability at the top is of workloads with traffic. Downtime is the time with no replica serving. Short of CPU is the time in which a replica dropped traffic for want of it.",
    ),
    shortfall(rows.length, summary.workloads.length, "workloads, those that suffered most", "summary.json"),
  ]);
}

function nodeChangesOf({ summary }: RunAccount): Content {
  const all = nodeChangeSentences(summary);
  if (all.length === 0) return false;
  return card("Changes to nodes", [
    sentences(all.slice(0, MOST_NODE_CHANGES)),
    shortfall(MOST_NODE_CHANGES, all.length, "changes", "summary.json"),
  ]);
}

function keptNodesOf({ summary, plan }: RunAccount): Content {
  const all = keptNodeSentences(summary.keptNodes, plan.currency);
  if (all.length === 0) return false;
  return card("Underused nodes", [
    sentences(all.slice(0, MOST_KEPT_CAUSES)),
    hint("Time and cost count from when the autoscaler could have removed the node. Only the first cause is named."),
    shortfall(MOST_KEPT_CAUSES, all.length, "causes", "summary.json"),
  ]);
}

function settingLine(outcome: RunAccount): Content {
  const { calendar } = outcome.plan;
  const start = calendar && `, from ${clockOf(calendar)(0).slice(0, -3)} ${calendar.timeZone}`;
  return [settingOf(outcome), start, outcome.folder !== "" && html` · <a href="../report.html">All cases</a>`];
}

export function runLayout(
  outcome: RunAccount,
  data: PageData & { readonly run: RunHistory },
  extent: Extent,
  dataFiles: readonly string[],
): string {
  const { summary, incidents } = outcome;
  const assumed =
    summary.assumptions.length > 0 ? sentences(summary.assumptions) : html`<p class="why">Nothing was assumed.</p>`;
  const figures = tiles(
    headlinesFor([outcome]).map(({ label, textOf, noteOf }) => [label, textOf(outcome), noteOf?.(outcome)]),
  );
  // The figures go under the shorter column.
  const isShort = incidents.disruptions.length + incidents.neverRan.length <= 2 && summary.cascades.length === 0;
  const left = card("Who fell, and why", [incidentBlocks(outcome, MOST_INCIDENTS), isShort && figures], "story");
  const right = card(
    "Expectations",
    [expectationsOf(summary.expectations), html`<h3>Assumptions</h3>`, assumed, !isShort && figures],
    "expectations",
  );
  return framed({
    title: summary.scenario,
    subtitle: summary.case ?? undefined,
    setting: settingLine(outcome),
    ...bannerOf(verdictAccount(summary), disruptionsSentence(incidents), serviceVerdict(outcome)),
    body: [
      html`<div class="columns">${left}${right}</div>`,
      nodeChangesOf(outcome),
      keptNodesOf(outcome),
      charts(outcome, data, extent),
      workloadsOf(outcome),
    ],
    dataFiles,
    provenances: [runProvenance(outcome.origin, [outcome.plan])],
    data,
  });
}
