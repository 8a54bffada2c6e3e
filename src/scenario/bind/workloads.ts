import { fail, InputError } from "../../diagnostics/diagnostic.js";
import { checkLimit } from "../../diagnostics/limits.js";
import { nearest, suggest } from "../../diagnostics/suggest.js";
import { qualified } from "../../units/wording.js";
import { UNKNOWN_BEHAVIOUR } from "../behaviour.js";
import { type ContainerSpec, EMPTY, type EmptyDir } from "../objects/pod.js";
import { DEFAULT_SERVING, type ServingSpec } from "../objects/serving.js";
import type { WorkloadKind } from "../objects/workload.js";
import { CONTAINER, EMPTY_DIR } from "../properties/container.js";
import { type BindContext, within } from "../properties/property-value.js";
import { SERVING } from "../properties/serving.js";
import { applyBlock, hasProperty, partsNamed } from "../properties/table.js";
import { WORKLOAD, type WorkloadDraft } from "../properties/workload.js";
import type { Block, ObjectWord, Part, Word } from "../syntax.js";

export const WORKLOAD_KINDS: Readonly<Partial<Record<ObjectWord, WorkloadKind>>> = {
  pod: "Pod",
  deployment: "Deployment",
  statefulSet: "StatefulSet",
  daemonSet: "DaemonSet",
  job: "Job",
  cronJob: "CronJob",
};

const ROLES: Readonly<Record<string, ContainerSpec["role"]>> = {
  container: "app",
  initContainer: "init",
  sidecar: "sidecar",
};
const isApp = ({ role }: ContainerSpec): boolean => role === "app";

function blankContainer(name: string, role: ContainerSpec["role"]): ContainerSpec {
  return { name, role, requests: EMPTY, limits: EMPTY, hostPorts: [], behaviour: UNKNOWN_BEHAVIOUR };
}

/** Adds, changes or removes the items that the parts name. Under a glob, one that is not there to remove is no mistake. */
function withParts<Item extends { readonly name: string }>(
  base: readonly Item[],
  parts: readonly Part[],
  { context, isGlob }: { context: BindContext; isGlob: boolean },
  change: (item: Item | undefined, name: Word, part: Part, body: Block) => Item,
): Item[] {
  const items = new Map(base.map((item) => [item.name, item]));
  const seen = new Set<string>();
  for (const part of parts) {
    const { word, name = word, body } = part;
    context.report.attempt(() => {
      if (body === undefined) {
        if (items.delete(name.text) || isGlob) return;
        fail(
          "unknown-name",
          `There is no ${word.text} "${name.text}" to remove.`,
          name.span,
          suggest(name.text, items.keys()),
        );
      }
      if (seen.has(name.text))
        fail("duplicate", `"${name.text}" already has a block here.`, name.span, "Join the two, or rename one.");
      seen.add(name.text);
      items.set(name.text, change(items.get(name.text), name, part, body));
    });
  }
  return [...items.values()];
}

/** Under a glob a missing amount is only a warning. It is thrown all the same, which leaves that key as it was. */
function earlierAmountOf(
  { name, requests, limits }: ContainerSpec,
  draft: WorkloadDraft,
  isGlob: boolean,
): BindContext["earlierAmount"] {
  return ({ text, span }, resource) => {
    // Kubernetes gives a container without a request its limit.
    const amount = (text === "request" ? requests.get(resource) : undefined) ?? limits.get(resource);
    if (amount !== undefined) return amount;
    const owner = `${name === draft.name ? "" : `Container "${name}" of `}"${qualified(draft.namespace, draft.name)}"`;
    const message = `${owner} had no ${resource} ${text} before this block${isGlob ? ", so it is left as it was" : ""}.`;
    const suggestion = "Give it an amount. A LimitRange's default does not count, since admission comes later.";
    throw new InputError([{ severity: isGlob ? "warning" : "error", code: "missing", message, span, suggestion }]);
  };
}

function containersOf(draft: WorkloadDraft, block: Block, context: BindContext, isGlob: boolean): ContainerSpec[] {
  const apply = (container: ContainerSpec, body: Block): ContainerSpec =>
    applyBlock(CONTAINER, container, body, {
      ...within(context, container.name),
      earlierAmount: earlierAmountOf(container, draft, isGlob),
    });
  const direct = {
    properties: block.properties.filter(({ word }) => Object.hasOwn(CONTAINER.rows, word.text)),
    parts: [],
  };
  const parts = partsNamed(block, ...Object.keys(ROLES));
  checkLimit("podContainers", parts.length, draft.span);
  const containers = withParts(draft.template.containers, parts, { context, isGlob }, (known, name, { word }, body) => {
    const role = ROLES[word.text];
    if (known === undefined && !isGlob) warnOfMisspeltContainer(name, body, draft, context);
    return apply(known && role === "app" ? known : { ...(known ?? blankContainer(name.text, role)), role }, body);
  });
  if (!containers.some(isApp)) containers.push(blankContainer(draft.name, "app"));
  checkLimit("podContainers", containers.length, draft.span);
  const first = containers.findIndex(isApp);
  if (direct.properties.length > 0) containers[first] = apply(containers[first], direct);
  return [...containers.filter((container) => !isApp(container)), ...containers.filter(isApp)];
}

/** Where a glob matches several kinds, each takes the properties that it has. One that none has is still a mistake. */
export function propertiesFor(kind: WorkloadKind, matched: ReadonlySet<string>, block: Block): Block {
  const properties = block.properties.filter(({ word }) => {
    const owners = Object.hasOwn(WORKLOAD.rows, word.text) ? WORKLOAD.rows[word.text].kinds : undefined;
    return owners === undefined || owners.includes(kind) || !owners.some((owner) => matched.has(owner));
  });
  return { ...block, properties };
}

/** A patch may add a container, but one with no resources and nearly the name of another is more likely a slip. */
function warnOfMisspeltContainer(
  { text, span }: Word,
  body: Block,
  { template }: WorkloadDraft,
  { report }: BindContext,
): void {
  const meant = nearest(
    text,
    template.containers.map(({ name }) => name),
  );
  if (meant === undefined || hasProperty(body, "requests") || hasProperty(body, "limits")) return;
  report.warn("unknown-name", `There is no container "${text}", so this adds one.`, span, `Did you mean "${meant}"?`);
}

/** A declaration is a patch of a blank workload. */
export function patchWorkload(
  base: WorkloadDraft,
  block: Block,
  outer: BindContext,
  isGlob: boolean = false,
): WorkloadDraft {
  const context = within(outer, `${base.kind} ${base.namespace}/${base.name}`);
  const draft = applyBlock(WORKLOAD, base, block, context);
  const containers = containersOf(draft, block, context, isGlob);
  const emptyDirs = withParts<EmptyDir>(
    draft.template.emptyDirs,
    partsNamed(block, "emptyDir"),
    { context, isGlob },
    (known, name, _, body) =>
      applyBlock(
        EMPTY_DIR,
        known ?? { name: name.text, inMemory: false },
        body,
        within(context, `emptyDir ${name.text}`),
      ),
  );
  const serving = partsNamed(block, "serving").reduce<ServingSpec | undefined>(
    (known, { body }) => body && applyBlock(SERVING, known ?? DEFAULT_SERVING, body, within(context, "serving")),
    draft.serving,
  );
  return { ...draft, serving, template: { ...draft.template, containers, emptyDirs } };
}
