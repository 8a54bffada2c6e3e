// What a cloud's machine gives its kubelet. The figures are fitted to public nodes: see docs/presets.md.

import type { Preset } from "../../scenario/objects/node.js";
import { GIBIBYTE, MEBIBYTE } from "../../units/bytes.js";

/** Page descriptors take 1/64 of memory. A machine over 3Gi also has a bounce buffer for its devices. */
function linuxMemoryOverhead(bytes: number): number {
  return bytes / 64 + (bytes > 3 * GIBIBYTE ? 128 : 64) * MEBIBYTE;
}

const GKE_SYSTEM_PARTITION_BYTES = 4.19 * GIBIBYTE;

type Overheads = Readonly<Record<"memory" | "ephemeral-storage", (advertisedBytes: number) => number>>;

/** What the hypervisor, the kernel and the file system take before the kubelet counts the rest as capacity. */
const OVERHEADS: Readonly<Partial<Record<Preset, Overheads>>> = {
  gke: {
    memory: linuxMemoryOverhead,
    "ephemeral-storage": (bytes) => Math.min(bytes / 2, bytes / 64 + GKE_SYSTEM_PARTITION_BYTES),
  },
  eks: { memory: (bytes) => Math.min(0.075 * bytes, 0.027 * bytes + 260 * MEBIBYTE), "ephemeral-storage": () => 0 },
  aks: { memory: linuxMemoryOverhead, "ephemeral-storage": (bytes) => bytes / 32 },
};

/** No kernel reports a whole number of Gi, so such a figure comes from a price list. */
export function isAdvertised(bytes: number): boolean {
  return bytes > 0 && bytes % GIBIBYTE === 0;
}

/** The capacity that a kubelet reports on a machine of this size, in whole Ki. */
export function reportedBytes(preset: Preset, resource: keyof Overheads, bytes: number): number {
  const overhead = isAdvertised(bytes) ? OVERHEADS[preset]?.[resource](bytes) : undefined;
  return overhead === undefined ? bytes : bytes - 1024 * Math.round(overhead / 1024);
}

/** GKE reserves a share of the whole boot disk, of which the kubelet sees only a partition. */
export function gkeBootDiskBytes(bytes: number): number {
  return isAdvertised(bytes) ? bytes : ((bytes + GKE_SYSTEM_PARTITION_BYTES) * 64) / 63;
}

const BURSTABLE_POD_LIMITS: readonly (readonly [type: RegExp, pods: number])[] = [
  [/^t\w+\.(nano|micro)$/, 4],
  [/^t3a\.small$/, 8],
  [/^t\w+\.small$/, 11],
  [/^t\w+\.medium$/, 17],
  [/^t\w+\.large$/, 35],
  [/^t2\./, 44],
  [/^t\w+\./, 58],
];
/** The families whose network interfaces follow their cores. */
const REGULAR_FAMILY = /^[cmr]([5-7]\w*|8gd?)(-flex)?\./;

function podLimitByCores(cores: number): number {
  if (cores <= 2) return cores <= 1 ? 8 : 29;
  return cores < 16 ? 58 : cores < 64 ? 234 : 737;
}

/**
 * How many pods an EC2 instance's network interfaces have addresses for. A known type decides; then the `pods` of its
 * capacity; then its cores.
 */
export function eniPodLimit(instanceType: string, cores: number, declaredPods: number | undefined): number {
  const burstable = BURSTABLE_POD_LIMITS.find(([type]) => type.test(instanceType))?.[1];
  return burstable ?? (REGULAR_FAMILY.test(instanceType) ? undefined : declaredPods) ?? podLimitByCores(cores);
}
