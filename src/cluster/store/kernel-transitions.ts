import type { OomScope } from "../../rules/kernel/oom.js";
import { SIGKILL_EXIT_CODE } from "../../rules/kubelet/stopping.js";
import type { Cluster } from "./cluster.js";
import { type Container, open } from "./objects.js";
import { stopContainer } from "./pod-changes.js";

/** The kernel only ever kills. */
export class KernelTransitions {
  constructor(private readonly cluster: Cluster) {}

  oomKill(container: Container, scope: OomScope, message: string): void {
    open(container.pod).oomKills++;
    this.cluster.record("OOMKilled", { container, reason: scope, exitCode: SIGKILL_EXIT_CODE, message });
    stopContainer(this.cluster, container, SIGKILL_EXIT_CODE, "OOMKilled");
  }

  /** One worker died and its container runs on. A real cluster shows this nowhere. */
  killProcess(container: Container, scope: OomScope, message: string): void {
    this.cluster.record("ProcessKilled", { container, reason: scope, message });
  }
}
