import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { textOf } from "../input/files.js";
import {
  parseRecording,
  type Recording,
  recordingName,
  recordingText,
  strayRecordings,
} from "../studies/regression/recording.js";
import { hostFiles } from "./files.js";
import { writeWhole } from "./result-folder.js";

/** The recordings beside one scenario, for one eviction order. */
export class Recordings {
  private constructor(
    private readonly file: string,
    private readonly cases: readonly string[],
    private readonly order: string | undefined,
    private readonly neighbours: readonly string[],
  ) {}

  static async beside(file: string, cases: readonly string[], order: string | undefined): Promise<Recordings> {
    return new Recordings(file, cases, order, await readdir(dirname(file)).catch(() => []));
  }

  pathOf(caseName: string | undefined): string {
    return join(dirname(this.file), recordingName(basename(this.file), caseName, this.cases, this.order));
  }

  has(caseName: string | undefined): boolean {
    return this.neighbours.includes(basename(this.pathOf(caseName)));
  }

  async read(caseName: string | undefined): Promise<Recording> {
    const path = this.pathOf(caseName);
    return parseRecording(path, textOf(await hostFiles.read(path, "manifestBytes")));
  }

  write(recording: Recording): Promise<void> {
    return writeWhole(this.pathOf(recording.case ?? undefined), recordingText(recording));
  }

  get warnings(): Diagnostic[] {
    return strayRecordings(basename(this.file), this.cases, this.neighbours).map((name) => ({
      severity: "warning",
      code: "stale-recording",
      message: `${join(dirname(this.file), name)} belongs to no case of ${this.file}, so nothing is held against it.`,
      suggestion: "If the case was renamed, record it with --update and delete this file.",
    }));
  }
}
