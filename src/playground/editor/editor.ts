import { acceptCompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic as LintDiagnostic, lintGutter, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { OffsetRange } from "../../studies/editing/scenario-text.js";
import type { PlacedDiagnostic } from "../workspace.js";
import { type Assistant, assistance } from "./assistance.js";
import { scenarioLanguage } from "./language.js";

/** A slide is shown at once. Typing is given a pause, so that half a word is not called a mistake. */
export type EditKind = "typed" | "slid" | "replaced";

const SLIDE = "input.type.slide";
const REPLACEMENT = "replace";

function lintOf({ range, severity, code, message, suggestion, fixes }: PlacedDiagnostic): LintDiagnostic[] {
  if (range === undefined) return [];
  const actions = fixes.map((insert) => ({
    name: `Change to ${insert}`,
    apply: (view: EditorView, from: number, to: number) => view.dispatch({ changes: { from, to, insert } }),
  }));
  return [
    {
      from: range.start,
      to: range.end,
      severity: severity === "advice" ? "info" : severity,
      source: code,
      message: suggestion ? `${message} ${suggestion}` : message,
      actions,
    },
  ];
}

export class Editor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, assistant: Assistant, onEdit: (kind: EditKind) => void) {
    // Tab only accepts a completion, and otherwise moves on, so that the keyboard is never trapped here.
    const keys = [
      { key: "Tab", run: acceptCompletion },
      { key: "F8", run: nextDiagnostic },
    ];
    this.view = new EditorView({
      parent,
      extensions: [
        scenarioLanguage,
        syntaxHighlighting(classHighlighter),
        assistance(assistant),
        lineNumbers(),
        lintGutter(),
        history(),
        indentOnInput(),
        bracketMatching(),
        closeBrackets(),
        placeholder("Write a scenario, choose an example, or drop your manifests here."),
        keymap.of([...keys, ...closeBracketsKeymap, ...defaultKeymap, ...searchKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": "Scenario" }),
        EditorView.updateListener.of(({ docChanged, transactions: [first] }) => {
          if (docChanged)
            onEdit(first.isUserEvent(SLIDE) ? "slid" : first.isUserEvent(REPLACEMENT) ? "replaced" : "typed");
        }),
      ],
    });
  }

  get text(): string {
    return this.view.state.doc.toString();
  }

  /** Undo brings the earlier text back. */
  open(text: string): void {
    this.replace({ start: 0, end: this.view.state.doc.length }, text);
    this.view.dispatch({ selection: { anchor: 0 }, scrollIntoView: true });
  }

  /** The same scenario in another layout, so the cursor keeps its line. */
  reformat(text: string): void {
    const { number } = this.view.state.doc.lineAt(this.view.state.selection.main.head);
    this.replace({ start: 0, end: this.view.state.doc.length }, text);
    const { doc } = this.view.state;
    this.view.dispatch({ selection: { anchor: doc.line(Math.min(number, doc.lines)).to } });
  }

  replace({ start: from, end: to }: OffsetRange, insert: string): void {
    this.view.dispatch({
      changes: { from, to, insert },
      userEvent: REPLACEMENT,
      annotations: isolateHistory.of("full"),
    });
  }

  /** The steps of one drag are undone together. */
  slide({ start: from, end: to }: OffsetRange, insert: string): void {
    this.view.dispatch({ changes: { from, to, insert }, userEvent: SLIDE });
  }

  reveal({ start, end }: OffsetRange): void {
    const { length } = this.view.state.doc;
    const selection = { anchor: Math.min(start, length), head: Math.min(end, length) };
    this.view.dispatch({ selection, scrollIntoView: true });
    this.view.focus();
  }

  /** For a change to the page that may take room from the editor, and so hide the line that is being typed. */
  keepingCursorInSight(change: () => void): void {
    const { view } = this;
    const bottom = (): number => view.scrollDOM.getBoundingClientRect().bottom;
    const cursor = view.coordsAtPos(view.state.selection.main.head)?.bottom ?? Infinity;
    const wasAbove = cursor <= bottom();
    change();
    if (view.hasFocus && wasAbove && cursor > bottom()) view.dispatch({ scrollIntoView: true });
  }

  mark(diagnostics: readonly PlacedDiagnostic[]): void {
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics.flatMap(lintOf)));
  }
}
