// The XML of a worksheet, as ECMA-376 defines it. Text is written inline, so no table of strings is held in memory.
import { DAY_MS } from "../../units/duration.js";
import { plainDigits } from "../tables/row-bytes.js";
import type { Cell } from "../tables/table.js";

export const XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
export const SPREADSHEET_NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";

/** A cell names its style by position in this list. `font`, `fill` and `format` refer to the lists in `stylesXml`. */
const STYLES = {
  plain: {},
  title: { font: 1, isWrapped: true },
  heading: { font: 2, fill: 2 },
  numberHeading: { font: 2, fill: 2, isRight: true },
  lead: { font: 2, isWrapped: true },
  warning: { font: 3, isWrapped: true },
  wrapped: { isWrapped: true },
  number: { isWrapped: true, isRight: true },
  percent: { format: 164, isWrapped: true, isRight: true },
  dateTime: { format: 165 },
  date: { format: 166 },
  /** Its format ends in blank space, since LibreOffice drops the indent of all but the first such cell in a row. */
  money: { format: 167, isWrapped: true },
} satisfies Record<string, StyleSpec>;

interface StyleSpec {
  readonly font?: number;
  readonly fill?: number;
  readonly format?: number;
  readonly isWrapped?: boolean;
  /** With an indent, which keeps a figure apart from the text in the next column. */
  readonly isRight?: boolean;
}

export type CellStyle = keyof typeof STYLES;
export type SheetCell = Cell | null | { readonly value: Cell; readonly style: CellStyle };

export interface SheetLayout {
  readonly name: string;
  /** In characters, one for each column. */
  readonly widths: readonly number[];
  /** A table has this many rows under a frozen header with filters. Any other sheet hides its grid lines. */
  readonly tableRows?: number;
}

export interface Sheet extends SheetLayout {
  readonly rows: readonly (readonly SheetCell[])[];
}

const STYLE_NAMES = Object.keys(STYLES);
const LONGEST_CELL = 32_767;
/** A spreadsheet counts days from 1899-12-30. */
const DAYS_BEFORE_1970 = 25_569;
const ILLEGAL_IN_XML = /(?![\t\n\r\u0085])[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]/gu;
const NEEDS_NO_ESCAPE = /^[\d A-Za-z.,:/()%=-]*$/;

export function stylesXml(): string {
  const font = (start: string, size: number, colour: string = ""): string =>
    `<font>${start}<sz val="${size}"/>${colour}<name val="Calibri"/><family val="2"/></font>`;
  const formats = Object.values<StyleSpec>(STYLES).map(({ font = 0, fill = 0, format = 0, isWrapped, isRight }) => {
    const ids = `numFmtId="${format}" fontId="${font}" fillId="${fill}" borderId="0" xfId="0"`;
    const placing = `${isWrapped ? ' vertical="top" wrapText="1"' : ""}${isRight ? ' horizontal="right" indent="1"' : ""}`;
    const alignment = placing && `<alignment${placing}/>`;
    return `<xf ${ids} applyNumberFormat="1" applyFont="1" applyFill="1" applyAlignment="1">${alignment}</xf>`;
  });
  // Excel reserves the first two fills, whatever a file puts there.
  return `${XML_DECLARATION}<styleSheet xmlns="${SPREADSHEET_NAMESPACE}">
<numFmts count="4">
<numFmt numFmtId="164" formatCode="0.000%"/>
<numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/>
<numFmt numFmtId="166" formatCode="yyyy-mm-dd"/>
<numFmt numFmtId="167" formatCode="#,##0.00_)_)"/>
</numFmts>
<fonts count="4">${font("", 11)}${font("<b/>", 16)}${font("<b/>", 11)}${font("<b/>", 11, '<color rgb="FFB3400A"/>')}</fonts>
<fills count="3">
<fill><patternFill patternType="none"/></fill>
<fill><patternFill patternType="gray125"/></fill>
<fill><patternFill patternType="solid"><fgColor rgb="FFE4E9F0"/><bgColor indexed="64"/></patternFill></fill>
</fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="${formats.length}">${formats.join("")}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>
</styleSheet>`;
}

/** Takes a table's `date` cell, which is local time, to the serial number and format that show it unchanged. */
export function dateCell(text: string): SheetCell {
  const hasTime = text.includes(" ");
  const epochMs = Date.parse(hasTime ? `${text.replace(" ", "T")}Z` : text);
  return { value: epochMs / DAY_MS + DAYS_BEFORE_1970, style: hasTime ? "dateTime" : "date" };
}

/** 0 is `A`, and 26 is `AA`. */
export function columnLetters(index: number): string {
  return (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));
}

/** Cuts the text to what a cell holds. Excel would read `_x0041_` as an escape, so that is itself escaped. */
function textXml(text: string): string {
  const cut = text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL - 1)}…` : text;
  if (NEEDS_NO_ESCAPE.test(cut)) return cut;
  return cut
    .replace(ILLEGAL_IN_XML, "")
    .replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

/** What follows the address in a cell's XML. It is empty for a blank cell, which is left out. */
export function afterAddressXml(cell: SheetCell): string {
  if (cell === null) return "";
  const value = typeof cell === "object" ? cell.value : cell;
  if (value === undefined || value === "") return "";
  const style = typeof cell === "object" ? ` s="${STYLE_NAMES.indexOf(cell.style)}"` : "";
  if (typeof value === "number") return `"${style}><v>${plainDigits(value)}</v></c>`;
  const space = value.trim() === value ? "" : ' xml:space="preserve"';
  return `"${style} t="inlineStr"><is><t${space}>${textXml(value)}</t></is></c>`;
}

/** A sheet's rows, from its first. Heights are in points. */
export function rowsXml(rows: Sheet["rows"], heights: readonly number[] = []): string {
  const rowXml = (cells: readonly SheetCell[], row: number): string => {
    const written = cells.map(afterAddressXml).map((rest, at) => rest && `<c r="${columnLetters(at)}${row + 1}${rest}`);
    const height = heights[row] ? ` ht="${heights[row]}" customHeight="1"` : "";
    return `<row r="${row + 1}"${height}>${written.join("")}</row>`;
  };
  return rows.map(rowXml).join("");
}

/** The XML before a sheet's rows, and after them. `merged` are ranges such as `A1:F1`. A sheet prints one page wide. */
export function sheetEdges(
  { widths, tableRows }: SheetLayout,
  merged: readonly string[] = [],
): { readonly start: string; readonly end: string } {
  const view =
    tableRows === undefined
      ? '<sheetView workbookViewId="0" showGridLines="0"/>'
      : '<sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>';
  const columns = widths.map((width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`);
  const lastColumn = columnLetters(widths.length - 1);
  const filter = tableRows === undefined ? "" : `<autoFilter ref="A1:${lastColumn}${tableRows + 1}"/>`;
  const head = `<sheetPr><pageSetUpPr fitToPage="1"/></sheetPr><sheetViews>${view}</sheetViews><cols>${columns.join("")}</cols>`;
  const ranges = merged.map((range) => `<mergeCell ref="${range}"/>`).join("");
  const merges = ranges && `<mergeCells count="${merged.length}">${ranges}</mergeCells>`;
  return {
    start: `${XML_DECLARATION}<worksheet xmlns="${SPREADSHEET_NAMESPACE}">${head}<sheetData>`,
    end: `</sheetData>${filter}${merges}<pageSetup orientation="landscape" fitToHeight="0"/></worksheet>`,
  };
}
