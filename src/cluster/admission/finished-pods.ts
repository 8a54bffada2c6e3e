import type { Charge } from "../../rules/admission/quota-usage.js";
import type { WorkloadKind } from "../../scenario/objects/workload.js";
import type { Pod, Workload } from "../store/objects.js";
import type { QuotaLedger } from "./quota-ledger.js";

interface Remains {
  readonly ledger: QuotaLedger;
  readonly succeeded: Charge[];
  readonly failed: Charge[];
}

/** StatefulSets and DaemonSets delete a finished pod at once; a CronJob keeps its default history. */
function mostKept(kind: WorkloadKind, hasSucceeded: boolean): number {
  if (kind === "StatefulSet" || kind === "DaemonSet") return 0;
  if (kind === "CronJob") return hasSucceeded ? 3 : 1;
  return Infinity;
}

/** Pods that have finished but still exist, and so still count towards `count/pods`. */
export class FinishedPods {
  private readonly byWorkload = new Map<Workload, Remains>();

  keep({ workload, phase }: Pod, charge: Charge, ledger: QuotaLedger): void {
    if (!workload.exists) return;
    const remains = this.byWorkload.get(workload) ?? { ledger, succeeded: [], failed: [] };
    this.byWorkload.set(workload, remains);
    const kept = phase === "Succeeded" ? remains.succeeded : remains.failed;
    kept.push(charge);
    ledger.charge(charge);
    const excess = kept.length - mostKept(workload.spec.kind, phase === "Succeeded");
    for (const oldest of kept.splice(0, excess)) ledger.release(oldest);
  }

  /** They go when their workload is deleted. */
  collect(workload: Workload): void {
    const remains = this.byWorkload.get(workload);
    if (remains === undefined) return;
    for (const charge of [...remains.succeeded, ...remains.failed]) remains.ledger.release(charge);
    this.byWorkload.delete(workload);
  }
}
