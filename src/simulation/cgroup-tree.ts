import type { Container, Node, Pod } from "../cluster/store/objects.js";
import { type Cgroup, cgroupFiles, containerCgroup, groupCgroup, podCgroup } from "../rules/kernel/cgroups.js";
import type { CgroupLevel } from "../scenario/expectations/expectation.js";
import type { CgroupRow } from "./rows.js";

function ofGroup(node: Node, level: Exclude<CgroupLevel, "pod" | "container">): Cgroup {
  return groupCgroup(
    level,
    [...node.pods].map(({ admitted }) => admitted),
    node.config,
  );
}

export function cgroupAt(level: CgroupLevel, node: Node, { pod, spec }: Container): Cgroup {
  if (level === "container") return containerCgroup(pod.admitted, spec, node.config);
  return level === "pod" ? podCgroup(pod.admitted, node.config) : ofGroup(node, level);
}

function rowsOf(cgroup: Cgroup, place: Omit<CgroupRow, "file" | "value">): CgroupRow[] {
  return Object.entries(cgroupFiles(cgroup)).map(([file, value]) => ({ ...place, file, value }));
}

export function nodeCgroupRows(node: Node): CgroupRow[] {
  const levels = ["kubepods", "burstable", "besteffort"] as const;
  return levels.flatMap((level) =>
    rowsOf(ofGroup(node, level), { node: node.name, level, namespace: "", pod: "", container: "" }),
  );
}

/** Only what has been started has a cgroup. */
export function podCgroupRows({ node, namespace, name, containers, startedMs }: Pod): CgroupRow[] {
  if (node === undefined || startedMs === undefined) return [];
  const place = { node: node.name, namespace, pod: name };
  const started = containers.filter((container) => container.startedMs !== undefined);
  return [
    ...rowsOf(cgroupAt("pod", node, containers[0]), { ...place, level: "pod", container: "" }),
    ...started.flatMap((each) =>
      rowsOf(cgroupAt("container", node, each), { ...place, level: "container", container: each.spec.name }),
    ),
  ];
}
