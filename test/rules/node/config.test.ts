import { describe, expect, test } from "vitest";
import { nodeConfig } from "../../../src/rules/node/config.js";
import { amountOf } from "../../../src/rules/resources.js";
import { expectPasses, mistakesIn, planOf, planOfFiles } from "../../support/run.js";

const [MIB, GIB] = [2 ** 20, 2 ** 30];
const configOf = (body) => nodeConfig(planOf(`node n { ${body} }`).pools[0].template);
const thresholdsOf = (config) => Object.fromEntries(config.thresholds.map(({ signal, amount }) => [signal, amount]));

function withheld(body, resource) {
  const { capacity, allocatable } = configOf(body);
  return amountOf(capacity, resource) - amountOf(allocatable, resource);
}

describe("allocatable", () => {
  test("is capacity less reservations and the hard threshold; the pods' cgroup keeps the threshold", () => {
    expectPasses(`node n { capacity cpu=4, memory=8Gi; kubelet {
        kubeReserved cpu=100m, memory=512Mi; systemReserved cpu=50m, memory=256Mi } }
      pod a {}
      expect allocatable(n, memory) == 7324Mi and allocatable(n, cpu) == 3850m and allocatable(n, pods) == 110
      expect cgroup(a, "memory.max", level: kubepods) == 7424Mi`);
  });

  test("percentages are 32-bit floats", () => {
    expect(withheld("capacity cpu=1, memory=1Gi", "ephemeral-storage")).toBe(10737418400);
    const { allocatable } = configOf("capacity cpu=1, memory=1Gi, ephemeral-storage=122820100Ki");
    expect(amountOf(allocatable, "ephemeral-storage")).toBe(113191003973);
  });

  test("huge pages come out of memory", () => {
    expect(withheld("capacity cpu=1, memory=4Gi, hugepages-2Mi=1Gi", "memory")).toBe(1124 * MIB);
  });

  test("the defaults are five thresholds and the pods' own copy of the first", () => {
    expect(thresholdsOf(configOf("capacity cpu=1, memory=1Gi, inodes=1000, pids=1000"))).toEqual({
      "memory.available": 100 * MIB,
      "allocatableMemory.available": 100 * MIB,
      "nodefs.available": 10737418400,
      "imagefs.available": 16106128000,
      "nodefs.inodesFree": 50,
      "imagefs.inodesFree": 50,
    });
  });
});

describe("presets", () => {
  test.each([
    ["gke", [60, 70, 80, 90, 110, 150, 230]],
    ["eks", [60, 70, 80, 90, 110, 150, 230]],
    ["aks", [60, 100, 140, 180, 260, 420, 740]],
    ["k3s", [0, 0, 0, 0, 0, 0, 0]],
  ])("%s reserves its published CPU for 1 to 64 cores", (preset, millis) => {
    const reserved = (cores) => withheld(`capacity cpu=${cores}, memory=16Gi; preset ${preset}`, "cpu");
    expect([1, 2, 4, 8, 16, 32, 64].map(reserved)).toEqual(millis);
  });

  test.each([
    ["gke", "memory=1023Mi", 255 + 100],
    ["gke", "memory=1Gi", 256 + 100],
    ["gke", "memory=16Gi", 2.6 * 1024 + 100],
    ["gke", "memory=256Gi", 11.88 * 1024 + 100],
    ["eks", "memory=8Gi, pods=29", 574 + 100],
    ["aks", "memory=8Gi, pods=30", 650 + 100],
    ["aks", "memory=4Gi + 1, pods=110", 1024 + 100],
    ["k3s", "memory=8Gi", 0],
    ["minikube", "memory=8Gi", 0],
  ])("%s with %s withholds %dMi", (preset, capacity, mebibytes) => {
    expect(withheld(`capacity cpu=2, ${capacity}; preset ${preset}`, "memory") / MIB).toBeCloseTo(mebibytes, 4);
  });

  test.each([
    ["gke", "20Gi + 1", 10],
    ["gke", "100Gi", 41],
    ["gke", "500Gi", 100],
    ["eks", "100Gi", 1],
    ["aks", "100Gi", 0],
  ])("%s on a disk of %s reserves %iGi", (preset, disk, gibibytes) => {
    const body = `capacity cpu=2, memory=8Gi, ephemeral-storage=${disk}; preset ${preset}; kubelet { evictionHard none }`;
    expect(withheld(body, "ephemeral-storage") / GIB).toBeCloseTo(gibibytes, 6);
  });

  test("each has its own thresholds", () => {
    const of = (preset) =>
      configOf(`capacity cpu=2, memory=8Gi, ephemeral-storage=1000Gi, pids=32768; preset ${preset}`);
    expect(thresholdsOf(of("minikube"))).toEqual({});
    expect(thresholdsOf(of("aks"))["pid.available"]).toBe(2000);
    expect(Object.keys(thresholdsOf(of("eks")))).not.toContain("imagefs.available");
    const inGib = ({ signal, amount, minimumReclaim }) => [
      signal,
      Math.round(amount / GIB),
      Math.round(minimumReclaim / GIB),
    ];
    expect(of("k3s").thresholds.map(inGib)).toEqual([
      ["nodefs.available", 50, 100],
      ["imagefs.available", 50, 100],
    ]);
  });
});

test("setting by setting the later wins: preset, imported, file, node, case", async () => {
  const reservedMillis = async (imported, file, own, inCase) => {
    const reserve = (millis) => (millis ? `kubelet { kubeReserved cpu=${millis}m }` : "");
    const files = {
      "a.pf": `case c { ${reserve(inCase)} }; node n { capacity cpu=1, memory=8Gi; preset gke; ${reserve(own)} }
        ${reserve(file)}; import "k.yaml"`,
      "k.yaml": `apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n${imported ? `kubeReserved: {cpu: ${imported}m}` : ""}`,
    };
    const { pools } = await planOfFiles(files, ["a.pf"], { case: "c" });
    return 1000 - amountOf(nodeConfig(pools[0].template).allocatable, "cpu");
  };
  const layers = [[], [1], [1, 2], [1, 2, 3], [1, 2, 3, 4]];
  expect(await Promise.all(layers.map((each) => reservedMillis(...each)))).toEqual([60, 1, 2, 3, 4]);
});

test.each([
  ["kubelet { kubeReserved memory=8Gi }", "less memory than its reservations"],
  ["kubelet { evictionSoft memory.available<1Gi }", "no grace period"],
  ["kubelet { cpuManagerPolicy static }", "needs some CPU to be reserved"],
  ["kernelReserve 8Gi", "kernelReserve"],
])("a node with %s does not start", (body, cause) => {
  const [{ message }] = mistakesIn(`node n { capacity cpu=1, memory=8Gi; ${body} }`);
  expect(message).toContain(cause);
});
