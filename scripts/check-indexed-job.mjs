// Runs the Job that `podfall sweep --print-job` prints against a real API server and Job controller, playing the
// kubelet itself, and holds the merged shares against a local sweep.
// Usage: node scripts/check-indexed-job.mjs [dist folder]
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { ControlPlane } from "./control-plane.mjs";

const PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl"];
const SHARES = 4;
const CLAIM = "sweeps";
/** Its first pod is reported killed, to see the controller run that share again. */
const UNLUCKY_INDEX = "2";
const INDEX_LABEL = "batch.kubernetes.io/job-completion-index";
// The name must pass through YAML, the kubelet's $(NAME) expansion and sh unchanged.
const CASE = "it's $(JOB_COMPLETION_INDEX) o'clock; $$5";
const SCENARIO = `scenario "Shared out" { duration 20m }
param workers = 2
param appetite = normal(900Mi, 150Mi)
node worker { count workers; capacity cpu=2, memory=2Gi; cost 0.1 }
deployment api { replicas 4; requests memory=400Mi; usage cpu=50m, memory=ramp(100Mi, appetite, over: 10m) * noise(3%) }
expect evictions() == 0
case "${CASE}" { }
case "another" { }
`;
const SWEEP = ["sweep", "shop.pf", "--vary", "workers=1..4", "--seeds", "25", "--case", CASE];

const folder = mkdtempSync(join(tmpdir(), "podfall-job-"));
const [volume, bin] = [join(folder, "volume"), join(folder, "bin")];
/** Stands in for the image. */
const imageEnv = { PATH: [bin, dirname(process.execPath), "/usr/bin", "/bin"].join(delimiter) };
const plane = new ControlPlane(folder);
const kubectl = (args, input) => plane.kubectl(["--namespace=sweeps", ...args], input);
const get = (...what) => JSON.parse(kubectl(["get", ...what, "--output=json"]));
const podfall = (args) => execFileSync("podfall", args, { cwd: volume, env: imageEnv, encoding: "utf8" });

function variableValue({ value, valueFrom }, pod) {
  if (valueFrom === undefined) return value;
  const [, map, key] = /^metadata\.(labels|annotations)\['(.+)'\]$/.exec(valueFrom.fieldRef.fieldPath);
  return pod.metadata[map][key];
}

/** Runs the pod's command as the kubelet would expand it, with the claim's folder in place of its mount. */
function runPod(pod) {
  const [{ command, args, env, workingDir, volumeMounts }] = pod.spec.containers;
  const mount = volumeMounts.find(({ mountPath }) => mountPath === workingDir);
  const claim = pod.spec.volumes.find(({ name }) => name === mount?.name)?.persistentVolumeClaim?.claimName;
  if (claim !== CLAIM) throw new Error(`${pod.metadata.name} does not work in the claim's volume.`);
  const values = Object.fromEntries(env.map((variable) => [variable.name, variableValue(variable, pod)]));
  const expand = (word) =>
    word.replace(/\$\$|\$\(([^)]*)\)/g, (all, name) => (all === "$$" ? "$" : (values[name] ?? all)));
  const [program, ...words] = [...command, ...args].map(expand);
  const stdio = ["ignore", "ignore", "inherit"];
  return spawnSync(program, words, { cwd: volume, env: { ...imageEnv, ...values }, stdio }).status ?? 137;
}

function report(pod, exitCode) {
  const [{ name, image }] = pod.spec.containers;
  const now = new Date().toISOString();
  const state = { terminated: { exitCode, startedAt: now, finishedAt: now } };
  const containerStatuses = [{ name, image, imageID: "", ready: false, restartCount: 0, state }];
  const status = { phase: exitCode === 0 ? "Succeeded" : "Failed", containerStatuses };
  kubectl([
    "patch",
    "pod",
    pod.metadata.name,
    "--subresource=status",
    "--type=merge",
    "--patch",
    JSON.stringify({ status }),
  ]);
  console.log(`  ${pod.metadata.name}: ${status.phase}, exit ${exitCode}`);
}

async function playKubelet(jobName) {
  const attempted = new Set();
  return plane.until("the Job ends", () => {
    for (const pod of get("pods").items.filter(({ status }) => status.phase === "Pending")) {
      const index = pod.metadata.labels[INDEX_LABEL];
      report(pod, index === UNLUCKY_INDEX && !attempted.has(index) ? 137 : runPod(pod));
      attempted.add(index);
    }
    const { status } = get(jobName);
    const end = status.conditions?.find(({ type }) => type === "Complete" || type === "Failed");
    if (end?.type === "Failed") throw new Error(`The Job failed: ${end.message}`);
    return end && status;
  });
}

function compare(sharesFolder) {
  podfall(["merge", sharesFolder, "--out", "merged"]);
  podfall([...SWEEP, "--out", "local"]);
  for (const name of ["runs.csv", "sweep.csv", "report.html"]) {
    const [merged, local] = ["merged", "local"].map((side) => readFileSync(join(volume, side, name)));
    if (!merged.equals(local)) throw new Error(`${name} differs between the merged shares and the local sweep.`);
    console.log(`  ${name}: the same ${merged.length} bytes`);
  }
}

async function check() {
  const missing = PROGRAMS.filter((name) => spawnSync("sh", ["-c", 'command -v "$0"', name]).status !== 0);
  if (missing.length > 0) throw new Error(`Not on PATH: ${missing.join(", ")}.`);
  for (const each of [volume, bin]) mkdirSync(each);
  symlinkSync(resolve(process.argv[2] ?? "dist"), join(bin, "dist"));
  writeFileSync(join(bin, "podfall"), '#!/bin/sh\nexec node "$(dirname "$0")/dist/cli.js" "$@"\n', { mode: 0o755 });
  writeFileSync(join(volume, "shop.pf"), SCENARIO);
  const job = podfall([
    ...SWEEP,
    "--print-job",
    `${SHARES}`,
    "--image",
    "podfall:check",
    "--claim",
    CLAIM,
    "--out",
    "shares",
  ]);
  await plane.start();
  console.log(`Kubernetes ${JSON.parse(kubectl(["get", "--raw", "/version"])).gitVersion} is up on loopback.`);
  kubectl(["create", "namespace", "sweeps"]);
  kubectl(["label", "namespace", "sweeps", "pod-security.kubernetes.io/enforce=restricted"]);
  await plane.until("the controllers run", () => get("serviceaccounts").items.length > 0);
  const jobName = kubectl(["apply", "--validate=strict", "--output=name", "--filename=-"], job).trim();
  console.log(`Applied ${jobName}.`);
  const { completedIndexes, succeeded, failed = 0 } = await playKubelet(jobName);
  console.log(`The Job is complete: indexes ${completedIndexes}, ${succeeded} pods succeeded and ${failed} failed.`);
  compare("shares");
  console.log("The merged shares equal a local sweep.");
}

async function cleanUp() {
  await plane.stop();
  rmSync(folder, { recursive: true, force: true });
}

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => cleanUp().then(() => process.exit(130)));
try {
  await check();
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
} finally {
  await cleanUp();
}
