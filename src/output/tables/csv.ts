import { once } from "node:events";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type CsvFormatterStream, format } from "@fast-csv/format";
import type { CsvDialect } from "./dialect.js";
import type { Cell, Table } from "./table.js";

const OPENS_A_FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const WHOLE_NUMBER = /^-\d+$/;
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

function fieldOf(cell: Cell, { decimalMark }: CsvDialect): string {
  if (typeof cell !== "number") return cell ? guarded(cell) : "";
  return decimalMark === "." ? plainDigits(cell) : plainDigits(cell).replace(".", decimalMark);
}

/** Knows the table's header in any dialect. It goes by the last columns, because a sweep's first are its params. */
export function headerPattern<Row>({ columns }: Table<Row>): RegExp {
  const names = columns.slice(-IDENTIFYING_COLUMNS).map(({ name }) => name.replace(/\W/g, "."));
  return new RegExp(`^.*${names.join('"?[,;]"?')}`);
}

/** Takes rows at any time. Whoever writes many must wait for `drained` now and then, which also throws any failure. */
export class CsvWriter<Row> {
  private readonly stream: CsvFormatterStream<string[], string[]>;
  private readonly finished: Promise<void>;

  constructor(
    private readonly table: Table<Row>,
    private readonly dialect: CsvDialect,
    destination: Writable,
  ) {
    const { separator: delimiter, hasByteOrderMark: writeBOM } = dialect;
    this.stream = format({ delimiter, writeBOM, rowDelimiter: "\r\n", includeEndRowDelimiter: true });
    this.finished = pipeline(this.stream, destination);
    this.finished.catch(() => undefined);
    // As a row, so that a table with no others still has its byte-order mark.
    this.stream.write(table.columns.map(({ name }) => guarded(name)));
  }

  write(row: Row): void {
    this.stream.write(this.table.columns.map(({ cellOf }) => fieldOf(cellOf(row), this.dialect)));
  }

  async drained(): Promise<void> {
    if (this.stream.destroyed) await this.finished;
    else if (this.stream.writableNeedDrain) await once(this.stream, "drain");
  }

  async close(): Promise<void> {
    if (!this.stream.writableEnded) this.stream.end();
    await this.finished;
  }
}
