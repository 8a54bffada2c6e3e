// Bundles the command, the libraries, the worker and the playground into dist/. Given another folder, it leaves out the types.
import { rmSync } from "node:fs";
import { build } from "esbuild";
import { buildCommand } from "./build-command.mjs";
import { buildNotices } from "./build-notices.mjs";
import { buildPlayground } from "./build-playground.mjs";
import { buildTypes } from "./build-types.mjs";
import { pageAssetsForEsbuild } from "./page-assets.mjs";

const outdir = process.argv[2] ?? "dist";
const shared = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  external: ["jiti", "piscina"],
  plugins: [pageAssetsForEsbuild],
  metafile: true,
  logLevel: "warning",
};

rmSync(outdir, { recursive: true, force: true });
const library = await build({
  ...shared,
  entryPoints: {
    index: "src/index.ts",
    worker: "src/host/worker.ts",
    "language-server": "src/host/language-server/main.ts",
  },
  outdir,
  splitting: true,
  chunkNames: "chunks/[name]-[hash]",
  // Bundled CommonJS libraries still require Node's own modules.
  banner: {
    js: 'import { createRequire as _createRequire } from "node:module"; const require = _createRequire(import.meta.url);',
  },
});
const others = await Promise.all([buildCommand(outdir, shared), buildPlayground(outdir)]);
buildNotices(outdir, [library.metafile, ...others.flat()]);
if (process.argv[2] === undefined) buildTypes("dist/types");
