import type { Pod } from "../../cluster/store/objects.js";
import type { EvictionOrderChoice } from "../../rules/eviction/ranking.js";
import { SIGNALS } from "../../rules/eviction/signals.js";
import { amountOf } from "../../rules/resources.js";
import type { ContainerSpec, PodSpec } from "../../scenario/objects/pod.js";
import type { Plan } from "../../scenario/plan.js";
import type { SimulationEvent } from "../../simulation/rows.js";
import { Biography, type Fall } from "./biography.js";
import { type Change, withChanges, withTemplate } from "./changed-plan.js";
import { measurePeaks } from "./peaks.js";

const MEBIBYTE = 2 ** 20;

/** A change to the pod's template, and what came of running the scenario again with it. */
export interface Remedy {
  readonly changes: readonly Change[];
  readonly outcome: "saved" | "falls" | "refused" | "unschedulable";
  /** Its fall, refusal or failure to be scheduled. */
  readonly evidence?: SimulationEvent;
  /** The workloads that lose more pods than before. */
  readonly newVictims: readonly string[];
  readonly failedExpectations: readonly string[];
}

export interface Prognosis {
  readonly resource: "memory" | "ephemeral-storage";
  /** For disk, what it held when it fell. */
  readonly peakBytes: number;
  /** In the order tried, up to the first that saves it. Empty if its amounts already cover its peak. */
  readonly remedies: readonly Remedy[];
}

/** What one container, or the pod as a whole, needs. */
interface Need {
  readonly container: string | null;
  readonly holder: ContainerSpec | PodSpec;
  readonly bytes: number;
}

/** Amounts are only raised. A limit is raised to let a request through, but never added. */
function raised({ container, holder, bytes }: Need, resource: string, sides: readonly Change["side"][]): Change[] {
  const to = Math.ceil(bytes / MEBIBYTE) * MEBIBYTE;
  return sides.flatMap((side) => {
    const from = holder[side].has(resource) ? amountOf(holder[side], resource) : null;
    const isWanted = from === null ? side === "requests" && container !== null && bytes > 0 : from < bytes;
    return isWanted ? { container, side, resource, from, to } : [];
  });
}

function countByWorkload(deaths: readonly SimulationEvent[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { namespace, workload } of deaths)
    counts.set(`${namespace}/${workload}`, (counts.get(`${namespace}/${workload}`) ?? 0) + 1);
  return counts;
}

/** A replacement pod may never be created in the second run. Then its workload's fate speaks for it. */
function fateOf(after: Biography, { namespace, workload }: SimulationEvent): Pick<Remedy, "outcome" | "evidence"> {
  if (after.fall) return { outcome: "falls", evidence: after.fall.event };
  if (after.lastEvent("Started")) return { outcome: "saved" };
  const [refusal, failure] = [after.lastEvent("Rejected"), after.lastEvent("FailedScheduling")];
  if (refusal ?? failure) return { outcome: refusal ? "refused" : "unschedulable", evidence: refusal ?? failure };
  const evidence = after.mishaps.get(`${namespace}/${workload}`);
  if (evidence === undefined) return { outcome: "saved" };
  const outcome =
    evidence.event === "Rejected" ? "refused" : evidence.event === "FailedScheduling" ? "unschedulable" : "falls";
  return { outcome, evidence };
}

class Clinic {
  constructor(
    private readonly plan: Plan,
    private readonly before: Biography,
    private readonly pod: Pod,
    private readonly fall: Fall,
    private readonly evictionOrder: EvictionOrderChoice | undefined,
  ) {}

  forMemory(): Prognosis {
    const { spec, qos } = this.pod.admitted;
    const peaks = measurePeaks(this.plan, this.pod, this.culprit().name, this.evictionOrder);
    const needs: Need[] = spec.containers.map((holder) => ({
      container: holder.name,
      holder,
      bytes: peaks.byContainer.get(holder.name) ?? 0,
    }));
    const roundedSum = needs.reduce((sum, { bytes }) => sum + Math.ceil(bytes / MEBIBYTE) * MEBIBYTE, 0);
    needs.push({ container: null, holder: spec, bytes: Math.max(peaks.pod, roundedSum) });
    const both = needs.flatMap((need) => raised(need, "memory", ["requests", "limits"]));
    // A Guaranteed pod would lose its class if only the limit moved.
    const mayMoveLimitAlone = ["container", "pod"].includes(this.fall.event.reason) && qos !== "Guaranteed";
    const limits = mayMoveLimitAlone ? both.filter(({ side }) => side === "limits") : [];
    return { resource: "memory", peakBytes: peaks.pod, remedies: this.tryInTurn([limits, both]) };
  }

  forDisk(usedBytes: number): Prognosis {
    const holder = this.culprit();
    const changes = raised({ container: holder.name, holder, bytes: usedBytes }, "ephemeral-storage", [
      "requests",
      "limits",
    ]);
    return { resource: "ephemeral-storage", peakBytes: usedBytes, remedies: this.tryInTurn([changes]) };
  }

  private culprit(): ContainerSpec {
    const { containers } = this.pod.admitted.spec;
    const named = containers.find(({ name }) => name === this.fall.event.container);
    return named ?? containers.find(({ role }) => role === "app") ?? containers[0];
  }

  /** Each option holds the one before it. */
  private tryInTurn(options: readonly Change[][]): Remedy[] {
    const remedies: Remedy[] = [];
    for (const [index, changes] of options.entries()) {
      const isNew = changes.length > (options[index - 1]?.length ?? 0);
      if (isNew && remedies.at(-1)?.outcome !== "saved") remedies.push(this.runWith(this.withRequestsKept(changes)));
    }
    return remedies;
  }

  /** A request that was never declared would follow a declared limit up, so it is written out as it stood. */
  private withRequestsKept(changes: readonly Change[]): Change[] {
    return changes.flatMap((change) => {
      const { container, resource } = change;
      const isAlone = !changes.some((other) => other.container === container && other.side === "requests");
      const isImplied = this.before.admission?.amounts.some(
        (each) =>
          each.container === container &&
          each.resource === resource &&
          each.side === "request" &&
          each.source !== "declared",
      );
      const holder = this.pod.admitted.spec.containers.find(({ name }) => name === container);
      if (!isAlone || !isImplied || holder === undefined) return change;
      const bytes = amountOf(holder.requests, resource);
      return [{ ...change, side: "requests", from: bytes, to: bytes }, change];
    });
  }

  private runWith(changes: readonly Change[]): Remedy {
    const plan = withTemplate(this.plan, this.pod.workload.key, (template) => withChanges(template, changes));
    const after = new Biography(plan, this.before.name, this.evictionOrder);
    const earlier = countByWorkload(this.before.deaths);
    const newVictims = [...countByWorkload(after.deaths)].flatMap(([name, count]) =>
      count > (earlier.get(name) ?? 0) ? name : [],
    );
    const failedExpectations = after.summary.expectations.flatMap(({ text, passed }, index) =>
      !passed && this.before.summary.expectations[index].passed ? text : [],
    );
    return { changes, ...fateOf(after, this.fall.event), newVictims, failedExpectations };
  }
}

/** Would a request or limit at its peak use save it? Undefined where neither has a bearing on how it fell. */
export function prognosis(
  plan: Plan,
  biography: Biography,
  evictionOrder: EvictionOrderChoice | undefined,
): Prognosis | undefined {
  const { pod, fall } = biography;
  if (pod === undefined || fall === undefined) return undefined;
  const clinic = new Clinic(plan, biography, pod, fall, evictionOrder);
  const { event, reason } = fall.event;
  const resource = Object.entries(SIGNALS).find(([signal]) => signal === reason)?.[1].resource;
  if (event === "OOMKilled" || event === "ProcessKilled" || (event === "Evicted" && resource === "memory"))
    return clinic.forMemory();
  const victim = fall.ranking?.candidates.find(({ isChosen }) => isChosen);
  return victim && resource === "ephemeral-storage" ? clinic.forDisk(victim.usage) : undefined;
}
