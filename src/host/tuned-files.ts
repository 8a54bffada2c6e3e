// What `tune` writes: the scenario's patches, a kustomization and, on request, the manifests themselves.

import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { basename, relative, sep } from "node:path";
import { dump } from "js-yaml";
import { fail } from "../diagnostics/diagnostic.js";
import { textOf } from "../input/files.js";
import { formatScenario } from "../input/language/format.js";
import { type FieldEdit, objectsIn, rewritten, withEdits } from "../input/manifests/text/rewrite.js";
import type { JsonObject } from "../input/measurements/json.js";
import type { Scenario } from "../scenario/scenario.js";
import { editsOf, mergePatchOf } from "../studies/tune/manifest-edits.js";
import type { Tunables, TuningProposal } from "../studies/tune/settings.js";
import { replaceFiles } from "./replace-files.js";
import type { ResultFolder } from "./result-folder.js";

export const TUNED_FILES = { changes: "changes.pf", patch: "patch.yaml", kustomization: "kustomization.yaml" } as const;

interface Manifest {
  readonly file: string;
  readonly bytes: Uint8Array;
  readonly objects: readonly JsonObject[];
  /** A list for each object. */
  readonly edits: readonly (readonly FieldEdit[])[];
}

/** The manifests that the whole scenario imports, but for pipes, which cannot be read again. */
export function manifestsOf(scenario: Scenario, editable: Tunables, proposal: TuningProposal): Manifest[] {
  return scenario.declarations.flatMap((each) => {
    if (each.type !== "imported" || !statSync(each.file, { throwIfNoEntry: false })?.isFile()) return [];
    const { file } = each;
    const isOfNodes =
      each.objects.length > 0 && each.objects.every(({ type }) => type === "kubelet" || type === "node");
    if (isOfNodes || /^kustomization\b/i.test(basename(file))) return [];
    const bytes = readFileSync(file);
    const objects = objectsIn(file, textOf({ name: file, bytes }));
    const edits = objects.map((object) => editsOf(object, editable, proposal));
    return objects.some(({ kind }) => kind) ? { file, bytes, objects, edits } : [];
  });
}

/** Without a proposal, or without a manifest that it changes, earlier files are retired. Returns the names written. */
export function writeTunedFiles(
  folder: ResultFolder,
  statements: readonly string[] | undefined,
  manifests: readonly Manifest[],
): string[] {
  const patches = manifests.flatMap(({ objects, edits }) =>
    objects.flatMap((object, index) =>
      edits[index].length > 0 ? dump(mergePatchOf(object, withEdits(object, edits[index]), edits[index])) : [],
    ),
  );
  const kustomization = {
    apiVersion: "kustomize.config.k8s.io/v1beta1",
    kind: "Kustomization",
    resources: manifests.map(({ file }) => relative(folder.path, file).replaceAll(sep, "/")),
    patches: [{ path: TUNED_FILES.patch }],
    // kustomize would sort the objects, and the order in which they are created decides where pods go.
    sortOptions: { order: "fifo" },
  };
  const contents = {
    // It begins with a comment, which may follow a last line that has no line break.
    [TUNED_FILES.changes]:
      statements && formatScenario(["# Written by podfall tune. Append it to the scenario.", ...statements].join("\n")),
    [TUNED_FILES.patch]: patches.length > 0 && `# Written by podfall tune.\n${patches.join("---\n")}`,
    [TUNED_FILES.kustomization]:
      patches.length > 0 &&
      `# Written by podfall tune. Build it with: kustomize build --load-restrictor LoadRestrictionsNone\n${dump(kustomization)}`,
  };
  return Object.entries(contents).flatMap(([name, text]) => {
    if (text) folder.write(name, text);
    else folder.retire(name);
    return text ? name : [];
  });
}

/** Returns the files that it changed. */
export async function editManifests(manifests: readonly Manifest[]): Promise<string[]> {
  const replacements = manifests
    .filter(({ edits }) => edits.some(({ length }) => length > 0))
    .map(({ file, bytes, edits }) => {
      if (!isUtf8(bytes))
        fail(
          "cannot-write",
          `${file} is not UTF-8, so it cannot be edited in place.`,
          undefined,
          "No manifest was changed. Save it as UTF-8.",
        );
      const [, mark, text] = /^(\uFEFF?)(.*)$/s.exec(Buffer.from(bytes).toString()) ?? [];
      return { file, before: bytes, after: Buffer.from(`${mark}${rewritten(file, text, edits)}`) };
    });
  await replaceFiles(replacements);
  return replacements.map(({ file }) => file);
}
