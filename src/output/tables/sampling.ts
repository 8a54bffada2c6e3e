import { checkLimit } from "../../diagnostics/limits.js";
import { isBatch, workloadKey } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import { DAY_MS, formatDuration, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../units/duration.js";
import { TABLE_NAMES, type TableName } from "./run-tables.js";

const MOST_ROWS = 200_000;
const FEWEST_SAMPLES = 100;
/** A NodePool has no count, so its nodes are guessed from what they must hold. */
const CONTAINERS_A_NEW_NODE = 10;
const SAMPLED_TABLES = ["nodes", "workloads", "containers"] as const;
const ROUND_INTERVALS_MS = [
  ...[1, 2, 5, 10, 15, 20, 30].map((seconds) => seconds * SECOND_MS),
  ...[1, 2, 3, 5, 10, 12, 15, 20, 30].map((minutes) => minutes * MINUTE_MS),
  ...[1, 2, 3, 4, 6, 12].map((hours) => hours * HOUR_MS),
  DAY_MS,
];

type SampledTable = (typeof SAMPLED_TABLES)[number];

export interface Sampling {
  readonly everyMs: number;
  /** At most, over all sampled tables. */
  readonly rowsPerSample: number;
  /** The tables to write unless others are named. */
  readonly usualTables: readonly TableName[];
  /** Sampled tables that are too large to write unasked. */
  readonly oversized: readonly TableName[];
  /** For the summary's assumptions, if the interval was widened. */
  readonly assumption?: string;
}

/** The most that each pool or workload is ever told to have. */
function largestOrders({ actions }: Plan): Map<string, number> {
  const orders = new Map<string, number>();
  const note = (key: string, count: number): unknown => orders.set(key, Math.max(count, orders.get(key) ?? 0));
  for (const action of actions) {
    if (action.type === "scale") note(action.workload, action.replicas);
    if (action.type === "patch") note(action.workload, action.spec.autoscaler?.maxReplicas ?? action.spec.replicas);
    if (action.type === "scalePool") note(action.pool, action.count);
    if (action.type === "patchPool") note(action.spec.name, action.spec.autoscaling?.max ?? action.spec.count ?? 1);
  }
  return orders;
}

function rowsPerSampleOf(plan: Plan): Record<SampledTable, number> {
  const orders = largestOrders(plan);
  let nodes = 0;
  let containers = 0;
  for (const { name, count, members, autoscaling } of plan.pools) {
    nodes += Math.max(count ?? Math.max(1, members.length), autoscaling?.max ?? 0, orders.get(name) ?? 0);
  }
  for (const spec of plan.workloads) {
    const isJob = isBatch(spec.kind);
    const declared = spec.kind === "DaemonSet" ? nodes : isJob ? spec.job.parallelism : spec.replicas;
    const pods = Math.max(declared, spec.autoscaler?.maxReplicas ?? 0, orders.get(workloadKey(spec)) ?? 0);
    containers += pods * spec.template.containers.length;
  }
  const launched = plan.pools.some(({ karpenter }) => karpenter) ? Math.ceil(containers / CONTAINERS_A_NEW_NODE) : 0;
  return { nodes: Math.max(nodes, launched), workloads: plan.workloads.length, containers };
}

/** A whole number of ticks, and a round figure where one leaves enough samples. */
function intervalFor({ durationMs, tickMs }: Plan, rowsPerSample: number): number {
  const widestMs = Math.max(1, Math.floor(durationMs / FEWEST_SAMPLES / tickMs)) * tickMs;
  const neededMs = Math.max(1, Math.ceil((durationMs * rowsPerSample) / MOST_ROWS / tickMs)) * tickMs;
  if (neededMs === tickMs) return tickMs;
  const roundMs = ROUND_INTERVALS_MS.find((ms) => ms >= neededMs && ms <= widestMs && ms % tickMs === 0);
  return roundMs ?? Math.min(neededMs, widestMs);
}

/** Only naming an oversized table changes the interval, so that a table's bytes do not depend on its neighbours. */
export function chooseSampling(plan: Plan, named: readonly TableName[] = [], askedEveryMs?: number): Sampling {
  const rows = rowsPerSampleOf(plan);
  const samples = Math.min(FEWEST_SAMPLES, plan.durationMs / (askedEveryMs ?? plan.tickMs));
  const oversized: TableName[] = SAMPLED_TABLES.filter((name) => rows[name] * samples > MOST_ROWS);
  // Nodes and workloads always count, because the page draws them.
  const countsContainers = !oversized.includes("containers") || named.includes("containers");
  const rowsPerSample = Math.max(rows.nodes, rows.workloads, countsContainers ? rows.containers : 0);
  const everyMs = askedEveryMs ?? intervalFor(plan, rowsPerSample);
  checkLimit("samples", plan.durationMs / everyMs, undefined, "Choose a longer --every.");
  const widening =
    `Samples are taken every ${formatDuration(everyMs)}, not every tick, to keep tables small. ` +
    "Peaks are kept; --every overrides it.";
  return {
    everyMs,
    rowsPerSample,
    usualTables: TABLE_NAMES.filter((name) => name !== "cgroups" && !oversized.includes(name)),
    oversized,
    assumption: askedEveryMs === undefined && everyMs !== plan.tickMs ? widening : undefined,
  };
}
