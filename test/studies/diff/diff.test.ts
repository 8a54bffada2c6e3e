import { describe, expect, test } from "vitest";
import { diff, parseScenario } from "../../../src/index.js";
import { diffAccount } from "../../../src/output/searches/diff-account.js";
import { searchMarkdown } from "../../../src/output/searches/markdown.js";
import { chanceOfNoise } from "../../../src/studies/diff/paired-test.js";

const shop = (more = "", failure = "at 5m fail node w-1") => `scenario { duration 15m; warmup 1m }
  node w { count 3; capacity cpu=4, memory=8Gi; cost 1 }
  deployment web { replicas 2; requests cpu=100m, memory=64Mi; traffic 100; needs db; calls mail; usage cpu=1m * load, memory=50Mi }
  deployment db { replicas 2; requests cpu=100m, memory=64Mi; usage cpu=1m * load, memory=50Mi }
  deployment mail { requests cpu=100m, memory=64Mi; limits memory=100Mi; usage cpu=1m * load, memory=each(uniform(50Mi, 110Mi)) }
  expect availability(web) >= 90%
  expect availability(mail) >= 90%
  ${failure}
  ${more}`;

const compare = (text, base, options) =>
  diff(parseScenario(text), parseScenario(base), { jobs: 1, seeds: 30, ...options });
const worseOf = ({ figures }) => figures.filter(({ change }) => change === "worse");

describe("a change is worse if it", () => {
  test("takes a needed service's second replica, even where no case loses a node", async () => {
    const found = await compare(shop("patch db { replicas 1 }", ""), shop("", ""), { seeds: 15 });
    expect(found.inputs).toEqual([{ object: "Deployment db", setting: "replicas", from: "2", to: "1" }]);
    expect(worseOf(found)[0]).toMatchObject({
      subject: "web",
      cause: expect.stringContaining("db lost its only replica"),
    });
  });

  test("kills pods that no expectation is about, although the base fails too", async () => {
    const found = await compare(shop("pod leak { limits memory=1Mi; usage memory=2Mi }"), shop(), { seeds: 12 });
    expect(worseOf(found).find(({ figure }) => figure === "deaths")).toBeDefined();
  });

  test("costs more than the share given, and only then", async () => {
    const worse = async (costRise) =>
      (await compare(shop("patch node w { cost 1.2 }"), shop(), { seeds: 2, costRise })).worse;
    expect([await worse(undefined), await worse(0.2), await worse(0.1)]).toEqual([false, false, true]);
  });
});

/** Each moves pods or draws, so that single runs differ both ways, and leaves the odds as they were or better. */
function harmless(index) {
  const patches = [
    `patch mail { requests cpu=${60 + index}m }`,
    `patch web { requests memory=${70 + index}Mi }`,
    `deployment extra-${index} { requests cpu=${10 * index}m, memory=20Mi; usage cpu=1m, memory=10Mi }`,
  ];
  if (index % 4 === 3) return shop().replaceAll("db", `db${index}`);
  return shop(patches[index % 4], `at 5m fail node w-${1 + (index % 3)}`);
}

test("harmless changes are seldom flagged", async () => {
  const count = Number(process.env.PODFALL_CHANGES ?? 4);
  const flagged = [];
  for (let index = 1; index <= count; index++) {
    const found = await compare(harmless(index), shop(), { seed: 1000 * index, seeds: count > 4 ? 50 : 20 });
    if (found.worse) flagged.push(index);
  }
  if (count > 4) console.log("flagged", flagged);
  expect(flagged.length).toBeLessThanOrEqual(count * 0.05);
}, 3_600_000);

test("ten pairs that all worsen are about as unlikely as ten heads, and a split is likely", () => {
  expect(chanceOfNoise(Array(10).fill(1))).toBeCloseTo(2 ** -10, 3);
  expect(chanceOfNoise([1, 1, -1, 0, 0])).toBeGreaterThan(0.3);
});

test("a name stays text in Markdown", () => {
  const inputs = [{ object: "a|b <img> @team [x](y)", setting: "added", from: "", to: "" }];
  const found = {
    inputs,
    comparisons: [],
    unmatchedCases: [],
    unsimulated: [],
    cautions: [],
    passRate: 1,
    seeds: 1,
    runs: 2,
  };
  expect(searchMarkdown(diffAccount({ title: "t", assumptions: [] }, found))).toContain(
    "| a\\|b \\<img\\> @\u200bteam \\[x\\](y) | added |",
  );
});
