import { expect, test } from "vitest";
import { PodNames } from "../../../src/scenario/measurements/pod-names.js";
import { blankWorkload } from "../../../src/scenario/objects/workload.js";

const workload = (kind, name, more = {}) => ({ ...blankWorkload(kind, "shop", name, {}), ...more });
const [LONG, LONGER] = ["a".repeat(52), "b".repeat(62)];
const names = new PodNames([
  workload("Deployment", "api"),
  workload("Deployment", "api-v2", { firstPlacements: [{ node: "n", podName: "odd-one" }] }),
  workload("Deployment", LONG),
  workload("DaemonSet", LONGER),
  workload("StatefulSet", "db"),
  workload("DaemonSet", "node"),
  workload("Job", "migrate"),
  workload("CronJob", "backup"),
  workload("Pod", "hog"),
  ...["8bnn8", "zjslc"].map((end) =>
    workload("Pod", `dns-79967c5968-${end}`, { owner: { kind: "Deployment", name: "dns" } }),
  ),
  workload("StatefulSet", "db", { namespace: "test" }),
]);
const found = (pod, namespace) =>
  names.ownersOf(pod, namespace).flatMap(({ workloads }) => workloads.map(({ name }) => name));

test.each([
  ["api-7d764666f9-qdcxt", ["api"]],
  ["api-v2-7d764666f9-65885", ["api-v2"]],
  ["api-3", ["api"]],
  ["api", ["api"]],
  ["odd-one", ["api-v2"]],
  ["db-12", ["db"]],
  ["node-kb65b", ["node"]],
  ["migrate-28dqq", ["migrate"]],
  ["migrate-3-28dqq", ["migrate"]],
  ["backup-29707813-dhlr2", ["backup"]],
  ["hog-7d764666f9-qdcxt", ["hog"]],
  [`${LONG}-7d764qdcxt`, [LONG]],
  [`${LONGER.slice(0, 58)}qdcxt`, [LONGER]],
  ["dns-79967c5968-8bnn8", ["dns-79967c5968-8bnn8"]],
  ["dns-5f97dc94d8-vkcjl", ["dns-79967c5968-8bnn8", "dns-79967c5968-zjslc"]],
  ["api-gateway-x7k2p", []],
  ["api-gateway-7d764666f9-qdcxt", []],
  ["node-agent", []],
  ["hog-2", []],
  ["__proto__", []],
])("%s belongs to %j", (pod, expected) => expect(found(pod, "shop")).toEqual(expected));

test("a namespace narrows the search, and without one a name may fit twice", () => {
  expect(found("api-3", "test")).toEqual([]);
  expect(found("db-0")).toEqual(["db", "db"]);
});
