// `at 10m apply "file.yaml"`: each object of the file is created, or merged into the one of its name.
import { fail, type Span } from "../../diagnostics/diagnostic.js";
import type { ActionBody } from "../actions.js";
import type { ImportedAutoscaler, ImportedObject } from "../objects/imported.js";
import { blankNode, type NodeClassSpec, type NodeSpec, type PoolSpec } from "../objects/node.js";
import { BLANK_NODE_POOL } from "../objects/node-pool.js";
import type { NamespaceSpec } from "../objects/policy.js";
import { isScalable, type WorkloadSpec, workloadKey } from "../objects/workload.js";
import { type BindContext, PropertyValue, within } from "../properties/property-value.js";
import type { WorkloadDraft } from "../properties/workload.js";
import type { Applied, Declaration } from "../scenario.js";
import type { StatementOf } from "../syntax.js";
import type { Catalogue } from "./catalogue.js";
import type { Slot } from "./named-objects.js";
import type { PlanBuilder } from "./plan-builder.js";
import { takesTemplateOf } from "./rollouts.js";
import { merged, mergedWorkload } from "./three-way-merge.js";

type Imported<Type> = Extract<ImportedObject, { type: Type }>;

interface TimedStatement {
  readonly statement: StatementOf<"action"> | Applied;
  readonly atMs: number;
  readonly context: BindContext;
}

/** The `at` statements, in order of time. */
export function timedStatements(declarations: readonly Declaration[], outer: BindContext): TimedStatement[] {
  const statements = declarations.filter((each) => each.type === "action" || each.type === "applied");
  const timed = statements.flatMap((statement, index) => {
    const context = within(outer, `action ${index}`);
    const atMs = outer.report.attempt(() => new PropertyValue("An action", statement.at, context).timeMs());
    return atMs === undefined ? [] : [{ statement, atMs, context }];
  });
  return timed.sort((a, b) => a.atMs - b.atMs);
}

/** Whether this Deployment runs no pods, and is there only for a Rollout's `workloadRef`. */
function isOnlyTemplate(spec: WorkloadSpec, { workloads }: Catalogue): boolean {
  return workloads.items.some((each) => takesTemplateOf(each, spec) && !each.strategy.plan?.templateSource?.runsPods);
}

function addAhead(object: ImportedObject, atMs: number, catalogue: Catalogue): void {
  const { type, spec } = object;
  if (type === "workload" && !catalogue.workloads.exactly(spec) && !isOnlyTemplate(spec, catalogue))
    catalogue.addImported({ ...object, spec: { ...spec, startMs: atMs } });
  else if (type === "nodePool" && spec.karpenter && !catalogue.pools.exactly(spec))
    catalogue.addImported({ type, spec: { ...spec, karpenter: { ...spec.karpenter, createdMs: atMs } } });
  else if (type === "priorityClass" && !catalogue.priorityClasses.exactly(spec)) catalogue.addImported(object);
  else if (type === "service" || type === "unmodelled" || type === "analysisTemplate") catalogue.addImported(object);
  else if (type === "limitRange" || type === "quota") catalogue.ensureNamespace(spec.namespace);
  else if (type === "namespace") catalogue.ensureNamespace(spec.name);
}

/** Declares the objects that an `apply` will create, so that patches and expectations can name them. */
export function addAppliedAhead(
  declarations: readonly Declaration[],
  catalogue: Catalogue,
  context: BindContext,
): void {
  if (!declarations.some(({ type }) => type === "applied")) return;
  for (const { statement, atMs } of timedStatements(declarations, context)) {
    if (statement.type === "applied") for (const object of statement.objects) addAhead(object, atMs, catalogue);
  }
}

function withNamed<Item extends { readonly name: string }>(items: readonly Item[], item: Item): Item[] {
  return [...items.filter(({ name }) => name !== item.name), item];
}

function refuse(what: string, span: Span, suggestion: string): never {
  return fail("misplaced", `An action cannot apply ${what}.`, span, suggestion);
}

/** Turns applied objects into actions. It changes the catalogue as it goes, as a timed patch does. */
export class Applier {
  /** The manifests that were imported or applied last, by workload key and by name. */
  private readonly workloads = new Map<string, Imported<"workload">>();
  private readonly pools = new Map<string, PoolSpec>();

  constructor(
    private readonly builder: PlanBuilder,
    declarations: readonly Declaration[],
  ) {
    if (!declarations.some(({ type }) => type === "applied")) return;
    for (const object of declarations.flatMap((each) => (each.type === "imported" ? each.objects : []))) {
      if (object.type === "workload") this.workloads.set(workloadKey(object.spec), object);
      else if (object.type === "nodePool") this.pools.set(object.spec.name, object.spec);
    }
  }

  bodiesOf({ objects, span }: Applied): ActionBody[] {
    return objects.flatMap((object) => this.apply(object, span));
  }

  private apply(object: ImportedObject, span: Span): ActionBody[] {
    const { catalogue } = this.builder;
    const { type, spec } = object;
    switch (type) {
      case "workload":
        return [...(isOnlyTemplate(spec, catalogue) ? [] : this.workload(object)), ...this.templateUsers(spec)];
      case "autoscaler":
        return this.autoscaler(spec);
      case "nodePool":
        return this.nodePool(spec);
      case "nodeClass":
        return this.nodeClass(spec);
      case "node":
        return this.node(spec);
      case "budget":
        return [{ type: "patchBudget", spec }];
      case "namespace":
        return this.namespace(spec.name, ({ labels }) => ({ labels: new Map([...labels, ...spec.labels]) }));
      case "limitRange":
        return this.namespace(spec.namespace, ({ limitRanges }) => ({ limitRanges: withNamed(limitRanges, spec) }));
      case "quota":
        return this.namespace(spec.namespace, ({ quotas }) => ({ quotas: withNamed(quotas, spec) }));
      case "priorityClass":
        if (catalogue.priorityClasses.exactly(spec)?.value.value === spec.value) return [];
        return refuse(`another value to PriorityClass "${spec.name}"`, spec.span, "Kubernetes refuses that too.");
      case "claim":
        if (catalogue.claims.exactly(spec)) return [];
        return refuse(`the new PersistentVolumeClaim "${spec.name}"`, spec.span, "Import it instead.");
      case "service":
      case "analysisTemplate":
      case "unmodelled":
        return [];
      default:
        return refuse("the settings of a kubelet or of the cluster autoscaler", span, "Import them in a case.");
    }
  }

  private patchOf({ value }: Slot<WorkloadDraft>, setsReplicas: boolean): ActionBody {
    return { type: "patch", workload: workloadKey(value), spec: this.builder.workload(value), setsReplicas };
  }

  private workload(next: Imported<"workload">): ActionBody[] {
    const key = workloadKey(next.spec);
    const slot = this.builder.catalogue.workloads.exactly(next.spec);
    const last = this.workloads.get(key);
    this.workloads.set(key, next);
    // It was omitted, or this very manifest creates it.
    if (slot === undefined || slot.value.span === next.spec.span) return [];
    slot.value = mergedWorkload(slot.value, (last ?? next).spec, next.spec);
    // A dump has every count, so it does not tell whether the manifest that was last applied had one.
    const dropsReplicas = last?.hasReplicas === true && !last.spec.hadPodsInDump;
    const setsReplicas = isScalable(next.spec) && (next.hasReplicas === true || dropsReplicas);
    if (setsReplicas) slot.value = { ...slot.value, replicas: next.spec.replicas };
    return [this.patchOf(slot, setsReplicas)];
  }

  /** A Rollout with a `workloadRef` is changed by applying its Deployment. */
  private templateUsers(source: WorkloadSpec): ActionBody[] {
    return [...this.workloads].flatMap(([key, last]) => {
      const slot = takesTemplateOf(last.spec, source) && this.builder.catalogue.workloads.exactly(last.spec);
      if (!slot) return [];
      const spec = { ...last.spec, template: source.template };
      this.workloads.set(key, { ...last, spec });
      slot.value = { ...slot.value, template: mergedWorkload(slot.value, last.spec, spec).template };
      return [this.patchOf(slot, false)];
    });
  }

  private autoscaler(spec: ImportedAutoscaler): ActionBody[] {
    const { catalogue } = this.builder;
    catalogue.attachAutoscaler(spec);
    const slot = catalogue.workloads.exactly({ namespace: spec.namespace, ...spec.target });
    return slot ? [this.patchOf(slot, false)] : [];
  }

  private namespace(name: string, change: (live: NamespaceSpec) => Partial<NamespaceSpec>): ActionBody[] {
    const slot = this.builder.catalogue.ensureNamespace(name);
    slot.value = { ...slot.value, ...change(slot.value) };
    return [{ type: "patchNamespace", spec: slot.value }];
  }

  private patchOfPool(pool: PoolSpec): ActionBody {
    return { type: "patchPool", spec: this.builder.pool(pool), setsCount: false };
  }

  private nodePool(next: PoolSpec): ActionBody[] {
    const slot = this.builder.catalogue.pools.exactly(next);
    const last = this.pools.get(next.name) ?? next;
    this.pools.set(next.name, next);
    if (slot === undefined) return [];
    if (slot.value.karpenter === undefined)
      refuse(`NodePool "${next.name}" to the ordinary pool of that name`, next.template.span, "Rename one of them.");
    const blank = { template: blankNode(next.name, next.template.span), karpenter: BLANK_NODE_POOL };
    if (slot.value.template.span !== next.template.span) slot.value = merged(slot.value, last, next, blank);
    return [this.patchOfPool(slot.value)];
  }

  private nodeClass(spec: NodeClassSpec): ActionBody[] {
    const { nodeClasses, pools } = this.builder.catalogue;
    nodeClasses.push(spec);
    const usesIt = ({ karpenter }: PoolSpec): boolean =>
      karpenter?.nodeClass?.kind === spec.kind && karpenter.nodeClass.name === spec.name;
    return pools.items.filter(usesIt).map((pool) => this.patchOfPool(pool));
  }

  /** The API server ignores an applied Node's status, so only its labels and taints change. */
  private node({ name, span, labels, taints }: NodeSpec): ActionBody[] {
    const changed = (node: NodeSpec): NodeSpec =>
      node.name === name ? { ...node, labels: new Map([...node.labels, ...labels]), taints } : node;
    const slot = this.builder.catalogue.pools
      .matching("*")
      .find(
        ({ value }) =>
          (value.count === undefined && value.name === name) || value.members.some((node) => node.name === name),
      );
    if (slot === undefined || slot.value.karpenter)
      refuse(`Node "${name}", which is new or belongs to Karpenter`, span, "To add a node, scale its pool.");
    slot.value = { ...slot.value, template: changed(slot.value.template), members: slot.value.members.map(changed) };
    return [this.patchOfPool(slot.value)];
  }
}
