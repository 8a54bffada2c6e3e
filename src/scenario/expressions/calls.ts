import { fail } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import { compare, fromDecimal, toNumber } from "../../units/rational.js";
import type { Distribution } from "../curves/curve.js";
import { standardDraw } from "../curves/draws.js";
import type { Call } from "../syntax.js";
import { positionalsOf } from "./arguments.js";
import type { Evaluator, Kind, Site } from "./evaluator.js";
import { FUNCTIONS, isFunction } from "./functions.js";
import { exact } from "./literals.js";
import { Shapes } from "./shapes.js";
import { combine, combineAll, type Value } from "./values.js";

function extreme(evaluator: Evaluator, call: Call, operator: "min" | "max", kind: Kind, site: Site): Value {
  if (call.args.length === 0 || call.args.some(({ label }) => label !== undefined)) {
    fail(
      "bad-argument",
      `${operator}() takes one or more values, without names.`,
      call.span,
      `Write it like this: ${FUNCTIONS[operator].example}`,
    );
  }
  const values = call.args.map(({ value }) => evaluator.part(value, kind, site));
  return combineAll(operator, values, call.span);
}

/** Every distribution is a standard draw, stretched and moved, so its arguments may be any value. */
function drawn(evaluator: Evaluator, call: Call, distribution: Distribution, kind: Kind, site: Site): Value {
  const [first, second] = positionalsOf(call, FUNCTIONS[distribution]);
  const a = evaluator.part(first, kind, site);
  const b = evaluator.part(second, distribution === "lognormal" ? "amount" : kind, site);
  const width = distribution === "uniform" ? combine("-", b, a, call.span) : b;
  if (width.type === "exact" && width.value.numerator < 0n) {
    const rule =
      distribution === "uniform" ? "The second bound cannot be below the first." : "A spread cannot be negative.";
    fail("bad-value", rule, second.span);
  }
  const sigma = distribution === "lognormal" ? toNumber(evaluator.fixed(b, second.span).value) : 0;
  if (sigma > 5)
    fail("bad-value", "Sigma is the spread of the logarithm, and at most 5.", second.span, "0.25 gives about ±25%.");
  const key = evaluator.keyFor(site, call.span);
  const unit: Value = site.isUsage
    ? { type: "draw", distribution, sigma, salt: key.low }
    : exact(fromDecimal(String(standardDraw(distribution, sigma, key))));
  if (distribution === "lognormal") return combine("*", a, unit, call.span);
  return combine("+", a, combine("*", width, unit, call.span), call.span);
}

export function evaluateCall(evaluator: Evaluator, call: Call, kind: Kind, site: Site): Value {
  const { name, span } = call;
  if (!isFunction(name))
    return fail("unknown-word", `There is no function "${name}".`, span, suggest(name, Object.keys(FUNCTIONS)));
  if (name === "min" || name === "max") return extreme(evaluator, call, name, kind, site);
  if (name === "uniform" || name === "normal" || name === "lognormal") return drawn(evaluator, call, name, kind, site);
  if (name === "clamp") {
    const [x, low, high] = positionalsOf(call, FUNCTIONS.clamp).map((value) => evaluator.part(value, kind, site));
    if (low.type === "exact" && high.type === "exact" && compare(low.value, high.value) > 0) {
      fail(
        "bad-value",
        "The low bound of clamp() is above its high bound.",
        span,
        `Write it like this: ${FUNCTIONS.clamp.example}`,
      );
    }
    return combine("min", combine("max", x, low, span), high, span);
  }
  if (kind === "time") fail("wrong-kind", `${name}() is a curve, where a time belongs.`, span);
  return new Shapes(evaluator, call, name, site)[name]();
}
