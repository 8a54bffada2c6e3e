import { inlineJson } from "../markup.js";

export function bytesOf(data: unknown): number {
  return new TextEncoder().encode(inlineJson(data)).length + 1;
}

/** The first items, as many as fit. Items past those are never made. */
export function asManyAsFit<Source, Item>(
  sources: Iterable<Source>,
  bytes: number,
  make: (source: Source) => Item,
): Item[] {
  const items: Item[] = [];
  let left = bytes;
  for (const source of sources) {
    const item = make(source);
    left -= bytesOf(item);
    if (left < 0) break;
    items.push(item);
  }
  return items;
}
