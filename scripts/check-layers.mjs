// Data flows one way through src/: a folder imports only from the rows above it.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";

const ROWS = [
  ["units", "diagnostics", "engine"],
  ["scenario"],
  ["input", "rules"],
  ["cluster"],
  ["simulation"],
  ["studies"],
  ["output"],
  ["host"],
  ["cli", "playground", "index", "browser"],
];
const KERNEL = "cluster/kernel/";
const IMPURE = /\bprocess\.[a-z]+[A-Z(.[]|\bDate\.now\b|\bnew Date\(\)|\bMath\.random\b|\bperformance\.now\b/;
/** What `podfall/browser` and the playground carry, besides all that is pure. */
const IN_BROWSER = /^(output\/(account|pages)\/|host\/(library|given-files|report)\.ts|playground\/|browser\.ts)/;

const root = process.argv[2] ?? "src";
const folderOf = (path) => path.split("/")[0].replace(/\.[jt]s$/, "");
const rowOf = (path) => ROWS.findIndex((row) => row.includes(folderOf(path)));
const isPure = (path) => rowOf(path) < rowOf("output");

function faultOf(file, specifier) {
  if (!specifier.startsWith(".")) {
    return isPure(file) && specifier.startsWith("node:") ? "only output/, host/ and cli/ may use Node's modules" : "";
  }
  const target = posix.join(posix.dirname(file), specifier);
  if (target.startsWith(KERNEL) && !file.startsWith(KERNEL) && target !== `${KERNEL}kernel.js`) {
    return "the kernel is reached only through kernel.ts";
  }
  if (folderOf(target) !== folderOf(file)) {
    return rowOf(target) >= 0 && rowOf(target) < rowOf(file) ? "" : "a folder imports only from the rows above it";
  }
  const [from, to] = [file, target].map((path) => path.split("/")[1]);
  const crossesComponents = folderOf(file) === "cluster" && from !== to && to !== "store";
  return crossesComponents ? "components share the store and never import one another" : "";
}

const faults = [];
/** The file that exports each type. A word that names two types has two meanings. */
const typeFiles = new Map();
for (const entry of readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
  const file = entry.replaceAll("\\", "/");
  const text = readFileSync(posix.join(root, file), "utf8");
  if (rowOf(file) < 0) faults.push(`${file}: its folder is in no row`);
  if (isPure(file) && IMPURE.test(text)) faults.push(`${file}: uses the process, the wall clock or Math.random`);
  if (IN_BROWSER.test(file) && /"node:|\bBuffer\./.test(text)) faults.push(`${file}: runs in a browser, without Node`);
  for (const [, name] of text.matchAll(/^export (?:interface|type|class|abstract class) (\w+)/gm)) {
    if (typeFiles.has(name)) faults.push(`${file}: ${typeFiles.get(name)} exports a type called ${name} too`);
    typeFiles.set(name, file);
  }
  for (const { fileName } of ts.preProcessFile(text).importedFiles) {
    const fault = faultOf(file, fileName);
    if (fault) faults.push(`${file} imports ${fileName}: ${fault}`);
  }
}
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
