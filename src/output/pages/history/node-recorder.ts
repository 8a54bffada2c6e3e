import type { Pod } from "../../../cluster/store/objects.js";
import type { NodeSample } from "../../../simulation/rows.js";
import { inMebibytes, qualified } from "../../../units/wording.js";
import { type Packed, packed } from "../packing.js";
import { distinctColours, type Layer, type NodeHistory, PALETTE_SIZE, type PodMemory } from "../page-data.js";
import { asManyAsFit, bytesOf } from "./byte-budget.js";
import type { Marks } from "./marks.js";
import { type PodUse, splitBy, type Tenant } from "./memory-split.js";
import { Timeline } from "./timeline.js";

const MOST_CELLS = 200_000;
/** The page draws as many as it has colours, and picks them for the time that is shown. */
const MOST_PODS = 3 * PALETTE_SIZE;
const MOST_VICTIM_PODS = 2 * PALETTE_SIZE;
/** Of the bytes that the peaks leave. */
const SHARE_OF_PODS = 1 / 3;

/** The highest peak of its samples, and the make-up of the one that used most. */
interface NodeCell extends PodUse {
  readonly peakBytes: number;
  readonly usedBytes: number;
  readonly systemBytes: number;
  /** The use at which the kubelet evicts. It moves with the system's use if the pods' own threshold is the lower one. */
  readonly evictionBytes?: number;
}

type Track = readonly (NodeCell | undefined)[];

interface NodeRecord {
  readonly levels: Pick<NodeHistory, "capacity" | "allocatable">;
  /** The pods that `tenants` was made from. */
  pods: readonly Pod[];
  tenants: readonly Tenant[];
}

function merged(earlier: NodeCell, later: NodeCell): NodeCell {
  const { usedBytes, systemBytes, evictionBytes, tenants, bytes } =
    later.usedBytes > earlier.usedBytes ? later : earlier;
  return {
    peakBytes: Math.max(earlier.peakBytes, later.peakBytes),
    usedBytes,
    systemBytes,
    evictionBytes,
    tenants,
    bytes,
  };
}

function isAllZero(series: Packed): boolean {
  if (typeof series === "number") return series === 0;
  if ("runs" in series) return series.runs.every(([value]) => !value);
  return !("steps" in series ? series.steps : series).some(Boolean);
}

/** Every node's memory over time. */
export class NodeRecorder {
  readonly timeline = new Timeline<NodeCell>(MOST_CELLS, merged);
  private readonly records = new Map<string, NodeRecord>();
  private readonly victims = new Map<string, Record<keyof Tenant, Set<string>>>();
  /** In order of first sight, so that a workload keeps its colour from node to node. */
  private readonly workloadNumbers = new Map<string, number>();

  add(sample: NodeSample): void {
    const { node, memoryPeakBytes: peakBytes, memoryUsedBytes: usedBytes, memorySystemBytes: systemBytes } = sample;
    this.timeline.add(node, sample.timeMs, (earlier) => {
      const { tenants, bytes } = earlier && earlier.usedBytes >= usedBytes ? earlier : this.podUseOf(sample);
      return { peakBytes, usedBytes, systemBytes, evictionBytes: sample.memoryEvictionBytes, tenants, bytes };
    });
  }

  addVictim(node: string, { workload, pod }: Tenant): void {
    const victims = this.victims.get(node) ?? { workload: new Set(), pod: new Set() };
    this.victims.set(node, victims);
    victims.workload.add(workload);
    if (victims.pod.size < MOST_VICTIM_PODS) victims.pod.add(pod);
  }

  /** Peaks come first; the bytes left over go to the workloads and pods of the nodes where most happened. */
  histories(marks: Marks, bytes: number): NodeHistory[] {
    const ranked = [...this.records]
      .map(([name, { levels }]) => {
        const track = this.timeline.tracks.get(name) ?? [];
        const peak = track.reduce((most, cell) => Math.max(most, cell?.peakBytes ?? 0), 0);
        return { name, levels, track, disruptionCount: marks.countOf(name), fullness: peak / levels.capacity };
      })
      .sort((a, b) => b.disruptionCount - a.disruptionCount || b.fullness - a.fullness);
    const nodes = asManyAsFit(ranked, bytes * 0.9, ({ name, levels, track, disruptionCount }) => {
      const peak = packed(this.timeline.valuesOf(track, ({ peakBytes }) => inMebibytes(peakBytes)));
      const hasThreshold = track.some((cell) => cell?.evictionBytes !== undefined);
      const threshold = hasThreshold
        ? packed(this.timeline.valuesOf(track, ({ evictionBytes = Number.NaN }) => inMebibytes(evictionBytes)))
        : undefined;
      return { name, ...levels, threshold, peak, disruptionCount, marks: marks.of(name) };
    });
    const left = bytes - bytesOf(nodes);
    const byPod = asManyAsFit(ranked, left * SHARE_OF_PODS, ({ name, track }) => ({ pods: this.podsOf(name, track) }));
    const layered = asManyAsFit(ranked, left - bytesOf(byPod), ({ name, track }) => ({
      layers: this.layersOf(name, track),
    }));
    return nodes.map((node, index) => ({ ...node, ...layered[index], ...byPod[index] }));
  }

  private podUseOf(sample: NodeSample): PodUse {
    const record = this.records.get(sample.node) ?? this.addRecord(sample);
    const { pods, bytes } = sample.memoryByPod();
    if (pods !== record.pods) Object.assign(record, { pods, tenants: pods.map((pod) => this.tenantOf(pod)) });
    return { tenants: record.tenants, bytes };
  }

  private addRecord({ node, memoryCapacityBytes, memoryAllocatableBytes }: NodeSample): NodeRecord {
    const levels = { capacity: inMebibytes(memoryCapacityBytes), allocatable: inMebibytes(memoryAllocatableBytes) };
    const record = { levels, pods: [], tenants: [] };
    this.records.set(node, record);
    return record;
  }

  private tenantOf({ namespace, name, workload: { spec } }: Pod): Tenant {
    const workload = qualified(namespace, spec.name);
    if (!this.workloadNumbers.has(workload)) this.workloadNumbers.set(workload, this.workloadNumbers.size);
    return { workload, pod: qualified(namespace, name) };
  }

  private layersOf(node: string, track: Track): Layer[] {
    const inLayer = (read: (cell: NodeCell, point: number) => number): Packed =>
      packed(this.timeline.valuesOf(track, (cell, point) => inMebibytes(read(cell, point))));
    const numberOf = (workload: string): number => this.workloadNumbers.get(workload) ?? 0;
    const split = [...splitBy("workload", track, PALETTE_SIZE, this.victims.get(node)?.workload)].sort(
      ([a], [b]) => numberOf(a) - numberOf(b),
    );
    const restOf = ({ usedBytes, systemBytes }: NodeCell, point: number): number => {
      const rest = split.reduce((left, [, bytes]) => left - bytes[point], usedBytes - systemBytes);
      // Each pod's use, and the system's, was rounded down to a byte.
      return rest > (track[point]?.tenants.length ?? 0) + 1 ? rest : 0;
    };
    const colours = distinctColours(split.map(([workload]) => numberOf(workload)));
    const layers: Layer[] = [
      { label: "Outside pods", colour: "faint", y: inLayer(({ systemBytes }) => systemBytes) },
      { label: "Other workloads", colour: "muted", y: inLayer(restOf) },
      ...split.map(([label, bytes], at) => ({ label, colour: colours[at], y: inLayer((_, point) => bytes[point]) })),
    ];
    return layers.filter(({ y }) => !isAllZero(y));
  }

  private podsOf(node: string, track: Track): PodMemory[] {
    const victims = this.victims.get(node)?.pod;
    return Array.from(splitBy("pod", track, MOST_PODS, victims), ([name, bytes]) => ({
      name,
      isVictim: victims?.has(name) || undefined,
      y: packed(this.timeline.valuesOf(track, (_, point) => Math.round(inMebibytes(bytes[point]) * 10) / 10)),
    }));
  }
}
