import type { Span } from "../../diagnostics/diagnostic.js";
import { counted, someOf } from "../../diagnostics/phrases.js";
import type { Report } from "../../diagnostics/report.js";
import type { Join } from "./join.js";

const MOST_REPORTED = 5;

/** Reports the series that found no single owner, and returns the same for the summary. */
export function reportStrays(
  { matched, unmatched, ambiguous }: Join,
  file: string,
  span: Span,
  report: Report,
): string[] {
  for (const [label, owners] of [...ambiguous].slice(0, MOST_REPORTED)) {
    const names = owners.map(({ kind, namespace, workloads }) => `${kind} ${namespace}/${workloads[0].name}`);
    const advice = "Measure with namespaces, as kubectl top pods -A does, or omit all but one.";
    report.error("ambiguous-name", `"${label}" in ${file} fits several workloads: ${someOf(names)}.`, span, advice);
  }
  if (unmatched.size === 0) return [];
  const note = `${file}: ${counted(unmatched.size, "series")} matched no workload or container: ${someOf(unmatched)}.`;
  const advice = "Import the workloads that were measured, and check that their namespaces are the same.";
  report.warn("measured-unmatched", note, span, matched.size === 0 ? advice : undefined);
  return [note];
}
