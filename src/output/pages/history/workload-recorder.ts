import { workloadKey } from "../../../scenario/objects/workload.js";
import type { WorkloadSample } from "../../../simulation/rows.js";
import type { WorkloadSummary } from "../../../simulation/summary.js";
import { qualified } from "../../../units/wording.js";
import { type Packed, packed } from "../packing.js";
import type { WorkloadHistory } from "../page-data.js";
import { asManyAsFit } from "./byte-budget.js";
import type { Marks } from "./marks.js";
import { Timeline } from "./timeline.js";
import type { LoadHistory } from "./workload-charts.js";

const MOST_CELLS = 200_000;

export type Replicas = Pick<WorkloadSample, "desired" | "ready" | "readyMin" | "pending">;

interface WorkloadCell extends Replicas {
  readonly traffic: number;
  readonly unserved: number;
  /** The autoscaler's maximum. */
  readonly most?: number;
  readonly cpuWanted: number;
  readonly cpuGranted: number;
  readonly medianLatency?: number;
  readonly p99Latency?: number;
  readonly backlog?: number;
}

interface TrackedWorkload extends LoadHistory {
  readonly summary: WorkloadSummary;
  readonly track: readonly (WorkloadCell | undefined)[];
  readonly seriesOf: (field: keyof WorkloadCell) => Packed;
}

function higher(a: number | undefined, b: number | undefined): number | undefined {
  return a === undefined || b === undefined ? (a ?? b) : Math.max(a, b);
}

export function worstReplicas(a: Replicas, b: Replicas): Replicas {
  return {
    desired: Math.max(a.desired, b.desired),
    ready: Math.min(a.ready, b.ready),
    readyMin: Math.min(a.readyMin, b.readyMin),
    pending: Math.max(a.pending, b.pending),
  };
}

/** Keeps the highest traffic, the most that any one sample lost, and the CPU of the one that lacked most. */
function merged(a: WorkloadCell, b: WorkloadCell): WorkloadCell {
  const { cpuWanted, cpuGranted } = a.cpuWanted - a.cpuGranted > b.cpuWanted - b.cpuGranted ? a : b;
  const { desired, ready, readyMin, pending } = worstReplicas(a, b);
  return {
    desired,
    ready,
    readyMin,
    pending,
    traffic: Math.max(a.traffic, b.traffic),
    unserved: Math.max(a.unserved, b.unserved),
    most: higher(a.most, b.most),
    cpuWanted,
    cpuGranted,
    medianLatency: higher(a.medianLatency, b.medianLatency),
    p99Latency: higher(a.p99Latency, b.p99Latency),
    backlog: higher(a.backlog, b.backlog),
  };
}

const thousandths = (value: number): number => Math.round(value * 1000) / 1000;

/** Sorts workloads with deaths or lost availability first. */
export function byTrouble(a: WorkloadSummary, b: WorkloadSummary): number {
  const lost = ({ hasTraffic, availability }: WorkloadSummary): number => (hasTraffic ? 1 - availability : 0);
  const blows = (each: WorkloadSummary): number =>
    each.evictions + each.oomKills + each.preemptions + each.rejections + each.pending;
  // Without a warm-up every service loses a little while it starts, which is no news.
  const grave = (each: WorkloadSummary): number => Math.floor(lost(each) * 1000);
  return grave(b) - grave(a) || blows(b) - blows(a) || lost(b) - lost(a) || Number(b.hasTraffic) - Number(a.hasTraffic);
}

/** Every workload's replicas and traffic over time. */
export class WorkloadRecorder {
  readonly timeline = new Timeline<WorkloadCell>(MOST_CELLS, merged);

  add(sample: WorkloadSample): void {
    const { desired, ready, readyMin, pending, timeMs } = sample;
    const traffic = thousandths(sample.traffic);
    const served = thousandths(sample.served);
    const cell = {
      desired,
      ready,
      readyMin,
      pending,
      traffic,
      unserved: thousandths(traffic - served),
      most: sample.maxReplicas,
      cpuWanted: thousandths(sample.cpuDemandMillis),
      cpuGranted: thousandths(sample.cpuUsedMillis),
      medianLatency: sample.medianLatencyMs && thousandths(sample.medianLatencyMs),
      p99Latency: sample.p99LatencyMs && thousandths(sample.p99LatencyMs),
      backlog: sample.backlog && thousandths(sample.backlog),
    };
    this.timeline.add(sample.key, timeMs, () => cell);
  }

  histories(summaries: readonly WorkloadSummary[], marks: Marks, bytes: number): WorkloadHistory[] {
    return asManyAsFit(this.tracked(summaries, marks), bytes, ({ summary, name, track, marks, seriesOf }) => ({
      name,
      desired: seriesOf("desired"),
      ready: seriesOf("ready"),
      readyMin: seriesOf("readyMin"),
      pending: seriesOf("pending"),
      most: track.some((cell) => cell?.most !== undefined) ? seriesOf("most") : undefined,
      traffic: summary.hasTraffic ? seriesOf("traffic") : undefined,
      unserved: seriesOf("unserved"),
      availability: summary.availability,
      marks,
    }));
  }

  /** Those that were short of CPU, the longest first. */
  starved(summaries: readonly WorkloadSummary[], marks: Marks): LoadHistory[] {
    return this.tracked(summaries, marks)
      .filter(({ summary }) => summary.starvedSeconds > 0)
      .sort((a, b) => b.summary.starvedSeconds - a.summary.starvedSeconds);
  }

  /** Those that have a `serving` block. */
  queueing(summaries: readonly WorkloadSummary[], marks: Marks): LoadHistory[] {
    return this.tracked(summaries, marks).filter(({ track }) => track.some((cell) => cell?.backlog !== undefined));
  }

  /** Those that suffered most come first. */
  private tracked(summaries: readonly WorkloadSummary[], marks: Marks): TrackedWorkload[] {
    const names = new Set<string>();
    const x = this.timeline.seconds;
    const all = summaries.map((summary): TrackedWorkload => {
      const name = qualified(summary.namespace, summary.name);
      const track = this.timeline.tracks.get(workloadKey(summary)) ?? [];
      // Workloads of different kinds may share a name.
      const isNamesake = names.has(name);
      names.add(name);
      const seriesOf = (field: keyof WorkloadCell): Packed =>
        packed(x.map((_, point) => track[point]?.[field] ?? null));
      return {
        summary,
        name: isNamesake ? `${name} (${summary.kind})` : name,
        x,
        track,
        marks: marks.of(name),
        seriesOf,
      };
    });
    return all.sort((a, b) => byTrouble(a.summary, b.summary));
  }
}
