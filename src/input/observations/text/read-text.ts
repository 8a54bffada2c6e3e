// A terminal's text with any of kubectl's tables and descriptions in it. No message quotes a line, which may be secret.
import { fail, startOf } from "../../../diagnostics/diagnostic.js";
import { type Stamp, type TerminalLine, terminalLines } from "../../measurements/terminal-lines.js";
import { addLook, type Observations } from "../observations.js";
import { readPod } from "../pod-objects.js";
import { describedPod } from "./described-pod.js";
import { EventTables } from "./event-tables.js";
import { PodTables } from "./pod-tables.js";
import {
  type EventRow,
  eventRowOf,
  headerOf,
  isDescriptionStart,
  isTableLine,
  type ListedPod,
  podRowOf,
} from "./rows.js";
import { type Listing, Transcript } from "./transcript.js";

const DEATH_WORD = /\b(?:Evicted|OOMKilled|Preempt(?:ed|ing)|ContainerStatusUnknown|SystemOOM)\b|\d\/\d\s+Error\b/;
/** A field of a description, or a line that is indented under one. */
const DESCRIPTION_LINE = /^\s|^[A-Z][\w -]*:(?:\s|$)/;

class TextReader {
  private readonly transcript: Transcript;
  private readonly podTables: PodTables;
  private readonly eventTables: EventTables;
  private pods: Listing<ListedPod> | undefined;
  private events: Listing<EventRow> | undefined;
  /** What the next listing starts with. */
  private stamp: Stamp | undefined;
  private isTyped = false;
  private readonly described = new Set<string>();
  hasFoundAny = false;

  constructor(
    private readonly file: string,
    private readonly into: Observations,
  ) {
    this.transcript = new Transcript(file, into);
    this.podTables = new PodTables(this.transcript);
    this.eventTables = new EventTables(this.transcript);
  }

  read(lines: readonly TerminalLine[]): void {
    for (let index = 0; index < lines.length; ) {
      const length = descriptionLength(lines, index);
      if (length > 0) this.readDescription(lines.slice(index, index + length));
      else this.readLine(lines[index]);
      index += Math.max(1, length);
    }
    this.endListing();
    this.podTables.finish();
  }

  private readLine({ text, number, stamp, isPrompt }: TerminalLine): void {
    const pod = podRowOf(text, number);
    const event = eventRowOf(text, number);
    const isBreak = isPrompt || headerOf(text) !== undefined || (stamp !== undefined && text === "");
    if (isBreak || (pod && this.events) || (event && (this.pods || this.described.size > 0))) this.endListing();
    if (pod !== undefined) {
      this.pods ??= this.newListing();
      this.pods.rows.push({ row: pod, stamp });
    } else if (event !== undefined) {
      this.events ??= this.newListing();
      this.events.rows.push({ row: event, stamp });
    } else if (stamp !== undefined) {
      this.stamp = stamp;
      this.isTyped = false;
    } else if (isPrompt) this.isTyped = true;
    else if (DEATH_WORD.test(text) && !/^\s*#/.test(text)) this.refuseLine(number);
  }

  /** One command describes many pods, and all their events are aged at about one instant. */
  private readDescription(lines: readonly TerminalLine[]): void {
    const pod = describedPod(lines, this.file);
    if (pod === undefined) return;
    const name = JSON.stringify(pod.object.metadata, ["namespace", "name"]);
    if (this.described.size === 0 || this.described.has(name)) this.endListing();
    this.described.add(name);
    this.events ??= this.newListing();
    this.events.rows.push(...pod.events.map((row) => ({ row })));
    const isTimedByEvent = pod.events.some(({ reason }) => /^(?:Evicted|Preempt)/.test(reason));
    readPod(pod.object, this.file, this.into, isTimedByEvent);
  }

  private newListing<Row>(): Listing<Row> {
    const { stamp, isTyped } = this;
    this.stamp = undefined;
    this.hasFoundAny = true;
    return { rows: [], stamp, isTyped };
  }

  private endListing(): void {
    if (this.pods !== undefined) this.podTables.add(this.pods);
    const source = this.described.size > 0 ? "pods" : "events";
    if (this.events?.rows.length) this.eventTables.add(this.events, source);
    // Only the ages of its events say when a description was printed.
    else if (this.described.size > 0) addLook(this.into, source);
    this.pods = undefined;
    this.events = undefined;
    this.described.clear();
  }

  private refuseLine(line: number): never {
    const message = `Line ${line} tells of a pod's end, but is not a whole row of kubectl's. It may be wrapped or cut.`;
    const advice = "Save the output straight to a file, with kubectl's own columns. Begin a remark with #.";
    return fail("bad-observation", message, { file: this.file, line, column: 1 }, advice);
  }
}

/** How many lines from here are one object's description, or 0. */
function descriptionLength(lines: readonly TerminalLine[], start: number): number {
  if (!isDescriptionStart(lines[start].text)) return 0;
  const margin = lines[start].text.search(/\S/);
  const belongs = ({ text, stamp }: TerminalLine): boolean => {
    const own = text.slice(Math.min(margin, Math.max(0, text.search(/\S/))));
    return text === "" ? stamp === undefined : DESCRIPTION_LINE.test(own) && !own.startsWith("Name:");
  };
  let end = start + 1;
  while (end < lines.length && belongs(lines[end])) end++;
  return end - start;
}

export function readKubectlText(text: string, file: string, into: Observations): void {
  const reader = new TextReader(file, into);
  reader.read(terminalLines(text, (line) => isTableLine(line) || /^\s\s|^[A-Z][\w -]*:\s\s/.test(line)));
  if (reader.hasFoundAny) return;
  const advice = "Save kubectl get events and kubectl get pods, with -n or -A. Events expire after an hour.";
  fail("bad-observation", `${file} lists no pods and no events.`, startOf(file), advice);
}
