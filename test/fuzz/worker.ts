// The thread in which `npm run fuzz` makes its checks, so that one that hangs or fills the heap can be ended.
import { parentPort } from "node:worker_threads";
import { check, inputOf, TARGETS } from "./targets.js";

const REQUESTS = {
  shares: () => Object.entries(TARGETS).map(([name, { share }]) => [name, share]),
  make: ({ target, seed }) => inputOf(target, seed),
  check: ({ target, text }) =>
    check(target, text).then(
      (isTaken) => ({ isTaken }),
      (error) => ({ fault: String(error?.message).split("\n")[0], stack: String(error?.stack).slice(0, 1500) }),
    ),
};

parentPort.on("message", async (request) => parentPort.postMessage(await REQUESTS[request.type](request)));
