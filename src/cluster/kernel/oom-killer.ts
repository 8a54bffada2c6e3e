import { MEMORY } from "../../rules/amounts.js";
import { badness, oomScoreAdj } from "../../rules/kernel/oom.js";
import { amountOf } from "../../rules/resources.js";
import { type Series, whole } from "../../scenario/formulas/series.js";
import { compareText } from "../../units/order.js";
import { formatBytes } from "../../units/quantity.js";
import type { Cluster } from "../store/cluster.js";
import type { KernelTransitions } from "../store/kernel-transitions.js";
import { ALLOWANCE, sumAt } from "./forecast.js";
import type { ContainerLedger, NodeLedger, PodLedger } from "./ledgers.js";
import type { Peaks } from "./peaks.js";
import { type Scope, scopesOfNode, scopesOfPod } from "./scopes.js";

/** How far each series has got on its way from a millisecond ago to now. Whatever falls has fallen already. */
class Climb {
  private progress = 0;

  constructor(
    private readonly node: NodeLedger,
    private readonly nowMs: number,
  ) {}

  sizeOf(sum: readonly Series[]): number {
    let total = 0;
    for (const series of sum) {
      const to = series.valueAt(this.nowMs);
      const from = Math.min(to, this.node.valueBefore(series, this.nowMs));
      total += from + (to - from) * this.progress;
    }
    return total;
  }

  /** Climbs until the first of these scopes is full, the innermost if several are. */
  toFirstFull(scopes: readonly Scope[]): Scope | undefined {
    let [first, firstShare]: [Scope | undefined, number] = [undefined, Infinity];
    for (const scope of scopes) {
      const wanted = sumAt(scope.sum, this.nowMs);
      if (wanted <= scope.limitBytes + ALLOWANCE) continue;
      const reached = this.sizeOf(scope.sum);
      const share = reached >= scope.limitBytes ? 0 : (scope.limitBytes - reached) / (wanted - reached);
      if (share < firstShare) [first, firstShare] = [scope, share];
    }
    if (first !== undefined) this.progress += (1 - this.progress) * firstShare;
    return first;
  }
}

interface Scored {
  readonly ledger: ContainerLedger;
  readonly bytes: number;
  readonly score: number;
}

function higherScoreFirst(
  { score: a, ledger: { container: x } }: Scored,
  { score: b, ledger: { container: y } }: Scored,
): number {
  return b - a || compareText(x.pod.namespace, y.pod.namespace) || compareText(x.pod.name, y.pod.name);
}

function messageOf({ name, limitBytes }: Scope, { container }: ContainerLedger): string {
  if (name === "node") return `System OOM encountered, victim process: ${container.spec.name}`;
  return `Memory cgroup out of memory: Killed process ${container.spec.name}, ${name} limit ${formatBytes(limitBytes)}`;
}

/** Kills until every limit on a node holds. A jump is a climb in no time, so victims are scored at the size reached. */
export class OomKiller {
  constructor(
    private readonly cluster: Cluster,
    private readonly transitions: KernelTransitions,
    private readonly peaks: Peaks,
    private readonly shrink: (container: ContainerLedger) => void,
  ) {}

  /** `suspects` are the pods whose own limits may have been reached. */
  settle(node: NodeLedger, suspects: readonly PodLedger[]): void {
    const climb = new Climb(node, this.cluster.queue.nowMs);
    for (;;) {
      const scope = climb.toFirstFull([...suspects.flatMap(scopesOfPod), ...scopesOfNode(node)]);
      if (scope === undefined) return;
      this.peaks.noteSizes(node, (sum) => climb.sizeOf(sum));
      const ranked = scope
        .containers()
        .map((ledger) => this.score(ledger, scope, climb))
        .sort(higherScoreFirst);
      if (scope.name !== "container") this.publish(node, scope, ranked);
      this.kill(ranked[0].ledger, scope);
    }
  }

  private score(ledger: ContainerLedger, scope: Scope, climb: Climb): Scored {
    const { container, series, processes, pod } = ledger;
    const bytes = whole(climb.sizeOf(series ? [series.memory] : []));
    const adj = oomScoreAdj(container.pod.admitted, container.spec, pod.node.node.capacity[MEMORY]);
    return { ledger, bytes, score: badness(bytes / processes, adj, scope.totalBytes) };
  }

  private kill(victim: ContainerLedger, scope: Scope): void {
    const { container, program, processes } = victim;
    if (program.cgroup.killsGroup || processes === 1)
      this.transitions.oomKill(container, scope.name, messageOf(scope, victim));
    else {
      this.transitions.killProcess(container, scope.name, messageOf(scope, victim));
      this.shrink(victim);
    }
  }

  private publish({ node }: NodeLedger, scope: Scope, ranked: readonly Scored[]): void {
    const candidates = ranked.map(({ ledger: { container }, bytes, score }) => {
      const { pod, spec } = container;
      return {
        pod,
        container,
        usage: bytes,
        request: amountOf(spec.requests, "memory"),
        score,
      };
    });
    this.cluster.signals.ranking.emit({
      timeMs: this.cluster.queue.nowMs,
      node,
      kind: "oom",
      reason: scope.name,
      unit: "bytes",
      candidates,
    });
  }
}
