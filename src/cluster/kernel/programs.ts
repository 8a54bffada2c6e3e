import { type RandomKey, randomKey } from "../../engine/chance.js";
import { type Cgroup, containerCgroup, exclusiveCpus, podCgroup, podLimit } from "../../rules/kernel/cgroups.js";
import { pageFloor } from "../../rules/kernel/oom.js";
import { amountOf } from "../../rules/resources.js";
import type { Behaviour, Usage } from "../../scenario/behaviour.js";
import { type Curve, combineCurves, constantCurve, someCurve } from "../../scenario/curves/curve.js";
import { compile, hasDraws } from "../../scenario/formulas/compile.js";
import type { Formula } from "../../scenario/formulas/formula.js";
import { Series } from "../../scenario/formulas/series.js";
import type { ContainerSpec, EmptyDir } from "../../scenario/objects/pod.js";
import type { Plan } from "../../scenario/plan.js";
import { toUnits } from "../../units/quantity.js";
import type { Container, Node, Pod, Workload } from "../store/objects.js";
import type { LoadView } from "../store/views.js";
import type { SeriesKey, SeriesSet } from "./ledgers.js";

/** One curve, compiled once for all replicas unless each draws its own numbers. */
type Source = (key: RandomKey | undefined) => Formula;

/** What one container of one template does on one kind of node. */
export interface Program {
  readonly cgroup: Cgroup;
  readonly podCgroup: Cgroup;
  readonly exclusiveMillis: number;
  /** The most CPU that it can use: its quota, its threads or its own cores. */
  readonly cpuCapMillis: number;
  readonly sources: readonly { readonly name: SeriesKey; readonly source: Source }[];
  readonly isRandom: boolean;
  readonly followsLoad: boolean;
}

const isOwnChance = (part: Curve): boolean => part.type === "draw" || (part.type === "noise" && part.key === undefined);
const isShare = (part: Curve): boolean => part.type === "perReplica";

function defaultCpu({ requests }: ContainerSpec, { workMs, burst, threads }: Behaviour): Curve {
  if (workMs !== undefined) return constantCurve(threads ?? 1);
  return constantCurve(burst ? 0 : amountOf(requests, "cpu") / 2000);
}

/** Fills in what the scenario does not say. A burst counts at its average. */
function curvesOf(spec: ContainerSpec, given: Usage, cgroup: Cgroup, node: Node): Partial<Record<SeriesKey, Curve>> {
  const { burst, processes } = spec.behaviour;
  const memory = given.memory ?? constantCurve(Math.min(amountOf(spec.requests, "memory"), cgroup.memoryMaxBytes));
  const steady = given.cpu ?? defaultCpu(spec, spec.behaviour);
  const unused = combineCurves("-", constantCurve(cgroup.memoryMinBytes), memory);
  return {
    ...given,
    memory,
    cpu: burst ? combineCurves("+", steady, constantCurve(burst.workMs / burst.everyMs)) : steady,
    shield: given.cache && cgroup.memoryMinBytes > 0 ? combineCurves("min", given.cache, unused) : undefined,
    pids: given.pids ?? (node.config.capacity.has("pids") ? constantCurve(processes) : undefined),
  };
}

/** Turns a container's curves into series. Usage follows the workload's current spec, so a patch reaches running pods. */
export class Programs {
  private readonly known = new Map<Workload, Map<ContainerSpec, Map<Node["config"], Program>>>();

  constructor(
    private readonly plan: Plan,
    private readonly loads: LoadView,
  ) {}

  /** After its usage or its traffic has changed. */
  forget(workload: Workload): void {
    this.known.delete(workload);
  }

  of({ pod, spec }: Container, node: Node): Program {
    const known = this.known.get(pod.workload)?.get(spec)?.get(node.config);
    if (known !== undefined) return known;
    const program = this.build(pod, spec, node);
    const ofWorkload = this.known.get(pod.workload) ?? new Map<ContainerSpec, Map<Node["config"], Program>>();
    this.known.set(pod.workload, ofWorkload.set(spec, (ofWorkload.get(spec) ?? new Map()).set(node.config, program)));
    return program;
  }

  start(program: Program, { pod, spec }: Container, originMs: number): SeriesSet & Record<"memory" | "cpu", Series> {
    const key = program.isRandom ? this.keyOf(pod, spec.name) : undefined;
    const set: SeriesSet = {};
    for (const { name, source } of program.sources)
      set[name] = new Series(source(key), originMs, this.plan.tickMs, key);
    return set as SeriesSet & Record<"memory" | "cpu", Series>;
  }

  /** A volume in memory cannot outgrow its size, the pod's limit or the node. */
  startVolume(pod: Pod, volume: EmptyDir, node: Node, originMs: number): Series | undefined {
    const { usage } = pod.workload.spec.template.emptyDirs.find(({ name }) => name === volume.name) ?? volume;
    if (usage === undefined) return undefined;
    const sizes = [
      volume.sizeLimit && toUnits(volume.sizeLimit),
      pageFloor(podLimit(pod.admitted, "memory")),
      amountOf(node.config.allocatable, "memory"),
    ];
    const curve = volume.inMemory
      ? combineCurves("min", usage, constantCurve(Math.min(...sizes.map((size) => size || Infinity))))
      : usage;
    const key = this.keyOf(pod, `emptyDir ${volume.name}`);
    const { tickMs } = this.plan;
    const meanings = {
      tickMs,
      key,
      traffic: this.loads.loadOf(pod.workload).offered,
      limit: volume.sizeLimit && toUnits(volume.sizeLimit),
    };
    return new Series(compile(curve, meanings), originMs, tickMs, key);
  }

  startSystem(node: Node): SeriesSet {
    const { tickMs, warmupMs } = this.plan;
    const entries = Object.entries(node.spec.system).map(([name, curve]) => [
      name,
      new Series(compile(curve, { tickMs }), -warmupMs - tickMs, tickMs),
    ]);
    return Object.fromEntries(entries);
  }

  private keyOf(pod: Pod, part: string): RandomKey {
    return randomKey(this.plan.seed, `${pod.namespace}/${pod.name}/${part}`, "usage");
  }

  private build({ admitted, workload }: Pod, spec: ContainerSpec, node: Node): Program {
    const { measured, usage } = (workload.spec.template.containers.find(({ name }) => name === spec.name) ?? spec)
      .behaviour;
    const cgroup = containerCgroup(admitted, spec, node.config);
    const curves = Object.entries(curvesOf(spec, { ...measured, ...usage }, cgroup, node)).filter(
      ([, curve]) => curve !== undefined,
    );
    const { offered } = this.loads.loadOf(workload);
    const sources = curves.map(([name, curve]): Program["sources"][number] => {
      const resource = name === "cache" || name === "shield" ? "memory" : name;
      const unit = resource === "cpu" ? 1000 : 1;
      const [request, limit] = [spec.requests, spec.limits].map((amounts) => amountOf(amounts, resource) / unit);
      const meanings = { tickMs: this.plan.tickMs, traffic: offered, request, limit };
      const common = hasDraws(curve) ? undefined : compile(curve, meanings);
      return { name: name as SeriesKey, source: (key) => common ?? compile(curve, { ...meanings, key }) };
    });
    const exclusiveMillis = exclusiveCpus(admitted, spec, node.config) * 1000;
    const cpuCapMillis = Math.min(
      cgroup.cpuQuotaMillis,
      (spec.behaviour.threads ?? Infinity) * 1000,
      exclusiveMillis || Infinity,
    );
    const isRandom = curves.some(([, curve]) => someCurve(curve, isOwnChance));
    return {
      cgroup,
      podCgroup: podCgroup(admitted, node.config),
      exclusiveMillis,
      cpuCapMillis,
      sources,
      isRandom,
      followsLoad: curves.some(([, curve]) => someCurve(curve, isShare)),
    };
  }
}
