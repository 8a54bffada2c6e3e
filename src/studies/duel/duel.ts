import { linkText } from "../../input/link.js";
import type { EvictionCandidate, EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import type { EvictionSignal } from "../../rules/eviction/signals.js";
import { bind } from "../../scenario/bind/bind.js";
import { testCase } from "../regression/test-case.js";
import { type Coverage, coverageOf } from "./coverage.js";
import { drawSituation, type Vocabulary } from "./draw.js";
import { scenarioText } from "./scenario-text.js";
import { shrink } from "./shrink.js";
import { candidatesOf, resourceOf, type Situation, victimOf } from "./situation.js";

export type BothOrders<T> = readonly [challenger: T, against: T];

/** A small situation in which two orders evict different pods. */
export interface DuelExample {
  readonly signal: EvictionSignal;
  readonly victim: string;
  readonly victimAgainst: string;
  /** Simulating the scenario under each order evicted just those pods. It is false if an order keeps state. */
  readonly confirmed: boolean;
  readonly pods: EvictionCandidate[];
  /** The text of a scenario that shows it. */
  readonly scenario: string;
}

export interface DuelResult extends Coverage {
  readonly seed: number;
  readonly situations: number;
  readonly disagreements: number;
  /** The smallest of each kind of disagreement, smallest first. */
  readonly examples: DuelExample[];
}

export const DEFAULT_SITUATIONS = 10_000;
export const MOST_EXAMPLES = 3;

/** Shrinking costs a few hundred rankings, and kinds of disagreement are few. */
const MOST_SHRUNK = 100;

/** How two victims differ, which is what a reader learns from the example. */
function kindOf(situation: Situation, victims: BothOrders<EvictionCandidate>): string {
  const [a, b] = victims;
  const contrasts = [a.priority - b.priority, a.startedSeconds - b.startedSeconds].map(Math.sign);
  const traits = victims.map((pod) => [pod.qos, pod.usage > pod.request, pod.namespace, pod.labels, pod.annotations]);
  return JSON.stringify([resourceOf(situation), contrasts, traits]);
}

/** Between such pods podfall goes by name and a real kubelet by chance, so they make a poor example. */
function hasTie({ workloads }: Situation): boolean {
  return new Set(workloads.map((pod) => `${pod.priority} ${pod.usage - pod.request}`)).size < workloads.length;
}

/** Those without a tie first, then fewest pods, then fewest words. */
function bulkOf(situation: Situation): number {
  return Number(hasTie(situation)) * 1e9 + situation.workloads.length * 1e6 + scenarioText(situation, []).length;
}

/** Holds two eviction orders against each other, one situation at a time. */
export class Duel {
  situations = 0;
  disagreements = 0;
  private readonly smallestByKind = new Map<string, Situation>();

  constructor(
    private readonly orders: BothOrders<EvictionOrderChoice>,
    private readonly seed: number,
    private readonly vocabulary: Vocabulary,
  ) {}

  playNext(): void {
    const drawn = drawSituation(this.seed, this.situations++, this.vocabulary);
    if (!this.differ(drawn) || this.disagreements++ >= MOST_SHRUNK) return;
    const situation = shrink(
      drawn,
      this.vocabulary.signals.includes("memory.available"),
      (simpler) => (!hasTie(simpler) || hasTie(drawn)) && this.differ(simpler),
    );
    const kind = kindOf(situation, this.victimsOf(situation));
    const earlier = this.smallestByKind.get(kind);
    if (earlier === undefined || bulkOf(situation) < bulkOf(earlier)) this.smallestByKind.set(kind, situation);
  }

  result(): DuelResult {
    const { seed, situations, disagreements } = this;
    const smallest = [...this.smallestByKind.values()].sort((a, b) => bulkOf(a) - bulkOf(b));
    const examples = smallest.slice(0, MOST_EXAMPLES).map((situation) => this.stage(situation));
    return { seed, situations, disagreements, examples, ...coverageOf(this.vocabulary) };
  }

  private stage(situation: Situation): DuelExample {
    const victims = this.victimsOf(situation).map(({ pod }) => pod);
    const scenario = scenarioText(situation, victims);
    const plan = bind(linkText(scenario));
    const fallen = this.orders.map((order) => testCase(plan, order).deaths.map(({ pod }) => pod));
    const [victim, victimAgainst] = victims;
    const confirmed = victim !== victimAgainst && victims.every((pod, side) => pod === fallen[side].join());
    return { signal: situation.signal, victim, victimAgainst, confirmed, pods: candidatesOf(situation), scenario };
  }

  private victimsOf(situation: Situation): BothOrders<EvictionCandidate> {
    return [victimOf(situation, this.orders[0]), victimOf(situation, this.orders[1])];
  }

  private differ(situation: Situation): boolean {
    const [first, second] = this.victimsOf(situation);
    return first.pod !== second.pod;
  }
}
