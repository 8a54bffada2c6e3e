import { basename, extname, join } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import { LIMITS, type LimitName } from "../diagnostics/limits.js";
import { parseAmount } from "../studies/sweep/axis.js";
import { parseDuration } from "../units/duration.js";
import { type Rational, toNumber } from "../units/rational.js";

export interface SimulationOptions {
  readonly set: Readonly<Record<string, string>>;
  readonly case?: string;
  readonly seed?: number;
  readonly duration?: number;
  readonly evictionOrder?: string;
  /** Only `run` and `explain` take it. */
  readonly add?: readonly string[];
}

export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

/** A count of 1 or more that one of the stated limits bounds. */
export function countWithin(limit: LimitName): (text: string) => number {
  const { most, rule } = LIMITS[limit];
  return (text) => {
    if (wholeNumber(1)(text) > most) throw new InvalidArgumentError(`This is beyond a limit: ${rule}.`);
    return Number(text);
  };
}

/** A share such as 10% or 0.1. */
export function share(text: string): number {
  const amount = parseAmount(text);
  if (amount && amount.numerator >= 0n && (text.endsWith("%") || amount.numerator < amount.denominator))
    return toNumber(amount);
  throw new InvalidArgumentError("It must be a share, such as 10%.");
}

export function passRate(text: string): Rational {
  const rate = parseAmount(text);
  if (rate && rate.numerator > 0n && rate.numerator <= rate.denominator) return rate;
  throw new InvalidArgumentError("It must be a share above 0% and up to 100%, such as 99%.");
}

/** In milliseconds. */
export function duration(text: string): number {
  const parsed = parseDuration(text);
  if (parsed === undefined)
    throw new InvalidArgumentError("It must be a duration with a unit, such as 90s, 20m or 3d.");
  return Math.round(toNumber(parsed));
}

export function positiveDuration(text: string): number {
  const timeMs = duration(text);
  if (timeMs < 1) throw new InvalidArgumentError("It must be 1ms or more.");
  return timeMs;
}

export function namespaceName(text: string): string {
  if (/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError("A namespace's name has lower-case letters, digits and hyphens.");
}

export function assignment(text: string): [name: string, value: string] {
  const at = text.indexOf("=");
  if (at < 1 || at === text.length - 1) throw new InvalidArgumentError("It must look like name=value.");
  return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

function addAssignment(text: string, earlier: Record<string, string>): Record<string, string> {
  return Object.fromEntries([...Object.entries(earlier), assignment(text)]);
}

export function withBindingOptions(command: Command): Command {
  const set = command.createOption("--set <name=value>", "replace a param; may be repeated");
  return command
    .addOption(set.argParser(addAssignment).default({}, "none"))
    .option("--case <name>", "only this case (default: every case)")
    .option("--seed <n>", "replace the scenario's seed", wholeNumber(0));
}

/** The flags of every command that simulates. */
export function withSimulationOptions(command: Command): Command {
  return withBindingOptions(command)
    .option("--duration <time>", "replace the scenario's duration, as in 20m", duration)
    .option("--eviction-order <order>", "kubernetes, qos-first, or a module whose default export ranks the pods");
}

export function withAddOption(command: Command): Command {
  const add = (text: string, earlier: readonly string[] = []): string[] => [...earlier, text];
  return command.option(
    "--add <statement>",
    "append an action, patch or expectation to the scenario; may be repeated",
    add,
  );
}

/** `out/<stem>`, after the scenario file if there is one. */
export function defaultOutFolder(files: readonly string[]): string {
  const file = files.find((name) => extname(name).toLowerCase() === ".pf") ?? files[0];
  const stem = basename(file, extname(file)).replace(/[^\p{L}\p{N}._-]+/gu, "");
  return join("out", /^[.-]*$/.test(stem) ? "cluster" : stem);
}
