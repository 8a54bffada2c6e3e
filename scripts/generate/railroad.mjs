// One page of syntax diagrams, with no script and nothing to fetch.
import railroad from "railroad-diagrams";
import { STATEMENTS, TOKEN_WORDS } from "./examples.mjs";
import { NOTES, tokensOf } from "./rules.mjs";

const STYLE = `
:root { color-scheme: light dark; --word: light-dark(#dcf2dd, #1f4025); --rule: light-dark(#e1ebfb, #22375a); }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
h2 { font: bold 1rem monospace; margin: 1.5rem 0 0; }
.diagram { overflow-x: auto; }
pre { margin: 0.5rem 0; padding: 0.5rem; background: light-dark(#f4f5f7, #22272f); font-size: 14px; white-space: pre-wrap; }
p { margin: 0.5rem 0; }
@media print { section { break-inside: avoid; } svg { max-width: 100%; height: auto; } }
:target h2 { background: var(--rule); }
nav a { margin-right: 0.5em; }
path { fill: none; stroke: currentColor; stroke-width: 1.5; }
rect { fill: var(--rule); stroke: currentColor; }
rect[rx] { fill: var(--word); }
text { fill: currentColor; font: 14px monospace; text-anchor: middle; }
svg a:hover { text-decoration: underline; }`;

function drawn(term) {
  switch (term.type) {
    case "literal":
      return railroad.Terminal(term.text);
    case "sequence":
      return railroad.Sequence(...term.items.map(drawn));
    case "choice":
      return railroad.Choice(0, ...term.items.map(drawn));
    case "optional":
      return railroad.Optional(drawn(term.item));
    case "repeat":
      return railroad.OneOrMore(drawn(term.item));
    default:
      return railroad.NonTerminal(term.text);
  }
}

/** Draws a diagram, and links each box that has square corners, as rules and tokens do. The library draws no links. */
function diagram(term) {
  const svg = railroad.Diagram(drawn(term)).toString().replaceAll("\n", "");
  return svg.replace(/<rect(?![^>]* rx=)[^>]*><\/rect><text[^>]*>(\w+)<\/text>/g, '<a href="#$1">$&</a>');
}

/** The words that a term can start with. */
function openingWords(term, rules) {
  if (term.type === "literal") return [term.text];
  if (term.type === "rule") return openingWords(rules.get(term.text), rules);
  return (term.type === "choice" ? term.items : term.items.slice(0, 1)).flatMap((item) => openingWords(item, rules));
}

function explained(table, name) {
  if (!(name in table)) throw new Error(`${name} needs an entry in scripts/generate/examples.mjs.`);
  return table[name];
}

export function railroadPage(rules, patterns) {
  const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const section = (name, body) => `<section id="${name}"><h2>${name}</h2>${body}</section>`;
  const index = (links) => `<nav>${links.map(([text, id]) => `<a href="#${id}">${text}</a>`).join(" ")}</nav>`;
  const bodies = new Map(rules.map(({ name, body }) => [name, body]));
  const statements = bodies.get("statement").items.map(({ text }) => text);
  const words = statements.flatMap((name) => openingWords(bodies.get(name), bodies).map((word) => [word, name]));
  const exampleOf = (name) => {
    const [topic, ...lines] = explained(STATEMENTS, name);
    const link = `<a href="../docs/${topic.includes("#") ? topic : `language.md#${topic}`}">What it means</a>`;
    return `<pre>${escaped(lines.join("\n"))}</pre><p>${link}</p>`;
  };
  const ruleSection = ({ name, body }) =>
    section(name, `<div class="diagram">${diagram(body)}</div>${statements.includes(name) ? exampleOf(name) : ""}`);
  const tokenNames = tokensOf(patterns).map(([name]) => name);
  const tokenSection = (name) => {
    const [meaning, example] = explained(TOKEN_WORDS, name);
    return section(name, `<p>${escaped(meaning)}</p><pre>${escaped(example)}</pre>`);
  };
  const others = [...bodies.keys(), ...tokenNames].filter((name) => !statements.includes(name));
  return `<!doctype html>
<!-- Generated from the parser by \`npm run grammar\`. -->
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>podfall's grammar</title>
<style>${STYLE}
</style>
<h1>podfall's grammar</h1>
<p>Follow a line from left to right. Type a round box as it stands; click a square one to see what it holds.
<a href="../docs/language.md">The language reference</a> says what the words mean.</p>
<p>A statement starts with one of these words:</p>
${index(words.sort(([a], [b]) => a.localeCompare(b, "en")))}
<p>The other rules, and the tokens:</p>
${index(others.map((name) => [name, name]))}
<ul>${NOTES.map((note) => `<li>${escaped(note)}</li>`).join("")}</ul>
${rules.map(ruleSection).join("\n")}
${tokenNames.map(tokenSection).join("\n")}
</html>
`;
}
