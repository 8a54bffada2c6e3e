import { describe, expect, test } from "vitest";
import { runPlan } from "../../src/simulation/run.js";
import { list, node } from "../support/manifests.js";
import { expectPasses, mistakesIn, planOfFiles, run } from "../support/run.js";

const PRICES = `name,cpu,memory,price,zone,capacity_type,pods
big,4,16Gi,0.25,a,on-demand,20
big,4,16Gi,0.5,b,on-demand,20
big,4,16Gi,0.125,a,spot,20
`;

async function withTable(table, text) {
  const nodes = [];
  const plan = await planOfFiles({ "a.pf": `machines "prices.csv"\n${text}`, "prices.csv": table });
  return { summary: runPlan(plan, { listener: { node: (row) => nodes.push(row) } }), nodes };
}

describe("the shipped table", () => {
  test("a machine has the memory that its kernel sees, and the result dates its price", () => {
    expectPasses("node n { machine m6i.xlarge }; expect cost() == 0.192 and allocatable(n, memory) < 15800Mi");
    expect(run("node n { machine m6i.xlarge }").summary.assumptions[0]).toMatch(/us-east-1 of \d{4}-\d\d-\d\d/);
  });

  test("capacity and cost override a machine, and a later machine overrides them", () => {
    expectPasses(`
      node n { cost 1; machine m6i.xlarge; capacity cpu=3 }
      case own { expect cost() == 1 and allocatable(n, cpu) == 3 }
      case patched { patch node n { machine m6i.large }; expect cost() == 0.096 and allocatable(n, cpu) == 2 }`);
  });

  test("an unknown machine gets a suggestion", () => {
    expect(mistakesIn("node n { machine m6i.xlarg }")).toMatchObject([
      { code: "unknown-name", suggestion: expect.stringContaining("m6i.xlarge") },
    ]);
  });

  test("so does one among a NodePool's, and the suggestion allows that it may be real", () => {
    expect(mistakesIn("nodePool p { machine m6i.large, m8g.xlarge }")).toMatchObject([
      { code: "unknown-name", suggestion: expect.stringMatching(/m6g.xlarge.*machines "prices.csv"/) },
    ]);
  });

  test("no expectation of the cost passes while an imported node has no price", async () => {
    const nodes = JSON.stringify(node("n", { "node.kubernetes.io/instance-type": "m9z.large" }));
    const plan = await planOfFiles({
      "a.pf": 'import "n.json"; expect cost() < 1; expect nodes() == 1',
      "n.json": nodes,
    });
    expect(runPlan(plan).expectations.map(({ verdict }) => verdict)).toEqual(["cannot-tell", "passed"]);
  });

  test("an imported node pays by its label, unless the scenario has costs of its own", async () => {
    const nodes = JSON.stringify(list(node("n", { "node.kubernetes.io/instance-type": "m6i.xlarge" })));
    const costWith = async (text) =>
      runPlan(await planOfFiles({ "a.pf": `import "n.json"\n${text}`, "n.json": nodes })).totals.cost;
    expect(await costWith("")).toBe(0.192);
    expect(await costWith("node own { capacity cpu=1, memory=1Gi; cost 2 }")).toBe(2);
  });
});

describe("a table of one's own", () => {
  test("each node pays its zone's price, and has the memory as written even under a preset", async () => {
    const { summary, nodes } = await withTable(PRICES, "node w { count 3; zones a, b; machine big; preset eks }");
    expect(summary.totals.cost).toBe(1);
    expect(nodes[0]).toMatchObject({ machine: "big", capacityType: "on-demand", memoryCapacityBytes: 2 ** 34 });
    expect(summary.assumptions).toEqual([]);
  });

  test("spot has its own price, which a zone may lack", async () => {
    const spotIn = (zone) => withTable(PRICES, `node w { count 1; zones ${zone}; machine big; capacityType spot }`);
    expect((await spotIn("a")).summary.totals.cost).toBe(0.125);
    await expect(spotIn("b")).rejects.toThrow('big has no spot price for zone "b"');
  });

  test("a spreadsheet's export gives the same", async () => {
    const table = "\uFEFFName;CPU;Memory (GiB);Price\r\nbig;4;16;0,25 €\r\n\r\n";
    const { summary, nodes } = await withTable(table, "node w { machine big }");
    expect([summary.totals.cost, nodes[0].memoryCapacityBytes]).toEqual([0.25, 2 ** 34]);
  });

  test.each([
    ["name,cpu,memory\nbig,4,16Gi", 'has no column "price"'],
    ["name,cpu,memory,price\nbig,4,16,1", "cannot be a machine's in bytes"],
    ["name,cpu,memory,price\nbig,4,16Gi,", "The price in row 2 is empty"],
    ["name,cpu,memory,price\nbig,4,16Gi,1\nbig,4,16Gi,2", "already has a price"],
    ["name,cpu,memory,price,capacity_type\nbig,4,16Gi,1,cheap", "neither on-demand nor spot"],
  ])("%j is refused", async (table, message) => {
    await expect(withTable(table, "node w { machine big }")).rejects.toThrow(message);
  });
});
