import { GENERATOR_TAG } from "./signature.js";
import type { StudyPageData } from "./study-data.js";

export function studyPage(_data: StudyPageData): string {
  return `<!doctype html>${GENERATOR_TAG}`;
}
