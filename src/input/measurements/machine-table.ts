// Reads the table of a `machines` statement: one row for each way to buy each machine.

import { fail, type Span, startOf } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { nearest } from "../../diagnostics/suggest.js";
import { machineLabels } from "../../scenario/machines/labels.js";
import type { CapacityType, MachineTable, MachineType, Offering } from "../../scenario/objects/machine.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { milliQuantity, parseQuantity, type Quantity, wholeQuantity } from "../../units/quantity.js";
import type { SourceFile } from "../files.js";
import { type FileOptions, quoted, type ReadContext } from "./context.js";
import { cellAt, type Grid, type GridRow, isComment, readGrid, spanOfCell } from "./grid.js";
import { NumberReader } from "./numbers.js";
import { type MeasuredUnit, NO_UNIT, parseUnit, splitBrackets } from "./units.js";

const NEEDED = ["name", "cpu", "memory", "price"] as const;
const COLUMNS = [...NEEDED, "pods", "arch", "zone", "capacity_type", "resources", "labels"] as const;
type ColumnName = (typeof COLUMNS)[number];

const FORM = `Its header needs ${NEEDED.join(", ")}.`;
/** No machine has less, so a smaller figure lacks its unit. */
const LEAST_MEMORY_BYTES = 64 * MEBIBYTE;
const CURRENCY = /^(?:[A-Z]{3}|[A-Z]{0,2}\p{Sc})\s*|\s*(?:[A-Z]{3}|\p{Sc})$/gu;
const ARCHES = new Map([
  ["", "amd64"],
  ["x86_64", "amd64"],
  ["x86-64", "amd64"],
  ["x64", "amd64"],
  ["aarch64", "arm64"],
]);
const CAPACITY_TYPES = new Map<string, CapacityType>([
  ["", "on-demand"],
  ["ondemand", "on-demand"],
  ["spot", "spot"],
]);

interface Heading {
  readonly key: string;
  /** As in `memory (GiB)` or `memory_gib`. */
  readonly unit: string;
}

function headingOf(cell: string | number): Heading {
  const [name, inBrackets] = splitBrackets(String(cell));
  const key = name.toLowerCase().replace(/^capacity[ -]?type$/, "capacity_type");
  const [, stem, suffix] = /^(cpu|memory)[_ ](\w+)$/i.exec(name) ?? [];
  return stem !== undefined && parseUnit(suffix)
    ? { key: stem.toLowerCase(), unit: suffix }
    : { key, unit: inBrackets };
}

function neededIn({ cells }: GridRow): ColumnName[] {
  return NEEDED.filter((name) => cells.some((cell) => headingOf(cell).key === name));
}

/** Two of the columns are enough to find the header, so that a missing one can be named. */
function isHeader(row: GridRow): boolean {
  return !isComment(row) && neededIn(row).length >= 2;
}

/** The rows under the header, read by column. */
class Table {
  readonly rows: readonly GridRow[];
  private readonly headings: readonly Heading[];
  private readonly numberReader: NumberReader;

  constructor(
    private readonly grid: Grid,
    private readonly header: GridRow,
    locale: string | undefined,
  ) {
    this.headings = header.cells.map(headingOf);
    this.rows = grid.rows.filter((row) => row.line > header.line && !isComment(row));
    const price = this.columnOf("price");
    const withoutCurrency = (cell: string | number, column: number): string | number =>
      column === price && typeof cell === "string" ? cell.replace(CURRENCY, "") : cell;
    const rows = this.rows.map((row) => ({ ...row, cells: row.cells.map(withoutCurrency) }));
    this.numberReader = new NumberReader({ ...grid, rows }, locale);
  }

  checkShape({ report }: ReadContext): void {
    const { grid, header, headings } = this;
    const spanAt = (column: number): Span => spanOfCell(grid.file, header, column);
    const missing = NEEDED.find((name) => this.columnOf(name) < 0);
    if (missing) fail("data-format", `${grid.file} has no column "${missing}".`, spanAt(0), FORM);
    if (this.rows.length === 0) fail("data-format", `${grid.file} lists no machine.`, spanAt(0));
    for (const [column, { key }] of headings.entries()) {
      const known = COLUMNS.find((name) => name === key);
      const meant = known ? undefined : (nearest(key, COLUMNS) as ColumnName | undefined);
      if (known && this.columnOf(known) < column) fail("duplicate", `There are two columns "${key}".`, spanAt(column));
      if (meant && this.columnOf(meant) < 0)
        report.warn(
          "unknown-word",
          `The column ${quoted(key)} is ignored.`,
          spanAt(column),
          `Did you mean "${meant}"?`,
        );
    }
    const long = this.rows.find(({ cells }) => cells.slice(headings.length).some((cell) => cell !== ""));
    if (long) {
      const span = spanOfCell(grid.file, long, headings.length);
      fail(
        "data-cell",
        `Row ${long.line} has more cells than the header.`,
        span,
        "Quote a cell that holds the separator.",
      );
    }
  }

  text(name: ColumnName, index: number): string {
    return String(cellAt(this.rows[index], this.columnOf(name)));
  }

  /** NaN for an empty cell, and all along a column that the table lacks. */
  numbers(name: ColumnName, kind?: MeasuredUnit["kind"]): readonly number[] {
    const column = this.columnOf(name);
    if (column < 0) return this.rows.map(() => Number.NaN);
    const written = kind === undefined ? "" : this.headings[column].unit;
    const unit = written === "" ? NO_UNIT : parseUnit(written);
    if (unit === undefined)
      fail("data-format", `${quoted(written)} is not a unit.`, spanOfCell(this.grid.file, this.header, column));
    const read = this.numberReader.read(column, unit);
    if (read.kind !== undefined && read.kind !== kind) this.refuse(name, 0, "has a unit of something else");
    return read.values;
  }

  /** Reads `a=1 b=2`. Commas and semicolons part the pairs too. */
  pairs(name: ColumnName, index: number): [string, string][] {
    const texts = this.text(name, index).split(/[\s,;]+/);
    return texts
      .filter((text) => text !== "")
      .map((text) => {
        const [, key, value] = /^([^=]+)=([^=]*)$/.exec(text) ?? this.refuse(name, index, "is not a list of key=value");
        return [key, value];
      });
  }

  refuse(name: ColumnName, index: number, cause: string, suggestion?: string): never {
    const row = this.rows[index];
    const text = this.text(name, index);
    const message = `The ${name} in row ${row.line} ${text === "" ? "is empty" : `(${quoted(text)}) ${cause}`}.`;
    return fail("data-cell", message, spanOfCell(this.grid.file, row, this.columnOf(name)), suggestion);
  }

  private columnOf(name: ColumnName): number {
    return this.headings.findIndex(({ key }) => key === name);
  }
}

type NumberColumns = Readonly<Record<"cpu" | "memory" | "price" | "pods", readonly number[]>>;

function capacityAt(table: Table, { cpu, memory, pods }: NumberColumns, index: number): Map<string, Quantity> {
  if (!(cpu[index] >= 0.001 && cpu[index] < 1e6)) table.refuse("cpu", index, "is not a number of cores");
  if (!(memory[index] >= LEAST_MEMORY_BYTES && memory[index] <= Number.MAX_SAFE_INTEGER))
    table.refuse("memory", index, "cannot be a machine's in bytes", "Write 16Gi, or head the column: memory (GiB)");
  const capacity = new Map([
    ["cpu", milliQuantity(Math.round(cpu[index] * 1000))],
    ["memory", wholeQuantity(Math.round(memory[index]), "binary")],
  ]);
  if (!Number.isNaN(pods[index])) {
    if (!Number.isSafeInteger(pods[index]) || pods[index] < 1) table.refuse("pods", index, "is not a count above 0");
    capacity.set("pods", wholeQuantity(pods[index]));
  }
  for (const [key, text] of table.pairs("resources", index)) {
    const amount = parseQuantity(text);
    if (amount === undefined || amount.nanos < 0n)
      table.refuse("resources", index, "has an amount that is no quantity");
    if (capacity.has(key)) table.refuse("resources", index, `gives ${quoted(key)} again`);
    capacity.set(key, amount);
  }
  return capacity;
}

function offeringAt(table: Table, { price }: NumberColumns, index: number): Offering {
  const capacityType = CAPACITY_TYPES.get(table.text("capacity_type", index).toLowerCase().replace(/[-_ ]/g, ""));
  if (capacityType === undefined) table.refuse("capacity_type", index, "is neither on-demand nor spot");
  if (!(price[index] >= 0)) table.refuse("price", index, "is not a price", "Give the price of an hour.");
  return { zone: table.text("zone", index), capacityType, price: price[index] };
}

function shapeOf({ capacity, labels }: MachineType): string {
  return JSON.stringify([[...capacity].map(([key, { nanos }]) => `${key}=${nanos}`).sort(), [...labels].sort()]);
}

function typesOf(table: Table): MachineType[] {
  const numbers = {
    cpu: table.numbers("cpu", "cpu"),
    memory: table.numbers("memory", "memory"),
    price: table.numbers("price"),
    pods: table.numbers("pods"),
  };
  const types = new Map<string, MachineType & { readonly offerings: Offering[] }>();
  const bought = new Set<string>();
  for (const index of table.rows.keys()) {
    const name = table.text("name", index) || table.refuse("name", index, "");
    const arch = table.text("arch", index).toLowerCase();
    const capacity = capacityAt(table, numbers, index);
    const labels = machineLabels(name, ARCHES.get(arch) ?? arch, capacity, table.pairs("labels", index));
    const type = types.get(name) ?? { name, capacity, labels, offerings: [] };
    if (shapeOf(type) !== shapeOf({ ...type, capacity, labels }))
      table.refuse("name", index, "has another size or other labels than in an earlier row");
    const offering = offeringAt(table, numbers, index);
    const key = JSON.stringify([name, offering.zone, offering.capacityType]);
    if (bought.has(key)) table.refuse("name", index, "already has a price for this zone and capacity type");
    bought.add(key);
    type.offerings.push(offering);
    types.set(name, type);
  }
  return [...types.values()];
}

export async function readMachineTable(
  file: SourceFile,
  options: FileOptions,
  context: ReadContext,
): Promise<MachineTable> {
  const grid = await readGrid(file, options, context.span, (rows) => rows.some(isHeader));
  checkLimit("machineRows", grid.rows.length - 1, context.span);
  const header = grid.rows.find(isHeader);
  if (header === undefined) fail("data-format", `${file.name} is not a table of machines.`, startOf(file.name), FORM);
  const table = new Table(grid, header, options.locale);
  table.checkShape(context);
  return { file: file.name, types: typesOf(table) };
}
