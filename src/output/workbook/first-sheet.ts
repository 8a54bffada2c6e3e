// A workbook's first sheet is read as a page, so its text wraps and none is cut.
import { sumOf } from "../../units/lists.js";
import type { Cell } from "../tables/table.js";
import { type CellStyle, columnLetters, rowsXml, type Sheet, type SheetCell, sheetEdges } from "./sheet-xml.js";

const LINE_POINTS = 15;
/** Excel's limit. */
const TALLEST_ROW_POINTS = 409;
/** The size of a style's letters against a column's unit, with room for a stand-in font and for breaks between words. */
const LETTER_WIDTHS: Partial<Record<CellStyle, number>> = { title: 1.9, lead: 1.2, warning: 1.2, wrapped: 1.1 };
const TITLE_LINE_POINTS = 24;

interface StyledCell {
  readonly value: Cell;
  readonly style: CellStyle;
}

function styled(cell: SheetCell): StyledCell {
  if (cell !== null && typeof cell === "object") return cell;
  return { value: cell ?? undefined, style: typeof cell === "number" ? "number" : "wrapped" };
}

function heightOf({ value, style }: StyledCell, width: number): number {
  const letters = typeof value === "string" ? value.length * (LETTER_WIDTHS[style] ?? 0) : 0;
  return Math.max(1, Math.ceil(letters / width)) * (style === "title" ? TITLE_LINE_POINTS : LINE_POINTS);
}

/** A text that ends a row takes the columns to its right. No spreadsheet fits a row to such a cell, so heights are stated. */
export function firstSheetXml(sheet: Sheet): string {
  const { widths } = sheet;
  const rows = sheet.rows.map((cells) => cells.map(styled));
  const isSpanning = (cells: readonly StyledCell[]): boolean =>
    cells.length < widths.length && typeof cells.at(-1)?.value === "string" && cells.at(-1)?.style !== "numberHeading";
  const merged = rows.flatMap((cells, row) =>
    isSpanning(cells)
      ? `${columnLetters(cells.length - 1)}${row + 1}:${columnLetters(widths.length - 1)}${row + 1}`
      : [],
  );
  const heights = rows.map((cells) => {
    const widthAt = (at: number): number =>
      at === cells.length - 1 && isSpanning(cells) ? sumOf(widths.slice(at)) : widths[at];
    return Math.min(TALLEST_ROW_POINTS, Math.max(0, ...cells.map((cell, at) => heightOf(cell, widthAt(at)))));
  });
  const { start, end } = sheetEdges(sheet, merged);
  return start + rowsXml(rows, heights) + end;
}
