import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { type DataFile, openDataFile, refuseForm } from "../data-forms.js";
import type { SourceFile } from "../files.js";
import type { FileOptions } from "../measurements/context.js";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../measurements/json.js";
import { readEvent } from "./event-objects.js";
import { readNotebook } from "./notebook.js";
import { addLook, noObservations, type Observations } from "./observations.js";
import { readPod } from "./pod-objects.js";
import { readKubectlText } from "./text/read-text.js";
import { parseYamlObjects } from "./yaml-objects.js";

interface ApiObject {
  readonly file: string;
  readonly kind: string | undefined;
  readonly object: JsonObject;
}

/** The items of an `EventList` or a `PodList` carry no kind of their own, and a watch may wrap each in `object`. */
function objectsIn(document: unknown, file: string): ApiObject[] {
  const { kind, items, object: watched } = objectOf(document);
  const list = [items, document].find(Array.isArray);
  const listKind = stringOf(kind)?.replace(/List$/, "");
  return objectsOf(list ?? [watched ?? document]).map((object) => ({
    file,
    kind: stringOf(object.kind) ?? listKind,
    object,
  }));
}

function itemsOf(documents: readonly unknown[], file: string): ApiObject[] {
  const all = documents.flatMap((document) => objectsIn(document, file));
  const wanted = all.filter(
    (it) => it.kind === "Event" || (it.kind === "Pod" && objectOf(it.object.status).phase !== undefined),
  );
  if (wanted.length > 0) return wanted;
  const message =
    all.length === 0 ? `${file} is an empty list.` : `${file} holds no events, and no pods with a status.`;
  const advice =
    "Save kubectl get events -o json or kubectl get pods -o json, with -n or -A. Events expire after an hour.";
  return fail("bad-observation", message, startOf(file), advice);
}

/** kubectl's own complaint, saved in place of a table, is taken for the output of `kubectl top`. */
function refuseWithoutDeaths(file: SourceFile, data: DataFile & { readonly text: string }): never {
  const place = startOf(file.name);
  if (/CPU\(cores\)|\dMi/i.test(data.text)) refuseForm(file, data, "pods or events", place, "Give it after --usage.");
  const message = `${file.name} holds only a message from kubectl, and no pods or events.`;
  return fail("bad-observation", message, place, "Check the namespace, with -n or -A. Events expire after an hour.");
}

/** Reads the files of `--with`. A file's format is told from its content, not from its name. */
export async function readObservations(
  files: readonly SourceFile[],
  options: FileOptions,
  timeZone: string,
): Promise<Observations> {
  const found = noObservations();
  const lists: ApiObject[][] = [];
  for (const file of files) {
    const data = openDataFile(file, options, startOf(file.name));
    if ("values" in data) lists.push(itemsOf(data.values, file.name));
    else if (data.form === "yaml") lists.push(itemsOf(parseYamlObjects(data.text, file.name), file.name));
    else if (data.form === "kubectl") readKubectlText(data.text, file.name, found);
    else if (data.form === "table") await readNotebook(file, options, timeZone, found);
    else refuseWithoutDeaths(file, data);
  }
  // Events are read first, because they give the time of an eviction that a pod's status may lack.
  const items = lists.flat();
  const [events, pods] = ["Event", "Pod"].map((wanted) => items.filter(({ kind }) => kind === wanted));
  for (const { object, file } of events) readEvent(object, file, found);
  for (const { object, file } of pods) readPod(object, file, found);
  if (events.length > 0) addLook(found, "events");
  if (pods.length > 0) addLook(found, "pods");
  return found;
}
