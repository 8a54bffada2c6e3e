import type { Comparison } from "../../studies/compare/compare.js";
import { type ComparisonRow, errorMsOf, isDifference } from "../../studies/compare/comparison.js";
import { counted, qualified } from "../../units/wording.js";
import {
  comparisonTone,
  coverageText,
  differenceText,
  memoryErrorText,
  realTimeText,
  roundedTime,
  signed,
  timeErrorText,
  verdictText,
  victimText,
} from "../comparison-wording.js";
import { brief, painterOf, paragraph, type Screen, section } from "./account-lines.js";

const MOST = { rows: 20, differences: 8, workloads: 8 };
const LONGEST_NAME = 63;
const HEADER = ["Event", "Victim", "Real", "Simulated", "Error", "Verdict"];
const TIME_COLUMNS = new Set([2, 3, 4]);

function cellsOf(row: ComparisonRow): string[] {
  const errorMs = errorMsOf(row);
  return [
    row.event,
    brief(victimText(row), LONGEST_NAME),
    row.realMs === undefined ? "" : realTimeText(row),
    row.simulatedMs === undefined ? "" : roundedTime(row.simulatedMs),
    errorMs === undefined ? "" : signed(errorMs, roundedTime),
    row.verdict,
  ];
}

function andMore(count: number, noun: string): string[] {
  return count > 0 ? [`  … and ${counted(count, `more ${noun}`)}`] : [];
}

/** If not all rows fit, differences are preferred, and then the other deaths. */
function table(rows: readonly ComparisonRow[], { colours }: Screen): string[] {
  if (rows.length === 0) return [];
  const importance = (row: ComparisonRow): number =>
    Number(isDifference(row)) + Number(row.isDeath) + Number(row.verdict !== "unrecorded");
  const chosen = new Set(rows.toSorted((a, b) => importance(b) - importance(a)).slice(0, MOST.rows));
  const shown = rows.filter((row) => chosen.has(row));
  const cells = [HEADER, ...shown.map(cellsOf)];
  const widths = HEADER.map((_, column) => Math.max(...cells.map((it) => it[column].length)));
  const pad = (cell: string, column: number): string =>
    TIME_COLUMNS.has(column) ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  const [header, ...lines] = cells.map((it) => `  ${it.map(pad).join("  ").trimEnd()}`);
  const painted = lines.map((line, index) => (isDifference(shown[index]) ? colours.red(line) : line));
  return ["", colours.bold(header), ...painted, ...andMore(rows.length - shown.length, "row")];
}

function someLines<T>(
  items: readonly T[],
  most: number,
  noun: string,
  textOf: (item: T) => string,
  screen: Screen,
): string[] {
  return [
    ...items.slice(0, most).flatMap((item) => paragraph(textOf(item), 2, screen)),
    ...andMore(items.length - most, noun),
  ];
}

export function comparisonAccount(comparison: Comparison, screen: Screen): string[] {
  const { summary, rows, memory, notes } = comparison;
  const { colours } = screen;
  const title = summary.case === null ? summary.scenario : `${summary.scenario}: ${summary.case}`;
  const differences = someLines(
    rows.filter(isDifference),
    MOST.differences,
    "difference",
    (row) => differenceText(row, comparison),
    screen,
  );
  const memories = someLines(
    memory,
    MOST.workloads,
    "workload",
    (it) => `${qualified(it.namespace, it.workload)}: ${memoryErrorText(it)}`,
    screen,
  );
  return [
    `${colours.bold(brief(title))}, against the real cluster`,
    ...table(rows, screen),
    ...section("Differences", differences, screen),
    ...section("Memory error (simulated minus real)", memories, screen),
    ...section(
      "Notes",
      notes.flatMap((note) => paragraph(note, 2, screen)),
      screen,
    ),
    "",
    ...coverageText(comparison).flatMap((text) => paragraph(text, 0, screen)),
    ...timeErrorText(comparison),
    painterOf(comparisonTone(comparison), colours)(verdictText(comparison)),
  ];
}
