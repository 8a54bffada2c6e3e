import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { Report } from "../../diagnostics/report.js";
import { suggest } from "../../diagnostics/suggest.js";
import { invariant } from "../../engine/invariant.js";
import { bindAcceptances } from "../expectations/acceptance.js";
import { ExpectationBinder } from "../expectations/binder.js";
import { definitionsOf } from "../expressions/definitions.js";
import { Evaluator } from "../expressions/evaluator.js";
import { hasLimitedVolume } from "../objects/pod.js";
import type { Bindings, BoundParam, Plan } from "../plan.js";
import { KUBELET } from "../properties/kubelet.js";
import { type BindContext, within } from "../properties/property-value.js";
import {
  DEFAULT_SETTINGS,
  MACHINES,
  METRICS_SERVER,
  type RunSettings,
  SCENARIO,
  SCHEDULER,
} from "../properties/settings.js";
import { applyBlock, hasProperty, type PropertyTable } from "../properties/table.js";
import type { Declaration, Scenario } from "../scenario.js";
import type { SettingsWord } from "../syntax.js";
import { ActionBinder } from "./actions.js";
import { addAppliedAhead } from "./apply.js";
import { assumptionsOf, kedaAssumptions, rolloutAssumptions } from "./assumptions.js";
import { Catalogue } from "./catalogue.js";
import { clusterAutoscalerOf } from "./cluster-autoscaler.js";
import { Machines, spotAssumptions } from "./machines.js";
import { backlogAssumptions, bindMetrics } from "./metrics.js";
import { nodePoolAssumptions } from "./node-pools.js";
import { PlanBuilder } from "./plan-builder.js";
import { applyRecommendations } from "./recommendations.js";

/** The cases to run: the one wanted, or all. A scenario without cases runs once, as `undefined`. */
export function caseNames(scenario: Scenario, wanted?: string): (string | undefined)[] {
  const names = scenario.cases.map(({ name }) => name);
  if (wanted === undefined) return names.length > 0 ? names : [undefined];
  if (names.includes(wanted)) return [wanted];
  return fail(
    "unknown-name",
    `${scenario.file} has no case "${wanted}".`,
    undefined,
    suggest(wanted, names) ?? "It has no cases at all.",
  );
}

/** Reads the `scenario` block. The seed is read first, since the other settings may be random. */
function settingsOf({ settings: block }: Scenario, bindings: Bindings, context: BindContext): RunSettings {
  const { evaluator, report } = context;
  const seedOnly = { properties: block.properties.filter(({ word }) => word.text === "seed"), parts: [] };
  const seed = bindings.seed ?? applyBlock(SCENARIO, DEFAULT_SETTINGS, seedOnly, context).seed;
  if (!Number.isSafeInteger(seed) || seed < 0)
    fail("bad-value", `The seed must be a whole number, 0 or more, not ${seed}.`);
  evaluator.seed = seed;
  const written = report.suppressingConsequences(["never-reached", "trace-too-short"], undefined, () =>
    applyBlock(SCENARIO, DEFAULT_SETTINGS, block, within(context, "scenario")),
  );
  const settings = { ...written, seed, durationMs: bindings.durationMs ?? written.durationMs };
  const span = block.properties.find(({ word }) => word.text === "duration")?.word.span;
  if (!(settings.durationMs > 0)) report.error("bad-value", "A run must last longer than 0s.");
  checkLimit("durationMs", settings.durationMs, span);
  checkLimit(
    "ticks",
    (settings.durationMs + settings.warmupMs) / settings.tickMs,
    span,
    "Lengthen the tick, or shorten the run.",
  );
  evaluator.durationMs = settings.durationMs;
  return settings;
}

/** The last table wins, so a case's replaces the file's. */
function machinesOf(declarations: readonly Declaration[], currency: string, context: BindContext): Machines {
  const statements = declarations.filter((each) => each.type === "machines");
  for (const { body } of statements) applyBlock(MACHINES, {}, body, context);
  return new Machines(statements.at(-1)?.table, currency, context.report);
}

/**
 * Declares all objects before it applies patches, so that a patch may stand above its target. A name that is declared
 * again after an `omit` forces the waiting steps to run first.
 */
function catalogueOf(
  declarations: readonly Declaration[],
  countOutsideCase: number,
  machines: Machines,
  context: BindContext,
): Catalogue {
  const catalogue = new Catalogue(context, machines);
  const { report } = context;
  // These steps refer to other objects, so they wait until those are declared.
  const pools: (() => void)[] = [];
  const autoscalers: (() => void)[] = [];
  const patches: (() => void)[] = [];
  const applyPending = (): void => {
    for (const step of [pools, autoscalers, patches].flatMap((steps) => steps.splice(0))) report.attempt(step);
  };
  const omitted = new Set<string>();
  for (const [index, each] of declarations.entries()) {
    if (each.type === "imported") {
      for (const object of each.objects) {
        if (object.type === "autoscaler") autoscalers.push(() => catalogue.attachAutoscaler(object.spec));
        else report.attempt(() => catalogue.addImported(object));
      }
    } else if (each.type === "object") {
      if (omitted.delete(each.name.text)) applyPending();
      const declare = (): void => catalogue.declare(each.kind, each.name, each.body);
      if (each.kind === "node" && hasProperty(each.body, "from")) pools.push(declare);
      else report.attempt(declare);
    } else if (each.type === "kubelet") {
      const layer = index < countOutsideCase ? "file" : "inCase";
      catalogue.kubelet[layer] = applyBlock(KUBELET, catalogue.kubelet[layer], each.body, within(context, "kubelet"));
    } else if (each.type === "patch") {
      patches.push(() => catalogue.refuseOverlap(each.targets));
      for (const target of each.targets) patches.push(() => catalogue.patch(target, each.body));
    } else if (each.type === "recommendations")
      patches.push(() => catalogue.notes.push(applyRecommendations(each, catalogue.workloads, report)));
    else if (each.type === "omit") {
      omitted.add(each.target.name.text);
      patches.push(() => catalogue.omit(each.target));
    }
  }
  pools.push(() => addAppliedAhead(declarations, catalogue, context));
  applyPending();
  return catalogue;
}

function paramsOf({ evaluator, report }: BindContext): Map<string, BoundParam> {
  const params = new Map<string, BoundParam>();
  for (const [name, definition] of evaluator.definitions) {
    const param = report.attempt(() => evaluator.evaluateToParam(definition));
    if (param !== undefined) params.set(name, param);
  }
  return params;
}

function planOf(scenario: Scenario, bindings: Bindings, report: Report): Plan {
  const caseName = bindings.case === undefined ? undefined : caseNames(scenario, bindings.case)[0];
  const declarations = [
    ...scenario.declarations,
    ...(scenario.cases.find(({ name }) => name === caseName)?.declarations ?? []),
  ];
  const evaluator = new Evaluator(scenario, definitionsOf(scenario, declarations, bindings, report));
  const context = { evaluator, report, owner: "" };
  const settings = settingsOf(scenario, bindings, context);
  const applyAll = <Settings>(
    word: SettingsWord,
    table: PropertyTable<Settings>,
    defaults: NoInfer<Settings>,
  ): Settings =>
    declarations
      .flatMap((each) => (each.type === word ? [each.body] : []))
      .reduce<Settings>((earlier, body) => applyBlock(table, earlier, body, context), defaults);
  const { scoring } = applyAll("scheduler", SCHEDULER, { scoring: "LeastAllocated" });
  const { metricsResolutionMs } = applyAll("metricsServer", METRICS_SERVER, { metricsResolutionMs: 15_000 });
  const machines = machinesOf(declarations, settings.currency, context);
  const builder = new PlanBuilder(
    catalogueOf(declarations, scenario.declarations.length, machines, context),
    declarations,
    context,
  );
  const measurementNotes = builder.applyMeasurements();
  const objects = builder.objectsAtStart();
  const assumed = report.attempt(() => assumptionsOf(objects.workloads, report));
  const actions = new ActionBinder(builder, context).bindAll(declarations);
  const expectations = new ExpectationBinder(builder, context).bindAll(
    declarations.filter((each) => each.type === "expect"),
  );
  const patched = actions.flatMap((action) => (action.type === "patch" ? [action.spec] : []));
  const metrics = bindMetrics(declarations, [...objects.workloads, ...patched], builder.catalogue, context);
  const params = paramsOf(context);
  return {
    title: scenario.title,
    caseName,
    calendar: scenario.calendar,
    timeZone: scenario.timeZone,
    ...settings,
    currency: machines.currencyOf(objects.pools),
    ...objects,
    scoring,
    metricsResolutionMs,
    clusterAutoscaler: clusterAutoscalerOf(declarations, objects.pools, context),
    karpenter: builder.karpenter,
    ...metrics,
    params,
    isRandom:
      evaluator.drawCount > 0 ||
      objects.workloads.some(({ template }) => hasLimitedVolume(template)) ||
      builder.catalogue.pools.items.some(({ interruptions }) => interruptions),
    actions,
    expectations,
    acceptances: bindAcceptances(
      declarations.filter((each) => each.type === "accept"),
      report,
    ),
    unmodelled: [...builder.catalogue.unmodelled, ...machines.unmodelled()],
    assumptions: [
      ...builder.catalogue.notes,
      ...measurementNotes,
      ...machines.assumptions(),
      ...spotAssumptions(objects.pools, actions),
      ...nodePoolAssumptions(objects.pools, builder.catalogue),
      ...kedaAssumptions(objects.workloads, actions),
      ...backlogAssumptions(metrics.metrics),
      ...rolloutAssumptions(actions),
      ...(assumed?.assumptions ?? []),
    ],
    assumedUsage: assumed?.assumedUsage ?? [],
    warnings: report.diagnostics,
  };
}

/** Draws the params, applies the patches and checks the result. It throws one `InputError` with every mistake found. */
export function bind(scenario: Scenario, bindings: Bindings = {}): Plan {
  const report = new Report(scenario.warnings);
  const declarations = [...scenario.declarations, ...(bindings.edits?.declarations ?? [])];
  const plan = report.attempt(() => planOf({ ...scenario, declarations }, bindings, report));
  report.throwIfErrors();
  invariant(plan, "binding gives a plan or reports an error");
  return plan;
}
