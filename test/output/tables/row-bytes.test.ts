import fc from "fast-check";
import { expect, test } from "vitest";
import { encoded, plainDigits, RowBytes } from "../../../src/output/tables/row-bytes.js";
import { rounded } from "../../../src/output/tables/table.js";

test("a number's bytes are the digits that JavaScript prints for it, once rounded", () => {
  const nearWhole = fc.tuple(fc.nat(), fc.integer({ min: -60, max: 60 })).map(([whole, off]) => whole + off / 1e5);
  const any = fc.double({ noNaN: true, noDefaultInfinity: true });
  const value = fc.oneof(nearWhole, any, fc.double({ min: 0, max: 2 ** 32, noNaN: true }), fc.nat());
  const property = fc.property(value, fc.nat(9), fc.constantFrom(".", ","), (number, decimals, mark) => {
    const bytes = new RowBytes(mark);
    bytes.addNumber(number, 10 ** decimals);
    return bytes.take().toString() === plainDigits(rounded(number, 10 ** decimals)).replace(".", mark);
  });
  fc.assert(property, { seed: 1, numRuns: 20_000 });
});

test("texts of any length come back whole while the buffer grows", () => {
  const texts = [...fc.sample(fc.string({ unit: "grapheme" }), { seed: 1, numRuns: 3000 }), "x".repeat(100_001), "é"];
  const bytes = new RowBytes();
  for (const text of texts) bytes.addText(encoded(text));
  expect(bytes.take().toString()).toBe(texts.join(""));
});
