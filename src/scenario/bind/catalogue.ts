import { fail } from "../../diagnostics/diagnostic.js";
import type { ImportedAutoscaler, ImportedObject } from "../objects/imported.js";
import { blankNode, type PoolSpec } from "../objects/node.js";
import { EMPTY } from "../objects/pod.js";
import type { BudgetSpec, ClaimSpec, NamespaceSpec, PriorityClassSpec, ServiceSpec } from "../objects/policy.js";
import { blankWorkload } from "../objects/workload.js";
import { type Reading, within } from "../properties/given.js";
import { CLAIM, PRIORITY_CLASS } from "../properties/policy.js";
import { applyBlock, hasProperty, partsNamed } from "../properties/table.js";
import type { WorkloadDraft } from "../properties/workload.js";
import { type Block, type ObjectWord, type Reference, WORKLOAD_WORDS, type Word } from "../syntax.js";
import { blankNamespace, patchNamespace } from "./namespaces.js";
import { gatherPool, type KubeletLayers, patchPool, singleNode } from "./pools.js";
import { isGlob, Shelf, type Slot } from "./shelf.js";
import { partFor, patchWorkload, WORKLOAD_KINDS } from "./workloads.js";

/** Everything declared or imported, while patches are still being applied. */
export class Catalogue {
  readonly workloads = new Shelf<WorkloadDraft>("workload");
  readonly claims = new Shelf<ClaimSpec>("pvc");
  readonly pools = new Shelf<PoolSpec>("node");
  readonly namespaces = new Shelf<NamespaceSpec>("namespace");
  readonly priorityClasses = new Shelf<PriorityClassSpec>("priorityClass");
  readonly budgets = new Shelf<BudgetSpec>("PodDisruptionBudget");
  readonly services: ServiceSpec[] = [];
  readonly kubelet: KubeletLayers = { imported: {}, file: {}, inCase: {} };
  /** Workloads and claims in the order written. */
  readonly creations = new Set<Slot<WorkloadDraft> | Slot<ClaimSpec>>();

  constructor(private readonly reading: Reading) {}

  /** Naming a namespace is enough to make it exist. */
  namespace(name: string): Slot<NamespaceSpec> {
    return this.namespaces.exactly({ name }) ?? this.namespaces.add(blankNamespace(name));
  }

  addImported(object: Exclude<ImportedObject, { type: "autoscaler" }>): void {
    const { type, spec } = object;
    if (type === "workload") this.created(this.workloads.add(spec, spec.span));
    else if (type === "claim") this.created(this.claims.add(spec, spec.span));
    else if (type === "node") this.pools.add(singleNode(spec), spec.span);
    else if (type === "kubelet") this.kubelet.imported = { ...this.kubelet.imported, ...spec };
    else if (type === "priorityClass") this.priorityClasses.add(spec, spec.span);
    else if (type === "budget") this.budgets.add(spec, spec.span);
    else if (type === "service") this.services.push(spec);
    else this.addToNamespace(object);
  }

  private addToNamespace({
    type,
    spec,
  }: Extract<ImportedObject, { type: "namespace" | "limitRange" | "quota" }>): void {
    const slot = this.namespace(type === "namespace" ? spec.name : spec.namespace);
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

  attachAutoscaler({ namespace, name, span, target, autoscaler }: ImportedAutoscaler): void {
    const slot = this.workloads.exactly({ namespace, ...target });
    if (slot !== undefined) slot.value = { ...slot.value, autoscaler };
    else {
      const message = `HorizontalPodAutoscaler "${name}" scales ${target.kind} "${namespace}/${target.name}", which is not in the input.`;
      this.reading.report.warn("unknown-name", message, span, "Import that too, or the autoscaler does nothing.");
    }
  }

  declare(word: ObjectWord, name: Word, body: Block, namespace: string = "default"): void {
    this.reading.report.excusing(["missing"], name.span, () => this.shelve(word, name, body, namespace));
  }

  private shelve(word: ObjectWord, { text: name, span }: Word, body: Block, namespace: string): void {
    if (name === "") fail("bad-value", "A name cannot be empty.", span);
    const kind = WORKLOAD_KINDS[word];
    if (kind !== undefined && name.includes("/")) {
      const message = `The slash is part of this name: "${name}" is in namespace ${namespace}.`;
      this.reading.report.warn("misplaced", message, span, "Put it inside: namespace NAME { … }");
    }
    if (kind !== undefined) {
      const blank = blankWorkload(kind, namespace, name, span);
      const isOpenEnded = hasProperty(body, "parallelism");
      const base = isOpenEnded ? { ...blank, job: { ...blank.job, completions: undefined } } : blank;
      this.created(this.workloads.add(patchWorkload(base, body, this.reading), span));
    } else if (word === "pvc") {
      this.created(
        this.claims.add(
          this.patchClaim({ kind: "PersistentVolumeClaim", namespace, name, span, requests: EMPTY }, body),
          span,
        ),
      );
    } else if (word === "node") {
      const from = body.properties
        .filter((property) => property.word.text === "from")
        .flatMap(({ entries }) => entries);
      const base =
        from.length > 0 ? gatherPool({ text: name, span }, from, this.pools) : singleNode(blankNode(name, span));
      this.pools.add(patchPool(base, body, this.reading), span);
    } else if (word === "priorityClass") {
      this.priorityClasses.add(
        this.patchClass(
          { name, span, value: 0, preemptionPolicy: "PreemptLowerPriority", isGlobalDefault: false },
          body,
        ),
        span,
      );
    } else this.fillNamespace(this.namespace(name), body);
  }

  patch({ kind, name }: Reference, body: Block): void {
    const { reading } = this;
    if (kind === "namespace") for (const slot of this.namespaces.find(name)) this.fillNamespace(slot, body);
    else if (kind === "node")
      for (const slot of this.pools.find(name)) slot.value = patchPool(slot.value, body, reading);
    else if (kind === "pvc") for (const slot of this.claims.find(name)) slot.value = this.patchClaim(slot.value, body);
    else if (kind === "priorityClass")
      for (const slot of this.priorityClasses.find(name)) slot.value = this.patchClass(slot.value, body);
    else {
      const slots = this.findWorkloads({ kind, name });
      const kinds = new Set(slots.map(({ value }) => value.kind));
      for (const slot of slots)
        slot.value = patchWorkload(slot.value, partFor(slot.value.kind, kinds, body), reading, isGlob(name.text));
    }
  }

  omit({ kind, name }: Reference): void {
    if (kind === "node") for (const slot of this.pools.find(name)) this.pools.remove(slot);
    else if (kind === "priorityClass")
      for (const slot of this.priorityClasses.find(name)) this.priorityClasses.remove(slot);
    else if (kind === "pvc") this.drop(this.claims, this.claims.find(name));
    else if (kind !== "namespace") this.drop(this.workloads, this.findWorkloads({ kind, name }));
    else {
      for (const slot of this.namespaces.find(name)) {
        this.namespaces.remove(slot);
        const isInside = ({ value }: Slot<{ namespace: string }>): boolean => value.namespace === slot.value.name;
        this.drop(this.workloads, this.workloads.matching("*").filter(isInside));
        this.drop(this.claims, this.claims.matching("*").filter(isInside));
      }
    }
  }

  findWorkloads({ kind, name }: Reference): Slot<WorkloadDraft>[] {
    if (kind === undefined && !isGlob(name.text) && this.workloads.matching(name.text).length === 0) {
      const other = [this.pools, this.namespaces, this.claims, this.priorityClasses].find(
        (shelf) => shelf.matching(name.text).length > 0,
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

  private created(slot: Slot<WorkloadDraft> | Slot<ClaimSpec>): void {
    this.namespace(slot.value.namespace);
    this.creations.add(slot);
  }

  private drop<Item extends WorkloadDraft | ClaimSpec>(shelf: Shelf<Item>, slots: readonly Slot<Item>[]): void {
    for (const slot of slots) {
      shelf.remove(slot);
      this.creations.delete(slot as Slot<WorkloadDraft>);
    }
  }

  private fillNamespace(slot: Slot<NamespaceSpec>, body: Block): void {
    slot.value = patchNamespace(slot.value, body, this.reading);
    for (const { word, name = word, body: inner } of partsNamed(body, "pvc", ...WORKLOAD_WORDS)) {
      const kind = word.text as ObjectWord;
      this.reading.report.attempt(() => {
        if (inner !== undefined) this.declare(kind, name, inner, slot.value.name);
        else this.omit({ kind, name: { ...name, text: `${slot.value.name}/${name.text}` } });
      });
    }
  }

  private patchClaim(claim: ClaimSpec, body: Block): ClaimSpec {
    return applyBlock(CLAIM, claim, body, within(this.reading, `pvc ${claim.namespace}/${claim.name}`));
  }

  private patchClass(spec: PriorityClassSpec, body: Block): PriorityClassSpec {
    return applyBlock(PRIORITY_CLASS, spec, body, within(this.reading, `priorityClass ${spec.name}`));
  }
}
