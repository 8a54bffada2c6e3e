import { blankNode, type KubeletSettings } from "../../../scenario/objects/node.js";
import {
  BLANK_NODE_POOL,
  CONSOLIDATION_POLICIES,
  DISRUPTION_REASONS,
  type NodeBudget,
  type NodePoolSpec,
  type NodeRequirement,
  normalLabel,
} from "../../../scenario/objects/node-pool.js";
import { parseSchedule } from "../../../scenario/schedule.js";
import { GIBIBYTE } from "../../../units/bytes.js";
import { SECOND_MS } from "../../../units/duration.js";
import { type Quantity, wholeQuantity } from "../../../units/quantity.js";
import type { Field } from "../field.js";
import { fingerprintOf } from "../fingerprint.js";
import type { ManifestObject, ObjectIdentity } from "../objects.js";
import { checked, schema } from "../schema.js";
import { readAnnotations, readLabels, readQuantity, readTexts } from "../values.js";
import { readDurationMs, readKubeletSettings } from "./kubelet.js";
import { readNodeResources, readTaint } from "./node.js";

const NODE_POOL = schema("template disruption limits weight", "", {
  replicas: "the pool grows and shrinks with its pods",
});
const TEMPLATE = schema("metadata spec");
const NODE_CLAIM = schema("requirements taints startupTaints nodeClassRef expireAfter terminationGracePeriod kubelet");
/** `expireAfter` stood here, and `kubelet` in the template, until karpenter.sh/v1. */
const DISRUPTION = schema("consolidationPolicy consolidateAfter budgets expireAfter");
const BUDGET = schema("nodes reasons schedule duration");
const REQUIREMENT = schema("key operator values minValues");
const OPERATORS = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"] as const;
const MOST_VALUES = 50;
const HIGHEST_WEIGHT = 100;

/** The fields of a node class that only select or tag cloud resources, and so do not replace a node by changing. */
const NOT_DRIFTING = ["subnetSelectorTerms", "securityGroupSelectorTerms", "capacityReservationSelectorTerms"];

function readRequirement(field: Field): NodeRequirement {
  const key = normalLabel(checked(field, REQUIREMENT).at("key").required().text() ?? "");
  const operator = field.at("operator").required().choice(OPERATORS) ?? "Exists";
  const values = readTexts(field.at("values"));
  const minValues = field.at("minValues").integer(1, MOST_VALUES);
  if (!/^[GL]t/.test(operator)) return { key, operator: operator as "In", values, minValues };
  if (values.length !== 1 || !/^\d{1,15}$/.test(values[0]))
    field.at("operator").error("bad-field", `The operator ${operator} takes one whole number.`, 'As in values: ["4"].');
  const bound = Number(values[0]) + (operator === "Gte" ? -1 : operator === "Lte" ? 1 : 0);
  return { key, operator: operator.startsWith("G") ? "Gt" : "Lt", values: [`${bound}`], minValues };
}

function readTimeOrNeverMs(field: Field): number | undefined {
  return field.value === "Never" ? Infinity : readDurationMs(field);
}

function readWindow(field: Field): NodeBudget["window"] {
  if (!field.at("schedule").isGiven && !field.at("duration").isGiven) return undefined;
  const schedule = field.at("schedule").required().text();
  const durationMs = readDurationMs(field.at("duration").required());
  if (schedule === undefined || durationMs === undefined) return undefined;
  const parsed = field.origin.report.attempt(() => parseSchedule(schedule, field.at("schedule").span()));
  if (typeof parsed?.times === "number")
    field.at("schedule").error("bad-field", "A budget's schedule cannot be @every.");
  return { schedule, durationMs };
}

function readBudget(field: Field): NodeBudget {
  const nodes = checked(field, BUDGET).at("nodes");
  const [, digits, percent] = /^(\d{1,9})(%?)$/.exec(`${nodes.value ?? "10%"}`) ?? [];
  if (digits === undefined || (percent && Number(digits) > 100))
    nodes.error("bad-field", '"nodes" must be a count, or a percentage up to 100%.');
  const reasons = field.at("reasons").items();
  return {
    nodes: { value: Number(digits ?? 0), isPercent: percent === "%" },
    reasons: reasons.flatMap((reason) => reason.choice(DISRUPTION_REASONS) ?? []),
    window: readWindow(field),
  };
}

function readDisruption(field: Field): Pick<NodePoolSpec, "consolidationPolicy" | "consolidateAfterMs" | "budgets"> {
  const policy = field.at("consolidationPolicy");
  const chosen = policy.value === "WhenUnderutilized" ? undefined : policy.choice(CONSOLIDATION_POLICIES);
  return {
    consolidationPolicy: chosen ?? BLANK_NODE_POOL.consolidationPolicy,
    consolidateAfterMs: readTimeOrNeverMs(field.at("consolidateAfter")) ?? BLANK_NODE_POOL.consolidateAfterMs,
    budgets: field.at("budgets").isGiven ? field.at("budgets").items().map(readBudget) : BLANK_NODE_POOL.budgets,
  };
}

function readNodeKubelet(field: Field): KubeletSettings {
  return field.isGiven ? readKubeletSettings(field) : {};
}

export function readNodePool(object: Field, { name, span }: ObjectIdentity): ManifestObject {
  const spec = checked(object.at("spec"), NODE_POOL);
  const metadata = checked(spec.at("template").required(), TEMPLATE).at("metadata");
  const claim = checked(spec.at("template").at("spec"), NODE_CLAIM);
  const disruption = checked(spec.at("disruption"), DISRUPTION);
  const nodeClass = claim.at("nodeClassRef");
  const expiry = claim.at("expireAfter").isGiven ? claim.at("expireAfter") : disruption.at("expireAfter");
  const karpenter: NodePoolSpec = {
    ...BLANK_NODE_POOL,
    ...readDisruption(disruption),
    requirements: claim.at("requirements").items().map(readRequirement),
    limits: readNodeResources(spec.at("limits")),
    weight: spec.at("weight").integer(1, HIGHEST_WEIGHT) ?? 0,
    expireAfterMs: Math.max(SECOND_MS, readTimeOrNeverMs(expiry) ?? BLANK_NODE_POOL.expireAfterMs),
    terminationGraceMs: readDurationMs(claim.at("terminationGracePeriod")) ?? Infinity,
    nodeClass: { kind: nodeClass.at("kind").text() ?? "", name: nodeClass.at("name").text() ?? "" },
    fingerprint: fingerprintOf([claim.at("startupTaints").value]),
  };
  const template = {
    ...blankNode(name, span),
    labels: readLabels(metadata.at("labels")),
    annotations: readAnnotations(metadata.at("annotations")),
    taints: claim.at("taints").items().map(readTaint),
    kubelet: readNodeKubelet(claim.at("kubelet")),
  };
  return { type: "nodePool", spec: { name, template, zones: [], members: [], karpenter } };
}

/** The disk that pods use: the one marked as the root volume, or else the last, as on Bottlerocket. */
function readDisk(spec: Field): Quantity | undefined {
  const volumes = spec.at("blockDeviceMappings").items();
  const volume = volumes.find((each) => each.at("rootVolume").value === true) ?? volumes.at(-1);
  const gibibytes = spec.at("osDiskSizeGB").integer(1);
  if (gibibytes !== undefined) return wholeQuantity(gibibytes * GIBIBYTE, "binary");
  return readQuantity(volume ? volume.at("ebs").at("volumeSize") : spec.at("ephemeralStorage").at("size"));
}

/** Reads any provider's node class. Most of its fields concern only the cloud, so none is checked. */
export function readNodeClass(object: Field, { name }: ObjectIdentity): ManifestObject {
  const spec = object.at("spec");
  const maxPods = spec.at("maxPods").integer(1);
  const drifting = spec.entries().filter(([key]) => !NOT_DRIFTING.includes(key));
  return {
    type: "nodeClass",
    spec: {
      kind: object.at("kind").text() ?? "",
      name,
      kubelet: { ...readNodeKubelet(spec.at("kubelet")), ...(maxPods === undefined ? {} : { maxPods }) },
      disk: readDisk(spec),
      fingerprint: fingerprintOf([Object.fromEntries(drifting.map(([key, { value }]) => [key, value]))]),
    },
  };
}
