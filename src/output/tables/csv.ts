import { once } from "node:events";
import type { Writable } from "node:stream";
import { finished } from "node:stream/promises";
import { FormatterOptions } from "@fast-csv/format/build/src/FormatterOptions.js";
import { FieldFormatter } from "@fast-csv/format/build/src/formatter/FieldFormatter.js";
import type { CsvDialect } from "./dialect.js";
import type { Cell, Table } from "./table.js";

const OPENS_A_FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const WHOLE_NUMBER = /^-\d+$/;
const ROW_END = "\r\n";
const CHUNK_LENGTH = 64 * 1024;
const IDENTIFYING_COLUMNS = 3;

/** An apostrophe makes a spreadsheet take the cell as text. */
function guarded(text: string): string {
  // The formatter drops NULs, which would uncover whatever they hide.
  const kept = text.includes("\0") ? text.replaceAll("\0", "") : text;
  return OPENS_A_FORMULA.test(kept) && !WHOLE_NUMBER.test(kept) ? `'${kept}` : kept;
}

function plainDigits(value: number): string {
  const text = String(value);
  return text.includes("e") ? value.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 20 }) : text;
}

/** Knows the table's header in any dialect. It goes by the last columns, because a sweep's first are its params. */
export function headerPattern<Row>({ columns }: Table<Row>): RegExp {
  const names = columns.slice(-IDENTIFYING_COLUMNS).map(({ name }) => name.replace(/\W/g, "."));
  return new RegExp(`^.*${names.join('"?[,;]"?')}`);
}

/**
 * Takes rows at any time. Whoever writes many must wait for `drained` now and then, which also throws any failure.
 * It uses fast-csv's quoting without its stream, which costs more for each row than the simulation does.
 */
export class CsvWriter<Row> {
  private readonly formatter: FieldFormatter<string[], string[]>;
  private readonly finished: Promise<void>;
  /** A column's text is often that of the row above. */
  private readonly lastCells: Cell[];
  private readonly fields: string[];
  private chunk: string;

  constructor(
    private readonly table: Table<Row>,
    private readonly dialect: CsvDialect,
    private readonly destination: Writable,
  ) {
    const { separator, hasByteOrderMark } = dialect;
    this.formatter = new FieldFormatter(new FormatterOptions({ delimiter: separator, rowDelimiter: ROW_END }));
    this.finished = finished(destination);
    this.finished.catch(() => undefined);
    this.lastCells = table.columns.map(({ name }) => name);
    this.fields = this.lastCells.map((name) => this.fieldOf(name));
    this.chunk = `${hasByteOrderMark ? "\ufeff" : ""}${this.fields.join(separator)}${ROW_END}`;
  }

  private fieldOf(cell: Cell): string {
    const { decimalMark } = this.dialect;
    if (typeof cell !== "number") return cell ? this.formatter.format(guarded(cell), 0, false) : "";
    return decimalMark === "." ? plainDigits(cell) : plainDigits(cell).replace(".", decimalMark);
  }

  write(row: Row): void {
    const { table, lastCells, fields } = this;
    for (let index = 0; index < fields.length; index++) {
      const cell = table.columns[index].cellOf(row);
      if (cell !== lastCells[index]) fields[index] = this.fieldOf(cell);
      lastCells[index] = cell;
    }
    this.chunk += fields.join(this.dialect.separator) + ROW_END;
    if (this.chunk.length < CHUNK_LENGTH) return;
    this.destination.write(this.chunk);
    this.chunk = "";
  }

  async drained(): Promise<void> {
    if (this.destination.destroyed) await this.finished;
    else if (this.destination.writableNeedDrain) await once(this.destination, "drain");
  }

  async close(): Promise<void> {
    if (!this.destination.writableEnded) this.destination.end(this.chunk);
    await this.finished;
  }
}
