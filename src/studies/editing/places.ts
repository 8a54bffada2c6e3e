import type { Span } from "../../diagnostics/diagnostic.js";

/** The span itself if it is in `file`, or else the import there that led to it. `readAt` has the place that asked for each file. */
export function placeIn(
  file: string,
  span: Span | undefined,
  readAt: ReadonlyMap<string, Span | undefined>,
): Span | undefined {
  let place = span;
  for (let steps = 0; place && place.file !== file; steps++)
    place = steps < readAt.size ? readAt.get(place.file) : undefined;
  return place;
}
