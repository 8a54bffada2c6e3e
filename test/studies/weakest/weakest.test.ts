import seedrandom from "seedrandom";
import { describe, expect, test } from "vitest";
import { parseScenario, weakest } from "../../../src/index.js";
import { run } from "../../support/run.js";

const search = (text, options) => weakest(parseScenario(text), { jobs: 1, ...options });
const availabilityOf = (text, seed) => run(text, { seed }).summary.workloads[0].availability;

const shop = (pool = "", sessions = "") => `scenario { duration 2h; warmup 5m }
  node w { count 3; capacity cpu=4, memory=8Gi; ${pool} }
  deployment web { replicas 3; spread hostname; traffic line(0h: 10, 70m: 300, 2h: 10); needs sessions; usage cpu=1m * load, memory=50Mi }
  deployment sessions { startsOn w-3; startup 30s; usage cpu=1m * load, memory=50Mi; ${sessions} }
  deployment batch { startsOn w-1; requests cpu=3; usage cpu=3, memory=50Mi }\n`;

describe("the weakest point", () => {
  test("is the lone replica's node at the peak, and not the busiest node", async () => {
    const { failures, notTried } = await search(shop());
    expect(failures[0].actions).toEqual([expect.stringMatching(/^at 1h\d+m(30s)? fail node w-3 for 30m$/)]);
    expect(failures[0].cause).toContain("sessions has one replica, and web needs it");
    expect(failures[0].remedy.statements).toEqual([
      "patch deployment sessions { replicas 2; spread hostname; startsOn none }",
    ]);
    expect(1 - failures[0].remedy.availability).toBeLessThan(failures[0].harm / 4);
    expect(failures.slice(1)).toMatchObject([{ equivalents: [expect.stringMatching(/w-[12]/)] }]);
    expect(notTried.join()).toContain("--pairs");
  });

  test.each(["node", "zone", "spot", "drain", "pod"])("of the kind %s is repeated by its actions", async (fail) => {
    const text = shop("zones a, b; capacityType spot");
    const [{ actions, seed, availability, harm }] = (await search(text, { fail, budget: 15 })).failures;
    expect(harm).toBeGreaterThan(0);
    expect(availabilityOf(text + actions.join("\n"), seed)).toBe(availability);
  });

  test("of two replicas is the pair of their nodes", async () => {
    const text = shop().replace("startsOn w-3", "replicas 2; startsOn w-2, w-3");
    const { failures } = await search(text, { pairs: true, budget: 40 });
    expect(failures[0].title).toMatch(/^losing w-[23] and losing w-[23]$/);
  });

  describe("of a scenario that already loses traffic is told by its own cause", () => {
    const causesIn = async (text) => {
      const { failures } = await search(text, { budget: 30 });
      return failures.filter(({ harm }) => harm > 0).map(({ title, cause }) => [title, cause]);
    };
    const expectOwn = (causes) => {
      expect(causes.length).toBeGreaterThan(0);
      for (const [title, cause] of causes) expect(cause).toContain(`when ${title.replace("losing ", "")} went down`);
    };

    test("where the scenario fails a node soon after", async () => {
      const text = shop().replace("duration 2h", "duration 30m").replace("line(0h: 10, 70m: 300, 2h: 10)", "100");
      expectOwn(await causesIn(`${text}at 25m fail node w-3`));
    });

    test("where a need is short of CPU all the time", async () => {
      const text = shop("", "limits cpu=50m").replace("line(0h: 10, 70m: 300, 2h: 10)", "100");
      expectOwn(await causesIn(text));
    });
  });

  test("is not named if the workload's availability cannot be told", async () => {
    const found = await search(`${shop()}at 3h restart web`);
    expect(found).toMatchObject({ failures: [], unsimulated: [{ code: "never-reached" }] });
  });

  test("stays within its budget, and refuses a kind that the scenario lacks", async () => {
    expect((await search(shop(), { budget: 4 })).runs).toBeLessThanOrEqual(4);
    await expect(search(shop(), { fail: "zone" })).rejects.toThrow("nothing to fail");
  });
});

function smallCluster(seed) {
  const random = seedrandom(`${seed}`);
  const from = (low, high) => low + Math.floor(random() * (high - low + 1));
  const nodes = from(4, 6);
  const services = Array.from({ length: from(2, 4) }, (_, index) => `s${index}`);
  const traffic = [
    `wave(${from(20, 80)}, ${from(150, 400)}, period: ${from(50, 200)}m)`,
    `${from(30, 100)} + spike(${from(100, 400)}, at: ${from(10, 100)}m, for: ${from(3, 25)}m)`,
  ][from(0, 1)];
  const service = (more) => `{
    ${[`replicas ${from(1, 3)}`, `replicas ${from(2, 4)}`, `autoscale min=${from(1, 2)}, max=8, cpu=70%`][from(0, 2)]}
    requests cpu=${from(2, 6)}00m, memory=${from(2, 9)}00Mi; limits cpu=1; startup ${from(5, 90)}s
    usage cpu=${from(1, 3)}m * load, memory=${from(1, 3)}00Mi + ${from(0, 3)}Mi * load; ${more} }`;
  const text = [
    `scenario { duration 2h; warmup 10m }; node w { count ${nodes}; capacity cpu=2, memory=3Gi }`,
    `deployment web ${service(`traffic ${traffic}; needs s0; ${from(0, 1) ? "needs" : "calls"} s1 * 0.5`)}`,
    ...services.map((name, index) => {
      const needs = index + 2 < services.length ? `needs s${index + 2}` : "";
      return `${from(0, 3) === 0 ? "statefulSet" : "deployment"} ${name} ${service(needs)}`;
    }),
    `deployment filler { replicas ${from(1, 4)}; requests cpu=600m, memory=600Mi; usage cpu=500m, memory=600Mi }\n`,
  ].join("\n");
  return { text, nodes };
}

const clusters = Array.from({ length: Number(process.env.PODFALL_CLUSTERS ?? 1) }, (_, index) => index + 1);

test.each(clusters)("on cluster %i it finds 90% of brute force's harm in a fifth of its runs", async (seed) => {
  const { text, nodes } = smallCluster(seed);
  const calm = availabilityOf(text, 1);
  const harms = [];
  for (let node = 1; node <= nodes; node++)
    for (let seconds = 0; seconds < 7200; seconds += 90)
      harms.push(calm - availabilityOf(`${text}at ${seconds}s fail node w-${node} for 30m`, 1));
  const { failures, runs } = await search(text);
  if (process.env.PODFALL_CLUSTERS) console.log(seed, failures[0].harm / Math.max(...harms), runs / harms.length);
  expect(failures[0].harm).toBeGreaterThanOrEqual(0.9 * Math.max(...harms));
  expect(runs).toBeLessThanOrEqual(harms.length / 5);
});
