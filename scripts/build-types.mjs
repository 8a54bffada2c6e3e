// Writes the library's declarations. Checking them is `npm run typecheck`'s job.
import { createRequire } from "node:module";

export function buildTypes(outDir) {
  const ts = createRequire(import.meta.url)("typescript");
  const { compilerOptions } = ts.readConfigFile("tsconfig.json", ts.sys.readFile).config;
  const { options } = ts.convertCompilerOptionsFromJson(compilerOptions, ".");
  const emitting = { declaration: true, emitDeclarationOnly: true, noCheck: true, outDir };
  const { emitSkipped, diagnostics } = ts.createProgram(["src/index.ts"], { ...options, ...emitting }).emit();
  const faults = diagnostics.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"));
  if (emitSkipped) throw new Error(`The declarations were not written:\n${faults.join("\n")}`);
}
