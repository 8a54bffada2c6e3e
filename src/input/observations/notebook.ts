import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import { EVENT_NAMES, type EventName } from "../../scenario/event-names.js";
import type { SourceFile } from "../files.js";
import { type FileOptions, quoted } from "../measurements/context.js";
import { cellAt, type Grid, type GridRow, isComment, readGrid, spanOfCell } from "../measurements/grid.js";
import { checkWidths } from "../measurements/layout.js";
import { instantFinder } from "../measurements/local-time.js";
import { type ParsedTime, readTimes } from "../measurements/times.js";
import { addLook, CLOCKS, isDeath, type Observations, type Observed } from "./observations.js";

const EVENTS_BY_WORD = new Map<string, EventName>([
  ...EVENT_NAMES.map((name) => [name.toLowerCase(), name] as const),
  ["eviction", "Evicted"],
  ["oom", "OOMKilled"],
  ["oomkill", "OOMKilled"],
  ["preemption", "Preempted"],
  ["preempting", "Preempted"],
]);

function namesOf({ cells }: GridRow): string[] {
  return cells.map((cell) => String(cell).normalize("NFKC").toLowerCase());
}

const isTimeName = (name: string): boolean => /^(?:time|elapsed|seconds|clock)/.test(name);

/** A row of one of these says when the experiment began, if its times are a clock's. */
const FIRST_EVENTS: readonly EventName[] = ["Created", "Scheduled"];

/** `0:10:58` may be a stopwatch's or a clock's, which only the run can settle. */
function clockOf({ since }: ParsedTime, cell: string, column: string): string {
  if (since !== "start") return CLOCKS.epoch;
  if (!cell.includes(":") || column.startsWith("elapsed")) return CLOCKS.start;
  return /m\.?$/i.test(cell) || column.startsWith("clock") ? CLOCKS.day : CLOCKS.startOrDay;
}

function isHeader(row: GridRow): boolean {
  const names = namesOf(row);
  return names.some(isTimeName) && names.includes("event") && (names.includes("workload") || names.includes("pod"));
}

function isUnitsRow({ cells }: GridRow): boolean {
  return /^[([]?(?:s|sec|seconds)[)\]]?$/.test(cells.filter((cell) => cell !== "-").join(""));
}

function readEntry(
  row: GridRow,
  names: readonly string[],
  file: string,
): Omit<Observed, "timeMs" | "clock"> | undefined {
  const textIn = (name: string): string => String(cellAt(row, names.indexOf(name)));
  const word = textIn("event");
  const span = spanOfCell(file, row, names.indexOf("event"));
  const event = EVENTS_BY_WORD.get(
    word
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[\s._-]/g, ""),
  );
  if (!event)
    fail(
      "bad-observation",
      `${quoted(word)} in row ${row.line} is not an event.`,
      span,
      suggest(word, ["Evicted", "OOMKilled", "Preempted", ...EVENT_NAMES]),
    );
  const [pod, namespace = textIn("namespace")] = (textIn("workload") || textIn("pod")).split("/").reverse();
  if (pod === "" && isDeath(event))
    fail("bad-observation", `Row ${row.line} does not say which workload was hit.`, span);
  if (pod === "" || textIn("reason") === "drain") return undefined;
  return {
    event,
    source: "notebook",
    pod,
    namespace: namespace || undefined,
    container: textIn("container") || undefined,
  };
}

/** Refuses times such as `1:56`, which a stopwatch means as minutes and seconds, and a clock as hours and minutes. */
function refuseStopwatch({ file, rows }: Grid, index: number): void {
  const row = rows.find((it) => /^\d+:\d\d$/.test(String(cellAt(it, index))));
  if (!row) return;
  const message = `${quoted(String(cellAt(row, index)))} in row ${row.line} may be minutes and seconds, or hours and minutes.`;
  fail("data-ambiguous", message, spanOfCell(file, row, index), "Write seconds, or a duration such as 1m56s.");
}

/** A table of `time_s, event, workload`, in any order, perhaps with `namespace` and `container`. */
export async function readNotebook(
  file: SourceFile,
  options: FileOptions,
  timeZone: string,
  into: Observations,
): Promise<void> {
  const whole = await readGrid(file, options, startOf(file.name), (rows) => rows.some(isHeader));
  const headerAt = whole.rows.findIndex(isHeader);
  if (headerAt < 0) {
    const message = `${file.name} is neither kubectl's pods or events nor a table with the columns time_s, event and workload.`;
    fail(
      "bad-observation",
      message,
      startOf(file.name),
      "Save kubectl get events, with its own columns or -o json. Measured memory goes after --usage.",
    );
  }
  const names = namesOf(whole.rows[headerAt]);
  const grid = { ...whole, rows: whole.rows.slice(headerAt + 1).filter((row) => !isComment(row) && !isUnitsRow(row)) };
  const index = names.findIndex(isTimeName);
  checkWidths(grid, names.length);
  refuseStopwatch(grid, index);
  const instantsOf = instantFinder(timeZone);
  addLook(into, "notebook");
  for (const [at, time] of readTimes(grid, { index, name: names[index] }, options.locale).entries()) {
    const { ms, since } = time;
    const row = grid.rows[at];
    const entry = readEntry(row, names, file.name);
    const instants = since === "wall" ? instantsOf(ms) : [ms];
    if (instants.length !== 1) {
      fail(
        "data-ambiguous",
        `The clocks of ${timeZone} skip or repeat the time in row ${row.line}.`,
        spanOfCell(file.name, row, index),
        "Add its offset, as in +02:00.",
      );
    }
    if (entry === undefined) continue;
    const observed = { ...entry, timeMs: instants[0], clock: clockOf(time, String(cellAt(row, index)), names[index]) };
    into.events.push(observed);
    if (FIRST_EVENTS.includes(entry.event)) into.sightings.push({ ...observed, file: file.name });
  }
}
