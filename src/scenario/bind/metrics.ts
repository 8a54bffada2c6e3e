// `metric "name" = …`: what an autoscaler's Pods, Object or External metric, or a KEDA trigger, reads.
import { fail } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/suggest.js";
import { qualified } from "../../units/wording.js";
import type { Operator } from "../curves/curve.js";
import { isFunction } from "../expressions/functions.js";
import { tieNamesOf } from "../objects/autoscaler.js";
import { type MetricValue, WORKLOAD_FIGURES } from "../objects/metric.js";
import { type WorkloadSpec, workloadKey } from "../objects/workload.js";
import type { Plan, UntiedMetric } from "../plan.js";
import { type BindContext, PropertyValue, within } from "../properties/property-value.js";
import type { Declaration } from "../scenario.js";
import { type Call, type Expression, operandsOf } from "../syntax.js";
import { keysWithTraffic } from "./call-graph.js";
import type { Catalogue } from "./catalogue.js";

const OPERATORS: readonly string[] = ["+", "-", "*", "/"];

function readsWorkload(expression: Expression): boolean {
  return (expression.type === "call" && !isFunction(expression.name)) || operandsOf(expression).some(readsWorkload);
}

class MetricBinder {
  private curveCount = 0;

  constructor(
    private readonly catalogue: Catalogue,
    private readonly withTraffic: ReadonlySet<string>,
    private readonly context: BindContext,
  ) {}

  valueOf(expression: Expression): MetricValue {
    if (!readsWorkload(expression)) {
      const context = within(this.context, `${this.curveCount++}`);
      return { type: "curve", curve: new PropertyValue("A metric", expression, context).curve() };
    }
    const combined = (operator: Operator): MetricValue =>
      operandsOf(expression)
        .map((operand) => this.valueOf(operand))
        .reduce((left, right) => ({ type: "combine", operator, left, right }));
    if (expression.type === "binary" && OPERATORS.includes(expression.operator))
      return combined(expression.operator as Operator);
    if (expression.type === "call" && (expression.name === "min" || expression.name === "max"))
      return combined(expression.name);
    if (expression.type === "call" && !isFunction(expression.name)) return this.figureOf(expression);
    return fail("misplaced", "A workload's figures can be combined only with + - * /, min and max.", expression.span);
  }

  private figureOf({ name, args, span }: Call): MetricValue {
    const figure = WORKLOAD_FIGURES.find((each) => each === name);
    if (figure === undefined)
      fail("unknown-word", `A metric has no function "${name}".`, span, suggest(name, WORKLOAD_FIGURES));
    const [{ value } = { value: undefined }] = args;
    if (args.length !== 1 || (value?.type !== "name" && value?.type !== "string"))
      fail("bad-argument", `${name} takes one workload.`, span, `Write: ${name}(api)`);
    const specs = this.catalogue.findWorkloads({ name: value }).map((slot) => slot.value);
    const workloads = specs.map(workloadKey);
    if (figure === "backlog" && !specs.some(({ serving }) => serving))
      fail(
        "missing",
        `"${value.text}" keeps no backlog.`,
        value.span,
        `Give it a queue: patch ${value.text} { serving { queue 1000 } }`,
      );
    if ((figure === "traffic" || figure === "backlog") && !workloads.some((key) => this.withTraffic.has(key)))
      fail(
        "missing",
        `"${value.text}" gets no traffic.`,
        value.span,
        `Give it some: patch ${value.text} { traffic 100 }`,
      );
    return { type: "figure", figure, workloads };
  }
}

function untiedOf(specs: readonly WorkloadSpec[], tied: ReadonlyMap<string, MetricValue>): UntiedMetric[] {
  const untied = specs.flatMap((spec) =>
    (spec.autoscaler?.customMetrics ?? [])
      .filter((metric) => !metric.cron && !tieNamesOf(metric, spec).some((name) => tied.has(name)))
      .map(({ names: [metric], span }) => ({ namespace: spec.namespace, name: spec.name, metric, span })),
  );
  return [...new Map(untied.map((each) => [`${each.namespace}/${each.name} ${each.metric}`, each])).values()];
}

function readsBacklog(value: MetricValue): boolean {
  if (value.type === "combine") return readsBacklog(value.left) || readsBacklog(value.right);
  return value.type === "figure" && value.figure === "backlog";
}

export function backlogAssumptions(metrics: Plan["metrics"]): string[] {
  if (![...metrics.values()].some(readsBacklog)) return [];
  return ["Requests that find no ready replica count in backlog() until one is ready, but are lost, not worked off."];
}

export function lineToTie({ metric, name }: UntiedMetric): string {
  return `Tie it to a curve, to traffic(${name}) or to backlog(${name}). Add: metric ${JSON.stringify(metric)} = …`;
}

/** `specs` has every version of every workload. A later statement replaces an earlier, so a case's wins. */
export function bindMetrics(
  declarations: readonly Declaration[],
  specs: readonly WorkloadSpec[],
  catalogue: Catalogue,
  context: BindContext,
): Pick<Plan, "metrics" | "untiedMetrics"> {
  const { report } = context;
  const statements = declarations.flatMap((each) => (each.type === "metric" ? [each] : []));
  const metrics = new Map<string, MetricValue>();
  const custom = specs.flatMap((spec) => (spec.autoscaler?.customMetrics ?? []).map((metric) => ({ metric, spec })));
  const known = new Set(custom.flatMap(({ metric, spec }) => tieNamesOf(metric, spec)));
  const busiest = specs.toSorted((a, b) => Number(a.traffic !== undefined) - Number(b.traffic !== undefined));
  const withTraffic =
    statements.length > 0 ? (report.attempt(() => keysWithTraffic(busiest)) ?? new Set<string>()) : new Set<string>();
  for (const { name, value } of statements) {
    const binder = new MetricBinder(catalogue, withTraffic, within(context, `metric ${name.text}`));
    metrics.set(
      name.text,
      report.attempt(() => binder.valueOf(value)) ?? { type: "figure", figure: "ready", workloads: [] },
    );
    const suggestion = suggest(name.text, new Set(custom.map(({ metric }) => metric.names[0])));
    if (!known.has(name.text))
      report.warn("unknown-name", `No autoscaler reads a metric "${name.text}".`, name.span, suggestion);
  }
  const untiedMetrics = untiedOf(specs, metrics);
  for (const untied of untiedMetrics) {
    const message = `Nothing gives the metric "${untied.metric}" of ${qualified(untied.namespace, untied.name)}, so its autoscaler never scales down.`;
    report.warn("untied-metric", message, untied.span, lineToTie(untied));
  }
  return { metrics, untiedMetrics };
}
