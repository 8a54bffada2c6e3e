import { fail, type Span } from "./diagnostic.js";

interface InputLimit {
  readonly most: number;
  readonly rule: string;
}

/** Input beyond these is refused at once, rather than left to exhaust the machine. */
export const LIMITS = {
  scenarioBytes: { most: 16_000_000, rule: "a .pf file may hold at most 16 MB" },
  nesting: { most: 64, rule: "brackets, blocks and definitions may nest at most 64 deep" },
  terms: { most: 2000, rule: "an expression may have at most 2,000 terms" },
  loopWords: { most: 1_000_000, rule: "a file's loops may stand for at most 1 million words" },
  importDepth: { most: 32, rule: "imports may nest at most 32 deep" },
  manifestBytes: { most: 500_000_000, rule: "a manifest file may hold at most 500 MB" },
  yamlDepth: { most: 100, rule: "YAML may nest at most 100 deep" },
  yamlAliasNodes: { most: 10_000_000, rule: "YAML aliases may add at most 10 million nodes" },
  nodes: { most: 50_000, rule: "a cluster may have at most 50,000 nodes" },
  machineRows: { most: 100_000, rule: "a machine table may have at most 100,000 rows" },
  containers: { most: 1_000_000, rule: "a cluster may have at most 1 million containers" },
  durationMs: { most: 3653 * 86_400_000, rule: "a run may last at most 10 years" },
  ticksPerSecond: { most: 10, rule: "a tick must last at least 100 ms" },
  ticks: { most: 1e8, rule: "a run may have at most 100 million ticks" },
  eachRuns: { most: 10_000, rule: "fail each may stand for at most 10,000 runs" },
  tableRows: { most: 3_000_000, rule: "a CSV file may have at most 3 million rows" },
  pulledSteps: { most: 1_000_000, rule: "a pull may have at most 1 million steps" },
  pulledValues: { most: 40_000_000, rule: "a pull may fetch at most 40 million values of one metric" },
  shardRuns: { most: 1_000_000, rule: "a sweep's shard may have at most 1 million runs" },
  pagesInMemory: { most: 100, rule: "a report in a browser may have at most 100 cases" },
  droppedBytes: { most: 200_000_000, rule: "the files in the playground may hold at most 200 MB" },
  linkBytes: { most: 500_000, rule: "a playground's link may hold a scenario of at most 500 kB" },
} as const satisfies Record<string, InputLimit>;

export type LimitName = keyof typeof LIMITS;

export function exceedLimit(name: LimitName, span?: Span, suggestion?: string): never {
  return fail("over-limit", `This is beyond a limit: ${LIMITS[name].rule}.`, span, suggestion);
}

export function checkLimit(name: LimitName, value: number, span?: Span, suggestion?: string): void {
  if (value > LIMITS[name].most) exceedLimit(name, span, suggestion);
}
