import { describe, expect, test } from "vitest";
import { expectPasses, named, run } from "../../support/run.js";

/** No eviction thresholds, so that only the kernel acts. */
const onNode = (rest, memory = "1000Mi") =>
  `scenario { duration 2m; podStartDelay 0s }; node n { capacity cpu=4, memory=${memory}; preset minikube }
   ${rest}; patch "*" { restartPolicy Never }`;
const killsIn = (text) =>
  named(run(text).events, "OOMKilled").map(
    ({ container, reason, timeSeconds }) => `${container} ${reason} ${timeSeconds}`,
  );

describe("oom_score_adj", () => {
  test.each([
    ["requests memory=512Mi", 938],
    ["requests cpu=1", 999],
    ["requests memory=8Gi", 3],
    ["requests memory=8160Mi", 4],
    ["priorityClass system-node-critical", -997],
    ["priorityClass system-cluster-critical", 1000],
    ["podRequests memory=3Gi; container x { requests memory=1Gi }; container y {}", 750],
  ])("%s on 8Gi gives %i", (body, adj) => {
    expectPasses(onNode(`pod a { ${body} }; expect oomScoreAdj(a) == ${adj}`, "8Gi"));
  });

  test("each container has its own, and a sidecar is as safe as the least safe that it serves", () => {
    const pod = `pod a { sidecar s { requests memory=1Mi }
      container x { requests memory=2Gi }; container y { requests memory=1Gi } }`;
    expectPasses(`${onNode(pod, "8Gi")}; expect oomScoreAdj(a, container: x) == 750
      expect oomScoreAdj(a, container: y) == 875 and oomScoreAdj(a, container: s) == 875`);
  });
});

describe("who the kernel kills", () => {
  test("a container dies a byte over its limit, which is rounded down to a page, Guaranteed or not", () => {
    const pod = "pod a { limits cpu=1, memory=100Mi + 4095; usage memory=steps(0s: 100Mi, 1m: 100Mi + 1) }";
    expect(killsIn(onNode(`${pod}; pod bystander { usage memory=500Mi }`))).toEqual(["a container 60"]);
  });

  test("the pod's other containers live on", () => {
    expectPasses(`${onNode("pod a { container x { limits memory=10Mi; usage memory=20Mi }; container y { usage memory=5Mi } }")}
      expect oomKills(a) == 1 and usage(a, memory) == 5Mi and ready(a) == 0`);
  });

  test("at a pod-level limit the largest container dies, not the one that grew", () => {
    const pod = `pod a { podLimits memory=100Mi; container large { usage memory=70Mi }
      container growing { usage memory=ramp(0, 60Mi, over: 1m) } }`;
    expect(killsIn(onNode(pod))).toEqual(["large pod 30.001"]);
  });

  test("reservations are a limit on all pods together", () => {
    const text =
      "kubelet { kubeReserved memory=300Mi; systemReserved memory=100Mi }; pod a { usage memory=leak(10Mi, per: 1s) }";
    expect(killsIn(onNode(text))).toEqual(["a kubepods 60.001"]);
  });

  test("kernelReserve brings a node OOM forward", () => {
    const text = "patch node n { kernelReserve 50Mi; system memory=50Mi }; pod a { usage memory=leak(10Mi, per: 1s) }";
    expect(killsIn(onNode(text))).toEqual(["a node 90.001"]);
  });

  const firstVictim = (pods) =>
    killsIn(onNode(`patch node n { system memory=ramp(0, 500Mi, over: 1m) }; ${pods}`))[0].split(" ")[0];

  test("size is added to adj, so class alone does not decide, and priority plays no part", () => {
    const pods = (memory) => `pod best-effort { usage memory=100Mi }
      pod burstable { priority 1000; requests memory=400Mi; usage memory=${memory} }`;
    expect(firstVictim(pods("499Mi"))).toBe("best-effort");
    expect(firstVictim(pods("501Mi"))).toBe("burstable");
  });

  test("a container of many small processes scores low", () => {
    const pods = (count) => `pod one { usage memory=200Mi }; pod many { usage memory=500Mi; processes ${count} }`;
    expect(firstVictim(pods(2))).toBe("many");
    expect(firstVictim(pods(3))).toBe("one");
  });

  test("a newcomer is scored at the size that it has reached", () => {
    const pods = "pod resident { usage memory=600Mi }; pod newcomer { start 1m; usage memory=900Mi }";
    expect(killsIn(onNode(pods)).map((kill) => kill.split(" ")[0])).toEqual(["resident"]);
  });

  test("it chooses again if one kill frees too little", () => {
    const pods = `pod a { usage memory=20Mi }; pod b { usage memory=10Mi }; pod c { usage memory=5Mi }
      patch node n { system memory=steps(0s: 0, 1m: 990Mi) }`;
    expect(killsIn(onNode(pods))).toEqual(["a node 60", "b node 60"]);
  });
});

describe("a memory-backed emptyDir", () => {
  const volume = (size) => `emptyDir shm { medium Memory; ${size} usage leak(1Mi, per: 1s) }`;

  test("counts against the limit, and outlives the container", () => {
    expectPasses(`${onNode(`pod a { limits memory=100Mi; usage memory=40Mi; ${volume("")} }`)}
      patch a { restartPolicy Always }
      expect at 60s oomKills(a) == 0 and usage(a, memory) == 100Mi
      expect at 65s oomKills(a) == 2 and usage(a, memory) == 65Mi`);
  });

  test("stops growing at its sizeLimit, and evicts nobody", () => {
    expectPasses(onNode(`pod a { ${volume("sizeLimit 30Mi;")} }; expect usage(a, memory) == 30Mi and survives(a)`));
  });
});

describe("MemoryQoS", () => {
  test.each([
    ["requests memory=100Mi; limits memory=200Mi", "", "190Mi"],
    ["requests memory=100Mi; limits memory=200Mi", "memoryThrottlingFactor 0.5", "150Mi"],
    ["requests memory=100Mi", "kubeReserved memory=400Mi", "550Mi"],
    ["limits cpu=1, memory=100Mi", "", "max"],
    ["", "", "max"],
  ])("%j with %j has memory.high %s", (pod, settings, high) => {
    expectPasses(`${onNode(`kubelet { featureGates MemoryQoS=true; ${settings} }; pod a { ${pod} }`)}
      expect cgroup(a, "memory.high") == ${high}`);
  });
});

describe("CPU", () => {
  test.each([
    ["limits cpu=500m; usage cpu=500m", "500m", "0%"],
    ["limits cpu=500m; usage cpu=2", "500m", "100%"],
    ["limits cpu=1m; usage cpu=1", "10m", "100%"],
    ["threads 2; usage cpu=3", "2", "0%"],
    ["usage cpu=9", "4", "0%"],
  ])("%s is granted %s", (body, granted, throttled) => {
    expectPasses(onNode(`pod a { ${body} }; expect usage(a, cpu) == ${granted} and throttled(a) == ${throttled}`));
  });

  test("without cpuCFSQuota a limit binds nothing", () => {
    expectPasses(
      onNode("kubelet { cpuCFSQuota false }; pod a { limits cpu=1; usage cpu=2 }; expect usage(a, cpu) == 2"),
    );
  });

  test("200ms on four threads under 500m takes 312.5ms", () => {
    expectPasses(`${onNode("pod a { limits cpu=500m; threads 4; burst work=200ms, every=10s }")}
      expect burstTime(a) == 312.5ms and throttled(a) == 75%`);
  });

  test("an idle Burstable pod's request helps other Burstable pods first", () => {
    expectPasses(`${onNode("pod idle { requests cpu=900m; usage cpu=0 }; pod busy { requests cpu=100m; usage cpu=4 }")}
      pod best-effort { usage cpu=4 }
      expect usage(busy, cpu) == 3900m and usage(best-effort, cpu) == 100m`);
  });

  test("the node's daemons compete with weight 100 against the 157 of four cores", () => {
    expectPasses(`${onNode("patch node n { system cpu=4 }; pod a { usage cpu=4 }")}
      expect usage(a, cpu) == 2443m`);
  });
});
