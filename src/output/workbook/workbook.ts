import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { figure } from "../../units/wording.js";
import type { Table } from "../tables/table.js";
import { DeflatedPart } from "./deflated-part.js";
import { firstSheetXml } from "./first-sheet.js";
import type { Sheet } from "./sheet-xml.js";
import { MOST_SHEET_ROWS, TableSheet } from "./table-sheet.js";
import { xlsxBytes } from "./xlsx.js";

/** results.xlsx: a summary, then a sheet for each table. A table too long for a sheet is left out whole, with a warning. */
export class Workbook {
  private readonly sheets: TableSheet<never>[] = [];

  constructor(private readonly mostRows: number = MOST_SHEET_ROWS) {}

  get warnings(): Diagnostic[] {
    return this.sheets
      .filter(({ fits }) => !fits)
      .map(({ table: { name }, count }) => ({
        severity: "warning",
        code: "sheet-too-long",
        message: `The workbook leaves out ${name}: it has ${figure(count)} rows, and an Excel sheet holds ${figure(this.mostRows)}.`,
        suggestion: `Use ${name}.csv, which is never cut, or make fewer rows with --every or --duration.`,
      }));
  }

  addSheet<Row>(table: Table<Row>): (row: Row) => void {
    const sheet = new TableSheet(table, this.mostRows);
    this.sheets.push(sheet);
    return (row) => sheet.add(row);
  }

  /** Call it once. `firstSheet` is given sentences on the tables that are left out. */
  bytes(firstSheet: (omissions: readonly string[]) => Sheet): Buffer {
    const omissions = this.warnings.map(({ message, suggestion }) => `${message} ${suggestion}`);
    const tables = this.sheets.filter(({ fits }) => fits).map((sheet) => sheet.finish());
    const first = firstSheet(omissions);
    return xlsxBytes([{ ...first, part: new DeflatedPart().add(firstSheetXml(first)) }, ...tables]);
  }
}
