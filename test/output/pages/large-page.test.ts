import { expect, test } from "vitest";
import { unpacked } from "../../../src/output/pages/packing.js";
import { RunPage } from "../../../src/output/pages/run-page.js";
import { planOf, run } from "../../support/run.js";

const MI = 2 ** 20;
const TEXT = 'scenario "big" { duration 24h }\nnode n { capacity cpu=1, memory=1Gi }';
const [NODES, SAMPLES] = [1000, 289];

test("a day of 1,000 troubled nodes stays under 5 MB, and keeps every node's and workload's peak, and a rare event", () => {
  const plan = planOf(TEXT);
  const page = new RunPage(plan);
  const spikeMib = (node: number) => 60_000.125 + node;
  const podsByNode = Array.from({ length: NODES }, (_, node) => [
    { namespace: "shop", name: `pod-${node}`, workload: { spec: { name: `app-${node % 600}` } } },
  ]);
  for (let sample = 0; sample < SAMPLES; sample++) {
    for (let node = 0; node < NODES; node++) {
      const usedBytes = 30_000 * MI + node * 7919 + sample * 104_729;
      page.listener.node({
        timeMs: sample * 300_000,
        node: `worker-${node}`,
        isReady: true,
        memoryCapacityBytes: 65_536 * MI,
        memoryAllocatableBytes: 65_436 * MI,
        memorySystemBytes: 0,
        memoryUsedBytes: usedBytes,
        memoryPeakBytes: sample === node % SAMPLES ? spikeMib(node) * MI : usedBytes,
        memoryByPod: () => ({ pods: podsByNode[node], bytes: [usedBytes] }),
      });
    }
  }
  const workloads = Array.from({ length: 600 }, (_, index) => ({
    namespace: "shop",
    name: `app-${index}`,
    kind: "Deployment",
    hasTraffic: true,
    availability: 1,
    evictions: 0,
    oomKills: 0,
    restarts: 0,
    ready: 50,
    desired: 50,
    downtimeSeconds: 0,
  }));
  for (let sample = 0; sample < 145; sample++) {
    for (const [index, { namespace, name }] of workloads.entries()) {
      const traffic = sample === index % 145 ? 9000.125 : 1000.001 + sample * 7.001;
      const replicas = {
        desired: 50,
        ready: sample === 0 ? 0 : 50,
        readyMin: sample < 2 ? 0 : 50,
        pending: sample === 0 ? 50 : 0,
      };
      page.listener.workload({
        timeMs: sample * 600_000,
        key: `Deployment/${namespace}/${name}`,
        namespace,
        workload: name,
        ...replicas,
        traffic,
        served: sample === 0 ? 0 : traffic,
      });
    }
  }
  const event = (index: number, name: string) => {
    const subject = {
      namespace: "shop",
      workload: `app-${index % 600}`,
      pod: `pod-${index}`,
      container: "",
      node: `worker-${index % NODES}`,
    };
    return { ...subject, timeSeconds: index * 1.728, event: name, reason: "", message: "<long> ".repeat(40) };
  };
  for (let index = 0; index < 50_000; index++) {
    page.listener.event(event(index, "Evicted"));
    page.addDisruption({
      kind: "evicted",
      event: event(index, "Evicted"),
      groupKey: `${index % 600}`,
      why: () => "Because. ".repeat(15),
    });
  }
  page.listener.event(event(50_000, "NodeDown"));

  const summary = { ...run(TEXT).summary, workloads, sampleSeconds: 300 };
  const html = page.html({
    plan,
    summary,
    incidents: { disruptions: [], neverRan: [], waits: [], otherProblems: [] },
    nodeCount: NODES,
    origin: { command: "podfall run big.pf", files: ["big.pf"], settings: [] },
    folder: "",
  });
  expect(Buffer.byteLength(html)).toBeLessThan(5_000_000);
  const { nodes, events, workloads: drawn } = JSON.parse(html.split('id="data">')[1].split("</script>")[0]).run;
  const peaks = new Map(nodes.map(({ name, peak }) => [name, Math.max(...unpacked(peak, 1))]));
  expect(peaks).toEqual(new Map(Array.from({ length: NODES }, (_, node) => [`worker-${node}`, spikeMib(node)])));
  expect(drawn.map(({ traffic }) => Math.max(...unpacked(traffic, 1)))).toEqual(workloads.map(() => 9000.125));
  expect(events.at(-1)[1]).toBe("NodeDown");
  expect(html).toMatch(/holds [\d,]+ of 50,001 events/);
});
