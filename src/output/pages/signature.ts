export const PAGE_FILE = "report.html";

export const GENERATOR_TAG = '<meta name="generator" content="podfall">';

export const PAGE_PATTERN = new RegExp(GENERATOR_TAG);
