import { checkLimit } from "../../diagnostics/limits.js";
import { suggest } from "../../diagnostics/suggest.js";
import { applyMeasurement } from "../measurements/apply.js";
import { applyNodeTotals } from "../measurements/node-totals.js";
import type { PoolSpec } from "../objects/node.js";
import { DEFAULT_KARPENTER, type KarpenterSettings } from "../objects/node-pool.js";
import type { BudgetSpec, ClaimSpec } from "../objects/policy.js";
import { isBatch, type WorkloadSpec, workloadKey } from "../objects/workload.js";
import type { Plan } from "../plan.js";
import { KARPENTER } from "../properties/node-pool.js";
import { type BindContext, within } from "../properties/property-value.js";
import { MEASURED } from "../properties/settings.js";
import { applyBlock, hasProperty } from "../properties/table.js";
import type { WorkloadDraft } from "../properties/workload.js";
import type { Declaration } from "../scenario.js";
import type { Catalogue } from "./catalogue.js";
import { withPriority } from "./cluster-autoscaler.js";
import { budgetOf, finishWorkload, importedBudgetOf } from "./finish-workload.js";
import { NodeNames } from "./node-names.js";
import { adoptNodes, finishNodePool, knownZones, warnOfMissingNodePools } from "./node-pools.js";
import { finishPool } from "./pools.js";
import { withAnalysisLengths } from "./rollouts.js";

type Objects = Pick<
  Plan,
  "pools" | "namespaces" | "priorityClasses" | "workloads" | "creations" | "budgets" | "services"
>;

function podsAtOnce({ kind, replicas, job }: Pick<WorkloadSpec, "kind" | "replicas" | "job">): number {
  return isBatch(kind) ? Math.min(job.parallelism, job.completions ?? Infinity) : replicas;
}

/** Turns the catalogue's drafts into the plan's objects: as they are at the start, and after each timed patch. */
export class PlanBuilder {
  readonly nodes: NodeNames;
  readonly karpenter: KarpenterSettings;
  /** Whether imported nodes pay the price of the machine that their label names. */
  private readonly pricesImportedNodes: boolean;
  /** The keys of workloads that a timed patch gives a disruption budget. */
  private readonly budgetedByAction = new Set<string>();

  constructor(
    readonly catalogue: Catalogue,
    private readonly declarations: readonly Declaration[],
    private readonly context: BindContext,
  ) {
    const actions = declarations.flatMap((each) => (each.type === "action" ? [each.action] : []));
    for (const action of actions) {
      if (action.verb !== "patch" || !hasProperty(action.body, "disruptionBudget")) continue;
      for (const { value } of action.targets.flatMap(({ name }) => catalogue.workloads.matching(name.text)))
        this.budgetedByAction.add(workloadKey(value));
    }
    adoptNodes(catalogue.pools);
    const drafts = catalogue.pools.items;
    warnOfMissingNodePools(drafts, context);
    const karpenter = declarations
      .flatMap((each) => (each.type === "karpenter" ? [each.body] : []))
      .reduce((earlier, body) => applyBlock(KARPENTER, earlier, body, within(context, "karpenter")), DEFAULT_KARPENTER);
    const hasZones = karpenter.zones.length > 0 || !drafts.some((pool) => pool.karpenter);
    this.karpenter = hasZones ? karpenter : { ...karpenter, zones: knownZones(drafts, catalogue.machines) };
    this.pricesImportedNodes = catalogue.machines.suits(drafts);
    const pools = this.pools();
    let nodeTotal = 0;
    for (const { count = 1, template } of pools) {
      nodeTotal += count;
      checkLimit("nodes", nodeTotal, template.span);
    }
    this.nodes = new NodeNames(
      pools,
      actions.some((action) => action.verb === "upgrade" || ("target" in action && action.target.kind === "node")),
    );
  }

  workload(draft: WorkloadDraft): WorkloadSpec {
    checkLimit("podContainers", draft.template.containers.length, draft.span);
    // A count that an action or a schedule brings later would otherwise be refused only in the middle of the run.
    checkLimit("containers", podsAtOnce(draft) * draft.template.containers.length, draft.span);
    const { workloads, analysisLengthsMs } = this.catalogue;
    const spec = finishWorkload(draft, workloads, this.nodes, this.budgetedByAction.has(workloadKey(draft)));
    return withAnalysisLengths(spec, analysisLengthsMs);
  }

  pool(draft: PoolSpec): PoolSpec {
    const { kubelet, machines, nodeClasses, poolPriorities } = this.catalogue;
    const pool = machines.priced(finishPool(draft, kubelet), this.pricesImportedNodes);
    if (pool.karpenter === undefined) return withPriority(pool, poolPriorities);
    return finishNodePool(pool, pool.karpenter, { machines, nodeClasses, zones: this.karpenter.zones });
  }

  budget(draft: WorkloadDraft): BudgetSpec | undefined {
    const { budgets, workloads } = this.catalogue;
    if (draft.budget === undefined) return undefined;
    return budgetOf(
      draft,
      budgets.items.length === 0 ? undefined : importedBudgetOf(draft, budgets.items, workloads.items),
    );
  }

  objectsAtStart(): Objects {
    const { catalogue, context } = this;
    const drafts = catalogue.workloads.items;
    checkLimit("workloads", drafts.length, drafts.at(-1)?.span);
    const creations = [...catalogue.creations].flatMap(({ value }): (WorkloadSpec | ClaimSpec)[] => {
      return [
        value.kind === "PersistentVolumeClaim" ? value : (context.report.attempt(() => this.workload(value)) ?? value),
      ];
    });
    const workloads = creations.filter((each) => each.kind !== "PersistentVolumeClaim");
    let containerTotal = 0;
    for (const workload of workloads) {
      containerTotal += this.firstPodCount(workload) * workload.template.containers.length;
      checkLimit("containers", containerTotal, workload.span);
      this.warnOfUnknownNode(workload);
    }
    const own = drafts.flatMap((draft) => this.budget(draft) ?? []);
    const budgets = new Map(
      [...catalogue.budgets.items, ...own].map((budget) => [`${budget.namespace}/${budget.name}`, budget]),
    );
    return {
      pools: this.pools(),
      namespaces: new Map(catalogue.namespaces.items.map((namespace) => [namespace.name, namespace])),
      priorityClasses: catalogue.priorityClasses.items,
      workloads,
      creations,
      budgets: [...budgets.values()].filter(({ selector }) => selector !== undefined),
      services: catalogue.services,
    };
  }

  private firstPodCount(spec: WorkloadSpec): number {
    if (spec.kind === "CronJob") return 0;
    return spec.kind === "DaemonSet" && spec.template.nodeSelector.size === 0
      ? this.nodes.first.size
      : podsAtOnce(spec);
  }

  /** Warns of a `nodeName` that no node has. Kubernetes accepts it, and the pod then stays Pending with no event. */
  private warnOfUnknownNode({ name, span, template: { nodeName } }: WorkloadSpec): void {
    if (nodeName === undefined || this.nodes.pools.length === 0 || this.nodes.isNode(nodeName)) return;
    const message = `"${name}" has nodeName "${nodeName}", but there is no such node.`;
    this.context.report.warn("unknown-name", message, span, suggest(nodeName, this.nodes.first));
  }

  private pools(): PoolSpec[] {
    return this.catalogue.pools.items.map((pool) => this.context.report.attempt(() => this.pool(pool)) ?? pool);
  }

  /**
   * Gives workloads and nodes their measured usage, and returns notes for the summary. The results go into the
   * catalogue, so that timed patches keep them.
   */
  applyMeasurements(): string[] {
    const { workloads, pools } = this.catalogue;
    const { report, evaluator } = this.context;
    const notes: string[] = [];
    const measured = this.declarations.filter((each) => each.type === "measured");
    for (const [index, { measurement, body, span }] of measured.entries()) {
      if (measurement.series.length === 0) continue;
      const options = {
        ...applyBlock(MEASURED, {}, body, within(this.context, `measured ${index}`)),
        durationMs: evaluator.durationMs,
        span,
      };
      const result = report.attempt(() => applyMeasurement(measurement, options, workloads.items, pools.items, report));
      for (const spec of result?.workloads ?? []) workloads.update(spec);
      for (const spec of result?.pools ?? []) pools.update(spec);
      notes.push(...(result?.notes ?? []));
    }
    const all = measured.map(({ measurement }) => measurement);
    for (const { measurement, span } of measured.filter((each) => each.measurement.nodes?.length)) {
      const objects = { workloads: workloads.items, pools: pools.items };
      const result = report.attempt(() => applyNodeTotals(measurement, all, objects, span));
      for (const spec of result?.pools ?? []) pools.update(spec);
      notes.push(...(result?.notes ?? []));
    }
    return notes;
  }
}
