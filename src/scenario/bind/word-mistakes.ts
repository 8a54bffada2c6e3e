import type { Code } from "../../diagnostics/codes/index.js";
import { Report } from "../../diagnostics/report.js";
import type { Scenario } from "../scenario.js";
import { bind, caseNames } from "./bind.js";

/** Mistakes that neither a statement lost to a syntax error nor another value for a param could explain. */
const CERTAIN: readonly Code[] = ["unknown-word", "bad-number", "wrong-kind", "bad-argument", "duplicate"];

export function reportWordMistakes(scenario: Scenario, report: Report): void {
  const found = new Report();
  for (const name of caseNames(scenario)) found.attempt(() => bind({ ...scenario, warnings: [] }, { case: name }));
  for (const diagnostic of found.diagnostics) if (CERTAIN.includes(diagnostic.code)) report.add(diagnostic);
}
