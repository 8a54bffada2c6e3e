import { BLOCK_TICKS, DependsOn, TickSums, type Ticks } from "../../../scenario/formulas/formula.js";
import { type Series, ticksFrom, whole } from "../../../scenario/formulas/series.js";
import type { Container } from "../../store/objects.js";
import type { Forecast } from "../usage/forecast.js";
import type { WorkloadUsage } from "../usage/records.js";
import { demandBoundMillis, reportedMillis, unservedFraction } from "./demand.js";

interface BatchedContainer {
  readonly cpu: Series;
  /** Present if the container has probes, which must be told when it is starved. */
  readonly probed: Container | undefined;
  readonly capMillis: number;
  readonly isPodReady: boolean;
  readonly isLastOfPod: boolean;
}

/** Buffers that all of a simulation's batches share. Whoever adds to `demands` zeroes each entry after reading it. */
export class BatchScratch {
  readonly demands = new TickSums(false);
  readonly podDemanded = new Float64Array(BLOCK_TICKS);
  readonly podGranted = new Float64Array(BLOCK_TICKS);
}

/** A container is compared with only this many distinct ones, so that replicas which all differ cost no square. */
const MAX_COMPARED = 8;

/**
 * Works out the CPU of one workload's running containers for up to a block of ticks at once. It holds only while none
 * of their nodes is contended, since it gives each container its demand up to its own cap.
 */
export class WorkloadCpuBatch {
  /** The workload's version that the batch was built from, or NaN once a pod's readiness has changed. */
  version: number;
  /** For each tick, how many replicas' worth of load the ready pods fail to serve. */
  readonly starvedReplicas: Float64Array;
  /** For each tick, the CPU that all the pods get, as an autoscaler reads it. */
  readonly totalMillis: Float64Array;
  /** For each tick, the starved containers that have probes, if there are any. */
  readonly starvedProbed: (Container[] | undefined)[] = [];
  private ticks: Ticks | undefined;
  /** The ticks before, and their totals, which an autoscaler's lagging mean still needs. */
  private earlierTicks: Ticks | undefined;
  private readonly earlierTotalMillis: Float64Array;
  /** The containers of each pod stand together. */
  private readonly containers: BatchedContainer[] = [];
  /** Containers with the same formula, load and cap have the same corners and bounds, so one stands for them all. */
  private readonly distinct: BatchedContainer[] = [];
  private latestOriginMs = -Infinity;

  /** It takes over the arrays of the batch that it replaces, since typed arrays are slow to make. */
  constructor(
    workload: WorkloadUsage,
    private readonly scratch: BatchScratch,
    stale: WorkloadCpuBatch | undefined,
  ) {
    this.version = workload.version;
    this.starvedReplicas = stale?.starvedReplicas ?? new Float64Array(BLOCK_TICKS);
    this.totalMillis = stale?.totalMillis ?? new Float64Array(BLOCK_TICKS);
    this.earlierTotalMillis = stale?.earlierTotalMillis ?? new Float64Array(BLOCK_TICKS);
    for (const { pod, containers } of workload.pods) {
      const last = containers.findLast(({ series }) => series !== undefined);
      for (const each of containers) {
        if (each.series === undefined) continue;
        const capMillis = each.profile.cpuCapMillis;
        const probed = each.container.spec.probes && each.container;
        this.add({ cpu: each.series.cpu, probed, capMillis, isPodReady: pod.isReady, isLastOfPod: each === last });
      }
    }
  }

  private add(container: BatchedContainer): void {
    const { cpu, capMillis } = container;
    const isAlike = (other: BatchedContainer): boolean =>
      other.cpu.formula === cpu.formula &&
      other.cpu.readyReplicas === cpu.readyReplicas &&
      other.capMillis === capMillis;
    this.containers.push(container);
    if (cpu.formula.dependsOn & DependsOn.age || !this.distinct.slice(-MAX_COMPARED).some(isAlike))
      this.distinct.push(container);
    this.latestOriginMs = Math.max(this.latestOriginMs, cpu.originMs);
  }

  mayExceedCap(forecast: Forecast, fromMs: number, lengthMs: number): boolean {
    return this.distinct.some(
      ({ cpu, capMillis }) => capMillis < Infinity && demandBoundMillis(forecast, cpu, fromMs, lengthMs) > capMillis,
    );
  }

  isComputedAt(nowMs: number): boolean {
    return this.ticks !== undefined && nowMs < this.ticks.firstMs + this.ticks.count * this.ticks.tickMs;
  }

  /** Computes the two arrays for ticks that include this time, and returns those. Undefined if a corner is too near. */
  computeAt(nowMs: number, tickMs: number): Ticks | undefined {
    if (this.isComputedAt(nowMs)) return this.ticks;
    const fromMs = Math.floor(nowMs / tickMs) * tickMs;
    let untilMs = this.latestOriginMs > fromMs ? fromMs : Infinity;
    for (const { cpu } of this.distinct) untilMs = Math.min(untilMs, cpu.nextCorner(fromMs));
    this.earlierTicks = this.ticks;
    this.earlierTotalMillis.set(this.totalMillis);
    this.ticks = ticksFrom(fromMs, untilMs, tickMs);
    if (this.ticks !== undefined) this.compute(this.ticks);
    return this.ticks;
  }

  /** The total at a time that may be a little in the past. Undefined if a corner is too near, or the time too far back. */
  recentTotalMillis(timeMs: number, tickMs: number): number | undefined {
    const isEarlier = this.ticks !== undefined && timeMs < this.ticks.firstMs;
    const ticks = isEarlier ? this.earlierTicks : this.computeAt(timeMs, tickMs);
    if (ticks === undefined) return undefined;
    const index = Math.floor((timeMs - ticks.firstMs) / tickMs);
    if (index < 0 || index >= ticks.count) return undefined;
    return (isEarlier ? this.earlierTotalMillis : this.totalMillis)[index];
  }

  private compute(ticks: Ticks): void {
    this.starvedReplicas.fill(0);
    this.starvedProbed.fill(undefined);
    this.totalMillis.fill(0);
    let first = 0;
    for (let index = 0; index < this.containers.length; index++) {
      const container = this.containers[index];
      if (!container.isLastOfPod) continue;
      if (first === index) this.addSingleContainerPod(container, ticks);
      else this.addPod(this.containers.slice(first, index + 1), container.isPodReady, ticks);
      first = index + 1;
    }
  }

  private addPod(containers: readonly BatchedContainer[], isReady: boolean, ticks: Ticks): void {
    const { demands, podDemanded, podGranted } = this.scratch;
    podDemanded.fill(0);
    podGranted.fill(0);
    for (const { cpu, probed, capMillis } of containers) {
      cpu.addTo(demands, ticks);
      for (let index = 0; index < ticks.count; index++) {
        const demand = whole(demands.atStart[index] * 1000);
        this.totalMillis[index] += reportedMillis(demands.atStart[index], capMillis);
        demands.atStart[index] = 0;
        if (demand > capMillis && probed) this.noteStarved(probed, index);
        podDemanded[index] += demand;
        podGranted[index] += Math.min(demand, capMillis);
      }
    }
    for (let index = 0; isReady && index < ticks.count; index++)
      this.starvedReplicas[index] += unservedFraction(podDemanded[index], podGranted[index]);
  }

  /** Does what `addPod` does, in one pass. Most pods have one container, and this is the benchmark's hottest loop. */
  private addSingleContainerPod({ cpu, probed, capMillis, isPodReady }: BatchedContainer, ticks: Ticks): void {
    const { starvedReplicas, totalMillis } = this;
    const { demands } = this.scratch;
    const { atStart } = demands;
    cpu.addTo(demands, ticks);
    for (let index = 0, { count } = ticks; index < count; index++) {
      const demand = whole(atStart[index] * 1000);
      totalMillis[index] += reportedMillis(atStart[index], capMillis);
      atStart[index] = 0;
      if (demand <= capMillis) continue;
      if (isPodReady) starvedReplicas[index] += unservedFraction(demand, capMillis);
      if (probed) this.noteStarved(probed, index);
    }
  }

  private noteStarved(container: Container, index: number): void {
    this.starvedProbed[index] ??= [];
    this.starvedProbed[index].push(container);
  }
}
