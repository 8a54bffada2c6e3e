import { join } from "node:path";
import type { Command } from "commander";
import { fail } from "../../diagnostics/diagnostic.js";
import { HashingFiles } from "../../host/hashing-files.js";
import { writeResults } from "../../host/result-folder.js";
import { link, linkText } from "../../input/link.js";
import { PAGE_FILE } from "../../output/pages/page-file.js";
import { fitJson } from "../../output/terminal/fit-json.js";
import { bind } from "../../scenario/bind/bind.js";
import type { Scenario } from "../../scenario/scenario.js";
import { fitText, periodText } from "../../studies/fit/patch-text.js";
import { quoted } from "../../studies/init/wording.js";
import { print, printDiagnostics, printJson, printNote } from "../console.js";
import { fitMetrics, type MetricsFlags, withMetricsFlags } from "../metrics.js";
import { defaultOutFolder } from "../options.js";
import { typedCommand } from "../origin.js";
import { withPageOptions } from "../output-options.js";

interface FitOptions extends MetricsFlags {
  readonly out?: string;
  readonly report: boolean;
  readonly json?: boolean;
}

const HELP = `
Standard output is scenario text, to be saved and imported after the workloads.

Examples:
  podfall fit k8s/ --metrics metrics > fitted.pf
  podfall fit k8s/ --metrics api.csv --workload api \\
    --columns traffic=rps,cpu=cores,memory=bytes,replicas=pods`;

/** One service's table can be fitted with no manifest, as a Deployment with no limits. */
async function scenarioOf(files: readonly string[], { workload }: FitOptions, reader: HashingFiles): Promise<Scenario> {
  if (files.length > 0) return link(files, reader);
  if (workload === undefined) fail("usage", "fit needs the manifests or scenario whose workloads were measured.");
  const [name, namespace = "default"] = workload.split("/").reverse();
  return linkText(`namespace ${quoted(namespace)} { deployment ${quoted(name)} { } }`, name);
}

async function run(files: readonly string[], options: FitOptions): Promise<void> {
  const { metrics } = options;
  if (metrics === undefined)
    fail(
      "usage",
      "fit needs --metrics.",
      undefined,
      "Name a file or a folder, such as the one that podfall pull writes.",
    );
  const reader = new HashingFiles();
  const plan = bind(await scenarioOf(files, options, reader));
  const { fit, warnings } = await fitMetrics(plan, options, reader);
  printDiagnostics(warnings);
  if (options.report) {
    const out = options.out ?? `${defaultOutFolder([...files, ...metrics])}-fit`;
    const { fitPage } = await import("../../output/pages/fit-page.js");
    const settings = [`time zone ${plan.timeZone}`, ...(options.workload ? [`only ${options.workload}`] : [])];
    const provenance = { command: typedCommand(), files: reader.names, settings, length: periodText(fit) };
    const page = fitPage(fit, warnings, plan.timeZone, provenance);
    await writeResults(out, (folder) => folder.writePage(page));
    printNote(`Measured against fitted: ${join(out, PAGE_FILE)}`);
  }
  if (options.json) printJson(fitJson(fit, warnings));
  else print(fitText(fit));
}

export function register(program: Command): void {
  const command = program
    .command("fit")
    .description("Work out each workload's usage from its metrics, and print it as patches.")
    .argument("[files...]", "a .pf scenario, manifests, or both; they need declare no node");
  withPageOptions(withMetricsFlags(command), "out/<file's stem>-fit")
    .option("--json", "print the verdicts and figures as JSON")
    .addHelpText("after", HELP)
    .action(run);
}
