// Spells names and amounts as the scenario language wants them.

import type { WorkloadKind } from "../../scenario/objects/workload.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { formatBytes } from "../../units/quantity.js";

const PLAIN_NAME = /^[A-Za-z][\w./-]*$/;
const READ_AS_SYNTAX = /^(and|or|not|always|at|from|to|contains|none|load|request|limit)$/;

export const BLOCK_WORDS = { app: "container", init: "initContainer", sidecar: "sidecar" } as const;

/** The language cannot spell a control character, so a glob's `?` stands for it. */
export function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, "\\$&").replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, "?")}"`;
}

export function word(name: string): string {
  return PLAIN_NAME.test(name) && !READ_AS_SYNTAX.test(name) ? name : quoted(name);
}

export function kindWord(kind: WorkloadKind): string {
  return kind[0].toLowerCase() + kind.slice(1);
}

/** Rounded down to a figure that is easy to read. */
export function bytesText(bytes: number): string {
  const unit = bytes >= 4 * MEBIBYTE ? MEBIBYTE : 1024;
  return formatBytes(Math.floor(bytes / unit) * unit);
}

export function cpuText(millis: number): string {
  return `${Number(millis.toFixed(4))}m`;
}
