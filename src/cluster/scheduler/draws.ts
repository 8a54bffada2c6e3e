import { hash, type RandomKey, randomKey, uniformDraw } from "../../engine/chance.js";
import type { Pod, Workload } from "../store/objects.js";

/** Settles ties by the seed and the pod's own name, so that no other workload can change a pod's draw. */
export class Draws {
  private readonly keys = new Map<Workload, RandomKey>();

  constructor(private readonly seed: number) {}

  /** Between 0 and 1. */
  of({ workload, name }: Pod): number {
    let key = this.keys.get(workload);
    if (key === undefined) {
      key = randomKey(this.seed, workload.key, "placement");
      this.keys.set(workload, key);
    }
    let index = 0;
    for (let at = workload.spec.name.length; at < name.length; at++) index = hash(index, key.low, name.charCodeAt(at));
    return uniformDraw(key, index);
  }
}
