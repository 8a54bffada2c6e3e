import { fail, type Span } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { nearest } from "../../diagnostics/suggest.js";
import type { Quantity } from "../../units/quantity.js";
import type { Labels } from "../objects/labels.js";
import type { Resources } from "../objects/pod.js";
import { isNone, type PropertyEntry, type Word } from "../syntax.js";
import { type BindContext, PropertyValue, refuseKey, within } from "./property-value.js";

/** Everything given for one property in one block, however many lines it was spread over. */
export class Entries {
  constructor(
    readonly word: Word,
    private readonly entries: readonly PropertyEntry[],
    private readonly example: string,
    readonly context: BindContext,
  ) {}

  get isNone(): boolean {
    return this.entries.length === 1 && this.entries[0].key === undefined && isNone(this.entries[0].value);
  }

  get hasKeys(): boolean {
    return this.entries.some(({ key }) => key !== undefined);
  }

  private refuseShape(what: string, span: Span): never {
    return fail(
      "bad-value",
      `${this.word.text} ${what}.`,
      span,
      `Write it like this: ${this.word.text} ${this.example}`,
    );
  }

  list(): PropertyValue[] {
    return this.entries.map(({ key, value }) => {
      return key ? this.refuseShape("takes no key", key.span) : new PropertyValue(this.word.text, value, this.context);
    });
  }

  one(): PropertyValue {
    const [first, second] = this.list();
    if (second)
      fail("duplicate", `${this.word.text} takes one value, and already has it.`, second.span, "Remove one of them.");
    return first;
  }

  /** Reads the property's one value, or gives `undefined` for `none`. */
  optional<T>(read: (value: PropertyValue) => T): T | undefined {
    return this.isNone ? undefined : read(this.one());
  }

  /** `base` overridden key by key. `none` removes a key or, standing alone, all of them. */
  merged<T, Key extends string = string>(
    base: Iterable<readonly [Key, T]>,
    read: (value: PropertyValue) => T,
    keys?: readonly Key[] | ((key: Word) => void),
  ): Map<Key, T> {
    if (this.isNone) return new Map();
    const merged = new Map(base);
    const seen = new Set<string>();
    for (const { key, isBelow, value } of this.entries) {
      this.context.report.attempt(() => {
        if (key === undefined && value.type === "number" && seen.size > 0)
          fail("bad-value", "This value has no key.", value.span, "A comma separates keys. For a fraction, write 1.5.");
        if (key === undefined) this.refuseShape("takes keys with values", value.span);
        if (isBelow && !this.example.includes("<")) this.refuseShape('joins key and value with "="', key.span);
        if (typeof keys === "function") keys(key);
        else if (keys && !keys.includes(key.text as Key)) refuseKey(key.text, key.span, this.word.text, keys);
        if (seen.has(key.text))
          fail("duplicate", `${this.word.text} already has "${key.text}" here.`, key.span, "Remove one of them.");
        seen.add(key.text);
        if (isNone(value)) merged.delete(key.text as Key);
        else merged.set(key.text as Key, read(new PropertyValue(key.text, value, within(this.context, key.text))));
      });
    }
    checkLimit("keys", merged.size, this.word.span);
    return merged;
  }

  /** Gives the values by key, for a property whose keys differ in kind. A key set to `none` maps to `undefined`. */
  fields<Key extends string>(keys?: readonly Key[]): Map<Key, PropertyValue | undefined> {
    const removed = this.entries.flatMap(({ key, value }) =>
      key && isNone(value) ? [[key.text as Key, undefined] as const] : [],
    );
    return new Map([...removed, ...this.merged([], (value) => value, keys)]);
  }

  labels(base: Labels): Labels {
    return this.merged(base, (value) => value.text());
  }

  /** Reads a resource list, which may have the `standard` names and any extended resource, such as `nvidia.com/gpu`. */
  resources(
    base: Resources,
    standard: readonly string[],
    read: (value: PropertyValue) => Quantity = (value) => value.quantity(),
  ): Resources {
    return this.merged(base, read, ({ text, span }) => {
      const isExtended = /\/|hugepages-\d/.test(text) && nearest(text, standard) === undefined;
      if (!standard.includes(text) && !isExtended) refuseKey(text, span, this.word.text, standard);
    });
  }
}
