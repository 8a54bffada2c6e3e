// What the page of a search shows beyond its account.
import type { Trial } from "../../studies/runner/runner.js";
import type { ChartSeries, ChartSpec, Unit } from "../pages/page-data.js";
import type { ReplayFocus } from "../pages/replay-charts.js";
import type { Section } from "./search-account.js";

const BARS_A_CHART = 20;
const MOST_CHARTS = 200;

export interface BarCard {
  readonly heading: string;
  /** Past the first, a menu has them. */
  readonly charts: readonly ChartSpec[];
  readonly hint?: string;
}

export interface StoryReplay extends ReplayFocus {
  readonly heading: string;
  readonly runs: readonly { readonly label: string; readonly trial: Trial }[];
  /** Whether it comes before the account's sections, or after them. */
  readonly isFirst: boolean;
  /** A stretch of time that the page offers to zoom to. */
  readonly span?: { readonly label: string; readonly fromMs: number; readonly toMs: number };
}

export interface SearchStory {
  readonly bars: readonly BarCard[];
  readonly replay?: StoryReplay;
  readonly sections?: readonly Section[];
}

export interface BarKind<Row> extends Pick<ChartSeries, "label" | "colour"> {
  /** Undefined where the row has no such bar. */
  readonly barOf: (row: Row) => { readonly value: number; readonly text: string } | undefined;
}

/** A bar of each kind for each row, in as many charts as that takes. No rows give no card. */
export function barCards<Row>(
  { heading, title, unit, hint }: { heading: string; title: string; unit: Unit; hint?: string },
  rows: readonly Row[],
  nameOf: (row: Row) => string,
  kinds: readonly BarKind<Row>[],
): BarCard[] {
  const size = Math.floor(BARS_A_CHART / kinds.length);
  const count = Math.ceil(rows.length / size);
  const charts = Array.from({ length: Math.min(MOST_CHARTS, count) }, (_, part): ChartSpec => {
    const some = rows.slice(part * size, (part + 1) * size);
    const series = kinds.map(({ label, colour, barOf }): ChartSeries => {
      const bars = some.flatMap((row, at) => {
        const bar = barOf(row);
        return bar ? { ...bar, at } : [];
      });
      const [x, y, texts] = [bars.map(({ at }) => at), bars.map(({ value }) => value), bars.map(({ text }) => text)];
      return { label, colour, shape: "area", x, y, texts };
    });
    const range = `${part * size + 1} to ${part * size + some.length} of ${rows.length}`;
    return {
      title: count > 1 ? `${title}, ${range}` : title,
      unit,
      bars: some.map(nameOf),
      series: series.filter(({ x }) => x.length > 0),
    };
  });
  return rows.length > 0 ? [{ heading, charts, hint }] : [];
}
