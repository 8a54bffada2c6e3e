import type { AutoscalerMetric, CustomMetric } from "../../../scenario/objects/autoscaler.js";
import { parseSchedule } from "../../../scenario/schedule.js";
import { isTimeZone } from "../../../units/calendar.js";
import { SECOND_MS } from "../../../units/duration.js";
import { groupedBy } from "../../../units/lists.js";
import { LARGEST_INT32, ZERO_QUANTITY } from "../../../units/quantity.js";
import type { Field } from "../field.js";
import type { ManifestObject, ObjectIdentity } from "../objects.js";
import { checked, schema, warnOfUnmodelled } from "../schema.js";
import { readQuantity } from "../values.js";
import { readBehavior, readTargetKind } from "./autoscaler.js";

/** A scaler never fails here, so `fallback` never begins. */
const SPEC = schema(
  `scaleTargetRef pollingInterval cooldownPeriod initialCooldownPeriod idleReplicaCount minReplicaCount maxReplicaCount
  advanced triggers`,
  "fallback",
);
const ADVANCED = schema("horizontalPodAutoscalerConfig scalingModifiers", "restoreToOriginalReplicaCount");
const TRIGGER = schema("type name metadata metricType", "authenticationRef useCachedMetrics");

const DISABLED = { selectPolicy: "Disabled" } as const;

/** Each scaler has its own name for its target. */
const TARGET_KEYS = `threshold targetValue targetMetricValue targetQueryValue queryValue value queueLength lagThreshold
  listLength messageCount pendingEntriesCount streamLength lagCount unprocessedEventThreshold msgBacklogThreshold
  targetQueueSize subscriptionSize shardCount blobCount targetObjectCount targetPipelinesQueueLength
  targetWorkflowQueueLength queueDepth targetPendingRequests`.split(/\s+/);
/** The targets of the common scalers that need none to be given. */
const DEFAULT_TARGETS: readonly (readonly [RegExp, number])[] = [
  [/^(aws-sqs-queue|azure-queue|azure-servicebus|redis|redis-cluster|redis-sentinel)$/, 5],
  [/^(kafka|apache-kafka|gcp-pubsub|nats-jetstream|pulsar)$/, 10],
  [/^rabbitmq$/, 20],
  [/^azure-eventhub$/, 64],
];
/** What a trigger watches. No other text of its metadata is read, since that may hold a password. */
const SUBJECT_KEYS = ["metricName", "queueName", "topic", "listName", "stream", "subscriptionName"];

/** A trigger's numbers are text, but people also write them bare. */
function readNumber(field: Field, least: number): number | undefined {
  if (!field.isGiven) return undefined;
  const number = typeof field.value === "number" ? field.value : Number(field.text() ?? Number.NaN);
  if (number >= least && number <= Number.MAX_SAFE_INTEGER) return number;
  return field.error("bad-field", `${field.name} must be a number${least > 0 ? " above 0" : ", 0 or more"}.`);
}

function readResourceTrigger(trigger: Field, resource: "cpu" | "memory"): AutoscalerMetric {
  const metadata = trigger.at("metadata");
  const value = metadata.at("value").required();
  const typeField = trigger.at("metricType").isGiven ? trigger.at("metricType") : metadata.at("type");
  const target: AutoscalerMetric["target"] =
    typeField.choice(["Utilization", "AverageValue"]) === "AverageValue"
      ? { type: "AverageValue", value: readQuantity(value) ?? ZERO_QUANTITY }
      : { type: "Utilization", percent: Math.round(readNumber(value, 1) ?? 1) };
  if (target.type === "AverageValue" && target.value.nanos <= 0n) value.error("bad-field", '"value" must be above 0.');
  return { resource, container: metadata.at("containerName").text(), target };
}

function readSchedule(field: Field): string {
  const text = field.required().text();
  const parsed = text === undefined ? undefined : field.origin.report.attempt(() => parseSchedule(text, field.span()));
  if (typeof parsed?.times === "number") field.error("bad-field", "A cron trigger cannot use @every.");
  return text ?? "";
}

function readCron(metadata: Field): CustomMetric["cron"] {
  const timeZone = metadata.at("timezone").required().text() ?? "UTC";
  if (!isTimeZone(timeZone))
    metadata
      .at("timezone")
      .error("bad-field", `"${timeZone}" is not a time zone.`, 'Name one such as "Europe/Madrid".');
  const [start, end] = [readSchedule(metadata.at("start")), readSchedule(metadata.at("end"))];
  if (start === end && start !== "") metadata.at("end").error("bad-field", '"start" and "end" cannot be the same.');
  return { start, end, timeZone, replicas: readNumber(metadata.at("desiredReplicas").required(), 0) ?? 0 };
}

function externalMetric(
  field: Field,
  names: readonly string[],
  target: number,
  activation: Field | undefined,
): CustomMetric {
  return {
    source: "External",
    names,
    span: field.span(),
    isAverage: field.at("metricType").choice(["AverageValue", "Value"]) !== "Value",
    targetMillis: Math.round(target * 1000),
    activation: activation && readNumber(activation, 0),
  };
}

function readTrigger(trigger: Field, type: string, owner: string, isAlone: boolean): CustomMetric[] {
  const metadata = trigger.at("metadata");
  if (type === "cron") return [{ ...externalMetric(trigger, [type], 1, undefined), cron: readCron(metadata) }];
  const targetKey = TARGET_KEYS.find((key) => metadata.at(key).isGiven);
  const target = targetKey
    ? readNumber(metadata.at(targetKey), 0.001)
    : DEFAULT_TARGETS.find(([types]) => types.test(type))?.[1];
  if (target === undefined && targetKey === undefined)
    warnOfUnmodelled(trigger.at("type"), `podfall finds no target in this ${type} trigger, and so leaves it out`);
  const own = [trigger.at("name"), ...SUBJECT_KEYS.map((key) => metadata.at(key))].map(({ value }) => value);
  const names = [
    ...own.filter((name) => typeof name === "string"),
    ...(isAlone ? [owner] : []),
    `${owner}/${type}`,
    type,
  ];
  const activationKey = metadata.keys().find((key) => /^activation(?!.*FromEnv$)/.test(key));
  const activation = activationKey === undefined ? undefined : metadata.at(activationKey);
  return target === undefined ? [] : [externalMetric(trigger, names, target, activation)];
}

/** Triggers that would answer to the same name go by their place instead, as in KEDA's own `s0-prometheus`. */
function withOwnNames(metrics: readonly (readonly [CustomMetric, string])[]): CustomMetric[] {
  const uses = groupedBy(
    metrics.flatMap(([{ names }]) => [...new Set(names)]),
    (name) => name,
  );
  return metrics.map(([metric, byPlace]) => {
    const own = metric.names.filter((name) => metric.cron || uses.get(name)?.length === 1);
    return { ...metric, names: [...own, byPlace] };
  });
}

/** A formula replaces its triggers by one metric, which is tied as a whole. */
function readCustomMetrics(triggers: readonly Field[], modifiers: Field, owner: string): CustomMetric[] {
  if (modifiers.at("formula").isGiven) {
    const target = readNumber(modifiers.at("target").required(), 0.001) ?? 1;
    return [externalMetric(modifiers, [owner, "composite-metric"], target, modifiers.at("activationTarget"))];
  }
  const typeOf = (trigger: Field): string => trigger.at("type").required().text() ?? "";
  const isAlone = triggers.filter((trigger) => typeOf(trigger) !== "cron").length === 1;
  return withOwnNames(
    triggers.flatMap((trigger) => {
      const byPlace = `s${trigger.key}-${typeOf(trigger)}`;
      return readTrigger(trigger, typeOf(trigger), owner, isAlone).map((metric) => [metric, byPlace] as const);
    }),
  );
}

/** KEDA asks for no more consumers than a topic has partitions, which only the broker knows. */
function isCappedByPartitions(trigger: Field): boolean {
  const allowsIdle = `${trigger.at("metadata").at("allowIdleConsumers").value}` === "true";
  return /^(apache-)?kafka$/.test(`${trigger.at("type").value}`) && !allowsIdle;
}

export function readScaledObject(object: Field, identity: ObjectIdentity): ManifestObject | undefined {
  const spec = checked(object.at("spec"), SPEC);
  const reference = spec.at("scaleTargetRef").required();
  const kind = reference.at("kind").isGiven ? readTargetKind(reference) : "Deployment";
  if (kind === undefined) return undefined;
  const advanced = checked(spec.at("advanced"), ADVANCED);
  const triggers = spec
    .at("triggers")
    .required()
    .items()
    .map((trigger) => checked(trigger, TRIGGER));
  const resourceOf = (trigger: Field): "cpu" | "memory" | undefined =>
    (["cpu", "memory"] as const).find((name) => name === trigger.at("type").value);
  const annotations = object.at("metadata").at("annotations");
  const pausedReplicas = readNumber(annotations.at("autoscaling.keda.sh/paused-replicas"), 0);
  const [isPaused, isScaleInPaused, isScaleOutPaused] = ["paused", "paused-scale-in", "paused-scale-out"].map(
    (name) => `${annotations.at(`autoscaling.keda.sh/${name}`).value}` === "true",
  );
  const behavior = readBehavior(advanced.at("horizontalPodAutoscalerConfig").at("behavior"));
  const disabled = { ...(isScaleInPaused && { scaleDown: DISABLED }), ...(isScaleOutPaused && { scaleUp: DISABLED }) };
  const minReplicas = spec.at("minReplicaCount").integer() ?? 0;
  const autoscaler = {
    minReplicas,
    maxReplicas: spec.at("maxReplicaCount").integer(Math.max(1, minReplicas)) ?? Math.max(100, minReplicas),
    metrics: triggers.flatMap((trigger) => {
      const resource = resourceOf(trigger);
      return resource ? [readResourceTrigger(trigger, resource)] : [];
    }),
    customMetrics: readCustomMetrics(
      triggers.filter((trigger) => !resourceOf(trigger)),
      advanced.at("scalingModifiers"),
      identity.name,
    ),
    behavior: isScaleInPaused || isScaleOutPaused ? { ...behavior, ...disabled } : behavior,
    keda: {
      pollingMs: spec.at("pollingInterval").secondsAsMs(1) ?? 30 * SECOND_MS,
      cooldownMs: spec.at("cooldownPeriod").secondsAsMs() ?? 300 * SECOND_MS,
      initialCooldownMs: spec.at("initialCooldownPeriod").secondsAsMs() ?? 0,
      idleReplicas: spec.at("idleReplicaCount").integer(0, Math.max(0, minReplicas - 1)),
      isPaused: pausedReplicas !== undefined || isPaused,
      isScaleInPaused,
      isScaleOutPaused,
      hasFallback: spec.at("fallback").isGiven,
      isCappedByPartitions: triggers.some(isCappedByPartitions),
      pausedReplicas: pausedReplicas && Math.min(LARGEST_INT32, Math.floor(pausedReplicas)),
    },
  };
  const target = { kind, name: reference.at("name").required().text() ?? "" };
  return { type: "autoscaler", spec: { ...identity, target, autoscaler } };
}
