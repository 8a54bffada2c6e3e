// Common machines at Linux list prices, in US dollars an hour. docs/machines.md credits the sources.
import { GIBIBYTE } from "../../units/bytes.js";
import { wholeQuantity } from "../../units/quantity.js";
import type { Cloud, MachineType, Offering } from "../objects/machine.js";
import { awsLabels, machineLabels } from "./labels.js";

export const PRICE_LISTS: Readonly<Record<Cloud, string>> = {
  eks: "AWS's list prices for us-east-1 of 2026-07-20",
  gke: "Google Cloud's list prices for us-central1 of 2026-07-30",
  aks: "Azure's list prices for eastus of 2026-06-18",
};

/** AWS and Azure have no list price for spot, so this share of the on-demand price stands in. */
export const ASSUMED_SPOT_SHARE = 0.4;

const TO_64 = [2, 4, 8, 16, 32, 48, 64];
const TO_96 = [...TO_64, 96];
const GIB_A_CORE: Readonly<Record<string, number>> = { c: 2, m: 4, r: 8 };

/** A generation's suffix, its maker, its sizes in cores, and the price of a core in the c, m and r families. */
const AWS_GENERATIONS: readonly (readonly [string, string, readonly number[], number, number, number])[] = [
  ["5", "intel", TO_96, 0.0425, 0.048, 0.063],
  ["5a", "amd", TO_96, 0.0385, 0.043, 0.0565],
  ["6i", "intel", [...TO_96, 128], 0.0425, 0.048, 0.063],
  ["6a", "amd", [...TO_96, 128, 192], 0.03825, 0.0432, 0.0567],
  ["6g", "aws", [1, ...TO_64], 0.034, 0.0385, 0.0504],
  ["7i", "intel", [...TO_96, 192], 0.044625, 0.0504, 0.06615],
  ["7a", "amd", [1, ...TO_96, 128, 192], 0.05132, 0.05796, 0.07608],
  ["7g", "aws", [1, ...TO_64], 0.03625, 0.0408, 0.05355],
];
const C5_CORES = [2, 4, 8, 16, 36, 48, 72, 96];

/** A family, its maker, and the price of a Gi. */
const AWS_BURSTABLE = [
  ["t3", "intel", 0.0104],
  ["t3a", "amd", 0.0094],
  ["t4g", "aws", 0.0084],
] as const;
/** A size, its cores, its Gi and its pods. */
const BURSTABLE_SIZES = [
  ["small", 2, 2, 11],
  ["medium", 2, 4, 17],
  ["large", 2, 8, 35],
  ["xlarge", 4, 16, 58],
  ["2xlarge", 8, 32, 58],
] as const;

/** A name, its CPU's maker, its cores, its pods, its GPUs and their model, and its price. */
const AWS_GPU = [
  ["g4dn.xlarge", "intel", 4, 29, 1, "t4", 0.526],
  ["g4dn.2xlarge", "intel", 8, 29, 1, "t4", 0.752],
  ["g4dn.4xlarge", "intel", 16, 29, 1, "t4", 1.204],
  ["g4dn.12xlarge", "intel", 48, 234, 4, "t4", 3.912],
  ["g5.xlarge", "amd", 4, 58, 1, "a10g", 1.006],
  ["g5.2xlarge", "amd", 8, 58, 1, "a10g", 1.212],
  ["g5.4xlarge", "amd", 16, 234, 1, "a10g", 1.624],
  ["g5.12xlarge", "amd", 48, 737, 4, "a10g", 5.672],
] as const;

/** A name with `#` for the cores, its sizes, its Gi a core, and the price of a core on demand and, if listed, on spot. */
type Family = readonly [string, readonly number[], number, number, number?];

const GCP_FAMILIES: readonly Family[] = [
  ["e2-standard-#", [2, 4, 8, 16, 32], 4, 0.033506, 0.020106],
  ["e2-highmem-#", [2, 4, 8, 16], 8, 0.0452, 0.027122],
  ["e2-highcpu-#", [2, 4, 8, 16, 32], 1, 0.024735, 0.014844],
  ["n2-standard-#", TO_96, 4, 0.048559, 0.02303],
  ["n2-highmem-#", TO_96, 8, 0.065507, 0.03107],
  ["n2-highcpu-#", TO_96, 1, 0.035848, 0.017],
  ["n2d-standard-#", TO_96, 4, 0.042246, 0.012228],
  ["n4-standard-#", TO_64, 4, 0.04535, 0.022392],
  ["c3-standard-#", [4, 8, 22, 44, 88], 4, 0.050402, 0.01235],
  ["t2a-standard-#", [1, 2, 4, 8, 16, 32, 48], 4, 0.0385, 0.016392],
  ["t2d-standard-#", [1, 2, 4, 8, 16, 32, 48], 4, 0.042246, 0.01576],
];
const AZURE_FAMILIES: readonly Family[] = [
  ["Standard_D#s_v5", TO_96, 4, 0.048],
  ["Standard_D#ds_v5", TO_96, 4, 0.0565],
  ["Standard_D#ps_v5", TO_64, 4, 0.0385],
  ["Standard_D#s_v6", TO_96, 4, 0.0504],
  ["Standard_D#as_v6", TO_96, 4, 0.0454],
  ["Standard_E#s_v5", [2, 4, 8, 16, 32, 48, 64], 8, 0.063],
  ["Standard_F#s_v2", TO_64, 2, 0.04228],
];
const ARM_FAMILY = /^t2a-|ps_v\d$/;

interface Row {
  readonly name: string;
  readonly isArm: boolean;
  readonly cores: number;
  readonly gibibytes: number;
  readonly price: number;
  readonly spotPrice?: number;
  readonly others?: Readonly<Record<string, number>>;
  readonly labels?: Iterable<readonly [string, string]>;
}

function typeOf(cloud: Cloud, row: Row): MachineType {
  const { name, price, spotPrice = price * ASSUMED_SPOT_SHARE } = row;
  const capacity = new Map([
    ["cpu", wholeQuantity(row.cores)],
    ["memory", wholeQuantity(row.gibibytes * GIBIBYTE, "binary")],
    ...Object.entries(row.others ?? {}).map(([key, amount]) => [key, wholeQuantity(amount)] as const),
  ]);
  const offerings: Offering[] = [
    { zone: "", capacityType: "on-demand", price: Number(price.toFixed(6)) },
    { zone: "", capacityType: "spot", price: Number(spotPrice.toFixed(6)) },
  ];
  const labels = machineLabels(name, row.isArm ? "arm64" : "amd64", capacity, row.labels ?? []);
  return { name, capacity, labels, offerings, cloud };
}

function awsRow(name: string, maker: string, cores: number, gibibytes: number, pods: number, price: number): Row {
  const labels = awsLabels({ "cpu-manufacturer": maker, hypervisor: "nitro" });
  return { name, isArm: maker === "aws", cores, gibibytes, price, others: { pods }, labels };
}

function awsSize(cores: number): string {
  return ["medium", "large", "", "xlarge"][cores - 1] ?? `${cores / 4}xlarge`;
}

/** What the network interfaces of the c, m and r families have addresses for. */
function awsPods(cores: number): number {
  if (cores <= 2) return cores === 1 ? 8 : 29;
  return cores < 16 ? 58 : cores < 64 ? 234 : 737;
}

function awsRows(): Row[] {
  const regular = AWS_GENERATIONS.flatMap(([suffix, maker, sizes, ...prices]) =>
    Object.entries(GIB_A_CORE).flatMap(([letter, gibibytes], index) =>
      (letter + suffix === "c5" ? C5_CORES : sizes).map((cores) =>
        awsRow(
          `${letter}${suffix}.${awsSize(cores)}`,
          maker,
          cores,
          cores * gibibytes,
          awsPods(cores),
          cores * prices[index],
        ),
      ),
    ),
  );
  const burstable = AWS_BURSTABLE.flatMap(([family, maker, price]) =>
    BURSTABLE_SIZES.map(([size, cores, gibibytes, pods]) => {
      const name = `${family}.${size}`;
      return awsRow(name, maker, cores, gibibytes, name === "t3a.small" ? 8 : pods, gibibytes * price);
    }),
  );
  const withGpu = AWS_GPU.map(([name, maker, cores, pods, gpus, model, price]): Row => {
    const row = awsRow(name, maker, cores, 4 * cores, pods, price);
    const labels = awsLabels({ "gpu-count": gpus, "gpu-name": model, "gpu-manufacturer": "nvidia" });
    return { ...row, others: { pods, "nvidia.com/gpu": gpus }, labels: [...(row.labels ?? []), ...labels] };
  });
  return [...regular, ...burstable, ...withGpu];
}

function familyRows([pattern, sizes, gibibytes, price, spotPrice]: Family): Row[] {
  return sizes.map((cores) => ({
    name: pattern.replace("#", `${cores}`),
    isArm: ARM_FAMILY.test(pattern),
    cores,
    gibibytes: cores * gibibytes,
    price: cores * price,
    spotPrice: spotPrice && cores * spotPrice,
  }));
}

export function shippedMachines(): MachineType[] {
  return [
    ...awsRows().map((row) => typeOf("eks", row)),
    ...GCP_FAMILIES.flatMap(familyRows).map((row) => typeOf("gke", row)),
    ...AZURE_FAMILIES.flatMap(familyRows).map((row) => typeOf("aks", row)),
  ];
}
