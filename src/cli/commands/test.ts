import { type Command, InvalidArgumentError } from "commander";
import { fail } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import { suggest } from "../../diagnostics/suggest.js";
import { loadEvictionOrder } from "../../host/eviction-order.js";
import { STANDARD_INPUT } from "../../host/files.js";
import { writeWhole } from "../../host/result-folder.js";
import { findScenarios } from "../../host/scenario-finder.js";
import { junitXml } from "../../output/junit.js";
import { diagnosticJson } from "../../output/terminal/diagnostics.js";
import { caseLines, testJson, totalsLine } from "../../output/terminal/test-account.js";
import { coloursFor } from "../../output/terminal/text.js";
import { countOf, type TestResult } from "../../studies/regression/test-case.js";
import { EXIT, print, printDiagnostics, printJson, setVerdict } from "../console.js";
import { withDenyOption } from "../deny.js";
import { countWithin, passRate, wholeNumber, withSimulationOptions } from "../options.js";
import { type TestOptions, TestRunner } from "../test-runner.js";

const HELP = `
A case passes if its expectations hold and its deaths match its recording, if it has one for this eviction order.
A case with neither is skipped. A recording fails if its case or scenario is gone, or if its case has none for this
order. The exit status is 1 if a case failed or cannot be told, and 2 if a file is broken or nothing ran.

Examples:
  podfall test                                           every .pf file under this folder
  podfall test scenarios/ --junit report.xml
  podfall test --seeds 20 --pass 95%                     19 of 20 seeds must pass, in each case
  podfall test --eviction-order ./mine.mjs --update      record who falls under your order
  podfall test --eviction-order ./mine.mjs               and see later whether that has changed`;

/** Without its own argument, the flag would take the next scenario's name and overwrite it. */
function reportFile(text: string): string {
  if (text !== "" && !/\.pf$/i.test(text)) return text;
  throw new InvalidArgumentError("It must name the XML file to write, as in --junit report.xml.");
}

function reportIdleness(report: Report, wantedCase: string | undefined, known: ReadonlySet<string>): void {
  if (wantedCase !== undefined && !known.has(wantedCase)) {
    report.error("unknown-name", `No scenario has a case "${wantedCase}".`, undefined, suggest(wantedCase, known));
    return;
  }
  const suggestion = "Add an expect line, or record who falls with --update.";
  report.error("nothing-to-test", "Nothing ran: no scenario has an expectation or a recording.", undefined, suggestion);
}

async function test(paths: string[], options: TestOptions): Promise<void> {
  if (options.update && paths.includes(STANDARD_INPUT))
    fail("usage", "A recording is kept beside its scenario, and standard input has no place.");
  const runner = new TestRunner(options, await loadEvictionOrder(options.evictionOrder));
  const report = new Report();
  const colours = coloursFor(process.stdout);
  const results: TestResult[] = [];
  const searched = paths.length > 0 ? paths : ["."];
  for await (const result of runner.test(await findScenarios(searched, report), searched)) {
    results.push(result);
    if (!options.json) print(caseLines(result, colours).join("\n"));
    printDiagnostics(result.diagnostics);
  }
  if (!report.hasErrors && countOf(results, "skipped") === results.length)
    reportIdleness(report, options.case, runner.caseNames);
  printDiagnostics(report.diagnostics);
  if (options.junit !== undefined) await writeWhole(options.junit, junitXml(results));
  if (options.json) printJson({ ...testJson(results), diagnostics: report.diagnostics.map(diagnosticJson) });
  else if (results.length > 0) print(`\n${totalsLine(results, colours)}`);
  if (report.hasErrors || countOf(results, "broken") > 0) process.exitCode = EXIT.badInput;
  else setVerdict(countOf(results, "failed") === 0);
}

export function register(program: Command): void {
  const command = program
    .command("test")
    .description("Run every case of every scenario, and check its expectations and its recording.")
    .argument("[paths...]", "scenarios, or folders to search for .pf files (default: this folder)")
    .option("--junit <file>", "also write the results as JUnit XML", reportFile)
    .option("--update", "record each case's evictions, OOM kills and preemptions beside its scenario")
    .option(
      "--seeds <n>",
      "run each case with this many consecutive seeds (default: 1, or 100 with --pass)",
      wholeNumber(1),
    )
    .option("--pass <share>", "the share of those seeds that must pass (default: 100%)", passRate)
    .option("--jobs <n>", "worker threads for --seeds (default: one per core)", countWithin("jobs"));
  withDenyOption(withSimulationOptions(command))
    .option("--json", "print the results as JSON")
    .addHelpText("after", HELP)
    .action(test);
}
