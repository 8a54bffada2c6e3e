// Gives the built command an input at each limit, which must work, and one just over it, which must be refused.
//   node scripts/check-limits.mjs [--size N] [LIMIT...]
// --size tries that size in place of the limit, to see how a cost grows.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text as textOf } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { loadSource } from "./generate/source.mjs";
import { nameOf, TRIALS } from "./limits/trials.mjs";

const CLI = resolve(process.env.PODFALL_DIST ?? "dist", "cli.js");
const HEAP_MB = 4096;
/** In CPU time, so that a busy machine fails no trial. */
const MOST_SECONDS = { work: 300, refusal: 5, slowRefusal: 120, longWork: 10 };
const USAGE_PRELOAD = `if (require("node:worker_threads").isMainThread)
  process.on("exit", () => require("node:fs").writeFileSync("usage.json", JSON.stringify(process.resourceUsage())));`;

async function podfall({ files = {}, args, server }, mostSeconds) {
  const cwd = mkdtempSync(join(tmpdir(), "podfall-limits-"));
  try {
    for (const [name, content] of Object.entries(files)) await writeFile(join(cwd, name), content);
    writeFileSync(join(cwd, "usage.cjs"), USAGE_PRELOAD);
    if (server) await once(server.listen(0, "127.0.0.1"), "listening");
    const address = server ? ["--prometheus", `http://127.0.0.1:${server.address().port}`] : [];
    const node = [process.execPath, `--max-old-space-size=${HEAP_MB}`, "-r", "./usage.cjs", CLI];
    const capped = ["-c", `ulimit -c 0 && ulimit -St ${mostSeconds} && exec "$@"`, "sh", ...node];
    const child = spawn("sh", [...capped, ...args.split(" "), ...address], {
      cwd,
      stdio: ["ignore", "ignore", "pipe"],
    });
    const [said, [status, signal]] = await Promise.all([textOf(child.stderr), once(child, "exit")]);
    if (signal) return { signal, said, cost: signal === "SIGXCPU" ? `stopped at ${mostSeconds} s` : signal };
    const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(join(cwd, "usage.json"), "utf8"));
    return { status, said, cost: `${((userCPUTime + systemCPUTime) / 1e6).toFixed(1)} s, ${maxRSS >> 10} MiB` };
  } finally {
    server?.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}

function show(holds, words, { said, cost }) {
  console.log(`${holds ? "ok  " : "FAIL"}  ${words}: ${cost}${holds ? "" : `\n${said.slice(-600).trim()}`}`);
  if (!holds) process.exitCode = 1;
}

const { values, positionals } = parseArgs({ options: { size: { type: "string" } }, allowPositionals: true });
const { LIMITS } = await loadSource();
for (const trial of TRIALS) {
  const { limit, bound = LIMITS[limit], inputOf, isLong, isSlowToRefuse, step = 1 } = trial;
  const name = nameOf(trial);
  if (positionals.length > 0 && !positionals.includes(limit) && !positionals.includes(name)) continue;
  const { most, rule } = bound;
  const size = Number(values.size ?? most);
  const under = await podfall(inputOf(size), isLong ? MOST_SECONDS.longWork : MOST_SECONDS.work);
  show(under.status <= 1 || (isLong && under.signal === "SIGXCPU"), `${name} at ${size}`, under);
  if (values.size !== undefined) continue;
  const over = await podfall(inputOf(most + step), isSlowToRefuse ? MOST_SECONDS.slowRefusal : MOST_SECONDS.refusal);
  show(over.status === 2 && over.said.includes(rule), `${name} at ${most + step} is refused`, over);
}
