import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";

/** The path of the first of these programs. Without one, CI fails, and any other run says what it skips. */
export function findBrowser(...names: string[]): string | undefined {
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)))
    .find(existsSync);
  test(`${names[0]} is on the PATH`, ({ skip }) => {
    if (path === undefined && !process.env.CI) {
      process.stderr.write(`Skipped the tests of the pages in a browser: ${names[0]} is not on the PATH.\n`);
      skip(`${names[0]} is not on the PATH`);
    }
    expect(path).toBeDefined();
  });
  return path;
}
