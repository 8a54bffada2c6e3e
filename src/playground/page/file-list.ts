// The dropped files and folders, each with the statements that would use it.
import { dirname, relative } from "pathe";
import type { SourceFile } from "../../input/files.js";
import { button, element } from "../../output/pages/browser/elements.js";
import { groupedBy } from "../../units/lists.js";
import { counted } from "../../units/wording.js";
import { rootOf } from "./dropped-files.js";

export interface FileActions {
  open(file: SourceFile): void;
  insert(statement: string): void;
  remove(root: string): void;
}

export const isScenario = ({ name }: SourceFile): boolean => /\.pf$/i.test(name);
export const isManifest = ({ name }: SourceFile): boolean => /\.(ya?ml|json)$/i.test(name);
const isData = (file: SourceFile): boolean => !isScenario(file) && !/\.ya?ml$/i.test(file.name);

/** The path as a scenario of this name writes it. */
export function quotedPath(root: string, scenarioName: string): string {
  return `"${(relative(dirname(scenarioName), root) || ".").replace(/["\\]/g, "\\$&")}"`;
}

function curveName(root: string): string {
  const words = root.replace(/\.\w+$/, "").match(/\p{L}[\p{L}\p{N}]*/gu) ?? [];
  return [...words, "trace"].join("-");
}

function offers(root: string, files: readonly SourceFile[], scenarioName: string, actions: FileActions): HTMLElement[] {
  const path = quotedPath(root, scenarioName);
  const insert = (word: string, statement: string): HTMLElement =>
    button(word, () => actions.insert(statement), `Write: ${statement}`);
  return [
    ...files
      .filter(isScenario)
      .map((file) => button(`Open ${relative(root, file.name)}`.trim(), () => actions.open(file))),
    ...(files.some(isManifest) ? [insert("import", `import ${path}`)] : []),
    ...(files[0].name === root && isData(files[0])
      ? [insert("trace", `curve ${curveName(root)} = trace(${path})`)]
      : []),
    ...(files.some(isData) ? [insert("measured", `measured ${path}`)] : []),
  ];
}

export function fileItems(
  dropped: readonly SourceFile[],
  filesRead: readonly string[],
  scenarioName: string,
  actions: FileActions,
): HTMLElement[] {
  const read = new Set(filesRead);
  return Array.from(
    groupedBy(dropped, ({ name }) => rootOf(name)),
    ([root, files]) => {
      const unused = files.filter(({ name }) => !read.has(name));
      const isFolder = files[0].name !== root;
      const count = `${files.length - unused.length} of ${counted(files.length, "file")} in use`;
      return element(
        "li",
        {},
        element("code", {}, isFolder ? `${root}/` : root),
        element("span", { class: "soft" }, isFolder ? count : unused.length > 0 ? "not in use" : "in use"),
        ...(unused.length > 0 ? offers(root, unused, scenarioName, actions) : []),
        button("✕", () => actions.remove(root), `Remove ${root}`),
      );
    },
  );
}
