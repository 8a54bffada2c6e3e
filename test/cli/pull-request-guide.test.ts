// GitHub runs the guide's workflow. This runs its podfall steps, in a repository with a branch that does harm.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { expect, test } from "vitest";
import { podfall, scratchFolder } from "../support/cli.js";
import { repositoryOf } from "../support/git.js";
import { blocksOf, commandsOf } from "../support/markdown.js";

const shop = (limit) => `scenario { duration 5m }
node worker { capacity cpu=2, memory=4Gi; cost 0.1 }
deployment web { limits memory=${limit}; usage memory=500Mi }
expect survives(web)`;

test("the workflow's steps pass an unchanged branch, and fail one that kills a pod", () => {
  const [{ text }] = blocksOf(readFileSync("docs/guides/pull-requests.md", "utf8"));
  const lines = load(text).jobs.podfall.steps.flatMap(({ run = "" }) => (run.startsWith("npx podfall") ? run : []));
  const steps = lines.flatMap((line) => commandsOf(line.replace("npx", "$").replace("$GITHUB_BASE_REF", "main")));
  const cwd = scratchFolder({ "shop.pf": shop("1Gi") });
  const git = repositoryOf(cwd);
  git("update-ref", "refs/remotes/origin/main", "HEAD");
  const runSteps = () => steps.map(({ words }) => podfall(words.slice(1), { cwd }));

  expect(runSteps()).toMatchObject([{ status: 0 }, { status: 0 }]);
  writeFileSync(join(cwd, "shop.pf"), shop("400Mi"));
  expect(runSteps()).toMatchObject([{ status: 1, stdout: expect.stringContaining("| 1Gi | 400Mi |") }, { status: 1 }]);
});
