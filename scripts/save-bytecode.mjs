// Runs the lab experiment once, and saves the bytecode of all that it needed: node save-bytecode.mjs dist/cli.js
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [launcher] = process.argv.splice(2);
const out = mkdtempSync(join(tmpdir(), "podfall-"));
process.argv.push("run", "scenarios/lab.pf", "--out", out);
const { script, bytecodeUrl, checksumOf, setStartFlags } = await import(pathToFileURL(launcher).href);
setStartFlags();
const bytecode = script.createCachedData();
writeFileSync(bytecodeUrl, Buffer.concat([checksumOf(bytecode), bytecode]));
rmSync(out, { recursive: true });
