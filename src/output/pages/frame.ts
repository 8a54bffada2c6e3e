import { script, styles } from "page-assets";
import { VERSION } from "../../simulation/version.js";
import { factsOf, type Provenance } from "../account/provenance.js";
import type { Caveats, Tone } from "../account/verdict.js";
import { card, command, TONE_SYMBOLS } from "./blocks.js";
import { type Content, html, inlineJson, Markup } from "./markup.js";
import type { PageData } from "./page-data.js";

export interface Banner {
  readonly tone: Tone;
  readonly verdict: string;
  /** The paragraphs that explain the verdict. */
  readonly remarks?: readonly string[];
  readonly caveats?: Caveats;
}

export interface Frame extends Banner {
  readonly title: string;
  readonly subtitle?: string;
  /** The line under the title. */
  readonly setting: Content;
  readonly body: Content;
  /** One for each command whose results are on the page. */
  readonly provenances: readonly Provenance[];
  /** The tables and other results in the page's folder. */
  readonly dataFiles?: readonly string[];
  readonly data: PageData;
}

function provenanceList(provenance: Provenance): Markup {
  const facts = factsOf(provenance).map(([label, text]) => html`<dt>${label}</dt><dd>${text}</dd>`);
  return html`<dl class="facts"><dt>Command</dt><dd>${command(provenance.command)}</dd>${facts}</dl>`;
}

function dataLinks(names: readonly string[]): Content {
  const links = names.map((name, at) => html`${at > 0 && ", "}<a href="${encodeURIComponent(name)}">${name}</a>`);
  const proviso = html`<span class="why">${names.length > 1 ? "They are" : "It is"} beside this page, not in it.</span>`;
  return names.length > 0 && html`<dl class="facts" id="tables"><dt>Data</dt><dd>${links}. ${proviso}</dd></dl>`;
}

function caveatList({ cautions, accepted }: Caveats): Content {
  const items = [
    ...cautions.map(
      ({ headline, details }) => html`<li>${headline} <span class="why">${details.join(" ")}</span></li>`,
    ),
    ...accepted.map((text) => html`<li class="why">${text}</li>`),
  ];
  return items.length > 0 && html`<ul class="caveats" id="caveats">${items}</ul>`;
}

/** A whole page, which needs no other file and no network. */
export function framed(frame: Frame): string {
  const {
    title,
    subtitle,
    setting,
    tone,
    verdict,
    remarks = [],
    caveats,
    body,
    provenances,
    dataFiles = [],
    data,
  } = frame;
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="podfall">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}${subtitle && `: ${subtitle}`} · podfall</title>
<link rel="icon" href="data:,">
<style>${new Markup(styles)}</style>
</head>
<body>
<main>
<header>
<h1>${title}${subtitle && html` <span class="subtitle">${subtitle}</span>`}</h1>
<p class="setting">${setting}</p>
</header>
<div class="verdict ${tone}" id="verdict">
<span class="badge" aria-hidden="true">${TONE_SYMBOLS[tone]}</span>
<div><p class="lead">${verdict}</p>${remarks.map((text) => text && html`<p>${text}</p>`)}</div>
</div>
${caveats && caveatList(caveats)}
${body}
${card("How this was made", [provenances.map(provenanceList), dataLinks(dataFiles)], "provenance")}
<footer>Made by podfall ${VERSION}. This is a simulation: it is as true as the scenario and the assumptions behind it.</footer>
</main>
<script type="application/json" id="data">${new Markup(inlineJson(data))}</script>
<script>${new Markup(script)}</script>
</body>
</html>
`.source;
}
