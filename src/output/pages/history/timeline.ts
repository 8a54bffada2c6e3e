import type { PackedValues } from "../packing.js";

/** Past this many points, more add little, and are kept only while they take a small part of the budget. */
const AMPLE = { points: 600, shareOfRoom: 1 / 4 };
const FEWEST_POINTS = 4;

/**
 * Samples of many subjects, in bounded memory. When it is full, neighbouring points are merged in pairs by a rule that
 * keeps their extremes, and each point from then on stands for twice as many samples. A point's time is its last's.
 */
export class Timeline<Cell> {
  readonly tracks = new Map<string, (Cell | undefined)[]>();
  /** How many samples make a point. */
  stride = 1;
  private timesMs: number[] = [];
  private sample = -1;

  constructor(
    private readonly mostCells: number,
    private readonly merge: (earlier: Cell, later: Cell) => Cell,
  ) {}

  get seconds(): number[] {
    return this.timesMs.map((ms) => ms / 1000);
  }

  /** In order of time. `cellOf` is shown what the point holds so far, in case that saves it work. */
  add(key: string, timeMs: number, cellOf: (earlier: Cell | undefined) => Cell): void {
    if (timeMs !== this.timesMs.at(-1)) this.beginSample(timeMs);
    const point = this.timesMs.length - 1;
    const track = this.tracks.get(key) ?? this.addTrack(key);
    while (track.length <= point) track.push(undefined);
    track[point] = this.merged(track[point], cellOf(track[point]));
  }

  /** A value for every point: null where the subject did not exist. */
  valuesOf(track: readonly (Cell | undefined)[], read: (cell: Cell, point: number) => number): PackedValues {
    return this.timesMs.map((_, point) => {
      const cell = track[point];
      return cell === undefined ? null : read(cell, point);
    });
  }

  private addTrack(key: string): (Cell | undefined)[] {
    const track: (Cell | undefined)[] = [];
    this.tracks.set(key, track);
    return track;
  }

  private beginSample(timeMs: number): void {
    this.sample++;
    const points = this.timesMs.length;
    const room = this.mostCells * (points > AMPLE.points ? AMPLE.shareOfRoom : 1);
    if (points > FEWEST_POINTS && points * this.tracks.size > room) this.halve();
    this.timesMs[Math.ceil(this.sample / this.stride)] = timeMs;
  }

  private merged(earlier: Cell | undefined, later: Cell | undefined): Cell | undefined {
    return earlier === undefined || later === undefined ? (earlier ?? later) : this.merge(earlier, later);
  }

  /** The first point stays alone, so that the rest keep falling on round times. */
  private halve(): void {
    const last = this.timesMs.length - 1;
    this.timesMs = this.timesMs.filter((_, point) => point % 2 === 0 || point === last);
    for (const [key, track] of this.tracks) {
      this.tracks.set(
        key,
        this.timesMs.map((_, point) => this.merged(track[2 * point - 1], track[2 * point])),
      );
    }
    this.stride *= 2;
  }
}
