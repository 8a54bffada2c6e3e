import { type PodTerm, type Selector, selectorOf, selects } from "../../../scenario/objects/placement.js";
import type { Labels } from "../../../scenario/objects/pod.js";
import type { NamespaceSpec, ServiceSpec } from "../../../scenario/objects/policy.js";
import type { SchedulablePod } from "../subjects.js";
import { Cohort, stampedRevision } from "./cohort.js";
import { Group } from "./group.js";
import { LabelIndex, type Matcher } from "./label-index.js";

/** A pod affinity term seen from the other side: what pods already placed ask of a newcomer that it matches. */
export interface ResidentTerm {
  readonly matchers: readonly Matcher[];
  readonly topologyKey: string;
  /** What each holder adds to its domain's score, or that it closes the domain. */
  readonly effect: number | "forbids";
  readonly holders: Group;
}

interface Service {
  readonly matchers: readonly Matcher[];
  readonly selector: Labels;
}

/** The weight of a resident's required affinity in a newcomer's score. */
const HARD_AFFINITY_WEIGHT = 1;

/** Adds what `matchLabelKeys` (`In`) or `mismatchLabelKeys` (`NotIn`) ask of the pod's own labels. */
export function withOwnLabels(
  selector: Selector | undefined,
  labels: Labels,
  keys: readonly string[],
  operator: "In" | "NotIn",
): Selector | undefined {
  const own = [...labels].filter(([key]) => keys.includes(key));
  return selector && [...selector, ...own.map(([key, value]) => ({ key, operator, values: [value] }))];
}

/** Who is who among the pods: their cohorts, the groups that selectors pick, and the terms that they hold. */
export class Census {
  /** Grows with each new resident term, which any pod's rules may have to take in. */
  termCount = 0;
  private readonly cohorts = new Map<string, Cohort[]>();
  private readonly groups = new Map<string, Group>();
  private readonly terms = new Map<string, ResidentTerm>();
  private readonly groupIndex = new LabelIndex<Cohort, Group>();
  private readonly termIndex = new LabelIndex<Cohort, ResidentTerm>();
  private readonly serviceIndex = new LabelIndex<Cohort, Service>();

  constructor(
    private readonly namespaces: ReadonlyMap<string, NamespaceSpec>,
    services: readonly ServiceSpec[],
  ) {
    for (const { namespace, selector } of services) {
      const matchers = [{ namespaces: [namespace], selector: selectorOf(selector) }];
      this.serviceIndex.addQuery({ matchers, selector });
    }
  }

  cohortOf(pod: SchedulablePod): Cohort {
    const known = this.cohorts.get(pod.workload.key) ?? [];
    const revision = stampedRevision(pod);
    for (let index = known.length - 1; index >= 0; index--) {
      if (known[index].admitted === pod.admitted && known[index].revision === revision) return known[index];
    }
    const cohort = new Cohort(pod);
    known.push(cohort);
    this.cohorts.set(pod.workload.key, known);
    this.groupIndex.addItem(cohort);
    for (const group of this.groupIndex.queriesFor(cohort)) group.join(cohort);
    this.registerTerms(cohort);
    return cohort;
  }

  /** The pods that satisfy all these matchers. */
  group(matchers: readonly Matcher[], countsTerminating: boolean): Group {
    const key = JSON.stringify([matchers, countsTerminating]);
    const known = this.groups.get(key);
    if (known) return known;
    const group = new Group(matchers, countsTerminating);
    this.groups.set(key, group);
    for (const cohort of this.groupIndex.itemsFor(group)) group.join(cohort);
    this.groupIndex.addQuery(group);
    return group;
  }

  termsAbout(cohort: Cohort): ResidentTerm[] {
    return this.termIndex.queriesFor(cohort);
  }

  /** The selectors of the Services that it stands behind. */
  servicesOf(cohort: Cohort): Labels[] {
    return this.serviceIndex.queriesFor(cohort).map(({ selector }) => selector);
  }

  matcherOf(term: PodTerm, holder: Cohort): Matcher {
    const matching = withOwnLabels(term.selector, holder.labels, term.matchLabelKeys, "In");
    const selector = withOwnLabels(matching, holder.labels, term.mismatchLabelKeys, "NotIn");
    if (term.namespaceSelector === undefined) {
      return { namespaces: term.namespaces.length > 0 ? term.namespaces : [holder.namespace], selector };
    }
    const selected = [...this.namespaces.values()].filter(({ name, labels }) =>
      selects(term.namespaceSelector, new Map([...labels, ["kubernetes.io/metadata.name", name]])),
    );
    return { namespaces: [...term.namespaces, ...selected.map(({ name }) => name)], selector };
  }

  private registerTerms(cohort: Cohort): void {
    const { affinity } = cohort.admitted.spec;
    if (affinity === undefined) return;
    for (const term of affinity.forbiddenPods) this.registerTerm(cohort, term, "forbids");
    for (const term of affinity.requiredPods) this.registerTerm(cohort, term, HARD_AFFINITY_WEIGHT);
    for (const { term, weight } of affinity.preferredPods) this.registerTerm(cohort, term, weight);
    for (const { term, weight } of affinity.avoidedPods) this.registerTerm(cohort, term, -weight);
  }

  private registerTerm(holder: Cohort, term: PodTerm, effect: ResidentTerm["effect"]): void {
    const description = { matchers: [this.matcherOf(term, holder)], topologyKey: term.topologyKey, effect };
    const key = JSON.stringify(description);
    let resident = this.terms.get(key);
    if (resident === undefined) {
      resident = { ...description, holders: new Group([], true) };
      this.terms.set(key, resident);
      this.termIndex.addQuery(resident);
      this.termCount++;
    }
    resident.holders.join(holder);
  }
}
