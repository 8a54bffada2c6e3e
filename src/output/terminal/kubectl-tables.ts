// `kubectl get pods` and `kubectl top pods`, in kubectl's own layout.

import type { ContainerSnapshot, PodSnapshot } from "../../studies/snapshot/snapshot.js";
import { formatAge } from "../../units/age.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { sumOf } from "../../units/lists.js";
import { alignColumns } from "./columns.js";

export interface TableOptions {
  readonly showsNamespaces: boolean;
  /** `-o wide`, or `--containers`. */
  readonly isDetailed: boolean;
}

const GAP = "   ";

function table(rows: readonly (readonly string[])[], { showsNamespaces }: TableOptions): string[] {
  return alignColumns(
    rows.map((row) => row.slice(showsNamespaces ? 0 : 1)),
    GAP,
  );
}

/** An init container's restarts count only until the pod's own containers have begun. */
function restartsText({ status, containers }: PodSnapshot, timeMs: number): string {
  const counted = containers.filter(({ spec }) => spec.role !== "init" || status.startsWith("Init:"));
  const restarts = sumOf(counted.map((container) => container.restarts));
  const endsMs = counted.flatMap(({ lastState }) => lastState?.finishedMs ?? []);
  if (restarts === 0 || endsMs.length === 0) return `${restarts}`;
  return `${restarts} (${formatAge(timeMs - Math.max(...endsMs))} ago)`;
}

export function podTable(pods: readonly PodSnapshot[], timeMs: number, options: TableOptions): string[] {
  const rows = pods.map((snapshot) => {
    const { namespace, name, createdMs, node, nominatedNode } = snapshot.pod;
    const lasting = snapshot.containers.filter(({ spec }) => spec.role !== "init");
    const ready = `${lasting.filter(({ isReady }) => isReady).length}/${lasting.length}`;
    const wide = [undefined, node?.name, nominatedNode?.name, undefined].map((cell) => cell ?? "<none>");
    const cells = [ready, snapshot.status, restartsText(snapshot, timeMs), formatAge(timeMs - createdMs)];
    return [namespace, name, ...cells, ...(options.isDetailed ? wide : [])];
  });
  const wide = options.isDetailed ? ["IP", "NODE", "NOMINATED NODE", "READINESS GATES"] : [];
  return table([["NAMESPACE", "NAME", "READY", "STATUS", "RESTARTS", "AGE", ...wide], ...rows], options);
}

function usageCells(containers: readonly ContainerSnapshot[]): string[] {
  const cpuMillis = sumOf(containers.map(({ usage }) => usage?.cpuMillis ?? 0));
  const memoryBytes = sumOf(containers.map(({ usage }) => usage?.memoryBytes ?? 0));
  return [`${cpuMillis}m`, `${Math.floor(memoryBytes / MEBIBYTE)}Mi`];
}

/** It has no lines if no container runs. */
export function topTable(pods: readonly PodSnapshot[], options: TableOptions): string[] {
  const rows = pods.flatMap(({ pod: { namespace, name }, containers }) => {
    const running = containers.filter(({ usage }) => usage !== undefined);
    if (options.isDetailed) return running.map((each) => [namespace, name, each.spec.name, ...usageCells([each])]);
    return running.length > 0 ? [[namespace, name, ...usageCells(running)]] : [];
  });
  const header = ["NAMESPACE", ...(options.isDetailed ? ["POD"] : []), "NAME", "CPU(cores)", "MEMORY(bytes)"];
  return rows.length === 0 ? [] : table([header, ...rows], options);
}
