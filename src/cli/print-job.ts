import { basename, isAbsolute, normalize, sep } from "node:path";
import { InvalidArgumentError } from "commander";
import { fail } from "../diagnostics/diagnostic.js";
import { Report } from "../diagnostics/report.js";
import { STANDARD_INPUT } from "../host/files.js";
import { sha256 } from "../host/hashing-files.js";
import { VERSION } from "../simulation/version.js";
import { print, printDiagnostics, printJson } from "./console.js";
import { defaultOutFolder } from "./options.js";
import type { LoadedStudy, StudyOptions } from "./study.js";

export interface JobOptions {
  readonly image?: string;
  readonly claim?: string;
}

export const DEFAULT_IMAGE = `podfall:${VERSION}`;
export const DEFAULT_CLAIM = "podfall";
/** With the prefix, the hash and an index, a pod's hostname must fit in 63 characters. */
const LONGEST_STEM = 36;

export function claimName(text: string): string {
  if (/^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError("It must be a Kubernetes name: lower-case letters, digits, '-' and '.'.");
}

export function imageName(text: string): string {
  if (/^[\w][\w.:/@-]*$/.test(text)) return text;
  throw new InvalidArgumentError("It must be an image reference, such as example.com/team/podfall:1.");
}

/** A Job's template cannot be changed, so another sweep needs another name. */
function jobName({ design, inputs }: LoadedStudy, shards: number): string {
  const stem = basename(defaultOutFolder(design.invocation.files)).toLowerCase().slice(0, LONGEST_STEM);
  const hash = sha256(JSON.stringify([design, inputs, shards])).slice(0, 8);
  return `podfall-${stem}-${hash}`.replace(/[^a-z0-9]+/g, "-");
}

function warnOfNeeds(files: readonly string[], options: StudyOptions & JobOptions): void {
  const report = new Report();
  if (options.image === undefined)
    report.warn(
      "job-needs",
      `The Job uses the image ${DEFAULT_IMAGE}, which you must build.`,
      undefined,
      "Name yours with --image.",
    );
  for (const path of [...files, options.evictionOrder ?? "", options.out ?? ""]) {
    if (!isAbsolute(path) && !normalize(path).startsWith(`..${sep}`)) continue;
    const suggestion = "Print the Job from the folder that you will copy to the volume, with paths inside it.";
    report.warn(
      "job-needs",
      `The pods will use the path ${path}, which may not be on their volume.`,
      undefined,
      suggestion,
    );
  }
  printDiagnostics(report.diagnostics);
}

export async function printJob(study: LoadedStudy, shards: number, options: StudyOptions & JobOptions): Promise<void> {
  const { files } = study.design.invocation;
  if (files.includes(STANDARD_INPUT))
    fail("usage", "A Job's pods cannot read your standard input.", undefined, "Save it to a file and name that.");
  warnOfNeeds(files, options);
  const { indexedJob, indexedJobYaml } = await import("../output/indexed-job.js");
  const { image = DEFAULT_IMAGE, claim = DEFAULT_CLAIM, jobs = 1 } = options;
  const name = jobName(study, shards);
  const request = { name, shards, image, claim, jobs, out: options.out ?? `out/${name}` };
  if (options.json) printJson(indexedJob(study.design, request));
  else print(indexedJobYaml(study.design, request));
}
