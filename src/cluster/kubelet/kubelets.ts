import { Phase } from "../../engine/queue.js";
import type { Node, Pod } from "../store/objects.js";
import { EvictionLoop, type KubeletTools } from "./eviction-loop.js";
import { Gate } from "./gate.js";
import { PodWorker } from "./pod-worker.js";

/** Every node's kubelet. It only passes on what happens to the part that it concerns. */
export class Kubelets {
  private readonly nodes = new Map<Node, { readonly gate: Gate; readonly evictions: EvictionLoop }>();
  private readonly workers = new Map<Pod, PodWorker>();

  constructor(private readonly tools: KubeletTools) {
    const { cluster, transitions, usage } = tools;
    const { signals, queue, plan } = cluster;
    signals.nodeAdded.on((node) => {
      const gate = new Gate(node, tools, (pod) => this.workers.get(pod)?.begin(plan.podStartDelayMs));
      this.nodes.set(node, { gate, evictions: new EvictionLoop(node, tools) });
      this.nodes.get(node)?.evictions.wake();
    });
    signals.nodeRemoved.on((node) => this.nodes.delete(node));
    signals.nodePowerChanged.on((node) => this.onPowerChanged(node));
    signals.podBound.on((pod) => {
      this.workers.set(pod, new PodWorker(pod, queue, transitions));
      if (pod.node) this.nodes.get(pod.node)?.gate.arrive(pod);
    });
    signals.podStopping.on((pod) => this.workers.get(pod)?.onStopping());
    signals.podEnded.on((pod) => {
      const kubelet = pod.node && this.nodes.get(pod.node);
      this.workers.delete(pod);
      kubelet?.gate.leave(pod);
      kubelet?.evictions.onPodEnded(pod);
    });
    signals.containerStopped.on((container) => {
      if (container.reason === "OOMKilled") this.workers.get(container.pod)?.onKilled(container);
    });
    usage.workDone.on((container) => this.workers.get(container.pod)?.onWorkDone(container));
    usage.changed.on((node) => this.nodes.get(node)?.evictions.wake());
  }

  private onPowerChanged(node: Node): void {
    const { queue, plan } = this.tools.cluster;
    const { isAlive } = node;
    queue.at(
      queue.nowMs,
      Phase.containers,
      () => {
        for (const pod of [...node.pods]) {
          if (isAlive) this.workers.get(pod)?.onNodeReturned(plan.podStartDelayMs);
          else this.workers.get(pod)?.onNodeDied();
        }
        this.nodes.get(node)?.gate.wake();
      },
      -1,
    );
  }
}
