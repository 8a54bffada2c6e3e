import type { StarvedResource } from "../../rules/eviction/signals.js";
import { LEAST_BYTES } from "../../scenario/measurements/plausibility.js";
import { GIBIBYTE, MEBIBYTE } from "../../units/bytes.js";
import { formatDuration, MINUTE_MS, SECOND_MS } from "../../units/duration.js";
import { formatBytes } from "../../units/quantity.js";
import { candidatesOf, type DuelWorkload, isInBytes, type Pairs, resourceOf, type Situation } from "./situation.js";

const THRESHOLD = 100;
const LEFT = 75;
/** This many Guaranteed pods fit on the small node. */
const FEW_PODS = 72;

export function amountText(amount: number, resource: StarvedResource): string {
  return isInBytes(resource) ? formatBytes(amount) : `${amount}`;
}

/** A scenario refuses a few bytes of memory without a unit, since that is nearly always a slip. */
function usageText(usage: number, resource: StarvedResource): string {
  const isFewBytes = resource === "memory" && usage > 0 && usage < LEAST_BYTES && usage % 1024 !== 0;
  return isFewBytes ? `${usage / 1000}k` : amountText(usage, resource);
}

/** Any word of an order's source may be a name, and some of those are the language's own. */
function nameText(name: string): string {
  return /^[a-z](-\d)?$|^worker$/.test(name) ? name : `"${name}"`;
}

function property(name: string, entries: readonly (string | false)[]): string[] {
  const given = entries.filter(Boolean);
  return given.length > 0 ? [`${name} ${given.join(", ")}`] : [];
}

function pairTexts(pairs: Pairs): string[] {
  return pairs.map(([key, value]) => `"${key}"="${value}"`);
}

/** CPU, and memory where it is not what runs short, are there only to give the pod its class. */
function resourceProperties({ qos, usage, request, limit }: DuelWorkload, resource: StarvedResource): string[] {
  const isMemory = resource === "memory";
  const requested = isMemory ? "memory" : "ephemeral-storage";
  const needsCpuRequest = qos === "Burstable" && (!isMemory || request === 0);
  const isRequestWritten = request !== limit;
  return [
    ...property("requests", [needsCpuRequest && "cpu=10m", isRequestWritten && `${requested}=${formatBytes(request)}`]),
    ...property("limits", [
      qos === "Guaranteed" && (isMemory ? "cpu=100m" : "cpu=100m, memory=100Mi"),
      limit > 0 && `${requested}=${formatBytes(limit)}`,
    ]),
    ...property("usage", ["cpu=10m", !isMemory && "memory=10Mi", `${resource}=${usageText(usage, resource)}`]),
  ];
}

function workloadLine(pod: DuelWorkload, resource: StarvedResource, warmupSeconds: number): string {
  const { name, replicas, namespace, priority, startSeconds } = pod;
  const kind = replicas === undefined ? "pod" : pod.isStateful ? "statefulSet" : "deployment";
  const properties = [
    ...property("replicas", [replicas !== undefined && `${replicas}`]),
    ...property("podManagementPolicy", [kind === "statefulSet" && "Parallel"]),
    ...property("start", [startSeconds > -warmupSeconds && `${startSeconds}s`]),
    ...property("labels", pairTexts(pod.labels)),
    ...property("annotations", pairTexts(pod.annotations)),
    ...property("priority", [priority !== 0 && `${priority}`]),
    ...resourceProperties(pod, resource),
  ];
  const line = `${kind} ${nameText(name)} { ${properties.join("; ")} }`;
  return `${namespace === "default" ? line : `namespace "${namespace}" { ${line} }`}  # ${pod.qos}`;
}

/** A node where all the pods fit, until something else takes nearly all that is left for long enough to evict one. */
function nodeText(situation: Situation, squeezeMs: number): string {
  const resource = resourceOf(situation);
  const [unit, round] = isInBytes(resource) ? [MEBIBYTE, GIBIBYTE] : [1, 1000];
  const text = (amount: number): string => amountText(amount, resource);
  const pods = candidatesOf(situation);
  const [used, requested] = (["usage", "request"] as const).map((key) => pods.reduce((sum, pod) => sum + pod[key], 0));
  const room = (Math.ceil(Math.max(used, isInBytes(resource) ? requested : 0) / round) + 1) * round;
  const [from, to] = [squeezeMs, squeezeMs + SECOND_MS].map(formatDuration);
  const squeeze = `${resource}=steps(0s: 0, ${from}: ${text(room - used - LEFT * unit)}, ${to}: 0)`;
  const remark = `# leaves ${text(LEFT * unit)} for a second, so one pod must go`;
  const isCrowded = pods.length > FEW_PODS;
  const head = `node ${nameText(situation.node)} {\n  capacity ${isCrowded ? "cpu=64, pods=300" : "cpu=8"}`;
  if (situation.signal === "allocatableMemory.available") {
    return `${head}, memory=${text(room + GIBIBYTE)}
  kubelet { systemReserved memory=1Gi; evictionHard memory.available<${text(THRESHOLD * unit)} }
}

pod podfall-squeeze { start 0s; priorityClass system-node-critical; usage cpu=10m, ${squeeze} }  ${remark}`;
  }
  const disk = resource === "inodes" ? `, ephemeral-storage=${formatBytes(requested + GIBIBYTE)}` : "";
  return `${head}, ${resource === "memory" ? "" : `memory=${isCrowded ? 64 : 16}Gi, `}${resource}=${text(room)}${disk}
  system ${squeeze}  ${remark}
  kubelet { evictionHard ${situation.signal}<${text(THRESHOLD * unit)} }
}`;
}

export function scenarioText(situation: Situation, victims: readonly string[]): string {
  const starts = situation.workloads.map(({ startSeconds }) => startSeconds);
  const [warmupSeconds, latestSeconds] = [-Math.min(0, ...starts), Math.max(...starts)];
  const warmup = warmupSeconds > 0 ? `; warmup ${formatDuration(warmupSeconds * SECOND_MS)}` : "";
  const squeezeMs = Math.max(5, Math.floor(latestSeconds / 60) + 1) * MINUTE_MS;
  return `scenario "Two eviction orders disagree" { duration ${formatDuration(squeezeMs + MINUTE_MS)}${warmup}; podStartDelay 0s }

${nodeText(situation, squeezeMs)}

${situation.workloads.map((pod) => workloadLine(pod, resourceOf(situation), warmupSeconds)).join("\n")}

# Keep the half that you agree with, and this is a regression test.
expect ${victims.map((victim) => `evicted == [${nameText(victim)}]`).join(" or ")}
`;
}
