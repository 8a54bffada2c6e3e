// Bundles the command, the library and the worker into dist/, or into the folder given.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { pageAssetsForEsbuild } from "./page-assets.mjs";

const outdir = process.argv[2] ?? "dist";
rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: { cli: "src/cli/main.ts", index: "src/index.ts", worker: "src/host/worker.ts" },
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["piscina"],
  plugins: [pageAssetsForEsbuild],
  chunkNames: "chunks/[name]-[hash]",
  // Bundled CommonJS libraries still require Node's own modules.
  banner: {
    js: '#!/usr/bin/env node\nimport { createRequire as _createRequire } from "node:module"; const require = _createRequire(import.meta.url);',
  },
  logLevel: "warning",
});
