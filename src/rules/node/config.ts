import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import type { EvictionOrderName, KubeletSettings, NodeSpec, Thresholds } from "../../scenario/objects/node.js";
import { EMPTY, type Resources } from "../../scenario/objects/pod.js";
import { GIBIBYTE } from "../../units/bytes.js";
import { MINUTE_MS } from "../../units/duration.js";
import { milliQuantity, type Quantity, wholeQuantity } from "../../units/quantity.js";
import { isHugePages } from "../admission/resource-names.js";
import { type EvictionSignal, SIGNALS, type Threshold } from "../eviction/signals.js";
import { resolveThresholds, thresholdAmount } from "../eviction/thresholds.js";
import { amountOf } from "../resources.js";
import { reportedBytes } from "./machines.js";
import { DEFAULT_HARD_THRESHOLDS, PRESET_SETTINGS } from "./presets.js";

const DEFAULT_MAX_PODS = 110;
const DEFAULT_PRESSURE_TRANSITION_MS = 5 * MINUTE_MS;
const DEFAULT_MEMORY_THROTTLING_FACTOR = 0.9;
const DEFAULT_DISK = wholeQuantity(100 * GIBIBYTE, "binary");
/** The resources that can be reserved, with the hard threshold that is also kept out of allocatable. */
const RESERVABLE = new Map([
  ["cpu", undefined],
  ["memory", "memory.available"],
  ["ephemeral-storage", "nodefs.available"],
] as const);

/** What a kubelet makes of its machine and its settings when it starts. */
export interface NodeConfig {
  readonly capacity: Resources;
  readonly allocatable: Resources;
  /** The `kubepods` cgroup's limit, one eviction threshold above allocatable. */
  readonly podsMemoryBytes: number;
  /** What processes can take before the kernel kills. Huge pages serve nothing else, though they count as available. */
  readonly usableMemoryBytes: number;
  readonly thresholds: readonly Threshold[];
  /** Whether ephemeral-storage limits and emptyDir sizes are enforced. */
  readonly isolatesStorage: boolean;
  readonly maxPodGraceMs: number;
  readonly pressureTransitionMs: number;
  readonly evictionOrder: EvictionOrderName;
  readonly hasStaticCpuManager: boolean;
  readonly hasCpuQuota: boolean;
  readonly killsSingleProcess: boolean;
  /** Present when the MemoryQoS gate is on. */
  readonly memoryThrottlingFactor?: number;
}

function settingsOf(node: NodeSpec): KubeletSettings {
  const machinePods = node.machine?.capacity.has("pods") ? amountOf(node.machine.capacity, "pods") : undefined;
  const ofMachine = machinePods === undefined ? {} : { maxPods: machinePods };
  if (node.preset === undefined) return { ...ofMachine, ...node.kubelet };
  const capacity = new Map([["ephemeral-storage", DEFAULT_DISK], ...node.capacity]);
  const declaredPods = capacity.has("pods") ? amountOf(capacity, "pods") : machinePods;
  const machine = {
    cpuMillis: amountOf(capacity, "cpu"),
    memoryBytes: amountOf(capacity, "memory"),
    diskBytes: amountOf(capacity, "ephemeral-storage"),
    declaredPods,
    maxPods: declaredPods ?? node.kubelet.maxPods ?? DEFAULT_MAX_PODS,
    instanceType: node.labels.get("node.kubernetes.io/instance-type") ?? "",
  };
  // A preset knows better than the shipped table how many pods its product allows, but not better than a user's table.
  return { ...PRESET_SETTINGS[node.preset](machine), ...(node.machine?.cloud ? {} : ofMachine), ...node.kubelet };
}

function capacityOf(node: NodeSpec, settings: KubeletSettings): Resources {
  const capacity = new Map([
    ["pods", wholeQuantity(settings.maxPods ?? DEFAULT_MAX_PODS)],
    ["ephemeral-storage", DEFAULT_DISK],
    ...node.capacity,
  ]);
  if (node.recordedAllocatable) return capacity;
  for (const name of ["memory", "ephemeral-storage"] as const) {
    const declared = amountOf(capacity, name);
    // A user's table names no cloud, so its memory is taken as written.
    const isMachines = name === "memory" && node.machine?.capacity.get(name) === capacity.get(name);
    const cloud = isMachines ? node.machine?.cloud : node.preset;
    const reported = cloud === undefined ? declared : reportedBytes(cloud, name, declared);
    if (reported !== declared) capacity.set(name, wholeQuantity(reported, "binary"));
  }
  return capacity;
}

/**
 * Setting one hard threshold drops the other defaults, as in the kubelet. An imported node keeps only the defaults that
 * its recorded allocatable leaves room for.
 */
function hardThresholds(settings: KubeletSettings, capacity: Resources, recorded: Resources | undefined): Thresholds {
  const { evictionHard, mergeDefaultEvictionSettings } = settings;
  if (evictionHard)
    return mergeDefaultEvictionSettings ? new Map([...DEFAULT_HARD_THRESHOLDS, ...evictionHard]) : evictionHard;
  const leavesRoom = (name: "memory" | "ephemeral-storage"): boolean => {
    const amount = thresholdAmount(
      DEFAULT_HARD_THRESHOLDS.get(RESERVABLE.get(name) ?? "memory.available"),
      amountOf(capacity, name),
    );
    return !recorded?.has(name) || amountOf(capacity, name) - amountOf(recorded, name) >= amount;
  };
  return new Map(
    [...DEFAULT_HARD_THRESHOLDS].filter(([signal]) =>
      leavesRoom(signal === "memory.available" ? "memory" : "ephemeral-storage"),
    ),
  );
}

function allocatableOf(node: NodeSpec, settings: KubeletSettings, capacity: Resources, hard: Thresholds): Resources {
  const allocatable = new Map<string, Quantity>(capacity);
  for (const [name, signal] of RESERVABLE) {
    const total = amountOf(capacity, name);
    const reserved = amountOf(settings.kubeReserved ?? EMPTY, name) + amountOf(settings.systemReserved ?? EMPTY, name);
    const left = total - reserved - thresholdAmount(signal && hard.get(signal), total) - hugePageBytes(capacity, name);
    if (left < 0 && !node.recordedAllocatable) {
      const message = `Node "${node.name}" has less ${name} than its reservations and hard eviction threshold take.`;
      fail(
        "bad-kubelet",
        message,
        node.span,
        "Raise its capacity, or lower kubeReserved, systemReserved or evictionHard.",
      );
    }
    allocatable.set(name, name === "cpu" ? milliQuantity(left) : wholeQuantity(left, "binary"));
  }
  return new Map([...allocatable, ...(node.recordedAllocatable ?? EMPTY)]);
}

function hugePageBytes(capacity: Resources, name: string): number {
  const sizes = name === "memory" ? [...capacity.keys()].filter(isHugePages) : [];
  return sizes.reduce((sum, size) => sum + amountOf(capacity, size), 0);
}

function checkStartable(node: NodeSpec, settings: KubeletSettings, reservedCpuMillis: number): void {
  for (const signal of settings.evictionSoft?.keys() ?? []) {
    if (settings.evictionSoftGraceMs?.has(signal)) continue;
    const message = `On node "${node.name}" the soft threshold on ${signal} has no grace period.`;
    fail("bad-kubelet", message, node.span, `Add: evictionSoftGracePeriod ${signal}=1m30s`);
  }
  if (node.kernelReserveBytes >= amountOf(node.capacity, "memory")) {
    const message = `On node "${node.name}" the kernelReserve leaves no memory.`;
    fail("bad-value", message, node.span, "It was 54Mi on a real node of 2Gi.");
  }
  if (settings.cpuManagerPolicy === "static" && reservedCpuMillis === 0) {
    const message = `On node "${node.name}" the static CPU manager needs some CPU to be reserved.`;
    fail("bad-kubelet", message, node.span, "Add: kubeReserved cpu=500m");
  }
}

/** Throws an `InputError` where a real kubelet would refuse to start. */
export function nodeConfig(node: NodeSpec): NodeConfig {
  const settings = settingsOf(node);
  const capacity = capacityOf(node, settings);
  checkLimit("cores", amountOf(capacity, "cpu") / 1000, node.span);
  const hard = hardThresholds(settings, capacity, node.recordedAllocatable);
  const allocatable = allocatableOf(node, settings, capacity, hard);
  checkStartable(node, settings, amountOf(capacity, "cpu") - amountOf(allocatable, "cpu"));
  const memoryBytes = amountOf(capacity, "memory");
  const margin = thresholdAmount(hard.get("memory.available"), memoryBytes) + hugePageBytes(capacity, "memory");
  const podsMemoryBytes = Math.min(memoryBytes, amountOf(allocatable, "memory") + margin);
  const capacityFor = (signal: EvictionSignal): number => {
    const { resource, isPodsOnly } = SIGNALS[signal];
    return isPodsOnly ? podsMemoryBytes : capacity.has(resource) ? amountOf(capacity, resource) : Infinity;
  };
  return {
    capacity,
    allocatable,
    podsMemoryBytes,
    usableMemoryBytes: memoryBytes - hugePageBytes(capacity, "memory") - node.kernelReserveBytes,
    thresholds: resolveThresholds(hard, settings, capacityFor),
    isolatesStorage: settings.localStorageCapacityIsolation ?? true,
    maxPodGraceMs: settings.evictionMaxPodGraceMs ?? 0,
    pressureTransitionMs: settings.evictionPressureTransitionMs ?? DEFAULT_PRESSURE_TRANSITION_MS,
    evictionOrder: settings.evictionOrder ?? "kubernetes",
    hasStaticCpuManager: settings.cpuManagerPolicy === "static",
    hasCpuQuota: settings.cpuCfsQuota ?? true,
    killsSingleProcess: settings.singleProcessOomKill ?? false,
    memoryThrottlingFactor: settings.memoryQos
      ? (settings.memoryThrottlingFactor ?? DEFAULT_MEMORY_THROTTLING_FACTOR)
      : undefined,
  };
}
