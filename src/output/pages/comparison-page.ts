import type { ComparisonPageData } from "./comparison-data.js";
import { GENERATOR_TAG } from "./signature.js";

export function comparisonPage(_data: ComparisonPageData): string {
  return `<!doctype html>${GENERATOR_TAG}`;
}
