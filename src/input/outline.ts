import { fail } from "../diagnostics/diagnostic.js";
import { checkLimit } from "../diagnostics/limits.js";
import type { Report } from "../diagnostics/report.js";
import { nearest } from "../diagnostics/suggest.js";
import { epochMsOf } from "../scenario/expressions/literals.js";
import type { Scenario } from "../scenario/scenario.js";
import type { Block, Expression, Statement, StatementOf, Word } from "../scenario/syntax.js";
import { isTimeZone } from "../units/calendar.js";
import { parseDuration } from "../units/duration.js";
import { toNumber } from "../units/rational.js";

/** A file's statements sorted by role, and the settings that reading its data files depends on. */
export interface Outline extends Pick<Scenario, "title" | "file" | "settings" | "timeZone" | "calendar"> {
  readonly statements: readonly Statement[];
  readonly cases: readonly StatementOf<"case">[];
}

/** A value that is needed before params are known, and so must be written out. */
export function literalText(value: Expression, what: string): Word {
  if (value.type === "string" || value.type === "name") return value;
  return fail("bad-value", `"${what}" must be text in double quotes.`, value.span, `Write: ${what} "…"`);
}

export function textProperty(block: Block, name: string): Word | undefined {
  const value = block.properties.find(({ word }) => word.text === name)?.entries[0].value;
  return value && literalText(value, name);
}

/** In milliseconds. Files are read before params have values, so it must be written out. */
export function durationProperty(block: Block, name: string): number | undefined {
  const value = block.properties.find(({ word }) => word.text === name)?.entries[0].value;
  if (value === undefined) return undefined;
  const duration = value.type === "number" || value.type === "string" ? parseDuration(value.text) : undefined;
  if (duration !== undefined && toNumber(duration) >= 1) return Math.round(toNumber(duration));
  return fail("bad-value", `"${name}" must be a duration, written out.`, value.span, `Write: ${name} 30s`);
}

function timeZoneOf(settings: Block): string {
  const zone = textProperty(settings, "timezone");
  if (zone === undefined || isTimeZone(zone.text)) return zone?.text ?? "UTC";
  const known = Intl.supportedValuesOf("timeZone");
  const meant = known.find((name) => name.endsWith(`/${zone.text}`)) ?? nearest(zone.text, known);
  const suggestion = meant ? `Did you mean "${meant}"?` : 'Name one such as "Europe/Madrid" or "UTC".';
  return fail("bad-value", `"${zone.text}" is not a time zone.`, zone.span, suggestion);
}

function checkPlaces(statements: readonly Statement[], cases: readonly StatementOf<"case">[], report: Report): void {
  for (const { type, span } of statements) {
    if (type === "set")
      report.error("misplaced", '"set" belongs inside a case.', span, "Change the param itself, or use --set.");
  }
  const names = new Set<string>();
  for (const { name, statements: inner } of cases) {
    if (names.has(name.text))
      report.error("duplicate", `There is already a case "${name.text}".`, name.span, "Give it another name.");
    names.add(name.text);
    for (const { type, span } of inner) {
      if (type === "scenario" || type === "case")
        report.error("misplaced", `"${type}" cannot stand inside a case.`, span, "Move it to the top level.");
    }
  }
}

export function outlineOf(statements: readonly Statement[], file: string, report: Report): Outline {
  const [header, ...extras] = statements.filter((statement) => statement.type === "scenario");
  for (const { span } of extras)
    report.error("duplicate", 'A file has at most one "scenario".', span, "Use a case for a variation.");
  const cases = statements.filter((statement) => statement.type === "case");
  checkLimit("cases", cases.length, cases.at(-1)?.name.span, "To try many values, use a param and podfall sweep.");
  checkPlaces(statements, cases, report);
  const settings = header?.body ?? { properties: [], parts: [] };
  const timeZone = report.attempt(() => timeZoneOf(settings)) ?? "UTC";
  const calendar = report.attempt(() => {
    const start = textProperty(settings, "start");
    return start && { startEpochMs: epochMsOf(start, timeZone), timeZone };
  });
  const stem = file.replace(/[\\/]+$/, "").replace(/^.*[\\/]|\.\w+$/g, "");
  return {
    title: header?.title ?? (stem === "-" ? "Standard input" : stem),
    file,
    settings,
    timeZone,
    calendar,
    statements,
    cases,
  };
}
