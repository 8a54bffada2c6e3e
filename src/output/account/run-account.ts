import type { Plan } from "../../scenario/plan.js";
import type { Summary, WorkloadSummary } from "../../simulation/summary.js";
import { formatDuration } from "../../units/duration.js";
import { momentsOf } from "../../units/moment.js";
import { counted, figure, listed, money, percent, qualified, sentence } from "../../units/wording.js";
import { DISRUPTION_KINDS, type DisruptionKind } from "./disruption-kinds.js";
import type { DisruptionIncident, Incidents } from "./incidents.js";
import type { Origin } from "./provenance.js";

const MOST_NAMED = 3;

export interface RunSummary extends Summary {
  readonly sampleSeconds: number;
}

/** What is told of a case beside others. It survives JSON, so that a later run of one case can still tell the rest. */
export interface CaseAccount {
  readonly plan: Pick<Plan, "calendar" | "currency" | "durationMs" | "warmupMs" | "seed">;
  readonly summary: RunSummary;
  readonly incidents: Incidents;
  readonly origin: Origin;
  /** Inside the result folder; empty for a lone case. */
  readonly folder: string;
}

/** One finished case: what the account and the pages are made from. */
export interface RunAccount extends CaseAccount {
  readonly plan: Plan;
  /** Nodes in the cluster at the end. */
  readonly nodeCount: number;
}

export function totalOf(some: readonly { readonly count: number }[]): number {
  return some.reduce((sum, { count }) => sum + count, 0);
}

export function settingOf({ plan, nodeCount }: RunAccount): string {
  const size = `${counted(nodeCount, "node")}, ${counted(plan.workloads.length, "workload")}`;
  return `${formatDuration(plan.durationMs)} simulated, ${size}, seed ${plan.seed}`;
}

function clauseFor(kind: DisruptionKind, some: readonly DisruptionIncident[]): string {
  const { verb, noun, plural } = DISRUPTION_KINDS[kind];
  const count = totalOf(some);
  const names = [...new Set(some.map(({ workload }) => workload))];
  if (kind === "lost") {
    if (some.length > 1) return `${counted(some.length, "node outage")} took down ${counted(count, "pod")}`;
    return `${some[0].who} went down with ${counted(count, "pod")}`;
  }
  if (count === some.length && count <= MOST_NAMED && count === names.length) {
    return `${listed(some.map(({ who }) => who))} ${count === 1 ? "was" : "were"} ${verb}`;
  }
  const victims = names.length <= MOST_NAMED ? listed(names) : counted(names.length, "workload");
  return `${victims} had ${counted(count, noun, plural)}`;
}

/** A sentence reads better without namespaces, as long as no two names then look alike. */
function withShortNames({ disruptions, neverRan }: Incidents): Pick<Incidents, "disruptions" | "neverRan"> {
  const short = (name: string, namespace: string = ""): string => name.slice(qualified(namespace, "").length);
  const names = new Map([
    ...disruptions.map(({ workload, namespace }) => [workload, short(workload, namespace)] as const),
    ...[...disruptions, ...neverRan].map(({ who, namespace }) => [who, short(who, namespace)] as const),
  ]);
  if (new Set(names.values()).size < names.size) return { disruptions, neverRan };
  return {
    disruptions: disruptions.map((incident) => ({
      ...incident,
      who: short(incident.who, incident.namespace),
      workload: short(incident.workload, incident.namespace),
    })),
    neverRan: neverRan.map((incident) => ({ ...incident, who: short(incident.who, incident.namespace) })),
  };
}

/** Sums up the disruptions in a sentence. It starts with a name, whose letter case is kept. */
export function disruptionsSentence(incidents: Incidents): string {
  const { disruptions, neverRan } = withShortNames(incidents);
  const isDrain = (kind: DisruptionKind): number => Number(kind === "drained");
  const kinds = [...new Set(disruptions.map(({ kind }) => kind))].sort((a, b) => isDrain(a) - isDrain(b));
  const clauses = kinds.map((kind) =>
    clauseFor(
      kind,
      disruptions.filter((incident) => incident.kind === kind),
    ),
  );
  if (clauses.length === 0) clauses.push("No pod was evicted, killed or preempted");
  const stranded = [...new Set(neverRan.map(({ who }) => who))];
  if (stranded.length > 0) {
    const names = stranded.length <= MOST_NAMED ? listed(stranded) : counted(stranded.length, "workload");
    const isWhole = stranded.length <= MOST_NAMED && totalOf(neverRan) === stranded.length;
    clauses.push(isWhole ? `${names} never ran` : `some pods of ${names} never ran`);
  }
  const crashing = incidents.otherProblems.filter(({ isCrashLoop }) => isCrashLoop).map(({ who }) => who);
  if (crashing.length > 0)
    clauses.push(
      `${crashing.length <= MOST_NAMED ? listed(crashing) : counted(crashing.length, "workload")} kept crashing`,
    );
  return `${clauses.join("; ")}.`;
}

/** Of those offered traffic, the worst served first. */
export function servicesOf({ workloads }: Summary): WorkloadSummary[] {
  return workloads.filter(({ hasTraffic }) => hasTraffic).sort((a, b) => a.availability - b.availability);
}

/** When the workload lost most, to follow its availability. */
function worstFromOf({ worstFromSeconds }: WorkloadSummary, { calendar }: CaseAccount["plan"]): string {
  return worstFromSeconds === null ? "" : `worst from ${momentsOf(calendar)(Math.round(worstFromSeconds * 1000))}`;
}

export function serviceVerdict({ summary, plan }: CaseAccount): string {
  const services = servicesOf(summary);
  if (services.length === 0) return "";
  if (services[0].availability >= 1) return "All traffic was served.";
  const short = services.filter(({ availability }) => availability < 1);
  const shares = short
    .slice(0, MOST_NAMED)
    .map(
      (each) => `${qualified(each.namespace, each.name)} ${percent(each.availability)} (${worstFromOf(each, plan)})`,
    );
  const rest = short.length > MOST_NAMED ? `, and ${figure(short.length - MOST_NAMED)} more under 100%` : "";
  return sentence(`Traffic served: ${shares.join(", ")}${rest}`);
}

export function wholeSeconds(seconds: number): string {
  return formatDuration(Math.round(seconds) * 1000);
}

/** No event marks this way of losing traffic, so no incident would name it. */
export function starvationVerdict({ workloads }: Summary): string {
  const starved = workloads
    .filter(({ starvedSeconds }) => starvedSeconds > 0)
    .sort((a, b) => b.starvedSeconds - a.starvedSeconds);
  if (starved.length === 0) return "";
  const spells = starved.slice(0, MOST_NAMED).map(({ namespace, name, starvedSeconds, hasTraffic, availability }) => {
    const harm = hasTraffic ? "" : ` (availability ${percent(availability)})`;
    return `${qualified(namespace, name)} for ${starvedSeconds < 1 ? "under 1s" : wholeSeconds(starvedSeconds)}${harm}`;
  });
  const isDropped = starved.every(({ hasTraffic, availability }) => hasTraffic && availability < 1);
  const rest = starved.length > MOST_NAMED ? [`${figure(starved.length - MOST_NAMED)} more`] : [];
  return `${isDropped ? "Traffic was dropped for want of CPU" : "CPU was short"}, at a replica's limit or on a busy node: ${listed([...spells, ...rest])}.`;
}

export interface Headline {
  readonly label: string;
  readonly textOf: (outcome: CaseAccount) => string;
  /** Whose the figure is and when, for one that is a worst case. */
  readonly noteOf?: (outcome: CaseAccount) => string;
}

/** The figures by which runs are set side by side. Those that say nothing about any of these runs are left out. */
export function headlinesFor(outcomes: readonly CaseAccount[]): Headline[] {
  const total = (label: string, key: keyof Summary["totals"], isAlways: boolean = false): Headline[] =>
    isAlways || outcomes.some(({ summary }) => summary.totals[key] > 0)
      ? [{ label, textOf: ({ summary }) => figure(summary.totals[key]) }]
      : [];
  const served = ({ summary }: CaseAccount): string => {
    const [worst] = servicesOf(summary);
    return worst ? percent(worst.availability) : "–";
  };
  const whose = ({ summary, plan }: CaseAccount): string => {
    const [worst] = servicesOf(summary);
    return worst && worst.availability < 1 ? `${worst.name}, ${worstFromOf(worst, plan)}` : "";
  };
  const cost = ({ summary, plan }: CaseAccount): string => money(summary.totals.cost, plan.currency);
  return [
    ...total("Evictions", "evictions", true),
    ...total("OOM kills", "oomKills", true),
    ...total("Restarts", "restarts"),
    ...total("Preemptions", "preemptions"),
    ...total("Pods lost with their node", "lostPods"),
    ...total("Refusals", "rejections"),
    ...(outcomes.some(({ summary }) => servicesOf(summary).length > 0)
      ? [{ label: "Worst availability", textOf: served, noteOf: whose }]
      : []),
    ...(outcomes.some(({ summary }) => summary.totals.cost > 0) ? [{ label: "Cost", textOf: cost }] : []),
  ];
}
