import type { HashingFiles } from "../host/hashing-files.js";
import { type Origin, settingsOf } from "../output/account/provenance.js";
import { shellLine } from "../output/terminal/shell.js";
import type { SimulationOptions } from "./options.js";

const IDLE_WITH_VALUE = ["--out", "--jobs"];
const IDLE = /^--(?:(?:out|jobs)=.*|json|markdown|restart)$/s;

/** The command as it was typed, less the flags that change no result, so that the same results have the same bytes. */
export function typedCommand(): string {
  const words = process.argv.slice(2);
  const isIdle = (word: string, at: number): boolean =>
    IDLE.test(word) || IDLE_WITH_VALUE.includes(word) || IDLE_WITH_VALUE.includes(words[at - 1]);
  return shellLine(["podfall", ...words.filter((word, at) => !isIdle(word, at))]);
}

export function originOf(reader: HashingFiles, options: SimulationOptions): Origin {
  const added = (options.add ?? []).map((statement) => `added: ${statement}`);
  return {
    command: typedCommand(),
    files: reader.names,
    inputs: reader.hash,
    settings: [...settingsOf(options), ...added],
    overrides: { seed: options.seed, durationMs: options.duration },
  };
}
