import { truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hostFiles } from "../../src/host/files.js";
import { link } from "../../src/input/link.js";
import { scratchFolder } from "../support/cli.js";

const mistakesOf = (path) =>
  link([path], hostFiles).then(
    () => [],
    ({ diagnostics }) => diagnostics.map(({ code, message }) => `${code}: ${message}`),
  );

test.each(["big.yaml", "import.pf", "trace.pf"])("with %s, a file over 500 MB is the one mistake", async (name) => {
  const folder = scratchFolder({
    "big.yaml": "",
    "import.pf": 'import "big.yaml"',
    "trace.pf": 'curve c = trace("big.yaml")',
  });
  truncateSync(join(folder, "big.yaml"), 500_000_001);
  expect(await mistakesOf(join(folder, name))).toEqual([expect.stringMatching(/^over-limit: .* at most 500 MB/)]);
});

test("a trace that cannot be read is not also called misplaced", async () => {
  const folder = scratchFolder({
    "a.pf": 'curve c = trace("none.csv")\ncurve d = trace("empty.csv")',
    "empty.csv": "",
  });
  expect(await mistakesOf(join(folder, "a.pf"))).toEqual([
    expect.stringMatching(/^cannot-read: .*none\.csv/),
    expect.stringMatching(/^data-format: .*empty\.csv is empty/),
  ]);
});

test.skipIf(process.platform === "win32")("a pipe that never ends is refused at the limit", async () => {
  await expect(hostFiles.read("/dev/zero", "scenarioBytes")).rejects.toThrow("at most 4 MB");
});
