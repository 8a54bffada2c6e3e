import type { Binary, Expression } from "../../scenario/syntax.js";

/** An operator and the operand after it. */
export type Link = Pick<Binary, "operator" | "right" | "span">;

const LONGEST_LEANING = 6;
const INVERSES: Readonly<Partial<Record<Binary["operator"], Binary["operator"]>>> = {
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
};

function inverted(link: Link): Link {
  return { ...link, operator: INVERSES[link.operator] ?? link.operator };
}

/**
 * Joins from the left. A long chain is halved, `a - b + c` becoming `a - (b - c)`, because a tree as deep as the limit
 * on terms would overflow the stack of whatever walks or copies it.
 */
export function joinChain(first: Expression, links: readonly Link[]): Expression {
  if (links.length <= LONGEST_LEANING)
    return links.reduce((left, { operator, right, span }) => ({ type: "binary", operator, left, right, span }), first);
  const middle = links.length >> 1;
  const { operator, right, span } = links[middle];
  const rest = links.slice(middle + 1);
  return {
    type: "binary",
    operator,
    left: joinChain(first, links.slice(0, middle)),
    right: joinChain(right, operator === "-" || operator === "/" ? rest.map(inverted) : rest),
    span,
  };
}
