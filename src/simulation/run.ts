import { Admission } from "../cluster/admission/admission.js";
import { NodeControllers } from "../cluster/controllers/nodes/node-controllers.js";
import { VerticalAutoscalers } from "../cluster/controllers/vertical/vertical-autoscalers.js";
import { WorkloadControllers } from "../cluster/controllers/workloads/workload-controllers.js";
import { type Forecast, Kernel } from "../cluster/kernel/kernel.js";
import { Kubelets } from "../cluster/kubelet/kubelets.js";
import { Scheduler } from "../cluster/scheduler/scheduler.js";
import { AdmissionTransitions } from "../cluster/store/admission-transitions.js";
import { Cluster } from "../cluster/store/cluster.js";
import { KernelTransitions } from "../cluster/store/kernel-transitions.js";
import { KubeletTransitions } from "../cluster/store/kubelet-transitions.js";
import { NodeTransitions } from "../cluster/store/node-transitions.js";
import { PlacementIndex } from "../cluster/store/placement-index.js";
import { SchedulerTransitions } from "../cluster/store/scheduler-transitions.js";
import { TrafficTransitions } from "../cluster/store/traffic-transitions.js";
import { WorkloadTransitions } from "../cluster/store/workload-transitions.js";
import { CallGraph } from "../cluster/traffic/call-graph.js";
import { LoadBalancer } from "../cluster/traffic/load-balancer.js";
import { Serving } from "../cluster/traffic/serving.js";
import { type Diagnostic, fail } from "../diagnostics/diagnostic.js";
import { Report } from "../diagnostics/report.js";
import { Phase, Queue } from "../engine/queue.js";
import { ResourceIndex } from "../rules/amounts.js";
import type { EvictionOrderChoice } from "../rules/eviction/ranking.js";
import { instanceTypesOf } from "../rules/karpenter/node-template.js";
import { nodeConfig } from "../rules/node/config.js";
import { workloadKey } from "../scenario/objects/workload.js";
import type { Plan } from "../scenario/plan.js";
import { CascadeRecorder } from "./cascades/cascade-recorder.js";
import { Costs } from "./costs.js";
import { HourlyTraffic } from "./hours.js";
import { keptNodeOf } from "./kept-nodes.js";
import { PoolChangeCounter, upgradeSummaryOf } from "./node-changes.js";
import { SummaryCounters } from "./queries/summary-counters.js";
import { Recorder } from "./recorder.js";
import type { Listener } from "./rows.js";
import { Sampler } from "./sampler.js";
import type { Summary } from "./summary.js";
import { Verdicts } from "./verdict/verdicts.js";
import { VERSION } from "./version.js";
import { WorkloadCosts } from "./workload-costs.js";
import type { World } from "./world.js";

export interface RunOptions {
  readonly listener?: Listener;
  /** It wins over the scenario's. */
  readonly evictionOrder?: EvictionOrderChoice;
  /** The tick, if not given. */
  readonly sampleEveryMs?: number;
  /** Whether pod rows carry their memory peak. They do if not given. */
  readonly tracksPeaks?: boolean;
  /** `--assume-usage`: usage that nobody gave withholds no verdict. */
  readonly assumesUsage?: boolean;
  /** For the tests' stepper, which skips nothing. */
  readonly forecast?: Forecast;
}

/** Finds what would stop a run before it has cost anything. */
export function checkRunnable({ pools }: Plan): void {
  if (pools.length === 0) {
    const suggestion =
      'Add "node worker { count 3; capacity cpu=4, memory=16Gi }" to a scenario, or let "podfall init FILE…" write one.';
    fail("no-nodes", "There are no nodes to simulate on.", undefined, suggestion);
  }
  const report = new Report();
  for (const { template, members, karpenter } of pools)
    for (const node of [template, ...members]) {
      if (karpenter && node === template)
        report.attempt(() => instanceTypesOf(node, karpenter.machines, new ResourceIndex()));
      else report.attempt(() => nodeConfig(node));
    }
  report.throwIfErrors();
}

/** Builds the components, each with its own transitions, and queues what the plan says will happen. */
function wire(
  plan: Plan,
  { listener = {}, evictionOrder, forecast }: RunOptions,
): World & { readonly nodes: NodeControllers } {
  const queue = new Queue(0 - plan.warmupMs, plan.durationMs, plan.tickMs);
  const cluster = new Cluster(plan, queue);
  const calls = new CallGraph(cluster);
  const loads = new LoadBalancer(cluster, calls);
  const kernel = new Kernel(cluster, new KernelTransitions(cluster), loads, forecast);
  const serving = new Serving(cluster, new TrafficTransitions(cluster), calls, loads, kernel);
  const admission = new Admission(cluster, new AdmissionTransitions(cluster));
  const placement = new PlacementIndex(cluster);
  new Scheduler(cluster, new SchedulerTransitions(cluster), placement);
  const kubelets = new Kubelets({
    cluster,
    transitions: new KubeletTransitions(cluster),
    usage: kernel,
    responses: serving.responses,
    evictionOrder,
  });
  const workloadTransitions = new WorkloadTransitions(cluster);
  const vertical = {
    cluster,
    transitions: workloadTransitions,
    resizer: admission,
    metrics: kernel,
    budgets: placement.budgets,
  };
  const creator = new VerticalAutoscalers(vertical, admission);
  const workloads = new WorkloadControllers(cluster, workloadTransitions, creator, kernel, {
    offeredTo: (workload) => loads.loadOf(workload).attempts?.heldAt(queue.nowMs) ?? 0,
    backlogOf: (workload) => serving.sampleOf(workload)?.backlog ?? 0,
  });
  const nodes = new NodeControllers(cluster, new NodeTransitions(cluster), placement);
  for (const spec of plan.creations) {
    const workload = spec.kind === "PersistentVolumeClaim" ? undefined : cluster.workloads.get(workloadKey(spec));
    if (spec.kind === "PersistentVolumeClaim") queue.at(queue.nowMs, Phase.actions, () => admission.createClaim(spec));
    else if (workload) queue.at(spec.startMs ?? queue.nowMs, Phase.actions, () => workloads.create(workload));
  }
  for (const action of plan.actions) {
    queue.at(action.atMs, Phase.actions, () => {
      if (action.type === "hang") kubelets.hang(action);
      else if ("workload" in action) workloads.perform(action);
      else if (action.type === "patchNamespace") admission.patchNamespace(action.spec);
      else if (action.type === "patchBudget") workloadTransitions.replaceBudget(action.spec);
      else nodes.perform(action);
    });
  }
  return {
    cluster,
    kernel,
    kubelets,
    loads,
    serving,
    admission,
    placement,
    costs: new Costs(cluster, listener.cost),
    evictionOrder,
    skipsTicks: forecast === undefined,
    nodes,
  };
}

/** One run of one plan. It is synchronous and resumable, so that a host can let its streams drain between slices. */
export class Run {
  readonly cluster: Cluster;
  readonly placement: PlacementIndex;
  private readonly report = new Report();
  private readonly counters: SummaryCounters;
  readonly world: World;
  readonly verdicts: Verdicts;
  private readonly cascades: CascadeRecorder;
  private readonly recorder: Recorder;
  private readonly costs: Costs;
  private readonly workloadCosts: WorkloadCosts | undefined;
  private readonly poolChanges: PoolChangeCounter;
  private readonly nodes: NodeControllers;

  constructor(
    private readonly plan: Plan,
    options: RunOptions = {},
  ) {
    const world = wire(plan, options);
    const { listener = {}, sampleEveryMs = plan.tickMs, tracksPeaks = true } = options;
    this.world = world;
    this.cluster = world.cluster;
    this.placement = world.placement;
    this.costs = world.costs;
    this.nodes = world.nodes;
    this.poolChanges = new PoolChangeCounter(world.cluster);
    this.counters = new SummaryCounters(world);
    this.verdicts = new Verdicts(world, options.assumesUsage ?? false);
    this.cascades = new CascadeRecorder(world);
    this.recorder = new Recorder(world, listener, tracksPeaks);
    if (listener.node ?? listener.workload ?? listener.container) new Sampler(world, listener, sampleEveryMs);
    if (listener.hour) new HourlyTraffic(world, listener.hour);
    this.workloadCosts = listener.workloadCost && new WorkloadCosts(world.cluster, listener.workloadCost);
    this.cluster.signals.warning.on((warning) => this.report.add(warning));
    this.nodes.start();
  }

  get nowMs(): number {
    return this.cluster.queue.nowMs;
  }

  /** Those of the run itself; the plan has its own. */
  get warnings(): Diagnostic[] {
    return this.report.diagnostics;
  }

  advance(untilMs: number): void {
    this.cluster.queue.advance(Math.min(untilMs, this.plan.durationMs));
  }

  /** Runs to the end, and sends the rows that were waiting for it. Call it once. */
  finish(): Summary {
    const { plan } = this;
    this.advance(plan.durationMs);
    this.recorder.finish();
    this.costs.finish();
    this.workloadCosts?.finish(this.costs.total());
    const workloads = this.counters.workloads();
    const { expectations, ...judgement } = this.verdicts.conclude(workloads);
    return {
      formatVersion: 1,
      podfallVersion: VERSION,
      scenario: plan.title,
      case: plan.caseName ?? null,
      seed: plan.seed,
      params: Object.fromEntries([...plan.params].map(([name, { value }]) => [name, value])),
      durationSeconds: plan.durationMs / 1000,
      totals: this.counters.totals(),
      workloads,
      assumptions: plan.assumptions,
      expectations,
      keptNodes: this.nodes.kept.records().map(keptNodeOf),
      poolChanges: this.poolChanges.list(),
      upgrades: this.nodes.upgrades.map(upgradeSummaryOf),
      ...judgement,
      cascades: this.cascades.conclude(),
    };
  }
}

export function runPlan(plan: Plan, options: RunOptions = {}): Summary {
  return new Run(plan, options).finish();
}
