// Writes grammar/ and the manual's reference tables from the source. With --check it only says what is stale.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { ebnf } from "./generate/ebnf.mjs";
import { editorFiles } from "./generate/editor.mjs";
import { manualPages } from "./generate/manual.mjs";
import { railroadPage } from "./generate/railroad.mjs";
import { rulesOf } from "./generate/rules.mjs";
import { loadSource } from "./generate/source.mjs";

const source = await loadSource();
const rules = rulesOf(new source.ScenarioParser());
const files = {
  "grammar/podfall.ebnf": ebnf(rules, source.PATTERNS),
  "grammar/railroad.html": railroadPage(rules, source.PATTERNS),
  ...editorFiles(source),
  ...manualPages(source),
};

const stale = Object.keys(files).filter((path) => !existsSync(path) || readFileSync(path, "utf8") !== files[path]);
for (const path of stale) {
  if (process.argv.includes("--check")) {
    console.error(`${path} is stale. Run \`npm run grammar\`.`);
    process.exitCode = 1;
  } else {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, files[path]);
    console.log(`Wrote ${path}`);
  }
}
