import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readObservations } from "../../../src/input/observations/read.js";
import { comparisonJson } from "../../../src/output/comparison-documents.js";
import { verdictText } from "../../../src/output/comparison-wording.js";
import { compare } from "../../../src/studies/compare/compare.js";
import { fileOf, measurement } from "../../input/measurements/read.js";
import { planOf } from "../../support/run.js";

const LESSON = "lesson-token-request";
const LOOP = "limit-crash-loop";
const printed = (file, name = LESSON) => readFileSync(`test/recordings/kubectl/${name}/${file}`, "utf8");
const scenarioOf = (name) => readFileSync(`test/recordings/node/${name}/scenario.pf`, "utf8");
const verdicts = ({ rows }) => rows.map(({ pod, workload, verdict }) => `${pod || workload} ${verdict}`);
const bounds = ({ rows }) =>
  rows.map(({ realBetweenMs, realMs }) => (realBetweenMs ?? [realMs, realMs]).map((ms) => ms / 1000));

async function compared(contents, options = {}, scenario = scenarioOf(LESSON)) {
  const plan = planOf(scenario);
  const files = [contents].flat().map((content, index) => ({ ...fileOf(content), name: `file-${index}` }));
  return compare(plan, await readObservations(files, {}, plan.timeZone), { toleranceMs: 120_000, ...options });
}

const BOTH = ["victima-besteffort match", "victima-burstable match"];
const EVENT_SECONDS = [115, 245];
const STATUS_SECONDS = [124, 250];

describe("what the real kubectl printed of two evictions", () => {
  test.each([
    ["events.txt", EVENT_SECONDS, 4],
    ["events-all.txt", EVENT_SECONDS, 4],
    ["events-wide.txt", EVENT_SECONDS, 4],
    ["kubectl-events.txt", EVENT_SECONDS, 4],
    ["describe.txt", EVENT_SECONDS, 4],
    ["events.yaml", EVENT_SECONDS, 0],
    ["pods.yaml", STATUS_SECONDS, 0],
    ["watch.txt", STATUS_SECONDS, 6],
    ["watch-wide.txt", STATUS_SECONDS, 6],
    ["pods-loop.txt", STATUS_SECONDS, 25],
    ["pods.txt", STATUS_SECONDS, 290],
    ["pods-all.txt", STATUS_SECONDS, 290],
    ["events-watch.txt", EVENT_SECONDS, Infinity],
  ])("%s bounds their real times", async (file, seconds, widest) => {
    const comparison = await compared(printed(file));
    expect([verdicts(comparison), comparison.hasMatched]).toEqual([BOTH, true]);
    for (const [index, [earliest, latest]] of bounds(comparison).entries()) {
      expect(earliest).toBeLessThanOrEqual(seconds[index] + 1);
      expect(latest).toBeGreaterThanOrEqual(seconds[index] - 1);
      expect(latest - earliest).toBeLessThanOrEqual(widest);
    }
    expect(JSON.stringify(comparisonJson(comparison))).not.toContain("hunter2");
  });

  test("the verdict claims no more than the file shows", async () => {
    const said = async (file) => verdictText(await compared(printed(file)));
    expect(await said("events.txt")).toMatch(/same order, within 2m\. The real times are known only to within 4s\.$/);
    expect(await said("pods.txt")).toMatch(/the same victims, within.*do not show the order/);
    expect(await said("events-watch.txt")).toMatch(/same order\. The files do not show the time of 2 deaths/);
  });

  test.each(["events.txt", "watch.txt", "events-watch.txt", "describe.txt", "pods-loop.txt"])(
    "%s shows a wrong order",
    async (file) => {
      const swapped = printed(file).replace(/besteffort|burstable/g, (it) =>
        it === "burstable" ? "besteffort" : "burstable",
      );
      expect(verdicts(await compared(swapped, { toleranceMs: 600_000 }))).toContain("victima-besteffort out-of-order");
    },
  );

  test("every file at once, or pasted into one with its prompts, tells of each death once", async () => {
    const names = ["watch.txt", "pods.txt", "events.txt", "describe.txt"];
    const pasted = names.map((name) => `ana@lab:~$ kubectl get it\n${printed(name)}`).join("");
    expect(verdicts(await compared(pasted))).toEqual(BOTH);
    const all = await compared([...names, "pods.yaml", "events.yaml", "pods-loop.txt"].map((name) => printed(name)));
    expect([verdicts(all), bounds(all)[0]]).toEqual([BOTH, [expect.closeTo(115, -0.5), expect.closeTo(115, -0.5)]]);
  });

  test("a watch with a time before each line is read as well", async () => {
    const lines = printed("events-watch.txt").trimEnd().split("\n");
    const timeOf = (line) => (/Evicted|Killing/.test(line) ? (/burstable/.test(line) ? "04:05" : "01:55") : "00:00");
    const [first, second] = bounds(await compared(lines.map((line) => `10:${timeOf(line)} ${line}`).join("\n")));
    expect([first, second]).toEqual([115, 245].map((at) => [expect.closeTo(at - 10, -1), expect.closeTo(at + 10, -1)]));
  });

  test("a loop of date and kubectl top is lined up by its dates", async () => {
    const usage = await measurement(printed("top-loop.txt"), { resource: "memory" });
    const { memory } = await compared(printed("events.yaml"), { usage });
    const hog = memory.find(({ workload }) => workload === "hog");
    expect(hog.real.timesMs.at(-1)).toBeCloseTo(270_000, -3);
    expect(memory.find(({ workload }) => workload === "victima-guaranteed").errors.median).toBeLessThan(2 ** 20);
  });
});

describe("what it printed of a crash loop", () => {
  const replayed = (file) => compared(printed(file, LOOP), {}, scenarioOf(LOOP));

  test("a watch shows all seven kills", async () => {
    expect(verdicts(await replayed("watch.txt"))).toEqual(Array(7).fill("hungry match"));
  });

  test.each(["describe.txt", "pods.yaml", "pods-loop.txt"])(
    "%s shows some, and leaves room for the rest",
    async (file) => {
      const comparison = await replayed(file);
      expect(new Set(verdicts(comparison))).toEqual(new Set(["hungry unrecorded", "hungry match"]));
      expect([comparison.rows.length, comparison.hasMatched]).toEqual([7, true]);
    },
  );

  test.each(["pods.txt", "events.txt"])("%s shows none, which is no match", async (file) => {
    const comparison = await replayed(file);
    expect(comparisonJson(comparison)).toMatchObject({ matched: false, verdict: "cannot-tell" });
    expect(verdictText(comparison)).toMatch(/^Cannot tell: 7 simulated deaths/);
  });
});

describe("two attempts", () => {
  const aged = (text) => text.replace(/^(?:(\d+)m)?(\d+)s/gm, (_, minutes = 0) => `${Number(minutes) + 20}m`);
  const withoutSecondDeath = (text) => text.replace(/^.*(Evicted +pod\/victima-burstable|burstable.*Error).*\n/m, "");
  const rowsOf = (text) => text.slice(text.indexOf("\n") + 1);
  const [events, watch] = [printed("events.txt"), printed("watch.txt")];

  test.each([
    ["one list of events", aged(withoutSecondDeath(events)) + rowsOf(events)],
    ["one watch", withoutSecondDeath(watch) + rowsOf(watch)],
    ["two watches", withoutSecondDeath(watch) + watch],
  ])("in %s are told apart", async (_, text) => {
    const last = await compared(text);
    expect([verdicts(last), last.notes[0]]).toEqual([BOTH, expect.stringContaining("2 attempts. The last")]);
    const first = await compared(text, { attempt: 1, untilMs: 280_000 });
    expect(verdicts(first)).toEqual([BOTH[0], "victima-burstable only-simulated"]);
    await expect(compared(text, { attempt: 3 })).rejects.toThrow("only 2 attempts");
  });

  test("a pod that is deleted and created again begins one, and its deletion is no death", async () => {
    expect(verdicts(await compared(printed("watch-then-again.txt"), { attempt: 1 }))).toEqual(BOTH);
  });

  test("in objects are told apart by their pods' uids", async () => {
    const yaml = printed("events.yaml");
    const earlier = yaml
      .replaceAll("T22:", "T21:")
      .replaceAll("uid: ", "uid: a")
      .replaceAll("victima-burstable", "hog");
    expect(verdicts(await compared(earlier + yaml))).toEqual(BOTH);
  });

  test("that cannot be told apart are refused", async () => {
    const later = events.replace(/^4m40s/gm, "9m40s");
    await expect(compared([events, later])).rejects.toThrow(/not of one run/);
    await expect(compared(events + later.replace(/^9m40s(.*guaranteed)/m, "30m$1"))).rejects.toThrow(/one run/);
  });
});

describe("clock times in a notebook", () => {
  const notebook = "time,event,pod\n23:19:16,Evicted,victima-besteffort\n23:21:26,Evicted,victima-burstable\n";
  const exact = EVENT_SECONDS.map((seconds) => [seconds, seconds]);
  const inMadrid = scenarioOf(LESSON).replace("duration 280s", 'duration 280s; timezone "Europe/Madrid"');
  const started = printed("events.yaml").replaceAll("reason: Evicted", "reason: Killing");

  test("count from --align, from a row for the first pod, or from the dates of another file", async () => {
    expect(bounds(await compared(notebook, { alignTimeOfDayMs: 83_841_000 }))).toEqual(exact);
    expect(bounds(await compared(`${notebook}23:17:21,Created,victima-burstable`)).slice(1)).toEqual(exact);
    expect(bounds(await compared([notebook, started], {}, inMadrid))[0][0]).toBeCloseTo(115, 0);
  });

  test("may pass midnight", async () => {
    const late = notebook.replace("23:19:16", "23:59:55").replace("23:21:26", "00:02:05");
    expect(bounds(await compared(late, { alignTimeOfDayMs: 86_280_000 }))).toEqual(exact);
  });

  test("are a stopwatch's if they fit the run", async () => {
    expect(bounds(await compared(notebook.replace("23:19:16", "0:01:55").replace("23:21:26", "0:04:05")))).toEqual(
      exact,
    );
  });

  test("are refused with nothing to count from, or in another zone", async () => {
    await expect(compared(notebook)).rejects.toThrow("--align 10:00:00");
    await expect(compared([notebook, started])).rejects.toThrow("another zone");
  });
});

test("a pod that a watch saw come between two far lines counts from its start in the scenario", async () => {
  const text = `victima-besteffort 1/1 Running 0 5s\nvictima-besteffort 1/1 Running 0 6s\nhog 0/1 Pending 0 0s
    hog 1/1 Running 0 2s\nhog 0/1 Evicted 0 3m10s`;
  const comparison = await compared(text);
  expect(bounds(comparison).find(([earliest]) => earliest > 0)).toEqual([220, 222]);
  expect(comparison.notes.join()).toContain("does not show when hog was created");
});

test("Error is no eviction where the pod may end by itself, and nor is a pod that was turned away", async () => {
  const scenario = "node n { capacity cpu=1, memory=1Gi }; pod a { restartPolicy Never }; pod b { }";
  const text = "a 0/1 Pending 0 0s\nb 0/1 Pending 0 0s\nb 0/1 Evicted 0 0s\na 1/1 Running 0 2s\na 0/1 Error 0 9s";
  expect((await compared(text, {}, scenario)).rows).toEqual([]);
});

test.each([
  ["a wrapped row", printed("events.txt").replace(/(Warning) +(Evicted)/, "$1\n$2"), /Line \d+ tells of a pod's end/],
  ["events with no beginning", printed("events.txt").replace(/^(?!.*Evicted).*\n/gm, ""), /nothing says when time 0/],
  ["a description with no indentation", printed("describe.txt").replace(/^ +/gm, ""), /lost its indentation/],
  ["broken YAML", printed("pods.yaml").replace("value: hunter2", "value: [hunter2"), /not valid YAML/],
])("%s is refused, and no line is quoted", async (_, text, message) => {
  const error = await compared(text).catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(JSON.stringify(error.diagnostics)).not.toContain("hunter2");
});

test("a watch of thousands of lines is solved", async () => {
  const lines = Array.from({ length: 2000 }, (_, index) => {
    const [restarts, pod] = [Math.floor(index / 100), `web-7d764666f9-${`${index % 100}`.padStart(5, "0")}`];
    return `${pod} 1/1 Running ${restarts} ${restarts * 5}s\n${pod} 0/1 OOMKilled ${restarts} ${restarts * 5}s`;
  });
  const { rows } = await compared(lines.join("\n"), {}, "node n { capacity cpu=1, memory=1Gi }; deployment web { }");
  expect(rows).toHaveLength(2000);
  expect(bounds({ rows }).at(-1)).toEqual([95, 104]);
});
