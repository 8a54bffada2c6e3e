import { type Command, Option } from "commander";
import { fail } from "../../diagnostics/diagnostic.js";
import { hostFiles } from "../../host/files.js";
import { withFilesAt } from "../../host/git-files.js";
import { HashingFiles } from "../../host/hashing-files.js";
import type { Files } from "../../input/files.js";
import { link } from "../../input/link.js";
import { diffAccount, diffDocument, diffStory } from "../../output/searches/diff-account.js";
import { searchMarkdown } from "../../output/searches/markdown.js";
import type { Scenario } from "../../scenario/scenario.js";
import { DIFF_DEFAULTS, findDifferences } from "../../studies/diff/diff.js";
import { print, setVerdict } from "../console.js";
import { failOnDenied } from "../deny.js";
import { defaultOutFolder, share } from "../options.js";
import { printSearch, type SearchFlags, withRunner, withSearchOptions, writeSearch } from "../search.js";
import { loadStudy } from "../study.js";

interface DiffOptions extends SearchFlags {
  readonly base?: readonly string[];
  readonly baseRef?: string;
  readonly costRise?: number;
  readonly markdown?: boolean;
}

const HELP = `
The exit status is 1 only if a pass rate, deaths or availability are worse beyond noise, or cost rises by more than
--cost-rise. --deny applies to the cautions that the base did not have.

Examples:
  podfall diff new.pf --base old.pf
  podfall diff shop.pf new.yaml --base shop.pf old.yaml
  podfall diff shop.pf --base-ref main --cost-rise 10% --markdown > comment.md`;

interface Base {
  readonly base: Scenario;
  readonly baseHashes: readonly [name: string, hash: string][];
}

async function readBase(paths: readonly string[], files: Files): Promise<Base> {
  const reader = new HashingFiles(files);
  const base = await link(paths, reader);
  return { base, baseHashes: [...reader.hashes].map(([name, hash]) => [`${name} (the base)`, hash]) };
}

function loadBase(files: readonly string[], { base, baseRef }: DiffOptions): Promise<Base> {
  if (base !== undefined) return readBase(base, hostFiles);
  if (baseRef !== undefined) return withFilesAt(baseRef, (earlier) => readBase(files, earlier));
  return fail("usage", "Say what to compare with.", undefined, "Add --base old.pf, or --base-ref main.");
}

async function diff(files: string[], options: DiffOptions): Promise<void> {
  const { base, baseHashes } = await loadBase(files, options);
  const study = { ...(await loadStudy(files, [], options)), base };
  const question = { base, seeds: options.seeds, costRise: options.costRise };
  const out = options.out ?? `${defaultOutFolder(files)}-diff`;
  const baseFiles = options.base?.map((file) => `${file} (the base)`) ?? [`the same at ${options.baseRef} (the base)`];
  const design = { ...study.design, files: [...(study.design.files ?? files), ...baseFiles] };
  const fileHashes = new Map([...study.fileHashes, ...baseHashes]);
  const result = await writeSearch({ ...study, design, fileHashes }, out, options, async (_, journal) => {
    const found = await withRunner(study, options, journal, (runner) => findDifferences(runner, question));
    return {
      account: diffAccount(design, found),
      story: diffStory(design, found),
      document: diffDocument(design, found),
    };
  });
  if (options.markdown) print(searchMarkdown(result.account));
  else printSearch(result, out, options);
  setVerdict(!result.document.worse);
  failOnDenied(result.document.cautions, options);
}

export function register(program: Command): void {
  const command = program
    .command("diff")
    .description("Run a change and its base over the same seeds, and report what got worse, and why.")
    .argument("<files...>", "the new .pf scenario, manifests, or both")
    .option("--base <files...>", "the old ones")
    .addOption(
      new Option("--base-ref <ref>", "the same paths as they are in this git commit or branch").conflicts("base"),
    )
    .option("--cost-rise <share>", "also fail if cost rises by more than this, as in 10%", share)
    .addOption(new Option("--markdown", "print a pull-request comment").conflicts("json"));
  withSearchOptions(command, DIFF_DEFAULTS).addHelpText("after", HELP).action(diff);
}
