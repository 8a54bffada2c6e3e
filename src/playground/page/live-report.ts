import { proxy } from "comlink";
import { casesAccount, type Tone, verdictAccount } from "../../output/account/verdict.js";
import type { Summary } from "../../simulation/summary.js";
import { counted } from "../../units/wording.js";
import type { CheckedScenario, EditedScenario, PlacedDiagnostic } from "../workspace.js";
import { part } from "./layout.js";
import type { ReportFrame } from "./report-frame.js";
import type { StoppableWorker } from "./stoppable-worker.js";

/** Only in `done` is the report that of the text. In any other state it is dimmed. */
type ReportState = "empty" | "running" | "stopped" | "refused" | "done";

export interface ReportListener {
  onChecked(checked: CheckedScenario): void;
  onDiagnostics(diagnostics: readonly PlacedDiagnostic[]): void;
}

const FINISH_RUN_MS = 400;
/** Checking a large dump may be slow, and a new worker would have to parse it again. */
const FINISH_CHECK_MS = 10_000;

const errorsIn = (all: readonly PlacedDiagnostic[]): number =>
  all.filter(({ severity }) => severity === "error").length;

function withoutRepeats(all: readonly PlacedDiagnostic[]): PlacedDiagnostic[] {
  return [...new Map(all.map((each) => [JSON.stringify([each.message, each.range]), each])).values()];
}

/** Checks the text, runs it, and shows the report, dropping the work on any text that has been edited since. */
export class LiveReport {
  private readonly cases = part<HTMLSelectElement>("cases");
  private version = 0;

  constructor(
    private readonly checker: StoppableWorker,
    private readonly runner: StoppableWorker,
    private readonly frame: ReportFrame,
    private readonly listener: ReportListener,
  ) {}

  /** The text has changed, and `refresh` will follow. */
  outdate(): void {
    this.version++;
    this.setState("running", "Running…");
    part("progress").removeAttribute("value");
  }

  stop(): void {
    this.version++;
    this.checker.stop();
    this.runner.stop();
    this.setState("stopped", "Stopped. Edit the scenario, or press Run.");
  }

  async refresh(scenario: EditedScenario): Promise<void> {
    this.outdate();
    const { version } = this;
    const isLatest = (): boolean => version === this.version;
    try {
      await this.checkAndRun(scenario, isLatest);
    } catch (error) {
      if (isLatest()) this.setState("refused", `This is a bug in podfall, not in your input: ${error}`, "bad");
    }
  }

  private async checkAndRun(scenario: EditedScenario, isLatest: () => boolean): Promise<void> {
    const runnerIsFree = this.runner.stopUnlessDoneIn(FINISH_RUN_MS);
    await this.checker.stopUnlessDoneIn(FINISH_CHECK_MS);
    const checked = isLatest() ? await this.checker.ask((workspace) => workspace.check(scenario)) : undefined;
    if (!checked || !isLatest()) return;
    this.listener.onChecked(checked);
    if (!this.accepts(checked.diagnostics)) return;
    this.offerCases(checked.caseNames);
    if (scenario.text.trim() === "") return this.setState("empty", "There is nothing to run yet.");
    await runnerIsFree;
    if (!isLatest()) return;
    const caseName = this.cases.selectedIndex > 0 ? this.cases.value : undefined;
    const onProgress = proxy((share: number): void => {
      if (isLatest()) part<HTMLProgressElement>("progress").value = share;
    });
    const answer = await this.runner.ask((workspace) => workspace.run(scenario, caseName, onProgress));
    // An outdated report is still shown, so that it keeps moving while a slider does.
    if (answer?.report) await this.frame.show(answer.report.pages);
    if (!answer || !isLatest()) return;
    if (this.accepts(withoutRepeats([...checked.diagnostics, ...answer.diagnostics])) && answer.report)
      this.announce(answer.report.summaries);
  }

  private accepts(diagnostics: readonly PlacedDiagnostic[]): boolean {
    this.listener.onDiagnostics(diagnostics);
    const count = errorsIn(diagnostics);
    if (count > 0) this.setState("refused", `Not run: the scenario has ${counted(count, "error")}.`, "bad");
    return count === 0;
  }

  private announce(summaries: readonly Summary[]): void {
    const { tone, tally, cautions } = summaries.length > 1 ? casesAccount(summaries) : verdictAccount(summaries[0]);
    const beware = cautions.length > 0 ? ` See ${counted(cautions.length, "caution")}.` : "";
    this.setState("done", `${tally || "The run has ended."}${beware}`, tone);
  }

  private offerCases(names: readonly string[]): void {
    const { cases } = this;
    const chosen = cases.selectedIndex > 0 ? names.indexOf(cases.value) : -1;
    cases.replaceChildren(new Option("All cases"), ...names.map((name) => new Option(name, name)));
    cases.selectedIndex = chosen + 1;
    cases.hidden = names.length < 2;
  }

  private setState(state: ReportState, text: string, tone: Tone = "plain"): void {
    document.body.dataset.state = state;
    part("status").textContent = text;
    part("status").className = tone;
    part("run").textContent = state === "running" ? "Stop" : "Run";
    part<HTMLButtonElement>("save-report").disabled = state !== "done";
  }
}
