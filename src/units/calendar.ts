import { Temporal } from "temporal-polyfill";
import { DAY_MS } from "./duration.js";

/** Where a scenario's time 0 falls in the world. */
export interface Calendar {
  readonly startEpochMs: number;
  readonly timeZone: string;
}

const HAS_OFFSET = /[T ]\d.*(?:Z|[+-]\d\d(?::?\d\d)?)$/i;

function zoned(epochMs: number, timeZone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(epochMs).toZonedDateTimeISO(timeZone);
}

export function isTimeZone(name: string): boolean {
  try {
    zoned(0, name);
    return true;
  } catch {
    return false;
  }
}

/** Epoch milliseconds of an ISO date-time. One without an offset is in the given zone, and must exist there once. */
export function parseDateTime(text: string, timeZone: string): number | "malformed" | "ambiguous" {
  let local: Temporal.PlainDateTime;
  try {
    if (HAS_OFFSET.test(text)) return Temporal.Instant.from(text).epochMilliseconds;
    local = Temporal.PlainDateTime.from(text);
  } catch {
    return "malformed";
  }
  const [earlier, later] = (["earlier", "later"] as const).map(
    (disambiguation) => local.toZonedDateTime(timeZone, { disambiguation }).epochMilliseconds,
  );
  return earlier === later ? earlier : "ambiguous";
}

function twoDigits(value: number): string {
  return `${value < 10 ? "0" : ""}${Math.floor(value)}`;
}

/** Turns scenario time into local time, remembering the zone's offset until it next changes. */
export class LocalClock {
  private offsetMs = 0;
  private validFromMs = Infinity;
  private validToMs = -Infinity;
  /** Formatting a date is slow, and most times fall on the same day as the one before. */
  private lastDay = Number.NaN;
  private lastDate = "";

  constructor(private readonly calendar: Calendar) {}

  /** Milliseconds since 1970-01-01 00:00 on the local wall clock. */
  wallMs(timeMs: number): number {
    const { startEpochMs, timeZone } = this.calendar;
    if (timeMs < this.validFromMs || timeMs >= this.validToMs) {
      const moment = zoned(startEpochMs + timeMs, timeZone);
      this.offsetMs = moment.offsetNanoseconds / 1e6;
      this.validFromMs = timeMs;
      this.validToMs = (moment.getTimeZoneTransition("next")?.epochMilliseconds ?? Infinity) - startEpochMs;
    }
    return startEpochMs + timeMs + this.offsetMs;
  }

  /** `YYYY-MM-DD HH:MM:SS` */
  text(timeMs: number): string {
    const wallMs = this.wallMs(timeMs);
    const day = Math.floor(wallMs / DAY_MS);
    if (day !== this.lastDay) this.lastDate = new Date(wallMs).toISOString().slice(0, 10);
    this.lastDay = day;
    const seconds = Math.floor((wallMs - day * DAY_MS) / 1000) | 0;
    return `${this.lastDate} ${twoDigits(seconds / 3600)}:${twoDigits((seconds / 60) % 60)}:${twoDigits(seconds % 60)}`;
  }

  timeOfDayMs(timeMs: number): number {
    return ((this.wallMs(timeMs) % DAY_MS) + DAY_MS) % DAY_MS;
  }

  nextMidnightMs(timeMs: number): number {
    const { startEpochMs, timeZone } = this.calendar;
    return (
      zoned(startEpochMs + timeMs, timeZone)
        .add({ days: 1 })
        .startOfDay().epochMilliseconds - startEpochMs
    );
  }

  /** The first instant after this one at which the zone's offset changes, or Infinity. */
  nextShiftMs(timeMs: number): number {
    this.wallMs(timeMs);
    return this.validToMs;
  }
}
