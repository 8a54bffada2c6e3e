import { type Requirement, type Selector, selects } from "../../../scenario/objects/placement.js";
import type { Labels } from "../../../scenario/objects/pod.js";
import { appendTo } from "../../../units/lists.js";

export interface Labelled {
  readonly namespace: string;
  readonly labels: Labels;
}

/** Picks pods. Without a selector it picks none. */
export interface Matcher {
  readonly namespaces: readonly string[];
  readonly selector: Selector | undefined;
}

export function matches({ namespaces, selector }: Matcher, { namespace, labels }: Labelled): boolean {
  return selects(selector, labels) && namespaces.includes(namespace);
}

/** The shelf that holds everything, for selectors that name no value. */
const ANY = "";

function shelvesOf({ labels }: Labelled): string[] {
  return [ANY, ...[...labels].map(([key, value]) => `${key}=${value}`)];
}

/** Joins labelled items with the queries that pick them, from either side, without trying every pair. */
export class LabelIndex<Item extends Labelled, Query extends { readonly matchers: readonly Matcher[] }> {
  private readonly items = new Map<string, Item[]>();
  private readonly queries = new Map<string, Query[]>();

  addItem(item: Item): void {
    for (const shelf of shelvesOf(item)) appendTo(this.items, shelf, item);
  }

  addQuery(query: Query): void {
    for (const shelf of this.narrowestShelves(query)) appendTo(this.queries, shelf, query);
  }

  /** Those that satisfy all of its matchers. */
  itemsFor(query: Query): Item[] {
    const near = this.narrowestShelves(query).flatMap((name) => this.items.get(name) ?? []);
    return near.filter((item) => query.matchers.every((matcher) => matches(matcher, item)));
  }

  queriesFor(item: Item): Query[] {
    if (this.queries.size === 0) return [];
    const near = shelvesOf(item).flatMap((name) => this.queries.get(name) ?? []);
    return near.filter((query) => query.matchers.every((matcher) => matches(matcher, item)));
  }

  /** Whatever the query picks is on exactly one of these. */
  private narrowestShelves({ matchers }: Query): string[] {
    const shelvesFor = ({ key, values }: Requirement): string[] => [...new Set(values)].map((each) => `${key}=${each}`);
    const load = (names: readonly string[]): number =>
      names.reduce((sum, name) => sum + (this.items.get(name)?.length ?? 0) + (this.queries.get(name)?.length ?? 0), 0);
    const requirements = matchers.flatMap(({ selector }) => selector ?? []);
    const choices = requirements.filter(({ operator }) => operator === "In").map(shelvesFor);
    return choices.sort((a, b) => load(a) - load(b))[0] ?? [ANY];
  }
}
