import type { Admission } from "../cluster/admission/admission.js";
import type { Kernel } from "../cluster/kernel/kernel.js";
import type { Kubelets } from "../cluster/kubelet/kubelets.js";
import type { Cluster } from "../cluster/store/cluster.js";
import type { PlacementIndex } from "../cluster/store/placement-index.js";
import type { LoadView } from "../cluster/store/views.js";
import type { Serving } from "../cluster/traffic/serving.js";
import type { EvictionOrderChoice } from "../rules/eviction/ranking.js";
import type { Costs } from "./costs.js";

/** What observers may look at. None of them changes it. */
export interface World {
  readonly cluster: Cluster;
  readonly kernel: Kernel;
  readonly kubelets: Pick<Kubelets, "isReady">;
  readonly loads: LoadView;
  readonly serving: Serving;
  readonly admission: Admission;
  readonly placement: PlacementIndex;
  readonly costs: Costs;
  readonly evictionOrder?: EvictionOrderChoice;
  /** It is false under the tests' stepper, which visits every tick. */
  readonly skipsTicks: boolean;
}

/** Within the observation phase: windows open and close, then expectations are judged, then samples are taken. */
export const Observation = { windows: 0, expectations: 1, samples: 2 } as const;
