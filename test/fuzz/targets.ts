// What `npm run fuzz` tries. A target makes a text from a seed, and checks what podfall does with it.
import assert from "node:assert/strict";
import { InputError } from "../../src/diagnostics/diagnostic.js";
import { chanceOf } from "./edits.js";
import { checkFormatting, checkRow, checkRun, checkRunThoroughly } from "./scenario-checks.js";
import { alteredScenario, anyCurves, damagedScenario, generatedScenario, heapOfWords } from "./scenario-inputs.js";
import { anyTable, checkTable } from "./tables.js";
import { anyQuantity, anySchedule, checkQuantity, checkSchedule } from "./values.js";

/** `share` is the target's part of the time. */
export const TARGETS = {
  words: { share: 1, make: heapOfWords, checks: [checkFormatting, checkRun] },
  syntax: { share: 3, make: damagedScenario, checks: [checkFormatting, checkRun] },
  statements: { share: 6, make: alteredScenario, checks: [checkRun] },
  curves: { share: 2, make: anyCurves, checks: [checkRun] },
  simulator: { share: 6, make: generatedScenario, checks: [checkRunThoroughly] },
  quantities: { share: 0.5, make: anyQuantity, checks: [checkQuantity] },
  schedules: { share: 1, make: anySchedule, checks: [checkSchedule] },
  tables: { share: 3, make: anyTable, checks: [checkTable] },
};

export function inputOf(target, seed) {
  return TARGETS[target].make(chanceOf(`${target} ${seed}`));
}

/** Throws if podfall neither takes the text rightly nor refuses it in plain words. Says whether it was taken. */
export async function check(target, text) {
  try {
    for (const each of TARGETS[target].checks) await each(text);
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const diagnostic of error.diagnostics) checkRow(diagnostic, text);
    assert.doesNotMatch(error.message, /Expecting|Redundant|token of type/);
    return false;
  }
}
