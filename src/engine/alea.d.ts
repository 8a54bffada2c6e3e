// seedrandom's main entry loads Node's crypto module and six other generators; its types cover only that entry.
declare module "seedrandom/lib/alea.js" {
  import type { PRNG } from "seedrandom";

  export default function alea(seed: string): PRNG;
}
