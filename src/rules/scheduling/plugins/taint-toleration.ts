import type { Taint, Toleration } from "../../../scenario/objects/placement.js";
import { CORDON_TAINT, tolerates } from "../../taints.js";
import type { NodeMemo } from "../snapshot/node-memo.js";
import type { Snapshot } from "../snapshot/snapshot.js";
import { MAX_SCORE, type SchedulableNode, type Scorer, type Shortlist } from "../subjects.js";
import { shareOfHighest } from "./normalise.js";

export function toleratesCordon(tolerations: readonly Toleration[], node: SchedulableNode): boolean {
  return !node.isCordoned || tolerates(tolerations, CORDON_TAINT);
}

export function toleratesHardTaints(tolerations: readonly Toleration[], taints: readonly Taint[]): boolean {
  return taints.every((taint) => taint.effect === "PreferNoSchedule" || tolerates(tolerations, taint));
}

function untoleratedSoftTaints(tolerations: readonly Toleration[], taints: readonly Taint[]): number {
  return taints.filter((taint) => taint.effect === "PreferNoSchedule" && !tolerates(tolerations, taint)).length;
}

/** Full marks for the nodes with the fewest PreferNoSchedule taints that the pod does not tolerate. */
export class TaintScorer implements Scorer {
  private memo: NodeMemo | undefined;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly tolerations: readonly Toleration[],
  ) {}

  addTo(shortlist: Shortlist, weight: number): void {
    const { snapshot, tolerations } = this;
    const { size, totals, raw } = shortlist;
    if (snapshot.reluctant.size === 0) {
      for (let index = 0; index < size; index++) totals[index] += weight * MAX_SCORE;
      return;
    }
    this.memo ??= snapshot.memo(JSON.stringify(["soft taints", tolerations]), ({ taints }) =>
      untoleratedSoftTaints(tolerations, taints),
    );
    shareOfHighest(shortlist, this.memo);
    for (let index = 0; index < size; index++) totals[index] += weight * (MAX_SCORE - raw[index]);
  }
}
