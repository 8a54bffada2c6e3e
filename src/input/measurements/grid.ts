import Papa from "papaparse";
import { fail, type Span, startOf } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { suggest } from "../../diagnostics/suggest.js";
import type { SourceFile } from "../files.js";
import { dataText, type FileOptions, quoted } from "./context.js";

/** A cell is trimmed text, or a number that a workbook has already parsed. */
export type GridCell = string | number;

export interface GridRow {
  readonly line: number;
  readonly cells: readonly GridCell[];
  /** The line as written. A workbook has none. */
  readonly text?: string;
}

/** The rows of a CSV file or a sheet, without the empty ones. */
export interface Grid {
  readonly file: string;
  readonly rows: readonly GridRow[];
  readonly separator?: string;
}

/** Whether these first rows hold the table that is wanted. */
export type Recogniser = (rows: readonly GridRow[]) => boolean;

/** The separators to try, in order. The comma comes last, because it is also a decimal mark. */
const SEPARATORS = ["\t", ";", "|", ","];
export const PREVIEW_ROWS = 200;

export function cellAt(row: GridRow, column: number): GridCell {
  return row.cells[column] ?? "";
}

export function spanOfCell(file: string, row: GridRow, column: number): Span {
  const cell = String(cellAt(row, column));
  let at = 0;
  for (const earlier of row.cells.slice(0, column)) {
    at = Math.max(at, row.text?.indexOf(String(earlier), at) ?? 0) + String(earlier).length;
  }
  const found = row.text?.indexOf(cell, at) ?? column;
  return { file, line: row.line, column: Math.max(0, found) + 1, length: cell.length, excerpt: row.text };
}

/** A workbook is a ZIP archive, whatever it is called. */
export function isWorkbook({ bytes }: SourceFile): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && bytes[2] === 3 && bytes[3] === 4;
}

/** Whether a row is a comment, Excel's `sep=` line, or the fence of a table copied from Markdown. */
export function isComment({ text }: GridRow): boolean {
  return /^(?:# |sep=|```)/.test(text ?? "");
}

function hasContent({ cells }: GridRow): boolean {
  return cells.some((cell) => cell !== "");
}

function countIn(text: string, mark: string, from: number = 0, to: number = text.length): number {
  let count = 0;
  for (let at = text.indexOf(mark, from); at >= 0 && at < to; at = text.indexOf(mark, at + 1)) count++;
  return count;
}

function splitRows(text: string, separator: string, preview: number = 0): { rows: GridRow[]; unclosed?: GridRow } {
  const rows: GridRow[] = [];
  let line = 1;
  let cursor = 0;
  let unclosed: GridRow | undefined;
  const step = ({ data, errors, meta }: Papa.ParseStepResult<string[]>): void => {
    const lineEnd = text.indexOf("\n", cursor);
    const row = {
      line,
      cells: data.map((cell) => cell.trim()),
      text: text.slice(cursor, lineEnd < 0 ? undefined : lineEnd),
    };
    if (errors.length > 0) unclosed ??= row;
    if (hasContent(row)) rows.push(row);
    line += countIn(text, "\n", cursor, meta.cursor);
    cursor = meta.cursor;
  };
  Papa.parse<string[]>(text, { delimiter: separator, newline: "\n", fastMode: false, preview, step });
  return { rows, unclosed };
}

/** The separator is the one that yields the wanted table, so that a title above it cannot mislead. */
function csvGrid(file: string, text: string, isWanted: Recogniser): Grid {
  if (text.trim() === "") fail("data-format", `${file} is empty.`, startOf(file), "Export it again.");
  if (text.includes("\0")) {
    const advice = 'Save it as CSV or .xlsx. For UTF-16 without a byte-order mark, add encoding: "utf-16le".';
    fail("data-format", `${file} is neither text nor an .xlsx workbook.`, startOf(file), advice);
  }
  const remedy = "Export a longer step or a shorter time, or fetch the data with podfall pull.";
  const lines = countIn(text, "\n");
  checkLimit("tableRows", lines, startOf(file), remedy);
  const separator = SEPARATORS.find((candidate) => isWanted(splitRows(text, candidate, PREVIEW_ROWS).rows));
  if (separator === undefined) return { file, rows: [] };
  checkLimit("tableCells", lines + countIn(text, separator), startOf(file), remedy);
  const { rows, unclosed } = splitRows(text, separator);
  if (unclosed) {
    const span = spanOfCell(file, unclosed, 0);
    fail("data-format", `A quotation mark in row ${unclosed.line} is not closed where its cell ends.`, span);
  }
  return { file, rows, separator };
}

/** A workbook keeps a time as a fraction of a day, so that 05:00 comes back as 04:59.999. */
function workbookCell(value: unknown): GridCell {
  if (typeof value === "number") return value;
  if (!(value instanceof Date) || Number.isNaN(value.getTime())) return String(value ?? "").trim();
  const text = new Date(Math.round(value.getTime() / 10) * 10).toISOString().slice(0, -1);
  const elapsedMs = Date.parse(`${text}Z`) - Date.UTC(1899, 11, 30);
  // A time with no date is counted from the workbook's first day.
  return value.getUTCFullYear() > 1904 ? text : `${Math.floor(elapsedMs / 3_600_000)}${text.slice(13)}`;
}

async function workbookGrid(
  file: SourceFile,
  sheet: string | undefined,
  span: Span,
  isWanted: Recogniser,
): Promise<Grid> {
  const { default: readWorkbook } = await import("read-excel-file/universal");
  const sheets = await readWorkbook(file.bytes).catch(() =>
    fail(
      "data-format",
      `${file.name} is not an .xlsx workbook, or is damaged.`,
      span,
      "Save it again as .xlsx or CSV.",
    ),
  );
  const grids = sheets.map(({ sheet: name, data }) => ({
    name,
    file: file.name,
    rows: data.map((cells, index) => ({ line: index + 1, cells: cells.map(workbookCell) })).filter(hasContent),
  }));
  const fitting = grids.filter(({ name, rows }) =>
    sheet === undefined
      ? isWanted(rows.slice(0, PREVIEW_ROWS))
      : name.trim().toLowerCase() === sheet.trim().toLowerCase(),
  );
  if (fitting.length > 1) {
    const names = fitting.map(({ name }) => quoted(name));
    fail("data-choice", `Several sheets of ${file.name} fit: ${names.join(", ")}.`, span, `Add sheet: ${names[0]}.`);
  }
  if (fitting.length === 0 && sheet !== undefined) {
    const names = grids.map(({ name }) => name);
    fail("data-choice", `${file.name} has no sheet ${quoted(sheet)}.`, span, suggest(sheet, names));
  }
  return fitting[0] ?? grids[0] ?? { file: file.name, rows: [] };
}

export async function readGrid(
  file: SourceFile,
  options: FileOptions,
  span: Span,
  isWanted: Recogniser,
): Promise<Grid> {
  if (isWorkbook(file)) return workbookGrid(file, options.sheet, span, isWanted);
  return csvGrid(file.name, dataText(file, options.encoding, span), isWanted);
}
