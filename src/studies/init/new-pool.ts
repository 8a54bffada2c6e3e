import { Report } from "../../diagnostics/report.js";
import { isExtended, isHugePages } from "../../rules/admission/resource-names.js";
import { nodeConfig } from "../../rules/node/config.js";
import { amountOf, effectiveRequests } from "../../rules/resources.js";
import { blankNode, type KubeletSettings } from "../../scenario/objects/node.js";
import { HOSTNAME_LABEL, type Requirement, selectorOf, ZONE_LABEL } from "../../scenario/objects/placement.js";
import type { Resources } from "../../scenario/objects/pod.js";
import { GIBIBYTE } from "../../units/bytes.js";
import { formatQuantity, wholeQuantity } from "../../units/quantity.js";
import type { StarterWorkload } from "./subjects.js";
import { word } from "./wording.js";

/** The lines of a `node` block, and the count to start from. */
export interface PoolDraft {
  readonly lines: readonly string[];
  readonly workers: number;
  /** The pool of the lowest rank is the one that `workers` sizes. */
  readonly rank: number;
}

interface Need {
  largest: number;
  total: number;
  onEveryNode: number;
}

const CORE_COUNTS = [4, 8, 16, 32, 64, 128, 256];
const MOST_WORKERS = 10;
/** Pods never pack perfectly. */
const PACKING = 0.8;
const RESERVED: KubeletSettings = {
  kubeReserved: new Map([["memory", wholeQuantity(GIBIBYTE)]]),
};

function needsOf(subjects: readonly StarterWorkload[]): Map<string, Need> {
  const needs = new Map<string, Need>();
  for (const { workload, pod, count } of subjects) {
    const requests = new Map(effectiveRequests(pod)).set("pods", wholeQuantity(1));
    for (const name of requests.keys()) {
      const need = needs.get(name) ?? { largest: 0, total: 0, onEveryNode: 0 };
      const amount = amountOf(requests, name);
      needs.set(name, need);
      if (workload.kind === "DaemonSet") need.onEveryNode += amount;
      else {
        need.largest = Math.max(need.largest, amount);
        need.total += count * amount;
      }
    }
  }
  return needs;
}

/** Four GiB a core, with a larger disk, devices and huge pages only if pods ask for them. */
function machineOf(cores: number, needs: ReadonlyMap<string, Need>): Resources {
  const capacity = new Map([
    ["cpu", wholeQuantity(cores)],
    ["memory", wholeQuantity(4 * cores * GIBIBYTE, "binary")],
  ]);
  for (const [name, { largest, onEveryNode }] of needs) {
    const amount = onEveryNode + (largest * cores) / CORE_COUNTS[0];
    if (isExtended(name) || isHugePages(name))
      capacity.set(name, wholeQuantity(amount, isExtended(name) ? "decimal" : "binary"));
    if (name === "ephemeral-storage" && amount > 50 * GIBIBYTE) capacity.set(name, wholeQuantity(2 * amount, "binary"));
  }
  return capacity;
}

/** Infinity if some pod fits on no such machine. */
function workersNeeded(capacity: Resources, kubelet: KubeletSettings, needs: ReadonlyMap<string, Need>): number {
  const node = { ...blankNode("", { file: "", line: 1, column: 1 }), capacity, kubelet };
  const allocatable = new Report().attempt(() => nodeConfig(node))?.allocatable;
  if (allocatable === undefined) return Infinity;
  const counts = [...needs].map(([name, { largest, total, onEveryNode }]) => {
    const room = amountOf(allocatable, name) - onEveryNode;
    return largest > room ? Infinity : total && Math.ceil(total / (PACKING * room));
  });
  return Math.max(2, ...counts);
}

/** What pods insist on. Where they disagree the first has its way, and the trial run shows who is left out. */
function placementLines(subjects: readonly StarterWorkload[]): string[] {
  const requirements = subjects
    .filter(({ workload }) => workload.kind !== "DaemonSet")
    .flatMap(({ pod }): Requirement[] => [
      ...selectorOf(pod.nodeSelector),
      ...(pod.affinity?.requiredNodes?.[0]?.labels ?? []),
    ])
    .filter(({ key, operator }) => key !== HOSTNAME_LABEL && (operator === "In" || operator === "Exists"));
  const zones = new Set(requirements.flatMap(({ key, values }) => (key === ZONE_LABEL ? values : [])));
  const labels = new Map(requirements.toReversed().map(({ key, values }) => [key, values[0] ?? "true"]));
  labels.delete(ZONE_LABEL);
  const pairs = [...labels].map(([key, value]) => `${word(key)}=${word(value)}`);
  return [
    `zones ${[...(zones.size > 0 ? zones : ["a", "b", "c"])].map(word).join(", ")}`,
    ...(pairs.length > 0 ? [`labels ${pairs.join(", ")}`] : []),
  ];
}

/** The smallest machines of which a handful hold every pod's requests. */
export function newPool(all: readonly StarterWorkload[], kubelet: KubeletSettings | undefined): PoolDraft {
  const subjects = all.filter(({ isAdmitted }) => isAdmitted);
  const needs = needsOf(subjects);
  const options = CORE_COUNTS.map((cores) => {
    const capacity = machineOf(cores, needs);
    return { capacity, workers: workersNeeded(capacity, kubelet ?? RESERVED, needs) };
  });
  const fewest = Math.min(...options.map(({ workers }) => workers));
  const { capacity, workers } = options.find((each) => each.workers <= Math.max(MOST_WORKERS, fewest)) ?? options[0];
  const amounts = [...capacity].map(([name, quantity]) => `${word(name)}=${formatQuantity(quantity)}`);
  const reservation = kubelet
    ? "# Reservations and eviction thresholds come from the imported KubeletConfiguration."
    : "kubelet { kubeReserved memory=1Gi }    # or, in its place: preset gke (eks, aks, k3s, minikube)";
  const lines = [`capacity ${amounts.join(", ")}`, ...placementLines(subjects), reservation];
  return { lines, workers: Number.isFinite(workers) ? workers : 2, rank: 0 };
}
