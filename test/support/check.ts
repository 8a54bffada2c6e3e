import { link } from "../../src/input/link.js";
import { checkJson } from "../../src/output/terminal/check-json.js";
import { checkScenario } from "../../src/studies/check/check-scenario.js";
import { memoryFiles } from "./run.js";

/** What `podfall check --json` prints for these files. An object stands for its JSON. */
export async function checkFiles(files: Record<string, string | object>) {
  const texts = Object.entries(files).map(([name, text]) => [
    name,
    typeof text === "string" ? text : JSON.stringify(text),
  ]);
  const checkups = checkScenario(await link(Object.keys(files), memoryFiles(Object.fromEntries(texts))));
  const diagnostics = checkups.flatMap((checkup) => checkup.diagnostics);
  return JSON.parse(JSON.stringify(checkJson(checkups, diagnostics)));
}
