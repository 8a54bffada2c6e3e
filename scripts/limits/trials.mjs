// The inputs of scripts/check-limits.mjs. Each is as large as it is told to be in one way, and small in every other.
//   isLong: its time grows with its size, as it should, so it only has to be still at work when it is stopped.
//   step: how much more than the limit is the least that this shape of input can be. By default 1.
//   isSlowToRefuse: the limit is met only after much reading, so the suite leaves the refusal to the script.
//   bound: stands for a limit that is not one of `LIMITS`.
import { createServer } from "node:http";

const NODE = "node n { capacity cpu=4, memory=8Gi }\n";
const SHORT = "scenario { duration 1m }\n";
const SMALL = `${SHORT}${NODE}`;
const LEAN = "--tables events --no-report";
const USED = "usage cpu=1m, memory=10Mi";
const SIZED = `${SMALL}param size = 1\ndeployment a { replicas size; traffic 5; usage cpu=1m * load, memory=10Mi }\nexpect ready(a) > 0`;

const many = (count, itemOf, separator = "\n") => Array.from({ length: count }, (_, at) => itemOf(at)).join(separator);
const pool = (count) => `node w { count ${count}; capacity cpu=64, memory=256Gi; zones a, b, c }\n`;
const poolFor = (pods) => pool(Math.ceil(pods / 80));
const run = (text, flags = "", files = {}) => ({ files: { "s.pf": text, ...files }, args: `run s.pf ${flags}`.trim() });
const withManifest = (text, name = "m.yaml") => run(`${SMALL}import "${name}"`, "", { [name]: text });
const command = (args) => ({ files: { "s.pf": SIZED, "order.mjs": "export default (pods) => pods;" }, args });

/** As many statements, each about the same hundred Deployments, as make `count` in all. */
function forEachMatch(count, statementOf, unit = "s") {
  const deployments = many(100, (at) => `deployment d${at} { ${USED} }`);
  return `scenario { duration ${count / 100}${unit} }\n${pool(5)}${deployments}\n${many(count / 100, statementOf)}`;
}

/** Whole items, and then spaces up to the length. */
function* filled(length, head, itemOf, tail = "") {
  let chunk = head;
  let left = length - head.length - tail.length;
  for (let at = 0, item = itemOf(0); item.length <= left; item = itemOf(++at)) {
    [chunk, left] = [chunk + item, left - item.length];
    if (chunk.length < 1e6) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk + tail + " ".repeat(left);
}

function* lines(head, count, lineOf) {
  yield head;
  for (let from = 0; from < count; from += 1000)
    yield many(Math.min(1000, count - from), (at) => `${lineOf(from + at)}\n`, "");
}

function deployment(name, replicas, more = {}) {
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: "app", image: "app" }] } };
  const spec = { replicas, selector: { matchLabels: { app: name } }, template };
  return { apiVersion: "apps/v1", kind: "Deployment", metadata: { name, ...more }, spec };
}

/** About 6 kB as kubectl prints it, like a real pod. */
function dumpedPod(at) {
  const env = Array.from({ length: 25 }, (_, each) => ({ name: `SETTING_${each}`, value: `value ${each}` }));
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "ReplicaSet", name: `app-${at >> 4}-abc`, controller: true }];
  const spec = { containers: [{ name: "app", image: "app", env }], nodeName: `w-${1 + (at % 2000)}` };
  const metadata = { name: `app-${at >> 4}-abc-${at}`, ownerReferences };
  const pod = { apiVersion: "v1", kind: "Pod", metadata, spec, status: { phase: "Running" } };
  return `${at > 0 ? "," : ""}${JSON.stringify(pod, null, 4).replace(/^/gm, " ".repeat(12))}\n`;
}

/** Answers the query for memory with `values` values, in as many series as that takes. */
function pulled(steps, values = steps) {
  const last = 1_700_000_040;
  const first = last - (steps - 1) * 60;
  const server = createServer((request, response) => {
    const { query, start, end } = Object.fromEntries(new URL(request.url, "http://mock").searchParams);
    const seriesOf = (at) => {
      const until = Math.min(end, first + (values - at * steps - 1) * 60);
      const points = many(Math.max(0, (until - start) / 60 + 1), (step) => `[${Number(start) + step * 60},"1e8"]`, ",");
      return `{"metric":{"namespace":"a","pod":"p-${at}","container":"c"},"values":[${points}]}`;
    };
    const result = query.includes("working_set") ? many(Math.ceil(values / steps), seriesOf, ",") : "";
    response.end(`{"status":"success","data":{"resultType":"matrix","result":[${result}]}}`);
  });
  const [from, to] = [first, last].map((seconds) => new Date(seconds * 1000).toISOString());
  return { server, args: `pull --from ${from} --to ${to} --step 1m --out metrics` };
}

function table(rows, columns) {
  const header = `time,${many(columns - 1, (at) => `c${at}`, ",")}\n`;
  const data = lines(header, rows - 1, (at) => `${at},${many(columns - 1, (each) => (at + each) % 97, ",")}`);
  return run(`${SMALL}pod a { traffic trace("t.csv", column: "c0") }`, "", { "t.csv": data });
}

export const TRIALS = [
  {
    limit: "scenarioBytes",
    shape: "workloads",
    inputOf: (bytes) =>
      run(filled(bytes, SHORT + poolFor(bytes / 60), (at) => `deployment d${at} { requests cpu=1m; ${USED} }\n`)),
  },
  {
    limit: "scenarioBytes",
    shape: "block",
    inputOf: (bytes) =>
      run(filled(bytes, `${SMALL}namespace a {`, (at) => `pvc c${at} { requests storage=1Gi };`, "}")),
  },
  {
    limit: "scenarioBytes",
    shape: "params",
    inputOf: (bytes) => run(filled(bytes, `${SMALL}pod a\n`, (at) => `param p${at} = ${at}\n`)),
  },
  {
    limit: "scenarioBytes",
    shape: "patches",
    inputOf: (bytes) => run(filled(bytes, `${SMALL}pod a\n`, (at) => `patch a { labels k${at % 1000}=v }\n`)),
  },
  {
    limit: "scenarioBytes",
    shape: "fmt",
    inputOf: (bytes) => ({ files: { "s.pf": filled(bytes, "", (at) => `pod p${at} {start 1s}\n`) }, args: "fmt s.pf" }),
  },
  { limit: "nesting", inputOf: (depth) => run(`${SMALL}param p = ${"(".repeat(depth)}1${")".repeat(depth)}`) },
  {
    limit: "callDepth",
    inputOf: (depth) =>
      run(`${SMALL}${many(depth, (at) => `pod p${at} { traffic 1; needs p${at + 1} }`)}\npod p${depth}`),
  },
  { limit: "terms", inputOf: (terms) => run(`${SMALL}pod a { usage memory=${many(terms, () => "1Mi", " + ")} }`) },
  {
    limit: "globLength",
    inputOf: (length) => run(`${SMALL}pod ${"a".repeat(63)}\nomit "[${"a".repeat(length - 3)}]*"`),
  },
  { limit: "globStars", inputOf: (stars) => run(`${SMALL}pod ${"a".repeat(63)}\nomit "${"a*".repeat(stars)}"`) },
  {
    limit: "loopWords",
    step: 10,
    inputOf: (words) => run(`${SMALL}pod a\nfor x in 1..${words / 10} { patch a { start 1s } }`),
  },
  { limit: "keys", inputOf: (keys) => run(`${SMALL}pod a { labels ${many(keys, (at) => `k${at}=v`, ", ")} }`) },
  {
    limit: "importDepth",
    inputOf: (depth) => {
      const files = Array.from({ length: depth }, (_, at) => [
        `${at}.pf`,
        at + 1 < depth ? `import "${at + 1}.pf"` : NODE,
      ]);
      return run('import "0.pf"', "", Object.fromEntries(files));
    },
  },
  {
    limit: "manifestBytes",
    isSlowToRefuse: true,
    inputOf: (bytes) => {
      const dump = filled(bytes, '{"apiVersion": "v1", "kind": "List", "items": [\n', dumpedPod, "]}");
      return run(`${SHORT}${pool(2000)}import "m.json"`, "", { "m.json": dump });
    },
  },
  {
    limit: "yamlDepth",
    inputOf: (depth) =>
      withManifest(
        `${JSON.stringify(deployment("a", 1)).slice(0, -1)},"status":{"a":${"[".repeat(depth - 2)}${"]".repeat(depth - 2)}}}`,
      ),
  },
  {
    limit: "yamlAliasNodes",
    step: 1000,
    inputOf: (nodes) => {
      const status = `{a: &a [${many(999, () => 1, ",")}], b: [${many(nodes / 1000, () => "*a", ",")}]}`;
      return withManifest(`# aliases\n${JSON.stringify(deployment("a", 1)).slice(0, -1)}, "status": ${status}}`);
    },
  },
  { limit: "nodes", inputOf: (nodes) => run(`${SHORT}${pool(nodes)}daemonSet a { ${USED} }`) },
  {
    limit: "nodes",
    shape: "pools",
    isSlowToRefuse: true,
    inputOf: (nodes) =>
      run(
        `${SHORT}${many(nodes, (at) => `node n${at} { capacity cpu=1, memory=1Gi }`)}\ndeployment a { replicas 100 }`,
      ),
  },
  {
    limit: "containers",
    shape: "deployments",
    inputOf: (count) => {
      const replicas = (at) => Math.min(100, count - at * 100);
      const workloads = many(Math.ceil(count / 100), (at) => `deployment d${at} { replicas ${replicas(at)}; ${USED} }`);
      return run(SHORT + poolFor(count) + workloads);
    },
  },
  {
    limit: "containers",
    shape: "replicas",
    inputOf: (count) => run(`${SHORT}${poolFor(count)}deployment a { replicas ${count} }`),
  },
  { limit: "containers", shape: "pending", inputOf: (count) => run(`${SMALL}deployment a { replicas ${count} }`) },
  {
    limit: "containers",
    shape: "manifest",
    inputOf: (count) => run(`${SMALL}at 5s apply "m.json"`, "", { "m.json": JSON.stringify(deployment("a", count)) }),
  },
  {
    limit: "containers",
    shape: "cronJob",
    inputOf: (count) =>
      run(`scenario { duration 90s }\n${NODE}cronJob a { schedule "1 * * * *"; parallelism ${count}; runs 1s }`),
  },
  {
    limit: "containers",
    shape: "statefulSet",
    inputOf: (count) => run(`scenario { duration 10m }\n${NODE}statefulSet a { replicas ${count} }`),
  },
  {
    limit: "podContainers",
    inputOf: (count) =>
      run(`${SMALL}pod a { limits memory=1Gi; ${many(count - 1, (at) => `sidecar s${at} { ${USED} }`)} }`),
  },
  {
    limit: "cores",
    inputOf: (cores) =>
      run(`node n { capacity cpu=${cores}, memory=8Gi; kubelet { cpuManagerPolicy static; kubeReserved cpu=1 } }
        pod pinned { limits cpu=${cores >> 1}, memory=1Gi }
        pod busy { traffic 1e6 * noise(10%); usage cpu=400m * load; serving { timeout 1s } }`),
  },
  {
    limit: "processes",
    inputOf: (count) =>
      run(
        `${SMALL}kubelet { singleProcessOOMKill true }\npod a { processes ${count}; limits memory=1Mi; usage memory=99Gi }`,
      ),
  },
  {
    limit: "retries",
    inputOf: (count) =>
      run(`${SMALL}pod a { traffic 999; usage cpu=1 * load; serving { timeout 1s; retries ${count} } }`),
  },
  {
    limit: "workloads",
    isSlowToRefuse: true,
    inputOf: (count) => run(SHORT + poolFor(count) + many(count, (at) => `pod p${at}`)),
  },
  {
    limit: "actions",
    step: 100,
    inputOf: (count) => run(forEachMatch(count, (at) => `at ${at}s scale "d*" to ${at % 3}`)),
  },
  {
    limit: "actions",
    shape: "rollouts",
    step: 100,
    isSlowToRefuse: true,
    inputOf: (count) =>
      run(
        forEachMatch(count, (at) => `at ${at}m patch "d*" { labels v=${at} }`, "m"),
        LEAN,
      ),
  },
  {
    limit: "expectations",
    step: 100,
    inputOf: (count) => run(forEachMatch(count, (at) => `expect always ready("d*") <= ${at + 1}`)),
  },
  { limit: "cases", inputOf: (count) => run(`${SMALL}pod a\n${many(count, (at) => `case c${at} { }`)}`) },
  {
    limit: "caseObjects",
    step: 100,
    inputOf: (count) => {
      const pods = many(count / 100 - 2, (at) => `pod p${at}`);
      return run(`${SHORT}${poolFor(count / 100)}pod a\n${pods}\n${many(100, (at) => `case c${at} { }`)}`);
    },
  },
  {
    limit: "eachRuns",
    step: 1000,
    inputOf: (runs) => {
      const poolOf = (at) => `node w${at} { count ${at > 0 ? 10 : runs / 1000}; capacity cpu=1, memory=1Gi }`;
      return run(`${SHORT}${many(4, poolOf)}\npod a\n${many(4, (at) => `at ${at + 1}s fail each node w${at}`)}`, LEAN);
    },
  },
  {
    limit: "otherCounts",
    bound: { most: 2 ** 31 - 1, rule: "must be at most 2147483647" },
    inputOf: (count) =>
      run(`scenario { duration 5m }
        node n {
          count 2; capacity cpu=8, memory=8Gi
          kubelet { maxPods ${count}; cpuManagerPolicy static; kubeReserved cpu=1 }
        }
        deployment a {
          replicas 2; strategy maxSurge=${count}, maxUnavailable=${count}; disruptionBudget minAvailable=${count}
          limits cpu=2, memory=1Gi; threads ${count}; traffic 100; usage cpu=50m * load; serving { queue ${count} }
          livenessProbe failureThreshold=${count}; readinessProbe successThreshold=${count}
        }
        job b { completions ${count}; backoffLimit ${count}; runs 10s }
        at 1m restart a
        at 2m upgrade node n maxSurge=${count}, maxUnavailable=${count}`),
  },
  { limit: "durationMs", inputOf: (ms) => run(`scenario { duration ${ms}ms }\n${NODE}deployment a { ${USED} }`) },
  { limit: "ticksPerSecond", inputOf: (rate) => run(`scenario { tick ${Math.floor(1000 / rate)}ms }\n${NODE}pod a`) },
  {
    limit: "ticks",
    inputOf: (ticks) => run(`scenario { tick 1s; duration ${ticks}s }\n${NODE}pod a { usage memory=1Gi * noise(5%) }`),
  },
  { limit: "samples", isLong: true, inputOf: (count) => run(`${NODE}pod a`, `--duration ${count}ms --every 1ms`) },
  {
    limit: "machineRows",
    inputOf: (rows) => {
      const machines = lines("name,cpu,memory,price\n", rows, (at) => `m${at},4,16Gi,0.25`);
      return run(`${SHORT}machines "m.csv"\nnode n { machine m1 }\npod a`, "", { "m.csv": machines });
    },
  },
  { limit: "tableRows", isSlowToRefuse: true, inputOf: (rows) => table(rows, 6) },
  { limit: "tableCells", isSlowToRefuse: true, step: 100, inputOf: (cells) => table(cells / 100, 100) },
  { limit: "pulledSteps", inputOf: (steps) => pulled(steps) },
  { limit: "pulledValues", isSlowToRefuse: true, inputOf: (values) => pulled(100_000, values) },
  { limit: "shardRuns", isLong: true, inputOf: (runs) => command(`sweep s.pf --jobs 1 --seeds ${runs}`) },
  {
    limit: "shardRuns",
    shape: "size",
    inputOf: (runs) => command(`size s.pf --jobs 1 --seeds 1 --min size=1..${runs}`),
    isLong: true,
  },
  { limit: "shardRuns", shape: "test", isLong: true, inputOf: (runs) => command(`test s.pf --jobs 1 --seeds ${runs}`) },
  ...["diff s.pf --base s.pf", "weakest s.pf", "tune s.pf"].map((words) => ({
    limit: "searchSeeds",
    shape: words.split(" ")[0],
    isLong: true,
    inputOf: (seeds) => command(`${words} --budget 999999999 --jobs 1 --seeds ${seeds}`),
  })),
  { limit: "jobs", inputOf: (jobs) => command(`sweep s.pf --seeds 300 --jobs ${jobs}`) },
  { limit: "jobShards", inputOf: (shards) => command(`sweep s.pf --seeds 999999 --print-job ${shards}`) },
  {
    limit: "situations",
    isLong: true,
    inputOf: (count) => command(`duel --eviction-order ./order.mjs --situations ${count}`),
  },
];

export const nameOf = ({ limit, shape }) => (shape === undefined ? limit : `${limit}:${shape}`);
