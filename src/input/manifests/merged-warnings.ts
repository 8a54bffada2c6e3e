import type { Code } from "../../diagnostics/codes/index.js";
import type { Diagnostic, Span } from "../../diagnostics/diagnostic.js";
import type { Report } from "../../diagnostics/report.js";
import { counted } from "../../units/wording.js";

/**
 * Merges the warnings that a dump could repeat thousands of times. Each is given once, at its first place, with a
 * count.
 */
export class MergedWarnings {
  private readonly found = new Map<string, { readonly first: Diagnostic; others: number }>();

  add(code: Code, message: string, place: () => Span, suggestion?: string): void {
    const earlier = this.found.get(message);
    if (earlier) earlier.others++;
    else
      this.found.set(message, { first: { severity: "warning", code, message, span: place(), suggestion }, others: 0 });
  }

  addTo(report: Report): void {
    for (const { first, others } of this.found.values()) {
      const count = others === 0 ? "" : ` (Also in ${counted(others, "other place")}.)`;
      report.add({ ...first, message: first.message + count });
    }
  }
}
