// The pieces that a workbook's first sheet is laid out from.
import { factsOf, type Provenance } from "../account/provenance.js";
import type { Caveats, ExplainedSentence } from "../account/verdict.js";
import type { SheetCell } from "./sheet-xml.js";

export type SheetRow = readonly SheetCell[];

function isNumber(cell: SheetCell | undefined): boolean {
  return typeof (typeof cell === "object" ? cell?.value : cell) === "number";
}

/** A block without rows is left out, headings and all. */
export function block(headings: readonly string[], rows: readonly SheetRow[]): SheetRow[] {
  const head = headings.map(
    (value, at): SheetCell => ({ value, style: rows.some((row) => isNumber(row[at])) ? "numberHeading" : "heading" }),
  );
  return rows.length === 0 ? [] : [[], head, ...rows];
}

/** Rounded as the page and the terminal round, since a spreadsheet would take half a cent the other way. */
export function moneyCell(value: number | undefined): SheetCell {
  return { value: value === undefined ? undefined : Number(value.toFixed(2)), style: "money" };
}

export function warningRows(texts: readonly string[]): SheetRow[] {
  return texts.map((value) => [{ value, style: "warning" }]);
}

export function statementRows({ headline, details }: ExplainedSentence): SheetRow[] {
  return [...warningRows([headline]), ...details.map((text) => [text])];
}

export function caveatRows({ cautions, accepted }: Caveats): SheetRow[] {
  return [...cautions.flatMap(statementRows), ...accepted.map((text) => [text])];
}

export function provenanceRows(provenance: Provenance): SheetRow[] {
  return block(["How this was made"], [["Command", provenance.command], ...factsOf(provenance)]);
}
