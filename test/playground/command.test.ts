import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writePlayground } from "../../src/host/playground-file.js";
import { DIST, podfall, scratchFolder } from "../support/cli.js";

test("it replaces an untouched playground of any release, and nothing else", () => {
  const cwd = scratchFolder({ "mine.html": "<p>mine", "empty.html": "", "folder/a": "" });
  const read = (name: string) => readFileSync(join(cwd, name), "utf8");
  writePlayground(join(cwd, "podfall.html"), Buffer.from("<p>an earlier release\n"));
  expect(podfall(["playground"], { cwd }).status).toBe(0);
  expect(read("podfall.html")).toContain("podfall playground</title>");

  appendFileSync(join(cwd, "podfall.html"), "<p>a note");
  for (const name of ["podfall.html", "mine.html", "empty.html", "folder"])
    expect(() => writePlayground(join(cwd, name), Buffer.from("new"))).toThrow(
      "is not a playground as podfall wrote it",
    );
  expect(() => writePlayground(join(cwd, "mine.html/below"), Buffer.from("new"))).toThrow("not a directory");
  expect([read("mine.html"), read("podfall.html").endsWith("a note")]).toEqual(["<p>mine", true]);
});

test("the page carries its libraries' licences, and the command does not carry the page", () => {
  const read = (name: string) => readFileSync(join(DIST, name), "utf8");
  for (const name of ["playground.html", "THIRD-PARTY-NOTICES.txt"])
    for (const library of ["@codemirror/view", "comlink", "chevrotain", "uplot"])
      expect(read(name).includes(`\n${library} `), `${library} in ${name}`).toBe(true);
  expect(/cm-editor|picomatch\/posix/.test(read("command.js"))).toBe(false);
});
