// Builds the command as one function in one script, which is the only form whose bytecode Node 20 can load.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";

/** A script has no import statements, so Node's own modules come through `require`, when first needed. */
const requiredBuiltins = {
  name: "required-builtins",
  setup(bundler) {
    bundler.onResolve({ filter: /^[a-z]/ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== "require-call" ? { path, namespace: "builtin" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = require(${JSON.stringify(path)});`,
    }));
  },
};

/** One wider character anywhere would make Node decode the whole file, into twice the memory. */
function inAscii(source) {
  return source.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export async function buildCommand(outdir, shared) {
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: ["src/cli/main.ts"],
    plugins: [...shared.plugins, requiredBuiltins],
    define: { "import.meta.url": "launcherUrl" },
    minifyWhitespace: true,
    lineLimit: 200,
    write: false,
  });
  // What stays outside the bundle, piscina and a user's eviction order, is imported by the launcher.
  const body = inAscii(outputFiles[0].text.replace(/await\s+import\(/g, "await importModule("));
  writeFileSync(
    join(outdir, "command.js"),
    `(async (require, importModule, launcherUrl) => {"use strict";\n${body}\n})`,
  );
  writeFileSync(join(outdir, "cli.js"), readFileSync("scripts/launcher.mjs"), { mode: 0o755 });
  // If this fails the command only starts more slowly, and the tests say what is wrong.
  spawnSync(process.execPath, ["scripts/save-bytecode.mjs", join(outdir, "cli.js")]);
  return metafile;
}
