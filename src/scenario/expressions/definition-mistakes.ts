import { fail } from "../../diagnostics/diagnostic.js";
import { nearest } from "../../diagnostics/suggest.js";
import type { Word } from "../syntax.js";
import type { Definition } from "./definitions.js";

type Definitions = ReadonlyMap<string, Definition>;

export function refuseUnknown({ text, span }: Word, definitions: Definitions): never {
  const known = [...definitions.keys(), "load", "request", "limit"];
  const first = known.find((name) => text.startsWith(`${name}/`) || text.startsWith(`${name}-`));
  const close = nearest(text, known);
  let suggestion = close ? `Did you mean "${close}"?` : `Declare it: param ${text} = …`;
  if (first)
    suggestion = `A name may hold - and /, so arithmetic needs spaces: ${first} ${text[first.length]} ${text.slice(first.length + 1)}`;
  return fail("unknown-name", `There is no param or curve "${text}".`, span, suggestion);
}

/** The same words and place from wherever the circle is entered, so that it is reported once. */
export function refuseCycle(circle: readonly string[], definitions: Definitions): never {
  const start = circle.indexOf(circle.toSorted()[0]);
  const path = [...circle.slice(start), ...circle.slice(0, start + 1)];
  const message = `"${path[0]}" is defined in terms of itself: ${path.join(" → ")}.`;
  return fail("cycle", message, definitions.get(path[0])?.name.span, "Give one of them a value of its own.");
}
