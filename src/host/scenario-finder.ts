import { stat } from "node:fs/promises";
import { fail } from "../diagnostics/diagnostic.js";
import type { Report } from "../diagnostics/report.js";
import { filesMatching, hostFiles, STANDARD_INPUT } from "./files.js";

async function scenariosAt(path: string): Promise<string[]> {
  if (path === STANDARD_INPUT) return [path];
  const found = await stat(path).catch(() => undefined);
  if (!found?.isDirectory()) return hostFiles.find(path, undefined);
  const names = await filesMatching("**/*.pf", path);
  return names.length > 0
    ? names
    : fail("nothing-to-test", `The folder ${path} holds no .pf file.`, undefined, "podfall init starts one.");
}

/** Files as named, and the `.pf` files under folders, by identity and each once. A bad path does not stop the rest. */
export async function findScenarios(paths: readonly string[], report: Report): Promise<Map<string, string>> {
  const byIdentity = new Map<string, string>();
  for (const path of paths) {
    for (const name of (await scenariosAt(path).catch((error: unknown) => report.absorb(error))) ?? []) {
      const identity = await hostFiles.identify(name);
      if (!byIdentity.has(identity)) byIdentity.set(identity, name);
    }
  }
  return byIdentity;
}
