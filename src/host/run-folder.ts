import { readFileSync } from "node:fs";
import { join } from "node:path";
import { headerPattern } from "../output/tables/csv.js";
import { runTables, TABLE_NAMES } from "../output/tables/run-tables.js";
import type { ResultFolder } from "./result-folder.js";

export const SUMMARY = { name: "summary.json", pattern: /"podfallVersion"/ };
/** The workbook carries a part of this name, which a spreadsheet program drops when someone saves changes. */
export const WORKBOOK = { name: "results.xlsx", pattern: /docProps\/podfall\.xml/ };

const LONGEST_FOLDER_NAME = 50;
const RESERVED_ON_WINDOWS = /^(con|prn|aux|nul|com\d|lpt\d)$/;

/** A folder for each case, safe on any file system and distinct even on one that ignores letter case. */
export function caseFolders(caseNames: readonly string[]): string[] {
  const taken = new Set<string>();
  return caseNames.map((name) => {
    const words = name
      .normalize("NFKC")
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["case"];
    const short = [...words.join("-")].slice(0, LONGEST_FOLDER_NAME).join("").replace(/-$/, "");
    const stem = RESERVED_ON_WINDOWS.test(short) ? `case-${short}` : short;
    let folder = stem;
    for (let count = 2; taken.has(folder); count++) folder = `${stem}-${count}`;
    taken.add(folder);
    return folder;
  });
}

function earlierCaseNames(path: string): string[] {
  try {
    const { cases } = JSON.parse(readFileSync(join(path, SUMMARY.name), "utf8")) as { cases: { case: unknown }[] };
    return cases.map((summary) => String(summary.case));
  } catch {
    return [];
  }
}

/** Whatever the last run left here goes when the new results come, so that nothing old passes for new. */
export function retireEarlierRun(folder: ResultFolder, newCaseFolders: readonly string[]): void {
  const tables = runTables(() => "");
  for (const place of new Set(["", ...caseFolders(earlierCaseNames(folder.path)), ...newCaseFolders])) {
    for (const name of TABLE_NAMES) folder.retire(join(place, `${name}.csv`), headerPattern<never>(tables[name]));
    for (const { name, pattern } of [SUMMARY, WORKBOOK]) folder.retire(join(place, name), pattern);
    folder.writePage(undefined, place);
  }
}

export function writeSummary(folder: ResultFolder, document: object, place: string = ""): void {
  folder.write(join(place, SUMMARY.name), `${JSON.stringify(document, null, 2)}\n`, SUMMARY.pattern);
}
