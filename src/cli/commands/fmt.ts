import { isUtf8 } from "node:buffer";
import type { Command } from "commander";
import { fail, startOf } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import { hostFiles, STANDARD_INPUT } from "../../host/files.js";
import { replaceFiles } from "../../host/replace-files.js";
import { findScenarios } from "../../host/scenario-finder.js";
import { textOf } from "../../input/files.js";
import { formatScenario } from "../../input/language/format.js";
import { harmless } from "../../output/terminal/text.js";
import { print, setVerdict } from "../console.js";

interface FmtOptions {
  readonly check?: boolean;
}

const HELP = `
It prints the name of each file that it changes. A file with a syntax error is left as it is, and the exit status is 2.

Examples:
  podfall fmt
  podfall fmt --check scenarios/
  podfall fmt - < shop.pf`;

/** Says whether the file was formatted already. */
async function formatFile(path: string, { check }: FmtOptions): Promise<boolean> {
  const [name] = path === STANDARD_INPUT ? await hostFiles.find(path, undefined) : [path];
  const file = await hostFiles.read(name, "scenarioBytes");
  if (!file.isPiped && !/\.pf$/i.test(name)) fail("usage", `fmt takes .pf files, and ${name} is not one.`);
  const text = textOf(file);
  // Bytes that could not be decoded would be written back as other bytes.
  if (text.includes("\uFFFD") && !isUtf8(file.bytes))
    fail("cannot-read", "This is not UTF-8 text.", startOf(name), "Save the file as UTF-8.");
  const formatted = Buffer.from(formatScenario(text, name));
  const wasFormatted = formatted.equals(file.bytes);
  if (file.isPiped && !check) process.stdout.write(formatted);
  else if (!wasFormatted) {
    if (!check) await replaceFiles([{ file: name, before: file.bytes, after: formatted }]);
    print(harmless(name));
  }
  return wasFormatted;
}

async function fmt(paths: readonly string[], options: FmtOptions): Promise<void> {
  const report = new Report();
  let wereFormatted = true;
  for (const path of (await findScenarios(paths.length > 0 ? paths : ["."], report)).values()) {
    if (!(await formatFile(path, options).catch((error: unknown) => report.absorb(error)))) wereFormatted = false;
  }
  report.throwIfErrors();
  setVerdict(wereFormatted || !options.check);
}

export function register(program: Command): void {
  program
    .command("fmt")
    .description("Format scenarios in place, in the one style.")
    .argument(
      "[paths...]",
      ".pf files, folders or globs (default: this folder); - formats standard input to standard output",
    )
    .option("--check", "change nothing, and exit 1 if a file is not formatted")
    .addHelpText("after", HELP)
    .action(fmt);
}
