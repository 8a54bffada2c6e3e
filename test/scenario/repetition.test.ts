import { describe, expect, test } from "vitest";
import { linkText } from "../../src/input/link.js";
import { expectPasses, mistakesIn, planOf, planOfFiles, run } from "../support/run.js";

const NODE = "scenario { duration 10m }\nnode n { count 3; zones a, b, c; capacity cpu=8, memory=16Gi }\n";
const told = (text) =>
  mistakesIn(NODE + text).map(({ code, message, suggestion }) => `${code}: ${message} ${suggestion}`);
const caseNames = (text) => linkText(text).cases.map(({ name }) => name);

describe("for", () => {
  test("gives the events and expectations of the same statements written out", () => {
    const body = (zone, name, time) => `
      deployment ${name} { replicas 3; nodeSelector topology.kubernetes.io/zone=${zone}; usage cpu=noise(5%) * line(${time}: 1, 9m: 2) }
      at ${time} fail zone ${zone} for 2m
      expect at ${time} events(Scheduled, ${name}, to: ${time}) == 3`;
    const outcome = (text) => {
      const { events, summary } = run(NODE + text);
      return [events, summary.expectations.map(({ text, passed }) => [text, passed])];
    };
    const looped = `for zone in a, b { for time in 2m { ${body("zone", '"api-{zone}"', "time")} } }`;
    expect(outcome(looped)).toEqual(outcome(body("a", '"api-a"', "2m") + body("b", '"api-b"', "2m")));
  });

  test("names each case after the variables that its name does not show", () => {
    expect(caseNames('for z in a, "b c" { for n in 1.10 { case "lose {z} {other}" { } } }')).toEqual([
      "lose a {other}, n=1.10",
      "lose b c {other}, n=1.10",
    ]);
    expect(caseNames("for z in a,\n  b {\n case z { } }")).toEqual(["a", "b"]);
  });

  test("a range stands for its whole numbers, and one that is too long is refused", () => {
    expect(caseNames('for n in 1..3, 8, 9Gi..10Gi { case "{n}" { } }')).toEqual(["1", "2", "3", "8", "9Gi", "10Gi"]);
    expect(() => linkText("for n in 1..999999999999 { }")).toThrow("beyond a limit");
  });

  test.each([
    ["for n in 3..1 { }", "counts up in whole numbers"],
    ["for n in 512Mi..2Gi { }", "counts up in whole numbers"],
    ["for n in 2..8:2 { }", "takes no step"],
    ["for z in [a, b] { }", "without brackets"],
    ["namespace x { for z in a, b { pod z { } } }", "Put it round this block"],
    ["for z in a, b { pod p-z { } }", '"api-{zone}"'],
    ["for z in a b { }", "for z in a, b { … }"],
    ["for z in a, b { pod web-{z}-1 { } }", '"web-{z}-1"'],
    ["pod a { }; pod b { }; patch a b { }", "patch a, b { … }"],
    ["pod a { }; pod b { }; patch [a, b] { }", "without brackets"],
    ["pod a { }; pod b { }; omit a, b", "another omit"],
    ["formula f(x) = 2 * x", "no arguments"],
    ["pod a { requests cpu=1 }; patch a { requests cpu=70% }", "50% * request"],
  ])("%s is told what to write", (text, hint) => {
    expect(() => planOf(text)).toThrow(hint);
  });

  test("leaves properties, keys and the name that is set", () => {
    expectPasses(`${NODE}param replicas = 1; deployment api { }
      for replicas in 2, 3 { for cpu in 100m { case "c" {
        set replicas = replicas
        patch api { replicas replicas; requests cpu=cpu }
        expect ready(api) == replicas and requests(api, "cpu") == cpu and ready(api) > 1
      } } }`);
  });

  test("an inner loop may list the outer variable, and a case may hold a loop", () => {
    expectPasses(
      `${NODE}case c { for x in p { for y in x, q { pod "{y}-1" { } } }\n expect ready(p-1) + ready(q-1) == 2 }`,
    );
  });

  test("each copy of a trace reads its own file", async () => {
    const { workloads } = await planOfFiles({
      "s.pf": `${NODE}for w in a, b { deployment w { traffic trace("{w}.csv") } }`,
      "a.csv": "seconds,rps\n0,1\n600,1\n",
      "b.csv": "seconds,rps\n0,2\n600,2\n",
    });
    expect(workloads.map(({ traffic }) => traffic.values[0])).toEqual([1, 2]);
  });

  test("one skipped copy of an action is not hidden by the others", () => {
    const { summary } = run(`${NODE}deployment api { replicas 2 }
      for p in api-1, api-9 { at 1m delete pod p }
      expect ready(api) == 2`);
    expect(summary.expectations[0].passed).toBe(false);
  });

  test("a wrong value is reported in the list", () => {
    const [{ message, span }] = mistakesIn(`${NODE}for z in a, d {\n at 1m fail zone z\n}`);
    expect([message, span.line, span.column]).toEqual(['No node is in zone "d".', 3, 13]);
  });

  test.each([
    ["for x in a, a { }", "duplicate: The loop already has"],
    ["for x in a { for x in b { } }", "duplicate: An enclosing loop"],
    ["for load in a { }", "misplaced: A loop's variable cannot"],
    ["for x a { }", 'syntax: Expected "in"'],
    ["case c { for x in a { case d { } } }", 'misplaced: "case" cannot stand'],
    [`${[..."abcdefgh"].map((v) => `for ${v} in 0,1,2,3,4,5,6,7,8,9 {`).join("")} ${"}".repeat(8)}`, "over-limit"],
  ])("refuses %s", (text, message) => expect(told(text)).toEqual([expect.stringContaining(message)]));
});

test.each(["for", "in", "formula"])("%s is still a legal name", (name) => {
  expectPasses(`${NODE}param ${name} = 2; deployment ${name} { }; pod other { }
    patch ${name} { replicas ${name} }; patch deployment ${name}, pod other { labels ${name}=${name} }
    expect ready(${name}) == ${name}`);
});

describe("a patch of a list", () => {
  test("changes each, at once or in an action, and a kind holds for the names after it", () => {
    expectPasses(`${NODE}node m { count 1; capacity cpu=1, memory=1Gi }
      deployment a { }; deployment b { }; deployment c { }
      patch a,
        b { replicas 2 }
      patch node n, m { count 4 }
      at 1m patch b, c { replicas 3 }
      expect at 30s ready(a) == 2 and ready(b) == 2 and ready(c) == 1
      expect ready() == 8 and nodes() == 8`);
  });

  test.each(["", "at 1m "])("%sreports an unknown name and an overlap", (at) => {
    expect(told(`pod a { }\n${at}patch a, x { }`)).toEqual([expect.stringContaining('no workload "x"')]);
    expect(told(`pod a { }\n${at}patch a, "*" { }`)).toEqual([expect.stringContaining('already changes "a"')]);
  });
});

describe("a formula", () => {
  test("gives the run of its text written in place", () => {
    const text = "(100Mi + 1Mi * load + leak(limit / 4, per: 1m)) * noise(5%)";
    const api = (memory) =>
      `deployment api { replicas 3; start 1m; traffic 90; limits memory=1Gi; usage memory=${memory} }`;
    const { events } = run(`${NODE}formula f = ${text}\n${api("f")}`);
    expect(events.filter(({ event }) => event === "OOMKilled").length).toBeGreaterThan(3);
    expect(events).toEqual(run(NODE + api(text)).events);
  });

  test("can be set, and makes no run random unless it is used", () => {
    expectPasses(`${NODE}formula f = load; formula cut = request / 2
      pod a { traffic 2; requests cpu=1; usage cpu=f }; patch a { requests cpu=cut }
      case c { set f = load / 4; expect usage(a, cpu) == 500m and requests(a, cpu) == 500m }`);
    expect(planOf(`${NODE}formula f = noise(5%)`).isRandom).toBe(false);
  });

  test.each([
    ["formula f = load; pod a { traffic f }", '"f" uses "load"'],
    ["curve c = 2 * load", "Write: formula c = …"],
    ["formula f = g; formula g = f", "f → g → f"],
    ["formula unused = lod", 'Did you mean "load"?'],
  ])("refuses %s", (text, message) => expect(told(text)).toEqual([expect.stringContaining(message)]));
});

describe("an amount relative to the one before", () => {
  test("is exact, in whole bytes, and does not depend on the order in the block", () => {
    expectPasses(`${NODE}deployment a { requests cpu=300m, memory=256Mi }; pod b { limits cpu=2 }
      patch a { requests cpu=request * 0.7, memory=70% * request; limits cpu=request * 2 }
      patch b { requests cpu=request / 4; limits cpu=limit + 1 }
      at 1m patch a { requests cpu=max(request / 2, 50m) }
      expect at 30s requests(a, cpu) == 210m and limits(a, cpu) == 600m and requests(a, memory) == 187904820
      expect requests(a, cpu) == 105m and requests(b, cpu) == 500m and limits(b, cpu) == 3`);
  });

  test("that is missing is an error, or under a glob a warning", () => {
    const pods = "pod a { requests cpu=1 }; pod b { }\n";
    expect(told(`${pods}patch b { requests cpu=request / 2 }`)).toEqual([
      expect.stringContaining('"b" had no cpu request'),
    ]);
    const text = `${NODE}${pods}patch "*" { requests cpu=request / 2 }; expect requests(a, cpu) == 500m and qos(b) == BestEffort`;
    expectPasses(text);
    expect(planOf(text).warnings.map(({ message }) => message)).toEqual([expect.stringContaining("left as it was")]);
  });
});
