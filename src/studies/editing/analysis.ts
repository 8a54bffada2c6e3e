import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import type { Files } from "../../input/files.js";
import { linkDespiteMistakes } from "../../input/link.js";
import { bind, caseNames } from "../../scenario/bind/bind.js";
import { reportable } from "../../scenario/bind/word-mistakes.js";
import type { Plan } from "../../scenario/plan.js";
import type { Scenario } from "../../scenario/scenario.js";
import { checkRunnable } from "../../simulation/run.js";
import { type Checkup, checkPlan } from "../check/check.js";
import { type Declared, declaredIn } from "./declared.js";
import { mistakesInPatches, onlyPatches } from "./patch-file.js";
import { holds, ScenarioText } from "./scenario-text.js";

export interface CaseAnalysis {
  readonly plan?: Plan;
  readonly checkup?: Checkup;
  readonly diagnostics: readonly Diagnostic[];
}

const errorsIn = (diagnostics: readonly Diagnostic[]): Diagnostic[] =>
  diagnostics.filter(({ severity }) => severity === "error");

/** One version of a scenario's text, linked. It never simulates, and binds a case only when that is asked for. */
export class Analysis {
  readonly declared: readonly Declared[];
  readonly caseNames: readonly (string | undefined)[];
  private readonly cases = new Map<string | undefined, CaseAnalysis>();

  private constructor(
    readonly source: ScenarioText,
    readonly scenario: Scenario | undefined,
    readonly linkDiagnostics: readonly Diagnostic[],
  ) {
    this.declared = scenario ? declaredIn(scenario) : [];
    this.caseNames = scenario ? caseNames(scenario) : [];
  }

  /** `files` must give `text` for `file`. */
  static async of(text: string, file: string, files: Files): Promise<Analysis> {
    const report = new Report();
    const scenario = await linkDespiteMistakes([file], files, report).catch((error: unknown) => report.absorb(error));
    return new Analysis(new ScenarioText(scenario ? text : "", file), scenario, report.diagnostics);
  }

  /** The case whose statements are round the offset, or else the first. */
  caseAt(offset: number): string | undefined {
    const { source } = this;
    let { block } = source.at(offset);
    while (block && block.tokens[0]?.image !== "case") block = block.parent;
    const isInBlock = (each: Scenario["declarations"][number]): boolean =>
      block !== undefined &&
      "span" in each &&
      each.span.file === source.file &&
      holds(block, source.rangeOf(each.span).start);
    return (
      (block && this.scenario?.cases.find(({ declarations }) => declarations.some(isInBlock))?.name) ??
      this.caseNames[0]
    );
  }

  ofCase(name: string | undefined): CaseAnalysis {
    const known = this.cases.get(name) ?? this.analyseCase(name);
    this.cases.set(name, known);
    return known;
  }

  /** What `podfall check` would say of these cases, each thing once. */
  diagnostics(names: readonly (string | undefined)[] = this.caseNames): Diagnostic[] {
    return new Report([...this.linkDiagnostics, ...names.flatMap((name) => this.ofCase(name).diagnostics)]).diagnostics;
  }

  private analyseCase(name: string | undefined): CaseAnalysis {
    const { scenario } = this;
    if (scenario === undefined) return { diagnostics: [] };
    if (onlyPatches(scenario)) return { diagnostics: mistakesInPatches(scenario) };
    const report = new Report();
    const plan = report.attempt(() => bind({ ...scenario, warnings: [] }, { case: name }));
    const checkup = plan && report.attempt(() => checkPlan(plan));
    const earlier = errorsIn(this.linkDiagnostics);
    if (earlier.length > 0) return { plan, checkup, diagnostics: reportable(errorsIn(report.diagnostics), earlier) };
    // A file that others import need have no nodes.
    if (plan?.pools.length) report.attempt(() => checkRunnable(plan));
    return { plan, checkup, diagnostics: [...report.diagnostics, ...(checkup?.diagnostics ?? [])] };
  }
}
