import { checkLimit } from "../../diagnostics/limits.js";
import type { SourceFile } from "../../input/files.js";
import { sumOf } from "../../units/lists.js";

export interface ChosenFile {
  /** With the folders from the one that was dropped. */
  readonly name: string;
  readonly file: File;
}

interface FolderHandle {
  readonly kind: "directory";
  readonly name: string;
  values(): AsyncIterable<FolderHandle | FileSystemFileHandle>;
}

interface HandleSource {
  getAsFileSystemHandle?(): Promise<FolderHandle>;
}

const READ_IN_FOLDER = /\.(pf|ya?ml|json|csv|tsv|txt|xlsx)$/i;
const SKIPPED_IN_FOLDER = /^(\.|node_modules$)/;

function isWanted(name: string, isFile: boolean): boolean {
  return !SKIPPED_IN_FOLDER.test(name) && (!isFile || READ_IN_FOLDER.test(name));
}

async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const entries: FileSystemEntry[] = [];
  for (;;) {
    const some = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (some.length === 0) return entries;
    entries.push(...some);
  }
}

async function filesUnderEntry(folder: FileSystemDirectoryEntry): Promise<ChosenFile[]> {
  const found = (await entriesOf(folder))
    .filter(({ name, isFile }) => isWanted(name, isFile))
    .map(async (entry) => {
      if (!entry.isFile) return filesUnderEntry(entry as FileSystemDirectoryEntry);
      const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
      return [{ name: entry.fullPath.slice(1), file }];
    });
  return (await Promise.all(found)).flat();
}

async function filesUnderHandle(folder: FolderHandle, path: string = folder.name): Promise<ChosenFile[]> {
  const found: ChosenFile[][] = [];
  for await (const handle of folder.values()) {
    const name = `${path}/${handle.name}`;
    if (!isWanted(handle.name, handle.kind === "file")) continue;
    found.push(
      handle.kind === "file" ? [{ name, file: await handle.getFile() }] : await filesUnderHandle(handle, name),
    );
  }
  return found.flat();
}

export function chosen(files: Iterable<File>): ChosenFile[] {
  return Array.from(files, (file) => ({ name: file.name, file }));
}

/** Chromium reads no entries for a page opened from a disk, and only Chromium has handles. */
function filesOfItem(item: DataTransferItem & HandleSource): Promise<ChosenFile[]> | ChosenFile[] {
  const entry = item.webkitGetAsEntry();
  if (entry?.isDirectory)
    return item.getAsFileSystemHandle?.().then(filesUnderHandle) ?? filesUnderEntry(entry as FileSystemDirectoryEntry);
  const file = item.getAsFile();
  return chosen(file ? [file] : []);
}

/** Call it within the event: the browser empties the transfer afterwards. */
async function filesIn({ items }: DataTransfer): Promise<ChosenFile[]> {
  return (await Promise.all(Array.from(items, filesOfItem))).flat();
}

/** The file or folder that was dropped, for a file in it. */
export function rootOf(name: string): string {
  return name.split("/")[0];
}

/** What is dropped again replaces what was there, so a file that has left a folder is gone. */
export async function withAdded(earlier: readonly SourceFile[], added: readonly ChosenFile[]): Promise<SourceFile[]> {
  const roots = new Set(added.map(({ name }) => rootOf(name)));
  const kept = earlier.filter(({ name }) => !roots.has(rootOf(name)));
  const sizes = [...kept.map(({ bytes }) => bytes.length), ...added.map(({ file }) => file.size)];
  checkLimit("droppedBytes", sumOf(sizes), undefined, "Nothing was added.");
  const read = added.map(async ({ name, file }) => ({ name, bytes: new Uint8Array(await file.arrayBuffer()) }));
  return [...kept, ...(await Promise.all(read))];
}

/** Covers the page while files are dragged over it, so that neither the editor nor the report's frame takes them. */
export function acceptDrops(cover: HTMLElement, onDrop: (files: Promise<ChosenFile[]>) => void): void {
  const onFiles = (type: "dragenter" | "dragover" | "drop", act: (transfer: DataTransfer) => void): void => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      cover.hidden = type === "drop";
      act(event.dataTransfer);
    };
    addEventListener(type, listener, { capture: true });
  };
  onFiles("dragenter", () => undefined);
  onFiles("dragover", () => undefined);
  onFiles("drop", (transfer) => onDrop(filesIn(transfer)));
  for (const type of ["dragleave", "pointermove"])
    cover.addEventListener(type, () => cover.toggleAttribute("hidden", true));
}
