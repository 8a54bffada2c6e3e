import { fail } from "../../diagnostics/diagnostic.js";
import { type Behaviour, type DrawnField, USAGE_KEYS, type Usage, type UsageKey } from "../behaviour.js";
import { DRAWN_FIELDS, drawField } from "../behaviour-draws.js";
import type { Curve } from "../curves/curve.js";
import type { ContainerSpec, EmptyDir, Resources } from "../objects/pod.js";
import { COMPUTE_RESOURCES } from "../objects/pod.js";
import type { Entries } from "./entries.js";
import { PROBE_ROWS } from "./probes.js";
import type { PropertyValue } from "./property-value.js";
import type { PropertyRow, PropertyTable } from "./table.js";

export function withUsage(base: Usage, entries: Entries, isOfContainer: boolean): Usage {
  const keys = USAGE_KEYS.filter((key) => isOfContainer || key !== "cache");
  const earlier = Object.entries(base) as [UsageKey, Curve][];
  return Object.fromEntries(entries.merged(earlier, (value) => value.curve(isOfContainer), keys));
}

export function withAmounts(base: Resources, entries: Entries): Resources {
  return entries.resources(base, COMPUTE_RESOURCES, (value) => value.signedQuantity());
}

function ofBehaviour(
  change: (entries: Entries, behaviour: Behaviour) => Partial<Behaviour>,
): PropertyRow<ContainerSpec>["apply"] {
  return (entries, { behaviour }) => ({ behaviour: { ...behaviour, ...change(entries, behaviour) } });
}

function withGuesses(entries: Entries, { usage, guessed = [], measured }: Behaviour): Partial<Behaviour> {
  const only = (curves: Usage, keys: readonly UsageKey[]): Usage =>
    Object.fromEntries(keys.map((key) => [key, curves[key]]));
  const known = USAGE_KEYS.filter((key) => usage[key] && !guessed.includes(key));
  const guesses = withUsage(only(usage, guessed), entries, true);
  const kept = USAGE_KEYS.filter((key) => guesses[key] && !known.includes(key) && !measured[key]);
  return { usage: { ...only(guesses, kept), ...only(usage, known) }, guessed: kept };
}

interface FieldValue {
  readonly value: number | undefined;
  readonly draws: Behaviour["draws"];
}

/** Reads a field that may be drawn for each container. What is given, or its absence, replaces an earlier draw. */
function readField(field: DrawnField, given: PropertyValue | undefined, earlier: Behaviour["draws"]): FieldValue {
  const { kind, least, most, limit } = DRAWN_FIELDS[field];
  const curve = given?.drawnForEach(kind);
  if (curve !== undefined) return { value: drawField(field, curve, undefined), draws: { ...earlier, [field]: curve } };
  const others = Object.entries(earlier ?? {}).filter(([name]) => name !== field);
  const value = kind === "time" ? given?.timeMs(least) : limit ? given?.count(limit, least) : given?.whole(least, most);
  return { value, draws: others.length > 0 ? Object.fromEntries(others) : undefined };
}

/** `none` gives the field its default. */
function ofField(field: DrawnField, byDefault?: number): PropertyRow<ContainerSpec>["apply"] {
  return ofBehaviour((entries, behaviour) => {
    const { value = byDefault, draws } = readField(field, entries.isNone ? undefined : entries.one(), behaviour.draws);
    return { [field]: value, draws };
  });
}

function burstOf(entries: Entries, { burst, draws: earlier }: Behaviour): Partial<Behaviour> {
  const fields = entries.fields(["work", "every"]);
  const read = (field: DrawnField, given: PropertyValue | undefined, kept: FieldValue): FieldValue =>
    given === undefined && !entries.isNone ? kept : readField(field, given, kept.draws);
  const work = read("burstWorkMs", fields.get("work"), { value: burst?.workMs, draws: earlier });
  const { value: everyMs, draws } = read("burstEveryMs", fields.get("every"), { ...work, value: burst?.everyMs });
  if (entries.isNone) return { burst: undefined, draws };
  if (work.value !== undefined && everyMs !== undefined) return { burst: { workMs: work.value, everyMs }, draws };
  return fail(
    "missing",
    "A burst needs both work and every.",
    entries.word.span,
    "Write it like this: burst work=60ms, every=15s",
  );
}

export const CONTAINER_HINTS = Object.fromEntries(
  USAGE_KEYS.map((key) => [
    key,
    `It is a key: write usage ${key}=…${COMPUTE_RESOURCES.includes(key) ? `, requests ${key}=… or limits ${key}=…` : ""}`,
  ]),
);

export const CONTAINER: PropertyTable<ContainerSpec> = {
  blockName: "a container",
  hints: CONTAINER_HINTS,
  rows: {
    requests: {
      example: "cpu=100m, memory=256Mi",
      default: "the limit",
      help: "Also `ephemeral-storage`, huge pages and extended resources.",
      apply: (entries, { requests }) => ({ requests: withAmounts(requests, entries) }),
    },
    limits: {
      example: "cpu=1, memory=512Mi",
      help: "The same keys.",
      apply: (entries, { limits }) => ({ limits: withAmounts(limits, entries) }),
    },
    usage: {
      example: "memory=200Mi + leak(1Mi, per: 1m), cpu=50m",
      default: "its memory request, half its CPU request",
      help: "Curves for `memory` (cannot be reclaimed), `cache` (inactive page cache: reclaimed before any kill, not in the working set), `cpu` (demand), `ephemeral-storage`, `inodes` and `pids`.",
      apply: ofBehaviour((entries, behaviour) => {
        const usage = withUsage(behaviour.usage, entries, true);
        return { usage, guessed: behaviour.guessed?.filter((key) => usage[key] === behaviour.usage[key]) };
      }),
    },
    guess: {
      example: "memory=200Mi, cpu=50m",
      help: "A `usage` that nobody has measured. `usage` and `measured` win over it, and until then it counts as assumed.",
      apply: ofBehaviour(withGuesses),
    },
    startup: {
      example: "20s",
      default: "0s",
      help: "From its start until it answers. Without a readiness probe it is then Ready.",
      apply: ofField("startupMs", 0),
    },
    startupWork: {
      example: "30s",
      help: "A start that needs this long on one core, so a limit or a busy node stretches it. With `startup` too, both must be over.",
      apply: ofField("startupWorkMs"),
    },
    ...PROBE_ROWS,
    preStop: {
      example: "10s",
      help: "A hook that sleeps before SIGTERM. The time comes out of the grace period.",
      apply: ofField("preStopMs"),
    },
    shutdown: {
      example: "5s",
      default: "it ignores SIGTERM",
      help: "From SIGTERM to a clean exit.",
      apply: ofField("shutdownMs"),
    },
    runs: {
      example: "10m",
      default: "for ever; 1s for an init container, 1m in a Job",
      help: "It exits after this long.",
      apply: ofField("runsMs"),
    },
    work: {
      example: "90s",
      help: "It exits after this much CPU time. Without `usage cpu` it wants a core for each thread.",
      apply: ofField("workMs"),
    },
    burst: {
      example: "work=60ms, every=15s",
      help: "CPU time that queues until it is done, where unmet `usage cpu` is dropped.",
      apply: ofBehaviour(burstOf),
    },
    exitCode: {
      example: "1",
      default: "0",
      help: "When `runs` or `work` ends.",
      apply: ofField("exitCode", 0),
    },
    threads: {
      example: "4",
      default: "1 for `work` and `burst`; no bound on `usage cpu`",
      help: "The most cores that it can use at once.",
      apply: ofField("threads"),
    },
    processes: {
      example: "8",
      default: "1",
      help: "Its memory is split over that many, and the kernel scores each alone.",
      apply: ofField("processes", 1),
    },
  },
};

export const EMPTY_DIR: PropertyTable<EmptyDir> = {
  blockName: "an emptyDir",
  rows: {
    sizeLimit: {
      example: "500Mi",
      help: "On disk, the pod is evicted above it; in memory, writes fail there.",
      apply: (entries) => ({ sizeLimit: entries.optional((value) => value.quantity()) }),
    },
    medium: {
      example: "Memory",
      default: "the disk",
      help: "In memory it counts as the pod's, and outlives container restarts.",
      apply: (entries) => ({ inMemory: entries.optional((value) => value.choice(["Memory"])) !== undefined }),
    },
    usage: {
      example: "leak(10Mi, per: 1m)",
      default: "0",
      help: "The bytes in it. Time counts from the pod's first container's start.",
      apply: (entries) => ({ usage: entries.optional((value) => value.curve(true)) }),
    },
  },
};
