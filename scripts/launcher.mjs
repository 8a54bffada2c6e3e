#!/usr/bin/env node
// Copied to dist/cli.js. It starts the command from bytecode compiled at build time, because compiling the source
// costs more than a small run does. A packed copy may meet another Node, whose V8 could accept bytecode that does
// not suit it, so the file is named for the Node that wrote it. Any other compiles as usual.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
const { existsSync, readFileSync } = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");
// Node's own bytecode is refused once a flag has changed, so the modules that most commands need are loaded before.
for (const name of ["child_process", "crypto", "os", "perf_hooks", "timers/promises"]) require(`node:${name}`);

const IS_NODE_20 = process.versions.node.startsWith("20.");

/** Bytecode is accepted only under the flags that it was saved with. */
export function setStartFlags() {
  // By default the heap may grow to four times what is live, which is over a gigabyte for a large cluster.
  setFlagsFromString("--heap-growing-percent=40");
  if (!IS_NODE_20) return;
  // Node 20 optimises so eagerly that a short run spends a third of its CPU compiling code that it has finished with.
  setFlagsFromString("--interrupt-budget=1000000");
  // The young generation starts at 1 MB, and the many collections in which it grows bring on a needless full one.
  setFlagsFromString("--semi-space-growth-factor=16");
  // Most objects die young, so helper threads would spend more on waiting than on copying.
  setFlagsFromString("--no-parallel-scavenge");
}

setStartFlags();
// A run that has lasted a while gets V8's own budget back.
if (IS_NODE_20) setTimeout(() => setFlagsFromString("--interrupt-budget=135168"), 1000).unref();

const CHECKSUM_BYTES = 8;

export const bytecodeUrl = new URL(
  `command-${process.version}-${process.platform}-${process.arch}.bin`,
  import.meta.url,
);
const source = readFileSync(new URL("command.js", import.meta.url));

/** V8 checks only the source's length, and crashes on damaged bytecode, so the file starts with a CRC of each. */
export function checksumOf(bytecode) {
  return Buffer.from(Uint32Array.of(crc32(source), crc32(bytecode)).buffer);
}

function savedBytecode() {
  if (!existsSync(bytecodeUrl)) return undefined;
  const saved = readFileSync(bytecodeUrl);
  const bytecode = saved.subarray(CHECKSUM_BYTES);
  return checksumOf(bytecode).equals(saved.subarray(0, CHECKSUM_BYTES)) ? bytecode : undefined;
}

export const script = new Script(source.toString("latin1"), {
  filename: "podfall/dist/command.js",
  cachedData: savedBytecode(),
});
await script.runInThisContext()(require, (specifier) => import(specifier), import.meta.url);
