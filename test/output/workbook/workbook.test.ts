import { readFileSync } from "node:fs";
import { join } from "node:path";
import { crc32, inflateRawSync } from "node:zlib";
import fc from "fast-check";
import readExcelFile from "read-excel-file/node";
import { expect, test } from "vitest";
import { TABLE_NAMES } from "../../../src/output/tables/run-tables.js";
import { cellOf, dateColumn, numberColumn, textColumn } from "../../../src/output/tables/table.js";
import { firstSheetXml } from "../../../src/output/workbook/first-sheet.js";
import { columnLetters, dateCell, rowsXml, sheetEdges, stylesXml } from "../../../src/output/workbook/sheet-xml.js";
import { summarySheet } from "../../../src/output/workbook/summary-sheet.js";
import { TableSheet } from "../../../src/output/workbook/table-sheet.js";
import { Workbook } from "../../../src/output/workbook/workbook.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { planOf, run } from "../../support/run.js";
import { rowsOf, SHOP } from "../results.js";

test("the summary comes first, and each sheet is its CSV with types", async () => {
  const cwd = scratchFolder({ "s.pf": SHOP });
  podfall(["run", "s.pf", "--xlsx", "--out", ".", "--no-report"], { cwd });
  const [summary, ...sheets] = await readExcelFile(readFileSync(join(cwd, "results.xlsx")));
  expect([summary.sheet, summary.data[0][0]]).toEqual(["Summary", "Shop"]);
  expect(sheets.map(({ sheet }) => sheet)).toEqual(TABLE_NAMES.filter((name) => name !== "cgroups"));
  const typed = (cell: string) => {
    if (/^\d{4}-\d\d-\d\d/.test(cell)) return { seconds: Date.parse(`${cell.padEnd(19, " 00:00:00")}Z`) / 1000 };
    return cell === "" ? null : Number.isNaN(Number(cell)) ? cell.trim() : Number(cell);
  };
  for (const { sheet, data } of sheets) {
    const rows = rowsOf(join(cwd, `${sheet}.csv`));
    const found = data.map((row) =>
      row.map((cell) => (cell instanceof Date ? { seconds: Math.round(+cell / 1000) } : cell)),
    );
    expect(found).toEqual([Object.keys(rows[0]), ...rows.map((row) => Object.values(row).map(typed))]);
  }
});

test("the workbook has the same bytes in every time zone", () => {
  const cwd = scratchFolder({ "s.pf": SHOP });
  const [west, east] = ["America/Los_Angeles", "Asia/Tokyo"].map((TZ) => {
    podfall(["run", "s.pf", "--xlsx", "--out", "out", "--no-report"], { cwd, env: { TZ } });
    return readFileSync(join(cwd, "out/results.xlsx"), "latin1");
  });
  expect(west).toBe(east);
});

test("a table's sheet has a frozen header and a filter, and no text that XML or Excel would misread", () => {
  const { start, end } = sheetEdges({ name: "t", widths: [10], tableRows: 2 });
  const xml = start + rowsXml([["name"], ["a\u0001\ud800_x0041_"], ["x".repeat(40_000)]]) + end;
  expect(xml).toContain('state="frozen"');
  expect(xml).toContain('<autoFilter ref="A1:A3"/>');
  expect(xml).toContain("<t>a_x005F_x0041_</t>");
  expect(xml).toContain(`<t>${"x".repeat(32_766)}…</t>`);
  expect([0, 25, 26, 701, 702].map(columnLetters)).toEqual(["A", "Z", "AA", "ZZ", "AAA"]);
});

test("the first sheet gives every text the room to be read whole, and prints one page wide", () => {
  const rows = [["x".repeat(100)], ["name", 1, "y".repeat(100)], ["label", "z"], ["count", 2]];
  const xml = firstSheetXml({ name: "t", widths: [20, 10, 30], rows });
  expect(xml).toContain('<mergeCells count="2"><mergeCell ref="A1:C1"/><mergeCell ref="B3:C3"/></mergeCells>');
  expect(Array.from(xml.matchAll(/ ht="(\d+)"/g), ([, points]) => points / 15)).toEqual([2, 4, 1, 1]);
  const [, style] = /<c r="C2" s="(\d+)"/.exec(xml);
  expect(stylesXml().split("<cellXfs")[1].split("<xf ")[Number(style) + 1]).toContain('wrapText="1"');
  expect(xml).toMatch(/fitToPage="1".*<pageSetup orientation="landscape" fitToHeight="0"/);
});

test("rows written straight into bytes have the XML that strings give", () => {
  const columns = [
    textColumn("text", (row) => row[0]),
    numberColumn("number", (row) => row[1], 3, 1024),
    dateColumn("date", (row) => row[2]),
  ];
  const text = fc.string({ unit: fc.constantFrom(..."<&> _x0añ😀\n") });
  const date = fc.constantFrom("", "2026-08-15", "2026-08-15 13:00:10");
  const rows = fc.sample(fc.tuple(text, fc.oneof(fc.double(), fc.nat()), date), { seed: 1, numRuns: 12_000 });
  const sheet = new TableSheet({ name: "t", columns }, Infinity);
  for (const row of rows) sheet.add(row);
  const { part } = sheet.finish();
  const bytes = inflateRawSync(Buffer.concat(part.chunks));
  const header = columns.map(({ name }) => ({ value: name, style: "heading" }));
  const cells = rows.map((row) => [row[0], cellOf(columns[1], row), row[2] && dateCell(row[2])]);
  expect(/<sheetData>(.*)<\/sheetData>/s.exec(bytes.toString())[1]).toBe(rowsXml([header, ...cells]));
  expect([part.size, part.crc]).toEqual([bytes.length, crc32(bytes)]);
});

test("a table too long for a sheet is left out with a warning, and awkward text stays as it is", async () => {
  const text = 'scenario "constructor" { duration 1m }\nnode n { capacity cpu=1, memory=1Gi }';
  const workbook = new Workbook(4);
  const texts = ["=1+1", "<b>&", "__proto__", "ñ😀"];
  texts.forEach(workbook.addSheet({ name: "short", columns: [textColumn<string>("text", (row) => row)] }));
  [1, 2, 3, 4, 5].forEach(workbook.addSheet({ name: "long", columns: [numberColumn<number>("n", (row) => row)] }));
  const origin = { command: "podfall", files: [], settings: [] };
  const incidents = { disruptions: [], neverRan: [], waits: [], otherProblems: [] };
  const summary = { ...run(text).summary, sampleSeconds: 10 };
  const sheets = await readExcelFile(
    workbook.bytes((omissions) => summarySheet({ plan: planOf(text), summary, incidents, origin }, omissions)),
  );
  expect(sheets.map(({ sheet }) => sheet)).toEqual(["Summary", "short"]);
  expect(sheets[1].data.flat()).toEqual(["text", ...texts]);
  expect(sheets[0].data[0][0]).toBe("constructor");
  expect(sheets[0].data[2][0]).toContain("leaves out long: it has 5 rows");
  expect(workbook.warnings.map(({ code }) => code)).toEqual(["sheet-too-long"]);
});
