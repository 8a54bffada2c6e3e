import fc from "fast-check";
import { expect, test } from "vitest";
import { Marks } from "../../../src/output/pages/history/marks.js";
import { Timeline } from "../../../src/output/pages/history/timeline.js";
import { packed, unpacked } from "../../../src/output/pages/packing.js";

test("each point is the highest of the samples since the point before, within the room allowed", () => {
  const samples = fc.array(fc.option(fc.nat(1000)), { minLength: 1, maxLength: 400, size: "max" });
  const property = fc.property(samples, fc.integer({ min: 10, max: 100 }), (values, room) => {
    const timeline = new Timeline<number>(room, Math.max);
    for (const [second, value] of values.entries()) {
      timeline.add("always there", second * 1000, () => 0);
      if (value !== null) timeline.add("comes and goes", second * 1000, () => value);
    }
    const { seconds } = timeline;
    const expected = seconds.map((second, point) => {
      const covered = values.slice((seconds[point - 1] ?? -1) + 1, second + 1).filter((value) => value !== null);
      return covered.length > 0 ? Math.max(...covered) : null;
    });
    expect(timeline.valuesOf(timeline.tracks.get("comes and goes") ?? [], (value) => value)).toEqual(expected);
    expect([seconds[0], seconds.at(-1)]).toEqual([0, values.length - 1]);
    expect((seconds.length - 1) * timeline.tracks.size).toBeLessThanOrEqual(room + 2);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("packing loses nothing", () => {
  const runs = fc.array(fc.tuple(fc.option(fc.nat(2)), fc.integer({ min: 1, max: 8 })));
  const property = fc.property(runs, (pairs) => {
    const values = pairs.flatMap(([value, length]) => Array(length).fill(value));
    expect(unpacked(JSON.parse(JSON.stringify(packed(values))), values.length)).toEqual(values);
  });
  fc.assert(property, { seed: 1 });
});

test("a flood of kills is thinned, and a lone late eviction keeps its mark", () => {
  const marks = new Marks(100_000);
  for (let second = 0; second < 100_000; second++) marks.add(`n${second % 10}`, second, "killed", "p");
  marks.add("n0", 99_999, "evicted", "q");
  expect(marks.countOf("n0")).toBe(10_001);
  expect(marks.of("n0").length).toBeLessThanOrEqual(801);
  expect(marks.of("n0").at(-1)).toEqual([99_999, "evicted"]);
});
