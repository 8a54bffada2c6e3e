// An .xlsx file is a ZIP of XML parts: the sheets, their styles, and a few lists that tie them together.
import { Zip, type ZipInputFile } from "fflate";
import { DeflatedPart } from "./deflated-part.js";
import { columnLetters, type SheetLayout, SPREADSHEET_NAMESPACE, stylesXml, XML_DECLARATION } from "./sheet-xml.js";

export interface SheetPart extends SheetLayout {
  readonly part: DeflatedPart;
}

/** The ZIP format's number for the method. */
const DEFLATE = 8;

const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const RELATIONSHIPS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

function sheetPath(index: number): string {
  return `worksheets/sheet${index + 1}.xml`;
}

function contentTypesXml(sheets: readonly SheetLayout[]): string {
  const override = (path: string, type: string): string =>
    `<Override PartName="/xl/${path}" ContentType="${CONTENT_TYPE}.${type}+xml"/>`;
  return `${XML_DECLARATION}<Types xmlns="${PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
${override("workbook.xml", "sheet.main")}
${override("styles.xml", "styles")}
${sheets.map((_, index) => override(sheetPath(index), "worksheet")).join("\n")}
</Types>`;
}

/** The ids are `rId1`, `rId2` and so on, in the order given. */
function relationshipsXml(targets: readonly { readonly type: string; readonly path: string }[]): string {
  const entries = targets.map(
    ({ type, path }, index) => `<Relationship Id="rId${index + 1}" Type="${RELATIONSHIPS}/${type}" Target="${path}"/>`,
  );
  return `${XML_DECLARATION}<Relationships xmlns="${PACKAGE}/relationships">${entries.join("")}</Relationships>`;
}

function workbookXml(sheets: readonly SheetLayout[]): string {
  const entries = sheets.map(({ name }, at) => `<sheet name="${name}" sheetId="${at + 1}" r:id="rId${at + 1}"/>`);
  // LibreOffice shows a filter only if its range also has this name.
  const filters = sheets.flatMap(({ name, widths, tableRows }, index) => {
    if (tableRows === undefined) return [];
    const range = `${name}!$A$1:$${columnLetters(widths.length - 1)}$${tableRows + 1}`;
    return `<definedName name="_xlnm._FilterDatabase" localSheetId="${index}" hidden="1">${range}</definedName>`;
  });
  return `${XML_DECLARATION}<workbook xmlns="${SPREADSHEET_NAMESPACE}" xmlns:r="${RELATIONSHIPS}">
<bookViews><workbookView/></bookViews>
<sheets>${entries.join("")}</sheets>
${filters.length === 0 ? "" : `<definedNames>${filters.join("")}</definedNames>`}
</workbook>`;
}

export function xlsxBytes(sheets: readonly SheetPart[]): Buffer {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  const addPart = (filename: string, { size, crc, chunks: deflated }: DeflatedPart): void => {
    // A ZIP stores local time, so a fixed local date gives the same bytes in every time zone.
    const file: ZipInputFile = { filename, size, crc, compression: DEFLATE, mtime: new Date(1980, 0, 2) };
    zip.add(file);
    for (const [index, chunk] of deflated.entries()) file.ondata?.(null, chunk, index === deflated.length - 1);
  };
  const addXml = (path: string, xml: string): void => addPart(path, new DeflatedPart().add(xml));
  const sheetTargets = sheets.map((_, index) => ({ type: "worksheet", path: sheetPath(index) }));
  addXml("[Content_Types].xml", contentTypesXml(sheets));
  addXml("_rels/.rels", relationshipsXml([{ type: "officeDocument", path: "xl/workbook.xml" }]));
  addXml("xl/workbook.xml", workbookXml(sheets));
  addXml("xl/_rels/workbook.xml.rels", relationshipsXml([...sheetTargets, { type: "styles", path: "styles.xml" }]));
  addXml("xl/styles.xml", stylesXml());
  for (const [index, sheet] of sheets.entries()) addPart(`xl/${sheetPath(index)}`, sheet.part);
  // This part tells podfall's workbook from a user's in a folder that has lost its marker.
  addXml("docProps/podfall.xml", `${XML_DECLARATION}<podfall/>`);
  zip.end();
  return Buffer.concat(chunks);
}
