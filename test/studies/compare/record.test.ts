import { expect, test } from "vitest";
import { readObservations } from "../../../src/input/observations/read.js";
import { comparisonJson } from "../../../src/output/comparison-documents.js";
import { coverageText, verdictText } from "../../../src/output/comparison-wording.js";
import { compare } from "../../../src/studies/compare/compare.js";
import { fileOf } from "../../input/measurements/read.js";
import { planOf } from "../../support/run.js";

const scenario = (system, duration = "20m") => `scenario { duration ${duration} }
  node n { capacity cpu=2, memory=2Gi; system memory=${system} }
  pod api { usage memory=900Mi }
  pod report { usage memory=500Mi }`;
const CALM = scenario("0");
const ONE_FALLS = scenario("steps(0s: 0, 2m: 600Mi)");
const BOTH_FALL = scenario("steps(0s: 0, 2m: 600Mi, 10m: 1500Mi)");

const pods = (age, api = "1/1 Running 0") =>
  `NAME READY STATUS RESTARTS AGE\napi ${api} ${age}\nreport 1/1 Running 0 ${age}\n`;
const events = (age) =>
  `LAST SEEN TYPE REASON OBJECT MESSAGE\n${["api", "report"].map((pod) => `${age} Normal Scheduled pod/${pod} ok\n`).join("")}`;
const described = (pod, age) => `Name:  ${pod}\nNamespace:  default\nNode:  n/10.0.0.1\nStatus:  Running
Start Time:  Tue, 29 Dec 2026 10:00:00 +0000\nContainers:\n  main:\n    State:  Running\n    Restart Count:  0
Events:\n  Type  Reason  Age  From  Message\n  Normal  Scheduled  ${age}  default-scheduler  ok\n\n`;
const descriptions = (age) => described("api", age) + described("report", age);
const object = (name) => ({
  kind: "Pod",
  metadata: { name, creationTimestamp: "2026-12-29T10:00:00Z" },
  status: { phase: "Running" },
});
const OBJECTS = { items: [object("api"), object("report")] };
const WATCH = `${pods("5s")}api 0/1 Evicted 0 2m5s\n`;

async function compared(text, contents, options = {}) {
  const files = [contents].flat().map((content, index) => ({ ...fileOf(content), name: `file-${index}` }));
  return compare(planOf(text), await readObservations(files, {}, "UTC"), { toleranceMs: 30_000, ...options });
}
const verdict = async (...given) => comparisonJson(await compared(...given)).verdict;

test.each([pods, events, descriptions])("%o end when they were printed", async (listing) => {
  const verdicts = (age) => Promise.all([CALM, ONE_FALLS].map((text) => verdict(text, listing(age))));
  expect(await verdicts("20s")).toEqual(["cannot-tell", "cannot-tell"]);
  expect(await verdicts("2m20s")).toEqual(["cannot-tell", "cannot-tell"]);
  expect(await verdicts("5m")).toEqual(["cannot-tell", "differs"]);
  expect(await verdicts("20m")).toEqual(["matched", "differs"]);
});

test("the result says what was checked, and its advice gives a match", async () => {
  const comparison = await compared(CALM, pods("20s"));
  expect(coverageText(comparison)[0]).toMatch(/^Checked, of the run's 20m: 0s to 20s\./);
  expect(verdictText(comparison)).toContain("--duration 20s");
  expect(await verdict(scenario("0", "20s"), pods("20s"))).toBe("matched");
});

test("a wide tolerance does not make a short record whole", async () => {
  expect(await verdict(CALM, pods("20s"), { toleranceMs: 3_600_000 })).toBe("cannot-tell");
});

test("a watch ends with its last line, unless the user says that it ran on", async () => {
  expect(await verdict(ONE_FALLS, WATCH)).toBe("matched");
  expect(verdictText(await compared(BOTH_FALL, WATCH))).toMatch(/^Cannot tell: 1 death matched, but 1 simulated/);
  expect(await verdict(BOTH_FALL, WATCH, { untilMs: 1_200_000 })).toBe("differs");
});

test("objects are taken to cover the run, and the result says so", async () => {
  const comparison = await compared(CALM, [OBJECTS]);
  expect([comparison.hasMatched, coverageText(comparison)[0]]).toEqual([true, expect.stringContaining("if saved")]);
  expect(await verdict(ONE_FALLS, [OBJECTS], { untilMs: 20_000 })).toBe("cannot-tell");
});

test("each kind of file has its own end", async () => {
  const killed = `${CALM}\npod hungry { limits memory=50Mi; restartPolicy Never; usage memory=steps(0s: 1Mi, 5m: 99Mi) }`;
  const comparison = await compared(killed, [pods("20s"), events("20m")]);
  expect(comparisonJson(comparison).verdict).toBe("cannot-tell");
  expect(coverageText(comparison)[0]).toContain("0s to 20s (pods); 0s to 20m (events)");
});

test("the description of one pod says nothing of another", async () => {
  const comparison = await compared(ONE_FALLS, described("report", "20m"));
  expect(comparisonJson(comparison)).toMatchObject({ verdict: "cannot-tell", absentWorkloads: ["api"] });
});

test("pods alone do not match a calm run if one is gone, has been replaced or never started", async () => {
  expect(verdictText(await compared(CALM, described("report", "20m")))).toMatch(/^Cannot tell: .* a pod of api /);
  const replicated = "scenario { duration 20m }; node n { capacity cpu=2, memory=2Gi }; deployment web { replicas 2 }";
  const aged = (...ages) =>
    `NAME READY STATUS RESTARTS AGE\n${ages.map((age, index) => `web-5d9c7b8f6d-bcdf${index + 4} 1/1 Running 0 ${age}\n`).join("")}`;
  const pending = aged("20m", "20m").replace("1/1 Running", "0/1 Pending");
  const listings = [aged("20m", "20m"), aged("20m", "3m"), aged("20m"), pending];
  const verdicts = await Promise.all(listings.map((listing) => verdict(replicated, listing)));
  expect(verdicts).toEqual(["matched", "cannot-tell", "cannot-tell", "cannot-tell"]);
  expect(await verdict(replicated.replace("replicas 2", "replicas 2; requests cpu=1500m"), pending)).toBe("matched");
});

test("events that have expired are not held against the simulation", async () => {
  const involvedObject = { kind: "Pod", name: "report" };
  const late = { kind: "Event", reason: "Pulled", involvedObject, firstTimestamp: "2026-12-29T12:30:00Z" };
  const options = { alignEpochMs: Date.parse("2026-12-29T10:00:00Z") };
  const comparison = await compared(scenario("steps(0s: 0, 2m: 600Mi)", "3h"), [late], options);
  expect(comparisonJson(comparison)).toMatchObject({ verdict: "cannot-tell", checked: [{ fromSeconds: 7200 }] });
});

test("restarts of unknown cause do not match a run in which nothing died", async () => {
  expect(await verdict(CALM, pods("20m", "1/1 Running 4"))).toBe("cannot-tell");
});
