import type { AdmittedPod } from "../../../rules/admitted-pod.js";
import { isMeasured, type Metric, requestOf } from "../../../rules/autoscaling/metrics.js";
import { groupOf } from "../../../rules/autoscaling/pod-groups.js";
import { Tally } from "../../../rules/autoscaling/proposal.js";
import { type Container, isBeingDeleted, type Pod } from "../../store/objects.js";
import type { MetricsView } from "../../store/views.js";

/** Keeps a sum such as 0.1 + 0.2 cores from being rounded up to 301m. */
const ROUNDING_SLACK_MILLIS = 1e-6;

/** Sums one metric over a workload's pods, allocating nothing. */
export class MetricReader {
  readonly tally: Tally;
  private readonly requests = new WeakMap<AdmittedPod, number>();
  /** Neighbours nearly always share a template. */
  private lastAdmitted: AdmittedPod | undefined;
  private lastRequest = 0;

  constructor(
    private readonly metric: Metric,
    private readonly view: MetricsView,
  ) {
    this.tally = new Tally(metric);
  }

  read(pods: ReadonlySet<Pod>, nowMs: number): void {
    this.tally.clear();
    for (const pod of pods) if (!isBeingDeleted(pod)) this.add(pod, nowMs);
  }

  private add(pod: Pod, nowMs: number): void {
    const { containers } = pod;
    let usage = 0;
    let hasSample = false;
    for (let index = 0; index < containers.length; index++) {
      const container = containers[index];
      if (container.state !== "Running" || !isMeasured(container.spec, this.metric)) continue;
      hasSample = true;
      usage += this.usageOf(container);
    }
    if (pod.admitted !== this.lastAdmitted) this.lookUpRequest(pod.admitted);
    this.tally.add(groupOf(pod, hasSample, this.metric, nowMs), usage, this.lastRequest);
  }

  private usageOf(container: Container): number {
    if (this.metric.resource === "memory") return this.view.workingSetBytes(container) * 1000;
    return Math.ceil(this.view.cpuUsedMillis(container) - ROUNDING_SLACK_MILLIS);
  }

  private lookUpRequest(admitted: AdmittedPod): void {
    this.lastAdmitted = admitted;
    this.lastRequest = this.requests.get(admitted) ?? requestOf(admitted.spec, this.metric);
    this.requests.set(admitted, this.lastRequest);
  }
}
