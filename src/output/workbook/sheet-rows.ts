import { deflateRawSync, inflateRawSync } from "node:zlib";
import { convertDateToSerialNumber, getCellAddress, sanitizeTextContent } from "write-excel-file/utility";
import type { Cell, ColumnType } from "../tables/table.js";

/** Excel's 1,048,576, less the header. */
export const MOST_SHEET_ROWS = 1_048_575;
const LONGEST_CELL = 32_767;
const ROWS_A_CHUNK = 2000;
const WIDTH = { least: 8, most: 70, filterButton: 4, padding: 2 };

/** The workbook's numbers for its two date formats. */
export interface DateStyles {
  readonly dateTime: string;
  readonly date: string;
}

type StoredCell = Cell | null;

/** Cut to what a cell holds. Excel would read `_x0041_` as an escape, so that is itself escaped. */
export function cellText(text: string): string {
  return (text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL - 1)}…` : text).replace(
    /_(?=x[\da-f]{4}_)/gi,
    "_x005F_",
  );
}

function cellXml(cell: StoredCell, type: ColumnType, address: string, styles: DateStyles): string {
  if (cell === null || cell === undefined || cell === "") return "";
  if (typeof cell === "number") return `<c r="${address}"><v>${cell}</v></c>`;
  if (type === "date") {
    const serial = convertDateToSerialNumber(new Date(cell.includes(" ") ? `${cell.replace(" ", "T")}Z` : cell));
    return `<c r="${address}" s="${cell.includes(" ") ? styles.dateTime : styles.date}"><v>${serial}</v></c>`;
  }
  const space = cell.trim() === cell ? "" : ' xml:space="preserve"';
  return `<c r="${address}" t="inlineStr"><is><t${space}>${sanitizeTextContent(cellText(cell))}</t></is></c>`;
}

/**
 * A table's rows, kept compressed until the run ends. The workbook library needs about 4 KB for each row that it is
 * given, so it gets only the header and these rows are added to its sheet as finished XML.
 */
export class SheetRows {
  count = 0;
  private readonly longest: number[];
  private chunks: Buffer[] = [];
  private pending: Cell[][] = [];

  constructor(
    readonly name: string,
    readonly columns: readonly { readonly name: string; readonly type: ColumnType }[],
    private readonly mostRows: number,
  ) {
    this.longest = columns.map(({ name }) => name.length + WIDTH.filterButton - WIDTH.padding);
  }

  get fits(): boolean {
    return this.count <= this.mostRows;
  }

  get widths(): number[] {
    return this.longest.map((length) => Math.min(WIDTH.most, Math.max(WIDTH.least, length + WIDTH.padding)));
  }

  add(cells: Cell[]): void {
    this.count++;
    if (!this.fits) {
      [this.chunks, this.pending] = [[], []];
      return;
    }
    for (const [index, cell] of cells.entries()) {
      this.longest[index] = Math.max(this.longest[index], String(cell ?? "").length);
    }
    if (this.pending.push(cells) === ROWS_A_CHUNK) this.pack();
  }

  *xml(styles: DateStyles): Generator<Buffer> {
    this.pack();
    const letters = this.columns.map((_, index) => getCellAddress(0, index).slice(0, -1));
    let line = 1;
    for (const chunk of this.chunks) {
      const rows = (JSON.parse(inflateRawSync(chunk).toString()) as StoredCell[][]).map((cells) => {
        line++;
        const xml = cells.map((cell, at) => cellXml(cell, this.columns[at].type, `${letters[at]}${line}`, styles));
        return `<row r="${line}">${xml.join("")}</row>`;
      });
      yield Buffer.from(rows.join(""));
    }
  }

  private pack(): void {
    this.chunks.push(deflateRawSync(JSON.stringify(this.pending), { level: 1 }));
    this.pending = [];
  }
}
