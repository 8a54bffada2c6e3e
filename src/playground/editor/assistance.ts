// Completion and hover, with the language server's answers.
import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { element } from "../../output/pages/browser/elements.js";
import type { completionsAt } from "../../studies/editing/completion.js";
import type { Hover } from "../../studies/editing/hover.js";

export interface Assistant {
  complete(text: string, offset: number): Promise<ReturnType<typeof completionsAt> | undefined>;
  hover(text: string, offset: number): Promise<Hover | undefined>;
}

const ICONS = { keyword: "keyword", property: "property", function: "function", value: "variable", object: "class" };

/** The answers use only paragraphs, code and indented blocks. All of it becomes text nodes. */
function rendered(markdown: string): HTMLElement {
  const blocks = markdown.split("\n\n").map((block) => {
    if (block.startsWith("    ")) return element("pre", {}, block.replace(/^ {4}/gm, ""));
    return element("p", {}, ...block.split("`").map((text, index) => (index % 2 ? element("code", {}, text) : text)));
  });
  return element("div", { class: "help" }, ...blocks);
}

export function assistance(assistant: Assistant): Extension {
  const complete = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
    const found = await assistant.complete(state.doc.toString(), pos);
    if (!found || (found.start === pos && !explicit && !/[([]/.test(state.sliceDoc(pos - 1, pos)))) return null;
    const options = found.items.map(({ label, kind, detail, markdown }) => ({
      label,
      detail,
      type: ICONS[kind],
      info: markdown === undefined ? undefined : () => rendered(markdown),
    }));
    return { from: found.start, options, validFor: /^\p{L}[\p{L}\p{N}_./-]*$/u };
  };
  return [
    autocompletion({ override: [complete] }),
    hoverTooltip(async ({ state }, offset) => {
      const hover = await assistant.hover(state.doc.toString(), offset);
      return hover ? { pos: hover.start, end: hover.end, create: () => ({ dom: rendered(hover.markdown) }) } : null;
    }),
  ];
}
