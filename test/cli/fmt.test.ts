import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { podfall, scratchFolder } from "../support/cli.js";

const [UNTIDY, TIDY] = ["pod a{start 1s}", "pod a { start 1s }\n"];

test("--check names a file and changes nothing, and fmt goes on past files that it must leave", () => {
  const left = { "bad.pf": Buffer.from("pod a{start}"), "latin.pf": Buffer.from("pod a{} # año", "latin1") };
  const cwd = scratchFolder({ ...left, "sub/a.pf": UNTIDY, "sub/b.pf": TIDY });
  const read = (name) => readFileSync(join(cwd, name));
  expect(podfall(["fmt", "--check", "sub"], { cwd })).toMatchObject({ status: 1, stdout: `${join("sub", "a.pf")}\n` });
  expect(String(read("sub/a.pf"))).toBe(UNTIDY);
  const { status, stderr } = podfall(["fmt"], { cwd });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/bad.pf:1:12: error syntax.*latin.pf.*not UTF-8/s)]);
  expect([read("bad.pf"), read("latin.pf"), String(read("sub/a.pf"))]).toEqual([...Object.values(left), TIDY]);
});

test("saves a file as plain UTF-8, even if nothing else is to change", () => {
  const cwd = scratchFolder({ "a.pf": `\uFEFF${TIDY}`, "b.pf": Buffer.from(`\uFEFF${TIDY}`, "utf16le") });
  expect(podfall(["fmt"], { cwd })).toMatchObject({ status: 0, stdout: "a.pf\nb.pf\n" });
  expect(["a.pf", "b.pf"].map((name) => readFileSync(join(cwd, name), "utf8"))).toEqual([TIDY, TIDY]);
});

test("formats standard input", () => {
  expect(podfall(["fmt", "-"], { input: UNTIDY })).toMatchObject({ status: 0, stdout: TIDY });
  expect(podfall(["fmt", "-", "--check"], { input: TIDY })).toMatchObject({ status: 0, stdout: "" });
});
