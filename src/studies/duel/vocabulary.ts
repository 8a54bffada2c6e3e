// Learns what two orders look at, by watching them rank pods and by reading their source.

import { usersFrame } from "../../diagnostics/stack.js";
import {
  type EvictionCandidate,
  type EvictionOrder,
  type EvictionOrderChoice,
  rankForEviction,
} from "../../rules/eviction/ranking.js";
import { type EvictionSignal, SIGNALS } from "../../rules/eviction/signals.js";
import { HIGHEST_USER_PRIORITY, LOWEST_PRIORITY } from "../../scenario/objects/pod.js";
import { GIBIBYTE, MEBIBYTE } from "../../units/bytes.js";
import { drawSituation, LATEST_START_SECONDS, type Values, type Vocabulary } from "./draw.js";
import { candidatesOf, PLAIN_NODE, type Situation, WARMUP_SECONDS } from "./situation.js";
import { SourceWords } from "./source-words.js";

/** What the user says to vary, which is for values that are written nowhere in an order's source. */
export interface GivenVocabulary {
  readonly signals?: readonly EvictionSignal[];
  readonly namespaces?: readonly string[];
  readonly labels?: Readonly<Record<string, readonly string[]>>;
  readonly annotations?: Readonly<Record<string, readonly string[]>>;
}

/** Gives the text of the modules that hold these files' code. */
export type SourceReader = (files: readonly string[]) => string;

type PairKind = "labels" | "annotations";

export const ALL_SIGNALS = Object.keys(SIGNALS) as EvictionSignal[];
export const NAME = /^[a-z0-9]([a-z0-9-]{0,50}[a-z0-9])?$/;
export const KEY = /^[a-z0-9][\w./-]{0,200}$/i;
export const VALUE: Readonly<Record<PairKind, RegExp>> = {
  labels: /^([a-z0-9]([\w.-]{0,61}[a-z0-9])?)?$/i,
  annotations: /^[ !#-[\]-~]{0,100}$/,
};

/** A key that is read only behind another's value shows up once that value is drawn. */
const TRIAL_SITUATIONS = 1000;
/** Watching is slow, so a full node is cut to this many workloads. */
const MOST_WATCHED = 24;
const MOST_GUESSED_KEYS = 16;
const COMMON_VALUES = ["true", "false", "", "0", "1", "9", "10", "-1", "0.5", "a,b,c", "2030-01-01T00:00:00Z"];
/** An order that lists a pod's keys may count them. */
const COMMON_KEYS = ["app", "version", "team", "env", "component", "release"];
const STARTS_SECONDS = [0, 0, 9, 10, 60, 120, 240, 3600, 86_400, -WARMUP_SECONDS];
/** An order may divide a start or an amount by one of these before it compares it with a number. */
const SECOND_UNITS = [1, 60, 3600, 86_400];
const BYTE_UNITS = [2 ** 10, MEBIBYTE, GIBIBYTE, 1e6, 1e9];
const AMOUNT_FIELDS = ["usage", "request", "limit"];
/** The sizes at which text, 16 bits, single precision and subtraction in 32 bits go wrong, with both signs. */
const PRIORITIES = [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 9, 10, 100, 1000, 32_768, 65_536, 1e6, HIGHEST_USER_PRIORITY]
  .flatMap((priority) => [priority, 0 - priority])
  .concat(LOWEST_PRIORITY, LOWEST_PRIORITY);

/** Notes each field, label and annotation that an order reads, and the files whose code reads them. */
class Reads {
  readonly fields = new Set<string>();
  readonly keys = { labels: new Set<string>(), annotations: new Set<string>() };
  /** The kinds whose keys an order lists, so that any key may matter. */
  readonly listed = new Set<PairKind>();
  readonly files = new Set<string>();

  get count(): number {
    return this.fields.size + this.keys.labels.size + this.keys.annotations.size + this.listed.size;
  }

  watch(order: EvictionOrder, situation: Situation): void {
    const candidates = rankForEviction(candidatesOf(situation), situation.signal, "kubernetes");
    try {
      const result: unknown = order(
        candidates.map((candidate) => this.watched(candidate)),
        situation.signal,
      );
      if (result instanceof Promise) result.catch(() => undefined);
    } catch (error) {
      // The duel itself reports an order that throws. One that clones its pods cannot be watched, and may read anything.
      if (!(error instanceof Error && error.name === "DataCloneError")) return;
      for (const field of Object.keys(candidates[0])) this.fields.add(field);
      this.listed.add("labels").add("annotations");
    }
  }

  private watched(candidate: EvictionCandidate): EvictionCandidate {
    const [labels, annotations] = (["labels", "annotations"] as const).map((kind) =>
      this.noting(candidate[kind], this.keys[kind], () => this.listed.add(kind)),
    );
    return this.noting({ ...candidate, labels, annotations }, this.fields, () => undefined);
  }

  private noting<T extends object>(object: T, read: Set<string>, noteListing: () => void): T {
    const note = (key: string | symbol): void => {
      if (typeof key !== "string" || read.has(key) || key in Object.prototype || key === "toJSON") return;
      read.add(key);
      // The first two frames are this function's and the trap's.
      const frame = usersFrame(new Error(), 2);
      if (frame !== undefined) this.files.add(frame.file);
    };
    const trap =
      <Result>(reflect: (target: T, key: string | symbol) => Result) =>
      (target: T, key: string | symbol): Result => {
        note(key);
        return reflect(target, key);
      };
    return new Proxy(object, {
      get: trap<unknown>(Reflect.get),
      has: trap(Reflect.has),
      getOwnPropertyDescriptor: trap(Reflect.getOwnPropertyDescriptor),
      ownKeys: (target) => {
        noteListing();
        return Reflect.ownKeys(target);
      },
    });
  }
}

function matching(words: readonly string[], pattern: RegExp): string[] {
  return [...new Set(words.filter((word) => pattern.test(word)))];
}

function inUnits(numbers: readonly number[], units: readonly number[]): number[] {
  return [...new Set(numbers.flatMap((number) => (number > 0 ? units.map((unit) => number * unit) : [])))];
}

function withNegatives(words: readonly string[]): string[] {
  return words.flatMap((word) => (Number(word) > 0 ? [word, `-${word}`] : word));
}

function prioritiesAmong(numbers: readonly number[]): number[] {
  const signed = numbers.flatMap((number) => [number, 0 - number]);
  return signed.filter((number) => number >= LOWEST_PRIORITY && number <= HIGHEST_USER_PRIORITY);
}

function pairsOf(kind: PairKind, reads: Reads, source: SourceWords, given: GivenVocabulary): Map<string, Values> {
  const givenValues = new Map(Object.entries(given[kind] ?? {}));
  // A word that ends in a separator is a prefix that the order looks for.
  const guessed = source.words.map((word) => word.replace(/[./-]$/, "$&x"));
  const keys = [
    ...reads.keys[kind],
    ...(reads.listed.has(kind) ? [...COMMON_KEYS, ...matching(guessed, KEY).slice(0, MOST_GUESSED_KEYS)] : []),
  ];
  const written = withNegatives([...source.words, ...source.numbers.map(String)]);
  const others = matching([...COMMON_VALUES, ...written], VALUE[kind]);
  const valuesOf = (key: string): Values => {
    const likely = givenValues.get(key) ?? matching(withNegatives(source.beside(key)), VALUE[kind]);
    return { likely, others: keys.includes(key) ? others.filter((value) => value !== key) : [] };
  };
  return new Map([...givenValues.keys(), ...matching(keys, KEY)].map((key) => [key, valuesOf(key)]));
}

function vocabularyOf(reads: Reads, source: SourceWords, given: GivenVocabulary): Vocabulary {
  const stems = source.words.map((word) => word.replace(/^-+|-+$/g, ""));
  const names = matching(stems, NAME).filter((name) => !/(?:^|-)\d+$/.test(name));
  const ifRead = <T>(fields: readonly string[], values: readonly T[]): readonly T[] =>
    fields.some((field) => reads.fields.has(field)) ? values : [];
  // A word such as "team-" is a prefix, which no whole name has.
  const places = matching(
    [...names, ...source.words.map((word) => word.replace(/-$/, "-a").replace(/^-/, "a-"))],
    NAME,
  );
  const numbersBeside = (field: string): number[] => source.beside(field).map(Number).filter(Number.isInteger);
  const starts = inUnits(source.numbers, SECOND_UNITS).filter((seconds) => seconds <= LATEST_START_SECONDS);
  const nearAmounts = AMOUNT_FIELDS.flatMap(numbersBeside);
  const amounts = [source.numbers, nearAmounts].flatMap((all) => [inUnits(all, [1]), inUnits(all, BYTE_UNITS)]);
  return {
    signals: given.signals ?? ALL_SIGNALS,
    namespaces: given.namespaces ?? [...new Set(["default", ...ifRead(["namespace"], ["kube-system", ...places])])],
    nodes: [...new Set([PLAIN_NODE, ...ifRead(["node"], ["other", ...places])])],
    names: ifRead(["pod", "workload"], [...new Set(["app", ...names])]),
    labels: pairsOf("labels", reads, source, given),
    annotations: pairsOf("annotations", reads, source, given),
    amounts: ifRead(AMOUNT_FIELDS, amounts).filter((group) => group.length > 0),
    priorities: [...PRIORITIES, ...ifRead(["priority"], prioritiesAmong(source.numbers))],
    likelyPriorities: ifRead(["priority"], prioritiesAmong(numbersBeside("priority"))),
    startsSeconds: [...STARTS_SECONDS, ...ifRead(["startedSeconds"], starts)],
  };
}

export function learnVocabulary(
  orders: readonly EvictionOrderChoice[],
  given: GivenVocabulary,
  readSources: SourceReader,
): Vocabulary {
  const custom = orders.filter((order) => typeof order === "function");
  const reads = new Reads();
  const readSource = (): SourceWords => new SourceWords([...custom, readSources([...reads.files])].join("\n"));
  let source = readSource();
  let vocabulary = vocabularyOf(reads, source, given);
  for (let index = 0; index < TRIAL_SITUATIONS && custom.length > 0; index++) {
    const [known, knownFiles] = [reads.count, reads.files.size];
    const drawn = drawSituation(0, index, vocabulary);
    const situation = { ...drawn, workloads: drawn.workloads.slice(0, MOST_WATCHED) };
    for (const order of custom) reads.watch(order, situation);
    if (reads.files.size > knownFiles) source = readSource();
    if (reads.count > known) vocabulary = vocabularyOf(reads, source, given);
  }
  return vocabulary;
}
