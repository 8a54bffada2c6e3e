import type { Queue } from "../../engine/queue.js";
import type { Signal } from "../../engine/signal.js";
import { type Delays, meanOf, scaled, weightOf } from "../../rules/serving/delays.js";
import {
  backlogAfter,
  lateChance,
  type QueueInputs,
  settledWithin,
  stateAt,
  stateWhileHung,
} from "../../rules/serving/queue.js";
import {
  type CalledService,
  type ContainerQueue,
  outcomeWithoutServing,
  outcomeWithServing,
  type Replica,
  type ServiceOutcome,
} from "../../rules/serving/service.js";
import { shortestTimeoutMs } from "../../scenario/objects/probe.js";
import type { ServingSpec } from "../../scenario/objects/serving.js";
import { SECOND_MS } from "../../units/duration.js";
import { type Container, isHung, type Pod, type Workload } from "../store/objects.js";
import type { TrafficTransitions } from "../store/traffic-transitions.js";
import type { CpuSupply } from "../store/views.js";
import type { CallNode } from "./call-graph.js";
import { Lagged } from "./lagged.js";

/** A smaller chance of failure counts as none, which is what lets a healthy service be skipped. */
export const NEGLIGIBLE = 1e-6;

/** What is known of a workload's replicas without a queue: see `Serving`. */
export interface ReplicaHealth {
  /** The fraction of its traffic that the workload serves by itself, if it has no `serving` block. */
  ownFraction(): number;
  /** Whether the pod is on a dead node, and still taken to be Ready. */
  isLost(pod: Pod): boolean;
}

/** The present traffic and CPU, or the worst of a window. */
export interface Conditions {
  attemptsPerSecond(node: CallNode): number;
  supplyOf(container: Container): CpuSupply;
}

export interface QueueOfContainer extends ContainerQueue {
  readonly container: Container;
  readonly isStarved: boolean;
}

/** A workload's replicas at one moment. `inputs` lists all that they depend on, to tell whether anything has changed. */
export interface Reading {
  readonly attemptsPerSecond: number;
  readonly replicas: readonly Replica[];
  /** Those of all the replicas. */
  readonly queues: readonly QueueOfContainer[];
  readonly inputs: readonly number[];
  readonly untilMs: number;
}

export interface Evaluation extends Reading {
  readonly outcome: ServiceOutcome;
}

interface Backlog {
  readonly requests: number;
  /** Kept for when no more arrive, since the cost of a request can be read only from those that do. */
  readonly workSeconds: number;
}

/** What a workload sends to one callee. */
export interface LaggedFlow {
  readonly share: Lagged;
  readonly fixedPerSecond: Lagged;
}

/** A container with no CPU at all would divide by zero. */
const LEAST_CORES = 0.001;
/** A step lasts while a backlog changes by this share. */
const STEP_SHARE = 0.1;

/** Whether requests pass the container by, as they do a log shipper beside the program that serves them. */
function isBystander(container: Container, conditions: Conditions): boolean {
  const { containers } = container.pod;
  if (container === containers.find(({ spec }) => spec.role === "app")) return false;
  const followsLoad = (each: Container): boolean =>
    each.state === "Running" && conditions.supplyOf(each).requestCores > 0;
  return !followsLoad(container) && containers.some(followsLoad);
}

/** Requests have what the container's other work leaves or, when all together want too much, their part of the whole. */
function queueInputs(
  supply: CpuSupply,
  requestsPerSecond: number,
  room: number,
  backlog?: Backlog,
): QueueInputs | undefined {
  const { requestCores, otherCores, availableCores } = supply;
  const demandCores = requestCores + otherCores;
  // Starved CPU that does not follow the load is all taken to be the requests', since nothing else could queue.
  const countedCores = requestCores === 0 && demandCores > availableCores + LEAST_CORES ? demandCores : requestCores;
  const hasArrivals = requestsPerSecond > 0 && countedCores > 0;
  const workSeconds = hasArrivals ? countedCores / requestsPerSecond : backlog?.workSeconds;
  if (workSeconds === undefined) return undefined;
  const partCores = hasArrivals ? (availableCores * countedCores) / demandCores : 0;
  const cores = Math.max(LEAST_CORES, availableCores - otherCores, partCores);
  return { requestsPerSecond: hasArrivals ? requestsPerSecond : 0, workSeconds, cores, room };
}

export function probeFailureChance({ container, inputs, state }: QueueOfContainer): number {
  const { probes } = container.spec;
  return probes === undefined ? 0 : lateChance(inputs, state, shortestTimeoutMs(probes) / SECOND_MS);
}

/** Such a container has work waiting all the time, and so wants all the CPU that it can get. */
function isCatchingUp({ container, state }: QueueOfContainer): boolean {
  return state.drift !== 0 && !isHung(container);
}

/** Whether the queue is longer than chance makes it within a second, and so depends on what came before. */
export function isLong({ inputs, state }: ContainerQueue): boolean {
  return state.drift !== 0 || state.ahead > settledWithin(inputs);
}

export function failureChanceOf({ answered }: ServiceOutcome["call"]): number {
  return 1 - weightOf(answered);
}

/** One workload in a `ServiceGroup`: its containers' backlogs, its callers' retries, and what it sends on. */
export class Service {
  /** Gives the times of answered attempts as they pass. The weights are numbers of attempts. */
  answers: Signal<Delays> | undefined;
  readonly attemptsPerRequest = new Lagged(1);
  readonly flows = new Map<Workload, LaggedFlow>();
  /** The evaluation that holds from the group's last step. */
  current: Evaluation | undefined;
  /** The ready replicas at the group's last update, among which the load on their CPU is still divided. */
  sharers = 0;
  /** As they stood at the group's last step. */
  private readonly backlogs = new Map<Container, Backlog>();

  constructor(
    readonly node: CallNode,
    private readonly health: ReplicaHealth,
    private readonly queue: Queue,
  ) {}

  /** Nothing queues in the warm-up, or every run would begin with a cold start under its full traffic. */
  get serving(): ServingSpec | undefined {
    return this.queue.nowMs < 0 ? undefined : this.node.workload.spec.serving;
  }

  get hasHistory(): boolean {
    return this.backlogs.size > 0 || this.lags().some(({ isUsual }) => !isUsual);
  }

  /** Reads the replicas with the backlogs of the last step. */
  read(conditions: Conditions): Reading {
    const { workload, calls } = this.node;
    const { serving } = this;
    const attemptsPerSecond = conditions.attemptsPerSecond(this.node);
    const inputs = [attemptsPerSecond, Number(workload.exists)];
    for (const { callee, factor, isNeeded } of calls) inputs.push(callee.workload.id, factor, Number(isNeeded));
    if (serving === undefined)
      return {
        attemptsPerSecond,
        replicas: [],
        queues: [],
        inputs: [...inputs, this.health.ownFraction()],
        untilMs: Infinity,
      };
    inputs.push(serving.latencyMs, serving.queue, serving.timeoutMs, serving.retries, serving.retryBudget);
    const replicas: Replica[] = [];
    const all: QueueOfContainer[] = [];
    let untilMs = Infinity;
    for (const pod of workload.pods) {
      const { isReady } = pod;
      let silentUntilMs = this.health.isLost(pod) ? Infinity : -Infinity;
      const queues: QueueOfContainer[] = [];
      for (const container of pod.containers) {
        const backlog = this.backlogs.get(container);
        if (container.state !== "Running" || (!isReady && backlog === undefined)) continue;
        silentUntilMs = Math.max(silentUntilMs, container.hungUntilMs ?? -Infinity);
        const supply = conditions.supplyOf(container);
        const queue = queueInputs(
          supply,
          isReady ? attemptsPerSecond / Math.max(1, this.sharers) : 0,
          serving.queue,
          backlog,
        );
        untilMs = Math.min(untilMs, supply.untilMs);
        if (queue === undefined || (backlog === undefined && isBystander(container, conditions))) continue;
        const isStarved =
          !isHung(container) && supply.requestCores + supply.otherCores > supply.availableCores + LEAST_CORES;
        const state = (isHung(container) ? stateWhileHung : stateAt)(queue, backlog?.requests ?? 0);
        queues.push({ container, inputs: queue, state, isStarved });
        inputs.push(queue.workSeconds, queue.cores, container.restarts);
      }
      if (!isReady && queues.length === 0) continue;
      all.push(...queues);
      replicas.push({ isReady, silentSeconds: Math.max(0, silentUntilMs - this.queue.nowMs) / SECOND_MS, queues });
      inputs.push(pod.id, Number(isReady), silentUntilMs);
    }
    return { attemptsPerSecond, replicas, queues: all, inputs, untilMs };
  }

  evaluate(reading: Reading, outcomeOf: (callee: CallNode) => ServiceOutcome, horizon: number): Evaluation {
    const { attemptsPerSecond, replicas, queues, inputs, untilMs } = reading;
    const { serving } = this;
    const dependencies = this.node.calls.map(
      ({ callee, factor, isNeeded }): CalledService => ({ factor, isNeeded, callee: outcomeOf(callee) }),
    );
    const outcome = serving
      ? outcomeWithServing(
          serving,
          { replicas, attemptsPerRequest: this.attemptsPerRequest.value, horizon },
          dependencies,
        )
      : outcomeWithoutServing(this.health.ownFraction(), dependencies);
    return { attemptsPerSecond, replicas, queues, inputs, untilMs, outcome };
  }

  /** Makes this evaluation the current one, and gives how long it may be held. */
  adopt(evaluation: Evaluation): number {
    const { attempt, attemptsPerRequest, flows } = evaluation.outcome;
    this.current = evaluation;
    this.attemptsPerRequest.aimAt(attemptsPerRequest, meanOf(attempt.failed) * SECOND_MS);
    const neededCalls = this.node.calls.reduce((sum, { factor, isNeeded }) => sum + (isNeeded ? factor : 0), 0);
    const mostStep = Math.min(1, 2 / (1 + neededCalls));
    for (const [index, { callee }] of this.node.calls.entries()) {
      const flow = this.flows.get(callee.workload) ?? { share: new Lagged(1), fixedPerSecond: new Lagged(0) };
      flow.share.aimAt(flows[index].share, 0, mostStep);
      flow.fixedPerSecond.aimAt(flows[index].fixedPerSecond, 0, mostStep);
      this.flows.set(callee.workload, flow);
    }
    let stepMs = Math.min(...this.lags().map((lag) => lag.stepMs));
    for (const queue of evaluation.queues) {
      const { container, inputs, state } = queue;
      if (container.hasBacklog !== isCatchingUp(queue)) stepMs = 0;
      stepMs = Math.min(
        stepMs,
        (SECOND_MS * STEP_SHARE * (state.ahead + settledWithin(inputs))) / Math.abs(state.drift),
      );
    }
    return stepMs;
  }

  /** Moves the backlogs and the lagged amounts on. Returns whether the traffic that it gets or sends has changed. */
  advance(elapsedMs: number, transitions: TrafficTransitions): boolean {
    for (const queue of this.current?.queues ?? []) {
      const { container, inputs, state } = queue;
      const requests = backlogAfter(inputs, state, elapsedMs / SECOND_MS);
      if (requests > 0) this.backlogs.set(container, { requests, workSeconds: inputs.workSeconds });
      else this.backlogs.delete(container);
      transitions.setBacklog(container, requests > 0 && isCatchingUp(queue));
    }
    if (this.serving === undefined) {
      for (const container of this.backlogs.keys()) transitions.setBacklog(container, false);
      this.backlogs.clear();
    }
    return this.lags().filter((lag) => lag.advance(elapsedMs)).length > 0;
  }

  /** Reports the attempts that were answered in this much time under the current evaluation. */
  reportAnswers(elapsedMs: number): void {
    const { current, answers } = this;
    if (answers === undefined || current === undefined || current.attemptsPerSecond * elapsedMs <= 0) return;
    answers.emit(scaled(current.outcome.attempt.answered, (current.attemptsPerSecond * elapsedMs) / SECOND_MS));
  }

  /** Drops a stopped container's queue. Gives how many requests are lost with it that had been counted as served. */
  dropQueue(container: Container): number {
    const { current } = this;
    const requests = this.backlogs.get(container)?.requests ?? 0;
    const { serving } = this;
    this.backlogs.delete(container);
    if (current === undefined) return 0;
    const queue = current.queues.find((each) => each.container === container);
    this.current = { ...current, queues: current.queues.filter((each) => each !== queue), inputs: [] };
    if (queue === undefined || serving === undefined || requests === 0 || current.attemptsPerSecond === 0) return 0;
    const late = lateChance(queue.inputs, queue.state, serving.timeoutMs / SECOND_MS);
    const counted = container.hungUntilMs === Infinity ? 0 : requests * (1 - late);
    return (counted * failureChanceOf(current.outcome.attempt) ** serving.retries) / this.attemptsPerRequest.value;
  }

  private lags(): Lagged[] {
    const lags = [this.attemptsPerRequest];
    for (const { share, fixedPerSecond } of this.flows.values()) lags.push(share, fixedPerSecond);
    return lags;
  }
}
