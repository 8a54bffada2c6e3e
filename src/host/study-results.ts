import { sweepOptions } from "../output/account/options.js";
import { PAGE_FILE } from "../output/pages/page-file.js";
import { MOST_POINTS_ON_PAGE, studyFacts } from "../output/pages/study-facts.js";
import { sweepCommand } from "../output/study-wording.js";
import type { CsvDialect } from "../output/tables/dialect.js";
import { runsTable, sweepTable } from "../output/tables/study-tables.js";
import type { Result } from "../studies/runner/outcome.js";
import type { Sizing } from "../studies/size/size.js";
import type { Design } from "../studies/sweep/design.js";
import type { ShardHeader } from "../studies/sweep/shards.js";
import { SweepSummary } from "../studies/sweep/sweep-summary.js";
import type { ResultFolder } from "./result-folder.js";
import { WORKBOOK_FILE } from "./run-folder.js";
import { SHARD_FILE, ShardWriter } from "./shard-files.js";
import type { StudyWorkbook } from "./study-workbook.js";

export interface StudyOutput {
  readonly csvLocale?: CsvDialect;
  readonly report: boolean;
  /** The JSON document lists every point, so all are kept. */
  readonly json?: boolean;
}

type Results = AsyncIterable<Result> | Iterable<Result>;

const RUNS_BETWEEN_DRAINS = 1000;

async function forEachResult(folder: ResultFolder, results: Results, take: (result: Result) => void): Promise<void> {
  let count = 0;
  for await (const result of results) {
    take(result);
    if (++count % RUNS_BETWEEN_DRAINS === 0) await folder.drained();
  }
}

/** The one writer behind `sweep`, `merge` and `size`. Made before the runs, so that a file in the way costs none. */
export class StudyFiles {
  private readonly addRun: (result: Result) => void;
  private readonly sweepSummary: SweepSummary;

  constructor(
    private readonly folder: ResultFolder,
    private readonly design: Design,
    private readonly output: StudyOutput,
    private readonly workbook?: StudyWorkbook,
    private readonly command: string = sweepCommand(design),
  ) {
    const runs = folder.openTable(runsTable(design), output.csvLocale);
    const points = folder.openTable(sweepTable(design), output.csvLocale);
    if (output.report) folder.checkWritable(PAGE_FILE);
    const addPointRow = workbook?.addSheet(sweepTable(design));
    const addRunRow = workbook?.addSheet(runsTable(design));
    this.addRun = (result) => {
      runs.write(result);
      addRunRow?.(result);
    };
    this.sweepSummary = new SweepSummary(design.cases.length, output.json ? Infinity : MOST_POINTS_ON_PAGE, (point) => {
      points.write(point);
      addPointRow?.(point);
    });
  }

  async write(results: Results, sizing?: Sizing): Promise<SweepSummary> {
    const { folder, sweepSummary } = this;
    await forEachResult(folder, results, (result) => {
      this.addRun(result);
      sweepSummary.add(result);
    });
    sweepSummary.closePoint();
    const { workbook, design } = this;
    if (workbook) await workbook.write(sweepOptions(design, sweepSummary, workbook.ownValues, sizing), this.command);
    else folder.retire(WORKBOOK_FILE);
    const pages = this.output.report ? await import("../output/pages/study-page.js") : undefined;
    folder.writePage(pages?.studyPage(studyFacts(design, this.command, sweepSummary, sizing), folder.dataFilesIn()));
    return sweepSummary;
  }
}

/** A shard has its own runs.csv to look at, but no pass rates: it holds only some of each combination's seeds. */
export async function writeShard(
  folder: ResultFolder,
  header: ShardHeader,
  results: Results,
  output: StudyOutput,
): Promise<void> {
  const runs = folder.openTable(runsTable(header.design), output.csvLocale);
  const writer = new ShardWriter(header);
  await forEachResult(folder, results, (result) => {
    runs.write(result);
    writer.write(result.outcome);
  });
  folder.write(SHARD_FILE, await writer.finish());
  folder.retire("sweep.csv");
  folder.retire(WORKBOOK_FILE);
  folder.writePage(undefined);
}
