import { fail } from "../../diagnostics/diagnostic.js";
import type { PriorityPattern } from "../objects/cluster-autoscaler.js";
import type { ImportedAutoscaler, ImportedObject } from "../objects/imported.js";
import { blankNode, type NodeClassSpec, type PoolSpec } from "../objects/node.js";
import { BLANK_NODE_POOL } from "../objects/node-pool.js";
import { EMPTY } from "../objects/pod.js";
import type { BudgetSpec, ClaimSpec, NamespaceSpec, PriorityClassSpec, ServiceSpec } from "../objects/policy.js";
import type { UnmodelledFeature } from "../objects/unmodelled.js";
import { blankWorkload } from "../objects/workload.js";
import { CLAIM, PRIORITY_CLASS } from "../properties/policy.js";
import { type BindContext, within } from "../properties/property-value.js";
import { applyBlock, hasProperty, partsNamed } from "../properties/table.js";
import type { WorkloadDraft } from "../properties/workload.js";
import { type Block, type ObjectWord, type Reference, WORKLOAD_WORDS, type Word } from "../syntax.js";
import type { Machines } from "./machines.js";
import { isGlob, NamedObjects, type Slot } from "./named-objects.js";
import { blankNamespace, patchNamespace } from "./namespaces.js";
import { gatherPool, type KubeletLayers, patchPool, singleNode } from "./pools.js";
import { patchWorkload, propertiesFor, WORKLOAD_KINDS } from "./workloads.js";

/** The symbol table of a scenario: every declared or imported object by name, while patches are still being applied. */
export class Catalogue {
  readonly workloads = new NamedObjects<WorkloadDraft>("workload");
  readonly claims = new NamedObjects<ClaimSpec>("pvc");
  readonly pools = new NamedObjects<PoolSpec>("node");
  readonly namespaces = new NamedObjects<NamespaceSpec>("namespace");
  readonly priorityClasses = new NamedObjects<PriorityClassSpec>("priorityClass");
  readonly budgets = new NamedObjects<BudgetSpec>("PodDisruptionBudget");
  readonly unmodelled: UnmodelledFeature[] = [];
  readonly services: ServiceSpec[] = [];
  /** Sentences for the summary, on where settings came from. */
  readonly notes: string[] = [];
  /** A later one of the same kind and name replaces an earlier. */
  readonly nodeClasses: NodeClassSpec[] = [];
  /** How long each of Argo's AnalysisTemplates takes to pass. */
  readonly analysisLengthsMs = new Map<string, number>();
  readonly kubelet: KubeletLayers = { imported: {}, file: {}, inCase: {} };
  /** The priority expander's table, from the last such ConfigMap. */
  poolPriorities: readonly PriorityPattern[] = [];
  /** Workloads and claims in the order written. */
  readonly creations = new Set<Slot<WorkloadDraft> | Slot<ClaimSpec>>();

  constructor(
    private readonly context: BindContext,
    readonly machines: Machines,
  ) {}

  /** Finds a namespace or creates it, since naming a namespace is enough to make it exist. */
  ensureNamespace(name: string): Slot<NamespaceSpec> {
    return this.namespaces.exactly({ name }) ?? this.namespaces.add(blankNamespace(name));
  }

  declare(word: ObjectWord, name: Word, body: Block, namespace: string = "default"): void {
    this.context.report.suppressingConsequences(["missing"], name.span, () =>
      this.addDeclared(word, name, body, namespace),
    );
  }

  private addDeclared(word: ObjectWord, { text: name, span }: Word, body: Block, namespace: string): void {
    if (name === "") fail("bad-value", "A name cannot be empty.", span);
    const kind = WORKLOAD_KINDS[word];
    if (kind !== undefined) this.declareWorkload(blankWorkload(kind, namespace, name, span), body);
    else if (word === "node") this.declarePool({ text: name, span }, body);
    else if (word === "nodePool") {
      const blank = { ...singleNode(blankNode(name, span)), karpenter: BLANK_NODE_POOL };
      this.pools.add(patchPool(blank, body, this.context, this.machines), span);
    } else if (word === "pvc") {
      const blank: ClaimSpec = { kind: "PersistentVolumeClaim", namespace, name, span, requests: EMPTY };
      this.recordCreation(this.claims.add(this.patchClaim(blank, body), span));
    } else if (word === "priorityClass") {
      const blank = { name, span, value: 0, preemptionPolicy: "PreemptLowerPriority", isGlobalDefault: false } as const;
      this.priorityClasses.add(this.patchClass(blank, body), span);
    } else this.fillNamespace(this.ensureNamespace(name), body);
  }

  private declareWorkload(blank: WorkloadDraft, body: Block): void {
    const { name, namespace, span } = blank;
    if (name.includes("/")) {
      const message = `The slash is part of this name: "${name}" is in namespace ${namespace}.`;
      this.context.report.warn("misplaced", message, span, "Put it inside: namespace NAME { … }");
    }
    const isOpenEnded = hasProperty(body, "parallelism");
    const base = isOpenEnded ? { ...blank, job: { ...blank.job, completions: undefined } } : blank;
    this.recordCreation(this.workloads.add(patchWorkload(base, body, this.context), span));
  }

  private declarePool(name: Word, body: Block): void {
    const from = body.properties.filter(({ word }) => word.text === "from").flatMap(({ entries }) => entries);
    const base = from.length > 0 ? gatherPool(name, from, this.pools) : singleNode(blankNode(name.text, name.span));
    this.pools.add(patchPool(base, body, this.context, this.machines), name.span);
  }

  addImported(object: Exclude<ImportedObject, { type: "autoscaler" }>): void {
    const { type, spec } = object;
    if (type === "workload") this.recordCreation(this.workloads.add(spec, spec.span));
    else if (type === "claim") this.recordCreation(this.claims.add(spec, spec.span));
    else if (type === "node") this.pools.add(singleNode(spec), spec.span);
    else if (type === "nodePool") this.pools.add(spec, spec.template.span);
    else if (type === "nodeClass") this.nodeClasses.push(spec);
    else if (type === "analysisTemplate") this.analysisLengthsMs.set(spec.key, spec.lengthMs);
    else if (type === "kubelet") this.kubelet.imported = { ...this.kubelet.imported, ...spec };
    else if (type === "poolPriorities") this.poolPriorities = spec;
    else if (type === "priorityClass") this.priorityClasses.add(spec, spec.span);
    else if (type === "budget") this.budgets.add(spec, spec.span);
    else if (type === "service") this.services.push(spec);
    else if (type === "unmodelled") this.unmodelled.push(spec);
    else this.addToNamespace(object);
  }

  private addToNamespace({
    type,
    spec,
  }: Extract<ImportedObject, { type: "namespace" | "limitRange" | "quota" }>): void {
    const slot = this.ensureNamespace(type === "namespace" ? spec.name : spec.namespace);
    const { labels, limitRanges, quotas } = slot.value;
    if (type === "namespace") {
      slot.value = { ...slot.value, labels: new Map([...labels, ...spec.labels]) };
      return;
    }
    if ((type === "quota" ? quotas : limitRanges).some(({ name }) => name === spec.name)) {
      fail(
        "duplicate",
        `There is already a ${type} "${spec.namespace}/${spec.name}".`,
        spec.span,
        "Import only one of them.",
      );
    }
    slot.value = {
      ...slot.value,
      ...(type === "quota" ? { quotas: [...quotas, spec] } : { limitRanges: [...limitRanges, spec] }),
    };
  }

  attachAutoscaler({ namespace, name, span, target, ...autoscalers }: ImportedAutoscaler): void {
    const slot = this.workloads.exactly({ namespace, ...target });
    const { autoscaler, verticalAutoscaler } = autoscalers;
    // A dump also lists the HorizontalPodAutoscaler that a ScaledObject made.
    if (slot?.value.autoscaler?.keda && autoscaler && !autoscaler.keda) return;
    // Tools such as Goldilocks add one that only recommends, beside the one that acts.
    const other = slot?.value.verticalAutoscaler;
    if (other && verticalAutoscaler?.mode === "Off" && other.name !== name) return;
    if (slot !== undefined) slot.value = { ...slot.value, ...autoscalers };
    else if (verticalAutoscaler?.mode !== "Off") {
      const kind = autoscaler?.keda ? "ScaledObject" : `${autoscaler ? "Horizontal" : "Vertical"}PodAutoscaler`;
      const message = `${kind} "${name}" scales ${target.kind} "${namespace}/${target.name}", which is not in the input.`;
      this.context.report.warn("unknown-name", message, span, "Import that too, or the autoscaler does nothing.");
    }
  }

  /** An object that a patch's list names twice would be patched twice, and `request * 0.7` would compound. */
  refuseOverlap(targets: readonly Reference[]): void {
    if (targets.length === 1) return;
    const others = {
      node: this.pools,
      namespace: this.namespaces,
      pvc: this.claims,
      priorityClass: this.priorityClasses,
    };
    const seen = new Set<object>();
    for (const { kind, name } of targets) {
      const objects = kind !== undefined && kind in others ? others[kind as keyof typeof others] : this.workloads;
      for (const slot of objects.matching(name.text, kind && WORKLOAD_KINDS[kind], name.span)) {
        if (seen.has(slot))
          fail("duplicate", `This patch already changes "${slot.value.name}".`, name.span, "Name it only once.");
        seen.add(slot);
      }
    }
  }

  patch({ kind, name }: Reference, body: Block): void {
    const { context } = this;
    if (kind === "namespace") for (const slot of this.namespaces.find(name)) this.fillNamespace(slot, body);
    else if (kind === "node")
      for (const slot of this.pools.find(name)) slot.value = patchPool(slot.value, body, context, this.machines);
    else if (kind === "pvc") for (const slot of this.claims.find(name)) slot.value = this.patchClaim(slot.value, body);
    else if (kind === "priorityClass")
      for (const slot of this.priorityClasses.find(name)) slot.value = this.patchClass(slot.value, body);
    else {
      const slots = this.findWorkloads({ kind, name });
      const kinds = new Set(slots.map(({ value }) => value.kind));
      for (const slot of slots)
        slot.value = patchWorkload(slot.value, propertiesFor(slot.value.kind, kinds, body), context, isGlob(name.text));
    }
  }

  /** Removes what the reference names. A namespace takes its workloads and claims with it. */
  omit({ kind, name }: Reference): void {
    const { pools, priorityClasses, namespaces, claims, workloads } = this;
    if (kind === "node") for (const slot of pools.find(name)) pools.remove(slot);
    else if (kind === "priorityClass") for (const slot of priorityClasses.find(name)) priorityClasses.remove(slot);
    else if (kind === "namespace") for (const slot of namespaces.find(name)) this.omitNamespace(slot);
    else if (kind === "pvc") this.removeCreations(claims, claims.find(name));
    else this.removeCreations(workloads, this.findWorkloads({ kind, name }));
  }

  private omitNamespace(slot: Slot<NamespaceSpec>): void {
    const { namespaces, workloads, claims } = this;
    const isInside = ({ value }: Slot<{ namespace: string }>): boolean => value.namespace === slot.value.name;
    namespaces.remove(slot);
    this.removeCreations(workloads, workloads.matching("*").filter(isInside));
    this.removeCreations(claims, claims.matching("*").filter(isInside));
  }

  private removeCreations<Item extends WorkloadDraft | ClaimSpec>(
    objects: NamedObjects<Item>,
    slots: readonly Slot<Item>[],
  ): void {
    for (const slot of slots) {
      objects.remove(slot);
      this.creations.delete(slot as Slot<WorkloadDraft>);
    }
  }

  findWorkloads({ kind, name }: Reference): Slot<WorkloadDraft>[] {
    if (kind === undefined && !isGlob(name.text) && this.workloads.matching(name.text).length === 0) {
      const other = [this.pools, this.namespaces, this.claims, this.priorityClasses].find(
        (objects) => objects.matching(name.text).length > 0,
      );
      if (other)
        fail(
          "unknown-name",
          `There is no workload "${name.text}".`,
          name.span,
          `Say its kind: ${other.noun} ${name.text}`,
        );
    }
    return this.workloads.find(name, kind && WORKLOAD_KINDS[kind]);
  }

  /** Records a new workload or claim in the order of creation, and creates its namespace. */
  private recordCreation(slot: Slot<WorkloadDraft> | Slot<ClaimSpec>): void {
    this.ensureNamespace(slot.value.namespace);
    this.creations.add(slot);
  }

  private fillNamespace(slot: Slot<NamespaceSpec>, body: Block): void {
    slot.value = patchNamespace(slot.value, body, this.context);
    for (const { word, name = word, body: inner } of partsNamed(body, "pvc", ...WORKLOAD_WORDS)) {
      const kind = word.text as ObjectWord;
      this.context.report.attempt(() => {
        if (inner !== undefined) this.declare(kind, name, inner, slot.value.name);
        else this.omit({ kind, name: { ...name, text: `${slot.value.name}/${name.text}` } });
      });
    }
  }

  private patchClaim(claim: ClaimSpec, body: Block): ClaimSpec {
    return applyBlock(CLAIM, claim, body, within(this.context, `pvc ${claim.namespace}/${claim.name}`));
  }

  private patchClass(spec: PriorityClassSpec, body: Block): PriorityClassSpec {
    return applyBlock(PRIORITY_CLASS, spec, body, within(this.context, `priorityClass ${spec.name}`));
  }
}
