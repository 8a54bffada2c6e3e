import { createHash } from "node:crypto";
import type { Span } from "../diagnostics/diagnostic.js";
import type { LimitName } from "../diagnostics/limits.js";
import type { Files, SourceFile } from "../input/files.js";
import { hostFiles } from "./files.js";

export function sha256(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex");
}

/** Files, with the names and a hash of all that was read, so that results can say what they come from. */
export class HashingFiles implements Files {
  readonly find: Files["find"];
  readonly identify: Files["identify"];
  readonly hashes = new Map<string, string>();

  constructor(private readonly files: Files = hostFiles) {
    this.find = files.find;
    this.identify = files.identify;
  }

  async read(name: string, limit: LimitName, span?: Span): Promise<SourceFile> {
    const file = await this.files.read(name, limit, span);
    this.hashes.set(file.name, sha256(file.bytes));
    return file;
  }

  get hash(): string {
    return sha256([...new Set(this.hashes.values())].sort().join());
  }

  /** Sorted, since files are read side by side and finish in any order. */
  get names(): string[] {
    return [...this.hashes.keys()].sort();
  }
}
