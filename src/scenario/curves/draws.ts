import { normalDraw, portable, type RandomKey, uniformDraw } from "../../engine/chance.js";
import type { Distribution } from "./curve.js";

/** Between 0 and 1; of mean 0 and deviation 1; or of median 1. */
export function standardDraw(distribution: Distribution, sigma: number, key: RandomKey): number {
  if (distribution === "uniform") return portable(uniformDraw(key, 0));
  return distribution === "normal" ? normalDraw(key, 0) : portable(Math.exp(sigma * normalDraw(key, 0)));
}
