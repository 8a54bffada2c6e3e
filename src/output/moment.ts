import { type Calendar, LocalClock } from "../units/calendar.js";
import { formatDuration } from "../units/duration.js";

/** The `clock` column. It remembers the last answer, which every row of a sample shares. */
export function clockOf(calendar: Calendar | undefined): (timeMs: number) => string {
  if (calendar === undefined) return () => "";
  const clock = new LocalClock(calendar);
  let [lastMs, lastText] = [Number.NaN, ""];
  return (timeMs) => {
    if (timeMs !== lastMs) [lastMs, lastText] = [timeMs, clock.text(timeMs)];
    return lastText;
  };
}

/** An instant in the scenario's clock: its local date and time, or else the time since the start. */
export function momentsOf(calendar: Calendar | undefined): (timeMs: number) => string {
  return calendar === undefined ? formatDuration : clockOf(calendar);
}
