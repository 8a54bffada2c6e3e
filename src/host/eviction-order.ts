import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { fail } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/suggest.js";
import type { EvictionOrder, EvictionOrderChoice } from "../rules/eviction/ranking.js";
import { EVICTION_ORDERS } from "../scenario/objects/node.js";

/** The value of `--eviction-order`: a built-in order's name, or a module whose default export is an order. */
export async function loadEvictionOrder(name: string | undefined): Promise<EvictionOrderChoice | undefined> {
  const builtIn = EVICTION_ORDERS.find((order) => order === name);
  if (name === undefined || builtIn !== undefined) return builtIn;
  if (!/[./\\]/.test(name))
    fail(
      "usage",
      `There is no eviction order "${name}".`,
      undefined,
      `${suggest(name, EVICTION_ORDERS)} A module needs its path, as in ./mine.mjs.`,
    );
  const module: { default?: unknown } = await import(pathToFileURL(resolve(name)).href).catch(
    (error: NodeJS.ErrnoException) => {
      const isMissing =
        error.code === "ERR_MODULE_NOT_FOUND" && error.message.startsWith(`Cannot find module '${resolve(name)}'`);
      return fail(
        "bad-eviction-order",
        `Cannot load ${name}: ${isMissing ? "no such file" : String(error).split("\n")[0]}.`,
      );
    },
  );
  if (typeof module.default === "function") return module.default as EvictionOrder;
  const example = "Write: export default (candidates, signal) => candidates;";
  return fail("bad-eviction-order", `The default export of ${name} is not a function.`, undefined, example);
}
