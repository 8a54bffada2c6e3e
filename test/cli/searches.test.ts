import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { podfall, scratchFolder } from "../support/cli.js";
import { repositoryOf } from "../support/git.js";

const SHOP = `scenario { duration 30m; warmup 1m }
param workers = 3
node w { count workers; capacity cpu=2, memory=4Gi }
deployment web { replicas 2; requests cpu=1500m; traffic 100; needs db; usage cpu=1m * load, memory=50Mi }
deployment db { requests cpu=10m; usage cpu=1m * load, memory=50Mi }
`;

function caller(text) {
  const cwd = scratchFolder({ "s.pf": text });
  return (line, ...more) => podfall([...line.split(" "), ...more], { cwd });
}

test("weakest gives the same bytes on any number of jobs, and a run repeats its finding", () => {
  const call = caller(SHOP);
  const [one, two] = [1, 2].map((jobs) => call(`weakest s.pf --for web --budget 20 --json --jobs ${jobs}`).stdout);
  expect(two).toBe(one);
  const [{ actions, seed, availability }] = JSON.parse(one).failures;
  const again = call(`run s.pf --json --no-report --tables none --seed ${seed} --add`, actions[0]);
  expect(JSON.parse(again.stdout).workloads[0].availability).toBe(availability);
});

test("size and test honour fail each", () => {
  const call = caller(`${SHOP}at 5m fail each node w\nexpect ready(web) == 2`);
  expect(JSON.parse(call("size s.pf --min workers=2..3 --seeds 2 --json").stdout).answer).toBe(3);
  expect(call("test s.pf --set workers=2")).toMatchObject({ status: 1, stdout: expect.stringContaining("w-1 fails") });
});

test("test judges a case by its pass rate", () => {
  const call = caller(`${SHOP}at 5m fail node w-1\nexpect downtime(db) == 0s`);
  const strict = call("test s.pf --seeds 12 --pass 95% --json");
  const [{ passes, expectations }] = JSON.parse(strict.stdout).cases;
  expect([strict.status, expectations[0].verdict, passes > 2 && passes < 12]).toEqual([1, "failed", true]);
  expect(call("test s.pf --seeds 12 --pass 25%").status).toBe(0);
});

test("diff takes its base from git, leaves the checkout alone, and prints a comment with the cause", () => {
  const cwd = scratchFolder({
    "app/s.pf": 'scenario { duration 10m }\nimport "../parts/*.pf"',
    "parts/a.pf": SHOP.replace(/^scenario.*/, ""),
  });
  const git = repositoryOf(cwd);
  writeFileSync(join(cwd, "parts/b.pf"), "patch db { limits memory=40Mi }");
  const diff = (ref) =>
    podfall(["diff", "s.pf", "--base-ref", ref, "--seeds", "2", "--markdown", "--no-report"], {
      cwd: join(cwd, "app"),
    });
  const { status, stdout } = diff("HEAD");
  expect(status).toBe(1);
  expect(stdout).toContain("| Deployment db | limits memory | none | 40Mi |");
  expect(stdout).toContain("It reached its own memory limit of 40Mi");
  expect(git("status", "--short")).toBe("?? parts/b.pf\n");
  expect(diff("nowhere").status).toBe(2);
  const link = join(scratchFolder({}), "link");
  symlinkSync(cwd, link);
  const throughLink = ["diff", join(link, "app/s.pf"), "--base-ref", "HEAD", "--seeds", "2", "--no-report"];
  expect(podfall(throughLink, { cwd: link }).status).toBe(1);
});
