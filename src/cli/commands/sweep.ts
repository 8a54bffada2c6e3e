import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { fail } from "../../diagnostics/diagnostic.js";
import { checkLimit, LIMITS } from "../../diagnostics/limits.js";
import type { Journal } from "../../host/journal.js";
import { withProgress } from "../../host/progress.js";
import { StudyFiles, writeShard } from "../../host/study-results.js";
import { harmless } from "../../output/terminal/text.js";
import { VERSION } from "../../simulation/version.js";
import type { Result } from "../../studies/runner/outcome.js";
import { checkBudget } from "../../studies/runner/runner.js";
import { type Shard, WHOLE } from "../../studies/sweep/design.js";
import { SHARD_FORMAT_VERSION, type ShardHeader } from "../../studies/sweep/shards.js";
import { counted, figure } from "../../units/wording.js";
import { print, printJson } from "../console.js";
import { assignment, countWithin, defaultOutFolder, wholeNumber } from "../options.js";
import { withOutputOptions } from "../output-options.js";
import { claimName, DEFAULT_CLAIM, DEFAULT_IMAGE, imageName, type JobOptions, printJob } from "../print-job.js";
import { printSweep } from "../print-study.js";
import { writeStudy } from "../resume.js";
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

interface SweepOptions extends StudyOptions, JobOptions {
  readonly vary?: readonly Variation[];
  readonly shard?: Shard;
  readonly printJob?: number;
  readonly budget?: number;
}

const HELP = `
Values are a list (1,1.5), a range (3..8), a range with a step (256Mi..1Gi:256Mi, 30s..5m:30s), or a mix of them.
A value that makes the scenario invalid is a failed run. The exit status is 0 once every run is done, pass or fail.

Examples:
  podfall sweep shop.pf --seeds 1000
  podfall sweep shop.pf --vary workers=3..8 --vary cache=256Mi..1Gi:256Mi
  podfall sweep shop.pf --vary workers=3..8 --shard 3/16 --out shares/3
  podfall sweep shop.pf --vary workers=3..8 --print-job 16 --image example.com/podfall:1 --claim sweeps > job.yaml`;

function shard(text: string): Shard {
  const [, number, of] = (/^(\d{1,9})\/(\d{1,9})$/.exec(text) ?? []).map(Number);
  if (number >= 1 && number <= of) return { number, of };
  throw new InvalidArgumentError("It must look like 3/16. Shares are counted from 1.");
}

function checkShardSize({ grid }: Study, of: number): void {
  const needed = Math.ceil(grid.runs / LIMITS.shardRuns.most);
  const split =
    needed <= LIMITS.jobShards.most ? `, or split it into at least ${needed} shares with --shard or --print-job` : "";
  const count = Number.isSafeInteger(grid.runs) ? figure(grid.runs) : "countless";
  const runs = Number.isSafeInteger(grid.runs) ? grid.runsIn({ number: 1, of }) : Infinity;
  checkLimit("shardRuns", runs, undefined, `This sweep has ${count} runs. Vary less or use fewer --seeds${split}.`);
}

/** Runs the shard on the workers, and hands `take` its results as they come. */
function runShard<T>(
  study: Study,
  options: SweepOptions,
  journal: Journal,
  take: (results: AsyncIterable<Result>) => Promise<T>,
): Promise<T> {
  const { grid } = study;
  const { shard = WHOLE } = options;
  const total = grid.runsIn(shard);
  return withStudyWorkers(study, total, options, journal, (runMany) =>
    withProgress((onProgress) => {
      async function* results(): AsyncGenerator<Result> {
        let done = 0;
        for await (const result of runMany(grid.plannedRunsIn(shard))) {
          onProgress(++done, total);
          yield result;
        }
      }
      return take(results());
    }),
  );
}

async function sweepShard(study: LoadedStudy, shard: Shard, options: SweepOptions): Promise<void> {
  const { design, inputs, grid } = study;
  const out = options.out ?? join(`${defaultOutFolder(design.invocation.files)}-shares`, `${shard.number}`);
  const header: ShardHeader = { formatVersion: SHARD_FORMAT_VERSION, podfallVersion: VERSION, shard, inputs, design };
  await writeStudy(study, out, options, (folder, journal) =>
    runShard(study, options, journal, (results) => writeShard(folder, header, results, options)),
  );
  const runs = grid.runsIn(shard);
  const share = `share ${shard.number} of ${shard.of} (${figure(runs)} of ${counted(grid.runs, "run")})`;
  if (options.json) printJson({ shard: shard.number, shards: shard.of, runs, out });
  else print(`Wrote ${share} to ${harmless(out)}\nWhen all are done, join them with podfall merge.`);
}

async function sweep(files: string[], options: SweepOptions): Promise<void> {
  if (options.printJob === undefined && (options.image ?? options.claim) !== undefined)
    fail("usage", "--image and --claim describe a Job, and none was asked for.", undefined, "Add --print-job 16.");
  if (options.deny && (options.shard ?? options.printJob) !== undefined)
    fail(
      "usage",
      "--deny judges a whole sweep, and a shard is only part of one.",
      undefined,
      "Give it to podfall merge.",
    );
  if (options.xlsx && (options.shard ?? options.printJob) !== undefined)
    fail("usage", "--xlsx compares a whole sweep, and a shard is only part of one.", undefined, "Leave it out.");
  const study = await loadStudy(files, options.vary ?? [], options);
  checkShardSize(study, options.printJob ?? options.shard?.of ?? 1);
  checkBudget(study.grid.runs, options.budget);
  if (options.printJob !== undefined) return printJob(study, options.printJob, options);
  if (options.shard !== undefined) return sweepShard(study, options.shard, options);
  const out = options.out ?? `${defaultOutFolder(files)}-sweep`;
  const sweepSummary = await writeStudy(study, out, options, async (folder, journal) => {
    const studyFiles = new StudyFiles(folder, study.design, options, await openWorkbook(folder, study, options));
    return runShard(study, options, journal, (results) => studyFiles.write(results));
  });
  printSweep(study.design, sweepSummary, out, options);
}

export function register(program: Command): void {
  const vary = (text: string, earlier: Variation[] = []): Variation[] => [...earlier, assignment(text)];
  const job = new Option(
    "--print-job <shares>",
    "print a Kubernetes Indexed Job that runs the sweep in this many shares",
  );
  const command = program
    .command("sweep")
    .description("Run every combination of values over many seeds, and report pass rates and cost.")
    .argument("<files...>", "a .pf scenario, manifests, or both")
    .option("--vary <name=values>", "the values to try for a param; may be repeated", vary);
  withWorkbookOption(withOutputOptions(withStudyOptions(command), "out/<file's stem>-sweep"))
    .option("--budget <runs>", "refuse a sweep of more runs than this", wholeNumber(1))
    .option("--shard <i/n>", "run only share i of n, for podfall merge to join", shard)
    .addOption(job.argParser(countWithin("jobShards")).conflicts("shard"))
    .option("--image <image>", `the Job's image, with podfall on its PATH (default: ${DEFAULT_IMAGE})`, imageName)
    .option(
      "--claim <name>",
      `the Job's volume claim, for the scenario and the shares (default: ${DEFAULT_CLAIM})`,
      claimName,
    )
    .addHelpText("after", HELP)
    .action(sweep);
}
