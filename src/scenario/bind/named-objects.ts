import picomatch from "picomatch";
import { fail, placeOf, type Span } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { suggest } from "../../diagnostics/suggest.js";
import { invariant } from "../../engine/invariant.js";
import { appendTo } from "../../units/lists.js";
import type { Word } from "../syntax.js";

interface Named {
  readonly name: string;
  readonly namespace?: string;
  readonly kind?: string;
}

/** Holds one object, so that a patch can replace the object without changing its place in any index. */
export interface Slot<Item> {
  value: Item;
  readonly span?: Span;
}

export function isGlob(text: string): boolean {
  return /[*?]/.test(text);
}

export function globMatcher(pattern: string, span?: Span): (text: string) => boolean {
  checkLimit("globLength", pattern.length, span);
  checkLimit("globStars", pattern.split("*").length - 1, span);
  const matches = picomatch(pattern, { dot: true, bash: true, nonegate: true, noextglob: true, nobrace: true });
  // Given a second argument, as `filter` gives, picomatch returns an object, which is always true.
  return (text) => matches(text);
}

function fullName({ name, namespace }: Named): string {
  return namespace === undefined ? name : `${namespace}/${name}`;
}

/** Objects of one kind, in the order added, found by `name`, `namespace/name` or a glob. */
export class NamedObjects<Item extends Named> {
  private readonly slots = new Set<Slot<Item>>();
  private readonly byName = new Map<string, Slot<Item>[]>();

  constructor(readonly noun: string) {}

  get items(): Item[] {
    return Array.from(this.slots, ({ value }) => value);
  }

  exactly(item: Named): Slot<Item> | undefined {
    return this.byName.get(fullName(item))?.find(({ value }) => value.kind === item.kind && value.name === item.name);
  }

  add(value: Item, span?: Span): Slot<Item> {
    const earlier = this.exactly(value);
    if (earlier !== undefined) {
      const where = earlier.span ? `, at ${placeOf(earlier.span)}` : "";
      const isLoopCopy = span !== undefined && earlier.span !== undefined && placeOf(span) === placeOf(earlier.span);
      const suggestion = isLoopCopy
        ? `To give each copy its own name, put the loop's variable in braces and the name in quotes, as in "api-{zone}".`
        : `To change it, write: patch ${this.noun === "workload" ? "" : `${this.noun} `}${value.name} { … }`;
      fail(
        "duplicate",
        `There is already a ${value.kind ?? this.noun} "${fullName(value)}"${where}.`,
        span,
        suggestion,
      );
    }
    const slot = { value, span };
    this.slots.add(slot);
    for (const name of new Set([value.name, fullName(value)])) appendTo(this.byName, name, slot);
    return slot;
  }

  update(changes: Named & Partial<Item>): void {
    const slot = this.exactly(changes);
    invariant(slot, "an object exists before it is updated");
    slot.value = { ...slot.value, ...changes };
  }

  remove(slot: Slot<Item>): void {
    this.slots.delete(slot);
    for (const name of [slot.value.name, fullName(slot.value)]) {
      this.byName.set(name, this.byName.get(name)?.filter((each) => each !== slot) ?? []);
    }
  }

  matching(text: string, kind?: string, span?: Span): Slot<Item>[] {
    let found = this.byName.get(text) ?? [];
    if (found.length === 0 && isGlob(text)) {
      const matches = globMatcher(text, span);
      found = [...this.slots].filter(({ value }) => matches(text.includes("/") ? fullName(value) : value.name));
    }
    return found.filter(({ value }) => kind === undefined || value.kind === kind);
  }

  /** Like `matching`, but it is an error if nothing matches, or if a short name fits two objects. */
  find({ text, span }: Word, kind?: string): Slot<Item>[] {
    const found = this.matching(text, kind, span);
    if (found.length === 0) {
      const names = this.items
        .filter((item) => kind === undefined || item.kind === kind)
        .map((item) => (text.includes("/") ? fullName(item) : item.name));
      const what = kind ?? this.noun;
      fail(
        "unknown-name",
        isGlob(text) ? `No ${what} matches "${text}".` : `There is no ${what} "${text}".`,
        span,
        suggest(text, names),
      );
    }
    if (found.length === 1 || isGlob(text)) return found;
    const fits = found.slice(0, 4).map(({ value }) => `${value.kind ?? this.noun} ${fullName(value)}`);
    return fail(
      "ambiguous-name",
      `"${text}" could be ${fits.join(" or ")}.`,
      span,
      "Add its namespace or, in a patch or action, its kind before it.",
    );
  }
}
