import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { writePlayground } from "../../host/playground-file.js";
import { print } from "../console.js";

const HELP = `
The page works offline, with no server. A file of that name is replaced only if it is a playground that nobody has edited.

Example:
  podfall playground --out podfall.html`;

/** The page is a file of its own in dist/, since every command would pay at its start for a larger bundle. */
function playground({ out }: { readonly out: string }): void {
  writePlayground(out, readFileSync(new URL("playground.html", import.meta.url)));
  print(`Open the playground in a browser: ${pathToFileURL(out)}`);
}

export function register(program: Command): void {
  program
    .command("playground")
    .description("Write one HTML file with an editor, the examples and a report that follows as you type.")
    .option("--out <file>", "the file to write", "podfall.html")
    .addHelpText("after", HELP)
    .action(playground);
}
