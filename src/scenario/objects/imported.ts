import type { Span } from "../../diagnostics/diagnostic.js";
import type { AutoscalerSpec } from "./autoscaler.js";
import type { PriorityPattern } from "./cluster-autoscaler.js";
import type { Labels } from "./labels.js";
import type { KubeletSettings, NodeClassSpec, NodeSpec, PoolSpec } from "./node.js";
import type { BudgetSpec, ClaimSpec, LimitRangeSpec, PriorityClassSpec, QuotaSpec, ServiceSpec } from "./policy.js";
import type { UnmodelledFeature } from "./unmodelled.js";
import type { VerticalAutoscalerSpec } from "./vertical-autoscaler.js";
import type { WorkloadKind, WorkloadSpec } from "./workload.js";

/** It has one of the two kinds of autoscaler. */
export interface ImportedAutoscaler {
  readonly namespace: string;
  readonly name: string;
  readonly span: Span;
  readonly target: { readonly kind: WorkloadKind; readonly name: string };
  readonly autoscaler?: AutoscalerSpec;
  readonly verticalAutoscaler?: VerticalAutoscalerSpec;
}

/** An object read from a manifest: the same specs that the language's declarations build. */
export type ImportedObject =
  | { readonly type: "workload"; readonly spec: WorkloadSpec; readonly hasReplicas?: boolean }
  | { readonly type: "claim"; readonly spec: ClaimSpec }
  | { readonly type: "node"; readonly spec: NodeSpec }
  | { readonly type: "nodePool"; readonly spec: PoolSpec }
  | { readonly type: "nodeClass"; readonly spec: NodeClassSpec }
  /** The key is `namespace/name`, with no namespace for a ClusterAnalysisTemplate. */
  | { readonly type: "analysisTemplate"; readonly spec: { readonly key: string; readonly lengthMs: number } }
  | { readonly type: "kubelet"; readonly spec: KubeletSettings }
  | { readonly type: "poolPriorities"; readonly spec: readonly PriorityPattern[] }
  | { readonly type: "namespace"; readonly spec: { readonly name: string; readonly labels: Labels } }
  | { readonly type: "limitRange"; readonly spec: LimitRangeSpec }
  | { readonly type: "quota"; readonly spec: QuotaSpec }
  | { readonly type: "priorityClass"; readonly spec: PriorityClassSpec }
  | { readonly type: "budget"; readonly spec: BudgetSpec }
  | { readonly type: "autoscaler"; readonly spec: ImportedAutoscaler }
  | { readonly type: "unmodelled"; readonly spec: UnmodelledFeature }
  | { readonly type: "service"; readonly spec: ServiceSpec };
