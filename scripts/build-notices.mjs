// Writes the licences of the libraries that were bundled, which their terms ask to travel with the code.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Bundled separately, into the pages. */
const IN_PAGES = ["node_modules/uplot"];

function noticeOf(folder) {
  const { name, version, license, homepage } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const read = (file) => readFileSync(join(folder, file), "utf8").trim();
  const files = readdirSync(folder).sort();
  const texts = files.filter((file) => /^(licen[cs]e|notice|copying)/i.test(file)).map(read);
  // Some libraries keep their licence as the last section of their README.
  const readme = files.filter((file) => /^readme/i.test(file)).map(read)[0] ?? "";
  const text = texts.join("\n\n") || readme.match(/^(?:#+ *)?licen[cs]e\b[\s\S]*/im)?.[0];
  if (!text && !license) throw new Error(`${name} is bundled, but states no licence.`);
  return `${name} ${version} (${license})\n\n${text ?? `Its package holds no licence text. See ${homepage}`}`;
}

/** `metafiles` are esbuild's, one for each bundle. */
export function noticesOf(metafiles) {
  const inputs = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap((output) => Object.keys(output.inputs));
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  const notices = [...new Set([...folders, ...IN_PAGES])].map(noticeOf).sort();
  const text = ["podfall's bundle includes these libraries.", ...notices].join(`\n\n${"-".repeat(80)}\n\n`);
  return `${text}\n`;
}

export function buildNotices(outdir, metafiles) {
  writeFileSync(join(outdir, "THIRD-PARTY-NOTICES.txt"), noticesOf(metafiles));
}
