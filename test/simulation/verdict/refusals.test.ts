import { expect, test } from "vitest";
import { plainRefusals } from "../../../src/simulation/verdict/refusals.js";
import { run } from "../../support/run.js";

const NODES = "node n { count 2; capacity cpu=2, memory=4Gi }";

test.each([
  ["", "the cluster has no node", "pod p { }\nnode m { capacity cpu=1, memory=1Gi; count 0 }"],
  [
    NODES,
    "both nodes have too little unrequested CPU and 2 have too little unrequested memory",
    "pod p { requests cpu=9, memory=9Gi }",
  ],
  [NODES, "both nodes are ruled out by the pod's node selector or affinity", "pod p { nodeSelector disk=ssd }"],
  [NODES, "both nodes have too little unrequested example.com/gpu", 'pod p { limits "example.com/gpu"=1 }'],
  [
    `${NODES}\nnode m { capacity cpu=8, memory=16Gi }`,
    "2 of 3 nodes have too little unrequested memory and 1 is cordoned",
    "deployment p { replicas 0; requests memory=9Gi }\nat 1m cordon node m\nat 2m scale p to 1",
  ],
])("the scheduler's message is put in plain words: %$", (nodes, expected, rest) => {
  const { events } = run(`scenario { duration 3m }\n${nodes}\n${rest}`);
  expect(plainRefusals(events.find(({ event }) => event === "FailedScheduling").message)).toBe(expected);
});

test.each([
  ["node(s) didn't match pod topology spread constraints", "would break the pod's spread rule"],
  ["node(s) didn't match pod topology spread constraints (missing required label)", "has no label"],
  ["node(s) didn't match pod anti-affinity rules", "the pod's anti-affinity"],
  ["node(s) didn't satisfy existing pods anti-affinity rules", "a pod whose anti-affinity"],
  ["node(s) didn't match pod affinity rules", "is not near"],
  ["node(s) didn't match PersistentVolume's node affinity", "zone of its volume"],
  ["node(s) didn't have free ports for the requested pod ports", "host port"],
  ["node(s) didn't satisfy plugin(s) [NodeAffinity]", "node selector or affinity"],
  ["node(s) had untolerated taint(s)", "a taint"],
  ["Too many pods", "maximum of pods"],
  ["node(s) did something new", '"node(s) did something new"'],
])("%s", (reason, expected) => {
  const plain = plainRefusals(`0/1 nodes are available: 1 ${reason}. preemption: 0/1 nodes are available: 1 No.`);
  expect(plain).toMatch(/^the only node /);
  expect(plain).toContain(expected);
});
