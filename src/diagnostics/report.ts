import type { Code } from "./codes/index.js";
import { type Diagnostic, InputError, placeOf, type Span } from "./diagnostic.js";

/** A file with this many errors is probably not in the expected format, and more would only bury the first. */
const MOST_ERRORS = 100;

/** Collects mistakes, each once, so that one run reports all that it can find. */
export class Report {
  private readonly found = new Map<string, Diagnostic>();
  private readonly muted = new Set<string>();
  private errorCount = 0;

  constructor(earlier: readonly Diagnostic[] = []) {
    for (const diagnostic of earlier) this.add(diagnostic);
  }

  get diagnostics(): Diagnostic[] {
    return [...this.found.values()];
  }

  get hasErrors(): boolean {
    return this.errorCount > 0;
  }

  get isFull(): boolean {
    return this.errorCount >= MOST_ERRORS;
  }

  add(diagnostic: Diagnostic): void {
    const { code, span, message } = diagnostic;
    if (this.muted.has(code) || (span && this.muted.has(`${code} ${placeOf(span)}`))) return;
    const key = `${span ? placeOf(span) : ""} ${message}`;
    if (this.found.has(key) || this.isFull) return;
    this.found.set(key, diagnostic);
    if (diagnostic.severity === "error") this.errorCount++;
  }

  error(code: Code, message: string, span?: Span, suggestion?: string): void {
    this.add({ severity: "error", code, message, span, suggestion });
  }

  warn(code: Code, message: string, span?: Span, suggestion?: string): void {
    this.add({ severity: "warning", code, message, span, suggestion });
  }

  /** Records the diagnostics of an `InputError`. Any other error is a bug, and is thrown again. */
  absorb(error: unknown): undefined {
    if (!(error instanceof InputError)) throw error;
    for (const diagnostic of error.diagnostics) this.add(diagnostic);
  }

  /** Runs one step that may `fail`, and carries on without its result if it does. */
  attempt<T>(step: () => T): T | undefined {
    try {
      return step();
    } catch (error) {
      return this.absorb(error);
    }
  }

  /**
   * Runs one step. If the step reports an error, later diagnostics with these codes (at `span`, if given) are dropped,
   * because they would only be its consequences.
   */
  suppressingConsequences<T>(codes: readonly Code[], span: Span | undefined, step: () => T): T {
    const before = this.errorCount;
    const result = step();
    if (this.errorCount > before) for (const code of codes) this.muted.add(span ? `${code} ${placeOf(span)}` : code);
    return result;
  }

  throwIfErrors(): void {
    if (this.hasErrors) throw new InputError(inReadingOrder(this.diagnostics));
  }
}

export function inReadingOrder<Each extends Diagnostic>(diagnostics: readonly Each[]): Each[] {
  const files = [...new Set(diagnostics.map(({ span }) => span?.file))];
  return diagnostics.toSorted(
    ({ span: a }, { span: b }) =>
      files.indexOf(a?.file) - files.indexOf(b?.file) ||
      (a?.line ?? 0) - (b?.line ?? 0) ||
      (a?.column ?? 0) - (b?.column ?? 0),
  );
}
