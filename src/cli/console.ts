import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { diagnosticJson, formatDiagnostic } from "../output/terminal/diagnostics.js";
import { coloursFor, harmless } from "../output/terminal/text.js";

export const EXIT = { passed: 0, failed: 1, badInput: 2, bug: 70 } as const;

const shown = new Set<string>();

export function print(text: string): void {
  process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

/** A line for standard error. On a terminal it first clears any progress bar. */
export function printNote(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? "\r\u001b[K" : ""}${harmless(text)}\n`);
}

export function printJson(document: unknown): void {
  print(JSON.stringify(document, null, 2));
}

/** Prints each diagnostic once, however many cases or seeds meet it. */
export function printDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    const text = formatDiagnostic(diagnostic, coloursFor(process.stderr));
    if (!shown.has(text)) process.stderr.write(`${text}\n`);
    shown.add(text);
  }
}

/** For what ends a command. A reader of JSON is told too. */
export function printFailure(diagnostics: readonly Diagnostic[]): void {
  printDiagnostics(diagnostics);
  if (process.argv.includes("--json")) printJson({ diagnostics: diagnostics.map(diagnosticJson) });
}

export function setVerdict(hasPassed: boolean): void {
  process.exitCode = hasPassed ? EXIT.passed : EXIT.failed;
}
