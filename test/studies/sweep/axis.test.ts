import { expect, test } from "vitest";
import { inBaseUnits, parseAxis } from "../../../src/studies/sweep/axis.js";

function valuesOf(text) {
  const axis = parseAxis("x", text);
  return Array.from({ length: axis.count }, (_, index) => axis.at(index)).join(" ");
}

test.each([
  ["3..8", "3 4 5 6 7 8"],
  ["1, 1.5", "1 1.5"],
  ["256Mi..1Gi:256Mi", "256Mi 512Mi 768Mi 1Gi"],
  ["0.1..0.5:0.1", "0.1 0.2 0.3 0.4 0.5"],
  ["1..10:4", "1 5 9"],
  ["-2..1", "-2 -1 0 1"],
  ["1Gi..3Gi", "1Gi 2Gi 3Gi"],
  ["0..10%:5%", "0% 5% 10%"],
  ["500m..2:500m", "0.5 1 1.5 2"],
  ["30s..2m:30s", "30s 1m 1m30s 2m"],
  ["30m..1h:15m", "30m 45m 1h"],
  ["500m..1500m:500m", "500m 1000m 1500m"],
  ["1,4..6,20", "1 4 5 6 20"],
  ["2..2", "2"],
])("%s is %s", (text, values) => expect(valuesOf(text)).toBe(values));

test.each([
  ["8..3", "ends below its start"],
  ["1..5:0", "step above 0"],
  ["256Mi..1Gi", "needs a step"],
  ["0.1..0.9", "needs a step"],
  ["1s..1Gi:1s", "mixes times with amounts"],
  ["1..many", "not a number"],
  ["1GB", "not a number"],
  ["1,,2", "not a number"],
  ["1...5", "not a number"],
])("%s is refused", (text, why) => expect(() => parseAxis("x", text)).toThrow(why));

test("a huge range is counted without being listed", () => {
  const axis = parseAxis("x", "1..1000000000000");
  expect([axis.count, axis.at(999_999_999_999)]).toEqual([1e12, "1000000000000"]);
});

test("the param decides what m means", () => {
  expect([inBaseUnits("5m", true), inBaseUnits("5m", false), inBaseUnits("1Ki", false)]).toEqual([300, 0.005, 1024]);
});
