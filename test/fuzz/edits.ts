// Random choices, and the damage that they do to a text.
import seedrandom from "seedrandom";

export function chanceOf(seed) {
  const random = seedrandom(`fuzz ${seed}`);
  const below = (count) => Math.floor(random() * count);
  const pick = (items) => items[below(items.length)];
  return { below, pick, some: (most, make) => Array.from({ length: 1 + below(most) }, make) };
}

export const NUMBERS =
  "0 1 3 0.5 40 1m 5m 1ms 7s 0s 90s 1h 100% 0% 150% 1Mi 3Gi 8Ei 1e9 1e18 1e308 1n 2147483648 9999d (0-1)".split(" ");
export const JUNK = [
  ...`"',;:=#|\\/()[]{}<>%$*?@-+.\t\r\n\0 ñ\u2028\ufeff\u00a0\u{1f525}`,
  ..."NaN Infinity -Inf null 1e999 -0 __proto__ constructor toString \u001b[2J".split(" "),
  "",
  "9".repeat(400),
];

/** Replaces one match of the pattern with what `change` makes of it. */
export function replaceOne(text, pattern, { pick }, change) {
  const match = pick([...text.matchAll(pattern)]);
  return match ? text.slice(0, match.index) + change(match[0]) + text.slice(match.index + match[0].length) : text;
}

export function splice(text, { below, pick }, pieces) {
  const place = below(text.length + 1);
  return text.slice(0, place) + pick(pieces) + text.slice(place + pick([0, 0, 1, 1, 2, 9]));
}

/** Applies a few of the edits, each a function from text to text. */
export function edited(text, { some, pick }, edits, most = 3) {
  return some(most, () => pick(edits)).reduce((result, edit) => edit(result), text);
}
