import type { EventEntry } from "../page-data.js";
import { element, table } from "./elements.js";
import { filteredList } from "./filtered-list.js";
import type { TimeAxis } from "./time-axis.js";

const GRAVE_EVENTS = new Set([
  "Evicted",
  "OOMKilled",
  "ProcessKilled",
  "Preempted",
  "Rejected",
  "FailedScheduling",
  "NodeDown",
]);

export function eventList(events: readonly EventEntry[], time: TimeAxis): HTMLElement[] {
  const body = element("tbody");
  const render = ([seconds, event, reason, who, node, message]: EventEntry): HTMLElement =>
    element(
      "tr",
      {},
      element("td", { class: "number" }, time.text(seconds)),
      element("td", {}, GRAVE_EVENTS.has(event) ? element("span", { class: "status bad" }, event) : event),
      element("td", { class: "name" }, who),
      element("td", { class: "name" }, node),
      element("td", { class: "why message" }, [reason, message].filter(Boolean).join(": ")),
    );
  return filteredList(
    {
      things: "events",
      items: events,
      pageSize: 25,
      secondsOf: ([seconds]) => seconds,
      kindOf: ([, event]) => event,
      textOf: (entry) => entry.slice(1).join(" "),
      render,
      body,
      frame: table("Events", [">Time", "Event", "Who", "Node", "Details"], body),
    },
    time,
  );
}
