// Argo Rollouts. A Rollout is read as a Deployment whose strategy has steps.
import { blankWorkload, type RolloutStep, type StepPlan, type Strategy } from "../../../scenario/objects/workload.js";
import { SECOND_MS } from "../../../units/duration.js";
import type { Field } from "../field.js";
import type { ManifestWorkload, ObjectIdentity } from "../objects.js";
import { checked, schema } from "../schema.js";
import { readPortion } from "../values.js";
import { readController } from "./controllers.js";
import { readDurationMs } from "./kubelet.js";
import { readSelector } from "./placement.js";

const SPEC = schema(
  "replicas selector template workloadRef minReadySeconds strategy paused progressDeadlineSeconds",
  "revisionHistoryLimit restartAt analysis rollbackWindow",
  { progressDeadlineAbort: "a rollout that has stalled keeps its new pods" },
);
const STRATEGY = schema("canary blueGreen");
const CANARY = schema(
  "steps maxSurge maxUnavailable trafficRouting dynamicStableScale scaleDownDelaySeconds analysis",
  `canaryService stableService canaryMetadata stableMetadata pingPong scaleDownDelayRevisionLimit
  abortScaleDownDelaySeconds minPodsPerReplicaSet replicaProgressThreshold`,
  { antiAffinity: "new pods may share a node with old ones" },
);
const BLUE_GREEN = schema(
  `autoPromotionEnabled autoPromotionSeconds previewReplicaCount scaleDownDelaySeconds maxUnavailable
  prePromotionAnalysis postPromotionAnalysis`,
  "activeService previewService activeMetadata previewMetadata scaleDownDelayRevisionLimit abortScaleDownDelaySeconds",
  { antiAffinity: "new pods may share a node with old ones" },
);
const STEP = schema("setWeight pause setCanaryScale analysis experiment", "setHeaderRoute setMirrorRoute plugin");
const SCALE_DOWN_DELAY_MS = 30 * SECOND_MS;

/** A bare number is seconds, and no duration is for ever. */
function readLengthMs(field: Field): number {
  return (/^\d+$/.test(`${field.value}`) ? Number(field.value) * SECOND_MS : readDurationMs(field)) ?? Infinity;
}

/** A wait of at least `forMs`, which the analysis may make longer. */
function waitFor(analysis: Field, namespace: string, forMs: number = 0): RolloutStep[] {
  const keyOf = (template: Field): string =>
    `${template.at("clusterScope").value === true ? "" : namespace}/${template.at("templateName").value}`;
  const analyses = analysis.at("templates").items().map(keyOf);
  return analyses.length > 0 ? [{ type: "wait", forMs, analyses }] : forMs > 0 ? [{ type: "wait", forMs }] : [];
}

function readStep(field: Field, namespace: string): RolloutStep[] {
  const has = (key: string): boolean => checked(field, STEP).keys().includes(key);
  if (has("setWeight")) return [{ type: "weight", percent: field.at("setWeight").integer(0, 100) ?? 0 }];
  if (has("pause")) return [{ type: "pause", forMs: readLengthMs(field.at("pause").at("duration")) }];
  if (has("analysis")) return waitFor(field.at("analysis"), namespace);
  const duration = field.at("experiment").at("duration");
  if (duration.isGiven) return [{ type: "wait", forMs: readLengthMs(duration) }];
  if (!has("setCanaryScale")) return [];
  const [replicas, weight] = ["replicas", "weight"].map((key) => field.at("setCanaryScale").at(key).integer());
  const value = replicas ?? weight;
  return [{ type: "scale", scale: value === undefined ? undefined : { value, isPercent: replicas === undefined } }];
}

/** With a router, the old pods stay until all the new ones are available, and a while longer. */
function lastSteps(field: Field, namespace: string): RolloutStep[] {
  const forMs = field.at("scaleDownDelaySeconds").secondsAsMs();
  const wait: RolloutStep[] =
    forMs === undefined
      ? waitFor(field.at("postPromotionAnalysis"), namespace, SCALE_DOWN_DELAY_MS)
      : [{ type: "wait", forMs }];
  return [{ type: "scale", scale: { value: 100, isPercent: true } }, ...wait];
}

function readCanary(field: Field, namespace: string): StepPlan {
  const steps = checked(field, CANARY).at("steps").items();
  const isRouted = field.at("trafficRouting").isGiven;
  const routedScale = field.at("dynamicStableScale").flag() ? "dynamic" : "whole";
  return {
    steps: [...steps.flatMap((step) => readStep(step, namespace)), ...(isRouted ? lastSteps(field, namespace) : [])],
    stableScale: isRouted ? routedScale : "split",
    hasAnalysis: [field, ...steps].some((each) => each.at("analysis").isGiven || each.at("experiment").isGiven),
  };
}

function readBlueGreen(field: Field, namespace: string): StepPlan {
  const preview = checked(field, BLUE_GREEN).at("previewReplicaCount").integer();
  const isAutomatic = field.at("autoPromotionEnabled").flag() ?? true;
  const pauseMs = isAutomatic ? (field.at("autoPromotionSeconds").secondsAsMs() ?? 0) : Infinity;
  return {
    steps: [
      { type: "scale", scale: { value: preview ?? 100, isPercent: preview === undefined } },
      ...waitFor(field.at("prePromotionAnalysis"), namespace),
      ...(pauseMs > 0 ? [{ type: "pause", forMs: pauseMs } as const] : []),
      ...lastSteps(field, namespace),
    ],
    stableScale: "whole",
    hasAnalysis: field.at("prePromotionAnalysis").isGiven || field.at("postPromotionAnalysis").isGiven,
  };
}

function readStrategy(field: Field, defaults: Strategy, namespace: string): Strategy {
  const blueGreen = checked(field, STRATEGY).at("blueGreen");
  if (blueGreen.isGiven)
    return { ...defaults, maxSurge: { value: 100, isPercent: true }, plan: readBlueGreen(blueGreen, namespace) };
  const canary = field.at("canary");
  const maxSurge = readPortion(canary.at("maxSurge")) ?? defaults.maxSurge;
  const maxUnavailable = readPortion(canary.at("maxUnavailable")) ?? defaults.maxUnavailable;
  if (maxSurge.value === 0 && maxUnavailable.value === 0)
    canary.error("bad-field", "maxSurge and maxUnavailable cannot both be 0.", "Raise one of them to 1.");
  return { ...defaults, maxSurge, maxUnavailable, plan: readCanary(canary, namespace) };
}

export function readRollout(object: Field, identity: ObjectIdentity): ManifestWorkload {
  const field = checked(object.at("spec"), SPEC);
  const reference = field.at("workloadRef");
  const blank = blankWorkload("Deployment", identity.namespace, identity.name, identity.span);
  const found: ManifestWorkload = reference.isGiven
    ? { type: "unfoldedWorkload", kind: "Deployment", spec: blank }
    : readController("Deployment", field, identity);
  const spec = {
    ...found.spec,
    selector: readSelector(field.at("selector")),
    replicas: field.at("replicas").integer() ?? 1,
    strategy: readStrategy(field.at("strategy"), blank.strategy, identity.namespace),
    minReadyMs: field.at("minReadySeconds").secondsAsMs() ?? 0,
    progressDeadlineMs: field.at("progressDeadlineSeconds").secondsAsMs(1) ?? blank.progressDeadlineMs,
    isPaused: field.at("paused").flag() ?? false,
    hadPodsInDump: object.at("status").at("replicas").isGiven,
  };
  const workloadRef = reference.isGiven
    ? {
        name: reference.at("name").required().text() ?? "",
        isScaledDown:
          (reference.at("scaleDown").choice(["never", "onsuccess", "progressively"]) ?? "never") !== "never",
      }
    : undefined;
  return { ...found, kind: "Rollout", spec, workloadRef, hasReplicas: field.at("replicas").isGiven };
}
