import { fail, type Span } from "./diagnostic.js";

interface InputLimit {
  readonly most: number;
  readonly rule: string;
}

const SCENARIO = {
  scenarioBytes: { most: 4_000_000, rule: "a scenario's .pf files may hold at most 4 MB" },
  nesting: { most: 64, rule: "brackets, blocks and definitions may nest at most 64 deep" },
  terms: { most: 2000, rule: "an expression may have at most 2,000 terms" },
  keys: { most: 1000, rule: "a property, such as labels, may have at most 1,000 keys" },
  globLength: { most: 1000, rule: "a glob may have at most 1,000 characters" },
  // Each star multiplies the time that a failing match can take.
  globStars: { most: 5, rule: "a glob may have at most 5 stars" },
  loopWords: { most: 1_000_000, rule: "a file's loops may stand for at most 1 million words" },
  importDepth: { most: 32, rule: "imports may nest at most 32 deep" },
  cases: { most: 1000, rule: "a scenario may have at most 1,000 cases" },
  caseObjects: { most: 500_000, rule: "all cases together may have at most 500,000 statements and imported objects" },
} as const;

const CLUSTER = {
  nodes: { most: 50_000, rule: "a cluster may have at most 50,000 nodes" },
  // A queue's servers and a container's exclusive CPUs are gone through one by one.
  cores: { most: 1_000_000, rule: "a node may have at most 1 million cores" },
  workloads: { most: 200_000, rule: "a cluster may have at most 200,000 workloads" },
  containers: { most: 400_000, rule: "a cluster may have at most 400,000 containers" },
  podContainers: { most: 200, rule: "a pod may have at most 200 containers" },
  processes: { most: 32_768, rule: "a container may have at most 32,768 processes" },
  callDepth: { most: 64, rule: "a chain of needs or calls may be at most 64 long" },
  retries: { most: 20, rule: "a request may be retried at most 20 times" },
} as const;

const RUN = {
  durationMs: { most: 3653 * 86_400_000, rule: "a run may last at most 10 years" },
  ticksPerSecond: { most: 10, rule: "a tick must last at least 100 ms" },
  ticks: { most: 1e8, rule: "a run may have at most 100 million ticks" },
  samples: { most: 1e8, rule: "a run may have at most 100 million samples" },
  actions: { most: 200_000, rule: "a run may have at most 200,000 actions, counting each match of a glob" },
  expectations: { most: 200_000, rule: "a run may have at most 200,000 expectations, counting each match of a glob" },
  eachRuns: { most: 10_000, rule: "fail each may stand for at most 10,000 runs" },
} as const;

const DATA = {
  manifestBytes: { most: 500_000_000, rule: "a manifest file may hold at most 500 MB" },
  yamlDepth: { most: 100, rule: "YAML may nest at most 100 deep" },
  yamlAliasNodes: { most: 10_000_000, rule: "YAML aliases may add at most 10 million nodes" },
  machineRows: { most: 100_000, rule: "a machine table may have at most 100,000 rows" },
  tableRows: { most: 3_000_000, rule: "a CSV file may have at most 3 million rows" },
  tableCells: { most: 30_000_000, rule: "a CSV file may have at most 30 million cells" },
  pulledSteps: { most: 1_000_000, rule: "a pull may have at most 1 million steps" },
  pulledValues: { most: 40_000_000, rule: "a pull may fetch at most 40 million values of one metric" },
} as const;

const STUDY = {
  shardRuns: { most: 1_000_000, rule: "a sweep's shard, size and a case of test may each have at most 1 million runs" },
  searchSeeds: { most: 100_000, rule: "weakest, tune and diff may take at most 100,000 seeds, over all cases" },
  situations: { most: 10_000_000, rule: "a duel may have at most 10 million situations" },
  // Each thread has a heap of its own, so a mistyped number could exhaust the machine.
  jobs: { most: 256, rule: "a command may have at most 256 jobs" },
  // Kubernetes' bound on an Indexed Job's parallelism.
  jobShards: { most: 100_000, rule: "a printed Job may have at most 100,000 shares" },
} as const;

const BROWSER = {
  pagesInMemory: { most: 100, rule: "a report in a browser may have at most 100 cases" },
  droppedBytes: { most: 200_000_000, rule: "the files in the playground may hold at most 200 MB" },
  linkBytes: { most: 500_000, rule: "a playground's link may hold a scenario of at most 500 kB" },
} as const;

/** As the manual's table groups them. */
export const LIMITS_BY_TOPIC: Readonly<Record<string, Readonly<Record<string, InputLimit>>>> = {
  Scenario: SCENARIO,
  Cluster: CLUSTER,
  Run: RUN,
  "Manifests and data": DATA,
  "Many runs": STUDY,
  Browser: BROWSER,
};

/** Input beyond these is refused at once, rather than left to exhaust the machine. scripts/check-limits.mjs tries them. */
export const LIMITS = { ...SCENARIO, ...CLUSTER, ...RUN, ...DATA, ...STUDY, ...BROWSER } as const;

export type LimitName = keyof typeof LIMITS;

export function exceedLimit(name: LimitName, span?: Span, suggestion?: string): never {
  return fail("over-limit", `This is beyond a limit: ${LIMITS[name].rule}.`, span, suggestion);
}

export function checkLimit(name: LimitName, value: number, span?: Span, suggestion?: string): void {
  if (value > LIMITS[name].most) exceedLimit(name, span, suggestion);
}
