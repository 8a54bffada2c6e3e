// A short, fixed stretch of `npm run fuzz`.
import { expect, test } from "vitest";
import { check, inputOf } from "./targets.js";

test.each([
  ["words", 200],
  ["syntax", 150],
  ["statements", 40],
  ["curves", 200],
  ["simulator", 3],
  ["quantities", 2000],
  ["schedules", 100],
  ["tables", 300],
])("%s", async (target, count) => {
  let taken = 0;
  for (let seed = 0; seed < count; seed++) {
    const text = inputOf(target, seed);
    const isTaken = await check(target, text).catch((cause) => {
      throw new Error(`--target ${target} --seed ${seed} --inputs 1\n${text}`, { cause });
    });
    if (isTaken) taken++;
  }
  if (target !== "words") expect(taken, "some input gets past the parser").toBeGreaterThan(0);
});
