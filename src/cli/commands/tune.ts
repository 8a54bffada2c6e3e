import { join } from "node:path";
import { type Command, Option } from "commander";
import { fail } from "../../diagnostics/diagnostic.js";
import { editManifests, manifestsOf, TUNED_FILES, writeTunedFiles } from "../../host/tuned-files.js";
import type { Section } from "../../output/searches/search-account.js";
import { tuneOptions } from "../../output/searches/search-options.js";
import { scenarioOnlySentence, tuneAccount, tuneDocument } from "../../output/searches/tune-account.js";
import { tuneStory } from "../../output/searches/tune-story.js";
import { shellLine } from "../../output/terminal/shell.js";
import { harmless } from "../../output/terminal/text.js";
import { checkAnswerable } from "../../studies/sweep/describe.js";
import { settingSources } from "../../studies/tune/manifest-edits.js";
import { findSettings, TUNE_DEFAULTS } from "../../studies/tune/tune.js";
import { type Rational, rational } from "../../units/rational.js";
import { listed, percent } from "../../units/wording.js";
import { setVerdict } from "../console.js";
import { failOnDenied } from "../deny.js";
import { defaultOutFolder, passRate, share } from "../options.js";
import { printSearch, type SearchFlags, withRunner, withSearchOptions, writeSearch } from "../search.js";
import { loadStudy, withWorkbookOption } from "../study.js";

interface TuneOptions extends SearchFlags {
  readonly margin: number;
  readonly pass: Rational;
  readonly keep?: readonly string[];
  readonly write?: boolean;
}

const HELP = `
It searches with three seeds, and confirms with --seeds others. The exit status is 1 if no settings were found.

Examples:
  podfall tune shop.pf --out tuned
  podfall tune shop.pf --keep postgres --keep "*:memory" --margin 20% --write`;

function fileItems(out: string, names: readonly string[], own: readonly string[]): Section["items"] {
  const build = shellLine(["kustomize", "build", "--load-restrictor", "LoadRestrictionsNone", out]);
  return [
    ...(names.includes(TUNED_FILES.changes)
      ? [{ text: `Append ${join(out, TUNED_FILES.changes)} to the scenario.` }]
      : []),
    ...(names.includes(TUNED_FILES.patch)
      ? [
          {
            text: `For the manifests, add ${join(out, TUNED_FILES.patch)} to your kustomization, or run:`,
            code: [build],
          },
        ]
      : []),
    ...scenarioOnlySentence(own).map((text) => ({ text })),
  ];
}

async function tune(files: string[], options: TuneOptions): Promise<void> {
  const study = await loadStudy(files, [], options);
  const { design, scenario } = study;
  checkAnswerable(study, "setting", options.assumeUsage);
  if (options.write && !scenario.declarations.some(({ type }) => type === "imported"))
    fail(
      "usage",
      "--write edits manifests, and the scenario imports none.",
      undefined,
      "Append changes.pf to it instead.",
    );
  const question = { margin: options.margin, pass: options.pass, keep: options.keep ?? [] };
  const out = options.out ?? `${defaultOutFolder(files)}-tune`;
  const result = await writeSearch(study, out, options, async (folder, journal) => {
    for (const name of Object.values(TUNED_FILES)) folder.checkWritable(name);
    const tuning = await withRunner(study, options, journal, (runner) => findSettings(runner, question));
    const { tunables, answer } = tuning;
    const document = tuneDocument(design, tuning);
    const sources = answer && settingSources(scenario, tunables, answer.proposal);
    const manifests = answer && sources ? manifestsOf(scenario, sources.byManifests, answer.proposal) : [];
    const written = writeTunedFiles(folder, document.changes ?? undefined, manifests);
    const own = sources && manifests.length > 0 ? sources.byScenario : [];
    const account = tuneAccount(design, tuning, document, document.changes?.length ? fileItems(out, written, own) : []);
    const story = tuneStory(design, document);
    return {
      account,
      document,
      story,
      manifests,
      options: tuneOptions(design, account, tuning, document.changes ?? []),
    };
  });
  const edited = options.write ? await editManifests(result.manifests) : [];
  printSearch(result, out, options);
  if (options.write) process.stderr.write(`Edited ${harmless(listed(edited)) || "no manifest"}.\n`);
  setVerdict(result.document.changes !== null);
  failOnDenied(result.document.cautions, options);
}

export function register(program: Command): void {
  const { margin, passPercent } = TUNE_DEFAULTS;
  const marginOption = new Option(
    "--margin <share>",
    "the settings must also pass with this much more CPU and memory use",
  );
  const passOption = new Option("--pass <share>", "the share of the confirming seeds that must pass, in each case");
  const keep = (text: string, earlier: readonly string[] = []): string[] => [
    ...earlier,
    ...text.split(",").map((each) => each.trim()),
  ];
  const command = program
    .command("tune")
    .description("Find the cheapest requests, limits, autoscaler settings and node counts that keep every expectation.")
    .argument("<files...>", "a .pf scenario, manifests, or both")
    .addOption(marginOption.argParser(share).default(margin, percent(margin)))
    .addOption(passOption.argParser(passRate).default(rational(BigInt(passPercent), 100n), `${passPercent}%`))
    .option(
      "--keep <name[:part]>",
      "leave a workload or pool alone, or a workload's cpu, memory or replicas; may be a glob",
      keep,
    )
    .option("--write", "also edit the manifests in place")
    .option("--assume-usage", "answer even though some containers' usage is assumed");
  withWorkbookOption(withSearchOptions(command, TUNE_DEFAULTS)).addHelpText("after", HELP).action(tune);
}
