import type { Span } from "../../diagnostics/diagnostic.js";
import { exceedLimit } from "../../diagnostics/limits.js";
import type { Expression } from "../syntax.js";

/** No one expression is this deep, but definitions that use one another add up, and the stack is finite. */
const MOST_LEVELS = 1000;

/** A call takes several times the stack of an operator. */
const levelsOf = ({ type }: Expression): number => (type === "call" ? 4 : 1);

/** How far down a walk through expressions and their definitions is. */
export class Depth {
  now = 0;
  deepest = 0;

  enter(expression: Expression): void {
    this.reach(levelsOf(expression), expression.span);
    this.now += levelsOf(expression);
  }

  leave(expression: Expression): void {
    this.now -= levelsOf(expression);
  }

  /** For something that goes this many levels further down. */
  reach(levels: number, span: Span): void {
    if (this.now + levels > MOST_LEVELS) exceedLimit("nesting", span, "Its params and curves count too.");
    this.deepest = Math.max(this.deepest, this.now + levels);
  }
}
