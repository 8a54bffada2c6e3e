import {
  fromDecimal,
  magnitude,
  multiply,
  powerOfTen,
  type Rational,
  rational,
  roundAwayFromZero,
} from "./rational.js";

export type QuantityFormat = "binary" | "decimal" | "exponent";

/** A Kubernetes quantity: an exact amount, and how the API server will spell it. */
export interface Quantity {
  readonly nanos: bigint;
  readonly format: QuantityFormat;
  /** The server keeps a spelling that already looks canonical, such as `1.500` or `1E3`. */
  readonly spelling?: string;
}

const NANOS_PER_UNIT = 1_000_000_000n;
const NANOS_PER_MILLI = 1_000_000n;
const LARGEST_BINARY_NANOS = (2n ** 63n - 1n) * NANOS_PER_UNIT;
const BINARY_SUFFIXES = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_SUFFIXES = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const SHAPE = /^([+-]?)(\d{0,300})(?:\.(\d{0,300}))?([A-Za-z]{0,2}|[eE][+-]?\d{1,3})$/;

/** The most that one of the API's counts can be. */
export const LARGEST_INT32 = 2 ** 31 - 1;

export const ZERO_QUANTITY: Quantity = { nanos: 0n, format: "decimal" };

interface Suffix {
  readonly format: QuantityFormat;
  /** The power of two for a binary suffix, and otherwise of ten. */
  readonly exponent: number;
}

function readSuffix(text: string): Suffix | undefined {
  if (DECIMAL_SUFFIXES.includes(text)) return { format: "decimal", exponent: DECIMAL_SUFFIXES.indexOf(text) * 3 - 9 };
  if (BINARY_SUFFIXES.includes(text)) return { format: "binary", exponent: BINARY_SUFFIXES.indexOf(text) * 10 };
  return /\d/.test(text) ? { format: "exponent", exponent: Number(text.slice(1)) } : undefined;
}

/** Whether Kubernetes' parser takes its int64 fast path and finds the text canonical, and so keeps it as written. */
function keepsSpelling(whole: string, fraction: string, { format, exponent }: Suffix): boolean {
  const digits = whole + fraction;
  if (format === "binary") return fraction === "" && whole.length + exponent * 0.3 <= 14 && BigInt(whole) % 8n !== 0n;
  const scale = exponent - fraction.length;
  return digits.length <= 18 && scale >= -9 && scale % 3 === 0 && !digits.endsWith("000") && digits[0] !== "0";
}

/** A quantity together with the value as written, before Kubernetes rounds or caps it. */
export function parseExactQuantity(input: string): { value: Rational; quantity: Quantity } | undefined {
  const text = input.trim();
  const parts = text === "" ? null : SHAPE.exec(text);
  const suffix = parts && readSuffix(parts[4]);
  if (!parts || !suffix) return undefined;
  const whole = parts[2].replace(/^0+/, "") || "0";
  const fraction = parts[3] ?? "";
  const unit = suffix.format === "binary" ? rational(2n ** BigInt(suffix.exponent)) : powerOfTen(suffix.exponent);
  const value = multiply(fromDecimal(`${parts[1]}${whole}.${fraction}`), unit);
  const quantity = quantityOf(value, suffix.format);
  return { value, quantity: keepsSpelling(whole, fraction, suffix) ? { ...quantity, spelling: text } : quantity };
}

export function parseQuantity(text: string): Quantity | undefined {
  return parseExactQuantity(text)?.quantity;
}

export function quantityOf(value: Rational, format: QuantityFormat): Quantity {
  const nanos = roundAwayFromZero(multiply(value, rational(NANOS_PER_UNIT)));
  if (format !== "binary") return { nanos, format };
  if (magnitude(nanos) > LARGEST_BINARY_NANOS) {
    return { nanos: nanos < 0n ? -LARGEST_BINARY_NANOS : LARGEST_BINARY_NANOS, format };
  }
  return { nanos, format: nanos !== 0n && magnitude(nanos) < NANOS_PER_UNIT ? "decimal" : format };
}

export function wholeQuantity(units: number, format: QuantityFormat = "decimal"): Quantity {
  return { nanos: BigInt(Math.floor(units)) * NANOS_PER_UNIT, format };
}

export function milliQuantity(millis: number): Quantity {
  return { nanos: BigInt(Math.floor(millis)) * NANOS_PER_MILLI, format: "decimal" };
}

/** What the API server keeps in a resource list: thousandths, rounded away from zero. */
export function storedQuantity(quantity: Quantity): Quantity {
  if (quantity.nanos % NANOS_PER_MILLI === 0n) return quantity;
  const nanos = roundAwayFromZero(rational(quantity.nanos, NANOS_PER_MILLI)) * NANOS_PER_MILLI;
  return { nanos, format: quantity.format };
}

/** A sum is spelled in the family of its first term that is not zero. */
export function addQuantities(a: Quantity, b: Quantity): Quantity {
  return { nanos: a.nanos + b.nanos, format: a.nanos === 0n ? b.format : a.format };
}

export function subtractQuantities(a: Quantity, b: Quantity): Quantity {
  return addQuantities(a, { nanos: -b.nanos, format: b.format });
}

function inUnitsOf(nanos: bigint, unit: bigint): number {
  return Number(roundAwayFromZero({ numerator: nanos, denominator: unit }));
}

export function toMillis(quantity: Quantity): number {
  return inUnitsOf(quantity.nanos, NANOS_PER_MILLI);
}

/** Whole bytes or pieces, rounded up: `500m` of memory is one byte. */
export function toUnits(quantity: Quantity): number {
  return inUnitsOf(quantity.nanos, NANOS_PER_UNIT);
}

export function isWhole(quantity: Quantity): boolean {
  return quantity.nanos % NANOS_PER_UNIT === 0n;
}

function withoutFactor(value: bigint, factor: bigint): [rest: bigint, times: number] {
  let rest = value;
  let times = 0;
  for (; rest % factor === 0n; times++) rest /= factor;
  return [rest, times];
}

export function formatQuantity(quantity: Quantity): string {
  const { nanos, format, spelling } = quantity;
  if (spelling !== undefined) return spelling;
  if (nanos === 0n) return "0";
  if (format === "binary" && isWhole(quantity) && magnitude(nanos) >= 1024n * NANOS_PER_UNIT) {
    const [rest, times] = withoutFactor(nanos / NANOS_PER_UNIT, 1024n);
    return `${rest}${BINARY_SUFFIXES[times] ?? ""}`;
  }
  const [rest, times] = withoutFactor(nanos, 1000n);
  // Past exa the server has no suffix and prints none, so 1000E comes back as 1.
  if (format !== "exponent") return `${rest}${DECIMAL_SUFFIXES[times] ?? ""}`;
  return times === 3 ? `${rest}` : `${rest}e${times * 3 - 9}`;
}

/** Measured bytes as the kubelet prints them: `12Gi`, `76700Ki`, `16106128000`. */
export function formatBytes(bytes: number): string {
  return formatQuantity(wholeQuantity(bytes, "binary"));
}

/** The quantity after it is printed and parsed again. A binary amount that prints with no suffix comes back decimal. */
export function rereadQuantity(quantity: Quantity): Quantity {
  const { nanos, format } = quantity;
  if (format === "decimal" || (format === "binary" && nanos % (1024n * NANOS_PER_UNIT) === 0n)) return quantity;
  return parseQuantity(formatQuantity(quantity)) ?? quantity;
}
