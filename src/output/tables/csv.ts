import { once } from "node:events";
import type { Transform, Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { format } from "@fast-csv/format";
import { invariant } from "../../engine/invariant.js";
import type { CsvDialect } from "./dialect.js";
import { encoded, RowBytes, TableTexts } from "./row-bytes.js";
import type { Table } from "./table.js";

const OPENS_A_FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const WHOLE_NUMBER = /^-\d+$/;
const ROW_END = "\r\n";
const ROW_END_BYTES = encoded(ROW_END);
const CHUNK_BYTES = 128 * 1024;

/** An apostrophe makes a spreadsheet take the cell as text. */
function guarded(text: string): string {
  // The formatter drops NULs, which would uncover whatever they hide.
  const kept = text.includes("\0") ? text.replaceAll("\0", "") : text;
  return OPENS_A_FORMULA.test(kept) && !WHOLE_NUMBER.test(kept) ? `'${kept}` : kept;
}

/** Has fast-csv quote a text at a time. A pass through its stream costs more than simulating a row, so callers cache. */
class Quoter {
  private readonly formatter: Transform;
  private row: Buffer | undefined;

  constructor(separator: string) {
    this.formatter = format({ delimiter: separator, rowDelimiter: ROW_END });
    this.formatter.on("data", (row: Buffer) => {
      this.row = row;
    });
    // The formatter puts a line end before every row but the first, so a first row makes the rest alike.
    this.formatRow("first");
  }

  fieldOf(text: string): Buffer {
    return this.formatRow(guarded(text)).subarray(ROW_END.length);
  }

  private formatRow(text: string): Buffer {
    this.formatter.write([text]);
    const { row } = this;
    this.row = undefined;
    invariant(row, "the CSV formatter gives a row back at once");
    return row;
  }
}

/** Takes rows at any time. A caller that writes many must await `drained` now and then, which throws any failure. */
export class CsvWriter<Row> {
  private readonly finished: Promise<void>;
  private readonly bytes: RowBytes;
  private readonly texts: TableTexts;
  private readonly separatorByte: number;

  constructor(
    private readonly table: Table<Row>,
    { separator, decimalMark, hasByteOrderMark }: CsvDialect,
    private readonly destination: Writable,
  ) {
    const quoter = new Quoter(separator);
    this.finished = finished(destination);
    this.finished.catch(() => undefined);
    this.bytes = new RowBytes(decimalMark);
    this.separatorByte = separator.charCodeAt(0);
    // A date is podfall's own digits, which need no quotes.
    this.texts = new TableTexts(table.columns, { text: (text) => quoter.fieldOf(text), date: (text) => text });
    const header = table.columns.map(({ name }) => quoter.fieldOf(name)).join(separator);
    this.bytes.addText(encoded(`${hasByteOrderMark ? "\ufeff" : ""}${header}${ROW_END}`));
  }

  write(row: Row): void {
    const { bytes, texts, separatorByte } = this;
    const { columns } = this.table;
    for (let index = 0; index < columns.length; index++) {
      const column = columns[index];
      const value = column.read(row);
      if (index > 0) bytes.addByte(separatorByte);
      if (typeof value === "number") {
        if (Number.isFinite(value)) bytes.addNumber(value / column.divisor, column.scale);
      } else if (value) bytes.addText(texts.of(index, value));
    }
    bytes.addText(ROW_END_BYTES);
    if (bytes.length >= CHUNK_BYTES) this.destination.write(Buffer.from(bytes.take()));
  }

  async drained(): Promise<void> {
    if (this.destination.destroyed) await this.finished;
    else if (this.destination.writableNeedDrain) await once(this.destination, "drain");
  }

  async close(): Promise<void> {
    if (!this.destination.writableEnded) this.destination.end(this.bytes.take());
    await this.finished;
  }
}
