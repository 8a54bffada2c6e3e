/** A `date` is local time as `YYYY-MM-DD HH:MM:SS` or `YYYY-MM-DD`. */
export type ColumnType = "text" | "number" | "date";

/** Nothing, and the empty text, leave the cell blank. */
export type Cell = string | number | undefined;

export interface Column<Row> {
  readonly name: string;
  readonly type: ColumnType;
  /** Gives a number before it is divided and rounded. */
  readonly read: (row: Row) => Cell | null;
  /** How many of what `read` gives make one of the column's unit. */
  readonly divisor: number;
  /** 10 to the power of the most decimals that a number keeps. */
  readonly scale: number;
}

/** One description serves the CSV file and the workbook's sheet. */
export interface Table<Row> {
  /** Without `.csv`. */
  readonly name: string;
  readonly columns: readonly Column<Row>[];
}

export function textColumn<Row>(name: string, read: (row: Row) => string | null | undefined): Column<Row> {
  return { name, type: "text", read, divisor: 1, scale: 1 };
}

/** Rounded to at most `decimals`. What is not finite is blank. */
export function numberColumn<Row>(
  name: string,
  read: (row: Row) => number | null | undefined,
  decimals: number = 6,
  divisor: number = 1,
): Column<Row> {
  return { name, type: "number", read, divisor, scale: 10 ** decimals };
}

/** 0 or 1. */
export function flagColumn<Row>(name: string, read: (row: Row) => boolean): Column<Row> {
  return numberColumn(name, (row) => Number(read(row)));
}

export function dateColumn<Row>(name: string, read: (row: Row) => string): Column<Row> {
  return { name, type: "date", read, divisor: 1, scale: 1 };
}

export function rounded(value: number, scale: number): number {
  return Number.isInteger(value) ? value : Math.round(value * scale) / scale;
}

export function cellOf<Row>({ read, divisor, scale }: Column<Row>, row: Row): Cell {
  const value = read(row) ?? undefined;
  if (typeof value !== "number") return value;
  return Number.isFinite(value) ? rounded(value / divisor, scale) : undefined;
}
