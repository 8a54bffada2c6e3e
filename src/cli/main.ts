import { Command, CommanderError } from "commander";
import { InputError } from "../diagnostics/diagnostic.js";
import { causeOf } from "../host/system-errors.js";
import { diagnosticJson } from "../output/terminal/diagnostics.js";
import { harmless } from "../output/terminal/text.js";
import { VERSION } from "../simulation/version.js";
import { EXIT, printDiagnostics, printFailure, printJson } from "./console.js";
import { MemoryWatch, outOfMemory } from "./memory-watch.js";

type CommandModule = { register(program: Command): void };

/** The commands, by the question that they answer. Only the one asked for is loaded, which keeps start-up short. */
const GROUPS: Readonly<Record<string, Readonly<Record<string, () => Promise<CommandModule>>>>> = {
  "How do I start?": {
    init: () => import("./commands/init.js"),
    pull: () => import("./commands/pull.js"),
    fit: () => import("./commands/fit.js"),
  },
  "Who falls, and why?": {
    run: () => import("./commands/run.js"),
    explain: () => import("./commands/explain.js"),
    get: () => import("./commands/get.js"),
    top: () => import("./commands/top.js"),
    describe: () => import("./commands/describe.js"),
  },
  "Is it valid, and does it still hold?": {
    check: () => import("./commands/check.js"),
    test: () => import("./commands/test.js"),
    diff: () => import("./commands/diff.js"),
    duel: () => import("./commands/duel.js"),
    compare: () => import("./commands/compare.js"),
  },
  "What should I change?": {
    size: () => import("./commands/size.js"),
    tune: () => import("./commands/tune.js"),
    weakest: () => import("./commands/weakest.js"),
    sweep: () => import("./commands/sweep.js"),
    merge: () => import("./commands/merge.js"),
  },
  "How do I write scenarios?": {
    playground: () => import("./commands/playground.js"),
    fmt: () => import("./commands/fmt.js"),
    lsp: () => import("./commands/lsp.js"),
  },
};

/** These start a `MemoryWatch` of their own, and only when they need one. */
const QUICK_TO_START = ["run", "check"];

const EXAMPLES = `
Examples:
  podfall init k8s/ > shop.pf                 start a scenario from your manifests
  podfall run shop.pf                         see who falls, when and why
  podfall size shop.pf --min workers=1..30    find the fewest nodes that keep every expectation
  podfall weakest shop.pf --for web           find the failure that hurts most, and a remedy
  podfall tune shop.pf --out tuned            find the cheapest requests and node count that still pass
  podfall diff shop.pf --base-ref main        see what a change makes worse
  helm template . | podfall check -           see what admission makes of each pod

Exit status: 0 done, 1 an expectation or check failed, 2 bad input, 70 a bug in podfall.`;

async function buildProgram(name: string = ""): Promise<Command> {
  const program = new Command("podfall")
    .description("Simulates a Kubernetes cluster, and shows who dies when memory runs out.")
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(text.split("\n").map(harmless).join("\n")) })
    .addHelpText("after", EXAMPLES)
    .hook("preAction", (_, command) =>
      QUICK_TO_START.includes(command.name()) ? undefined : new MemoryWatch().start(),
    );
  const wanted = Object.values(GROUPS).find((commands) => Object.hasOwn(commands, name))?.[name];
  if (wanted) (await wanted()).register(program);
  else {
    for (const [question, commands] of Object.entries(GROUPS)) {
      program.commandsGroup(question);
      for (const load of Object.values(commands)) (await load()).register(program);
    }
    program.helpCommand("help [command]", "Show a command's arguments, flags and examples.");
    // With their arguments, the names would leave half a line for what each command does.
    program.configureHelp({ subcommandTerm: (command) => command.name() });
  }
  return program;
}

function exitStatusOf(error: unknown, wantsJson: boolean): number {
  if (error instanceof CommanderError) {
    if (error.exitCode === 0) return EXIT.passed;
    // Commander has already told standard error.
    const message = error.message.replace(/^error: /, "");
    if (wantsJson) printJson({ diagnostics: [diagnosticJson({ severity: "error", code: "usage", message })] });
    return EXIT.badInput;
  }
  if (error instanceof InputError || (error instanceof RangeError && /allocation failed/.test(error.message))) {
    printFailure(error instanceof InputError ? error.diagnostics : [outOfMemory()]);
    return EXIT.badInput;
  }
  const detail = process.env.PODFALL_DEBUG && error instanceof Error ? error.stack : harmless(String(error));
  process.stderr.write(`This is a bug in podfall, not in your input: ${detail}\n`);
  process.stderr.write("Please report it with the input, and the trace that PODFALL_DEBUG=1 prints.\n");
  return EXIT.bug;
}

/** A reader that has seen enough, such as `head`, is no failure: the work goes on and its results are written. */
function onOutputError(error: NodeJS.ErrnoException): void {
  if (error.code === "EPIPE") return;
  printDiagnostics([
    { severity: "error", code: "cannot-write", message: `Cannot write the output: ${causeOf(error)}.` },
  ]);
  process.on("exit", () => {
    process.exitCode = EXIT.badInput;
  });
}

process.stdout.on("error", onOutputError);
process.stderr.on("error", () => undefined);
try {
  if (process.pid === 1) process.exitCode = await (await import("./first-process.js")).runInChild();
  else await (await buildProgram(process.argv[2])).parseAsync();
} catch (error) {
  process.exitCode = exitStatusOf(error, process.argv.includes("--json"));
}
