// The limits of a browser, each with an input at it and one just over it.
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { report } from "../../src/browser.js";
import { LIMITS } from "../../src/diagnostics/limits.js";
import { withAdded } from "../../src/playground/page/dropped-files.js";
import { hashOf, textOfHash } from "../../src/playground/page/link.js";

test("a link holds a scenario at the limit, and a longer one is neither made nor opened", async () => {
  const text = "#".repeat(LIMITS.linkBytes.most);
  expect(await textOfHash(await hashOf(text))).toBe(text);
  await expect(hashOf(`${text}#`)).rejects.toThrow("at most 500 kB");
  const made = `#scenario=${deflateSync(`${text}#`).toString("base64url")}`;
  await expect(textOfHash(made)).rejects.toThrow("at most 500 kB");
});

test("dropped files count together towards their limit", async () => {
  const earlier = [{ name: "a.csv", bytes: new Uint8Array(LIMITS.droppedBytes.most - 1) }];
  const adding = (text) => withAdded(earlier, [{ name: "b.csv", file: new File([text], "b.csv") }]);
  expect((await adding("1")).map(({ name }) => name)).toEqual(["a.csv", "b.csv"]);
  await expect(adding("12")).rejects.toThrow("at most 200 MB");
});

test("a report has as many cases as the limit, and no more", async () => {
  const { most } = LIMITS.pagesInMemory;
  const shared = "scenario { duration 10s }\nnode n { capacity cpu=1, memory=1Gi }";
  const withCases = (count) => report("a.pf", { "a.pf": `${shared}\nfor i in 1..${count} { case "c{i}" { pod p } }` });
  expect((await withCases(most)).summaries).toHaveLength(most);
  await expect(withCases(most + 1)).rejects.toThrow("at most 100 cases");
});
