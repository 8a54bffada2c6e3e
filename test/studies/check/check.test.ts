import { describe, expect, test } from "vitest";
import { checkFiles } from "../../support/check.js";
import { podfall, scratchFolder } from "../../support/cli.js";
import { list, node, object, podSpec } from "../../support/manifests.js";

const check = (text: string) => checkFiles({ "a.pf": text });
const advice = async (text: string) => (await check(text)).diagnostics.map(({ code }) => code);

test("there is an entry for each pod and claim, in order of creation, named as a run names them", async () => {
  const { admission } = await check(`
    node n { count 2; capacity cpu=1, memory=1Gi }
    pod late { start 1m }
    deployment web { replicas 2 }
    pvc disk { requests storage=1Gi }
    statefulSet db { replicas 2 }
    daemonSet agent { }
    job batch { parallelism 3; completions 2 }`);
  expect(admission.map(({ name }) => name).join(" ")).toBe(
    "web-1 web-2 disk db-0 db-1 agent-1 agent-2 batch-1 batch-2 late",
  );
});

test("replicas fill a quota one by one", async () => {
  const { admission, quotas } = await check(
    "namespace dev { quota requests.memory=2Gi; deployment web { replicas 3; requests memory=1Gi } }",
  );
  expect(admission.map(({ admitted }) => admitted)).toEqual([true, true, false]);
  expect(quotas).toMatchObject([
    { namespace: "dev", hard: { "requests.memory": "2Gi" }, used: { "requests.memory": "2Gi" } },
  ]);
});

test.each([
  ["limit-became-request", "pod p { limits memory=1Gi; @ }", "requests cpu=1", "requests memory=1Gi"],
  [
    "sidecar-costs-guaranteed",
    "pod p { requests cpu=1, memory=1Gi; limits cpu=1, memory=1Gi; sidecar s { @ } }",
    "",
    "requests cpu=1, memory=1Mi; limits cpu=1, memory=1Mi",
  ],
  ["max-above-quota", "namespace d { limitRange Container { max memory=@ }; quota requests.memory=4Gi }", "8Gi", "4Gi"],
  [
    "autoscaler-above-quota",
    "namespace d { quota pods=5; deployment w { requests cpu=1; autoscale min=1, max=@, cpu=50% } }",
    "6",
    "5",
  ],
  [
    "no-memory-threshold",
    "node n { capacity cpu=1, memory=2Gi; kubelet { evictionHard @ } }",
    "nodefs.available<10%",
    "memory.available<1Mi",
  ],
  ["fractional-bytes", "pod p { requests memory=@ }", "500m", "500Mi"],
])("%s is given when it is due, and not otherwise", async (code, text, due, sound) => {
  expect([await advice(text.replace("@", due)), await advice(text.replace("@", sound))]).toEqual([[code], []]);
});

test("an imported node or a lone KubeletConfiguration can lack a memory threshold", async () => {
  const files = [
    node("n", {}, {}, "8Gi"),
    { kind: "KubeletConfiguration", evictionHard: { "nodefs.available": "0%" } },
    node("n"),
  ];
  const found = await Promise.all(files.map((file) => checkFiles({ "a.json": file })));
  expect(found.map(({ diagnostics }) => diagnostics.map(({ code }) => code))).toEqual([
    ["no-memory-threshold"],
    ["no-memory-threshold"],
    [],
  ]);
});

describe("the command", () => {
  const input = JSON.stringify(object("Pod", "p\u001b[31m", podSpec({ limits: { memory: "1Gi" } })));

  test("reads standard input, needs no nodes, and fails on advice only if it is denied", () => {
    const { status, stdout, stderr } = podfall(["check", "-"], { input });
    expect([status, stdout.includes("\u001b")]).toEqual([0, false]);
    expect(stdout).toMatch(/admitted +Burstable +0 +- +- +1Gi +1Gi/);
    expect(stderr).toContain("advice limit-became-request");
    expect(podfall(["check", "-", "--deny", "limit-became-request"], { input }).status).toBe(1);
    expect(podfall(["check", "-", "--deny", "limit-becomes-request"], { input })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("Did you mean"),
    });
  });

  test("exits 1 for a refusal and 2 for a mistake, with the same JSON keys", () => {
    const cwd = scratchFolder({
      "a.pf":
        'param n = 1\nnamespace d { quota pods=1; deployment w { replicas n } }\ncase "one" { }\ncase "two" { set n = 2 }',
    });
    const outcomes = [["a.pf", "--case", "one"], ["a.pf"], ["-"]].map((args) => {
      const { status, stdout } = podfall(["check", "--json", ...args], {
        cwd,
        input: JSON.stringify(list({ kind: "Pod" })),
      });
      const { admission, quotas, diagnostics } = JSON.parse(stdout);
      return [status, admission.map((each) => each.case), quotas.length, diagnostics.length > 0];
    });
    expect(outcomes).toEqual([
      [0, ["one"], 1, false],
      [1, ["one", "two", "two"], 2, false],
      [2, [], 0, true],
    ]);
  });
});
