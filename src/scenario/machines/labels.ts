import { MEBIBYTE } from "../../units/bytes.js";
import { toUnits } from "../../units/quantity.js";
import type { Labels } from "../objects/labels.js";
import { ARCH_LABEL, INSTANCE_TYPE_LABEL } from "../objects/machine.js";
import type { Resources } from "../objects/pod.js";

const AWS_NAME = /^(([a-z]+)(\d+)[a-z-]*)\.(\w+)$/;
const AZURE_NAME = /^Standard_([A-Z])[A-Z]*\d+[a-z]*(?:_v(\d+))?$/;
const GCP_NAME = /^([a-z]\d[a-z]?)-(?:standard|highmem|highcpu)-\d+$/;

/** The labels in these domains describe a machine, so only a machine table can give them. */
export const MACHINE_LABEL =
  /^(karpenter\.(k8s\.aws|k8s\.gcp|kwok\.sh)\/instance-|eks\.amazonaws\.com\/instance-|karpenter\.azure\.com\/sku-|kubernetes\.io\/(arch|os)$|node\.kubernetes\.io\/instance-type$)/;

type Entries = (readonly [string, string])[];

/** EKS Auto Mode has Karpenter's labels under a domain of its own. */
export function awsLabels(values: Readonly<Record<string, string | number>>): Entries {
  return ["karpenter.k8s.aws", "eks.amazonaws.com"].flatMap((domain) =>
    Object.entries(values).map(([key, value]) => [`${domain}/instance-${key}`, `${value}`] as const),
  );
}

function cloudLabels(name: string, cpu: number, memory: number): Entries {
  const aws = AWS_NAME.exec(name);
  if (aws) return awsLabels({ family: aws[1], category: aws[2], generation: aws[3], size: aws[4], cpu, memory });
  const under = (prefix: string, values: object): Entries =>
    Object.entries(values).map(([key, value]) => [`${prefix}${key}`, `${value}`]);
  const azure = AZURE_NAME.exec(name);
  if (azure) return under("karpenter.azure.com/sku-", { name, family: azure[1], version: azure[2] ?? 1, cpu, memory });
  const gcp = GCP_NAME.exec(name);
  if (gcp)
    return [
      ["cloud.google.com/machine-family", gcp[1]],
      ...under("karpenter.k8s.gcp/instance-", { family: gcp[1], cpu, memory }),
    ];
  return [];
}

/** A machine's labels: those that its name and size imply, and then its own. */
export function machineLabels(name: string, arch: string, capacity: Resources, own: Iterable<Entries[0]>): Labels {
  const [cpu, bytes] = ["cpu", "memory"].map((key) => capacity.get(key)).map((each) => (each ? toUnits(each) : 0));
  return new Map([
    [INSTANCE_TYPE_LABEL, name],
    [ARCH_LABEL, arch],
    ["kubernetes.io/os", "linux"],
    ...cloudLabels(name, cpu, Math.round(bytes / MEBIBYTE)),
    ...own,
  ]);
}
