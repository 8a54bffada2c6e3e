import type { UntiedMetric } from "../../scenario/plan.js";
import { qualified } from "../../units/wording.js";
import type { ClusterFit } from "../fit/fit.js";
import { fittedSections, hasFittedTraffic } from "./fitted-workloads.js";
import type { PoolDraft } from "./new-pool.js";
import type { StarterWorkload } from "./subjects.js";
import { guessPatch, PEAK_TRAFFIC } from "./usage-lines.js";
import { quoted } from "./wording.js";

export interface StarterExpectation {
  readonly text: string;
  /** Why it is commented out. */
  readonly obstacle?: string;
  /** Present if it stands even where it fails, because the failure is real. It says what is known of that. */
  readonly remedy?: string;
}

export interface StarterPool extends PoolDraft {
  readonly name: string;
  /** The param that gives its count. */
  readonly param: string;
}

export interface Starter {
  readonly paths: readonly string[];
  readonly duration: string;
  readonly warmup: string;
  /** Empty if there is a NodePool, since Karpenter then decides on the nodes. */
  readonly pools: readonly StarterPool[];
  /** The name of the first imported NodePool. */
  readonly nodePool?: string;
  readonly untiedMetrics: readonly UntiedMetric[];
  /** Without any, two made-up workloads stand in. */
  readonly subjects: readonly StarterWorkload[];
  readonly fit?: ClusterFit;
  readonly claims: readonly StarterExpectation[];
}

export const EXAMPLE_WORKLOADS = ["web", "database"];

const EXAMPLES = `# Workloads are written here, or imported from manifests: import "k8s/"
# \`requests\` and \`limits\` are what Kubernetes is told; \`usage\` is what the program really takes.
# \`load\` is one replica's share of the traffic, so losing a replica makes the others work harder.
deployment web {
  replicas 4
  requests cpu=1, memory=1Gi
  limits memory=2Gi
  traffic demand
  needs database                         # its requests fail when the database does not answer
  usage memory=500Mi + 4Mi * load, cpu=100m + 20m * load
}

statefulSet database {
  limits cpu=2, memory=4Gi               # limits alone become the requests too: the class is Guaranteed
  usage memory=3Gi, cpu=200m + 10m * load
}`;

const USAGE_LESSON = `# What each program really takes. A \`guess\` comes from the requests, and \`size\` will not go by it: write
# \`usage\` in its place. \`load\` is one replica's share of the traffic. Memory can follow it too, or a curve:
#   usage memory=200Mi + 1Mi * load        usage memory=200Mi + leak(10Mi, per: 1h)
# A measurement also replaces a guess. To read what \`kubectl top pods -A --containers\` printed:
#   measured "top.txt"`;

function mainPool({ pools }: Starter): StarterPool | undefined {
  return pools.toSorted((a, b) => a.rank - b.rank)[0];
}

function opening(starter: Starter): string {
  const { paths, duration, warmup } = starter;
  const pool = mainPool(starter);
  const imports = paths.map((path) => `import ${quoted(path)}`).join("\n");
  return `# A podfall scenario. Save it${paths.length > 0 ? " in the folder where you ran `podfall init`," : ""} as cluster.pf, say, and then:
#   podfall run cluster.pf
#   podfall ${pool ? `size cluster.pf --min workers=1..${Math.max(30, 2 * pool.workers)}` : "sweep cluster.pf --seeds 20"}

scenario "My cluster" {
  duration ${duration}
  ${`warmup ${warmup}`.padEnd(38)} # pods start before time 0, so their start loses no traffic
}${paths.length > 0 ? `\n\n# Paths are relative to this file.\n${imports}` : ""}`;
}

function poolText({ name, param, workers, lines }: StarterPool): string {
  return `param ${param} = ${workers}

node ${name} {
  count ${param}
${lines.map((line) => `  ${line}\n`).join("")}  cost 0.17                              # a node, an hour
}`;
}

const KARPENTER = `# Karpenter launches the nodes, at the shipped list prices. For your own, add: machines "prices.csv"
karpenter { boot 60s }                   # from a launch until the node is Ready`;

function nodes({ pools }: Starter): string {
  if (pools.length === 0) return KARPENTER;
  return `# A param is a number that --set, sweep and size can replace.\n${pools.map(poolText).join("\n\n")}`;
}

const TRAFFIC = `# Requests a second. The usage lines below suit a peak of ${PEAK_TRAFFIC}: when you put in your real peak, change them too.
param peak-traffic = ${PEAK_TRAFFIC}
curve demand = wave(peak-traffic / 5, peak-traffic, period: 24h, peak: 13h)
# Or replay your own day, scaled to that peak. For 2500, write the highest value in your file:
#   curve demand = trace("traffic.csv", column: "rps") * peak-traffic / 2500
# Multiply either curve by noise(5%) to make seeds differ.`;

function claimLine({ text, obstacle, remedy }: StarterExpectation): string {
  return obstacle ? `# expect ${text}    # ${obstacle}` : `expect ${text}${remedy ? `    # ${remedy}` : ""}`;
}

function ending(starter: Starter): string {
  const { claims, fit } = starter;
  const lines = claims.map(claimLine);
  const doubling = fit ? hasFittedTraffic(fit) && "growth = 2" : `peak-traffic = ${2 * PEAK_TRAFFIC}`;
  return `# What must hold. \`run\` exits 1 if one fails${starter.pools.length > 0 ? ", and `size` finds the fewest workers that keep them all" : ""}.
${lines.join("\n")}

# Each case runs the scenario again with something added. Take the # off these to try a bad day:
# case "an ordinary day" { }
# case "a node is lost" { at 30m fail node busiest ${mainPool(starter)?.name ?? quoted(starter.nodePool ?? "")} for 20m }${doubling ? `\n# case "twice the traffic" { set ${doubling} }` : ""}`;
}

function workloadSections({ subjects, fit, duration }: Starter): string[] {
  if (fit) return fittedSections(fit, subjects, duration === "24h");
  const guesses = subjects.flatMap((subject) => guessPatch(subject) ?? []);
  return [TRAFFIC, subjects.length > 0 ? [USAGE_LESSON, ...guesses].join("\n") : EXAMPLES];
}

function metricSections({ untiedMetrics }: Starter): string[] {
  if (untiedMetrics.length === 0) return [];
  const lines = untiedMetrics.map(
    ({ metric, namespace, name }) => `# metric ${quoted(metric)} = traffic(${quoted(qualified(namespace, name))})`,
  );
  const lesson =
    '# Autoscalers read these metrics, and the verdict is "cannot tell" until each has a value: a curve, or traffic.';
  return [[lesson, ...lines].join("\n")];
}

export function starterText(starter: Starter): string {
  return `${[opening(starter), nodes(starter), ...workloadSections(starter), ...metricSections(starter), ending(starter)].join("\n\n")}\n`;
}
