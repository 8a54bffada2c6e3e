import { sweepAccount, sweepJson } from "../output/terminal/sweep-account.js";
import { coloursFor, harmless } from "../output/terminal/text.js";
import type { Design } from "../studies/sweep/design.js";
import type { Digest } from "../studies/sweep/digest.js";
import { print, printJson } from "./console.js";

export function printWithFiles(account: readonly string[], out: string, hasPage: boolean): void {
  const names = hasPage ? "runs.csv, sweep.csv and report.html" : "runs.csv and sweep.csv";
  print([...account, "", `Wrote ${names} to ${harmless(out)}`].join("\n"));
}

export function printSweep(
  design: Design,
  digest: Digest,
  out: string,
  options: { json?: boolean; report: boolean },
): void {
  if (options.json) printJson(sweepJson(design, digest));
  else printWithFiles(sweepAccount(design, digest, coloursFor(process.stdout)), out, options.report);
}
