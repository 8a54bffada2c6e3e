import { Report } from "../../src/diagnostics/report.js";
import { readManifests } from "../../src/input/manifests/read.js";

/** Reads texts as files named 1.yaml, 2.yaml, … An object stands for its JSON. */
export function read(...texts: (string | object)[]) {
  const report = new Report();
  const files = texts.map((text, index) => ({
    name: `${index + 1}.yaml`,
    bytes: new TextEncoder().encode(typeof text === "string" ? text : JSON.stringify(text)),
  }));
  const perFile = readManifests(files, report);
  const objects = perFile.flat();
  const specs = (type: string) => objects.filter((each) => each.type === type).map(({ spec }) => spec);
  return { perFile, objects, specs, workloads: specs("workload"), diagnostics: report.diagnostics };
}

export function object(kind: string, name: string, spec: object, rest: { metadata?: object; status?: object } = {}) {
  return { apiVersion: "v1", kind, ...rest, metadata: { name, ...rest.metadata }, spec };
}

export function podSpec(resources: object = {}, more: object = {}) {
  return { containers: [{ name: "app", image: "app", resources }], ...more };
}

export function controller(kind: string, name: string, spec: object = {}, pod: object = podSpec()) {
  const labels = { app: name };
  return object(kind, name, {
    selector: { matchLabels: labels },
    template: { metadata: { labels }, spec: pod },
    ...spec,
  });
}

/** A pod as `kubectl get` prints it. */
export function dumpedPod(name: string, owner?: [string, string], spec: object = {}, phase = "Running") {
  const ownerReferences = owner && [{ kind: owner[0], name: owner[1], controller: true }];
  const metadata = { uid: `uid-${name}`, ownerReferences };
  return object("Pod", name, { ...podSpec(), nodeName: "n1", priority: 0, ...spec }, { metadata, status: { phase } });
}

export function node(name: string, labels: object = {}, spec: object = {}, allocatableMemory = "7Gi") {
  const capacity = { cpu: "4", memory: "8Gi", pods: "110" };
  const status = { capacity, allocatable: { ...capacity, memory: allocatableMemory } };
  return object("Node", name, spec, { metadata: { labels: { "kubernetes.io/hostname": name, ...labels } }, status });
}

export function list(...items: object[]) {
  return { apiVersion: "v1", items, kind: "List" };
}
