import { type Command, InvalidArgumentError, Option } from "commander";
import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { withProgress } from "../../host/progress.js";
import { StudyFiles } from "../../host/study-results.js";
import { machinesAccount, machinesDocument, machinesStory } from "../../output/searches/machines-account.js";
import { machineOptions } from "../../output/searches/search-options.js";
import { sizeAccount, sizeJson } from "../../output/terminal/size-account.js";
import { coloursFor } from "../../output/terminal/text.js";
import { checkBudget } from "../../studies/runner/runner.js";
import { sizeOnMachines } from "../../studies/size/machines.js";
import { type Question, SPOT_CHECK_SEEDS, size } from "../../studies/size/size.js";
import { checkAnswerable } from "../../studies/sweep/describe.js";
import { type Rational, rational } from "../../units/rational.js";
import { printJson, setVerdict } from "../console.js";
import { failOnDenied } from "../deny.js";
import { assignment, defaultOutFolder, passRate, wholeNumber } from "../options.js";
import { typedCommand } from "../origin.js";
import { withOutputOptions } from "../output-options.js";
import { printWithFiles } from "../print-study.js";
import { writeStudy } from "../resume.js";
import { printSearch, withRunner, writeSearch } from "../search.js";
import {
  type LoadedStudy,
  loadStudy,
  openWorkbook,
  type Study,
  type StudyOptions,
  type Variation,
  withStudyOptions,
  withStudyWorkers,
  withWorkbookOption,
} from "../study.js";

interface SizeOptions extends StudyOptions {
  readonly min?: Variation;
  readonly max?: Variation;
  readonly pass: Rational;
  readonly exhaustive?: boolean;
  readonly machines?: readonly string[];
  readonly budget?: number;
}

const HELP = `
It tries the values in turn, and gives one up as soon as it cannot reach the pass rate. The answer and its neighbours
get every seed. Values further beyond get ${SPOT_CHECK_SEEDS}, and the rest if one fails, because more is not always better.
The exit status is 1 if no value is shown to be enough.

Examples:
  podfall size shop.pf --min workers=1..30
  podfall size shop.pf --min db-request=512Mi..4Gi:256Mi --case "a node is lost"
  podfall size shop.pf --min workers=1..30 --machines "m6i.*,c6i.*"
  podfall size shop.pf --max surge=1..10:0.5 --pass 95% --seeds 400`;

function onlyVariation(text: string, earlier: Variation | undefined): Variation {
  if (earlier === undefined) return assignment(text);
  throw new InvalidArgumentError("One param is sized at a time. Fix the others with --set, or use podfall sweep.");
}

function checkSizable(study: Study, options: SizeOptions): void {
  checkLimit("shardRuns", study.grid.runs, undefined, "Use a larger step, a narrower range or fewer --seeds.");
  checkAnswerable(study, "size", options.assumeUsage);
}

function addPatterns(text: string, earlier: readonly string[] = []): string[] {
  const patterns = text.split(",").map((pattern) => pattern.trim());
  if (patterns.includes("")) throw new InvalidArgumentError('It must name machines, as in "m6i.*".');
  return [...earlier, ...patterns];
}

async function rankMachines(
  study: LoadedStudy,
  question: Question,
  patterns: readonly string[],
  out: string,
  options: SizeOptions,
): Promise<void> {
  const result = await writeSearch(study, out, options, async (folder, journal) => {
    for (const table of ["runs.csv", "sweep.csv"]) folder.retire(table);
    const ranking = await withRunner(study, { ...options, budget: options.budget ?? Infinity }, journal, (runner) =>
      sizeOnMachines(runner, question, patterns),
    );
    const design = { ...study.design, currency: ranking.currency };
    const account = machinesAccount(design, ranking);
    return {
      account,
      story: machinesStory(design, ranking),
      document: machinesDocument(design, ranking),
      options: machineOptions(design, account, ranking),
    };
  });
  printSearch(result, out, options);
  setVerdict(result.document.machines[0].value !== null);
  failOnDenied(result.document.cautions, options);
}

async function findSize(files: string[], options: SizeOptions): Promise<void> {
  const variation =
    options.min ?? options.max ?? fail("usage", "Say what to size.", undefined, "Add --min workers=1..30, or --max.");
  const study = await loadStudy(files, [variation], options);
  checkSizable(study, options);
  const { design, grid } = study;
  const question: Question = {
    goal: options.min ? "min" : "max",
    pass: options.pass,
    isExhaustive: !!options.exhaustive,
  };
  const out = options.out ?? `${defaultOutFolder(files)}-size`;
  if (options.machines) return rankMachines(study, question, options.machines, out, options);
  const sizing = await writeStudy(study, out, options, async (folder, journal) => {
    const studyFiles = new StudyFiles(
      folder,
      design,
      options,
      await openWorkbook(folder, study, options),
      typedCommand(),
    );
    const found = await withStudyWorkers(study, grid.runs, options, journal, (runMany) =>
      withProgress((onProgress) =>
        size(grid, question, runMany, (runs, expected) => {
          checkBudget(runs, options.budget);
          onProgress(runs, expected);
        }),
      ),
    );
    const byValue = found.tried.toSorted((a, b) => a.value - b.value);
    await studyFiles.write(
      byValue.flatMap((candidate) => candidate.resultsByCase()),
      found,
    );
    return found;
  });
  if (options.json) printJson(sizeJson(design, sizing));
  else printWithFiles(sizeAccount(design, sizing, coloursFor(process.stdout)), out, options);
  setVerdict(sizing.answer !== undefined);
  failOnDenied(sizing.answer?.cautions.list().map(({ caution }) => caution) ?? [], options);
}

export function register(program: Command): void {
  const most = new Option("--max <name=values>", "find the highest such value instead");
  const pass = new Option("--pass <share>", "the share of seeds that must pass, in each case");
  const command = program
    .command("size")
    .description("Find the least, or the most, of a param that keeps every expectation.")
    .argument("<files...>", "a .pf scenario, manifests, or both")
    .option("--min <name=values>", "find the lowest of these values that is enough, as in workers=1..30", onlyVariation)
    .addOption(most.argParser(onlyVariation).conflicts("min"))
    .addOption(pass.argParser(passRate).default(rational(99n, 100n), "99%"))
    .option("--assume-usage", "answer even though some containers' usage is assumed")
    .option("--exhaustive", "run every seed at every value")
    .option(
      "--machines <glob>",
      'size the pool on each of these machines, and rank them by cost, as in "m6i.*"',
      addPatterns,
    )
    .option("--budget <runs>", "the most runs to make", wholeNumber(1));
  withWorkbookOption(withOutputOptions(withStudyOptions(command), "out/<file's stem>-size"))
    .addHelpText("after", HELP)
    .action(findSize);
}
