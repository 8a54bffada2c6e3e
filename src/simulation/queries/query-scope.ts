import type { ClusterEvent } from "../../cluster/store/events.js";
import type { Container, Node, Pod, Workload } from "../../cluster/store/objects.js";
import type { ServiceRecord } from "../../cluster/traffic/serving.js";
import type { Query } from "../../scenario/expectations/expectation.js";
import type { Cause, Diagnosis } from "../verdict/diagnosis.js";
import type { World } from "../world.js";

/** What a query finds. Undefined means that there is nothing to ask, such as a pod that was never created. */
export type QueryValue = number | string | boolean | readonly Victim[] | undefined;
export type QueryReader = () => QueryValue;
/** Sets up whatever a query must follow during the run. */
export type ReaderFactory = (asked: QueryScope) => QueryReader;

export interface Victim {
  readonly workload: Workload;
  readonly pod: string;
}

/** One query in one run, and the objects that it is about. */
export class QueryScope {
  /** The subject's workloads, or every workload for a query without a subject. */
  readonly workloads: readonly Workload[];
  /** For a query that counts events: how many it has counted, and the cause of the first. */
  eventCount = 0;
  firstCause: Cause | undefined;
  /** For a query of the worst window: when that window begins. Undefined if nothing was lost. */
  worstFromMs: number | undefined;
  private readonly members: ReadonlySet<Workload>;
  private namedPod: Pod | undefined;

  constructor(
    readonly query: Query,
    readonly world: World,
    readonly diagnosis: Diagnosis,
  ) {
    const { workloads, signals } = world.cluster;
    const { subject } = query;
    this.workloads = subject ? subject.workloads.flatMap((key) => workloads.get(key) ?? []) : [...workloads.values()];
    this.members = new Set(subject ? this.workloads : []);
    if (subject?.pod === undefined) return;
    signals.podCreated.on((pod) => {
      if (this.isAboutPod(pod)) this.namedPod = pod;
    });
  }

  isAboutPod({ workload, name }: Pick<Pod, "workload" | "name">): boolean {
    const { subject } = this.query;
    return subject === undefined || (this.members.has(workload) && (subject.pod ?? name) === name);
  }

  isAboutEvent({ workload, pod, refused }: ClusterEvent): boolean {
    const { subject } = this.query;
    if (subject?.claim)
      return (
        workload === undefined && refused?.name === subject.claim.name && refused.namespace === subject.claim.namespace
      );
    return (
      subject === undefined ||
      (workload !== undefined && this.isAboutPod({ workload, name: pod?.name ?? refused?.name ?? "" }))
    );
  }

  isAboutNode({ name, pool }: Node): boolean {
    return this.query.node === undefined || name === this.query.node || pool.name === this.query.node;
  }

  isInWindow(timeMs: number): boolean {
    return timeMs >= this.query.fromMs && timeMs <= this.query.toMs;
  }

  /** A pod that dies in the warm-up is as dead afterwards, so the default window reaches back for it. */
  countsSetbackAt(timeMs: number): boolean {
    return this.isInWindow(timeMs) || (timeMs < 0 && this.query.countsWarmup);
  }

  /** The pod that the query names, or else the workload's newest. */
  get pod(): Pod | undefined {
    return this.query.subject?.pod === undefined ? this.workloads[0]?.newestPod : this.namedPod;
  }

  /** What the first of its workloads serves. */
  get service(): ServiceRecord {
    return this.world.serving.recordOf(this.workloads[0]);
  }

  get livePods(): Pod[] {
    return this.workloads.flatMap(({ pods }) => [...pods].filter((pod) => this.isAboutPod(pod)));
  }

  /** The container that the query names, or else the pod's first regular one. */
  get container(): Container | undefined {
    const { container } = this.query;
    return this.pod?.containers.find(({ spec }) =>
      container === undefined ? spec.role === "app" : spec.name === container,
    );
  }

  get nodes(): Node[] {
    const { nodes, pools } = this.world.cluster;
    const { node } = this.query;
    if (node === undefined) return [...nodes.values()];
    const one = nodes.get(node);
    return one ? [one] : [...(pools.get(node)?.nodes ?? [])];
  }
}
