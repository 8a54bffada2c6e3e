import { amountOf } from "../../rules/resources.js";
import type { ContainerSpec } from "../../scenario/objects/pod.js";
import { MEBIBYTE } from "../../units/bytes.js";
import type { StarterWorkload } from "./subjects.js";
import { BLOCK_WORDS, bytesText, cpuText, kindWord, word } from "./wording.js";

/** Requests a second at the top of the made-up day. */
export const PEAK_TRAFFIC = 100;

const MEMORY_SHARE = 0.8;
const IDLE_CPU_SHARE = 0.1;
const BUSY_CPU_SHARE = 0.4;
const UNDECLARED_MEMORY_BYTES = 80 * MEBIBYTE;
const UNDECLARED_CPU_MILLIS = 50;

/** What it asks for; or else a modest amount within its limit, and within its share of the pod's. */
function baseAmount(
  { pod }: StarterWorkload,
  { requests, limits }: ContainerSpec,
  name: string,
  modest: number,
): number {
  const bounds = [amountOf(limits, name), amountOf(pod.limits, name) / pod.containers.length].filter(
    (most) => most > 0,
  );
  return Math.max(0, amountOf(requests, name)) || Math.min(modest, ...bounds);
}

type IsMeasured = (container: string, resource: "cpu" | "memory") => boolean;

function guessLines(
  subject: StarterWorkload,
  container: ContainerSpec,
  takesLoad: boolean,
  isMeasured: IsMeasured,
): string[] {
  const memory = bytesText(MEMORY_SHARE * baseAmount(subject, container, "memory", UNDECLARED_MEMORY_BYTES));
  const millis = baseAmount(subject, container, "cpu", UNDECLARED_CPU_MILLIS);
  const perRequest = (BUSY_CPU_SHARE * millis * subject.count) / PEAK_TRAFFIC;
  const cpu = takesLoad
    ? `${cpuText(IDLE_CPU_SHARE * millis)} + ${cpuText(perRequest)} * load`
    : cpuText((IDLE_CPU_SHARE + BUSY_CPU_SHARE) * millis);
  const entries = (["memory", "cpu"] as const)
    .filter((resource) => !isMeasured(container.name, resource))
    .map((resource) => `${resource}=${{ memory, cpu }[resource]}`);
  return entries.length > 0 ? [`guess ${entries.join(", ")}`] : [];
}

/** A `patch` with a guess for all that was not measured, for the user to correct. Undefined if all was. */
export function guessPatch(subject: StarterWorkload, isMeasured: IsMeasured = () => false): string | undefined {
  const { workload, pod, ref, servesTraffic } = subject;
  const main = pod.containers.find(({ role }) => role === "app");
  const block = (container: ContainerSpec): string[] =>
    guessLines(subject, container, false, isMeasured).map(
      (line) => `${BLOCK_WORDS[container.role]} ${word(container.name)} { ${line} }`,
    );
  const lines = [
    ...(servesTraffic ? ["traffic demand"] : []),
    ...(main ? guessLines(subject, main, servesTraffic, isMeasured) : []),
    ...pod.containers.filter((container) => container !== main).flatMap(block),
  ];
  if (lines.length === 0) return undefined;
  return `patch ${kindWord(workload.kind)} ${ref} {\n${lines.map((line) => `  ${line}\n`).join("")}}`;
}
