import { Cron } from "croner";
import { fail, type Span } from "../diagnostics/diagnostic.js";

/** The cron library also reads seconds, years and ISO dates, which Kubernetes does not. */
export function checkedSchedule(text: string, span: Span): string {
  const schedule = text.trim();
  try {
    const hasShape = schedule.startsWith("@") || (schedule.split(/\s+/).length === 5 && !schedule.includes(":"));
    if (hasShape && new Cron(schedule, { utcOffset: 0, sloppyRanges: true })) return schedule;
  } catch {
    // The library's own message speaks of its internals.
  }
  const message = `"${schedule}" is not a schedule of five cron fields: minute, hour, day, month and weekday.`;
  return fail("bad-value", message, span, 'Write it like this: schedule "0 3 * * *"');
}
