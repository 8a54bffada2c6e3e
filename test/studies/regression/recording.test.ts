import { expect, test } from "vitest";
import { firstDifference } from "../../../src/studies/regression/deaths.js";
import { parseRecording, recordingName, recordingText } from "../../../src/studies/regression/recording.js";

const death = { timeSeconds: 1.5, event: "Evicted", reason: "r", namespace: "n", pod: "p", container: "", node: "w" };

test("every case gets a file of its own, beside the scenario", () => {
  const cases = ["a b", "A-B", "../up", "日本", "中国"];
  const names = cases.map((name) => recordingName("s.pf", name, cases, "../orders/mine.mjs"));
  expect(new Set(names).size).toBe(cases.length);
  for (const name of names) expect(name).toMatch(/^s\.pf\.[a-z0-9-]+\.mine-mjs\.recording$/);
});

test.each([[[]], [[death, death]]])("a recording reads back as it was written", (deaths) => {
  const recording = { case: 'a "b"', flags: "", deaths };
  expect(parseRecording("r", recordingText(recording))).toEqual({ formatVersion: 1, ...recording });
});

test.each([
  ['{"formatVersion":2}', "format 2"],
  ["null", "not as podfall wrote it"],
  ['{"formatVersion":1,"flags":"","deaths":[null]}', "not as podfall wrote it"],
])("%s is refused", (text, why) => expect(() => parseRecording("r", text)).toThrow(why));

test("a death more, a death fewer and a later death all differ", () => {
  expect(firstDifference([death], [{ ...death }])).toBeUndefined();
  expect(firstDifference([death], [death, death])).toEqual({ position: 2, now: death });
  expect(firstDifference([death], [])).toEqual({ position: 1, recorded: death });
  expect(firstDifference([death], [{ ...death, timeSeconds: 2 }]).position).toBe(1);
});
