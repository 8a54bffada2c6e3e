// How `sweep` and the searches write their results, so that one that was stopped goes on where it was.
import { InputError } from "../diagnostics/diagnostic.js";
import { readOrderSources } from "../host/eviction-order.js";
import { sha256 } from "../host/hashing-files.js";
import { Journal, jsonOf, type StudyIdentity } from "../host/journal.js";
import { type ResultFolder, writeResults } from "../host/result-folder.js";
import { workerBuild } from "../host/worker-pool.js";
import { printNote } from "./console.js";
import { typedCommand } from "./origin.js";
import type { LoadedStudy, StudyOptions } from "./study.js";

/** The options that change no run, so a stopped command may be resumed with others. */
const IDLE_OPTIONS = ["out", "jobs", "json", "markdown", "report", "xlsx", "csvLocale", "deny", "write", "restart"];
/** After these, the same command may well succeed on a second try. */
const PASSING_TROUBLES = ["cannot-write", "out-of-memory"];

function identityOf({ design, fileHashes }: LoadedStudy, options: StudyOptions): StudyIdentity {
  const deciding = Object.entries(options).filter(([name]) => !IDLE_OPTIONS.includes(name));
  const files = new Map(fileHashes);
  const { evictionOrder: order = "" } = options;
  if (files.has(order)) files.set(order, sha256(files.get(order) + readOrderSources([order])));
  return {
    command: typedCommand(),
    options: jsonOf([process.argv[2], design.invocation.files, deciding.sort(([a], [b]) => (a < b ? -1 : 1))]),
    build: workerBuild(),
    files,
  };
}

/** As `writeResults`. `fill` makes its runs through the journal, which goes once the results are in place. */
export async function writeStudy<T>(
  study: LoadedStudy,
  out: string,
  options: StudyOptions,
  fill: (folder: ResultFolder, journal: Journal) => Promise<T>,
): Promise<T> {
  let journal: Journal | undefined;
  try {
    const result = await writeResults(out, (folder) => {
      journal = new Journal(out, identityOf(study, options), options.restart === true);
      if (journal.isResumed)
        printNote(`Resuming after the runs that were finished in ${out}. --restart discards them.`);
      return fill(folder, journal);
    });
    journal?.remove();
    return result;
  } catch (error) {
    // A mistake needs another input, which the journal would only stand in the way of.
    const isMistake = error instanceof InputError && !PASSING_TROUBLES.includes(error.diagnostics[0].code);
    if (isMistake && !journal?.isResumed) journal?.remove();
    throw error;
  }
}
