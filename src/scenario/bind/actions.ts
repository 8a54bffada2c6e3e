import { fail, type Span } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { suggest } from "../../diagnostics/suggest.js";
import { formatDuration } from "../../units/duration.js";
import type { Action, ActionBody, NodeTarget } from "../actions.js";
import type { PoolSpec } from "../objects/node.js";
import { zoneOf } from "../objects/placement.js";
import { isScalable, workloadKey } from "../objects/workload.js";
import { Entries } from "../properties/entries.js";
import { DEFAULT_BOOT_MS, nodeCount } from "../properties/node.js";
import { RUNNING_POD } from "../properties/pod.js";
import { type BindContext, PropertyValue, within } from "../properties/property-value.js";
import { replicaCount } from "../properties/scaling.js";
import { applyBlock, hasProperty } from "../properties/table.js";
import type { WorkloadDraft } from "../properties/workload.js";
import type { Declaration } from "../scenario.js";
import type { Block, Expression, NodeChoice, Property, Reference, StatementOf, Word } from "../syntax.js";
import { Applier, timedStatements } from "./apply.js";
import { callersFirst } from "./call-graph.js";
import { patchNamespace } from "./namespaces.js";
import type { PlanBuilder } from "./plan-builder.js";
import { workloadOfPod } from "./pod-names.js";

type PlacedBody = ActionBody & { readonly span?: Span };

const FIXED_AT_BOOT = ["machine", "capacityType", "capacity", "kubelet", "preset", "kernelReserve"];

function refuseNodePool({ name, karpenter }: PoolSpec, { span }: Word, suggestion: string): void {
  if (karpenter)
    fail("misplaced", `"${name}" is a NodePool, so Karpenter decides which nodes it has.`, span, suggestion);
}

/** Binds the `at` statements. A timed patch builds on those before it, so this changes the catalogue as it goes. */
export class ActionBinder {
  /** The pools whose nodes some action replaces. */
  private readonly upgraded = new Set<string>();

  constructor(
    private readonly builder: PlanBuilder,
    private readonly context: BindContext,
  ) {}

  bindAll(declarations: readonly Declaration[]): Action[] {
    const { report, evaluator } = this.context;
    const applier = new Applier(this.builder, declarations);
    for (const each of declarations) {
      if (each.type !== "action" || each.action.verb !== "upgrade") continue;
      for (const { value } of this.builder.catalogue.pools.matching(each.action.pool.text))
        this.upgraded.add(value.name);
    }
    let total = 0;
    return timedStatements(declarations, this.context).flatMap(({ statement, atMs, context }) => {
      const { span } = statement;
      if (atMs > evaluator.durationMs) {
        const message = `This happens at ${formatDuration(atMs)}, after the run ends at ${formatDuration(evaluator.durationMs)}.`;
        report.warn("never-reached", message, span, "Lengthen the run, or move the action.");
      }
      const bodies = report.attempt(() =>
        statement.type === "applied" ? applier.bodiesOf(statement) : this.bodiesOf(statement, context),
      );
      total += bodies?.length ?? 0;
      checkLimit("actions", total, span);
      return (bodies ?? []).map((body) => ({ span, ...body, atMs }));
    });
  }

  private bodiesOf({ action, span }: StatementOf<"action">, context: BindContext): PlacedBody[] {
    const durationOf = (duration?: Expression): number | undefined =>
      duration && new PropertyValue("A failure", duration, within(context, "for")).timeMs(1);
    switch (action.verb) {
      case "scale":
        return this.scale(action.target, new PropertyValue("The size", action.count, within(context, "to")));
      case "restart":
      case "promote": {
        const { verb, target } = action;
        return this.workloads(target, verb).map((draft) => ({ type: verb, workload: workloadKey(draft) }));
      }
      case "delete":
        return this.delete(action.target);
      case "patch":
        return this.patchAll(action.targets, action.body, span);
      case "hang":
        return this.hang(action.target, durationOf(action.duration));
      case "failZone":
        return [{ type: "failZone", zone: this.zone(action.zone), forMs: durationOf(action.duration) }];
      case "failNode":
        return [{ type: "failNode", target: this.node(action.node), forMs: durationOf(action.duration) }];
      case "reclaim": {
        const notice = action.notice && new PropertyValue("The notice", action.notice, within(context, "notice"));
        return [{ type: "reclaim", target: this.node(action.node), noticeMs: notice?.timeMs() }];
      }
      case "upgrade":
        return this.upgrade(action.pool, action.settings, context);
      case "apply":
        // Only a file that could not be read leaves this as it was written, and that has been reported.
        return [];
      default:
        return [{ type: action.verb, target: this.node(action.node) }];
    }
  }

  private upgrade(name: Word, { word, entries }: Property, context: BindContext): ActionBody[] {
    const given = new Entries(word, entries, "node NAME maxSurge=1, maxUnavailable=0, boot=2m", context);
    const fields = given.fields(["maxSurge", "maxUnavailable", "boot"]);
    const maxUnavailable = fields.get("maxUnavailable")?.portion() ?? { value: 0, isPercent: false };
    const maxSurge = fields.get("maxSurge")?.portion() ?? { value: maxUnavailable.value > 0 ? 0 : 1, isPercent: false };
    if (maxSurge.value + maxUnavailable.value === 0)
      fail("bad-value", "maxSurge and maxUnavailable cannot both be 0.", word.span, "Write: maxSurge=1");
    return this.builder.catalogue.pools.find(name).map(({ value }) => {
      refuseNodePool(value, name, 'Make its nodes drift: at 10m apply "pool-v2.yaml", or patch its labels.');
      const bootMs = fields.get("boot")?.timeMs() ?? value.autoscaling?.bootMs ?? DEFAULT_BOOT_MS;
      return { type: "upgradePool", pool: value.name, settings: { maxSurge, maxUnavailable, bootMs } };
    });
  }

  private workloads({ kind, name }: Reference, verb: string): WorkloadDraft[] {
    if (kind === "node" || kind === "namespace" || kind === "pvc" || kind === "priorityClass") {
      fail("misplaced", `An action cannot ${verb} a ${kind}.`, name.span);
    }
    return this.builder.catalogue.findWorkloads({ kind, name }).map(({ value }) => value);
  }

  private scale(target: Reference, size: PropertyValue): ActionBody[] {
    if (target.kind === "node") {
      return this.builder.catalogue.pools.find(target.name).map(({ value }) => {
        refuseNodePool(value, target.name, "Scale a workload, or patch its limits.");
        if (value.count === undefined && !value.autoscaling)
          fail("misplaced", `"${value.name}" is one node, not a pool.`, target.name.span, "Give it: count 1");
        return { type: "scalePool", pool: value.name, count: nodeCount(size) };
      });
    }
    const drafts = this.workloads(target, "scale");
    const scalable = drafts.filter(isScalable);
    if (scalable.length === 0) {
      const message = `"${drafts[0].name}" is a ${drafts[0].kind}, which cannot be scaled.`;
      fail("misplaced", message, target.name.span, "Only a Deployment or StatefulSet can.");
    }
    return scalable.map((draft) => {
      const replicas = replicaCount(size);
      checkLimit("containers", replicas * draft.template.containers.length, size.span);
      return { type: "scale", workload: workloadKey(draft), replicas };
    });
  }

  private delete(target: Reference): ActionBody[] {
    const { workloads } = this.builder.catalogue;
    const { kind, name } = target;
    if (kind === "namespace") {
      const names = this.builder.catalogue.namespaces.find(name).map(({ value }) => value.name);
      return workloads.items
        .filter(({ namespace }) => names.includes(namespace))
        .map((draft) => ({ type: "delete", workload: workloadKey(draft) }));
    }
    const pod = kind === undefined || kind === "pod" ? workloadOfPod(name, workloads) : undefined;
    if (pod !== undefined) return [{ type: "deletePod", ...pod }];
    return this.workloads(target, "delete").map((draft) => ({ type: "delete", workload: workloadKey(draft) }));
  }

  private hang(target: Reference, forMs: number | undefined): ActionBody[] {
    const { kind, name } = target;
    const pod =
      kind === undefined || kind === "pod" ? workloadOfPod(name, this.builder.catalogue.workloads) : undefined;
    if (pod !== undefined) return [{ type: "hang", ...pod, forMs }];
    return this.workloads(target, "hang").map((draft) => ({ type: "hang", workload: workloadKey(draft), forMs }));
  }

  /** Each name after the first has a place of its own, so that one which is skipped is not hidden by the others. */
  private patchAll(targets: readonly Reference[], body: Block, span: Span): PlacedBody[] {
    this.builder.catalogue.refuseOverlap(targets);
    return targets.flatMap((target, index) => {
      const place = index === 0 ? span : { ...target.name.span, copy: span.copy };
      return this.patch(target, body).map((each) => ({ ...each, span: place }));
    });
  }

  private patch(target: Reference, body: Block): ActionBody[] {
    const { builder, context } = this;
    const { catalogue } = builder;
    if (target.kind === "namespace") {
      const inner = body.parts.find(({ word }) => word.text !== "limitRange");
      if (inner)
        fail("misplaced", `An action cannot add a ${inner.word.text}.`, inner.word.span, "Declare it, with a start.");
      return catalogue.namespaces.find(target.name).map((slot) => {
        slot.value = patchNamespace(slot.value, body, context);
        return { type: "patchNamespace", spec: slot.value };
      });
    }
    const mayBePod = target.kind === undefined || target.kind === "pod";
    const pod = mayBePod ? workloadOfPod(target.name, catalogue.workloads) : undefined;
    if (pod !== undefined)
      return [{ type: "annotatePod", ...pod, ...applyBlock(RUNNING_POD, { annotations: new Map() }, body, context) }];
    // Called for its errors: an action cannot patch a pvc or a priorityClass.
    if (target.kind !== "node") this.workloads(target, "patch");
    catalogue.patch(target, body);
    if (target.kind === "node") {
      const getsNewNodes = ({ value }: { value: PoolSpec }): unknown =>
        value.karpenter ?? this.upgraded.has(value.name);
      const [onlyForNewNodes] = catalogue.pools.find(target.name).every(getsNewNodes)
        ? []
        : this.warnOfFixedSettings(body);
      const setsCount = hasProperty(body, "count");
      return catalogue.pools
        .find(target.name)
        .map(({ value }) => ({ type: "patchPool", spec: builder.pool(value), setsCount, onlyForNewNodes }));
    }
    if (hasProperty(body, "start"))
      fail(
        "misplaced",
        "An action cannot change when a workload starts.",
        target.name.span,
        "Patch it outside the action.",
      );
    // Called for its errors: the patch may have closed a cycle of calls.
    if (hasProperty(body, "needs") || hasProperty(body, "calls"))
      callersFirst(catalogue.workloads.items.map((draft) => builder.workload(draft)));
    return this.workloads(target, "patch").map((draft) => ({
      type: "patch",
      workload: workloadKey(draft),
      spec: builder.workload(draft),
      setsReplicas: hasProperty(body, "replicas") && isScalable(draft),
      budget: hasProperty(body, "disruptionBudget") ? builder.budget(draft) : undefined,
    }));
  }

  /** Returns the settings that it warned of. */
  private warnOfFixedSettings({ properties, parts }: Block): string[] {
    const fixed = [...properties, ...parts].filter(({ word }) => FIXED_AT_BOOT.includes(word.text));
    for (const { word } of fixed) {
      const message = `A running node keeps its ${word.text}, so this applies only to nodes added later.`;
      this.context.report.warn("action-skipped", message, word.span, "To compare two settings, use two cases.");
    }
    return fixed.map(({ word }) => word.text);
  }

  private zone({ text, span }: Word): string {
    const zones = this.builder.nodes.pools.flatMap(({ zones: poolZones, template, members }) => [
      ...poolZones,
      ...[template, ...members].flatMap(({ labels }) => zoneOf(labels) ?? []),
    ]);
    return zones.includes(text)
      ? text
      : fail(
          "unknown-name",
          `No node is in zone "${text}".`,
          span,
          suggest(text, zones) ?? "Give a pool: zones a, b, c",
        );
  }

  private node({ by, name }: NodeChoice): NodeTarget {
    const { catalogue, nodes } = this.builder;
    if (by === "name") return { by, name: nodes.node(name) };
    const [first, second] =
      by === "of"
        ? catalogue.workloads.find(name).map(({ value }) => workloadKey(value))
        : catalogue.pools.find(name).map(({ value }) => value.name);
    return second === undefined
      ? { by, name: first }
      : fail("ambiguous-name", `"${name.text}" matches several, where one is needed.`, name.span);
  }
}
