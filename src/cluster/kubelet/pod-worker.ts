import { randomKey } from "../../engine/chance.js";
import { Phase } from "../../engine/queue.js";
import { podLimit } from "../../rules/kernel/cgroups.js";
import { isRestarted } from "../../rules/kubelet/restarts.js";
import { hasSucceeded, nextToSignal } from "../../rules/kubelet/stopping.js";
import { drawWhole } from "../../scenario/curves/drawn-value.js";
import { MEBIBYTE } from "../../units/bytes.js";
import { type Container, isBeingDeleted, type Pod } from "../store/objects.js";
import { ContainersRank } from "../store/ranks.js";
import { ContainerRunner, type RunnerOwner } from "./container-runner.js";
import type { KubeletContext } from "./context.js";

/** Under a pod limit this small the runtime cannot even start the sandbox. */
const SMALLEST_SANDBOX_BYTES = MEBIBYTE;

/** Takes one pod through its life: the sandbox, init containers in turn, then the rest, and a graceful stop. */
export class PodWorker implements RunnerOwner {
  /** In the order of `pod.containers`. */
  private readonly runners: readonly ContainerRunner[];
  /** Rises when the node dies, which cancels the work that was queued before. */
  private nodeDeaths = 0;
  private isAdmitted = false;
  private isTerminating = false;

  constructor(
    private readonly pod: Pod,
    private readonly context: KubeletContext,
  ) {
    this.runners = pod.containers.map((container) => new ContainerRunner(container, context, this));
  }

  private get nowMs(): number {
    return this.context.cluster.queue.nowMs;
  }

  /** Whether the pod has been told to stop, or is stopping because its containers have finished. */
  private get isStopping(): boolean {
    return this.pod.stop !== undefined || this.isTerminating;
  }

  runnerOf(container: Container): ContainerRunner {
    return this.runners[this.pod.containers.indexOf(container)];
  }

  at(timeMs: number, work: () => void): void {
    const { nodeDeaths } = this;
    const workIfCurrent = (): void => {
      if (this.pod.endedMs === undefined && this.nodeDeaths === nodeDeaths) work();
    };
    this.context.cluster.queue.at(timeMs, Phase.containers, workIfCurrent, ContainersRank.lifecycle);
  }

  onAdmitted(): void {
    this.isAdmitted = true;
    if (this.pod.wasRunningInDump) {
      for (const runner of this.runners) if (runner.container.spec.role === "init") runner.skip();
      this.createSandbox(0);
    } else this.createSandbox(this.startDelayMs());
  }

  private startDelayMs(): number {
    const { podStartDelay, seed } = this.context.cluster.plan;
    if (podStartDelay.type === "constant") return podStartDelay.value;
    const { namespace, name, revision } = this.pod;
    return drawWhole(podStartDelay, randomKey(seed, `${namespace}/${name}`, `start delay ${revision}`), 0, Infinity);
  }

  private createSandbox(delayMs: number): void {
    const { pod } = this;
    this.at(this.nowMs + delayMs, () => {
      const limitBytes = pod.admitted.limits.has("memory") ? podLimit(pod.admitted, "memory") : 0;
      if (limitBytes === 0 || limitBytes >= SMALLEST_SANDBOX_BYTES) this.syncPod();
      else {
        const message = `Failed to create pod sandbox: a memory limit of ${limitBytes} bytes is too low to start anything`;
        this.context.transitions.failSandbox(pod, message);
      }
    });
  }

  /** Launches whatever is next, and sets the pod's phase and readiness by what is running. */
  private syncPod(): void {
    const { pod, runners } = this;
    const { transitions } = this.context;
    if (this.isStopping) return;
    for (const runner of runners) {
      const { spec, exitCode } = runner.container;
      if (!runner.isLaunched) runner.launch();
      if (spec.role === "init" && runner.isFinished && exitCode !== 0) {
        this.terminate(pod.admitted.spec.terminationGraceMs, this.nowMs);
        return;
      }
      const holdsBackNext = spec.role === "init" ? !runner.isFinished : spec.role === "sidecar" && !runner.hasStarted;
      if (holdsBackNext) return;
    }
    transitions.setRunning(pod);
    transitions.setReady(
      pod,
      runners.every(({ container, isReady }) => isReady || container.spec.role === "init"),
    );
    if (runners.every(({ container, isFinished }) => isFinished || container.spec.role !== "app"))
      this.terminate(pod.admitted.spec.terminationGraceMs, this.nowMs);
  }

  onContainerStatusChanged(): void {
    this.syncPod();
  }

  onContainerExited(runner: ContainerRunner, exitedMs: number): void {
    const { spec, exitCode } = runner.container;
    if (this.isTerminating) this.signalNext(this.nowMs);
    else if (!isRestarted(this.pod.admitted.spec.restartPolicy, spec.role, exitCode !== 0 || runner.hasFailedProbe)) {
      runner.markFinished();
      this.syncPod();
    } else if (!this.isStopping) {
      runner.backOff(exitedMs, () => {
        if (!this.isStopping) runner.launch();
        this.syncPod();
      });
    }
  }

  /** The kubelet of a dead node never hears that a pod should stop. */
  onStopping(): void {
    const { stop, node } = this.pod;
    if (stop !== undefined && node?.isAlive) this.at(this.nowMs, () => this.terminate(stop.graceMs, stop.sinceMs));
  }

  private terminate(graceMs: number, sinceMs: number): void {
    this.isTerminating = true;
    for (const runner of this.runners) {
      runner.prober?.onPodStopping();
      runner.beginStop(sinceMs, graceMs);
    }
    this.signalNext(sinceMs);
  }

  /** Only regular containers hang. Returns whether one was running. */
  hang(untilMs: number): boolean {
    const runners = this.runners.filter(({ container, process }) => process && container.spec.role === "app");
    for (const { process, prober } of runners) {
      process?.hang(untilMs);
      prober?.wake();
    }
    return runners.length > 0;
  }

  /** Sends SIGTERM to the containers whose turn it is, or ends the pod if none is left. */
  private signalNext(sentMs: number): void {
    const running = this.runners.filter(({ container }) => container.state === "Running");
    if (running.length === 0) this.end();
    for (const runner of nextToSignal(running, ({ container }) => container.spec)) runner.takeTurn(sentMs);
  }

  /** An evicted pod whose containers all exit 0 succeeds, and loses the reason `Evicted`. */
  private end(): void {
    const { pod } = this;
    const isSuccess = hasSucceeded(pod.containers);
    const failed = pod.containers.find(({ spec, exitCode }) => spec.role !== "sidecar" && exitCode);
    const reason = isSuccess && !isBeingDeleted(pod) ? "" : (pod.stop?.cause ?? failed?.reason ?? "");
    this.context.transitions.end(pod, isSuccess ? "Succeeded" : "Failed", reason);
  }

  onNodeDied(): void {
    this.nodeDeaths++;
    for (const runner of this.runners) runner.onNodeDied();
  }

  /** After a reboot the sandbox is new, so init containers run again. */
  onNodeReturned(): void {
    const { restartPolicy } = this.pod.admitted.spec;
    this.context.transitions.setReady(this.pod, false);
    if (this.isStopping) {
      this.end();
      return;
    }
    for (const runner of this.runners) {
      const { spec, exitCode, startedMs } = runner.container;
      const hasFinished = startedMs !== undefined && !isRestarted(restartPolicy, spec.role, exitCode !== 0);
      runner.onNewSandbox(hasFinished && (spec.role === "app" || restartPolicy === "Never"));
    }
    if (this.isAdmitted) this.createSandbox(this.startDelayMs());
  }
}
