import { HOSTNAME_LABEL } from "../../../scenario/objects/placement.js";
import { NO_DOMAIN } from "../snapshot/topology.js";
import { MAX_SCORE, type Scorer, type Shortlist } from "../subjects.js";
import type { CountedConstraint } from "./spread-counts.js";

/** The raw score of a node that lacks one of the pod's own topology keys. It gets no marks. */
const IGNORED = -1;

/** Full marks for the nodes whose domains hold the fewest matching pods. */
export class SpreadScorer implements Scorer {
  constructor(
    readonly constraints: readonly CountedConstraint[],
    /** The default constraints merely leave out the term for a label that a node lacks. */
    readonly isDefault: boolean,
  ) {}

  addTo(shortlist: Shortlist, weight: number): void {
    shortlist.raw.fill(0, 0, shortlist.size);
    for (const counted of this.constraints) this.addCrowding(shortlist, counted);
    addReversed(shortlist, weight);
  }

  private addCrowding({ size, feasibleCount, slots, raw }: Shortlist, { constraint, tally }: CountedConstraint): void {
    const { counts, topology } = tally;
    const { domainOf } = topology;
    const { isDefault } = this;
    const isPerNode = isDefault && constraint.topologyKey === HOSTNAME_LABEL;
    const weight = Math.log((isPerNode ? feasibleCount : topology.countDomains(slots, size, isDefault)) + 2);
    const allowance = constraint.maxSkew - 1;
    for (let index = 0; index < size; index++) {
      const domain = domainOf[slots[index]];
      if (domain !== NO_DOMAIN) raw[index] += counts[domain] * weight + allowance;
      else if (!isDefault) raw[index] = IGNORED;
    }
  }
}

function addReversed({ size, raw, totals }: Shortlist, weight: number): void {
  let lowest = 2 ** 30;
  let highest = 0;
  for (let index = 0; index < size; index++) {
    if (raw[index] === IGNORED) continue;
    const rounded = (raw[index] + 0.5) | 0;
    raw[index] = rounded;
    if (rounded < lowest) lowest = rounded;
    if (rounded > highest) highest = rounded;
  }
  for (let index = 0; index < size; index++) {
    if (raw[index] === IGNORED) continue;
    totals[index] +=
      weight * (highest === 0 ? MAX_SCORE : ((MAX_SCORE * (highest + lowest - raw[index])) / highest) | 0);
  }
}
