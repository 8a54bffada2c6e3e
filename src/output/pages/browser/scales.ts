import { MEBIBYTE } from "../../../units/bytes.js";
import { formatDuration } from "../../../units/duration.js";
import { figure, memory, money, percent } from "../../../units/wording.js";
import type { ChartSpec, Colour, Unit } from "../page-data.js";

export function inUnit(value: number, unit: Unit): string {
  switch (unit) {
    case "mebibytes":
      return memory(value * MEBIBYTE);
    case "bytes":
      return memory(value);
    case "seconds":
      return formatDuration(value * 1000);
    case "share":
      return percent(value);
    case "millicores":
      return `${figure(value)}m`;
    case "money":
      return money(value, "");
    default:
      return figure(value, Math.abs(value) < 100 ? 3 : 1);
  }
}

/** A place on a param's axis. */
export function placeText({ texts, unit }: NonNullable<ChartSpec["axis"]>, value: number): string {
  return texts?.[value] ?? inUnit(value, unit);
}

/** Steps between ticks that read as round in this unit. */
export function stepsFor(unit: Unit): number[] {
  if (unit === "mebibytes" || unit === "bytes") return Array.from({ length: 60 }, (_, power) => 2 ** (power - 6));
  const steps = Array.from({ length: 20 }, (_, power) =>
    [1, 2, 5].map((step) => Number(`${step}e${power - 4}`)),
  ).flat();
  return unit === "count" ? steps.filter((step) => step >= 1) : steps;
}

export function variableOf(colour: Colour | "card" | "line" | "soft"): string {
  return typeof colour === "number" ? `--series-${colour}` : `--${colour}`;
}

/** Read at each drawing, because the theme may have changed. */
export function paintOf(colour: Colour | "card" | "line" | "soft"): string {
  return getComputedStyle(document.documentElement).getPropertyValue(variableOf(colour)).trim();
}
