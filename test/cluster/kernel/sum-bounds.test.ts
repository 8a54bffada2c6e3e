import fc from "fast-check";
import { expect, test } from "vitest";
import { SumBounds, upperBoundOf } from "../../../src/cluster/kernel/usage/sum-bounds.js";
import { ConstantFormula, ValueRange } from "../../../src/scenario/formulas/formula.js";
import { Series } from "../../../src/scenario/formulas/series.js";

const seriesOf = (value) => new Series({ formula: new ConstantFormula(value), originMs: 0, tickMs: 10_000 });

test("a bound that is carried from sum to sum stays at or just above the one worked out afresh", () => {
  const amount = fc.oneof(fc.double({ min: 0, max: 2 ** 34, noNaN: true }), fc.constant(2 ** 60));
  const edit = fc.tuple(fc.nat(), fc.nat(2), fc.array(amount, { maxLength: 2 }));
  const property = fc.property(fc.array(edit, { minLength: 50, maxLength: 100 }), (edits) => {
    let sum = Array.from({ length: 30 }, (_, index) => seriesOf(index * 1e8 + 0.1));
    let bounds = new SumBounds(sum, undefined);
    let highest = 0;
    for (const [at, removed, added] of edits) {
      sum = sum.toSpliced(at % (sum.length + 1), removed, ...added.map(seriesOf));
      bounds = new SumBounds(sum, bounds);
      const fresh = upperBoundOf(sum, 0, 640_000, new ValueRange());
      const excess = bounds.upperBound(0, 640_000, new ValueRange()) - fresh;
      highest = Math.max(highest, fresh);
      expect(excess).toBeGreaterThanOrEqual(0);
      expect(excess).toBeLessThanOrEqual(highest * 1e-10);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
