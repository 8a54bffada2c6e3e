// Quantities, durations and schedules: inputs for the fuzzer, and what must hold of each.
import assert from "node:assert/strict";
import { DEFAULT_START, Schedule } from "../../src/rules/workloads/cron.js";
import { parseSchedule } from "../../src/scenario/schedule.js";
import { DAY_MS, formatDuration, MINUTE_MS, parseDuration } from "../../src/units/duration.js";
import { formatQuantity, parseQuantity } from "../../src/units/quantity.js";
import { toNumber } from "../../src/units/rational.js";
import { JUNK, splice } from "./edits.js";

const PIECES = "0 1 9 25 . e E + - i K M G T P Ki Mi Ei k m n u s h d ms 999 000 1024".split(" ");

export function anyQuantity(chance) {
  const text = chance.some(7, () => chance.pick(PIECES)).join("");
  return chance.below(8) === 0 ? splice(text, chance, JUNK) : text;
}

export function checkQuantity(text) {
  const [quantity, duration] = [parseQuantity(text), parseDuration(text)];
  // Past exa, Kubernetes prints a quantity that does not read back.
  if (quantity && quantity.nanos < 10n ** 27n && quantity.nanos > -(10n ** 27n))
    assert.equal(parseQuantity(formatQuantity(quantity))?.nanos, quantity.nanos, "a quantity reads back");
  const durationMs = duration && Math.round(toNumber(duration));
  if (Number.isSafeInteger(durationMs))
    assert.equal(toNumber(parseDuration(formatDuration(durationMs))), durationMs, "a duration reads back");
}

export function anySchedule(chance) {
  const { pick, below, some } = chance;
  const field = ([least, most, ...words]) => {
    const value = () => pick([least, most, least + below(most - least + 1), least + below(most - least + 1), ...words]);
    const range = () => pick(["*", "*", "?", value(), value(), `${value()}-${value()}`]);
    return some(pick([1, 1, 3]), () => range() + pick(["", "", "", `/${1 + below(most + 2)}`])).join(",");
  };
  const fields = [
    [0, 59],
    [0, 23],
    [1, 31, 29, 30],
    [1, 12, "feb", "DEC"],
    [0, 7, "Sun", "fri"],
  ].map(field);
  const every = `@every ${some(3, () => pick(["0s", "1.5s", "90m", "1h", "1ms", `${"9".repeat(25)}h`])).join("")}`;
  const zone = pick(["", "", "", "", "TZ=Europe/Madrid ", "CRON_TZ=Australia/Lord_Howe ", "TZ=Pacific/Apia "]);
  const text = zone + (below(8) > 0 ? fields.join(" ") : pick([every, "@daily", "@Weekly", "@yearly"]));
  return below(4) === 0 ? splice(text, chance, [...JUNK, "L", "W", "#2"]) : text;
}

const START_MS = Date.parse(`${DEFAULT_START}Z`);
const HORIZON_MS = 3653 * DAY_MS;

/** The next time in UTC, found by looking at every day and then at its minutes. */
function plainNextMs([minute, hour, day, month, weekday], afterMs) {
  const minutes = hour.values.flatMap((each) => minute.values.map((past) => each * 60 + past)).sort((a, b) => a - b);
  for (let dayMs = afterMs - (afterMs % DAY_MS); dayMs < HORIZON_MS; dayMs += DAY_MS) {
    const date = new Date(START_MS + dayMs);
    const [isDay, isWeekday] = [day.values.includes(date.getUTCDate()), weekday.values.includes(date.getUTCDay())];
    if (!month.values.includes(date.getUTCMonth() + 1)) continue;
    if (day.hasStar || weekday.hasStar ? !(isDay && isWeekday) : !(isDay || isWeekday)) continue;
    const first = minutes.find((each) => dayMs + each * MINUTE_MS > afterMs);
    if (first !== undefined) return dayMs + first * MINUTE_MS;
  }
  return HORIZON_MS;
}

export function checkSchedule(text) {
  const { times, timeZone } = parseSchedule(text);
  const schedule = new Schedule({ schedule: text }, { timeZone: "UTC" });
  for (const afterMs of [0, 58 * DAY_MS + 1, 90 * DAY_MS, 365 * DAY_MS, 423 * DAY_MS + 86_340_000]) {
    const nextMs = schedule.nextMs(afterMs);
    assert(nextMs > afterMs, "the next time is later");
    if (timeZone === undefined && typeof times !== "number")
      assert.equal(
        Math.min(nextMs, HORIZON_MS),
        plainNextMs(times, afterMs),
        "the next time is the first that matches",
      );
  }
}
