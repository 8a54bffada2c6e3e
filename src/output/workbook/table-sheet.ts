import { type EncodedText, encoded, RowBytes, TableTexts } from "../tables/row-bytes.js";
import { type Cell, type Column, cellOf, type Table } from "../tables/table.js";
import { DeflatedPart } from "./deflated-part.js";
import { afterAddressXml, columnLetters, dateCell, rowsXml, type SheetCell, sheetEdges } from "./sheet-xml.js";
import type { SheetPart } from "./xlsx.js";

/** Excel's 1,048,576, less the header. */
export const MOST_SHEET_ROWS = 1_048_575;
/** A sheet states its column widths before its rows, so they are taken from this many. */
export const MEASURED_ROWS = 1000;
const CHUNK_BYTES = 512 * 1024;
const WIDTH = { least: 8, most: 70, filterButton: 4, padding: 2 };
const XML = {
  rowStart: encoded('<row r="'),
  rowNumberEnd: encoded('">'),
  rowEnd: encoded("</row>"),
  numberStart: encoded('"><v>'),
  numberEnd: encoded("</v></c>"),
};

function typed<Row>({ type }: Column<Row>, cell: Cell): SheetCell {
  return cell && type === "date" ? dateCell(String(cell)) : cell;
}

/** A table as a sheet, with a frozen header and filters. */
export class TableSheet<Row> {
  count = 0;
  private readonly firstRows: Cell[][] = [];
  private widths: number[] = [];
  private part = new DeflatedPart();
  private readonly bytes = new RowBytes();
  /** By column. */
  private readonly cellStarts: readonly EncodedText[];
  private readonly texts: TableTexts;

  constructor(
    readonly table: Table<Row>,
    private readonly mostRows: number,
  ) {
    this.cellStarts = table.columns.map((_, index) => encoded(`<c r="${columnLetters(index)}`));
    this.texts = new TableTexts(table.columns, {
      text: afterAddressXml,
      date: (text) => afterAddressXml(dateCell(text)),
    });
  }

  get fits(): boolean {
    return this.count <= this.mostRows;
  }

  add(row: Row): void {
    this.count++;
    if (this.count === this.mostRows + 1) this.part = new DeflatedPart();
    if (!this.fits) return;
    if (this.count > MEASURED_ROWS) this.addRowBytes(row);
    else if (this.firstRows.push(this.table.columns.map((column) => cellOf(column, row))) === MEASURED_ROWS)
      this.begin();
  }

  /** Call it once, after the last row. */
  finish(): SheetPart {
    if (this.count < MEASURED_ROWS) this.begin();
    const sheet = { name: this.table.name, widths: this.widths, tableRows: this.count };
    return { ...sheet, part: this.part.add(this.bytes.take()).add(sheetEdges(sheet).end) };
  }

  private begin(): void {
    const { name, columns } = this.table;
    this.widths = columns.map((column, at) => {
      const longest = Math.max(0, ...this.firstRows.map((cells) => String(cells[at] ?? "").length));
      const needed = Math.max(column.name.length + WIDTH.filterButton, longest + WIDTH.padding);
      return Math.min(WIDTH.most, Math.max(WIDTH.least, needed));
    });
    const header = columns.map((column): SheetCell => ({ value: column.name, style: "heading" }));
    const rows = this.firstRows.splice(0).map((cells) => cells.map((cell, at) => typed(columns[at], cell)));
    this.part.add(sheetEdges({ name, widths: this.widths, tableRows: this.count }).start + rowsXml([header, ...rows]));
  }

  /** Writes what `rowsXml` would, without making strings. */
  private addRowBytes(row: Row): void {
    const { bytes, cellStarts, texts } = this;
    const { columns } = this.table;
    bytes.addText(XML.rowStart);
    const rowNumber = bytes.addRepeatable(this.count + 1);
    bytes.addText(XML.rowNumberEnd);
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index];
      const value = column.read(row);
      if (typeof value === "number" ? !Number.isFinite(value) : !value) continue;
      bytes.addText(cellStarts[index]);
      bytes.addText(rowNumber);
      if (typeof value === "number") {
        bytes.addText(XML.numberStart);
        bytes.addNumber(value / column.divisor, column.scale);
        bytes.addText(XML.numberEnd);
      } else bytes.addText(texts.of(index, value as string));
    }
    bytes.addText(XML.rowEnd);
    if (bytes.length >= CHUNK_BYTES) this.part.add(bytes.take());
  }
}
