import { type Command, InvalidArgumentError, Option } from "commander";
import { suggest } from "../../diagnostics/suggest.js";
import { weakestOptions } from "../../output/searches/search-options.js";
import { weakestAccount, weakestDocument, weakestStory } from "../../output/searches/weakest-account.js";
import { FAILURE_KINDS, type FailureKind } from "../../studies/weakest/failures.js";
import { findWeakest, WEAKEST_DEFAULTS } from "../../studies/weakest/weakest.js";
import { formatDuration } from "../../units/duration.js";
import { setVerdict } from "../console.js";
import { failOnDenied } from "../deny.js";
import { defaultOutFolder, duration } from "../options.js";
import { printSearch, type SearchFlags, withRunner, withSearchOptions, writeSearch } from "../search.js";
import { loadStudy, withWorkbookOption } from "../study.js";

interface WeakestOptions extends SearchFlags {
  readonly for?: string;
  readonly fail?: readonly FailureKind[];
  readonly lasting: number;
  readonly pairs?: boolean;
}

const HELP = `
It ranks failures by the traffic that the workload loses or, if it has none, by its time down. The exit status is 1 only
if that cannot be told.

Examples:
  podfall weakest shop.pf --for web --fail node --lasting 30m
  podfall weakest shop.pf --for web --fail node,zone,pod --pairs --seeds 5`;

function addKinds(text: string, earlier: readonly FailureKind[] = []): FailureKind[] {
  const words = text.split(",").map((word) => word.trim());
  const unknown = words.find((word) => !FAILURE_KINDS.some((kind) => kind === word));
  if (unknown !== undefined)
    throw new InvalidArgumentError(`There is no such failure. ${suggest(unknown, FAILURE_KINDS)}`);
  return FAILURE_KINDS.filter((kind) => words.includes(kind) || earlier.includes(kind));
}

function length(text: string): number {
  if (duration(text) < 1) throw new InvalidArgumentError("It must be longer than 0s.");
  return duration(text);
}

async function weakest(files: string[], options: WeakestOptions): Promise<void> {
  const study = await loadStudy(files, [], { ...options, defaultSeeds: WEAKEST_DEFAULTS.seeds });
  const question = {
    workload: options.for,
    kinds: options.fail ?? ["node"],
    lastingMs: options.lasting,
    triesPairs: options.pairs ?? false,
  } as const;
  const out = options.out ?? `${defaultOutFolder(files)}-weakest`;
  const result = await writeSearch(study, out, options, async (_, journal) => {
    const found = await withRunner(study, options, journal, (runner) => findWeakest(runner, question));
    const { design } = study;
    const account = weakestAccount(design, found);
    return {
      account,
      story: weakestStory(found),
      document: weakestDocument(design, found),
      options: weakestOptions(design, account, found),
    };
  });
  printSearch(result, out, options);
  setVerdict(result.document.failures.length > 0);
  failOnDenied(result.document.cautions, options);
}

export function register(program: Command): void {
  const { lastingMs } = WEAKEST_DEFAULTS;
  const lasting = new Option("--lasting <time>", "how long a node or zone stays down, or a drained node cordoned");
  const command = program
    .command("weakest")
    .description("Find what fails, and when, to hurt one workload most, with the cause and a remedy.")
    .argument("<files...>", "a .pf scenario, manifests, or both")
    .option("--for <workload>", "whose availability matters (default: the one workload that has traffic)")
    .option("--fail <kinds>", `any of ${FAILURE_KINDS.join(", ")} (default: node)`, addKinds)
    .addOption(lasting.argParser(length).default(lastingMs, formatDuration(lastingMs)))
    .option("--pairs", "also try two failures at once");
  withWorkbookOption(withSearchOptions(command, WEAKEST_DEFAULTS)).addHelpText("after", HELP).action(weakest);
}
