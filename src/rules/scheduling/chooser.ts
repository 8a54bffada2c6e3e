import type { Scoring } from "../../scenario/plan.js";
import type { Filters } from "./filters.js";
import { Heats } from "./heats.js";
import { SpreadScorer } from "./plugins/spread-score.js";
import { TaintScorer } from "./plugins/taint-toleration.js";
import { type Profile, profileFor } from "./scores.js";
import { findFeasible, NO_ROOM } from "./search.js";
import type { NodeMemo } from "./snapshot/node-memo.js";
import type { SchedulablePod, Shortlist } from "./subjects.js";
import { bestSlot } from "./ties.js";

/** Finds the best node for one pod after another, for as long as the filters are current. */
export class Chooser {
  readonly profile: Profile;
  /** `NO_ROOM`, or 1 more than the node's own scores. Between two replicas it changes for one node only. */
  private readonly merits: NodeMemo;
  /** Present if default spreading and taints are all that compares one node with another. */
  private readonly heats: Heats | undefined;

  constructor(
    private readonly filters: Filters,
    scoring: Scoring,
  ) {
    const { snapshot, cohort, roomKey } = filters;
    this.profile = profileFor(snapshot, cohort, scoring);
    const { own, ownKey, relative } = this.profile;
    this.merits = snapshot.loadMemo(`merit ${roomKey} ${ownKey}`, (slot) => {
      if (!filters.hasRoom(slot)) return NO_ROOM;
      let merit = 1;
      for (const { weight, scorer } of own) merit += weight * scorer.scoreAt(slot);
      return merit;
    });
    const [first, ...others] = relative.map(({ scorer }) => scorer).filter((each) => !(each instanceof TaintScorer));
    if (first instanceof SpreadScorer && first.isDefault && others.length === 0) {
      this.heats = new Heats(first.constraints[0].tally, first.constraints[1].tally);
    }
  }

  /** Returns how many nodes it went through. A pod's nominated node is tried first, and is then the only one. */
  search(pod: SchedulablePod, start: number, shortlist: Shortlist): number {
    const nominated = this.filters.snapshot.nominations.slotOf.get(pod);
    if (nominated === undefined || !this.filters.passes(nominated, pod)) {
      return findFeasible(this.filters, this.merits, pod, start, shortlist);
    }
    shortlist.slots[0] = nominated;
    shortlist.size = 1;
    return 0;
  }

  /** The winner among the nodes that `search` found, of which there must be one. */
  choose(shortlist: Shortlist, lots: number): number {
    if (shortlist.size === 1) return shortlist.slots[0];
    if (this.filters.snapshot.reluctant.size === 0) this.heats?.narrow(shortlist, lots);
    for (const { scorer, weight } of this.profile.relative) scorer.addTo(shortlist, weight);
    return bestSlot(shortlist, lots);
  }
}
