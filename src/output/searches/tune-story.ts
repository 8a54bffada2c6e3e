import type { Design } from "../../studies/sweep/design.js";
import type { Resource } from "../../studies/tune/usage.js";
import type { Colour } from "../pages/page-data.js";
import { type BarCard, type BarKind, barCards, type SearchStory } from "./search-story.js";
import { type ContainerEntry, containerName, settingText, type TuneDocument, useText } from "./tune-account.js";

function requestCards(resource: Resource, containers: readonly ContainerEntry[]): BarCard[] {
  const isCpu = resource === "cpu";
  const kind = (
    label: string,
    colour: Colour,
    read: (entry: ContainerEntry) => number,
    textOf: typeof useText,
  ): BarKind<ContainerEntry> => ({
    label,
    colour,
    barOf: (entry) => ({ value: read(entry) * (isCpu ? 1000 : 1), text: textOf(resource, read(entry)) }),
  });
  const changeOf = ({ request }: ContainerEntry): number => Math.abs(request.proposed - request.today);
  return barCards(
    {
      heading: isCpu ? "CPU" : "Memory",
      title: `A replica's ${isCpu ? "CPU" : "memory"} request and use`,
      unit: isCpu ? "millicores" : "bytes",
      hint: "The largest change comes first. Use is that under the proposal.",
    },
    containers.filter((entry) => entry.resource === resource).sort((a, b) => changeOf(b) - changeOf(a)),
    containerName,
    [
      kind("Request today", 0, ({ request }) => request.today, settingText),
      kind("Proposed", 1, ({ request }) => request.proposed, settingText),
      kind("Peak use", "muted", ({ peak }) => peak, useText),
      kind("p95 of use", "faint", ({ p95 }) => p95, useText),
    ],
  );
}

/** Requests against use, the changes to copy, and one run before and after them. */
export function tuneStory({ cases }: Design, { containers, changes, confirmed, reproduce }: TuneDocument): SearchStory {
  const bars = [...requestCards("cpu", containers), ...requestCards("memory", containers)];
  if (!changes?.length || confirmed === null) return { bars };
  const trial = { caseName: cases[0], seed: confirmed.firstSeed };
  const items = [
    { text: "They can be appended to the scenario:", code: changes },
    ...(reproduce ? [{ text: "To see them run:", code: [reproduce] }] : []),
  ];
  return {
    bars,
    sections: [{ heading: "The changes", items }],
    replay: {
      heading: "Today and proposed, over time",
      isFirst: false,
      runs: [
        { label: "Today", trial },
        { label: "Proposed", trial: { ...trial, statements: changes } },
      ],
      topics: ["nodes", "memory", "served"],
    },
  };
}
