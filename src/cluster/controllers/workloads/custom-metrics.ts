import { invariant } from "../../../engine/invariant.js";
import { Schedule } from "../../../rules/workloads/cron.js";
import { operate } from "../../../scenario/formulas/combination.js";
import { Series } from "../../../scenario/formulas/series.js";
import { type CustomMetric, tieNamesOf } from "../../../scenario/objects/autoscaler.js";
import type { MetricValue, WorkloadFigure } from "../../../scenario/objects/metric.js";
import { SECOND_MS } from "../../../units/duration.js";
import type { Cluster } from "../../store/cluster.js";
import type { Workload } from "../../store/objects.js";
import type { TrafficView } from "../../store/views.js";

/** Gives a metric's value now, or NaN if it has none. */
export type ReadMetric = () => number;

/** The requests that have found no ready replica, as of the last reading. */
interface Unreceived {
  readonly requests: number;
  readonly perSecond: number;
  readonly readMs: number;
}

/** Stands for the metrics APIs and KEDA's scalers: it reads what the scenario's `metric` statements say. */
export class CustomMetrics {
  private readonly readers = new Map<MetricValue, ReadMetric>();
  private readonly unreceived = new Map<Workload, Unreceived>();

  constructor(
    private readonly cluster: Cluster,
    private readonly traffic: TrafficView,
  ) {}

  readerOf(metric: CustomMetric, { spec }: Workload): ReadMetric {
    if (metric.cron) return this.cronReader(metric.cron);
    const [value] = tieNamesOf(metric, spec).flatMap((name) => this.cluster.plan.metrics.get(name) ?? []);
    if (value === undefined) return () => Number.NaN;
    const reader = this.readers.get(value) ?? this.compile(value);
    this.readers.set(value, reader);
    return reader;
  }

  private compile(value: MetricValue): ReadMetric {
    const { compiler, plan, queue, workloads } = this.cluster;
    if (value.type === "combine") {
      const [left, right] = [this.compile(value.left), this.compile(value.right)];
      return () => (value.operator === "/" ? left() / right() : operate(value.operator, left(), right()));
    }
    if (value.type === "curve") {
      const formula = compiler.compile(value.curve);
      const series = new Series({ formula, originMs: -plan.warmupMs - plan.tickMs, tickMs: plan.tickMs });
      return () => series.valueAt(queue.nowMs);
    }
    const summed = value.workloads.map((key) => {
      const workload = workloads.get(key);
      invariant(workload, "a metric reads workloads of the plan");
      return workload;
    });
    return () => summed.reduce((sum, workload) => sum + this.figureOf(value.figure, workload), 0);
  }

  private figureOf(figure: WorkloadFigure, workload: Workload): number {
    if (figure === "traffic") return this.traffic.offeredTo(workload);
    if (figure === "backlog") return this.traffic.backlogOf(workload) + this.countUnreceived(workload);
    return figure === "ready" ? workload.readyCount : workload.desired;
  }

  /** A broker would hold these requests, and without them a backlog could never bring a workload back from zero. */
  private countUnreceived(workload: Workload): number {
    const { nowMs } = this.cluster.queue;
    const last = this.unreceived.get(workload);
    if (workload.readyCount > 0) {
      this.unreceived.delete(workload);
      return 0;
    }
    const requests = last ? last.requests + (last.perSecond * (nowMs - last.readMs)) / SECOND_MS : 0;
    this.unreceived.set(workload, { requests, perSecond: this.traffic.offeredTo(workload), readMs: nowMs });
    return requests;
  }

  /** The window is open if it will next close before it next opens. */
  private cronReader({ start, end, timeZone, replicas }: NonNullable<CustomMetric["cron"]>): ReadMetric {
    const { plan, queue } = this.cluster;
    const schedules = [start, end].map(
      (schedule) => new Schedule({ schedule, timeZone, concurrencyPolicy: "Allow" }, plan),
    );
    let known = { value: 0, untilMs: -Infinity };
    return () => {
      if (queue.nowMs >= known.untilMs) {
        const [startMs, endMs] = schedules.map((schedule) => schedule.nextMs(queue.nowMs));
        known = { value: endMs <= startMs ? replicas : 0, untilMs: Math.min(startMs, endMs) };
      }
      return known.value;
    };
  }
}
