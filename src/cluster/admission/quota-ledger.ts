import { exceededQuota, undeclaredResources, unusedQuota, usedAfter } from "../../rules/admission/quota.js";
import { type Charge, isCovered } from "../../rules/admission/quota-usage.js";
import type { Refusal } from "../../rules/admission/refusal.js";
import type { Resources } from "../../scenario/objects/pod.js";
import type { QuotaSpec } from "../../scenario/objects/policy.js";

export interface QuotaStatus {
  readonly quota: QuotaSpec;
  used: Resources;
}

/** What the pods and claims of one namespace hold of its quotas. */
export class QuotaLedger {
  statuses: readonly Readonly<QuotaStatus>[] = [];
  /** Replicas share a charge, so this stays small. It lets a quota that comes later be counted afresh. */
  private readonly held = new Map<Charge, number>();

  setQuotas(quotas: readonly QuotaSpec[]): void {
    this.statuses = quotas.map((quota) => ({ quota, used: unusedQuota(quota) }));
    for (const [charge, count] of this.held) for (let done = 0; done < count; done++) this.post(charge, "charge");
  }

  /** Every quota's demand for declarations comes before any quota's arithmetic. */
  refusalOf(charge: Charge): Refusal | undefined {
    if (this.statuses.length === 0) return undefined;
    const covering = this.statuses.filter(({ quota }) => isCovered(quota, charge));
    return (
      covering.map(({ quota }) => charge.pod && undeclaredResources(quota, charge.pod.spec)).find(Boolean) ??
      covering.map(({ quota, used }) => exceededQuota(quota, used, charge.usage)).find(Boolean)
    );
  }

  charge(charge: Charge): void {
    this.held.set(charge, (this.held.get(charge) ?? 0) + 1);
    this.post(charge, "charge");
  }

  release(charge: Charge): void {
    const left = (this.held.get(charge) ?? 0) - 1;
    if (left > 0) this.held.set(charge, left);
    else this.held.delete(charge);
    this.post(charge, "release");
  }

  private post(charge: Charge, change: "charge" | "release"): void {
    for (const status of this.statuses as QuotaStatus[]) {
      if (isCovered(status.quota, charge)) status.used = usedAfter(status.used, charge.usage, change);
    }
  }
}
