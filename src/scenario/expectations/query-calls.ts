import { fail } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import { FUNCTIONS, isFunction } from "../expressions/functions.js";
import { type Call, type Expression, operandsOf } from "../syntax.js";
import { isQuery, QUERIES, type QueryName } from "./queries.js";

type QueryCall = Call & { readonly name: QueryName };

export function asQuery(expression: Expression): QueryCall | undefined {
  const { type, span } = expression;
  if (type === "call") return isQuery(expression.name) ? { ...expression, name: expression.name } : undefined;
  const isList = type === "name" && (expression.text === "evicted" || expression.text === "oomKilled");
  return isList ? { type: "call", name: expression.text as QueryName, args: [], span } : undefined;
}

/** The outermost queries in an expression. A call of anything unknown is an error. */
export function queryCalls(expression: Expression): QueryCall[] {
  const query = asQuery(expression);
  if (query !== undefined) return [query];
  if (expression.type === "call" && !isFunction(expression.name)) {
    const known = [...Object.keys(QUERIES), ...Object.keys(FUNCTIONS)];
    fail("unknown-word", `There is no query "${expression.name}".`, expression.span, suggest(expression.name, known));
  }
  return expression.type === "list" ? [] : operandsOf(expression).flatMap(queryCalls);
}
