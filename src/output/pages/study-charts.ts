import { groupedBy } from "../../units/lists.js";
import { percent } from "../../units/wording.js";
import { type ChartGroup, type ChartSeries, type ChartSpec, DASHES_IN_TURN, PALETTE_SIZE } from "./page-data.js";
import type { StudyPageData, StudyPoint } from "./study-data.js";

type Line = readonly [label: string, points: readonly StudyPoint[]];

/** The lines of one chart, and what the menu calls it. */
type Batch = readonly [name: string, lines: readonly Line[]];

/** A point's case, or its value of one param, in words. */
type Dimension = (point: StudyPoint) => string;

/** The case and the params after the first pick the line for as long as there are colours, and then the chart. */
function batchesOf({ params, points, named }: StudyPageData): Batch[] {
  const dimensions: Dimension[] = [
    ...(points.some(({ caseName }) => caseName !== points[0].caseName)
      ? [(point: StudyPoint) => point.caseName ?? ""]
      : []),
    ...params
      .map(
        ({ name }, at): Dimension =>
          ({ texts }) =>
            `${name} = ${texts[at]}`,
      )
      .slice(1),
  ];
  const labelBy =
    (some: readonly Dimension[]): Dimension =>
    (point) =>
      some.map((textOf) => textOf(point)).join(", ");
  const isTooMany = (_: Dimension, at: number): boolean =>
    at > 0 && new Set(points.map(labelBy(dimensions.slice(0, at + 1)))).size > PALETTE_SIZE;
  const inChart = dimensions.some(isTooMany) ? dimensions.findIndex(isTooMany) : dimensions.length;
  const batches = [...groupedBy(points, labelBy(dimensions.slice(inChart)))].flatMap(([name, some]) => {
    const lines = [...groupedBy(some, labelBy(dimensions.slice(0, inChart)))].map(
      ([label, line]): Line => [label, line.sort((a, b) => a.values[0] - b.values[0])],
    );
    return Array.from({ length: Math.ceil(lines.length / PALETTE_SIZE) }, (_, at): Batch => {
      const part = lines.slice(at * PALETTE_SIZE, (at + 1) * PALETTE_SIZE);
      return [[name, lines.length > PALETTE_SIZE && `from ${part[0][0]}`].filter(Boolean).join(", "), part];
    });
  });
  // The page opens on the chart that holds the row which the verdict names.
  const nameOf = labelBy(dimensions);
  const holdsNamed = ([, lines]: Batch): number =>
    Number(named.length > 0 && lines.some(([, [first]]) => nameOf(first) === nameOf(named[0])));
  return batches.sort((a, b) => holdsNamed(b) - holdsNamed(a));
}

const rounded = (value: number | undefined): number | null =>
  value === undefined ? null : Math.round(value * 1e6) / 1e6;

function seriesOf(
  [label, points]: Line,
  fallback: string,
  read: (point: StudyPoint) => number | undefined,
): ChartSeries {
  const x = points.map(({ values }) => values[0]);
  return { label: label || fallback, shape: "dots", colour: 0, x, y: points.map((point) => rounded(read(point))) };
}

function rateSeries(line: Line, seeds: number): ChartSeries {
  return {
    ...seriesOf(line, "Pass rate", ({ passRate }) => passRate),
    low: line[1].map(({ passRate, passRateLow }) => rounded(seeds > 1 ? passRateLow : passRate)),
    high: line[1].map(({ passRate, passRateHigh }) => rounded(seeds > 1 ? passRateHigh : passRate)),
  };
}

/** A value that had fewer seeds than the rest is a ring, and no line joins it to them. */
function rateLine([label, points]: Line, { answer, seeds }: StudyPageData): ChartSeries[] {
  const whole = rateSeries([label, points.filter(({ runs }) => runs === seeds)], seeds);
  const early = rateSeries([label, points.filter(({ runs }) => runs < seeds)], seeds);
  const rings: ChartSeries = { ...early, label: `${early.label}, stopped early`, shape: "rings" };
  const rates = [whole, rings].filter(({ x }) => x.length > 0);
  if (answer === undefined) return rates;
  const x = points.map(({ values }) => values[0]);
  return [
    ...rates,
    { label: `Target, ${percent(answer.target)}`, shape: "line", colour: "muted", dash: "dotted", x, y: answer.target },
  ];
}

function passRates(lines: readonly Line[], data: StudyPageData): Pick<ChartSpec, "series" | "isGrid"> {
  if (lines.length === 1) return { series: rateLine(lines[0], data) };
  const series = lines.map((line) => ({
    ...rateSeries(line, data.seeds),
    early: line[1].flatMap(({ runs, values }) => (runs < data.seeds ? values[0] : [])),
  }));
  return { series, isGrid: true };
}

/** Lines with the same costs would hide each other, so they are drawn as one. */
function costs(lines: readonly Line[]): Pick<ChartSpec, "series"> {
  const all = lines.map((line) => seriesOf(line, "Cost", ({ cost }) => cost?.p50));
  const series = [...groupedBy(all, ({ x, y }) => JSON.stringify([x, y])).values()].map((same, at) => ({
    ...same[0],
    label:
      same.length === all.length && all.length > 1
        ? "Cost, the same for all"
        : same.map(({ label }) => label).join("; "),
    colour: at,
    dash: DASHES_IN_TURN[at % DASHES_IN_TURN.length],
  }));
  return { series };
}

/** Pass rate and cost against the first param. */
export function studyCharts(data: StudyPageData): ChartGroup[] {
  const { params, answer, currency, points, named, hasExpectations } = data;
  const [param] = params;
  if (param === undefined) return [];
  const batches = batchesOf(data);
  const value = answer?.value;
  const group = (slot: string, title: string, unit: ChartSpec["unit"], plot: typeof passRates): ChartGroup => ({
    slot,
    shown: 1,
    menu: "chart",
    charts: batches.map(([name, lines]) => ({
      title: name ? `${title}: ${name}` : title,
      ...(name && { choice: name, note: title }),
      unit,
      axis: {
        label: param.name,
        unit: param.unit,
        texts: Object.fromEntries(lines.flatMap(([, line]) => line.map(({ values, texts }) => [values[0], texts[0]]))),
      },
      answer: value === undefined ? undefined : { x: value, label: `Answer: ${named[0].texts[0]}` },
      ...plot(lines, data),
    })),
  });
  return [
    ...(hasExpectations ? [group("pass-rate", "Runs that kept every expectation", "share", passRates)] : []),
    ...(points.some(({ cost }) => cost?.worst)
      ? [group("cost", `Median cost of a run${currency && `, ${currency}`}`, "money", costs)]
      : []),
  ];
}
