// A CronJob's schedule, read as robfig/cron reads it for Kubernetes.
import { fail, type Span } from "../diagnostics/diagnostic.js";
import { isTimeZone } from "../units/calendar.js";
import { parseDuration, SECOND_MS } from "../units/duration.js";
import { toNumber } from "../units/rational.js";

interface FieldRule {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  /** The names of the values from `least` up. */
  readonly words?: readonly string[];
}

const SUNDAY_AS_SEVEN = 7;
const WEEKDAY: FieldRule = { name: "weekday", least: 0, most: 6, words: "sun mon tue wed thu fri sat".split(" ") };
const FIELDS: readonly FieldRule[] = [
  { name: "minute", least: 0, most: 59 },
  { name: "hour", least: 0, most: 23 },
  { name: "day", least: 1, most: 31 },
  { name: "month", least: 1, most: 12, words: "jan feb mar apr may jun jul aug sep oct nov dec".split(" ") },
  WEEKDAY,
];

const DESCRIPTORS = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);

export interface CronField {
  readonly values: readonly number[];
  /** The field is `*` or `?`, with a step of 1. If either day field is, a day must match both; otherwise one is enough. */
  readonly hasStar: boolean;
}

export interface ParsedSchedule {
  /** Minute, hour, day, month and weekday, or the milliseconds of `@every`. */
  readonly times: readonly CronField[] | number;
  /** From a `TZ=` or `CRON_TZ=` prefix. */
  readonly timeZone?: string;
  /** What the API server would refuse, though its meaning is plain. */
  readonly objections: readonly string[];
}

class ScheduleParser {
  private readonly objections = new Set<string>();

  constructor(
    private readonly text: string,
    private readonly span: Span | undefined,
  ) {}

  parse(): ParsedSchedule {
    const [, timeZone, rest = this.text] = /^(?:CRON_)?TZ=(\S+) \s*(.*)$/.exec(this.text) ?? [];
    if (timeZone !== undefined && !isTimeZone(timeZone)) this.refuse(`"${timeZone}" is not a time zone`);
    if (timeZone !== undefined) this.objections.add("a new CronJob takes its zone from timeZone, not from TZ");
    return { times: this.times(rest), timeZone, objections: [...this.objections] };
  }

  private times(text: string): ParsedSchedule["times"] {
    if (text.startsWith("@every ")) {
      const interval = parseDuration(/^@every +([^d]+)$/.exec(text)?.[1] ?? "");
      if (interval === undefined) return this.refuse("@every takes hours, minutes and seconds");
      // Kubernetes drops fractions of a second, and waits at least one.
      return Math.max(1, Math.floor(toNumber(interval) / SECOND_MS)) * SECOND_MS;
    }
    const described = DESCRIPTORS.get(text.toLowerCase());
    if (described === undefined && text.startsWith("@")) this.refuse(`Kubernetes has no ${text}`);
    if (described !== undefined && !DESCRIPTORS.has(text)) this.objections.add(`${text} must be in lower case`);
    const fields = (described ?? text).split(/\s+/);
    if (fields.length !== FIELDS.length) this.refuse(`it has ${fields.length}`);
    return fields.map((field, index) => this.field(field, FIELDS[index]));
  }

  private field(text: string, rule: FieldRule): CronField {
    const ranges = text.split(",").flatMap((range) => (range === "" ? [] : [this.range(range, rule)]));
    if (ranges.length === 0) this.refuse(`its ${rule.name} is empty`);
    return {
      values: [...new Set(ranges.flatMap(({ values }) => values))],
      hasStar: ranges.some(({ hasStar }) => hasStar),
    };
  }

  private range(text: string, rule: FieldRule): CronField {
    const [, low, high, stepText] = /^([^/-]+)(?:-([^/-]+))?(?:\/(\d+))?$/.exec(text) ?? [];
    const step = Number(stepText ?? 1);
    if (low === undefined || step === 0 || step >= 2 ** 63) this.refuse(`"${text}" is not a value, a range or a step`);
    const isStar = low === "*" || low === "?";
    const first = isStar ? rule.least : this.value(low, rule);
    // `5/10` runs from 5 to the end of the field.
    const openEnd = isStar || stepText !== undefined ? Math.max(first, rule.most) : first;
    let last = isStar || high === undefined ? openEnd : this.value(high, rule);
    if (rule === WEEKDAY && last === 0 && first > 0) last = SUNDAY_AS_SEVEN;
    if (first > last) this.refuse(`the range "${text}" runs backwards`);
    if (last > rule.most) this.objections.add("weekdays run from Sunday, 0, to Saturday, 6");
    const values = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, index) => first + index * step);
    return { values: values.map((value) => (value > rule.most ? 0 : value)), hasStar: isStar && step === 1 };
  }

  private value(text: string, rule: FieldRule): number {
    const { name, least, most, words = [] } = rule;
    const value = /^\+?\d+$/.test(text) ? Number(text) : least + words.indexOf(text.toLowerCase());
    if (value >= least && value <= (rule === WEEKDAY ? SUNDAY_AS_SEVEN : most)) return value;
    return this.refuse(`its ${name} must be from ${least} to ${most}, not "${text}"`);
  }

  private refuse(cause: string): never {
    const message = `"${this.text}" is not a schedule of five cron fields (minute, hour, day, month and weekday): ${cause}.`;
    return fail("bad-value", message, this.span, 'Write it like this: "0 3 * * *", "@daily" or "@every 1h30m".');
  }
}

export function parseSchedule(text: string, span?: Span): ParsedSchedule {
  return new ScheduleParser(text.trim(), span).parse();
}
