import { someOf } from "../../diagnostics/phrases.js";
import { formatBytes } from "../../units/quantity.js";
import { LATEST_START_SECONDS, MOST_AMOUNTS, MOST_REPLICAS, MOST_WORKLOADS, type Vocabulary } from "./draw.js";
import { LEAST_MEMORY_LIMIT } from "./situation.js";
import { ALL_SIGNALS } from "./vocabulary.js";

/** What a duel's verdict rests on, as phrases. */
export interface Coverage {
  readonly varied: string[];
  readonly notVaried: string[];
}

const MOST_NAMED = 8;

function pairPhrases(noun: string, keys: Vocabulary["labels"]): string[] {
  return Array.from(keys, ([key, { likely, others }]) => {
    const values = [...new Set([...likely, ...others])].map((value) => value || '""');
    return `the ${noun} ${key}: absent, ${someOf(values, MOST_NAMED)}`;
  });
}

export function coverageOf({ signals, namespaces, nodes, names, labels, annotations }: Vocabulary): Coverage {
  const otherSignals = ALL_SIGNALS.filter((signal) => !signals.includes(signal));
  const hasWords = labels.size + annotations.size + names.length > 0 || namespaces.length > 1 || nodes.length > 1;
  const phrases = (all: readonly (string | false)[]): string[] => all.filter((phrase) => phrase !== false);
  return {
    varied: phrases([
      otherSignals.length === 0 ? "every signal" : `the signals ${signals.join(", ")}`,
      `2 to ${MOST_WORKLOADS} pods of every class and priority, started from the warm-up to ${LATEST_START_SECONDS / 86_400} days in`,
      `usage, requests and limits from 0 to ${formatBytes(MOST_AMOUNTS.memory)}`,
      ...pairPhrases("label", labels),
      ...pairPhrases("annotation", annotations),
      namespaces.length > 1 && `the namespace: ${someOf(namespaces, MOST_NAMED)}`,
      names.length > 0 && `up to ${MOST_REPLICAS} replicas, and names made from ${someOf(names, MOST_NAMED)}`,
      nodes.length > 1 && `the node's name: ${someOf(nodes, MOST_NAMED)}`,
    ]),
    notVaried: phrases([
      otherSignals.length > 0 && `the signals ${otherSignals.join(", ")}`,
      hasWords && "text that is written nowhere in the orders' source, unless you give it",
      "each single number: those in the orders' source are tried, and the rest are sampled",
      `usage over a limit, and memory limits under ${formatBytes(LEAST_MEMORY_LIMIT)}`,
      "critical priorities, since no order is shown such pods",
      "what an order reads besides its arguments, such as the environment or the clock",
      `${labels.size > 0 ? "other " : ""}labels and ${annotations.size > 0 ? "other " : ""}annotations, which neither order was seen to read`,
      namespaces.length === 1 && "the namespace",
      names.length === 0 && "the names of pods and workloads",
      nodes.length === 1 && "the node's name",
    ]),
  };
}
