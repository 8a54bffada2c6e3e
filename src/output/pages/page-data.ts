// What a page carries as JSON for its script. Times are seconds from the start, and memory is in MiB.
import type { RankingUnit } from "../../rules/eviction/signals.js";
import type { Calendar } from "../../units/calendar.js";
import type { DisruptionKind } from "../account/disruption-kinds.js";
import type { OtherOrder } from "../account/disruptions.js";
import type { Packed, PackedValues } from "./packing.js";
import type { Subject } from "./subject.js";

/** A place in the palette, or a role. Both are CSS variables, so that they follow the theme. */
export type Colour = number | "ink" | "muted" | "faint" | "good" | "bad";
export const PALETTE_SIZE = 8;
export const DASHES_IN_TURN = [undefined, "dashed", "dotted"] as const;

/** Each of at most `PALETTE_SIZE` series takes the colour of its number, unless an earlier one has it. */
export function distinctColours(numbers: readonly number[]): number[] {
  const taken = new Set<number>();
  return numbers.map((number) => {
    let colour = number % PALETTE_SIZE;
    while (taken.has(colour)) colour = (colour + 1) % PALETTE_SIZE;
    taken.add(colour);
    return colour;
  });
}

/** Up to this many nodes each get a chart. More get an overview and a menu. */
export const NODES_IN_SIGHT = 4;

/** The list of deaths finds a node's disk chart by this. */
export function diskChartTitle(node: string): string {
  return `Disk of ${node}`;
}

export type Unit = "mebibytes" | "bytes" | "seconds" | "share" | "count" | "number" | "money" | "millicores";

export interface ChartSeries {
  readonly label: string;
  /** Areas are stacked in the order given. */
  readonly shape: "area" | "line" | "steps" | "dots" | "rings";
  readonly colour: Colour;
  readonly dash?: "dashed" | "dotted";
  readonly x: readonly number[];
  readonly y: Packed;
  /** An interval round each of the dots. */
  readonly low?: PackedValues;
  readonly high?: PackedValues;
  /** In a grid: the values of `x` that had fewer seeds than the rest. */
  readonly early?: readonly number[];
  /** For bars: what is written beside each, in place of its value. */
  readonly texts?: readonly string[];
}

export type Mark = readonly [seconds: number, kind: DisruptionKind, label?: string];

/** One subject's events, on two sides. */
export interface Lane {
  readonly label: string;
  readonly pairs: readonly { readonly real?: number; readonly simulated?: number; readonly isDifference: boolean }[];
}

export interface ChartSpec {
  readonly title: string;
  /** What its caption, a menu and the address call it, where the card's heading says the rest of the title. */
  readonly choice?: string;
  readonly note?: string;
  readonly unit: Unit;
  readonly series: readonly ChartSeries[];
  /** Without it, the horizontal axis is the time that all charts share. */
  readonly axis?: {
    readonly label: string;
    readonly unit: Unit;
    /** Each value as the user wrote it: `1250m`, `50%`. */
    readonly texts?: Readonly<Record<number, string>>;
  };
  /** The names of its rows, if it is a bar chart. A series' `x` holds the rows in which it has a bar. */
  readonly bars?: readonly string[];
  /** Present if each series is a row of cells, whose values are shares that passed. */
  readonly isGrid?: true;
  readonly marks?: readonly Mark[];
  readonly answer?: { readonly x: number; readonly label: string };
  readonly lanes?: readonly Lane[];
}

/** Charts for the element whose id is `slot`. Past `shown`, a menu chooses among them. */
export interface ChartGroup {
  readonly slot: string;
  readonly shown: number;
  /** The menu's key in the address, which by default is `slot`. Groups that share one move together. */
  readonly menu?: string;
  readonly charts: readonly ChartSpec[];
}

export interface Layer {
  readonly label: string;
  readonly colour: Colour;
  readonly y: Packed;
}

export interface PodMemory {
  readonly name: string;
  /** Present if it died on this node. */
  readonly isVictim?: true;
  readonly y: Packed;
}

export interface NodeHistory {
  readonly name: string;
  readonly capacity: number;
  readonly allocatable: number;
  readonly threshold?: Packed;
  readonly peak: Packed;
  readonly disruptionCount: number;
  readonly marks: readonly Mark[];
  /** Bottom first. Left out for the calmest nodes of a large cluster. */
  readonly layers?: readonly Layer[];
  /** The victims and the largest. Left out for more nodes than `layers` is. */
  readonly pods?: readonly PodMemory[];
}

export interface WorkloadHistory {
  readonly name: string;
  readonly desired: Packed;
  readonly ready: Packed;
  readonly readyMin: Packed;
  readonly pending: Packed;
  /** Its autoscaler's maximum. */
  readonly most?: Packed;
  readonly traffic?: Packed;
  readonly unserved: Packed;
  readonly availability: number;
  readonly marks: readonly Mark[];
}

export type EventEntry = readonly [
  seconds: number,
  event: string,
  reason: string,
  who: Subject,
  node: string,
  message: string,
];

export type CandidateEntry = readonly [
  rank: number,
  name: string,
  qos: string,
  priority: number,
  usage: number,
  request: number,
  score: number,
];

export interface DisruptionEntry {
  readonly seconds: number;
  readonly kind: DisruptionKind;
  readonly who: Subject;
  readonly node: string;
  readonly why: string;
  /** The node's chart that shows the cause, unless it is that of memory. Inodes and process ids have none. */
  readonly chart?: "disk" | "none";
  readonly ranking?: {
    readonly unit: RankingUnit;
    readonly order?: OtherOrder;
    readonly size: number;
    readonly chosenRank: number;
    /** The first few, and the chosen one. Usage and request are in `unit`. */
    readonly candidates: readonly CandidateEntry[];
  };
}

/** Nodes and workloads come in order of interest. */
export interface RunHistory {
  readonly nodeTimes: readonly number[];
  readonly nodes: readonly NodeHistory[];
  readonly workloadTimes: readonly number[];
  readonly workloads: readonly WorkloadHistory[];
  readonly events: readonly EventEntry[];
  readonly disruptions: readonly DisruptionEntry[];
  /** How many the run had, of which the two lists may hold a part. */
  readonly eventCount: number;
  readonly disruptionCount: number;
}

export interface PageData {
  readonly time?: { readonly fromSeconds: number; readonly toSeconds: number; readonly calendar?: Calendar };
  readonly groups: readonly ChartGroup[];
  readonly run?: RunHistory;
}
