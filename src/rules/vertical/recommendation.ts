// The VerticalPodAutoscaler's recommender. CPU is in millicores and memory in bytes.

import type { ContainerSpec } from "../../scenario/objects/pod.js";
import { EMPTY } from "../../scenario/objects/pod.js";
import {
  type ContainerPolicy,
  type RecordedRecommendation,
  SCALED_RESOURCES,
  type ScaledResource,
  type VerticalAutoscalerSpec,
} from "../../scenario/objects/vertical-autoscaler.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { DAY_MS, MINUTE_MS } from "../../units/duration.js";
import { amountOf } from "../resources.js";
import { bucketEdges, DecayingHistogram } from "./histogram.js";

const EDGES = { cpu: bucketEdges(10, 1_000_000), memory: bucketEdges(1e7, 1e12) };
const LEAST_FOR_A_POD = { cpu: 25, memory: 250 * MEBIBYTE };
const SAFETY_MARGIN = 1.15;
const SAMPLES_A_DAY = DAY_MS / MINUTE_MS;
/** A recommendation from a dump is taken to rest on the recommender's whole window. */
const RECORDED_DAYS = 8;
/** What a container's samples weigh together once their decay has settled, in days' worth. */
const SETTLED_DAYS = 1 / Math.LN2;
/** A percentile is its bucket's upper edge, which lies this far above the middle. */
const EDGE_OVER_MIDDLE = 1.025;

export interface Range {
  readonly lowerBound: number;
  readonly target: number;
  readonly upperBound: number;
}

export type ContainerRecommendation = Partial<Record<ScaledResource, Range>>;
/** By the container's name. */
export type Recommendation = ReadonlyMap<string, ContainerRecommendation>;

const DEFAULT_POLICY: ContainerPolicy = {
  containerName: "*",
  resources: SCALED_RESOURCES,
  scalesLimits: true,
  minAllowed: EMPTY,
  maxAllowed: EMPTY,
};

export function policyFor({ policies }: VerticalAutoscalerSpec, name: string): ContainerPolicy {
  const named = (wanted: string): ContainerPolicy | undefined =>
    policies.find(({ containerName }) => containerName === wanted);
  return named(name) ?? named("*") ?? DEFAULT_POLICY;
}

/** Usage that nobody gave follows the request, so a recommendation from it would only chase itself. */
export function hasGivenUsage({ behaviour }: ContainerSpec, resource: ScaledResource): boolean {
  const hasWork = resource === "cpu" && (behaviour.burst ?? behaviour.workMs) !== undefined;
  return hasWork || (behaviour.usage[resource] ?? behaviour.measured[resource]) !== undefined;
}

/** The sample that an OOM kill adds. */
export function memoryAfterOomKill(requestBytes: number, peakBytes: number): number {
  const usedBytes = Math.max(requestBytes, peakBytes);
  return Math.max(usedBytes + 100 * MEBIBYTE, 1.2 * usedBytes);
}

/** The usage of all the containers of one name. */
export class UsageAggregate {
  readonly cpu = new DecayingHistogram(EDGES.cpu);
  readonly memory = new DecayingHistogram(EDGES.memory);
  private firstMs = Infinity;
  private lastMs = -Infinity;
  private sampleCount = 0;

  /** Fills the histograms with a history that would give this recommendation. */
  restore(recorded: RecordedRecommendation, replicas: number, nowMs: number): void {
    for (const resource of SCALED_RESOURCES) {
      if (!recorded.target.has(resource)) continue;
      const target = amountOf(recorded.target, resource);
      const lower = Math.min(target, amountOf(recorded.lowerBound, resource) || target);
      const upper = Math.max(target, amountOf(recorded.upperBound, resource) / (1 + 1 / RECORDED_DAYS));
      const weight = replicas * SETTLED_DAYS * (resource === "cpu" ? SAMPLES_A_DAY : 1);
      for (const [value, share] of [
        [lower, 0.6],
        [target, 0.33],
        [upper, 0.07],
      ])
        this[resource].add(value / SAFETY_MARGIN / EDGE_OVER_MIDDLE, share * weight, nowMs);
    }
    this.firstMs = nowMs - RECORDED_DAYS * DAY_MS;
    this.lastMs = nowMs;
    this.sampleCount = RECORDED_DAYS * SAMPLES_A_DAY;
  }

  /** Counts one container's sample of one minute, by which the bounds narrow. */
  countSample(nowMs: number): void {
    this.firstMs = Math.min(this.firstMs, nowMs);
    this.lastMs = nowMs;
    this.sampleCount++;
  }

  rangeOf(resource: ScaledResource, policy: ContainerPolicy, containerCount: number): Range | undefined {
    const histogram = this[resource];
    if (histogram.isEmpty || !policy.resources.includes(resource)) return undefined;
    const days = Math.max(0, Math.min((this.lastMs - this.firstMs) / DAY_MS, this.sampleCount / SAMPLES_A_DAY));
    const least = Math.max(LEAST_FOR_A_POD[resource] / containerCount, amountOf(policy.minAllowed, resource));
    const most = amountOf(policy.maxAllowed, resource) || Infinity;
    const estimate = (share: number, factor: number): number =>
      Math.floor(Math.min(most, Math.max(least, histogram.percentile(share) * SAFETY_MARGIN * factor)));
    const widening = 1 + 0.001 / days;
    return {
      lowerBound: estimate(0.5, 1 / (widening * widening)),
      target: estimate(0.9, 1),
      upperBound: estimate(0.95, 1 + 1 / days),
    };
  }
}
