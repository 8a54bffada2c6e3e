// A throwaway etcd, API server and Job controller, reachable only on loopback. There is no scheduler and no kubelet.
import { spawn, spawnSync } from "node:child_process";
import { generateKeyPairSync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { openSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const LOOPBACK = "127.0.0.1";
const PATIENCE_MS = 180_000;

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

export class ControlPlane {
  #servers = [];

  constructor(folder) {
    this.path = (name) => join(folder, name);
  }

  async start() {
    const [clientPort, peerPort, apiPort] = await freePorts(3);
    const [clientUrl, peerUrl] = [clientPort, peerPort].map((port) => `http://${LOOPBACK}:${port}`);
    this.#writeCredentials(apiPort);
    this.#launch("etcd", {
      "data-dir": this.path("etcd"),
      "listen-client-urls": clientUrl,
      "advertise-client-urls": clientUrl,
      "listen-peer-urls": peerUrl,
      "initial-advertise-peer-urls": peerUrl,
      "initial-cluster": `default=${peerUrl}`,
    });
    this.#launch("kube-apiserver", {
      "etcd-servers": clientUrl,
      "bind-address": LOOPBACK,
      "advertise-address": LOOPBACK,
      // The reconciler would publish that address for pods to reach, and loopback is no use to a pod.
      "endpoint-reconciler-type": "none",
      "secure-port": apiPort,
      "cert-dir": this.path("certs"),
      "token-auth-file": this.path("tokens.csv"),
      "authorization-mode": "RBAC",
      "service-cluster-ip-range": "10.0.0.0/24",
      "service-account-issuer": `https://${LOOPBACK}:${apiPort}`,
      "service-account-key-file": this.path("signing.key"),
      "service-account-signing-key-file": this.path("signing.key"),
    });
    await this.until("the API server is ready", () => this.#run(["get", "--raw", "/readyz"]).status === 0);
    this.#launch("kube-controller-manager", {
      kubeconfig: this.path("kubeconfig"),
      "bind-address": LOOPBACK,
      "secure-port": 0,
      "leader-elect": false,
      controllers: "job-controller,serviceaccount-controller",
    });
  }

  kubectl(args, input) {
    const { status, stdout, stderr } = this.#run(args, input);
    if (status !== 0) throw new Error(`kubectl ${args.join(" ")} failed: ${stderr}`);
    return stdout;
  }

  /** Polls until `attempt` gives something, and returns that. */
  async until(what, attempt) {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(500)) {
      const dead = this.#servers.find(({ child }) => child.exitCode !== null || child.signalCode !== null);
      if (dead) throw new Error(`${dead.name} stopped:\n${readFileSync(dead.log, "utf8").slice(-2000)}`);
      const result = await attempt();
      if (result) return result;
    }
    throw new Error(`Gave up waiting until ${what}.`);
  }

  /** Their state is thrown away, so nothing needs a graceful stop. */
  async stop() {
    const live = this.#servers.splice(0).filter(({ child }) => child.kill("SIGKILL"));
    await Promise.all(live.map(({ child }) => once(child, "exit")));
  }

  #run(args, input) {
    const own = ["--kubeconfig", this.path("kubeconfig"), "--cache-dir", this.path("cache"), "--request-timeout=20s"];
    return spawnSync("kubectl", [...own, ...args], { input, encoding: "utf8", env: { PATH: process.env.PATH } });
  }

  #launch(name, flags) {
    const log = this.path(`${name}.log`);
    const file = openSync(log, "w");
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const child = spawn(name, args, { stdio: ["ignore", file, file], env: { PATH: process.env.PATH } });
    this.#servers.push({ name, log, child });
  }

  #writeCredentials(apiPort) {
    const token = randomBytes(24).toString("hex");
    const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
    const cluster = {
      server: `https://${LOOPBACK}:${apiPort}`,
      "certificate-authority": this.path("certs/apiserver.crt"),
    };
    const kubeconfig = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "check",
      clusters: [{ name: "check", cluster }],
      users: [{ name: "check", user: { token } }],
      contexts: [{ name: "check", context: { cluster: "check", user: "check" } }],
    };
    writeFileSync(this.path("signing.key"), privateKey.export({ type: "pkcs1", format: "pem" }));
    writeFileSync(this.path("tokens.csv"), `${token},check,1,system:masters\n`);
    writeFileSync(this.path("kubeconfig"), JSON.stringify(kubeconfig));
  }
}
