/** A `date` is local time as `YYYY-MM-DD HH:MM:SS` or `YYYY-MM-DD`. */
export type ColumnType = "text" | "number" | "date";

/** Nothing, and the empty text, leave the cell blank. */
export type Cell = string | number | undefined;

export interface Column<Row> {
  readonly name: string;
  readonly type: ColumnType;
  readonly cellOf: (row: Row) => Cell;
}

/** One description serves the CSV file and the workbook's sheet. */
export interface Table<Row> {
  /** Without `.csv`. */
  readonly name: string;
  readonly columns: readonly Column<Row>[];
}

export function textColumn<Row>(name: string, read: (row: Row) => string | null | undefined): Column<Row> {
  return { name, type: "text", cellOf: (row) => read(row) ?? undefined };
}

/** Rounded to at most `decimals`. What is not finite is blank. */
export function numberColumn<Row>(
  name: string,
  read: (row: Row) => number | null | undefined,
  decimals: number = 6,
): Column<Row> {
  const scale = 10 ** decimals;
  const cellOf = (row: Row): Cell => {
    const value = read(row);
    if (value === null || value === undefined || !Number.isFinite(value)) return undefined;
    return Number.isInteger(value) ? value : Math.round(value * scale) / scale;
  };
  return { name, type: "number", cellOf };
}

/** 0 or 1. */
export function flagColumn<Row>(name: string, read: (row: Row) => boolean): Column<Row> {
  return { name, type: "number", cellOf: (row) => Number(read(row)) };
}

export function dateColumn<Row>(name: string, read: (row: Row) => string): Column<Row> {
  return { name, type: "date", cellOf: read };
}
