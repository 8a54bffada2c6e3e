import { readFileSync } from "node:fs";
import { DEFAULT_SITUATIONS, Duel } from "../../../src/studies/duel/duel.js";
import { learnVocabulary } from "../../../src/studies/duel/vocabulary.js";

/** A test file imports all of podfall, whose words are not the order's. */
const withoutImports = (files) => files.map((file) => readFileSync(file, "utf8")).join("\n");

/** Plays the situations of a default duel, up to the first that shows a difference. */
export function firstExample(order) {
  const orders = [order, "kubernetes"];
  const held = new Duel(orders, 1, learnVocabulary(orders, {}, withoutImports));
  while (held.situations < DEFAULT_SITUATIONS && held.disagreements === 0) held.playNext();
  return held.result().examples[0];
}
