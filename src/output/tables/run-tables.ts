import type {
  CandidateRow,
  CgroupRow,
  ContainerSample,
  CostRow,
  HourRow,
  NodeSample,
  PodRow,
  RankingRows,
  SimulationEvent,
  WorkloadCostRow,
  WorkloadSample,
} from "../../simulation/rows.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { SECOND_MS } from "../../units/duration.js";
import type { DeathRow } from "./deaths.js";
import { type Column, dateColumn, flagColumn, numberColumn, type Table, textColumn } from "./table.js";

export const TABLE_NAMES = [
  "events",
  "pods",
  "nodes",
  "workloads",
  "containers",
  "rankings",
  "costs",
  "cgroups",
  "deaths",
  "hours",
  "workload_costs",
] as const;
export type TableName = (typeof TABLE_NAMES)[number];

export interface RankedRow {
  readonly ranking: RankingRows;
  /** From 1. */
  readonly rank: number;
  readonly candidate: CandidateRow;
}

export interface RowsByTable {
  readonly events: SimulationEvent;
  readonly pods: PodRow;
  readonly nodes: NodeSample;
  readonly workloads: WorkloadSample;
  readonly containers: ContainerSample;
  readonly rankings: RankedRow;
  readonly costs: CostRow;
  readonly cgroups: CgroupRow;
  readonly deaths: DeathRow;
  readonly hours: HourRow;
  readonly workload_costs: WorkloadCostRow;
}

export type RunTables = { readonly [Name in TableName]: Table<RowsByTable[Name]> };

type KeysOf<Row, Value> = { [Key in keyof Row]-?: Row[Key] extends Value | undefined ? Key : never }[keyof Row] &
  string;
type ReadNumber<Row> = (row: Row) => number | undefined;

/** Columns named as their fields are. The long tables spell theirs out, since a computed key is slower to read. */
function texts<Row>(...keys: KeysOf<Row, string>[]): Column<Row>[] {
  return keys.map((key) => textColumn(key, (row) => row[key] as string | undefined));
}

const seconds = <Row>(name: string, read: ReadNumber<Row>): Column<Row> => numberColumn(name, read, 3, SECOND_MS);
const mebibytes = <Row>(name: string, read: ReadNumber<Row>): Column<Row> => numberColumn(name, read, 3, MEBIBYTE);
const amount = <Row>(name: string, read: ReadNumber<Row>): Column<Row> => numberColumn(name, read, 3);

const EVENT_COLUMNS: Column<SimulationEvent>[] = [
  amount("time_s", (row) => row.timeSeconds),
  dateColumn("clock", (row) => row.clock),
  ...texts<SimulationEvent>("event", "reason", "namespace", "workload", "pod", "container", "node"),
  numberColumn("exit_code", (row) => row.exitCode),
  textColumn("message", (row) => row.message),
];

const POD_COLUMNS: Column<PodRow>[] = [
  ...texts<PodRow>("namespace", "workload", "pod", "node", "qos"),
  amount("priority", (row) => row.priority),
  ...texts<PodRow>("phase", "reason"),
  seconds("created_s", (row) => row.createdMs),
  seconds("started_s", (row) => row.startedMs),
  seconds("ended_s", (row) => row.endedMs),
  amount("restarts", (row) => row.restarts),
  amount("oom_kills", (row) => row.oomKills),
  amount("cpu_request_m", (row) => row.cpuRequestMillis),
  amount("cpu_limit_m", (row) => row.cpuLimitMillis),
  mebibytes("memory_request_mib", (row) => row.memoryRequestBytes),
  mebibytes("memory_limit_mib", (row) => row.memoryLimitBytes),
  mebibytes("memory_peak_mib", (row) => row.memoryPeakBytes),
];

const NODE_COLUMNS: Column<NodeSample>[] = [
  textColumn("node", (row) => row.node),
  textColumn("pool", (row) => row.pool),
  textColumn("zone", (row) => row.zone),
  flagColumn("ready", (row) => row.isReady),
  amount("pods", (row) => row.pods),
  mebibytes("memory_capacity_mib", (row) => row.memoryCapacityBytes),
  mebibytes("memory_allocatable_mib", (row) => row.memoryAllocatableBytes),
  mebibytes("memory_requested_mib", (row) => row.memoryRequestedBytes),
  mebibytes("memory_used_mib", (row) => row.memoryUsedBytes),
  mebibytes("memory_peak_mib", (row) => row.memoryPeakBytes),
  mebibytes("memory_available_mib", (row) => row.memoryAvailableBytes),
  amount("cpu_capacity_m", (row) => row.cpuCapacityMillis),
  amount("cpu_allocatable_m", (row) => row.cpuAllocatableMillis),
  amount("cpu_requested_m", (row) => row.cpuRequestedMillis),
  amount("cpu_used_m", (row) => row.cpuUsedMillis),
  flagColumn("memory_pressure", (row) => row.hasMemoryPressure),
  flagColumn("disk_pressure", (row) => row.hasDiskPressure),
  flagColumn("pid_pressure", (row) => row.hasPidPressure),
  textColumn("machine", (row) => row.machine),
  textColumn("capacity_type", (row) => row.capacityType),
];

const WORKLOAD_COLUMNS: Column<WorkloadSample>[] = [
  seconds("interval_s", (row) => row.intervalMs),
  textColumn("namespace", (row) => row.namespace),
  textColumn("workload", (row) => row.workload),
  amount("desired", (row) => row.desired),
  amount("ready", (row) => row.ready),
  amount("ready_min", (row) => row.readyMin),
  amount("pending", (row) => row.pending),
  amount("traffic", (row) => row.traffic),
  amount("served", (row) => row.served),
  mebibytes("memory_mib", (row) => row.memoryBytes),
  amount("cpu_used_m", (row) => row.cpuUsedMillis),
  amount("latency_p50_ms", (row) => row.medianLatencyMs),
  amount("latency_p99_ms", (row) => row.p99LatencyMs),
  amount("backlog", (row) => row.backlog),
  amount("retries", (row) => row.retriesPerSecond),
];

const CONTAINER_COLUMNS: Column<ContainerSample>[] = [
  textColumn("namespace", (row) => row.namespace),
  textColumn("workload", (row) => row.workload),
  textColumn("pod", (row) => row.pod),
  textColumn("container", (row) => row.container),
  textColumn("node", (row) => row.node),
  textColumn("state", (row) => row.state),
  textColumn("qos", (row) => row.qos),
  amount("oom_score_adj", (row) => row.oomScoreAdj),
  mebibytes("memory_mib", (row) => row.memoryBytes),
  mebibytes("memory_peak_mib", (row) => row.memoryPeakBytes),
  amount("cpu_demand_m", (row) => row.cpuDemandMillis),
  amount("cpu_used_m", (row) => row.cpuUsedMillis),
  numberColumn("throttled_ratio", (row) => row.throttledRatio, 4),
  amount("restarts", (row) => row.restarts),
];

const RANKING_COLUMNS: Column<RankedRow>[] = [
  seconds("time_s", (row) => row.ranking.timeMs),
  textColumn("node", (row) => row.ranking.node),
  textColumn("decision", (row) => row.ranking.decision),
  amount("rank", (row) => row.rank),
  textColumn("namespace", (row) => row.candidate.namespace),
  textColumn("pod", (row) => row.candidate.pod),
  textColumn("container", (row) => row.candidate.container),
  textColumn("qos", (row) => row.candidate.qos),
  amount("priority", (row) => row.candidate.priority),
  amount("usage", (row) => row.candidate.usage),
  amount("request", (row) => row.candidate.request),
  textColumn("unit", (row) => row.ranking.unit),
  flagColumn("exceeds_request", (row) => row.candidate.usage > row.candidate.request),
  amount("score", (row) => row.candidate.score),
  flagColumn("chosen", (row) => row.candidate.isChosen),
];

const COST_COLUMNS: Column<CostRow>[] = [
  amount("day", (row) => row.day),
  dateColumn("date", (row) => row.date),
  textColumn("pool", (row) => row.pool),
  numberColumn("node_hours", (row) => row.nodeHours),
  numberColumn("cost", (row) => row.cost),
  textColumn("currency", (row) => row.currency),
];

const CGROUP_COLUMNS = texts<CgroupRow>("node", "level", "namespace", "pod", "container", "file", "value");

const CASE_COLUMN = textColumn<{ readonly caseName?: string }>("case", (row) => row.caseName);

const DEATH_COLUMNS: Column<DeathRow>[] = [
  CASE_COLUMN,
  amount("time_s", (row) => row.timeSeconds),
  dateColumn("clock", (row) => row.clock),
  ...texts<DeathRow>("kind", "cause", "namespace", "workload", "pod", "container", "node", "why"),
];

const HOUR_COLUMNS: Column<HourRow>[] = [
  CASE_COLUMN,
  seconds("time_s", (row) => row.startMs),
  dateColumn("clock", (row) => row.clock),
  seconds("covered_s", (row) => row.coveredMs),
  ...texts<HourRow>("namespace", "workload"),
  amount("offered", (row) => row.offered),
  amount("served", (row) => row.offered - row.lost),
  amount("lost", (row) => row.lost),
];

export const WORKLOAD_COST_COLUMNS: Column<WorkloadCostRow>[] = [
  CASE_COLUMN,
  ...texts<WorkloadCostRow>("namespace", "workload"),
  numberColumn("cost", (row) => row.cost),
  numberColumn("share", (row) => row.share),
  textColumn("currency", (row) => row.currency),
];

/** `clockAt` gives the `clock` column. Columns are public: add, never rename. */
export function runTables(clockAt: (timeMs: number) => string): RunTables {
  const time: Column<{ readonly timeMs: number }>[] = [
    seconds("time_s", (row) => row.timeMs),
    dateColumn("clock", (row) => clockAt(row.timeMs)),
  ];
  return {
    events: { name: "events", columns: EVENT_COLUMNS },
    pods: { name: "pods", columns: POD_COLUMNS },
    nodes: { name: "nodes", columns: [...time, ...NODE_COLUMNS] },
    workloads: { name: "workloads", columns: [...time, ...WORKLOAD_COLUMNS] },
    containers: { name: "containers", columns: [...time, ...CONTAINER_COLUMNS] },
    rankings: { name: "rankings", columns: RANKING_COLUMNS },
    costs: { name: "costs", columns: COST_COLUMNS },
    cgroups: { name: "cgroups", columns: CGROUP_COLUMNS },
    deaths: { name: "deaths", columns: DEATH_COLUMNS },
    hours: { name: "hours", columns: HOUR_COLUMNS },
    workload_costs: { name: "workload_costs", columns: WORKLOAD_COST_COLUMNS },
  };
}
