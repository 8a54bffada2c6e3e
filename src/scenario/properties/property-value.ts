import { fail, type Span } from "../../diagnostics/diagnostic.js";
import { checkLimit, type LimitName } from "../../diagnostics/limits.js";
import type { Report } from "../../diagnostics/report.js";
import { suggest } from "../../diagnostics/suggest.js";
import { formatDuration } from "../../units/duration.js";
import { LARGEST_INT32, type Quantity, quantityOf, storedQuantity } from "../../units/quantity.js";
import { rational, roundAwayFromZero, toNumber } from "../../units/rational.js";
import { type Curve, someCurve } from "../curves/curve.js";
import { isDrawnValue, isRandomByContainer } from "../curves/drawn-value.js";
import { choiceOf, wordOf } from "../expressions/arguments.js";
import { type ExpressionSite, type NumberKind, siteOf } from "../expressions/context.js";
import { type Evaluator, refuseDrawForEach } from "../expressions/evaluator.js";
import type { Constant } from "../expressions/literals.js";
import { curveOf, type ExpressionValue } from "../expressions/values.js";
import { LEAST_BYTES } from "../measurements/plausibility.js";
import { checkTraceUnits } from "../measurements/trace-units.js";
import type { Portion } from "../objects/workload.js";
import { type Expression, isNone, type Word } from "../syntax.js";

/**
 * What binding any value needs. `owner` names what the value belongs to, and seeds its random draws, so a change to how
 * it is spelt changes results.
 */
export interface BindContext {
  readonly evaluator: Evaluator;
  readonly report: Report;
  readonly owner: string;
  /** Set inside a container's block. It gives what `request` or `limit` of a resource was before the block. */
  readonly earlierAmount?: (word: Word, resource: string) => Quantity;
}

const IN_BYTES = /memory|cache|storage|^hugepages-|nodefs\.available|imagefs\.available|sizeLimit|kernelReserve/;

export function within(context: BindContext, name: string): BindContext {
  const { evaluator, report, owner, earlierAmount } = context;
  return { evaluator, report, owner: `${owner} ${name}`, earlierAmount };
}

/** One value that a user gave, to be read as whatever its property takes. */
export class PropertyValue {
  constructor(
    readonly name: string,
    readonly expression: Expression,
    private readonly context: BindContext,
  ) {}

  get span(): Span {
    return this.expression.span;
  }

  get isNone(): boolean {
    return isNone(this.expression);
  }

  refuse(rule: string, suggestion?: string): never {
    return fail("bad-value", `${this.name} ${rule}.`, this.span, suggestion);
  }

  text(): string {
    return wordOf(this.expression);
  }

  choice<const Choice extends string>(choices: readonly Choice[]): Choice {
    return choiceOf(this.expression, choices, this.name);
  }

  boolean(): boolean {
    return this.choice(["true", "false"]) === "true";
  }

  /** Any time, in whole milliseconds. */
  signedTimeMs(): number {
    return Math.round(toNumber(this.constant("time").value));
  }

  timeMs(leastMs: number = 0): number {
    const timeMs = this.signedTimeMs();
    if (timeMs >= leastMs) return timeMs;
    return this.refuse(leastMs === 0 ? "cannot lie before time 0" : `must be at least ${formatDuration(leastMs)}`);
  }

  number(): number {
    const value = toNumber(this.constant("amount").value);
    return value >= 0 ? value : this.refuse("cannot be negative");
  }

  whole(least: number = 0, most: number = LARGEST_INT32): number {
    const { value } = this.constant("amount");
    const number = toNumber(value);
    if (value.denominator !== 1n) this.refuse(`must be a whole number, not ${number}`);
    if (number < least) this.refuse(`must be at least ${least}, not ${number}`);
    return number <= most ? number : this.refuse(`must be at most ${most}, not ${number}`);
  }

  /** A whole number that one of the stated limits bounds. */
  count(limit: LimitName, least: number = 0): number {
    const count = this.whole(least, Infinity);
    checkLimit(limit, count, this.span);
    return count;
  }

  /** 70 for `70%`, and undefined for anything that is not a percentage. */
  percent(): number | undefined {
    const { value, isPercent } = this.constant("amount");
    if (!isPercent) return undefined;
    const percent = Number(value.numerator * 100n) / Number(value.denominator);
    return percent >= 0 ? percent : this.refuse("cannot be negative");
  }

  portion(): Portion {
    const percent = this.percent();
    if (percent === undefined) return { value: this.whole(), isPercent: false };
    return Number.isInteger(percent) ? { value: percent, isPercent: true } : this.refuse("must be a whole percentage");
  }

  /** Reads a quantity that may be negative, so that admission refuses it with Kubernetes' own message. */
  signedQuantity(): Quantity {
    const { evaluator, earlierAmount } = this.context;
    let isRelative = false;
    const earlierConstant =
      earlierAmount &&
      ((word: Word): Constant => {
        isRelative = true;
        const quantity = earlierAmount(word, this.name);
        return { type: "exact", value: rational(quantity.nanos, 10n ** 9n), format: quantity.format, quantity };
      });
    const constant = evaluator.requireConstant(this.value("amount", false, earlierConstant), this.span);
    if (constant.isPercent) {
      const suggestion = `Multiply: 50% * 1Gi${earlierAmount ? ", or in a patch 50% * request" : ""}`;
      this.refuse("must be an amount, not a percentage", suggestion);
    }
    // 70% of 256Mi is no whole number of bytes.
    const value = isRelative && this.name !== "cpu" ? rational(roundAwayFromZero(constant.value)) : constant.value;
    return storedQuantity(constant.quantity ?? quantityOf(value, constant.format ?? "decimal"));
  }

  quantity(): Quantity {
    const quantity = this.signedQuantity();
    return quantity.nanos >= 0n ? quantity : this.refuse("cannot be negative");
  }

  /** Reads a curve. `isUsage` is for a container's own curves, which may use `load` and count time from its start. */
  curve(isUsage: boolean = false): Curve {
    const value = this.value("amount", isUsage);
    if (value.type === "exact" && value.isPercent && this.name !== "scale")
      this.refuse("must be an amount, not a percentage", `Multiply: 80% * ${isUsage ? "request" : "1Gi"}`);
    const isPlainMemory = isUsage && this.name === "memory" && value.type === "exact" && value.format === undefined;
    const bytes = isPlainMemory ? toNumber(value.value) : 0;
    if (bytes >= 1 && bytes < LEAST_BYTES)
      this.refuse(`is ${bytes} bytes, which no program fits in`, `Give it a unit: ${bytes}Mi`);
    const curve = curveOf(value);
    if (!isUsage && someCurve(curve, isRandomByContainer)) refuseDrawForEach(this.span);
    checkTraces(curve, this.context.evaluator.durationMs);
    checkTraceUnits(curve, this.name === "memory", this.context.evaluator.scenario.traces);
    return curve;
  }

  /** What each container draws, if the value has `each(…)` in it. */
  drawnForEach(kind: NumberKind): Curve | undefined {
    const value = this.value(kind, false);
    return value.type !== "exact" && isDrawnValue(value) ? value : undefined;
  }

  private constant(kind: NumberKind): Constant {
    return this.context.evaluator.requireConstant(this.value(kind, false), this.span);
  }

  private value(kind: NumberKind, isUsage: boolean, earlierAmount?: ExpressionSite["earlierAmount"]): ExpressionValue {
    const { evaluator, report, owner } = this.context;
    const value = evaluator.evaluate(this.expression, kind, siteOf(owner, isUsage, earlierAmount));
    const bytes = kind === "amount" && value.type === "exact" && value.format === "decimal" ? toNumber(value.value) : 0;
    if (bytes > 0 && bytes < 500 && IN_BYTES.test(this.name)) {
      const written = Math.round(bytes * 1000);
      const message = `${written}m is ${bytes} bytes: the suffix m means thousandths.`;
      report.warn("fractional-bytes", message, this.span, `Did you mean ${written}Mi?`);
    }
    return value;
  }
}

function checkTraces(curve: Curve, untilMs: number): void {
  if (curve.type === "combine") for (const side of [curve.left, curve.right]) checkTraces(side, untilMs);
  if (curve.type === "shift") checkTraces(curve.curve, untilMs - (curve.by.type === "constant" ? curve.by.value : 0));
  if (curve.type !== "points" || curve.source === undefined) return;
  const lastMs = curve.source.lengthMs;
  if (lastMs >= untilMs) return;
  const message = `This trace ends at ${formatDuration(lastMs)}, but the run needs it until ${formatDuration(untilMs)}.`;
  fail("trace-too-short", message, curve.source.span, "Shorten the run, or write repeat(trace(…), every: 24h).");
}

export function refuseKey(key: string, span: Span, property: string, known: Iterable<string>): never {
  return fail("unknown-word", `${property} has no key "${key}".`, span, suggest(key, known));
}
