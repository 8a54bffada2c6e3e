import { join } from "node:path";
import type { Command } from "commander";
import { loadEvictionOrder, readOrderSources } from "../../host/eviction-order.js";
import { withProgress } from "../../host/progress.js";
import { type ResultFolder, writeResults } from "../../host/result-folder.js";
import { duelAccount, duelFile, duelJson, type WrittenDuel } from "../../output/terminal/duel-account.js";
import { coloursFor } from "../../output/terminal/text.js";
import { type BothOrders, DEFAULT_SITUATIONS, Duel, type DuelResult, MOST_EXAMPLES } from "../../studies/duel/duel.js";
import { checkGivenVocabulary } from "../../studies/duel/given.js";
import { type GivenVocabulary, learnVocabulary } from "../../studies/duel/vocabulary.js";
import { print, printJson, setVerdict } from "../console.js";
import { assignment, countWithin, wholeNumber } from "../options.js";

type GivenPairs = NonNullable<GivenVocabulary["labels"]>;

interface DuelOptions extends Pick<GivenVocabulary, "signals" | "namespaces"> {
  readonly evictionOrder: string;
  readonly against: string;
  readonly situations: number;
  readonly seed: number;
  readonly label?: GivenPairs;
  readonly annotation?: GivenPairs;
  readonly out: string;
  readonly expectSame?: boolean;
  readonly json?: boolean;
}

const SITUATIONS_BETWEEN_PAUSES = 200;

const HELP = `
A situation is a node that is short of memory, disk, inodes or process ids, with pods of mixed class, priority, age
and size. The duel watches which labels, annotations and names an order reads, and tries the text in its source as
their values. Two orders differ where they would evict a different pod first. The smallest ${MOST_EXAMPLES} kinds of difference
are written as scenarios.

Examples:
  podfall duel --eviction-order qos-first
  podfall duel --eviction-order ./mine.ts --label tier=batch,web --namespaces dev,pro
  podfall duel --eviction-order ./refactored.mjs --against ./mine.mjs --expect-same`;

function list(text: string): string[] {
  return text.split(",").map((item) => item.trim());
}

function addValues(text: string, earlier: GivenPairs = {}): GivenPairs {
  const [key, values] = assignment(text);
  return { ...earlier, [key]: [...(Object.hasOwn(earlier, key) ? earlier[key] : []), ...list(values)] };
}

async function play(duel: Duel, situations: number, folder: ResultFolder): Promise<void> {
  await withProgress(async (onProgress) => {
    while (duel.situations < situations) {
      duel.playNext();
      onProgress(duel.situations, situations);
      if (duel.situations % SITUATIONS_BETWEEN_PAUSES === 0) await folder.drained();
    }
  });
}

function writeExamples(result: DuelResult, orders: BothOrders<string>, folder: ResultFolder): WrittenDuel {
  const names = Array.from({ length: MOST_EXAMPLES }, (_, index) => `duel-${index + 1}.pf`);
  for (const name of names) folder.retire(name);
  const examples = result.examples.map((example, index) => {
    const file = join(folder.path, names[index]);
    folder.write(names[index], duelFile(example, file, orders));
    return { file, ...example };
  });
  return { ...result, orders, examples };
}

async function holdDuel(options: DuelOptions): Promise<void> {
  const { signals, namespaces, label: labels, annotation: annotations } = options;
  const given = { signals, namespaces, labels, annotations };
  checkGivenVocabulary(given);
  const names = [options.evictionOrder, options.against] as const;
  const [challenger = "kubernetes", against = "kubernetes"] = await Promise.all(names.map(loadEvictionOrder));
  const orders = [challenger, against] as const;
  const modules = names.filter((_, side) => typeof orders[side] === "function");
  const vocabulary = learnVocabulary(orders, given, (files) => readOrderSources([...modules, ...files]));
  const duel = new Duel(orders, options.seed, vocabulary);
  const written = await writeResults(options.out, async (folder) => {
    await play(duel, options.situations, folder);
    return writeExamples(duel.result(), names, folder);
  });
  if (options.json) printJson(duelJson(written));
  else print(duelAccount(written, coloursFor(process.stdout)).join("\n"));
  setVerdict(!options.expectSame || written.disagreements === 0);
}

export function register(program: Command): void {
  program
    .command("duel")
    .description(
      "Find the situations where two eviction orders choose differently, and write the smallest as scenarios.",
    )
    .requiredOption(
      "--eviction-order <order>",
      "kubernetes, qos-first, or a module whose default export ranks the pods",
    )
    .option("--against <order>", "the other order", "kubernetes")
    .option("--situations <n>", "how many to generate", countWithin("situations"), DEFAULT_SITUATIONS)
    .option("--seed <n>", "picks the situations", wholeNumber(0), 1)
    .option("--label <key=values>", "values of a label that the order's source lacks; may be repeated", addValues)
    .option("--annotation <key=values>", "the same for an annotation", addValues)
    .option("--namespaces <names>", "spread the pods over just these (default: those in the order's source)", list)
    .option("--signals <names>", "only these, as in memory.available (default: every signal)", list)
    .option("--expect-same", "exit 1 if the orders ever differ")
    .option("--out <dir>", "where to write the scenarios", join("out", "duel"))
    .option("--json", "print the result as JSON")
    .addHelpText("after", HELP)
    .action(holdDuel);
}
