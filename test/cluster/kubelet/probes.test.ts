import { describe, expect, test } from "vitest";
import { expectPasses, mistakesIn, named, run } from "../../support/run.js";
import { ROOMY, story, storyWith } from "../../support/stories.js";

const on = (text, duration = "20m") => `scenario { duration ${duration}; podStartDelay 0s }; ${ROOMY}; ${text}`;

test("replicas from a warm-up are probed out of step, and those that were made together in step", () => {
  const killTimes = (warmup) => {
    const { times } = story(`scenario { duration 5m; warmup ${warmup} }; ${ROOMY}
      deployment api { replicas 5; livenessProbe period=10s }; at 1m hang api`);
    return new Set(times("Killing").slice(0, 5));
  };
  expect(killTimes("0s").size).toBe(1);
  expect(killTimes("1m").size).toBe(5);
  for (const seconds of killTimes("1m")) expect(Math.abs(seconds - 86)).toBeLessThanOrEqual(5);
});

describe("a probe of an overloaded container", () => {
  const overloaded = (probe, cpu = "steps(0s: 500m, 5m: 1500m)") =>
    on(`deployment api { limits cpu=1; usage cpu=${cpu}; shutdown 0s; ${probe} }`);

  test("times out once the excess has built a backlog longer than its timeout", () => {
    const { times } = story(overloaded("livenessProbe timeout=1s"));
    expect(times("Unhealthy").slice(0, 3)).toEqual([311, 321, 331]);
    expect(times("Killing")[0]).toBe(331);
    expect(story(overloaded("livenessProbe timeout=8s")).times("Killing")[0]).toBe(348);
  });

  test("passes if it is a TCP probe, or if the excess is brief", () => {
    expect(story(overloaded("livenessProbe handler=tcpSocket")).all("Unhealthy")).toEqual([]);
    expect(story(overloaded("livenessProbe timeout=1s", "500m + spike(1, at: 5m, for: 1s)")).all("Unhealthy")).toEqual(
      [],
    );
  });

  test("passes again within 30 s of spare CPU, however long the overload was", () => {
    const { times } = story(overloaded("readinessProbe period=1s", "steps(0s: 3, 15m: 0)"));
    expect(times("Ready").at(-1)).toBeGreaterThan(925);
    expect(times("Ready").at(-1)).toBeLessThan(932);
  });

  test("times out on a busy node too, with no limit", () => {
    expectPasses(`scenario { duration 5m }; node n { capacity cpu=2, memory=4Gi }
      deployment api { requests cpu=100m; usage cpu=1; livenessProbe period=10s }
      deployment hog { start 1m; requests cpu=1800m; usage cpu=2 }
      expect restarts(api, to: 1m) == 0 and restarts(api) > 0 and not survives(api)`);
  });

  test("waits for nothing in the warm-up, and from time 0 it does", () => {
    const text = overloaded("livenessProbe period=10s", "2").replace("podStartDelay", "warmup 5m; podStartDelay");
    expect(story(text).times("Killing")[0]).toBeGreaterThan(22);
    expect(story(text).times("Killing")[0]).toBeLessThanOrEqual(32);
  });

  test("takes a replica out, which overloads the others", () => {
    expectPasses(
      on(`deployment api { replicas 3; limits cpu=1; traffic 240; usage cpu=10m * load; readinessProbe period=5s }
      at 5m hang pod api-1
      expect at 5m15s ready(api) == 2 and events(NotReady, api-2) == 0
      expect events(NotReady, api-2) > 0`),
    );
  });
});

describe("a hang", () => {
  test("loses its replica's share of the traffic, and ends by itself if it has a length", () => {
    expectPasses(
      on(`deployment api { replicas 4; traffic 100 }
      at 5m hang pod api-2 for 2m
      expect availability(api, from: 5m, to: 7m) == 75% and availability(api, from: 7m) == 100% and downtime(api) == 0s`),
    );
  });

  test("is downtime when it takes every replica, although all stay Ready", () => {
    expectPasses(on("deployment api { replicas 2 }; at 5m hang api; expect downtime(api) == 15m and ready(api) == 2"));
  });

  test("keeps a program from heeding SIGTERM, and a Job from finishing", () => {
    expect(story(on("pod p { shutdown 1s }; at 1m hang p; at 2m delete p")).times("Deleted")).toEqual([150]);
    expect(story(on("job j { runs 2m }; at 1m hang j for 5m")).times("Completed")).toEqual([360]);
  });

  test("of a pod that is not running is a skipped action", () => {
    expect(story(on("deployment api { }; at 1m hang pod api-7")).warnings).toMatchObject([{ code: "action-skipped" }]);
  });

  test("leaves hang and serving free as names", () => {
    expectPasses(
      on(`deployment hang { needs serving }; deployment serving { }; deployment pod { }
      at 1m hang hang for 1m; at 1m hang pod for 2m
      expect downtime(hang) == 1m and downtime(pod) == 2m and downtime(serving) == 0s`),
    );
  });
});

describe("a container that a probe stops", () => {
  const slow = (policy) =>
    on(`pod p { restartPolicy ${policy}; startup 1h; shutdown 0s; livenessProbe period=10s }`, "5m");

  test("is restarted even if it exits 0, at once until the back-off outgrows a run, unless the policy is Never", () => {
    expect(story(slow("OnFailure")).times("Started")).toEqual([0, 20, 50, 80, 110, 180, 280]);
    expect(story(slow("Never")).times("Started")).toEqual([0]);
  });

  test("runs its preStop hook first", () => {
    const text = on("pod p { startup 1h; shutdown 1s; preStop 7s; livenessProbe period=10s }", "40s");
    expect(story(text).times("Started")).toEqual([0, 28]);
  });
});

describe("a start", () => {
  test("that costs CPU is stretched by a limit and by a busy node, and shows as CPU", () => {
    expectPasses(`scenario { duration 10m; podStartDelay 0s }; node n { capacity cpu=1, memory=4Gi }; node m { capacity cpu=4, memory=4Gi }
      pod free { nodeName m; startupWork 30s; usage cpu=100m }
      pod capped { nodeName m; limits cpu=250m; startupWork 30s }
      pod a { nodeName n; startupWork 30s }; pod b { nodeName n; startupWork 30s }
      expect downtime(free) == 30s and downtime(capped) == 2m and downtime(a) == 1m
      expect at 20s usage(free, cpu) == 1
      expect usage(free, cpu) == 100m`);
  });

  test("is over when both startup and startupWork are", () => {
    expectPasses(
      on(
        "pod a { startup 50s; startupWork 30s }; pod b { startup 10s; startupWork 30s }; expect downtime(a) == 50s and downtime(b) == 30s",
      ),
    );
  });

  test("of a sidecar holds back the next container only through a startup probe, or with no probe", () => {
    const appStart = (probe) =>
      named(run(on(`pod p { sidecar s { startup 25s; ${probe} }; container app { } }`)).events, "Started")[1]
        .timeSeconds;
    expect(["", "startupProbe period=10s, failureThreshold=9", "readinessProbe period=10s"].map(appStart)).toEqual([
      25, 30, 0,
    ]);
  });

  test("is skipped, with its probes, by a pod that ran in a dump", async () => {
    const probes = {
      startupProbe: { exec: {}, initialDelaySeconds: 60 },
      readinessProbe: { exec: {}, initialDelaySeconds: 90 },
    };
    const spec = { nodeName: "n1", containers: [{ name: "app", ...probes }] };
    const pod = {
      apiVersion: "v1",
      kind: "Pod",
      metadata: { name: "p", uid: "1" },
      spec,
      status: { phase: "Running" },
    };
    expect((await storyWith([pod], on("patch p { startupWork 30s }"))).times("Ready")).toEqual([0]);
  });
});

test("a hook longer than the grace period is cut short, and SIGKILL follows 2 s later", () => {
  expect(story(on("pod p { preStop 1m; terminationGracePeriod 10s }; at 1m delete p")).times("Deleted")).toEqual([72]);
});

test("a sidecar whose turn never comes gets SIGTERM at the end of the grace period", () => {
  expectPasses(
    on(`pod p { sidecar s { shutdown 1s }; container app { preStop 1m } }; at 1m delete p
    expect exitCode(p, container: s) == 0 and exitCode(p, container: app) == 137`),
  );
});

test("a patch changes a probe key by key and rolls it out, and none removes it", () => {
  expectPasses(
    on(`deployment api { startup 45s; shutdown 0s; livenessProbe period=10s, failureThreshold=2 }
    patch api { livenessProbe period=20s }
    at 10m patch api { livenessProbe none }
    expect events(Killing, api, to: 19s) == 0 and events(Killing, api, to: 20s) == 1
    expect ready(api) == 1 and events(Killing, api-2) == 0`),
  );
});

test.each([
  ["pod p { livenessProbe successThreshold=2 }", "successThreshold must be 1 in a livenessProbe."],
  ["pod p { livenessProbe period=10ms }", "period must be at least 1s."],
  ["pod p { readinessProbe periodSeconds=5 }", 'readinessProbe has no key "periodSeconds".'],
  ["pod p { initContainer i { startupProbe period=5s } }", "An init container has no startupProbe."],
  ["pod p { serving { retryBudget 10 } }", "retryBudget must be a percentage."],
  ["pod p { serving { retries 21 } }", "This is beyond a limit: a request may be retried at most 20 times."],
  [
    "pod p { }; expect latency(p, percentile: 99%) < 1s",
    '"p" has no serving block, so nothing queues and its latency is not simulated.',
  ],
  [
    "pod p { serving { } }; expect latency(p, percentile: 99) < 1s",
    "percentile must be a percentage above 0% and below 100%.",
  ],
])("%s is refused", (text, message) => {
  expect(mistakesIn(on(text))).toMatchObject([{ message }]);
});
