// Rows are formatted straight into bytes, because a string for each cell costs more than simulating the row does.
import { type ColumnType, rounded } from "./table.js";

const FIRST_BYTES = 16 * 1024;
/** The most that a number's fast path writes, and more than a text's last word can overhang. */
const SPARE_BYTES = 24;
/** Within these bounds a number has at most 15 digits, which are then exactly those that JavaScript prints. */
const MOST_WHOLE = 1e9 - 1;
const MOST_SCALE = 1e6;
const ZERO = "0".charCodeAt(0);
/** The cache holds the names of a large cluster's pods, and is emptied when it reaches either bound. */
const MOST_CACHED = { texts: 50_000, characters: 2_000_000 };

/** UTF-8, packed four bytes to a word so that it is quick to copy. */
export interface EncodedText {
  readonly words: readonly number[];
  readonly length: number;
}

export function encoded(text: string | Uint8Array): EncodedText {
  const bytes = typeof text === "string" ? Buffer.from(text) : text;
  const { length } = bytes;
  const words: number[] = [];
  // A read past the end gives undefined, which shifts as 0.
  for (let at = 0; at < length; at += 4)
    words.push(bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24));
  return { words, length };
}

/** The bytes of a table's texts. Each distinct text is formatted once, and a cell often repeats the one above it. */
export class TableTexts {
  private readonly byText = new Map<string, EncodedText>();
  private cachedLength = 0;
  /** By column. */
  private readonly lastTexts: string[];
  private readonly lastBytes: EncodedText[];

  /** Dates come in order of time, so they are not cached. */
  constructor(
    private readonly columns: readonly { readonly type: ColumnType }[],
    private readonly format: Readonly<Record<"text" | "date", (text: string) => string | Uint8Array>>,
  ) {
    this.lastTexts = columns.map(() => "");
    this.lastBytes = columns.map(() => encoded(""));
  }

  /** For a text that is not empty. */
  of(column: number, text: string): EncodedText {
    if (text !== this.lastTexts[column]) {
      const isDate = this.columns[column].type === "date";
      this.lastBytes[column] = isDate ? encoded(this.format.date(text)) : (this.byText.get(text) ?? this.add(text));
      this.lastTexts[column] = text;
    }
    return this.lastBytes[column];
  }

  private add(text: string): EncodedText {
    if (this.byText.size >= MOST_CACHED.texts || this.cachedLength >= MOST_CACHED.characters) {
      this.byText.clear();
      this.cachedLength = 0;
    }
    const bytes = encoded(this.format.text(text));
    this.byText.set(text, bytes);
    this.cachedLength += text.length;
    return bytes;
  }
}

/** A number without an exponent, which a spreadsheet in another locale could misread. */
export function plainDigits(value: number): string {
  const text = String(value);
  return text.includes("e") ? value.toLocaleString("en", { useGrouping: false, maximumFractionDigits: 20 }) : text;
}

/** Collects the bytes of rows until they are taken. */
export class RowBytes {
  length = 0;
  private bytes = Buffer.allocUnsafeSlow(FIRST_BYTES);
  private view = new DataView(this.bytes.buffer);
  private room = FIRST_BYTES - SPARE_BYTES;
  private readonly decimalMarkByte: number;

  constructor(private readonly decimalMark: string = ".") {
    this.decimalMarkByte = decimalMark.charCodeAt(0);
  }

  addText({ words, length }: EncodedText): void {
    if (this.length + length > this.room) this.grow(length);
    const { view } = this;
    for (let index = 0, at = this.length; index < words.length; index++, at += 4) view.setInt32(at, words[index], true);
    this.length += length;
  }

  addByte(byte: number): void {
    if (this.length >= this.room) this.grow(1);
    this.view.setUint8(this.length++, byte);
  }

  /** Adds the `plainDigits` of a finite number, `rounded` to this scale. */
  addNumber(value: number, scale: number): void {
    if (!(value >= 0 && value < MOST_WHOLE && scale <= MOST_SCALE)) {
      this.addText(encoded(plainDigits(rounded(value, scale)).replace(".", this.decimalMark)));
      return;
    }
    if (this.length >= this.room) this.grow(1);
    const whole = value | 0;
    const fraction = whole === value ? 0 : (Math.round(value * scale) - whole * scale) | 0;
    this.addWhole(fraction === scale ? whole + 1 : whole);
    if (fraction > 0 && fraction < scale) this.addFraction(fraction, scale | 0);
  }

  /** Adds a whole number of up to eight digits, and returns it as a text that is quicker to add again. */
  addRepeatable(value: number): EncodedText {
    const from = this.length;
    this.addNumber(value, 1);
    const { view } = this;
    return { words: [view.getInt32(from, true), view.getInt32(from + 4, true)], length: this.length - from };
  }

  /** The bytes so far, which hold only until more are added. It starts afresh. */
  take(): Buffer {
    const taken = this.bytes.subarray(0, this.length);
    this.length = 0;
    return taken;
  }

  private addWhole(value: number): void {
    const { view, length } = this;
    let end = length + 1;
    for (let rest = value; rest > 9; rest = (rest / 10) | 0) end++;
    for (let at = end - 1, rest = value; at >= length; at--) {
      const tens = (rest / 10) | 0;
      view.setUint8(at, ZERO + rest - tens * 10);
      rest = tens;
    }
    this.length = end;
  }

  /** Writes `scale + fraction`, whose leading 1 holds the place of the decimal mark, and drops the trailing zeros. */
  private addFraction(fraction: number, scale: number): void {
    const markAt = this.length;
    let digits = scale + fraction;
    while (digits % 10 === 0) digits = (digits / 10) | 0;
    this.addWhole(digits);
    this.view.setUint8(markAt, this.decimalMarkByte);
  }

  private grow(byLength: number): void {
    const larger = Buffer.allocUnsafeSlow(2 * (this.length + byLength + SPARE_BYTES));
    this.bytes.copy(larger, 0, 0, this.length);
    this.bytes = larger;
    this.view = new DataView(larger.buffer);
    this.room = larger.length - SPARE_BYTES;
  }
}
