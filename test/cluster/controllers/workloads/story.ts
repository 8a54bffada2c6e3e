import { Run } from "../../../../src/simulation/run.js";
import { planOfFiles, run } from "../../../support/run.js";

export const ROOMY = "node n1 { capacity cpu=64, memory=256Gi }";

function storyOf(events, warnings = []) {
  const named = (name) => events.filter(({ event }) => event === name);
  return {
    warnings,
    named,
    /** `web-1@12`: which pod, and at what second. */
    pods: (name) => named(name).map(({ pod, timeSeconds }) => `${pod}@${timeSeconds}`),
    times: (name) => named(name).map(({ timeSeconds }) => timeSeconds),
  };
}

export function story(text: string) {
  return storyOf(run(text).events);
}

/** For what only a manifest can say. `inspect` sees the cluster after every event. */
export async function storyWith(objects: object[], text: string, inspect?) {
  const manifest = JSON.stringify({ apiVersion: "v1", kind: "List", items: objects });
  const files =
    objects.length > 0 ? { "main.pf": `import "app.json"\n${text}`, "app.json": manifest } : { "main.pf": text };
  const events = [];
  const simulation = new Run(await planOfFiles(files, ["main.pf"]), {
    listener: {
      event: (event) => {
        events.push(event);
        inspect?.(simulation.cluster, event);
      },
    },
  });
  simulation.finish();
  return storyOf(events, simulation.warnings);
}

const API_VERSIONS = { Job: "batch/v1", CronJob: "batch/v1" };

export function template(name: string, spec: object = {}) {
  const containers = [{ name, image: name, resources: { requests: { cpu: "100m", memory: "64Mi" } } }];
  return { metadata: { labels: { app: name } }, spec: { containers, ...spec } };
}

export function manifest(kind: string, name: string, spec: object = {}) {
  const apiVersion = API_VERSIONS[kind] ?? "apps/v1";
  const defaults =
    kind === "CronJob"
      ? { jobTemplate: { spec: { template: template(name, { restartPolicy: "Never" }) } } }
      : kind === "Job"
        ? { template: template(name, { restartPolicy: "Never" }) }
        : { selector: { matchLabels: { app: name } }, template: template(name) };
  return { apiVersion, kind, metadata: { name }, spec: { ...defaults, ...spec } };
}
