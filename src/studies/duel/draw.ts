import { type RandomKey, randomKey, uniformDraw } from "../../engine/chance.js";
import type { EvictionSignal, StarvedResource } from "../../rules/eviction/signals.js";
import type { QosClass } from "../../rules/qos.js";
import { HIGHEST_USER_PRIORITY, LOWEST_PRIORITY } from "../../scenario/objects/pod.js";
import { GIBIBYTE, MEBIBYTE } from "../../units/bytes.js";
import {
  type DuelWorkload,
  inWholePages,
  isInBytes,
  LEAST_MEMORY_LIMIT,
  type Pairs,
  PLAIN_NAMES,
  resourceOf,
  type Situation,
} from "./situation.js";

/** The values to try for one label or annotation. Those most likely to matter are drawn as often as all the others. */
export interface Values {
  readonly likely: readonly string[];
  readonly others: readonly string[];
}

/** What situations are made of, beyond the amounts and classes that always vary. */
export interface Vocabulary {
  readonly signals: readonly EvictionSignal[];
  readonly namespaces: readonly string[];
  readonly nodes: readonly string[];
  /** Words for the names of workloads. Without any, every pod is bare and named by a letter. */
  readonly names: readonly string[];
  readonly labels: ReadonlyMap<string, Values>;
  readonly annotations: ReadonlyMap<string, Values>;
  /** Numbers that an order may compare an amount with, in groups that are drawn from equally often. */
  readonly amounts: readonly (readonly number[])[];
  readonly priorities: readonly number[];
  /** Those written where an order reads the priority. */
  readonly likelyPriorities: readonly number[];
  readonly startsSeconds: readonly number[];
}

/** The most pods that managed clusters allow on a node. */
export const MOST_WORKLOADS = 256;
export const LATEST_START_SECONDS = 5 * 365 * 86_400;
export const MOST_REPLICAS = 24;
const FEW_WORKLOADS = 8;
const LONGEST_WARMUP_SECONDS = 86_400;
const LONGEST_NAME = 60;
/** A full node's sum of these is still exact. Linux has no more process ids. */
export const MOST_AMOUNTS: Readonly<Record<StarvedResource, number>> = {
  memory: 2 ** 43,
  "ephemeral-storage": 2 ** 43,
  inodes: 2 ** 37,
  pids: 2 ** 22,
};

/** Amounts are multiples of one step in each situation, so that ties occur. The large ones pass 32 bits. */
const BYTE_STEPS = [50 * MEBIBYTE, 50 * MEBIBYTE, MEBIBYTE, 500 * MEBIBYTE, GIBIBYTE, 64 * GIBIBYTE];
const STEPS: Readonly<Record<StarvedResource, readonly number[]>> = {
  memory: BYTE_STEPS,
  "ephemeral-storage": BYTE_STEPS,
  inodes: [1, 10, 10_000, 50 * MEBIBYTE, 2 ** 31],
  pids: [1, 10, 3000],
};
/** Added to usage, so that an order that rounds amounts meets two that differ by less than it can see. */
const SLIGHT_CHANGES = [0, 0, -1, 1, -4096, 4096];
const CLASSES: readonly QosClass[] = ["BestEffort", "Burstable", "Burstable", "Guaranteed"];

type Amounts = Pick<DuelWorkload, "qos" | "usage" | "request" | "limit">;

/** What a pod of this class can have of the amounts that were drawn. No limit is below `least`. */
function fitted(drawn: Amounts, least: number, resource: StarvedResource): Amounts {
  const { qos, usage } = drawn;
  if (resource === "memory" && qos === "BestEffort") return { qos, usage, request: 0, limit: 0 };
  if (resource === "memory" && qos === "Guaranteed") return { qos, usage, request: least, limit: least };
  return { qos, usage, request: resource === "pids" ? 0 : drawn.request, limit: isInBytes(resource) ? drawn.limit : 0 };
}

function neighbours(priority: number): number[] {
  return [priority, priority > 0 ? priority - 1 : priority + 1];
}

/** Draws one situation. Its pods share a few values of each kind, so that the later keys of an order get to decide. */
class SituationDraw {
  private draws = 0;

  constructor(
    private readonly key: RandomKey,
    private readonly vocabulary: Vocabulary,
  ) {}

  situation(): Situation {
    const { signals, nodes, namespaces, labels, annotations } = this.vocabulary;
    const signal = this.pick(signals);
    const [drawNamespace, drawStart] = [this.few(namespaces), this.few(this.starts())];
    const drawPriority = this.few(this.priorities());
    const [drawLabels, drawAnnotations] = [this.pairs(labels), this.pairs(annotations)];
    const resource = resourceOf({ signal });
    // A Guaranteed pod seldom comes first unless the others are too.
    const drawClass = this.below(4) === 0 ? this.few(CLASSES) : (): QosClass => this.pick(CLASSES);
    const drawAmounts = this.below(3) === 0 ? this.scatteredAmounts(resource) : this.steppedAmounts(resource);
    const workloads = this.names().map((named) => ({
      ...named,
      namespace: drawNamespace(),
      labels: drawLabels(),
      annotations: drawAnnotations(),
      priority: drawPriority(),
      startSeconds: drawStart(),
      ...drawAmounts(drawClass()),
    }));
    return { signal, node: this.pick(nodes), workloads };
  }

  private below(count: number): number {
    return Math.floor(uniformDraw(this.key, this.draws++) * count);
  }

  private pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  private few<T>(choices: readonly T[]): () => T {
    const chosen = Array.from({ length: 1 + this.below(4) }, () => this.pick(choices));
    return () => this.pick(chosen);
  }

  /** From 1 to `most`, with each power of two as likely as any other. */
  private ofAnySize(most: number): number {
    return Math.round(most ** uniformDraw(this.key, this.draws++));
  }

  private starts(): readonly number[] {
    if (this.below(3) > 0) return this.vocabulary.startsSeconds;
    const seconds = this.ofAnySize(LATEST_START_SECONDS);
    return [0, seconds, seconds + 0.5, this.ofAnySize(LATEST_START_SECONDS), -this.ofAnySize(LONGEST_WARMUP_SECONDS)];
  }

  private priorities(): readonly number[] {
    const { priorities, likelyPriorities } = this.vocabulary;
    const kind = this.below(8);
    if (kind === 0) return neighbours(this.pick(priorities));
    if (kind > 5 && likelyPriorities.length > 0) return likelyPriorities;
    if (kind > 1) return priorities;
    return [0, -this.ofAnySize(-LOWEST_PRIORITY), ...neighbours(this.ofAnySize(HIGHEST_USER_PRIORITY))];
  }

  private names(): Pick<DuelWorkload, "name" | "replicas" | "isStateful">[] {
    const { names } = this.vocabulary;
    const isCrowded = this.below(100) === 0;
    const most = isCrowded ? MOST_WORKLOADS : this.below(20) === 0 ? 24 : FEW_WORKLOADS;
    const letters = PLAIN_NAMES.slice(0, Math.min(most, 2 + this.below(isCrowded ? most * 1.1 : most - 1)));
    if (names.length === 0 || isCrowded) return letters.map((name) => ({ name }));
    const drawn = letters.map((letter) => {
      const word = this.pick(names);
      const name = this.pick([letter, word, `${word}-${letter}`, `${letter}-${word}`]);
      return this.below(10) === 0 ? name.padEnd(1 + this.below(LONGEST_NAME), "x") : name;
    });
    const mostReplicas = letters.length <= FEW_WORKLOADS && this.below(10) === 0 ? MOST_REPLICAS : 3;
    const unique = [...new Set(drawn)];
    return (unique.length > 1 ? unique : letters).map((name) => ({
      name,
      replicas: this.below(5) < 2 ? undefined : 1 + this.below(mostReplicas),
      isStateful: this.below(3) === 0,
    }));
  }

  private pairs(keys: Vocabulary["labels"]): () => Pairs {
    const drawers = [...keys].map(([key, { likely, others }]) => {
      const drawValue = this.few(likely.length > 0 && (others.length === 0 || this.below(2) === 0) ? likely : others);
      return (): Pairs => (this.below(3) === 0 ? [] : [[key, drawValue()]]);
    });
    // Among many keys, chance alone would never leave a pod with none.
    return () => (this.below(8) === 0 ? [] : drawers.flatMap((draw) => draw()));
  }

  /** Amounts of unlike sizes that need not be round, and those of the orders' source. */
  private scatteredAmounts(resource: StarvedResource): (qos: QosClass) => Amounts {
    const [mostUsage, mostBytes] = [MOST_AMOUNTS[resource], MOST_AMOUNTS.memory];
    const sizes = Array.from({ length: 4 }, () => this.ofAnySize(mostUsage));
    const { amounts } = this.vocabulary;
    const amount = (): number => {
      const kind = this.below(3);
      if (kind === 0 && amounts.length > 0) return Math.min(this.pick(this.pick(amounts)), mostBytes);
      const size = this.pick(sizes);
      return kind === 1 ? size : 1 + this.below(size);
    };
    return (qos) => {
      const request = this.below(4) === 0 ? 0 : amount();
      const near = request + this.pick([-1, 1]) * this.pick([1, amount()]);
      const usage = Math.min(mostUsage, Math.max(0, this.below(3) === 0 ? near : amount()));
      const least = Math.max(request, ...(resource === "memory" ? [inWholePages(usage), LEAST_MEMORY_LIMIT] : [usage]));
      const limit = this.pick([0, least, Math.max(least, amount()), least + amount()]);
      return fitted({ qos, usage, request, limit }, least, resource);
    };
  }

  private steppedAmounts(resource: StarvedResource): (qos: QosClass) => Amounts {
    const step = this.pick(STEPS[resource]);
    const requestStep = isInBytes(resource) ? step : this.pick(BYTE_STEPS);
    const mostSteps = this.pick([4, 10, 40]);
    const changes = this.below(4) === 0 && step > MEBIBYTE ? SLIGHT_CHANGES : [0];
    const steps = (): number => 1 + this.below(mostSteps);
    return (qos) => {
      const size = this.below(8) === 0 ? 0 : steps() * step;
      const usage = size && size + this.pick(changes);
      const request = this.below(4) === 0 ? 0 : steps() * requestStep;
      const least = Math.max(Math.ceil(usage / step) * step, request, step, LEAST_MEMORY_LIMIT);
      const limit = this.pick([0, 0, least, least + steps() * step]);
      return fitted({ qos, usage, request, limit }, least, resource);
    };
  }
}

/** Situation number `index` is the same however many are drawn. */
export function drawSituation(seed: number, index: number, vocabulary: Vocabulary): Situation {
  return new SituationDraw(randomKey(seed, `situation ${index}`, "duel"), vocabulary).situation();
}
