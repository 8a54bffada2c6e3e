// podfall's answers, in the Language Server Protocol's shapes.
import { pathToFileURL } from "node:url";
import * as lsp from "vscode-languageserver/node.js";
import type { TextDocument } from "vscode-languageserver-textdocument";
import type { Diagnostic, Span } from "../../diagnostics/diagnostic.js";
import { replacementsIn } from "../../diagnostics/suggest.js";
import type { Completion } from "../../studies/editing/completion.js";
import { placeIn } from "../../studies/editing/places.js";
import { type OffsetRange, type Phrase, rangeOf } from "../../studies/editing/scenario-text.js";
import type { AnalysedText } from "./open-scenario.js";

const SEVERITIES = {
  error: lsp.DiagnosticSeverity.Error,
  warning: lsp.DiagnosticSeverity.Warning,
  advice: lsp.DiagnosticSeverity.Information,
};
const COMPLETION_KINDS = {
  keyword: lsp.CompletionItemKind.Keyword,
  property: lsp.CompletionItemKind.Property,
  function: lsp.CompletionItemKind.Function,
  value: lsp.CompletionItemKind.Variable,
  object: lsp.CompletionItemKind.Class,
};
const SYMBOL_KINDS: ReadonlyMap<string, lsp.SymbolKind> = new Map([
  ["param", lsp.SymbolKind.Constant],
  ["curve", lsp.SymbolKind.Function],
  ["formula", lsp.SymbolKind.Function],
  ["metric", lsp.SymbolKind.Function],
  ["namespace", lsp.SymbolKind.Namespace],
  ["case", lsp.SymbolKind.Module],
  ["for", lsp.SymbolKind.Array],
  ["at", lsp.SymbolKind.Event],
  ["expect", lsp.SymbolKind.Boolean],
  ["import", lsp.SymbolKind.File],
]);
const LONGEST_SYMBOL = 80;

export function rangeIn(document: TextDocument, { start, end }: OffsetRange): lsp.Range {
  return { start: document.positionAt(start), end: document.positionAt(end) };
}

function rangeOfSpan({ line, column, length = 1 }: Span): lsp.Range {
  return lsp.Range.create(line - 1, column - 1, line - 1, column - 1 + length);
}

export function locationOf(span: Span, file: string, document: TextDocument): lsp.Location {
  return { uri: span.file === file ? document.uri : pathToFileURL(span.file).href, range: rangeOfSpan(span) };
}

/** A mistake in another file is shown on the import that led there, with a link. */
export function diagnosticOf(diagnostic: Diagnostic, { analysis, readAt }: AnalysedText): lsp.Diagnostic {
  const { severity, code, message, span, suggestion } = diagnostic;
  const { file } = analysis.source;
  const place = placeIn(file, span, readAt);
  const elsewhere = span?.file === file ? undefined : span;
  return {
    range: place ? rangeOfSpan(place) : lsp.Range.create(0, 0, 0, 0),
    severity: SEVERITIES[severity],
    code,
    source: "podfall",
    message: `${elsewhere ? `${elsewhere.file}:${elsewhere.line}: ` : ""}${message}${suggestion ? ` ${suggestion}` : ""}`,
    relatedInformation: elsewhere && [
      { message, location: { uri: pathToFileURL(elsewhere.file).href, range: rangeOfSpan(elsewhere) } },
    ],
  };
}

export function fixesOf(diagnostic: Diagnostic, snapshot: AnalysedText, document: TextDocument): lsp.CodeAction[] {
  const { span, suggestion } = diagnostic;
  if (span?.file !== snapshot.analysis.source.file || suggestion === undefined) return [];
  const range = rangeOfSpan(span);
  return replacementsIn(suggestion, document.getText(range)).map((newText) => ({
    title: `Change to ${newText}`,
    kind: lsp.CodeActionKind.QuickFix,
    diagnostics: [diagnosticOf(diagnostic, snapshot)],
    edit: { changes: { [document.uri]: [{ range, newText }] } },
  }));
}

export function completionItemOf({ label, kind, detail, markdown }: Completion, range: lsp.Range): lsp.CompletionItem {
  const documentation = markdown === undefined ? undefined : { kind: lsp.MarkupKind.Markdown, value: markdown };
  return { label, kind: COMPLETION_KINDS[kind], detail, documentation, textEdit: { range, newText: label } };
}

/** Statements and inner blocks. Properties would bury them. */
export function symbolsOf(phrases: readonly Phrase[], document: TextDocument): lsp.DocumentSymbol[] {
  return phrases.flatMap((phrase) => {
    const { tokens, parent, bodyStart, children } = phrase;
    const kind = SYMBOL_KINDS.get(tokens[0]?.image);
    if (tokens.length === 0 || (parent && bodyStart === undefined && kind === undefined)) return [];
    const last = tokens[2]?.image === "=" ? tokens[1] : tokens[tokens.length - 1];
    const heading = rangeIn(document, { start: phrase.start, end: rangeOf(last).end });
    return {
      name: document.getText(heading).replace(/\s+/g, " ").slice(0, LONGEST_SYMBOL) || "?",
      kind: kind ?? lsp.SymbolKind.Class,
      range: rangeIn(document, phrase),
      selectionRange: heading,
      children: symbolsOf(children, document),
    };
  });
}
