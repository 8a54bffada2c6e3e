import { type Command, InvalidArgumentError, Option } from "commander";
import { ADVICE_CODES } from "../../diagnostics/codes/advice.js";
import { CODES } from "../../diagnostics/codes/index.js";
import { type Diagnostic, InputError } from "../../diagnostics/diagnostic.js";
import { Report } from "../../diagnostics/report.js";
import { nearest, suggest } from "../../diagnostics/suggest.js";
import { hostFiles } from "../../host/files.js";
import { link } from "../../input/link.js";
import { checkAccount, quietCheckAccount } from "../../output/terminal/check-account.js";
import { checkJson } from "../../output/terminal/check-json.js";
import { coloursFor } from "../../output/terminal/text.js";
import { checkScenario } from "../../studies/check/check-scenario.js";
import { EXIT, print, printDiagnostics, printJson, setVerdict } from "../console.js";
import { bindingsOf } from "../load.js";
import { MemoryWatch } from "../memory-watch.js";
import { namespaceName, type SimulationOptions, withBindingOptions } from "../options.js";

interface CheckOptions extends SimulationOptions {
  readonly deny?: readonly string[];
  readonly json?: boolean;
  readonly quiet?: boolean;
  readonly namespace?: string;
}

/** Warnings that fail without `--deny`, because the check would otherwise pass on what it never tried. */
const ALWAYS_DENIED = ["refused-limit-range", "covers-no-pod", "empty-input"];

const DENIABLE = [...Object.keys(ADVICE_CODES), "fractional-bytes", "not-modelled", "all"];
const HELP = `
The exit status is 1 if a pod, claim or LimitRange is refused, if an input is empty, if a quota
misses the pods for want of a namespace, or if something denied is found.
--deny takes the code of any warning, or of this advice:
${Object.keys(ADVICE_CODES)
  .map((code) => `  ${code}`)
  .join("\n")}

Examples:
  podfall check k8s/
  helm template . | podfall check - limitrange.yaml quota.yaml --namespace shop
  podfall check k8s/ --deny limit-became-request,fractional-bytes`;

function addCodes(text: string, earlier: readonly string[] = []): string[] {
  const codes = text.split(",").map((code) => code.trim());
  const unknown = codes.find((code) => code !== "all" && !Object.hasOwn(CODES, code));
  if (unknown === undefined) return [...earlier, ...codes];
  const hint = suggest(unknown, nearest(unknown, Object.keys(CODES)) ? Object.keys(CODES) : DENIABLE);
  throw new InvalidArgumentError(`There is no such code. ${hint}`);
}

async function check(files: string[], { deny = [], json, quiet, namespace, ...options }: CheckOptions): Promise<void> {
  const scenario = await link(files, new MemoryWatch().watching(hostFiles), namespace);
  const checkups = checkScenario(scenario, bindingsOf(options));
  const { diagnostics } = new Report(checkups.flatMap((checkup) => checkup.diagnostics));
  const fails = ({ code }: Diagnostic): boolean =>
    ALWAYS_DENIED.includes(code) || deny.includes(code) || deny.includes("all");
  const failing = diagnostics.filter(fails);
  printDiagnostics(quiet ? failing : diagnostics);
  if (json) printJson(checkJson(checkups, diagnostics));
  else {
    const account = (quiet ? quietCheckAccount : checkAccount)(checkups, failing, coloursFor(process.stdout));
    if (account !== "") print(account);
  }
  setVerdict(failing.length === 0 && checkups.every(({ verdicts }) => verdicts.every(({ refusal }) => !refusal)));
}

/** The JSON keeps its three lists even when the input cannot be read, so that a script need not ask first. */
function printMistakes(error: unknown, { json }: CheckOptions): void {
  if (!json || !(error instanceof InputError)) throw error;
  printDiagnostics(error.diagnostics);
  printJson(checkJson([], error.diagnostics));
  process.exitCode = EXIT.badInput;
}

export function register(program: Command): void {
  const command = program
    .command("check")
    .description("Show mistakes, what admission makes of each pod and claim, and advice, without simulating.")
    .argument("<files...>", "a .pf scenario, manifests, or both; - reads standard input")
    .option("-n, --namespace <name>", "the namespace of manifests that name none", namespaceName)
    .option("--deny <codes>", "fail on this advice or warning, or on all; may be repeated", addCodes)
    .addOption(new Option("-q, --quiet", "print only what makes the check fail").conflicts("json"))
    .option("--json", "print the result as JSON");
  withBindingOptions(command)
    .addHelpText("after", HELP)
    .action((files: string[], options: CheckOptions) =>
      check(files, options).catch((error: unknown) => printMistakes(error, options)),
    );
}
