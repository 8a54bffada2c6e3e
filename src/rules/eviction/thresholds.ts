import type { KubeletSettings, SettableSignal, Thresholds, ThresholdValue } from "../../scenario/objects/node.js";
import { formatBytes, formatQuantity, toUnits } from "../../units/quantity.js";
import { type EvictionSignal, SIGNALS, type Threshold } from "./signals.js";

/** The kubelet keeps a percentage in a 32-bit float, so 10% of 100Gi is 10737418400. */
export function thresholdAmount(value: ThresholdValue | undefined, capacity: number): number {
  if (value === undefined) return 0;
  if ("quantity" in value) return toUnits(value.quantity);
  const isOff = value.percent === 0 || value.percent === 100 || capacity === Infinity;
  return isOff ? 0 : Math.trunc(capacity * Math.fround(Math.fround(value.percent) / 100));
}

/** Every threshold that can be met, memory first and hard before soft. */
export function resolveThresholds(
  hard: Thresholds,
  settings: KubeletSettings,
  capacityOf: (signal: EvictionSignal) => number,
): Threshold[] {
  const resolve = (signal: EvictionSignal, value: ThresholdValue | undefined, graceMs: number): Threshold[] => {
    const capacity = capacityOf(signal);
    const amount = thresholdAmount(value, capacity);
    if (value === undefined || amount === 0 || capacity === Infinity) return [];
    const text = "quantity" in value ? formatQuantity(value.quantity) : formatBytes(amount);
    const minimumReclaim = thresholdAmount(settings.evictionMinimumReclaim?.get(settingOf(signal)), capacity);
    return [{ signal, capacity, amount, text, minimumReclaim, graceMs }];
  };
  const signals = Object.keys(SIGNALS) as EvictionSignal[];
  const resources = [...new Set(signals.map((signal) => SIGNALS[signal].resource))];
  return resources.flatMap((resource) => {
    const own = signals.filter((signal) => SIGNALS[signal].resource === resource);
    const settable = own.filter((signal): signal is SettableSignal => signal === settingOf(signal));
    return [
      ...own.flatMap((signal) => resolve(signal, hard.get(settingOf(signal)), 0)),
      ...settable.flatMap((signal) =>
        resolve(signal, settings.evictionSoft?.get(signal), settings.evictionSoftGraceMs?.get(signal) ?? 0),
      ),
    ];
  });
}

/** The pods' own memory signal is a copy of the node's hard one. */
function settingOf(signal: EvictionSignal): SettableSignal {
  return signal === "allocatableMemory.available" ? "memory.available" : signal;
}
