import { hash, type RandomKey, randomKey } from "../../engine/chance.js";
import type { Pod } from "../store/objects.js";

/** Settles ties by the seed and the pod's own name, so that no other workload can change a pod's draw. */
export class Draws {
  private readonly key: RandomKey;

  constructor(seed: number) {
    this.key = randomKey(seed, "scheduler", "ties");
  }

  /** 32 bits. */
  lotsOf({ namespace, name }: Pod): number {
    return this.mix(this.mix(this.key.high, namespace), name);
  }

  private mix(start: number, text: string): number {
    let bits = start;
    for (let at = 0; at < text.length; at++) bits = Math.imul(bits ^ text.charCodeAt(at), 0x01000193);
    return hash(bits, this.key.low, text.length);
  }
}
