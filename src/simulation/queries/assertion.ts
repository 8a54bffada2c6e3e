import { roundOff } from "../../engine/integral.js";
import { type Query, type QueryTarget, queriesOf, type Term } from "../../scenario/expectations/expectation.js";
import type { QueryName, ValueKind } from "../../scenario/expectations/queries.js";
import { operate } from "../../scenario/formulas/combination.js";
import type { ValueRange } from "../../scenario/formulas/formula.js";
import type { Arithmetic, ComparisonOperator } from "../../scenario/syntax.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { formatDuration } from "../../units/duration.js";
import { momentsOf } from "../../units/moment.js";
import type { Diagnosis } from "../verdict/diagnosis.js";
import type { World } from "../world.js";
import { BOUNDS_READERS, type BoundsReader } from "./bounds-readers.js";
import { EVENT_READERS } from "./event-readers.js";
import { INTEGRAL_READERS } from "./integral-readers.js";
import { type QueryReader, QueryScope, type QueryValue, type ReaderFactory, type Victim } from "./query-scope.js";
import { STATE_READERS } from "./state-readers.js";

const READERS: Readonly<Record<QueryName, ReaderFactory>> = { ...EVENT_READERS, ...STATE_READERS, ...INTEGRAL_READERS };
const MOST_LISTED = 12;

type Value = QueryValue | readonly QueryTarget[];
type Entry = Victim | QueryTarget;

function isSame(a: Entry, b: Entry): boolean {
  if ("workloads" in a) return "workloads" in b ? a.name === b.name : isSame(b, a);
  if (!("workloads" in b)) return a.workload === b.workload;
  return b.workloads.includes(a.workload.key) && (b.pod ?? a.pod) === a.pod;
}

function compareLists(operator: ComparisonOperator, a: readonly Entry[], b: readonly Entry[]): boolean {
  if (operator === "contains") return b.every((wanted) => a.some((entry) => isSame(entry, wanted)));
  return (a.length === b.length && a.every((entry, index) => isSame(entry, b[index]))) === (operator === "==");
}

/** Rounds to 12 digits, so that fractions which differ only by floating-point error compare as equal. */
function rounded12(value: number): number {
  return Number.isInteger(value) ? value : roundOff(value);
}

/** Any comparison with a missing value is false. A cgroup file's text is read as a number when compared with one. */
function compare(operator: ComparisonOperator, a: Value, b: Value): boolean {
  if (a === undefined || b === undefined) return false;
  if (typeof a === "object" && typeof b === "object") return compareLists(operator, a, b);
  if (operator === "contains") return String(a).includes(String(b));
  if (typeof a !== "number" && typeof a === typeof b && (operator === "==" || operator === "!="))
    return (a === b) === (operator === "==");
  const [x, y] = [a, b].map((value) => (value === "max" ? Infinity : rounded12(Number(value))));
  return { "==": x === y, "!=": x !== y, "<": x < y, "<=": x <= y, ">": x > y, ">=": x >= y }[operator];
}

/** What the comparison gives for all values within the bounds, or undefined if they disagree. */
function compareBounds(operator: ComparisonOperator, a: ValueRange, b: ValueRange): boolean | undefined {
  const result = compare(operator, a.low, b.high);
  if (result !== compare(operator, a.high, b.low)) return undefined;
  // Equality may hold between the ends and at neither.
  const mayMeet = compare("<=", a.low, b.high) && compare(">=", a.high, b.low);
  return mayMeet && operator === (result ? "!=" : "==") ? undefined : result;
}

function calculate(operator: Arithmetic, a: number, b: number): number {
  return Number(operate(operator, a, b).toPrecision(14));
}

function calculateBounds(operator: Arithmetic, a: ValueRange, b: ValueRange): ValueRange | undefined {
  if (operator === "/" && b.low <= 0 && b.high >= 0 && b.low < b.high) return undefined;
  const ends = [a.low, a.high].flatMap((x) => [b.low, b.high].map((y) => calculate(operator, x, y)));
  return ends.some(Number.isNaN) ? undefined : { low: Math.min(...ends), high: Math.max(...ends) };
}

function isContinuous(term: Term): boolean {
  return queriesOf(term).some((query) => query.isContinuous);
}

function show(found: QueryValue, kind: ValueKind): string {
  if (found === undefined || Number.isNaN(found)) return "nothing";
  if (typeof found === "object") {
    const names = found.slice(0, MOST_LISTED).map(({ workload }) => workload.spec.name);
    return `[${names.join(", ")}${found.length > MOST_LISTED ? `, and ${found.length - MOST_LISTED} more` : ""}]`;
  }
  if (typeof found !== "number")
    return kind === "text" && !/^[\w./:-]+$/.test(String(found)) ? `"${found}"` : String(found);
  const rounded = (value: number, places: number): number => Number(value.toFixed(places));
  if (found === Infinity) return "never";
  if (kind === "bytes") return found < MEBIBYTE ? String(found) : `${rounded(found / MEBIBYTE, 3)}Mi`;
  if (kind === "cores") return Number.isInteger(found) ? String(found) : `${rounded(found * 1000, 0)}m`;
  if (kind === "share") return `${found < 1 ? Math.min(rounded(found * 100, 4), 99.9999) : rounded(found * 100, 4)}%`;
  return kind === "time" ? formatDuration(found) : String(rounded(found, 4));
}

function windowOf({ worstFromMs, query, world }: QueryScope): string {
  if (worstFromMs === undefined) return "";
  return ` in the ${formatDuration(query.worstMs ?? 0)} from ${momentsOf(world.cluster.plan.calendar)(worstFromMs)}`;
}

/** A query that made a condition false, and on which side its value was. True counts as high, and false as low. */
export interface Miss {
  readonly scope: QueryScope;
  readonly isTooHigh: boolean;
}

/** One condition, with a reader for each of its queries. */
export class Assertion {
  readonly scopes: readonly QueryScope[];
  /** Whether its value can change between events. */
  readonly isContinuous: boolean;
  private readonly readers = new Map<Query, QueryReader>();
  private readonly boundsReaders = new Map<Query, BoundsReader | undefined>();

  constructor(
    private readonly term: Term,
    world: World,
    diagnosis: Diagnosis,
  ) {
    this.scopes = queriesOf(term).map((query) => new QueryScope(query, world, diagnosis));
    this.isContinuous = isContinuous(term);
    for (const scope of this.scopes) {
      const read = READERS[scope.query.name](scope);
      this.readers.set(scope.query, read);
      this.boundsReaders.set(scope.query, BOUNDS_READERS[scope.query.name]?.(scope, read));
    }
  }

  /** Whether it is sure to hold from now until the end of a window of whole ticks, unless its subject changes. */
  mustHold(fromMs: number, lengthMs: number): boolean {
    return this.truthIn(this.term, fromMs, lengthMs) === true;
  }

  holds(): boolean {
    return this.valueOf(this.term) === true;
  }

  /** The value alone, or each query with its value where that would not be clear. */
  found(isOneOfMany: boolean): string {
    const shown = this.scopes.map((scope) => {
      const { text, kind } = scope.query;
      const value = show(this.readers.get(scope.query)?.(), kind);
      return { text, value: `${value}${windowOf(scope)}` };
    });
    const named = [...new Set(shown.map(({ text, value }) => `${text} = ${value}`))];
    if (named.length === 0) return String(this.holds());
    return named.length === 1 && !isOneOfMany ? shown[0].value : named.join(", ");
  }

  /** The queries that make the condition false now. */
  misses(term: Term = this.term): Miss[] {
    const all = (part: Term, isTooHigh: boolean): Miss[] => {
      const queries = queriesOf(part);
      return this.scopes.filter(({ query }) => queries.includes(query)).map((scope) => ({ scope, isTooHigh }));
    };
    if (this.valueOf(term) === true) return [];
    if (term.type === "and" || term.type === "or") return [...this.misses(term.left), ...this.misses(term.right)];
    if (term.type !== "comparison") return all(term, term.type === "not");
    const [left, right] = [term.left, term.right]
      .map((side) => this.valueOf(side))
      .map((value) => (typeof value === "object" ? value.length : Number(value)));
    const isLeftHigh = left > right || (left === right && term.operator !== ">");
    return [...all(term.left, isLeftHigh), ...all(term.right, !isLeftHigh)];
  }

  /** Undefined if the bounds cannot tell, or the condition changes within the window. */
  private truthIn(term: Term, fromMs: number, lengthMs: number): boolean | undefined {
    if (!isContinuous(term)) return this.valueOf(term) === true;
    if (term.type === "not") {
      const operand = this.truthIn(term.operand, fromMs, lengthMs);
      return operand === undefined ? undefined : !operand;
    }
    if (term.type === "and" || term.type === "or") {
      const deciding = term.type === "or";
      const sides = [term.left, term.right].map((side) => this.truthIn(side, fromMs, lengthMs));
      return sides.includes(deciding) ? deciding : sides.includes(undefined) ? undefined : !deciding;
    }
    if (term.type !== "comparison" || term.operator === "contains") return undefined;
    const [left, right] = [term.left, term.right].map((side) => this.boundsIn(side, fromMs, lengthMs));
    return left && right && compareBounds(term.operator, left, right);
  }

  private boundsIn(term: Term, fromMs: number, lengthMs: number): ValueRange | undefined {
    if (!isContinuous(term)) {
      const value = this.valueOf(term);
      return typeof value === "number" && !Number.isNaN(value) ? { low: value, high: value } : undefined;
    }
    if (term.type === "query") return this.boundsReaders.get(term)?.(fromMs, lengthMs);
    if (term.type !== "arithmetic") return undefined;
    const [left, right] = [term.left, term.right].map((side) => this.boundsIn(side, fromMs, lengthMs));
    return left && right && calculateBounds(term.operator, left, right);
  }

  private valueOf(term: Term): Value {
    switch (term.type) {
      case "query":
        return this.readers.get(term)?.();
      case "value":
        return term.value;
      case "not":
        return this.valueOf(term.operand) !== true;
      case "and":
        return this.valueOf(term.left) === true && this.valueOf(term.right) === true;
      case "or":
        return this.valueOf(term.left) === true || this.valueOf(term.right) === true;
      case "comparison":
        return compare(term.operator, this.valueOf(term.left), this.valueOf(term.right));
      default: {
        const a = this.valueOf(term.left);
        const b = this.valueOf(term.right);
        return typeof a === "number" && typeof b === "number" ? calculate(term.operator, a, b) : undefined;
      }
    }
  }
}
