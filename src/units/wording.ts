// Figures as people read them. Shared with the pages' script, so nothing here may use Node.

import { MEBIBYTE } from "./bytes.js";

/** To three decimals, as in every table. */
export function inMebibytes(bytes: number): number {
  return Math.round((bytes / MEBIBYTE) * 1000) / 1000;
}

/** `12,345.6`, whatever the machine's locale. */
export function figure(value: number, decimals: number = 0): string {
  const [whole, fraction] = String(Number(value.toFixed(decimals))).split(".");
  return `${whole.replace(/\B(?=(\d{3})+$)/g, ",")}${fraction ? `.${fraction}` : ""}`;
}

/** Rounded for reading, in the language's own units: `705Mi`, `1.8Gi`. */
export function memory(bytes: number): string {
  const size = Math.abs(bytes);
  const mebibytes = bytes / MEBIBYTE;
  if (size === 0) return "0";
  if (size < 1024) return `${Math.round(bytes)} bytes`;
  if (size < MEBIBYTE) return `${Math.round(bytes / 1024)}Ki`;
  if (size < 1024 * MEBIBYTE) return `${figure(mebibytes, size < 10 * MEBIBYTE ? 1 : 0).replace(",", "")}Mi`;
  return `${figure(mebibytes / 1024, size < 10_240 * MEBIBYTE ? 2 : 1)}Gi`;
}

/** Rounded down, so that only a perfect share reads as 100%. */
export function percent(share: number, decimals: number = 2): string {
  const scale = 10 ** decimals;
  return `${figure(Math.floor(share * 100 * scale + 1e-7) / scale, decimals)}%`;
}

export function money(amount: number, currency: string): string {
  const [whole, cents] = amount.toFixed(2).split(".");
  return `${figure(Number(whole))}.${cents} ${currency}`.trim();
}

export function counted(count: number, one: string, many: string = `${one}s`): string {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

/** `a, b and c` */
export function listed(items: readonly string[]): string {
  return items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
}

export function sentence(text: string): string {
  const trimmed = text.trim();
  return trimmed && `${trimmed[0].toUpperCase()}${trimmed.slice(1)}${/[.!?]$/.test(trimmed) ? "" : "."}`;
}

/** The default namespace goes without saying. */
export function qualified(namespace: string, name: string): string {
  return namespace === "default" || namespace === "" ? name : `${namespace}/${name}`;
}
