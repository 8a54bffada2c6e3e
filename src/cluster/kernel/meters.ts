import { Phase, type Queue } from "../../engine/queue.js";
import { Signal } from "../../engine/signal.js";
import { Timer } from "../../engine/timer.js";
import { CFS_PERIOD_MS } from "../../rules/kernel/cgroups.js";
import { type BurstOutcome, runBurst } from "../../rules/kernel/cpu.js";
import type { Cluster } from "../store/cluster.js";
import type { Container, Workload } from "../store/objects.js";
import type { Books } from "./books.js";
import type { Cpu } from "./cpu.js";
import type { ContainerLedger, NodeLedger } from "./ledgers.js";

/** CFS periods that a container has just been through, and the length of the burst that caused them, if one did. */
export interface CpuReading extends BurstOutcome {
  readonly container: Container;
}

interface Meter {
  readonly ledger: ContainerLedger;
  readonly look: Timer;
  readonly finish: Timer;
  /** Of its `work`, as of `rateSinceMs`. */
  workLeftMs: number;
  rateMillis: number;
  rateSinceMs: number;
  isActive: boolean;
  isThrottled: boolean;
  readMs: number;
  /** When the bursts so far will have been worked off. */
  busyUntilMs: number;
}

/** Follows CPU time over time, for the few containers where it matters: those with `work`, and those asked about. */
export class Meters {
  readonly workDone = new Signal<Container>();
  readonly readings = new Signal<CpuReading>();
  private readonly watched = new Set<Workload>();
  private readonly byNode = new Map<NodeLedger, Map<Container, Meter>>();
  private readonly queue: Queue;

  constructor(
    cluster: Cluster,
    private readonly books: Books,
    private readonly cpu: Cpu,
  ) {
    this.queue = cluster.queue;
    cluster.signals.containerStarted.on((container) => this.start(container));
    cluster.signals.containerStopped.on((container) => this.stop(container));
    books.closed.on((node) => this.byNode.delete(node));
    books.changed.on((node) => {
      for (const meter of this.byNode.get(node)?.values() ?? []) meter.look.soon();
    });
  }

  /** Call it before the run begins. */
  watch(workload: Workload): void {
    this.watched.add(workload);
  }

  /** Sends the readings up to now. */
  flush(workload: Workload): void {
    for (const { node, pod } of this.books.workloads.get(workload)?.pods ?? []) {
      for (const meter of pod.containers.map((container) => this.byNode.get(node)?.get(container)))
        if (meter) this.read(meter);
    }
  }

  /** The share of its active periods that are throttled, as things stand. */
  throttledRatio(ledger: ContainerLedger): number {
    if (this.isAtQuota(ledger)) return 1;
    const { burst } = ledger.container.spec.behaviour;
    if (burst === undefined || ledger.series === undefined) return 0;
    const { activePeriods, throttledPeriods } = this.nextBurst(ledger, burst);
    return throttledPeriods / (this.steadyMillis(ledger) > 0 ? burst.everyMs / CFS_PERIOD_MS : activePeriods);
  }

  private start(container: Container): void {
    const { workMs = Infinity, burst } = container.spec.behaviour;
    const isWatched = this.watched.has(container.pod.workload);
    const ledger = workMs < Infinity || isWatched ? this.books.containers.get(container) : undefined;
    if (ledger === undefined) return;
    const { queue } = this;
    const meter: Meter = {
      ledger,
      look: new Timer(queue, Phase.kubelet, () => this.look(meter), Number.MAX_SAFE_INTEGER),
      finish: new Timer(queue, Phase.containers, () => this.workDone.emit(container), container.pod.id + 1),
      ...{ workLeftMs: workMs, rateMillis: 0, rateSinceMs: queue.nowMs },
      ...{ isActive: false, isThrottled: false, readMs: queue.nowMs, busyUntilMs: queue.nowMs },
    };
    this.byNode.set(ledger.pod.node, (this.byNode.get(ledger.pod.node) ?? new Map()).set(container, meter));
    meter.look.soon();
    if (workMs === 0) meter.finish.soon();
    if (isWatched && burst !== undefined) queue.after(0, Phase.kubelet, () => this.burst(meter, burst));
  }

  private stop(container: Container): void {
    const node = this.books.containers.get(container)?.pod.node;
    const meters = node && this.byNode.get(node);
    const meter = meters?.get(container);
    if (meter === undefined) return;
    this.read(meter);
    meter.look.cancel();
    meter.finish.cancel();
    meters?.delete(container);
  }

  /** Work is reckoned anew only when its rate changes, so that how often it is looked at changes nothing. */
  private look(meter: Meter): void {
    const { ledger } = meter;
    const { nowMs } = this.queue;
    const rateMillis = this.cpu.grantedMillis(ledger);
    if (rateMillis !== meter.rateMillis && meter.workLeftMs < Infinity) {
      meter.workLeftMs -= (meter.rateMillis * (nowMs - meter.rateSinceMs)) / 1000;
      [meter.rateMillis, meter.rateSinceMs] = [rateMillis, nowMs];
      meter.finish.set(rateMillis > 0 ? nowMs + Math.ceil((meter.workLeftMs * 1000) / rateMillis - 1e-6) : Infinity);
    }
    const isThrottled = this.isAtQuota(ledger);
    const isActive = isThrottled || this.steadyMillis(ledger) > 0;
    if (isActive !== meter.isActive || isThrottled !== meter.isThrottled) this.read(meter);
    [meter.isActive, meter.isThrottled] = [isActive, isThrottled];
    meter.look.set(this.cpu.holdsUntil(ledger.pod));
  }

  private read(meter: Meter): void {
    const activePeriods = meter.isActive ? (this.queue.nowMs - meter.readMs) / CFS_PERIOD_MS : 0;
    meter.readMs = this.queue.nowMs;
    if (activePeriods === 0) return;
    this.readings.emit({
      container: meter.ledger.container,
      activePeriods,
      throttledPeriods: meter.isThrottled ? activePeriods : 0,
      durationMs: 0,
    });
  }

  private burst(meter: Meter, burst: { readonly workMs: number; readonly everyMs: number }): void {
    const { ledger, isActive, isThrottled } = meter;
    const { container } = ledger;
    if (this.byNode.get(ledger.pod.node)?.get(container) !== meter) return;
    const { nowMs } = this.queue;
    const { durationMs, activePeriods, throttledPeriods } = this.nextBurst(ledger, burst);
    meter.busyUntilMs = Math.max(meter.busyUntilMs, nowMs) + durationMs;
    const counted = {
      activePeriods: isActive ? 0 : activePeriods,
      throttledPeriods: isThrottled ? 0 : throttledPeriods,
    };
    this.readings.emit({ container, ...counted, durationMs: meter.busyUntilMs - nowMs });
    this.queue.after(burst.everyMs, Phase.kubelet, () => this.burst(meter, burst));
  }

  /** A burst has the quota that steady use leaves. When bursts queue, each waits for whole periods of it. */
  private nextBurst(
    ledger: ContainerLedger,
    { workMs, everyMs }: { readonly workMs: number; readonly everyMs: number },
  ): BurstOutcome {
    const speedMillis = Math.max(
      1,
      this.cpu.speedMillis(ledger, (ledger.container.spec.behaviour.threads ?? 1) * 1000),
    );
    const quotaMillis = Math.max(1, ledger.program.cgroup.cpuQuotaMillis - this.steadyMillis(ledger));
    const outcome = runBurst(workMs, speedMillis, quotaMillis);
    const sustainedMs = (workMs * 1000) / Math.min(speedMillis, quotaMillis);
    if (sustainedMs <= everyMs) return outcome;
    const periods = everyMs / CFS_PERIOD_MS;
    return {
      durationMs: sustainedMs,
      activePeriods: periods,
      throttledPeriods: quotaMillis < speedMillis ? periods : 0,
    };
  }

  private steadyMillis(ledger: ContainerLedger): number {
    const { burst } = ledger.container.spec.behaviour;
    return Math.max(0, this.cpu.demandMillis(ledger) - (burst ? Math.ceil((burst.workMs * 1000) / burst.everyMs) : 0));
  }

  private isAtQuota(ledger: ContainerLedger): boolean {
    const quotaMillis = ledger.program.cgroup.cpuQuotaMillis;
    const wantedMillis = Math.min(
      this.cpu.demandMillis(ledger),
      (ledger.container.spec.behaviour.threads ?? Infinity) * 1000,
    );
    return wantedMillis > quotaMillis && this.cpu.grantedMillis(ledger) >= quotaMillis;
  }
}
