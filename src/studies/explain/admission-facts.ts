import type { AdmittedPod } from "../../rules/admitted-pod.js";
import type { QosClass } from "../../rules/qos.js";
import type { ContainerSpec, PodSpec } from "../../scenario/objects/pod.js";
import { formatQuantity } from "../../units/quantity.js";

export interface AdmittedAmount {
  readonly container: string;
  readonly side: "request" | "limit";
  readonly resource: string;
  readonly quantity: string;
  readonly source: "declared" | "limit" | "LimitRange";
}

export interface AdmissionFacts {
  readonly qos: QosClass;
  readonly priority: number;
  readonly priorityClass: string | null;
  readonly amounts: readonly AdmittedAmount[];
}

function amountsOf(admitted: ContainerSpec, declared: ContainerSpec | undefined): AdmittedAmount[] {
  return (["request", "limit"] as const).flatMap((side) =>
    [...admitted[`${side}s`]].map(([resource, quantity]): AdmittedAmount => {
      const fallback = declared?.limits.has(resource) ? "limit" : "LimitRange";
      const source = declared?.[`${side}s`].has(resource) ? "declared" : fallback;
      return { container: admitted.name, side, resource, quantity: formatQuantity(quantity), source };
    }),
  );
}

/** What admission made of a template, and where each amount came from. */
export function admissionFacts(template: PodSpec, { spec, qos, priority }: AdmittedPod): AdmissionFacts {
  const amounts = spec.containers.flatMap((container) =>
    amountsOf(
      container,
      template.containers.find(({ name }) => name === container.name),
    ),
  );
  return { qos, priority, priorityClass: spec.priorityClassName ?? null, amounts };
}
