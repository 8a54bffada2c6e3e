import { InputError } from "../diagnostics/diagnostic.js";
import { checkLimit } from "../diagnostics/limits.js";
import { hostFiles } from "../host/files.js";
import { findOrphanedRecordings, Recordings } from "../host/recordings.js";
import type { Files } from "../input/files.js";
import { link } from "../input/link.js";
import { flag, invocationWords, runCommand, shellLine } from "../output/terminal/shell.js";
import type { EvictionOrderChoice } from "../rules/eviction/ranking.js";
import { bind } from "../scenario/bind/bind.js";
import type { Plan } from "../scenario/plan.js";
import type { Scenario } from "../scenario/scenario.js";
import { measurePassRate, type PassRate } from "../studies/regression/pass-rate.js";
import type { Recording } from "../studies/regression/recording.js";
import {
  compareRecording,
  NO_JUDGEMENT,
  type RecordingResult,
  statusOf,
  type TestResult,
  testCase,
} from "../studies/regression/test-case.js";
import { type Rational, rational } from "../units/rational.js";
import { type DenyOptions, deniedCodes } from "./deny.js";
import { bindingsOf } from "./load.js";
import type { SimulationOptions } from "./options.js";
import { unusedRecordingResult } from "./unused-recording.js";

export interface TestOptions extends SimulationOptions, DenyOptions {
  readonly seeds?: number;
  readonly pass?: Rational;
  readonly jobs?: number;
  readonly update?: boolean;
  readonly junit?: string;
  readonly json?: boolean;
}

type Subject = Pick<TestResult, "file" | "caseName">;

const NOTHING_TO_CHECK = "no expectation or recording";

function skipped(subject: Subject, skipReason: string): TestResult {
  return { ...subject, status: "skipped", skipReason, ...NO_JUDGEMENT, diagnostics: [] };
}

function broken(subject: Subject, error: unknown): TestResult {
  if (!(error instanceof InputError)) throw error;
  return { ...subject, status: "broken", ...NO_JUDGEMENT, diagnostics: error.diagnostics };
}

function hasExpectations({ declarations, cases }: Scenario): boolean {
  return [declarations, ...cases.map((each) => each.declarations)].flat().some(({ type }) => type === "expect");
}

/** Runs scenario files as tests. A mistake in one case or file is its result, and never stops the others. */
export class TestRunner {
  /** The names of every case seen, for a suggestion when `--case` matches none. */
  readonly caseNames = new Set<string>();
  /** The identities of the files that some scenario imports. */
  private readonly imported = new Set<string>();

  constructor(
    private readonly options: TestOptions,
    private readonly evictionOrder: EvictionOrderChoice | undefined,
  ) {}

  /** All are read before any runs, which shows the files that are only parts of others. */
  async *test(files: ReadonlyMap<string, string>, searched: readonly string[]): AsyncGenerator<TestResult> {
    const linked = new Map<string, Scenario | TestResult>();
    for (const [identity, file] of files)
      linked.set(
        identity,
        await link([file], this.filesFor(identity)).catch((error: unknown) => broken({ file }, error)),
      );
    for (const [identity, scenario] of linked) {
      if ("status" in scenario) yield scenario;
      else yield* this.testFile(files.get(identity) ?? scenario.file, scenario, this.imported.has(identity));
    }
    for (const [path, orphan] of this.options.case === undefined ? await findOrphanedRecordings(searched) : [])
      yield unusedRecordingResult(path, orphan, this.options);
  }

  private filesFor(importer: string): Files {
    const read: Files["read"] = async (name, limit, span) => {
      const identity = await hostFiles.identify(name);
      if (identity !== importer) this.imported.add(identity);
      return hostFiles.read(name, limit, span);
    };
    return { ...hostFiles, read };
  }

  private async *testFile(file: string, scenario: Scenario, isImported: boolean): AsyncGenerator<TestResult> {
    const named = scenario.cases.map(({ name }) => name);
    for (const name of named) this.caseNames.add(name);
    const recordings = await Recordings.beside(file, named, this.options.evictionOrder);
    const cases = named.length > 0 ? named : [undefined];
    for (const caseName of cases.filter((name) => (this.options.case ?? name) === name)) {
      const subject = { file, caseName };
      if (isImported && !hasExpectations(scenario) && !recordings.has(caseName)) {
        yield skipped(subject, `imported by another file, with ${NOTHING_TO_CHECK}`);
        continue;
      }
      const startMs = performance.now();
      const result = await this.testCase(subject, scenario, recordings).catch((error: unknown) =>
        broken(subject, error),
      );
      yield { ...result, elapsedMs: performance.now() - startMs };
    }
    for (const unused of await recordings.unused(this.options.case))
      yield unusedRecordingResult(file, unused, this.options);
  }

  private async testCase(subject: Subject, scenario: Scenario, recordings: Recordings): Promise<TestResult> {
    const { set, duration: durationMs, evictionOrder, seed, update } = this.options;
    const { file, caseName } = subject;
    const plan = bind(scenario, { ...bindingsOf(this.options), case: caseName });
    const isRecordable = update && plan.pools.length > 0;
    if (plan.expectations.length === 0 && !recordings.has(caseName) && !isRecordable)
      return skipped(subject, NOTHING_TO_CHECK);
    const passRate = await this.passRateOf(file, scenario, plan);
    const first = testCase(plan, this.evictionOrder, passRate === undefined);
    const { deaths, warnings } = first;
    const shownSeed = passRate?.shownSeed ?? plan.seed;
    const shown =
      shownSeed === plan.seed
        ? first
        : testCase(
            bind(scenario, { ...bindingsOf(this.options), case: caseName, seed: shownSeed }),
            this.evictionOrder,
            false,
          );
    const judgement = { ...shown.judgement, cautions: passRate?.cautions ?? shown.judgement.cautions };
    const flags = shellLine([...invocationWords({ files: [], set, durationMs }), ...flag("--seed", seed)]);
    const recording = await this.settle(recordings, { case: caseName ?? null, flags, deaths });
    const command = runCommand({ files: [file], set, durationMs, evictionOrder }, caseName, shownSeed);
    const denied = deniedCodes(judgement.cautions, this.options);
    const result = { ...subject, ...judgement, recording, passRate, denied, diagnostics: warnings, command };
    return { ...result, status: statusOf(result) };
  }

  private async passRateOf(file: string, scenario: Scenario, plan: Plan): Promise<PassRate | undefined> {
    const { seeds, pass } = this.options;
    if ((seeds ?? pass) === undefined || plan.expectations.length === 0) return undefined;
    const { studyOf, withStudyWorkers } = await import("./study.js");
    const study = studyOf(scenario, [file], [], { ...this.options, case: plan.caseName });
    checkLimit("shardRuns", study.grid.runs, undefined, "Use fewer --seeds.");
    return withStudyWorkers(study, study.grid.runs, this.options, undefined, (runMany) =>
      measurePassRate(study.grid, pass ?? rational(1n), runMany),
    );
  }

  private async settle(recordings: Recordings, now: Recording): Promise<RecordingResult | undefined> {
    const caseName = now.case ?? undefined;
    const file = recordings.pathOf(caseName);
    if (!this.options.update)
      return recordings.has(caseName) ? compareRecording(file, await recordings.read(caseName), now) : undefined;
    await recordings.write(now);
    return { file, state: "written", deaths: now.deaths.length };
  }
}
