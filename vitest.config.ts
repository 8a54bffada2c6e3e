import { defineConfig } from "vitest/config";
import { pageAssetsForVite } from "./scripts/page-assets.mjs";

export default defineConfig({
  plugins: [pageAssetsForVite],
  // Tests share no state, and loading the parser once per worker instead of once per file halves the suite's time.
  test: { include: ["test/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000, isolate: false },
});
