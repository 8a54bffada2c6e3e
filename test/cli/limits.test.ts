// An input just over each limit. scripts/check-limits.mjs also runs one at each limit, which takes too long for here.
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { nameOf, TRIALS } from "../../scripts/limits/trials.mjs";
import { LIMITS, LIMITS_BY_TOPIC } from "../../src/diagnostics/limits.js";
import { podfall, scratchFolder } from "../support/cli.js";

test("every limit of the command has a trial", () => {
  const untried = Object.keys(LIMITS).filter((name) => TRIALS.every(({ limit }) => limit !== name));
  expect(untried).toEqual(Object.keys(LIMITS_BY_TOPIC.Browser));
});

test.each(TRIALS.filter(({ isSlowToRefuse }) => !isSlowToRefuse).map((trial) => [nameOf(trial), trial]))(
  "%s is refused, by name and place",
  async (_, { limit, bound = LIMITS[limit], step = 1, inputOf }) => {
    const { files = {}, args, server } = inputOf(bound.most + step);
    const cwd = scratchFolder();
    for (const [name, content] of Object.entries(files)) await writeFile(join(cwd, name), content);
    // The refusal comes before any request, so the mock never has to answer.
    if (server) await once(server.listen(0, "127.0.0.1"), "listening");
    const address = server ? ["--prometheus", `http://127.0.0.1:${server.address().port}`] : [];
    const { status, stderr } = podfall([...args.split(" "), ...address], { cwd });
    server?.close();
    expect([status, stderr]).toEqual([2, expect.stringContaining(bound.rule)]);
    expect(stderr).toMatch(/^\S+\.(pf|csv|json|yaml):\d+:\d+: |--(seeds|every|step|jobs|print-job|situations)/);
    expect(readdirSync(cwd).sort()).toEqual(Object.keys(files).sort());
  },
);
