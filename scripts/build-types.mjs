// Writes the library's declarations: index.d.ts, browser.d.ts and the files that they reach, and no others.
import { createRequire } from "node:module";
import { dirname, resolve } from "node:path";

export function buildTypes(outDir) {
  const ts = createRequire(import.meta.url)("typescript");
  const { config } = ts.readConfigFile("tsconfig.json", ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, resolve("."));
  const entries = [resolve("src/index.ts"), resolve("src/browser.ts")];
  // Checking is the job of `npm run typecheck`.
  const emitting = { declaration: true, emitDeclarationOnly: true, noCheck: true, outDir };
  const program = ts.createProgram(entries, { ...options, ...emitting });
  const reached = new Set(entries);
  for (const file of reached) {
    const { emitSkipped } = program.emit(program.getSourceFile(file), (path, text) => {
      ts.sys.writeFile(path, text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (!fileName.startsWith(".")) throw new Error(`The public types reach "${fileName}", through ${file}.`);
        reached.add(resolve(dirname(file), fileName.replace(/\.js$/, ".ts")));
      }
    });
    if (emitSkipped) throw new Error(`No declarations could be written for ${file}.`);
  }
}
