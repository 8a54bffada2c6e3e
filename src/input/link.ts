import { fail, type Span, startOf } from "../diagnostics/diagnostic.js";
import { checkLimit } from "../diagnostics/limits.js";
import { Report } from "../diagnostics/report.js";
import { invariant } from "../engine/invariant.js";
import { reportWordMistakes } from "../scenario/bind/word-mistakes.js";
import type { Trace } from "../scenario/measurements/series.js";
import type { Recommendations } from "../scenario/objects/recommendations.js";
import type { Case, Declaration, Scenario } from "../scenario/scenario.js";
import type { Statement, Word } from "../scenario/syntax.js";
import { sumOf } from "../units/lists.js";
import { type DataContext, type DataStatement, objectsOf, readData, traceCalls } from "./data-files.js";
import { type Files, type SourceFile, textOf } from "./files.js";
import { parseStatements } from "./language/parse.js";
import { type Outline, outlineOf } from "./outline.js";

/** What is left once imports are followed: a statement, or a manifest file that is loaded but not yet parsed. */
type LoadedItem =
  | Exclude<Statement, { readonly type: "scenario" | "import" | "case" }>
  | Recommendations
  | { readonly type: "manifest"; readonly file: SourceFile };

const isScenarioFile = (name: string): boolean => /\.pf$/i.test(name);

/** Enough of a file to hold the first keys of KRR's JSON, in any encoding. */
const SNIFFED_BYTES = 65_536;

async function itemOf(file: SourceFile): Promise<LoadedItem> {
  const mayBeKrr = /^\s*\{.*"scans"\s*:\s*\[/s.test(textOf({ ...file, bytes: file.bytes.subarray(0, SNIFFED_BYTES) }));
  return (mayBeKrr ? (await import("./krr.js")).readRecommendations(file) : undefined) ?? { type: "manifest", file };
}

/** Reads `.pf` files, which share one limit on their size. */
class ScenarioTexts {
  private readonly names = new Set<string>();
  private bytes = 0;

  constructor(private readonly files: Files) {}

  async read(name: string, span?: Span): Promise<string> {
    const file = await this.files.read(name, "scenarioBytes", span);
    if (!this.names.has(name)) this.bytes += file.bytes.length;
    this.names.add(name);
    checkLimit("scenarioBytes", this.bytes, span);
    return textOf(file);
  }
}

/** Follows imports in the order written. Each file loads once. */
class Importer {
  constructor(
    private readonly files: Files,
    private readonly texts: ScenarioTexts,
    private readonly report: Report,
    readonly seen: Set<string>,
  ) {}

  async expand(statements: readonly Statement[], chain: readonly string[]): Promise<LoadedItem[]> {
    const loaded: LoadedItem[][] = [];
    for (const statement of statements) {
      if (statement.type === "import")
        loaded.push(await this.importAll(statement.path.text, statement.path.span, chain));
      else if (statement.type !== "scenario" && statement.type !== "case") loaded.push([statement]);
    }
    return loaded.flat();
  }

  async importAll(pattern: string, span: Span | undefined, chain: readonly string[]): Promise<LoadedItem[]> {
    const absorb = (error: unknown): never[] => this.report.absorb(error) ?? [];
    const names = await this.files.find(pattern, span?.file, span).catch(absorb);
    const loaded: LoadedItem[][] = [];
    for (const name of names) loaded.push(await this.importOne(name, span, chain).catch(absorb));
    return loaded.flat();
  }

  private async importOne(name: string, span: Span | undefined, chain: readonly string[]): Promise<LoadedItem[]> {
    const identity = await this.files.identify(name);
    if (chain.includes(identity))
      fail("cycle", `${name} imports itself, directly or through other files.`, span, "Remove one of the imports.");
    if (this.seen.has(identity)) return [];
    this.seen.add(identity);
    checkLimit("importDepth", chain.length, span);
    if (!isScenarioFile(name)) return [await itemOf(await this.files.read(name, "manifestBytes", span))];
    const text = await this.texts.read(name, span);
    const { statements } = outlineOf(parseStatements(text, name, this.report), name, this.report);
    return this.expand(
      statements.filter(({ type }) => type !== "expect"),
      [...chain, identity],
    );
  }
}

/** Replaces each manifest by its objects. */
async function withManifests(
  loaded: readonly LoadedItem[],
  context: DataContext,
): Promise<(Declaration | DataStatement)[]> {
  const files = loaded.flatMap((each) => (each.type === "manifest" ? [each.file] : []));
  const objects = await objectsOf(files, context);
  let next = 0;
  invariant(objects.length === files.length, "each manifest file gives one list of objects");
  return loaded.map((each) =>
    each.type === "manifest" ? { type: "imported", file: each.file.name, objects: objects[next++] } : each,
  );
}

function sizeOf(declaration: Declaration): number {
  if ("objects" in declaration) return declaration.objects.length;
  return declaration.type === "object" && declaration.kind === "namespace" ? 1 + declaration.body.parts.length : 1;
}

/** Each case is bound with all that they share, so that counts once for each. */
function caseMaker(shared: readonly Declaration[]): (name: Word, declarations: Declaration[]) => Case {
  const sharedSize = sumOf(shared.map(sizeOf));
  let total = 0;
  return ({ text, span }, declarations) => {
    total += sharedSize + sumOf(declarations.map(sizeOf));
    checkLimit("caseObjects", total, span, "Put some cases in another file.");
    return { name: text, declarations };
  };
}

function scenarioOf(
  outline: Outline,
  parts: Pick<Scenario, "declarations" | "cases" | "traces">,
  report: Report,
): Scenario {
  const { title, file, settings, timeZone, calendar } = outline;
  return { title, file, settings, timeZone, calendar, ...parts, warnings: report.diagnostics };
}

function finish(scenario: Scenario, report: Report): Scenario {
  if (report.hasErrors) reportWordMistakes(scenario, report);
  report.throwIfErrors();
  return scenario;
}

/** Reads one `.pf` file, manifests, or both, with all that they import. `namespace` is for manifests that name none. */
export async function link(paths: readonly string[], files: Files, namespace?: string): Promise<Scenario> {
  const report = new Report();
  return finish(await linkDespiteMistakes(paths, files, report, namespace), report);
}

/** Gives as much of the scenario as could be read, and leaves the mistakes in the report. */
export async function linkDespiteMistakes(
  paths: readonly string[],
  files: Files,
  report: Report,
  namespace?: string,
): Promise<Scenario> {
  const [main, another] = paths.filter(isScenarioFile);
  if (another !== undefined)
    fail(
      "usage",
      `Only one scenario can be given, not both ${main} and ${another}.`,
      undefined,
      `To use both, write in the first: import "${another}"`,
    );
  const texts = new ScenarioTexts(files);
  const text = main === undefined ? "" : await texts.read(main);
  const outline = outlineOf(parseStatements(text, main, report), main ?? paths[0], report);
  const chain = [main === undefined ? "" : await files.identify(main)];
  const importer = new Importer(files, texts, report, new Set(chain));
  const own: LoadedItem[][] = [];
  for (const path of paths)
    own.push(
      await (path === main ? importer.expand(outline.statements, chain) : importer.importAll(path, undefined, chain)),
    );
  const traces = new Map<string, Trace>();
  const context = { ...outline, files, report, namespace };
  const complete = async (loaded: readonly LoadedItem[]): Promise<Declaration[]> =>
    readData(await withManifests(loaded, context), traces, context);
  const declarations = await complete(own.flat());
  const cases: Case[] = [];
  const caseOf = caseMaker(declarations);
  for (const { name, statements } of outline.cases) {
    const loaded = await new Importer(files, texts, report, new Set(importer.seen)).expand(statements, chain);
    cases.push(caseOf(name, await complete(loaded)));
  }
  return scenarioOf(outline, { declarations, cases, traces }, report);
}

/** Reads a scenario that is given as text. It has no folder, so whatever would read a file is an error. */
export function linkText(text: string, file: string = "scenario.pf"): Scenario {
  const report = new Report();
  checkLimit("scenarioBytes", text.length, startOf(file));
  const outline = outlineOf(parseStatements(text, file, report), file, report);
  const refuse = (span: Span): never[] => {
    report.error(
      "cannot-read",
      "A scenario given as text cannot read files.",
      span,
      "Save it, and use loadScenario(path).",
    );
    return [];
  };
  const declare = (statements: readonly Statement[]): Declaration[] =>
    statements.flatMap((statement) => {
      for (const call of traceCalls(statement)) refuse(call.span);
      if ("path" in statement || (statement.type === "action" && "path" in statement.action))
        return refuse(statement.span);
      return statement.type === "scenario" || statement.type === "case" ? [] : [statement];
    });
  const declarations = declare(outline.statements);
  const caseOf = caseMaker(declarations);
  const cases = outline.cases.map(({ name, statements }) => caseOf(name, declare(statements)));
  const parts = { declarations, cases, traces: new Map() };
  return finish(scenarioOf(outline, parts, report), report);
}
