// Builds dist/playground.html, which `podfall playground` copies, and the library for browsers.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { build } from "esbuild";
import { noticesOf } from "./build-notices.mjs";
import { BROWSERS, pageAssets, pageAssetsForEsbuild } from "./page-assets.mjs";

const FIRST_EXAMPLE = "lab.pf";
const shared = { bundle: true, target: BROWSERS, plugins: [pageAssetsForEsbuild], metafile: true, logLevel: "warning" };

function groupOf(path) {
  const folder = dirname(path).replace("-", " ");
  return folder === "." ? "Start here" : folder[0].toUpperCase() + folder.slice(1);
}

/** They are named without their folders, so that one in the editor finds another that it imports. */
function examples() {
  const rank = (path) => (path === FIRST_EXAMPLE ? 0 : dirname(path) === "." ? 1 : dirname(path) === "lessons" ? 2 : 3);
  const paths = readdirSync("scenarios", { recursive: true }).filter((path) => path.endsWith(".pf"));
  if (new Set(paths.map((path) => basename(path))).size < paths.length) throw new Error("Two examples share a name.");
  return paths
    .sort()
    .sort((a, b) => rank(a) - rank(b))
    .map((path) => {
      const text = readFileSync(join("scenarios", path), "utf8").replaceAll("\r\n", "\n");
      const name = basename(path);
      return { name, group: groupOf(path), title: /^scenario "(.*?)"/m.exec(text)?.[1] ?? name, text };
    });
}

/** Nothing may be fetched, sent or framed, and only these scripts run. The report's frame and the workers inherit it. */
function policyFor(scripts) {
  const hashes = scripts.map((script) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`);
  return [
    "default-src 'none'",
    `script-src ${hashes.join(" ")}`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "form-action 'none'",
    "base-uri 'none'",
  ].join("; ");
}

/** Gives esbuild's metafiles. */
export async function buildPlayground(outdir) {
  const inline = (entry) => build({ ...shared, entryPoints: [`src/playground/${entry}`], minify: true, write: false });
  const [library, ...parts] = await Promise.all([
    build({ ...shared, entryPoints: ["src/browser.ts"], format: "esm", outdir }),
    ...["main.ts", "worker.ts", "report-bridge.ts", "playground.css"].map(inline),
  ]);
  const [script, workerScript, bridgeScript, styles] = parts.map(({ outputFiles }) => outputFiles[0].text);
  const metafiles = parts.map(({ metafile }) => metafile);
  const json = (data) => JSON.stringify(data).replaceAll("<", "\\u003c");
  const fillings = {
    "%policy%": policyFor([script, bridgeScript, (await pageAssets()).script]),
    "<!-- %styles% -->": `<style>${styles}</style>`,
    "<!-- %scripts% -->": [
      `<script type="application/json" id="assets">${json({ workerScript, bridgeScript, examples: examples() })}</script>`,
      `<script>${script}</script>`,
      // The file travels alone, so it carries the licences.
      `<script type="text/plain" id="licences">\n${readFileSync("LICENSE", "utf8")}\n${noticesOf(metafiles)}</script>`,
    ].join("\n"),
  };
  const template = readFileSync("src/playground/playground.html", "utf8");
  const page = template.replace(new RegExp(Object.keys(fillings).join("|"), "g"), (mark) => fillings[mark]);
  writeFileSync(join(outdir, "playground.html"), page);
  return [library.metafile, ...metafiles];
}
