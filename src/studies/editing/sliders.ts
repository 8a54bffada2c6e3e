// The params whose value a slider can move, which it does by rewriting one number of the text.
import { Numeral } from "../../input/language/tokens.js";
import { type OffsetRange, type Phrase, rangeOf, type ScenarioText, unquoted } from "./scenario-text.js";

/** Its range is that of the number, without the unit. */
export interface Slider extends OffsetRange {
  readonly name: string;
  /** The whole value, as written. */
  readonly expression: string;
  readonly value: number;
  readonly decimals: number;
  /** False for what may be a count. */
  readonly isDivisible: boolean;
}

export interface SliderScale {
  readonly max: number;
  readonly step: number;
  readonly decimals: number;
}

const ONE_UNIT = /^(\d+(?:\.(\d+))?)[A-Za-z%]*$/;
/** The draws whose first argument is their middle. */
const CENTRED_DRAWS = ["normal", "lognormal"];
const REACH = 4;
const SMALLEST_MAX_STEPS = 10;

function sliderOf({ tokens }: Phrase, text: string): Slider | undefined {
  const [, name, , ...value] = tokens;
  const isDraw = CENTRED_DRAWS.includes(value[0].image) && value[1]?.image === "(" && value[3]?.image === ",";
  const number = isDraw ? value[2] : value.length === 1 ? value[0] : undefined;
  const match = number?.tokenType === Numeral ? ONE_UNIT.exec(number.image) : null;
  if (number === undefined || match === null) return undefined;
  const [, digits, fraction = ""] = match;
  return {
    name: unquoted(name),
    expression: text.slice(value[0].startOffset, rangeOf(value[value.length - 1]).end),
    start: number.startOffset,
    end: number.startOffset + digits.length,
    value: Number(digits),
    decimals: fraction.length,
    isDivisible: isDraw || /(i|[GMdh%])$/.test(number.image),
  };
}

/** One for each param of the file itself, outside its cases. A `set` takes the place of the value that it replaces. */
export function slidersIn({ phrases, text }: ScenarioText): Slider[] {
  const definitions = ["param", "set"].flatMap((word) =>
    phrases.filter(({ tokens }) => tokens[0]?.image === word && tokens[2]?.image === "=" && tokens.length > 3),
  );
  const inForce = new Map(definitions.map((phrase) => [unquoted(phrase.tokens[1]), phrase]));
  return [...inForce.values()].flatMap((phrase) => sliderOf(phrase, text) ?? []);
}

/** From 0 to about four times the value, in steps of the last digit written, or in tenths for the likes of `2Gi`. */
export function scaleOf({ value, isDivisible, decimals: written }: Slider): SliderScale {
  const decimals = isDivisible && value > 0 && value < 10 ? Math.max(1, written) : written;
  const step = Number(`1e-${decimals}`);
  const reach = Math.max(value * REACH, step * SMALLEST_MAX_STEPS);
  const magnitude = 10 ** Math.floor(Math.log10(reach));
  return { max: Number((Math.ceil(reach / magnitude) * magnitude).toPrecision(2)), step, decimals };
}
