import type {
  KubeletSettings,
  Preset,
  SettableSignal,
  Thresholds,
  ThresholdValue,
} from "../../scenario/objects/node.js";
import type { Resources } from "../../scenario/objects/pod.js";
import { GIBIBYTE, MEBIBYTE } from "../../units/bytes.js";
import { milliQuantity, wholeQuantity } from "../../units/quantity.js";
import { eniPodLimit, gkeBootDiskBytes, reportedBytes } from "./machines.js";

/** A node as its scenario describes it, so its sizes may be advertised ones. */
export interface Machine {
  readonly cpuMillis: number;
  readonly memoryBytes: number;
  readonly diskBytes: number;
  /** The `pods` of its capacity. */
  readonly declaredPods?: number;
  readonly maxPods: number;
  readonly instanceType: string;
}

type Bands = readonly (readonly [width: number, share: number])[];

const MEMORY_BANDS: Bands = [
  [4 * GIBIBYTE, 0.25],
  [4 * GIBIBYTE, 0.2],
  [8 * GIBIBYTE, 0.1],
  [112 * GIBIBYTE, 0.06],
  [Infinity, 0.02],
];
const CPU_BANDS: Bands = [
  [1000, 0.06],
  [1000, 0.01],
  [2000, 0.005],
  [Infinity, 0.0025],
];
/** These give AKS's published table: 60, 100, 140, 180, 260, 420 and 740m for 1 to 64 cores. */
const AKS_CPU_BANDS: Bands = [
  [1000, 0.06],
  [1000, 0.04],
  [2000, 0.02],
  [Infinity, 0.01],
];

function banded(amount: number, bands: Bands): number {
  let rest = amount;
  let reserved = 0;
  for (const [width, share] of bands) {
    reserved += Math.min(rest, width) * share;
    rest = Math.max(0, rest - width);
  }
  return Math.round(reserved);
}

function gkeReservedDisk(bootDiskBytes: number): number {
  return Math.round(Math.min(bootDiskBytes / 2, 6 * GIBIBYTE + 0.35 * bootDiskBytes, 100 * GIBIBYTE));
}

function reserve(cpuMillis: number, memoryBytes: number, diskBytes: number): Resources {
  return new Map([
    ["cpu", milliQuantity(cpuMillis)],
    ["memory", wholeQuantity(memoryBytes, "binary")],
    ["ephemeral-storage", wholeQuantity(diskBytes, "binary")],
  ]);
}

function thresholds(values: Partial<Record<SettableSignal, ThresholdValue>>): Thresholds {
  return new Map(Object.entries(values) as [SettableSignal, ThresholdValue][]);
}

const MEMORY_AND_DISK = {
  "memory.available": { quantity: wholeQuantity(100 * MEBIBYTE, "binary") },
  "nodefs.available": { percent: 10 },
  "nodefs.inodesFree": { percent: 5 },
};

export const DEFAULT_HARD_THRESHOLDS: Thresholds = thresholds({
  ...MEMORY_AND_DISK,
  "imagefs.available": { percent: 15 },
  "imagefs.inodesFree": { percent: 5 },
});

/** Each product's reservations and hard thresholds for a machine of that size. */
export const PRESET_SETTINGS: Readonly<Record<Preset, (machine: Machine) => KubeletSettings>> = {
  gke: ({ cpuMillis, memoryBytes, diskBytes }) => ({
    kubeReserved: reserve(
      banded(cpuMillis, CPU_BANDS),
      memoryBytes < GIBIBYTE ? 255 * MEBIBYTE : banded(reportedBytes("gke", "memory", memoryBytes), MEMORY_BANDS),
      gkeReservedDisk(gkeBootDiskBytes(diskBytes)),
    ),
    evictionHard: thresholds(MEMORY_AND_DISK),
  }),
  eks: ({ cpuMillis, declaredPods, instanceType }) => {
    const podLimit = eniPodLimit(instanceType, cpuMillis / 1000, declaredPods);
    return {
      // A managed node group caps the pods, but the reservation still follows the network interfaces.
      maxPods: Math.min(podLimit, cpuMillis > 30_000 ? 250 : 110),
      kubeReserved: reserve(banded(cpuMillis, CPU_BANDS), (255 + 11 * podLimit) * MEBIBYTE, GIBIBYTE),
      evictionHard: thresholds(MEMORY_AND_DISK),
    };
  },
  aks: ({ cpuMillis, memoryBytes, maxPods }) => ({
    kubeReserved: reserve(
      banded(cpuMillis, AKS_CPU_BANDS),
      Math.min((50 + 20 * maxPods) * MEBIBYTE, memoryBytes / 4),
      0,
    ),
    evictionHard: thresholds({ ...MEMORY_AND_DISK, "pid.available": { quantity: wholeQuantity(2000) } }),
  }),
  k3s: () => ({
    evictionHard: thresholds({ "nodefs.available": { percent: 5 }, "imagefs.available": { percent: 5 } }),
    evictionMinimumReclaim: thresholds({ "nodefs.available": { percent: 10 }, "imagefs.available": { percent: 10 } }),
  }),
  minikube: () => ({ evictionHard: thresholds({}) }),
};
