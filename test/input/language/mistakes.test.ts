import { describe, expect, test } from "vitest";
import { parseScenario } from "../../../src/index.js";
import { mistakesIn, planOf } from "../../support/run.js";

const CLUSTER = "node n { capacity cpu=4, memory=8Gi }; deployment api { container app {} }\n";
const marked = ({ span }) => span.excerpt.slice(span.column - 1, span.column - 1 + span.length);
const told = (each) => [each.code, marked(each), `${each.message} ${each.suggestion}`];

describe("one mistake gives one error, with its code, its place and what to do", () => {
  test.each([
    ["Pod a {}", "unknown-word", "Pod", 'Did you mean "pod"?'],
    ["duration 20m", "unknown-word", "duration", "in a scenario's braces"],
    ["pod a { Requests cpu=1 }", "unknown-word", "Requests", 'Did you mean "requests"?'],
    ["pod a { requests memroy=1Gi }", "unknown-word", "memroy", 'Did you mean "memory"?'],
    ["pod a { memory 1Gi }", "unknown-word", "memory", "usage memory=…"],
    ["pod a { requests { cpu=1 } }", "unknown-word", "requests", "no braces: requests cpu=100m"],
    ["pod a { contaner x {} }", "unknown-word", "contaner", 'Did you mean "container"?'],
    ["pod a { usage memory=rmp(0, 1, over: 5m) }", "unknown-word", "rmp", 'Did you mean "ramp"?'],
    ["expect survive(api)", "unknown-word", "survive", 'Did you mean "survives"?'],
    ["expect survives(api)\n  and ready(api) == 1", "unknown-word", "and", "end of the line before"],
    ["node m { capacity cpu=1, memory=8GB }", "bad-number", "8GB", "8Gi for powers of 1024"],
    ["scenario { duration 2w }; expect at 2h nodes() == 1", "bad-number", "2w", "Write 14d."],
    ["pod a { start 5min }", "bad-number", "5min", "Write 5m."],
    ["pod a { start 30 }", "wrong-kind", "30", "Write 30s, 30m or 30h."],
    ["pod a { start 2Gi }", "wrong-kind", "2Gi", "where a time belongs"],
    ["pod a { usage memory=5s }", "wrong-kind", "5s", "where an amount belongs"],
    ["pod a { usage memory=10Mi / 1m }", "wrong-kind", "/", "leak(10Mi, per: 1m)"],
    ["param p = 5m; pod a { start p; requests cpu=p }", "wrong-kind", "p", "one param for each"],
    ["param p = wave(1, 5)", "wrong-kind", "p", "curve p = …"],
    ["pod a { usage memory=1Gi + 10% }", "wrong-kind", "+", "1Gi * 110%"],
    ["expect ready(api)", "wrong-kind", "ready", "Compare it"],
    ["expect availability(api) >= 99.9", "wrong-kind", "99.9", "Write 99.9%."],
    ["expect usage(api, memory) < 80%", "wrong-kind", "80%", "80% * limits"],
    ["namespace x { node m {} }", "unknown-word", "node", "at the top level"],
    ["expect downtime(api) + ready(api) > 1s", "wrong-kind", "+", "cannot be added"],
    ["pod a { usage memory=80% }", "bad-value", "80%", "80% * request"],
    ["pod a { usage memory=1500 }", "bad-value", "1500", "1500Mi"],
    ["pod a { requests memory=1,5Gi }", "bad-value", "5Gi", "write 1.5"],
    ["pod a { usage memory=1 / 0 }", "bad-value", "/", "divides by zero"],
    ["patch api { replicas 1.5 }", "bad-value", "1.5", "whole number"],
    ['curve c = wave(1, 5, peak: "25:00")', "bad-value", '"25:00"', "not a time of day"],
    ["curve c = line(5m: 1, 1m: 2)", "bad-value", "1m", "in order of time"],
    ['scenario { timezone "Madrid" }', "bad-value", '"Madrid"', 'Did you mean "Europe/Madrid"?'],
    ['scenario { start "2026-10-25T02:30"; timezone "Europe/Madrid" }', "bad-value", '"2026-10-25T02:30"', "offset"],
    ['cronJob c { schedule "0 3 L * *" }', "bad-value", '"0 3 L * *"', "five cron fields"],
    ['cronJob c { schedule "@every 1d" }', "bad-value", '"@every 1d"', "@every 1h30m"],
    ["expect status(api) != CrashloopBackoff", "bad-value", "CrashloopBackoff", '"CrashLoopBackOff"'],
    ["expect qos(api) == guaranteed", "bad-value", "guaranteed", '"Guaranteed"'],
    ["expect events(Evicted, reason: memory) == 0", "bad-value", "memory", "memory.available"],
    ['expect cgroup(api, "memory.max") != unlimited', "bad-value", "unlimited", "max"],
    ["pod a { usage memory=limit/2 }", "unknown-name", "limit/2", "limit / 2"],
    ["expect survives(apo)", "unknown-name", "apo", 'Did you mean "api"?'],
    ["expect node(api) != m", "unknown-name", "m", 'Did you mean "n"?'],
    ['patch "pro/*" {}', "unknown-name", '"pro/*"', "No workload matches"],
    ["patch n { count 2 }", "unknown-name", "n", "node n"],
    ["namespace x { pod api {} }; omit api", "ambiguous-name", "api", "Add its namespace"],
    ["deployment api {}", "duplicate", "api", "patch api"],
    ["pod a { requests cpu=1, cpu=2 }", "duplicate", "cpu", "Remove one"],
    ["pod a { replicas 2 }", "misplaced", "replicas", "Only a Deployment"],
    ['patch "*" { schedule "@daily" }', "misplaced", "schedule", "Only a CronJob"],
    ["param load = 3", "misplaced", "load", "cannot be called"],
    ["curve c = load", "misplaced", "load", "only inside a container's usage"],
    ["set p = 1", "misplaced", "set", "inside a case"],
    ["node m { capacity cpu=1 }", "missing", "m", "has no memory"],
    ['at "2026-08-15T11:00" delete api', "missing", '"2026-08-15T11:00"', "scenario { start"],
    ["curve c = ramp(0, 1, 5m)", "bad-argument", "5m", "over: 5m"],
    ["param a = b; param b = a", "cycle", "a", "a → b → a"],
    ["pod a { needs b }; pod b { calls a }", "cycle", "a", "a → b → a"],
    ["expect at 2h nodes() == 1", "never-reached", "2h", "Lengthen the run"],
    ["pod a { requests cpu=1\npod b {}", "syntax", "{", "never closed"],
    ["pod a { requests cpu=1\n", "syntax", "{", "never closed"],
    ["pod a {\n", "syntax", "{", "never closed"],
    ["pod a {} }", "syntax", "}", "Nothing is open"],
    ["pod a { requests memory=1 Gi }", "syntax", "Gi", "touches its number"],
    ["pod a { requests cpu=1 memory=1Gi }", "syntax", "memory", "with a comma"],
    ["pod a { requests memory: 1Gi }", "syntax", ":", "a key by ="],
    ["pod a { usage memory=ramp (0, 1, over: 5m) }", "syntax", "(", "ramp(…)"],
    ["pod a { usage memory=ramp(0, 1, over=5m) }", "syntax", "=", "over: …"],
    ["pod a { usage memory=ramp(0, 1, over: 5m }", "syntax", "}", "Close the bracket"],
    ["pod a { tolerations k=v:NoSchedule }", "syntax", ":", "in quotes"],
    ["param p = 3 +\npod a { requests cpu=p }", "syntax", "", "Finish the statement"],
    ["pod 1a {}", "syntax", "1a", "needs double quotes"],
    ["pod 'a' {}", "syntax", "'", "plain double quotes"],
    ['pod "a {}', "syntax", '"', "Close the text"],
    ["// a comment", "syntax", "/", "starts with #"],
    ["cronJob c { schedule 0 3 * * * }", "syntax", "3", "schedule in quotes"],
    ["kubelet { evictionHard memory.available>1Gi }", "syntax", ">", "memory.available<100Mi"],
    ["expect ready(api) = 1", "syntax", "=", "write =="],
    ["expect 0 < ready(api) < 2", "syntax", "<", 'with "and"'],
    ["expect survives(api) && nodes() == 1", "syntax", "&", 'with "and"'],
    ["at 1h + 5m delete api", "syntax", "+", "parentheses"],
    ["at 2026-08-15T11:00 delete api", "syntax", "-", '"2026-08-15T11:00"'],
    ["at 5m delet api", "syntax", "delet", 'Did you mean "delete"?'],
  ])("%s", (text, code, place, advice) => {
    expect(mistakesIn(CLUSTER + text).map(told)).toEqual([[code, place, expect.stringContaining(advice)]]);
  });

  test("a manifest named .pf", () => {
    expect(mistakesIn("apiVersion: v1\nkind: Pod\nmetadata:\n  name: a\n")).toMatchObject([
      { message: "This is a manifest, not a scenario." },
    ]);
  });
});

describe("several mistakes", () => {
  const placesIn = (text) => mistakesIn(CLUSTER + text).map((each) => `${each.span.line} ${marked(each)}`);

  test("of syntax and of meaning come together, in reading order", () => {
    const text = `expect survives(apo)
      pod a { requests memroy=1Gi; start: 5s; limits memory=1GB; usage memory=limit/2 }
      at 5m kill a
      patch api { replicas -1 }`;
    expect(placesIn(text)).toEqual(["2 apo", "3 memroy", "3 :", "3 1GB", "3 limit/2", "4 kill", "5 -"]);
  });

  test("a name that a broken line may have declared is not missed again", () => {
    expect(placesIn("Pod b {}\nexpect survives(b)")).toEqual(["2 Pod"]);
    expect(placesIn("Namespace x {\npod b {}\n}\nexpect survives(b)")).toEqual(["2 Namespace"]);
    expect(placesIn("node w { capacity cpu=1, memory=1Gi; count: 2 }\nat 1m fail node w-2")).toEqual(["2 :"]);
  });

  test("parseScenario throws them all too", () => {
    expect(() => parseScenario(`${CLUSTER}pod a { limits memory=1GB; usage memory=limit/2 }`)).toThrow(
      /1GB.*\n.*limit\/2/,
    );
  });
});

test.each([
  ["pod a { limits memory=500m }", "fractional-bytes", "500m", "500Mi"],
  ["patch api { traffic 5 }", "traffic-ignored", "api", "load"],
  ["at 2h delete api", "never-reached", "at", "Lengthen"],
  ["pod dev/a {}", "misplaced", "dev/a", "in namespace default"],
  ["at 1m patch node n { kubelet { maxPods 2 } }", "action-skipped", "kubelet", "nodes added later"],
  ["pod a { nodeName m }", "unknown-name", "a", 'Did you mean "n"?'],
  ["patch api { container ap { usage memory=1Gi } }", "unknown-name", "ap", 'Did you mean "app"?'],
])("%s is legal, and gets a warning", (text, code, place, advice) => {
  expect(planOf(CLUSTER + text).warnings.map(told)).toEqual([[code, place, expect.stringContaining(advice)]]);
});
