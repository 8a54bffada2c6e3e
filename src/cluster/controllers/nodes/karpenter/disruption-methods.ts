// Karpenter's four searches for nodes to remove. None changes anything.
import { cheaperReplacement, type LaunchRequest } from "../../../../rules/karpenter/consolidation.js";
import type { ExistingNodes } from "../../../../rules/karpenter/existing-nodes.js";
import { couldSave } from "../../../../rules/karpenter/saving-bound.js";
import { largestFirst, type SchedulingResult, type WaitingPod } from "../../../../rules/karpenter/scheduling.js";
import type { DisruptionReason } from "../../../../scenario/objects/node-pool.js";
import type { Candidate, Candidates } from "./candidates.js";
import type { ClusterState } from "./cluster-state.js";

const MOST_NODES_AT_ONCE = 100;

/** A decision to remove nodes. */
export interface Command {
  readonly reason: DisruptionReason;
  readonly candidates: readonly Candidate[];
  readonly replacements: readonly LaunchRequest[];
  /** Where their pods would go. */
  readonly result?: SchedulingResult;
}

export interface Search {
  readonly command?: Command;
  /** A budget held a candidate back, so finding nothing proves nothing. */
  readonly isConstrained: boolean;
}

/** The searches, on the cluster as it is at one instant. */
export class DisruptionMethods {
  private waiting: readonly WaitingPod[] | undefined;
  private existing: ExistingNodes | undefined;

  constructor(
    private readonly state: ClusterState,
    private readonly budgets: Candidates,
    private readonly allowsSpotToSpot: boolean,
  ) {}

  empty(candidates: readonly Candidate[]): Search {
    const allowed = this.budgets.withinBudgets(candidates, "Empty");
    const command =
      allowed.length > 0 ? { reason: "Empty" as const, candidates: allowed, replacements: [] } : undefined;
    return { command, isConstrained: allowed.length < candidates.length };
  }

  /** Empty nodes first, and then the one that drifted earliest. */
  drifted(candidates: readonly Candidate[]): Search {
    const hasPods = ({ pods }: Candidate): number => Number(pods.movable.length > 0);
    const sinceMs = ({ claim }: Candidate): number => claim.drift?.sinceMs ?? 0;
    const allowed = this.withAllowance(candidates, "Drifted");
    for (const candidate of allowed.sort((a, b) => hasPods(a) - hasPods(b) || sinceMs(a) - sinceMs(b))) {
      const result = this.trial([candidate], Infinity);
      if (result === undefined) continue;
      const replacements = result.planned.map(({ template, options, types }) => ({ template, options, types }));
      return { command: { reason: "Drifted", candidates: [candidate], replacements, result }, isConstrained: false };
    }
    return { isConstrained: true };
  }

  /** Bisects for the longest prefix of the ranking that can go. */
  severalNodes(candidates: readonly Candidate[]): Search {
    const allowed = this.budgets.withinBudgets(candidates, "Underutilized");
    let command: Command | undefined;
    for (let [low, high] = [1, Math.min(allowed.length - 1, MOST_NODES_AT_ONCE)]; low <= high; ) {
      const middle = Math.floor((low + high) / 2);
      const found = this.consolidation(allowed.slice(0, middle + 1));
      command = found ?? command;
      if (found) low = middle + 1;
      else high = middle - 1;
    }
    return { command, isConstrained: allowed.length < candidates.length };
  }

  oneNode(candidates: readonly Candidate[]): Search {
    const allowed = this.withAllowance(candidates, "Underutilized");
    for (const candidate of allowed) {
      const command = this.couldSave(candidate) ? this.consolidation([candidate]) : undefined;
      if (command) return { command, isConstrained: false };
    }
    return { isConstrained: allowed.length < candidates.length };
  }

  /** What is left of a decision after its wait. Only one on empty nodes can hold in part. */
  validated(command: Command, now: readonly Candidate[]): Command | undefined {
    const { reason, replacements } = command;
    const chosen = new Set(command.candidates.map(({ node }) => node));
    const still = now.filter(({ node, reasons }) => chosen.has(node) && reasons.includes(reason));
    const candidates = this.budgets.withinBudgets(still, reason);
    if (reason === "Empty") return candidates.length > 0 ? { ...command, candidates } : undefined;
    const result = candidates.length === chosen.size ? this.trial(candidates, replacements.length) : undefined;
    if (result?.planned.length !== replacements.length) return undefined;
    const possible = new Set(result.planned.flatMap(({ types }) => types.map(({ machine }) => machine.name)));
    const holds = replacements.every(({ types }) => types.every(({ machine }) => possible.has(machine.name)));
    return holds ? { ...command, candidates, result } : undefined;
  }

  /** The candidates whose pools allow one more node to go. */
  private withAllowance(candidates: readonly Candidate[], reason: DisruptionReason): Candidate[] {
    const pools = [...new Set(candidates.map(({ claim }) => claim.pool))];
    const open = pools.filter((pool) => this.budgets.allowance(pool, reason) > 0);
    return candidates.filter(({ claim }) => open.includes(claim.pool));
  }

  private couldSave({ node, pods }: Candidate): boolean {
    const { state } = this;
    this.existing ??= state.existingNodes();
    return couldSave(pods.movable, state.existingNodeOf(node), node.spec.costPerHour, this.existing, state.templates());
  }

  private consolidation(candidates: readonly Candidate[]): Command | undefined {
    const result = this.trial(candidates, 1);
    if (result === undefined) return undefined;
    const command = { reason: "Underutilized", candidates, replacements: [], result } as const;
    if (result.planned.length === 0) return command;
    const nodes = candidates.map(({ node }) => node.spec);
    const replacement = cheaperReplacement(result.planned[0], nodes, this.allowsSpotToSpot);
    return replacement && { ...command, replacements: [replacement] };
  }

  /** Takes the nodes away. Undefined unless their pods then find places, none of them on a node that is still starting. */
  private trial(candidates: readonly Candidate[], mostPlanned: number): SchedulingResult | undefined {
    const { state } = this;
    this.waiting ??= state.waitingPods();
    this.existing ??= state.existingNodes();
    const without = candidates.map(({ node }) => state.existingNodeOf(node));
    const moved = candidates.length === 1 ? candidates[0].pods.movable : candidates.flatMap(({ pods }) => pods.movable);
    const isSorted = candidates.length === 1 && this.waiting.length === 0;
    const pods = isSorted ? moved : [...this.waiting, ...moved].sort(largestFirst);
    const result = state.simulate(pods, this.existing, { without, mostPlanned });
    if (result.planned.length > mostPlanned || result.unplaced.some(({ isNeeded }) => isNeeded)) return undefined;
    for (const [{ slot }, placed] of result.placed)
      if (slot === undefined && placed.some((pod) => moved.includes(pod))) return undefined;
    return result;
  }
}
