// One container's queue of requests: Poisson arrivals, exponential work, and service in order of arrival. A request runs
// on one core, so n of them together get min(n, cores). In Kendall's notation that is M/M/c/K. Times are seconds.
import { normalTail } from "../distributions.js";
import { chanceWithin, type Delay, delayOf } from "./delays.js";

export interface QueueInputs {
  readonly requestsPerSecond: number;
  /** The mean CPU time of one request. */
  readonly workSeconds: number;
  /** The CPU that requests can have. */
  readonly cores: number;
  /** How many requests may wait. It may be Infinity. */
  readonly room: number;
}

/** What an arriving request finds. */
export interface QueueState {
  /** The mean and variance of how many requests must finish before it can start. */
  readonly ahead: number;
  readonly aheadVariance: number;
  /** The chance that it waits at all, if it is accepted. */
  readonly waitChance: number;
  /** The chance that the queue is full. */
  readonly refusedChance: number;
  /** How fast the backlog changes, in requests a second. It is 0 in the steady state. */
  readonly drift: number;
  /** The backlog at which that change ends. */
  readonly driftsTo: number;
}

const EMPTY: QueueState = { ahead: 0, aheadVariance: 0, waitChance: 0, refusedChance: 0, drift: 0, driftsTo: 0 };

/** The most requests that can finish in a second. */
export function serviceRate({ cores, workSeconds }: QueueInputs): number {
  return cores / workSeconds;
}

/** The mean and variance of j from 0 to count - 1, where j has the weight ratio ** j. */
function truncatedGeometric(ratio: number, count: number): { mean: number; variance: number } {
  if (count === Infinity) return { mean: ratio / (1 - ratio), variance: ratio / (1 - ratio) ** 2 };
  const decay = -Math.log(ratio);
  if (Math.abs(decay * count) < 1e-3) return { mean: (count - 1) / 2, variance: (count * count - 1) / 12 };
  return {
    mean: 1 / Math.expm1(decay) - count / Math.expm1(decay * count),
    variance: Math.max(0, 1 / Math.sinh(decay / 2) ** 2 - (count / Math.sinh((decay * count) / 2)) ** 2) / 4,
  };
}

/** The state that the queue tends to. An overloaded queue with no limit has none, and Infinity ahead. */
export function steadyState(inputs: QueueInputs): QueueState {
  const { requestsPerSecond, cores, room } = inputs;
  const utilization = requestsPerSecond / serviceRate(inputs);
  if (utilization === 0) return EMPTY;
  if (utilization >= 1 && room === Infinity) return { ...EMPTY, ahead: Infinity, waitChance: 1 };
  const servers = Math.max(1, cores);
  const wholeServers = Math.floor(servers);
  // Weights are relative to the state with every whole server busy or, in overload, to the full queue, which keeps them finite.
  let idleWeight = 0;
  for (let busy = 1; busy <= wholeServers && idleWeight < Infinity; busy++)
    idleWeight = ((1 + idleWeight) * busy) / (utilization * servers);
  const fullWeight = Math.min(1, utilization ** room);
  const firstWeight = Math.min(1, utilization ** -room);
  const waitingWeight = utilization === 1 ? room : (firstWeight - fullWeight) / (1 - utilization);
  const acceptedWeight = idleWeight * firstWeight + waitingWeight;
  const refusedChance = fullWeight / (acceptedWeight + fullWeight);
  if (room === 0) return { ...EMPTY, refusedChance };
  const waitChance = waitingWeight / acceptedWeight;
  const { mean, variance } = truncatedGeometric(utilization, room);
  const aheadIfWaiting = mean + wholeServers + 1 - servers;
  const ahead = waitChance * aheadIfWaiting;
  const aheadVariance = waitChance * (variance + aheadIfWaiting ** 2) - ahead ** 2;
  return { ahead, aheadVariance, waitChance, refusedChance, drift: 0, driftsTo: ahead };
}

/** How fast chance alone makes the square of a fully used queue's length grow: 2 / π of the variance of its steps. */
function diffusion(inputs: QueueInputs): number {
  return (4 / Math.PI) * serviceRate(inputs);
}

/** The requests by which chance moves the queue within a second. A backlog this near its steady state has reached it. */
export function settledWithin(inputs: QueueInputs): number {
  return 1 + Math.sqrt(diffusion(inputs));
}

/** The most of a backlog that is due to chance, and not to the difference between arrivals and service. */
function randomPart(inputs: QueueInputs): number {
  return inputs.requestsPerSecond / Math.abs(serviceRate(inputs) - inputs.requestsPerSecond);
}

/** The state of a queue that has `backlog` requests waiting on average, on its way to the steady state. */
export function stateAt(inputs: QueueInputs, backlog: number): QueueState {
  const steady = steadyState(inputs);
  const near = settledWithin(inputs);
  const ahead = Math.max(backlog, Math.min(near, steady.ahead));
  if (Math.abs(ahead - steady.ahead) <= near) return steady;
  const excess = inputs.requestsPerSecond - serviceRate(inputs);
  const random = Math.min(ahead, randomPart(inputs));
  const aheadVariance = random * (1 + random);
  if (ahead > steady.ahead) {
    // Chance alone shortens a full queue that is about as fast as its arrivals.
    const drift = Math.min(excess, -serviceRate(inputs) / Math.max(ahead, inputs.room));
    return { ahead, aheadVariance, waitChance: 1, refusedChance: steady.refusedChance, drift, driftsTo: steady.ahead };
  }
  const drift = Math.max(0, excess) + (ahead < randomPart(inputs) ? diffusion(inputs) / (2 * ahead) : 0);
  return { ahead, aheadVariance, waitChance: 1, refusedChance: 0, drift, driftsTo: steady.ahead };
}

/** The state of a queue whose program hangs. It fills, and then refuses everything. */
export function stateWhileHung(inputs: QueueInputs, backlog: number): QueueState {
  const { room, requestsPerSecond } = inputs;
  if (room - backlog <= settledWithin(inputs)) return { ...EMPTY, ahead: room, waitChance: 1, refusedChance: 1 };
  return { ...EMPTY, ahead: backlog, aheadVariance: backlog, waitChance: 1, drift: requestsPerSecond, driftsTo: room };
}

/** The backlog that a state leads to. A short steady queue leaves none, since it needs no history to be known. */
export function backlogAfter(inputs: QueueInputs, { ahead, drift, driftsTo }: QueueState, seconds: number): number {
  if (drift === 0) return ahead > settledWithin(inputs) ? ahead : 0;
  return drift > 0 ? Math.min(driftsTo, ahead + drift * seconds) : Math.max(driftsTo, ahead + drift * seconds);
}

/** The time from a request's arrival until it is done, for those that are accepted. */
export function timeInQueue(inputs: QueueInputs, { ahead, aheadVariance }: QueueState): Delay {
  const rate = serviceRate(inputs);
  const ownSeconds = inputs.workSeconds / Math.min(1, inputs.cores);
  return delayOf(1, 0, ownSeconds + ahead / rate, ownSeconds ** 2 + (ahead + aheadVariance) / rate ** 2);
}

/** The time that a probe waits for its turn, weighted by the chance that it waits at all. */
function probeWait(inputs: QueueInputs, { ahead, aheadVariance, waitChance }: QueueState): Delay {
  if (waitChance === 0) return delayOf(0, 0, 0, 0);
  const rate = serviceRate(inputs);
  const mean = ahead / rate / waitChance;
  return delayOf(waitChance, 0, mean, (ahead + aheadVariance + ahead ** 2) / rate ** 2 / waitChance - mean ** 2);
}

/** The chance that a probe waits in the queue for longer than its timeout. */
export function lateChance(inputs: QueueInputs, state: QueueState, timeout: number): number {
  const wait = probeWait(inputs, state);
  return wait.weight === 0 ? 0 : wait.weight * (1 - chanceWithin(wait, timeout));
}

/** The midpoints of eight equally likely parts of an exponential distribution with a mean of 1. */
const EXPONENTIAL_QUANTILES: readonly number[] = Array.from({ length: 8 }, (_, part) => -Math.log((part + 0.5) / 8));

/**
 * The same, given whether a probe `ago` earlier was late. A steady queue near its knee stays long for many seconds, so
 * probes fail in runs. The wait is taken for a reflected Brownian motion (Harrison, "Brownian Motion and Stochastic Flow
 * Systems", 1985, section 3.6), which exceeds the timeout by an exponential amount when it exceeds it at all.
 */
export function lateChanceAfter(
  inputs: QueueInputs,
  state: QueueState,
  timeout: number,
  ago: number,
  wasLate: boolean,
): number {
  const chance = lateChance(inputs, state, timeout);
  const rate = serviceRate(inputs);
  const spare = 1 - inputs.requestsPerSecond / rate;
  if (chance === 0 || chance === 1 || state.drift !== 0 || spare <= 0) return chance;
  const variancePerSecond = (2 - spare) / rate;
  const deviation = Math.sqrt(variancePerSecond * ago);
  const mostExcess = Math.max(0, inputs.room / rate - timeout);
  let again = 0;
  for (const quantile of EXPONENTIAL_QUANTILES) {
    const excess = Math.min(mostExcess, (quantile * variancePerSecond) / (2 * spare));
    const direct = normalTail((spare * ago - excess) / deviation);
    const afterEmptying = chance * normalTail((2 * timeout + excess - spare * ago) / deviation);
    again += (direct + afterEmptying) / EXPONENTIAL_QUANTILES.length;
  }
  again = Math.min(1, Math.max(chance, again));
  return wasLate ? again : (chance * (1 - again)) / (1 - chance);
}
