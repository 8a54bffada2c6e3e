import type { Workload } from "../../cluster/store/objects.js";
import { keyOf, type Span } from "../../diagnostics/diagnostic.js";
import type { Action } from "../../scenario/actions.js";
import { lineToTie } from "../../scenario/bind/metrics.js";
import type { Query } from "../../scenario/expectations/expectation.js";
import type { UnmodelledFeature } from "../../scenario/objects/unmodelled.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import type { Plan } from "../../scenario/plan.js";
import { formatDuration } from "../../units/duration.js";
import { groupedBy } from "../../units/lists.js";
import { qualified } from "../../units/wording.js";
import type { WorkloadSummary } from "../summary.js";
import type { World } from "../world.js";
import type { Finding } from "./findings.js";
import { DYNAMIC, isAboutAny } from "./topics.js";
import { bearingOf } from "./unmodelled.js";

/** A query of an expectation, as it stood when the run ended. */
export interface QueryUse {
  readonly query: Query;
  /** The last instant that the expectation reads. */
  readonly untilMs: number;
  /** The query's workloads, with all that they need. Undefined for a query about nodes or the whole cluster. */
  readonly workloads: ReadonlySet<Workload> | undefined;
  /** Whether the query counts events, and has counted one. */
  readonly hasCounted: boolean;
}

/** Something that the run left out, and which queries could have come out otherwise with it. */
export interface Unsimulated extends Finding {
  bearsOn(use: QueryUse): boolean;
}

const FAILURES: readonly Action["type"][] = ["failNode", "failZone", "deleteNode", "drain", "reclaim", "hang"];
/** A failure at the run's last instant has no time in which to move these. */
const QUERIES_OVER_TIME = ["availability", "downtime", "latency"];
const KILL_QUERIES = ["evicted", "oomKilled", "evictions", "oomKills"];
const KILL_EVENTS = ["Evicted", "OOMKilled", "ProcessKilled"];

function countsKills({ name, event, reason }: Query): boolean {
  return KILL_QUERIES.includes(name) || (name === "events" && KILL_EVENTS.includes(event ?? "") && reason !== "drain");
}

function objectOf(action: Action): Finding["object"] {
  const key = "workload" in action ? action.workload : "target" in action ? action.target.name : "";
  const [, namespace, name] = key.split("/");
  if (name !== undefined) return { namespace, name };
  return {
    name:
      key ||
      ("zone" in action ? action.zone : "pool" in action ? action.pool : "spec" in action ? action.spec.name : ""),
  };
}

function lineOf({ file, line }: Span): string {
  return `${file}:${line}`;
}

function clauseOf(message: string): string {
  return `${message[0].toLowerCase()}${message.slice(1)}`.replace(/\.$/, "");
}

/** Every version of every workload's spec: the first, and those of timed patches. */
function everySpec({ workloads, actions }: Plan): WorkloadSpec[] {
  return [...workloads, ...actions.flatMap((action) => (action.type === "patch" ? [action.spec] : []))];
}

/** The resources for which the scenario gives any usage, of a container, a volume or a node. */
function resourcesWithUsage(plan: Plan): Set<string> {
  const pools = [
    ...plan.pools,
    ...plan.actions.flatMap((action) => (action.type === "patchPool" ? [action.spec] : [])),
  ];
  const resources = new Set<string>();
  const add = (usage: object): void => {
    for (const [resource, curve] of Object.entries(usage)) if (curve) resources.add(resource);
  };
  for (const { template, members } of pools) for (const { system } of [template, ...members]) add(system);
  for (const { template } of everySpec(plan)) {
    for (const { behaviour } of template.containers) {
      add(behaviour.usage);
      add(behaviour.measured);
      add({ cpu: behaviour.burst ?? behaviour.workMs });
    }
    for (const { usage } of template.emptyDirs) add({ volume: usage });
  }
  return resources;
}

/** Whether the scenario puts pods at risk in a way that needs no usage: by an action, or by preemption. */
function hasOtherThreats({ actions, workloads }: Plan): boolean {
  const priorities = new Set(workloads.map(({ template }) => `${template.priority} ${template.priorityClassName}`));
  return actions.length > 0 || priorities.size > 1;
}

/** Follows a run, and lists what it did not simulate. */
export class UnsimulatedTracker {
  /** The warnings of skipped actions, by the place of their statement. */
  private readonly skips = new Map<string, string[]>();
  private readonly lastNodeAddedMs = new Map<string, number>();
  private readonly withPodChurn = new Set<Workload>();
  private readonly stalled = new Set<Workload | undefined>();

  constructor(private readonly world: World) {
    const { signals, queue, plan } = world.cluster;
    signals.warning.on(({ code, span, message }) => {
      if (code === "action-skipped" && span)
        this.skips.set(keyOf(span), [...(this.skips.get(keyOf(span)) ?? []), message]);
    });
    signals.nodeAdded.on(({ pool }) => this.lastNodeAddedMs.set(pool.name, queue.nowMs));
    if (plan.unmodelled.length === 0) return;
    signals.event.on(({ name, workload }) => name === "RolloutStalled" && this.stalled.add(workload));
    signals.podEnded.on(({ workload }) => this.withPodChurn.add(workload));
    signals.podCreated.on(({ workload }) => {
      if (queue.nowMs > 0 && workload.readyCount > 0) this.withPodChurn.add(workload);
    });
  }

  /** `results` are in the order of the plan's workloads. */
  list(results: readonly WorkloadSummary[]): Unsimulated[] {
    return [
      ...this.actions(),
      ...this.lateWorkloads(),
      ...this.features(results),
      ...this.untiedMetrics(),
      ...this.emptyInputs(),
      ...this.usage(),
    ];
  }

  /** A statement with a glob is several actions, and counts as skipped only if all of them were. */
  private actions(): Unsimulated[] {
    const { plan } = this.world.cluster;
    return [...groupedBy(plan.actions, ({ span }) => keyOf(span))].flatMap(([place, actions]): Unsimulated[] => {
      const [action] = actions;
      const { atMs, span } = action;
      const object = objectOf(action);
      const late: Unsimulated = {
        code: "never-reached",
        object,
        heading: `The run ends ${atMs > plan.durationMs ? "before" : "with"} an action`,
        detail: `${lineOf(span)} is at ${formatDuration(atMs)}, and the run lasts ${formatDuration(plan.durationMs)}`,
        advice: "Lengthen the run, or move the action.",
        bearsOn: ({ query, untilMs }) =>
          untilMs >= plan.durationMs && (atMs > plan.durationMs || QUERIES_OVER_TIME.includes(query.name)),
      };
      if (atMs > plan.durationMs) return [late];
      const skips = this.skips.get(place) ?? [];
      const reason =
        skips.length >= actions.length ? skips[0].replace(/^.*? did nothing: /, "") : this.unusedPatch(action);
      if (reason === undefined) return atMs === plan.durationMs && FAILURES.includes(action.type) ? [late] : [];
      return [
        {
          code: "action-skipped",
          object,
          heading: "An action did nothing",
          detail: `${lineOf(span)}, because ${clauseOf(reason)}`,
          advice: "Move the action, or give it something to act on.",
          bearsOn: ({ untilMs }) => untilMs >= atMs,
        },
      ];
    });
  }

  /** Nothing can go wrong with a workload that is never created. */
  private lateWorkloads(): Unsimulated[] {
    const { plan, workloads } = this.world.cluster;
    // A workload that a late `apply` would create is told of as that action.
    const actionTimes = new Set(plan.actions.map(({ atMs }) => atMs));
    return [...workloads.values()].flatMap((workload): Unsimulated[] => {
      const { namespace, name, startMs = 0 } = workload.spec;
      if (startMs <= plan.durationMs || actionTimes.has(startMs)) return [];
      return [
        {
          code: "never-reached",
          object: { namespace, name },
          heading: "The run ends before a workload starts",
          detail: `${qualified(namespace, name)} starts at ${formatDuration(startMs)}, and the run lasts ${formatDuration(plan.durationMs)}`,
          advice: "Lengthen the run, or start it sooner.",
          bearsOn: ({ query, untilMs }) => untilMs >= plan.durationMs && isAboutAny(query, DYNAMIC),
        },
      ];
    });
  }

  private unusedPatch(action: Action): string | undefined {
    if (action.type !== "patchPool" || action.onlyForNewNodes === undefined) return undefined;
    const hasGrown = (this.lastNodeAddedMs.get(action.spec.name) ?? -Infinity) >= action.atMs;
    return hasGrown ? undefined : `a running node keeps its ${action.onlyForNewNodes}, and none was added later`;
  }

  private features(results: readonly WorkloadSummary[]): Unsimulated[] {
    const { plan, workloads } = this.world.cluster;
    if (plan.unmodelled.length === 0) return [];
    const byName = groupedBy([...workloads.values()], ({ spec }) => `${spec.namespace}/${spec.name}`);
    return plan.unmodelled.flatMap((feature): Unsimulated[] => {
      const { anywhere = [], own = [], when } = bearingOf(feature);
      const { kind, name } = workloadMadeOf(feature);
      const owner = byName
        .get(`${feature.namespace}/${name}`)
        ?.find(({ spec }) => ["", "ReplicaSet", spec.kind].includes(kind));
      // The workload was omitted, or it is a dumped pod that its controller stands for.
      if (own.length > 0 && owner === undefined) return [];
      const circumstances = {
        feature,
        plan,
        results: owner ? [results[owner.id]] : results,
        hadPodChurn: owner ? this.withPodChurn.has(owner) : this.withPodChurn.size > 0,
        hadStall: owner ? this.stalled.has(owner) : this.stalled.size > 0,
      };
      if (anywhere.length + own.length === 0 || when?.(circumstances) === false) return [];
      const bearsOn = ({ query, workloads: asked }: QueryUse): boolean =>
        isAboutAny(query, anywhere) || (isAboutAny(query, own) && (!asked || (!!owner && asked.has(owner))));
      return [{ ...featureFinding(feature), bearsOn }];
    });
  }

  private untiedMetrics(): Unsimulated[] {
    return this.world.cluster.plan.untiedMetrics.map((untied) => ({
      code: "untied-metric",
      object: untied,
      heading: "An autoscaler reads a metric that nothing gives",
      detail: `${qualified(untied.namespace, untied.name)} scales on "${untied.metric}"`,
      advice: lineToTie(untied),
      bearsOn: ({ query }) => isAboutAny(query, DYNAMIC),
    }));
  }

  /** A command that failed leaves an empty file, and with it a cluster in which everything fits. */
  private emptyInputs(): Unsimulated[] {
    const empty = this.world.cluster.plan.warnings.filter(({ code }) => code === "empty-input");
    return empty.map(({ message, span }) => ({
      code: "empty-input",
      object: { name: span?.file ?? "" },
      heading: "An import is empty",
      detail: message.replace(/\.$/, ""),
      advice: "See whether the command that wrote it failed.",
      bearsOn: ({ query }) => isAboutAny(query, DYNAMIC),
    }));
  }

  /** Without usage every pod stays at its request, where it is never killed. */
  private usage(): Unsimulated[] {
    const { plan, workloads } = this.world.cluster;
    if (plan.expectations.length === 0) return [];
    const given = resourcesWithUsage(plan);
    if ([...given].some((resource) => resource !== "cpu")) return [];
    const isSurvivalAssumed = given.size === 0 && !hasOtherThreats(plan);
    return Array.from(workloads.values(), (workload) => ({
      code: "assumed-usage",
      object: workload.spec,
      heading: "No memory usage is given, so nothing can run out of memory",
      detail: `${qualified(workload.spec.namespace, workload.spec.name)} stays at its request`,
      advice: "Give a usage line, or measured data.",
      bearsOn: ({ query, workloads: asked, hasCounted }) =>
        !hasCounted &&
        (asked?.has(workload) ?? true) &&
        (countsKills(query) || (query.name === "survives" && isSurvivalAssumed)),
    }));
  }
}

/** Other controllers' objects run as workloads of Kubernetes' own kinds. */
function workloadMadeOf({ kind, name }: UnmodelledFeature): { kind: string; name: string } {
  if (kind === "Prometheus" || kind === "Alertmanager")
    return { kind: "StatefulSet", name: `${kind.toLowerCase()}-${name}` };
  return { kind: kind === "Rollout" ? "Deployment" : kind, name };
}

function featureFinding({ feature, kind, namespace, name, file, message }: UnmodelledFeature): Finding {
  const where = name === "" ? file : `${kind} ${qualified(namespace, name)} in ${file}`.trim();
  return {
    code: "not-modelled",
    object: name === "" ? { name: kind } : { namespace, name },
    heading: "Something imported is left out",
    detail: `for ${where}, ${clauseOf(message)}`,
    advice: feature === "price" ? 'Give it: machines "prices.csv"' : "Declare in the scenario what it does.",
  };
}
