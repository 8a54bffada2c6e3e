// The pieces that pages are laid out from.
import { figure } from "../../units/wording.js";
import type { Tone } from "../account/verdict.js";
import { type Content, html, type Markup } from "./markup.js";

export function card(heading: string, content: Content, id?: string): Markup {
  return html`<section class="card"${id && html` id="${id}"`}><h2>${heading}</h2>${content}</section>`;
}

export function hint(text: Content): Markup {
  return html`<p class="hint">${text}</p>`;
}

/** Text to be typed or pasted. The script adds a button that copies it. */
export function command(text: string): Markup {
  return html`<p class="command"><code>${text}</code></p>`;
}

/** The script draws here. */
export function slot(id: string): Markup {
  return html`<div id="${id}"><noscript>This part needs JavaScript.</noscript></div>`;
}

/** Cards whose charts share the time axis, under the controls that zoom it. */
export function timeline(cards: Content): Markup {
  return html`<div class="timeline"><div id="zoom" role="group" aria-label="Zoom"></div>${cards}</div>`;
}

export const TONE_SYMBOLS = { good: "✓", bad: "✕", unsure: "?", plain: "i" };

export function status(tone: Tone, text: string): Markup {
  return html`<span class="status ${tone}">${TONE_SYMBOLS[tone]} ${text}</span>`;
}

export function tiles(figures: readonly (readonly [label: string, value: string, note?: string])[]): Markup {
  return html`<dl class="tiles">${figures.map(([label, value, note]) => html`<div><dt>${label}</dt><dd>${value}</dd>${note && html`<dd class="note">${note}</dd>`}</div>`)}</dl>`;
}

export function sentences(texts: readonly string[]): Markup {
  return html`<ul class="sentences">${texts.map((text) => html`<li>${text}</li>`)}</ul>`;
}

/** The first few in sight, and the rest a click away. */
export function folded(className: string, items: readonly Content[], inSight: number): Markup {
  const list = (some: readonly Content[]): Markup => html`<ul class="${className}">${some}</ul>`;
  if (items.length <= inSight + 1) return list(items);
  const more = html`<summary>${figure(items.length - inSight)} more</summary>`;
  return html`${list(items.slice(0, inSight))}<details>${more}${list(items.slice(inSight))}</details>`;
}

export interface GridColumn<Row> {
  readonly heading: Content;
  readonly isNumeric?: boolean;
  /** It stays in sight while the table scrolls sideways. If no column says so, the first does. */
  readonly isNaming?: boolean;
  readonly cellOf: (row: Row) => Content;
  /** For cells whose text does not sort, such as amounts with units. */
  readonly sortKeyOf?: (row: Row) => number;
}

export function grid<Row>(
  label: string,
  columns: readonly GridColumn<Row>[],
  rows: readonly Row[],
  isMarked: (row: Row) => boolean = () => false,
): Markup {
  const naming = columns.find(({ isNaming }) => isNaming) ?? columns[0];
  const classOf = (column: GridColumn<Row>): Content => {
    const names = [column.isNumeric && "number", column === naming && "naming"].filter(Boolean);
    return names.length > 0 && html` class="${names.join(" ")}"`;
  };
  const head = columns.map((column) => html`<th scope="col"${classOf(column)}>${column.heading}</th>`);
  const body = rows.map((row) => {
    const cells = columns.map((column) => {
      const key = column.sortKeyOf && html` data-key="${column.sortKeyOf(row)}"`;
      return html`<td${classOf(column)}${key}>${column.cellOf(row)}</td>`;
    });
    return html`<tr${isMarked(row) && html` class="marked"`}>${cells}</tr>`;
  });
  return html`<div class="scroller" tabindex="0" role="region" aria-label="${label}"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}

/** Says so when a list was cut, and where all of it is. */
export function shortfall(shown: number, all: number, things: string, source: string): Content {
  return shown < all && hint(`This page holds ${figure(shown)} of ${figure(all)} ${things}; ${source} has them all.`);
}
