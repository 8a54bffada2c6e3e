// Provides the module "page-assets": the pages' script and styles, bundled with their libraries, as strings to inline.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

export const BROWSERS = ["chrome110", "firefox115", "safari16"];
const NAME = "page-assets";
const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

async function bundled(entry) {
  const { outputFiles } = await build({
    entryPoints: [pathOf(`src/output/pages/browser/${entry}`)],
    bundle: true,
    minify: true,
    write: false,
    target: BROWSERS,
    // uPlot hands the browser's language to Intl, which throws on tags such as en-US@posix.
    define: { "navigator.language": '"en"' },
  });
  return outputFiles[0].text;
}

async function buildAssets() {
  const [script, styles] = await Promise.all([bundled("main.ts"), bundled("page.css")]);
  const licence = ["uPlot", "PapaParse"]
    .map(
      (name) =>
        `/* Includes ${name}. ${readFileSync(pathOf(`node_modules/${name.toLowerCase()}/LICENSE`), "utf8")} */\n`,
    )
    .join("");
  return { script: licence + script, styles };
}

let built;

/** Built once, for all the bundles that hold them. */
export function pageAssets() {
  built ??= buildAssets();
  return built;
}

async function source() {
  const { script, styles } = await pageAssets();
  return `export const script = ${JSON.stringify(script)};\nexport const styles = ${JSON.stringify(styles)};`;
}

export const pageAssetsForEsbuild = {
  name: NAME,
  setup(bundler) {
    bundler.onResolve({ filter: /^page-assets$/ }, ({ path }) => ({ path, namespace: NAME }));
    bundler.onLoad({ filter: /./, namespace: NAME }, async () => ({ contents: await source() }));
  },
};

export const pageAssetsForVite = {
  name: NAME,
  resolveId: (id) => (id === NAME ? `\0${NAME}` : undefined),
  load: (id) => (id === `\0${NAME}` ? source() : undefined),
};
