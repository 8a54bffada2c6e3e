import type { PodSpec } from "../../scenario/objects/pod.js";
import type { Container, Pod, PodRequest, Workload } from "./objects.js";

/** Admission's door, the only way to a new pod. It gives undefined for a refusal, which it has already recorded. */
export interface PodCreator {
  createPod(workload: Workload, request: PodRequest, template: PodSpec): Pod | undefined;
}

/** What metrics-server would report now. Both are 0 for a container that is not running. */
export interface MetricsView {
  workingSetBytes(container: Container): number;
  cpuUsedMillis(container: Container): number;
}
