import { dirname, isAbsolute, join, normalize, relative } from "pathe";
import picomatch from "picomatch/posix.js";
import { fail, type Span, startOf } from "../diagnostics/diagnostic.js";
import { checkLimit, type LimitName } from "../diagnostics/limits.js";
import { suggest } from "../diagnostics/suggest.js";
import { type Files, type FolderContents, IN_FOLDER, NOT_DATA, type SourceFile } from "../input/files.js";
import type { ReadCache } from "../input/read-cache.js";

const GLOB_OPTIONS = { nocase: true, ignore: "**/node_modules/**" };

export function sourceFileOf(path: string, content: string | Uint8Array): SourceFile {
  return { name: normalize(path), bytes: typeof content === "string" ? new TextEncoder().encode(content) : content };
}

/** Files held in memory, which paths, folders and globs find as they do on a disk. Of two with one name, the later counts. */
export class GivenFiles implements Files {
  private readonly byName: ReadonlyMap<string, SourceFile>;
  /** For each file that was read, the place that asked for it. */
  readonly readAt = new Map<string, Span | undefined>();

  /** `byNameOnly` are found by their own path, and by no folder or glob. */
  constructor(
    private readonly files: readonly SourceFile[],
    byNameOnly: readonly SourceFile[] = [],
    readonly cache?: ReadCache,
  ) {
    this.byName = new Map([...byNameOnly, ...files].map((file) => [file.name, file]));
  }

  async find(
    pattern: string,
    from: string | undefined,
    span?: Span,
    contents: FolderContents = "manifests",
  ): Promise<string[]> {
    const folder = from === undefined ? "." : dirname(from);
    const path = (isAbsolute(pattern) ? normalize(pattern) : join(folder, pattern)).replace(/(?<=.)\/$/, "");
    if (this.byName.has(path)) return [path];
    const names = [...new Set(this.files.map(({ name }) => name))].sort();
    const inFolder = names.filter((name) => path === "." || name.startsWith(`${path}/`));
    if (inFolder.length > 0) {
      const { glob, kinds } = IN_FOLDER[contents];
      const isWanted = picomatch(glob, GLOB_OPTIONS);
      const found = inFolder.filter((name) => isWanted(relative(path, name)) && !NOT_DATA.test(name));
      return found.length > 0 ? found : fail("cannot-read", `The folder ${path} holds no ${kinds} file.`, span);
    }
    const isMatch = picomatch(path, GLOB_OPTIONS);
    const matches = names.filter((name) => isMatch(name));
    if (matches.length > 0) return matches;
    const others = names.filter((name) => name !== from).map((name) => relative(folder, name));
    return fail("cannot-read", `None of the files given is ${path}.`, span, suggest(pattern, others));
  }

  async identify(name: string): Promise<string> {
    return normalize(name);
  }

  async read(name: string, limit: LimitName, span?: Span): Promise<SourceFile> {
    const file = this.byName.get(normalize(name)) ?? fail("cannot-read", `None of the files given is ${name}.`, span);
    checkLimit(limit, file.bytes.length, span ?? startOf(name));
    this.readAt.set(file.name, span);
    return file;
  }
}
