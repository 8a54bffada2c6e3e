// All that the playground's page asks of a worker.
import { type Diagnostic, InputError, type Span } from "../diagnostics/diagnostic.js";
import { Report } from "../diagnostics/report.js";
import { replacementsIn } from "../diagnostics/suggest.js";
import { GivenFiles, sourceFileOf } from "../host/given-files.js";
import type { ReportResult } from "../host/library.js";
import { reportOf } from "../host/report.js";
import type { SourceFile } from "../input/files.js";
import { formatScenario } from "../input/language/format.js";
import { link } from "../input/link.js";
import { ReadCache } from "../input/read-cache.js";
import { Analysis } from "../studies/editing/analysis.js";
import { completionsAt } from "../studies/editing/completion.js";
import { type Hover, hoverAt } from "../studies/editing/hover.js";
import { placeIn } from "../studies/editing/places.js";
import { type OffsetRange, ScenarioText } from "../studies/editing/scenario-text.js";
import { starterScenario } from "../studies/init/init.js";

/** The scenario in the editor. Its name decides where its imports are looked for. */
export interface EditedScenario {
  readonly name: string;
  readonly text: string;
}

export interface PlacedDiagnostic extends Diagnostic {
  /** In the editor. A mistake in another file is placed on the import that led there. */
  readonly range?: OffsetRange;
  readonly fixes: readonly string[];
}

export interface CheckedScenario {
  readonly diagnostics: readonly PlacedDiagnostic[];
  readonly caseNames: readonly string[];
  readonly filesRead: readonly string[];
}

export interface RunAnswer {
  readonly diagnostics: readonly PlacedDiagnostic[];
  /** Absent if the input was refused. */
  readonly report?: Pick<ReportResult, "pages" | "summaries">;
}

function placed(diagnostic: Diagnostic, source: ScenarioText, files: GivenFiles): PlacedDiagnostic {
  const { span, suggestion } = diagnostic;
  const place: Span | undefined = placeIn(source.file, span, files.readAt);
  const range = place && source.rangeOf(place);
  const isFixable = range !== undefined && place === span && suggestion !== undefined;
  const fixes = isFixable ? replacementsIn(suggestion, source.text.slice(range.start, range.end)) : [];
  return { ...diagnostic, range, fixes };
}

function diagnosticsOf(error: unknown): readonly Diagnostic[] {
  if (error instanceof InputError) return error.diagnostics;
  throw error;
}

export class Workspace {
  private readonly cache = new ReadCache();
  private dropped: readonly SourceFile[] = [];
  private examples: readonly SourceFile[] = [];
  private latest: (EditedScenario & { readonly files: GivenFiles; readonly analysis: Promise<Analysis> }) | undefined;

  /** A scenario can import the examples too, as some of them do. */
  setFiles(dropped: readonly SourceFile[], examples: readonly EditedScenario[]): void {
    this.dropped = dropped;
    this.examples = examples.map(({ name, text }) => sourceFileOf(name, text));
    this.latest = undefined;
  }

  async check(scenario: EditedScenario): Promise<CheckedScenario> {
    const { files, analysis: pending } = this.analyse(scenario);
    const analysis = await pending;
    return {
      diagnostics: analysis.diagnostics().map((each) => placed(each, analysis.source, files)),
      caseNames: analysis.caseNames.filter((name) => name !== undefined),
      filesRead: [...files.readAt.keys()],
    };
  }

  async complete(scenario: EditedScenario, offset: number): Promise<ReturnType<typeof completionsAt>> {
    return completionsAt(await this.analyse(scenario).analysis, offset);
  }

  async hover(scenario: EditedScenario, offset: number): Promise<Hover | undefined> {
    return hoverAt(await this.analyse(scenario).analysis, offset);
  }

  /** Gives nothing for a text with a syntax error. */
  format({ name, text }: EditedScenario): string | undefined {
    return new Report().attempt(() => formatScenario(text, name));
  }

  /** What `podfall init` prints for these manifests, or nothing if they have a mistake. */
  async starter(paths: readonly string[]): Promise<string | undefined> {
    const report = new Report();
    const manifests = await link(paths, new GivenFiles(this.dropped)).catch((error: unknown) => report.absorb(error));
    return manifests && report.attempt(() => starterScenario(manifests, paths));
  }

  async run(
    scenario: EditedScenario,
    caseName: string | undefined,
    onProgress: (share: number) => void,
  ): Promise<RunAnswer> {
    const files = this.filesWith(scenario);
    const source = new ScenarioText(scenario.text, scenario.name);
    const place = (all: readonly Diagnostic[]): PlacedDiagnostic[] => all.map((each) => placed(each, source, files));
    return reportOf([scenario.name], files, { case: caseName, onProgress }).then(
      ({ warnings, ...report }) => ({ report, diagnostics: place(warnings) }),
      (error: unknown) => ({ diagnostics: place(diagnosticsOf(error)) }),
    );
  }

  private filesWith({ name, text }: EditedScenario): GivenFiles {
    this.cache.beginLink();
    return new GivenFiles([...this.dropped, sourceFileOf(name, text)], this.examples, this.cache);
  }

  private analyse({ name, text }: EditedScenario): { files: GivenFiles; analysis: Promise<Analysis> } {
    if (this.latest?.name !== name || this.latest.text !== text) {
      const files = this.filesWith({ name, text });
      this.latest = { name, text, files, analysis: Analysis.of(text, name, files) };
    }
    return this.latest;
  }
}
