import { someOf } from "../../diagnostics/phrases.js";
import { formatScenario } from "../../input/language/format.js";
import { peakOf } from "../../scenario/measurements/combine.js";
import type { ContainerSpec } from "../../scenario/objects/pod.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { formatDuration, MINUTE_MS, SECOND_MS } from "../../units/duration.js";
import { groupedBy } from "../../units/lists.js";
import { BLOCK_WORDS, kindWord, word } from "../init/wording.js";
import { TRAINING_SHARE } from "./back-test.js";
import type { CpuFit } from "./cpu.js";
import { assumptionsOf, cpuFindings, memoryFindings, shareText, significant } from "./findings.js";
import type { ClusterFit, WorkloadFit } from "./fit.js";
import type { MemoryFit } from "./memory.js";
import type { SuggestedNeed } from "./needs.js";

const LEAST_NOISE = 0.01;
const BYTE_UNITS = [
  ["Mi", MEBIBYTE],
  ["Ki", 2 ** 10],
] as const;

/** Four significant digits, with no exponent. */
export function numberText(value: number): string {
  return significant(value, 4).toLocaleString("en", { useGrouping: false, maximumFractionDigits: 20 });
}

function bytesText(bytes: number): string {
  const [suffix, unit] = BYTE_UNITS.find(([, size]) => significant(bytes / size, 4) >= 1) ?? BYTE_UNITS[1];
  return `${numberText(bytes / unit)}${suffix}`;
}

/** The language keeps amounts to a billionth, so a smaller cost is written for a larger piece of load. */
function perLoad(amount: number, text: (amount: number) => string, least: number): string {
  const divisor = amount >= least ? 1 : 1000 ** Math.ceil(Math.log10(least / amount) / 3);
  return `${text(amount * divisor)} * load${divisor === 1 ? "" : ` / ${numberText(divisor)}`}`;
}

function withNoise(terms: readonly string[], noise: number, everyMs?: number): string {
  const sum = terms.join(" + ");
  if (noise < LEAST_NOISE) return sum;
  const unitMs = (everyMs ?? 0) > 50 * SECOND_MS ? MINUTE_MS : SECOND_MS;
  const every = formatDuration(Math.max(1, Math.round((everyMs ?? MINUTE_MS) / unitMs)) * unitMs);
  return `${terms.length > 1 ? `(${sum})` : sum} * noise(${shareText(noise)}, every: ${every})`;
}

function cpuText({ baseCores, coresPerLoad, noise, noiseEveryMs }: CpuFit, share: number): string {
  const millis = (cores: number): string => `${numberText(Number((cores * 1000).toFixed(6)))}m`;
  const load = coresPerLoad > 0 ? [perLoad(coresPerLoad * share, millis, 1e-5)] : [];
  return withNoise([millis(baseCores * share), ...load], noise, noiseEveryMs);
}

function memoryText({ baseBytes, bytesPerLoad, leakBytesPerHour, noise }: MemoryFit, share: number): string {
  const load = bytesPerLoad > 0 ? [perLoad(bytesPerLoad * share, bytesText, 1024)] : [];
  const leak = leakBytesPerHour > 0 ? [`leak(${bytesText(leakBytesPerHour * share)}, per: 1h)`] : [];
  return withNoise([bytesText(baseBytes * share), ...load, ...leak], noise);
}

/** The containers that were measured, each with its `usage` entries. */
export function usageOf({ cpu, memory }: WorkloadFit): Map<string, string[]> {
  const entries = [
    ...cpu.flatMap(({ fit, shares }) => [...shares].map(([{ name }, share]) => [name, `cpu=${cpuText(fit, share)}`])),
    ...memory.flatMap(({ fit, shares }) =>
      [...shares].map(([{ name }, share]) => [name, `memory=${memoryText(fit, share)}`]),
    ),
  ];
  return new Map([...groupedBy(entries, ([name]) => name)].map(([name, own]) => [name, own.map(([, text]) => text)]));
}

/** A line break in a name would end the comment, and begin a statement. */
function comment(text: string): string {
  return `# ${text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, "?")}`;
}

/** Whether the patch sends the workload traffic. One series for the whole cluster goes only where it shows. */
export function setsTraffic({ traffic, hasOwnTraffic, isTrafficShared, cpu, memory }: WorkloadFit): boolean {
  const followsLoad = [...cpu, ...memory].some(({ fit }) => fit.verdict === "follows-load");
  return traffic !== undefined && !hasOwnTraffic && (followsLoad || !isTrafficShared);
}

/** `traffic` is the expression for the workload's traffic, by default its peak. */
export function patchText(fit: WorkloadFit, traffic?: string): string {
  const { subject, cpu, memory, loadRange, hasOwnTraffic } = fit;
  const { workload, pod, ref } = subject;
  const findings = [...cpu.map((part) => cpuFindings(part, fit)), ...memory.map((part) => memoryFindings(part, fit))];
  const comments = findings.flatMap(([first, ...rest]) => [first, ...rest.map((line) => `  ${line}`)]);
  const usage = usageOf(fit);
  const main = pod.containers.find(({ role }) => role === "app");
  const usageLines = (container: ContainerSpec): string[] => {
    const lines = (usage.get(container.name) ?? []).map((entry) => `usage ${entry}`);
    if (container === main || lines.length === 0) return lines;
    return [`${BLOCK_WORDS[container.role]} ${word(container.name)} {`, ...lines.map((line) => `  ${line}`), "}"];
  };
  const peak = fit.traffic && numberText(peakOf(fit.traffic));
  const range = (setsTraffic(fit) || hasOwnTraffic) && loadRange?.map(numberText);
  const lines = [
    ...[...comments, ...assumptionsOf(fit)].map(comment),
    ...(peak && hasOwnTraffic ? [comment(`It keeps the traffic that it has. The highest seen was ${peak}.`)] : []),
    ...(setsTraffic(fit) ? [`traffic ${traffic ?? `${peak}    # the highest seen`}`] : []),
    ...(range ? [`fittedLoad min=${range[0]}, max=${range[1]}`] : []),
    ...pod.containers.toSorted((a, b) => Number(b === main) - Number(a === main)).flatMap(usageLines),
  ];
  return `patch ${kindWord(workload.kind)} ${ref} {\n${lines.map((line) => `  ${line}\n`).join("")}}`;
}

export function needsText(needs: readonly SuggestedNeed[]): string[] {
  if (needs.length === 0) return [];
  const lines = needs.map(
    ({ caller, callee, ratio, correlation }) =>
      `#   patch ${caller} { needs ${callee} * ${numberText(significant(ratio))} }; patch ${callee} { traffic none }    # correlation ${correlation.toFixed(2)}`,
  );
  const heading =
    "# These services' traffic moves in proportion. The data cannot show who calls whom, so check before you use one:";
  return [[heading, ...lines].join("\n")];
}

export function periodText({ firstMs, lastMs, isDated }: ClusterFit): string {
  const unitMs = lastMs - firstMs > 10 * MINUTE_MS ? MINUTE_MS : SECOND_MS;
  const length = formatDuration(Math.round((lastMs - firstMs) / unitMs) * unitMs);
  if (lastMs === firstMs) return "one instant";
  return `${length} of data${isDated ? `, up to ${new Date(lastMs).toISOString().slice(0, 16).replace("T", " ")} UTC` : ""}`;
}

export const BACK_TEST_METHOD = `A back-test fits on the first ${shareText(TRAINING_SHARE)} of the rows, and gives the error on the rest.`;

/** Scenario text that needs no other file, and declares no name. */
export function fitText(fit: ClusterFit): string {
  const opening = [
    `Fitted by podfall from ${periodText(fit)}. \`load\` is one replica's share of the traffic.`,
    BACK_TEST_METHOD,
    "Import this after the workloads. A later patch of a workload's traffic changes its load.",
    ...(fit.unmeasured.length > 0 ? [`There is no data on ${someOf(fit.unmeasured, 20)}.`] : []),
  ];
  const patches = fit.workloads.map((workload) => patchText(workload));
  return formatScenario([opening.map(comment).join("\n"), ...patches, ...needsText(fit.needs)].join("\n\n"));
}
