import type { RandomKey } from "../../engine/chance.js";
import { type Curve, type Operator, someCurve } from "../curves/curve.js";
import { standardDraw } from "../curves/draws.js";
import { BlockPool } from "./block-pool.js";
import { CachedAcrossReplicas } from "./cached.js";
import { Leak, Points } from "./clock-formulas.js";
import { Combination, operate, PerReplica } from "./combination.js";
import { ConstantFormula, DependsOn, type Formula, NO_CONTAINER, ZERO } from "./formula.js";
import { Noise } from "./noise.js";
import { Repeat, Shift } from "./retimed.js";
import { SharedTimesNoise } from "./shared-times-noise.js";
import { WarmUpHold } from "./warm-up-hold.js";
import { Wave } from "./wave.js";

/** What the words `traffic`, `request` and `limit` in a curve stand for, and the key of the container's draws. */
export interface CompileContext {
  readonly traffic?: Formula;
  readonly request?: number;
  readonly limit?: number;
  readonly key?: RandomKey;
}

/** The `shift`s and `repeat`s round a part of a curve, innermost first. */
type Retimings = readonly ((inner: Formula) => Formula)[];

/** A curve with draws is compiled anew for each container, since a draw becomes a constant. */
export function hasDraws(curve: Curve): boolean {
  return someCurve(curve, ({ type }) => type === "draw");
}

/**
 * Applies the retimings to one formula that reads a clock, and then the warm-up's hold. Retimings are moved down to
 * here so that the hold sees the scenario's own time, and stops no clock of a container.
 */
function onClock(formula: Formula, retimings: Retimings): Formula {
  if ((formula.dependsOn & (DependsOn.time | DependsOn.age)) === 0) return formula;
  const retimed = retimings.reduce((inner, retime) => retime(inner), formula);
  return retimed.differsByContainer ? retimed : new WarmUpHold(retimed);
}

/** Turns curves into formulas. Each simulation has its own, because its formulas share one pool of cached blocks. */
export class FormulaCompiler {
  private readonly pool: BlockPool;

  constructor(private readonly tickMs: number) {
    this.pool = new BlockPool(tickMs);
  }

  compile(curve: Curve, context: CompileContext = {}): Formula {
    return this.cacheIfShared(this.build(curve, context, []));
  }

  cacheIfShared(formula: Formula): Formula {
    return formula.differsByContainer || formula instanceof ConstantFormula ? formula : this.cache(formula);
  }

  /** Caches the operand that is the same for all replicas, when the other differs by container. */
  combine(operator: Operator, left: Formula, right: Formula): Formula {
    if (left instanceof ConstantFormula && right instanceof ConstantFormula)
      return new ConstantFormula(operate(operator, left.value, right.value));
    const [base, noise] = left instanceof Noise ? [right, left] : [left, right];
    const isOwnNoise = noise instanceof Noise && noise.isOnTicks && noise.differsByContainer;
    if (operator === "*" && isOwnNoise && !base.differsByContainer)
      return new SharedTimesNoise(this.cache(base), noise);
    return left.differsByContainer || right.differsByContainer
      ? new Combination(operator, this.cacheIfShared(left), this.cacheIfShared(right))
      : new Combination(operator, left, right);
  }

  private cache(formula: Formula): CachedAcrossReplicas {
    return formula instanceof CachedAcrossReplicas ? formula : new CachedAcrossReplicas(formula, this.pool);
  }

  private build(curve: Curve, context: CompileContext, retimings: Retimings): Formula {
    switch (curve.type) {
      case "constant":
        return new ConstantFormula(curve.value);
      case "request":
      case "limit":
        return new ConstantFormula(context[curve.type] ?? 0);
      case "draw": {
        const { high = 0, low = 0 } = context.key ?? {};
        return new ConstantFormula(standardDraw(curve.distribution, curve.sigma, { high, low: low ^ curve.salt }));
      }
      case "points":
        return curve.values.every((value) => value === curve.values[0])
          ? new ConstantFormula(curve.values[0] ?? 0)
          : onClock(new Points(curve), retimings);
      case "drawnPoints":
        return onClock(new Points({ ...curve, timesMs: this.drawTimes(curve.times, context) }), retimings);
      case "leak":
        return onClock(new Leak(curve.clock, curve.amount, curve.perMs), retimings);
      case "wave":
        return onClock(new Wave(curve), retimings);
      case "noise": {
        const isOnTicks = retimings.length === 0 && curve.clock === "scenario" && curve.everyMs % this.tickMs === 0;
        return onClock(new Noise(curve, isOnTicks), retimings);
      }
      case "traffic": {
        const { traffic = ZERO } = context;
        return retimings.length === 0 ? traffic : onClock(traffic, retimings);
      }
      case "repeat":
        return this.build(curve.curve, context, [(inner) => new Repeat(inner, curve.everyMs), ...retimings]);
      case "shift": {
        const byMs = this.drawTime(curve.by, context);
        return this.build(curve.curve, context, [(inner) => new Shift(inner, byMs), ...retimings]);
      }
      case "combine": {
        const left = this.build(curve.left, context, retimings);
        return this.combine(curve.operator, left, this.build(curve.right, context, retimings));
      }
      case "perReplica": {
        const total = this.build(curve.curve, context, retimings);
        return total === ZERO ? ZERO : new PerReplica(total);
      }
    }
  }

  private drawTime(time: Curve, context: CompileContext): number {
    return Math.round(this.build(time, context, []).valueAt(0, 0, NO_CONTAINER, false));
  }

  /** A time that is drawn before the previous one is moved up to it, since points must be in order. */
  private drawTimes(times: readonly Curve[], context: CompileContext): number[] {
    const timesMs = times.map((time) => this.drawTime(time, context));
    for (let index = 1; index < timesMs.length; index++) timesMs[index] = Math.max(timesMs[index], timesMs[index - 1]);
    return timesMs;
  }
}
