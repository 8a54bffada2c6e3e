// A file that only patches, as `fit` prints, is made to be imported: its importer declares what it names.
import type { Code } from "../../diagnostics/codes/index.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import { bind } from "../../scenario/bind/bind.js";
import type { Declaration, Scenario } from "../../scenario/scenario.js";
import type { Block, Reference } from "../../scenario/syntax.js";

/** These mistakes hold whatever the importer declares. */
const OWN_CODES: readonly Code[] = ["unknown-word", "bad-number", "bad-argument", "wrong-kind"];
const EMPTY: Block = { properties: [], parts: [] };

export function onlyPatches({ declarations, cases }: Scenario): boolean {
  const has = (...types: string[]): boolean => declarations.some(({ type }) => types.includes(type));
  return cases.length === 0 && has("patch") && !has("object", "imported", "expect");
}

function standInFor({ kind = "deployment", name: { text, span } }: Reference): Declaration {
  const [name, namespace] = text.split("/").reverse();
  if (namespace === undefined) return { type: "object", span, kind, name: { text, span }, body: EMPTY };
  const part = { word: { text: kind, span }, name: { text: name, span }, body: EMPTY };
  return {
    type: "object",
    span,
    kind: "namespace",
    name: { text: namespace, span },
    body: { ...EMPTY, parts: [part] },
  };
}

/** Binds each patch to an empty object of its target's name. */
export function mistakesInPatches(scenario: Scenario): Diagnostic[] {
  const report = new Report();
  const definitions = scenario.declarations.filter(({ type }) => type !== "patch");
  for (const patch of scenario.declarations.filter((each) => each.type === "patch")) {
    const [target] = patch.targets;
    const declarations = [...definitions, standInFor(target), { ...patch, targets: [target] }];
    report.attempt(() => bind({ ...scenario, declarations, warnings: [] }));
  }
  return report.diagnostics.filter(({ code }) => OWN_CODES.includes(code));
}
