import type { Span } from "../../diagnostics/diagnostic.js";
import type { ImportedObject } from "../../scenario/objects/imported.js";
import type { Toleration } from "../../scenario/objects/placement.js";
import type { Labels, Resources } from "../../scenario/objects/pod.js";
import type { WorkloadSpec } from "../../scenario/objects/workload.js";
import type { Field } from "./field.js";

export interface Identity {
  readonly namespace: string;
  readonly name: string;
  readonly span: Span;
}

export interface Owner {
  readonly kind: string;
  readonly name: string;
}

/** A workload as one document gives it, before the other documents have had their say. */
export interface FoundWorkload {
  readonly type: "found";
  /** As written: a ReplicaSet's spec is a Deployment's. */
  readonly kind: string;
  readonly spec: WorkloadSpec;
  readonly owner?: Owner;
  readonly runtimeClass?: string;
  readonly hasReplicas?: boolean;
  readonly hasClaimTemplates?: boolean;
}

export interface RuntimeClass {
  readonly type: "runtimeClass";
  readonly name: string;
  readonly overhead: Resources;
  readonly nodeSelector: Labels;
  readonly tolerations: readonly Toleration[];
}

export type Found = ImportedObject | FoundWorkload | RuntimeClass;

/** Gives nothing for an object that plays no part, such as a finished pod. */
export type KindReader = (object: Field, identity: Identity) => Found | undefined;
