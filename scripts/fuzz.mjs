// Feeds the parsers and the simulator with the inputs of test/fuzz/, and prints each kind of fault once, shrunk.
//   npm run fuzz -- [--minutes 5] [--seed N] [--target NAME] [--inputs N]
import { randomInt } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { build } from "esbuild";
import { pageAssetsForEsbuild } from "./page-assets.mjs";

/** In CPU time, so that a busy machine makes no false hangs. */
const HANG_SECONDS = 30;
const SHRINK_SECONDS = 60;
const HEAP_MB = 1024;

function cpuSeconds() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1e6;
}

/** The worker, started again whenever an input has ended it. */
class Checker {
  constructor(file) {
    this.file = file;
  }

  async ask(request) {
    this.worker ??= new Worker(this.file, { resourceLimits: { maxOldGenerationSizeMb: HEAP_MB } });
    const { worker } = this;
    const deadline = cpuSeconds() + HANG_SECONDS;
    let watch;
    const { answer, fault } = await new Promise((resolve) => {
      worker.on("message", (message) => resolve({ answer: message }));
      worker.on("error", (error) => resolve({ fault: error.message }));
      watch = setInterval(() => cpuSeconds() > deadline && resolve({ fault: "it hangs" }), 500);
      worker.postMessage(request);
    });
    clearInterval(watch);
    worker.removeAllListeners("message").removeAllListeners("error");
    if (fault === undefined) return answer;
    await this.close();
    if (request.type !== "check") throw new Error(`The fuzzer itself failed: ${fault}`);
    return { fault };
  }

  async close() {
    await this.worker?.terminate();
    this.worker = undefined;
  }
}

const kindOf = (fault) => fault?.replace(/"[^"]*"|\d+/g, "…").slice(0, 60);

/** Removes runs of lines, then of properties, then of words, for as long as the same fault remains. */
async function shrink(text, stillFails) {
  const deadline = cpuSeconds() + SHRINK_SECONDS;
  let smallest = text;
  for (const boundary of [/(?<=\n)/, /(?<=[;{\n])|(?=\})/, /(?=[ ,])/]) {
    let pieces = smallest.split(boundary);
    for (let size = Math.ceil(pieces.length / 2); size > 0; size = size > 8 ? size >> 1 : size - 1) {
      for (let at = 0; at < pieces.length && cpuSeconds() < deadline; ) {
        const rest = pieces.toSpliced(at, size);
        if (await stillFails(rest.join(""))) pieces = rest;
        else at += Math.ceil(size / 4);
      }
    }
    smallest = pieces.join("");
  }
  return smallest;
}

async function fuzz(checker, { minutes, seed: firstSeed, target: only, inputs }) {
  const targets = (await checker.ask({ type: "shares" }))
    .filter(([name]) => only === undefined || name === only)
    .map(([name, share]) => ({ name, share, inputs: 0, taken: 0, faults: 0, seconds: 0 }));
  if (targets.length === 0) throw new Error(`test/fuzz/targets.ts has no target "${only}".`);
  const kinds = new Set();
  const startMs = Date.now();
  console.log(`Fuzzing for ${minutes} minutes from seed ${firstSeed}.`);
  let endMs = startMs + minutes * 60_000;
  // The first signal ends the fuzzing after this input, with its totals. A second ends the process.
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => (endMs = 0));
  for (let count = 0; count < inputs && Date.now() < endMs; count++) {
    const target = targets.reduce((a, b) => (b.seconds / b.share < a.seconds / a.share ? b : a));
    const seed = firstSeed + target.inputs++;
    const before = cpuSeconds();
    const check = (text) => checker.ask({ type: "check", target: target.name, text });
    const text = await checker.ask({ type: "make", target: target.name, seed });
    const { isTaken, fault, stack } = await check(text);
    target.seconds += cpuSeconds() - before;
    if (isTaken) target.taken++;
    if (fault === undefined) continue;
    target.faults++;
    // Hangs have nothing to tell them apart, so each is shown.
    if (stack !== undefined && kinds.has(kindOf(fault))) continue;
    kinds.add(kindOf(fault));
    const smallest = await shrink(text, async (each) => kindOf((await check(each)).fault) === kindOf(fault));
    console.log(
      `\nFAULT with --target ${target.name} --seed ${seed} --inputs 1\n${stack ?? fault}\nInput:\n${smallest}`,
    );
  }
  console.table(targets.map(({ share, seconds, ...counts }) => ({ ...counts, "CPU seconds": Math.round(seconds) })));
  const wallSeconds = Math.round((Date.now() - startMs) / 1000);
  console.log(`${kinds.size} kinds of fault in ${wallSeconds} s, with ${Math.round(cpuSeconds())} s of CPU.`);
  return kinds.size;
}

const options = Object.fromEntries(["minutes", "seed", "target", "inputs"].map((name) => [name, { type: "string" }]));
const { minutes = 5, seed = randomInt(2 ** 40), inputs = Infinity, target } = parseArgs({ options }).values;
const folder = mkdtempSync(join(tmpdir(), "podfall-fuzz-"));
const checker = new Checker(join(folder, "worker.mjs"));
try {
  await build({
    entryPoints: ["test/fuzz/worker.ts"],
    outfile: checker.file,
    bundle: true,
    format: "esm",
    platform: "node",
    plugins: [pageAssetsForEsbuild],
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
    logLevel: "warning",
  });
  const kinds = await fuzz(checker, { minutes: Number(minutes), seed: Number(seed), inputs: Number(inputs), target });
  process.exitCode = kinds > 0 ? 1 : 0;
} finally {
  await checker.close();
  rmSync(folder, { recursive: true, force: true });
}
