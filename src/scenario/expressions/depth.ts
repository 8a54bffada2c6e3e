import type { Span } from "../../diagnostics/diagnostic.js";
import { exceedLimit } from "../../diagnostics/limits.js";

/** No one expression is this deep, but definitions that use one another add up, and the stack is finite. */
const MOST_LEVELS = 1000;

export function checkDepth(levels: number, span: Span): void {
  if (levels > MOST_LEVELS) exceedLimit("nesting", span, "Its params and curves count too.");
}
